//! Wording that tells what kind of statement a sentence makes, in English and Chinese.

use super::pattern;

macro_rules! cues {
    ($($(#[$doc:meta])* $name:ident: $english:literal, $chinese:literal;)*) => {$(
        $(#[$doc])*
        pub fn $name(text: &str) -> bool {
            // An ASCII word boundary also holds between a Latin word and a Chinese character.
            pattern!(concat!(r"(?xi)(?-u:\b)(?:", $english, r")(?-u:\b)|", $chinese)).is_match(text)
        }
    )*};
}

cues! {
    /// Hearsay: the writer does not vouch for it.
    rumour:
        r"reportedly|rumou?r(?:s|ed)?|allegedly|unconfirmed|unverified|(?:is|are)\ said\ to|said\ to\ (?:be|consider|plan)
        |sources?\ (?:say|said|says|told|familiar|close)|people\ familiar|in\ (?:\w+\ )?talks|mull(?:s|ing)|reports?\ says?
        |according\ to\ (?:a\ |new\ )*(?:reports?|sources|(?:\w+\ )?people|a\ person)|asked\ not\ to\ be\ named|leaks?\ suggests?",
        r"据悉|據悉|据传|據傳|传闻|傳聞|传言|网传|流传|消息称|消息稱|消息人士|知情人士|被曝|爆料|曝光|或将|或將|据称|據稱|据报道|據報|洽谈|正.{0,24}(?:谈判|磋商)|未经证实|未能核实|尚未得到证实|发帖称|^[传傳曝]";
    doubt: r"may|might|could|possibl[ey]|appears?|seems?|likely|suggests?|speculat\w+|talks|negotiat\w+", r"可能|或许|或許|疑似|似乎|未证实|未證實|尚未";
    /// It has not happened yet.
    plan:
        r"will|plan(?:s|ned|ning)?|aims?|intends?|expect(?:s|ed)?|roadmap|upcoming|consider(?:s|ing)|propos(?:es|ed|al)
        |seek(?:s|ing)|set\ to|due\ (?:to\ \w+\ in|in|on)|to\ be|may|might|could|would|soon|hopes?|prepar(?:es|ing)|next\ (?:week|month|quarter|year)
        |in\ development|scheduled|wants?",
        r"将|將|计划|計劃|計畫|拟|擬|预计|預計|有望|打算|考虑|考慮|可能|开发中|明年|下周|下月|即将|要|会|會";
    /// Plainly not there yet.
    unbuilt:
        r"(?:is|are)\ planned|plans\ to|roadmap|in\ development|not\ (?:yet\ )?started|coming\ (?:soon|later)",
        r"计划|計劃|开发中|開發中|即将|即將|路线图";
    /// A headline about something that is still to come.
    announces_ahead:
        r"will|plans?|to\ (?:launch|release|unveil|announce|ship|open)|set\ to|(?-i:may)|could|teases?|coming|soon|expected|prepar(?:es|ing)|upcoming|nears?",
        r"将|將|计划|計劃|拟|擬|预告|預告|预热|有望|前瞻|官宣定档";
    /// The story has moved on.
    development: r"now|since\ then|update[d:]|has\ since|a\ day\ later|in\ response", r"现已|現已|最新|随后|隨後|此后|目前已|回应";
    /// Looks back, to fill the reader in.
    background:
        r"last\ (?:week|month|year|summer|fall|autumn|spring|winter)|(?:years|months)\ ago|in\ (?:\w+\ (?:of\ )?)?(?:19|20)[0-9]{2}|previously|founded|earlier\ this",
        r"去年|此前|早在|成立于|成立於|上个月|曾";
    /// Names a last day to act.
    deadline:
        r"deadline|closes?|expires?|(?:claim\w*|apply|register|migrate|upgrade|move|respond|submit\w*|opt\ out|sign[\ -]up)\ .{0,60}(?:by|until|before)",
        r"截止|最晚|最迟|日前(?:完成|申请|领取|迁移|提交|报名|升级)|到期";
    /// Leans on the sentence before it.
    continuation:
        r"^(?:it|its|this|that|these|those|they|their|he|she|his|her|but|and|so|also|however|instead|meanwhile|still|yet|then|here|such|both|i|you)",
        r"^(?:它|他|她|其|这|這|那|该|該|此|但|而|不过|不過|然而|同时|同時|另外|因此|所以|对此|對此|其中|上述|也|还|更|你|我[^们們])";
    /// Told as done.
    done:
        r"launched|released|shipped|ships|introduced|rolled\ out|added|adds|completed|acquired|bought|raised|sold|closed
        |now\ (?:has|offers|supports|available|works)|(?:is|are)\ (?:now\ )?(?:available|out|live)|supports|offers",
        r"已|上线了|发布了|推出了|完成了|正式";
    negation:
        r"not|no|never|cannot|without|neither|nor|none|unable|unsupported|unavailable|lacks?|den(?:y|ies|ied)|fail(?:s|ed)?\ to|\w+n['’]t|yet\ to",
        r"不[^仅僅断斷同少过過久错錯]|没|沒|未[^来來]|无[^论人线]|無[^論人線]|并非|並非|否认|否認";
    /// A condition or a gap that a reader must not lose.
    limit:
        r"only|not\ (?:yet|supported|available|included)|(?:is|are|does|do|can|will|has|have)(?:\ not|n['’]t)|cannot|can['’]t|unsupported
        |limited\ to|except|excluding|requires?|waitlist|no\ (?:\w+\ ){1,3}(?:figures?|data|date|price|numbers?)|yet\ to
        |(?:available|open|rolling\ out)\ (?:\w+\ ){0,2}(?:to|for)\ .{0,50}(?:subscribers|users|customers|members)",
        r"暂不|暫不|尚未|尚不|不支持|不支援|仅[^用需]|僅|只能|只有|只支持|无法|無法|除外|未公布|没有公布|未披露|未透露|首批|暂时|暫時|暂未";
    /// Replaces something said before.
    change:
        r"void(?:ed)?|supersed\w+|no\ longer|correct(?:ion|ed)|revised|amended|postponed|brought\ forward|rescheduled|withdr[ae]w[ns]?
        |retract(?:s|ed)|(?:moved|moves|changed|extended|cut|reduced|narrowed|lowered|raised|scaled|pushed|shortened)\ (?:\w+\ ){0,4}(?:to|until)
        |(?:cut|reduced|narrowed|lowered|scaled|shortened|withdr[ae]wn?)\ [^.;]{0,70}\ (?:to|all\ but)\ (?:about\ |just\ )?[$€£]?[0-9]+
        |now\ (?:closes|ends|opens|costs|covers|starts|due)|instead\ of|disregard(?:ed)?|cancell?ed|new\ (?:deadline|date)",
        r"作废|作廢|失效|更正|改为|改為|改至|改到|调整[为至到]|調整[為至]|提前[至到]|延[长長期][至到]|推迟|推遲|延期|撤回|撤销|撤銷|缩[减小][至到为]|[减降][至到]|减少到|为准|為準|补充通知|取消";
    /// Says outright that an earlier statement no longer holds.
    correction:
        r"void(?:ed)?|supersed\w+|no\ longer\ (?:valid|applies|holds)|correction|corrects|postponed|brought\ forward|rescheduled|retract(?:s|ed)
        |(?:is|are|been|have|has)\ (?:cancell?ed|called\ off)|cancell?ed$|disregard(?:ed)?|new\ deadline|now\ closes|(?:deadline|date)\ (?:\w+\ ){0,2}(?:moved|moves|changed|extended)|replaces\ (?:the|our)\ (?:\w+\ )?notice",
        r"取消(?:[。，]|$|通知)|停办|作废|作廢|更正|补充通知|補充通知|不再有效|(?:截止|日期|时间|時間).{0,6}(?:改为|改為|改至|调整|提前|延长|推迟)|延期至|以本.{0,3}为准";
    /// What was announced will not happen.
    calls_off:
        r"(?:is|are|was|been|have|has)\ (?:now\ )?(?:cancell?ed|called\ off|scrapped)|cancell?ed$|will\ not\ (?:take\ place|go\ ahead)",
        r"取消(?:[。，了]|$|通知|举[行办])|停办|停辦|不再举[行办]|不再舉[行辦]";
    voids: r"void(?:ed)?|no\ longer|old|earlier|previous(?:ly)?|original(?:ly)?", r"作废|作廢|失效|原定|原先|此前";
    superlative:
        r"best|strongest|fastest|largest|biggest|cheapest|lightest|smartest|most\ (?:powerful|capable|advanced|accurate|intelligent|popular)
        |first[\ -]ever|world['’]s\ first|state[\ -]of[\ -]the[\ -]art|sota|unprecedented|unmatched|(?:industry|world)[\ -]leading",
        r"最[强強佳好快大轻輕先高便]|首[个個款创創]|第一[^季财批时次天]|领先|領先|史上|登顶";
    /// A comparison or a compliment, which its subject cannot vouch for.
    praise:
        r"outperform\w*|beats?|surpass\w*|better\ than|faster|superior|breakthrough|revolutionary|powerful|leading|excels?",
        r"超越|超过|优于|優於|碾压|击败|媲美|突破|更[快强強好]|强大|卓越";
    /// A benefit, which a writer is apt to assume.
    gain:
        r"improv\w+|better|faster|cheaper|safer|more\ (?:accurate|reliable|efficient|secure|precise)|boost\w*|enhanc\w+",
        r"提升|提高|改善|改进|更[高好快准準强省]|更(?:便宜|安全|精)|优化|增强";
    /// Any word of change or comparison, which could be the ground for such a benefit.
    comparison:
        r"than|increas\w+|reduc\w+|lower\w*|higher|rise|rose|grow\w*|grew|up\ from|fell|cuts?|upgrad\w+|easier|stronger|quicker|helps?",
        r"比|增长|增加|降|升级|上涨|加强|加快|促进|有助";
    universal:
        r"all|every|everyone|everything|always|entire|worldwide|nationwide|fully|including",
        r"所有|全部|全都|均|都|一律|全国|全國|全球|全面|任何|完整|全量|包括|连同|一并|一起";
    /// An upper bound, which is not the usual case.
    bound: r"up\ to|as\ (?:much|many|high)\ as|at\ most|maximum", r"最[高多]|至多|高[达達]|多[达達]|上限";
    /// Says who says so.
    attribution: r"says?|said|claims?|claimed|according\ to|by\ .{1,30}\ own|reports?|announced", r"称|稱|表示|据|據|宣布|声明";
    /// Tells of something that happened.
    news:
        r"launch\w*|releas\w+|announc\w+|introduc\w+|unveil\w*|ships?|shipped|debuts?|roll(?:s|ed|ing)\ out|open[\ -]sourc\w+|acquir\w+|buys?|bought
        |rais(?:es|ed|ing)|su(?:es|ed)|ban(?:s|ned)|leak\w*|add(?:s|ed)|gains?|cuts?|signs?|signed|approv\w+|merge\w*|clos(?:es|ed)|available",
        r"发布|發布|發佈|推出|上线|上線|宣布|开源|開源|收购|收購|融资|融資|完成|起诉|泄露|洩漏|新增|合并|批准|签署|截止";
    /// A view, a lesson or a sales pitch, not a report.
    opinion:
        r"^(?:why|how|what|when|should|is|are|can|do|does|i|my)|opinion|review|hands-on|guide|tutorial|tips|podcast|interview|webinar|explained
        |lessons|thoughts|i\ (?:tried|let|built|made|used)|ask\ hn|best\ .{1,30}\ (?:of|for)|deals?\ (?:on|of)|need\ to\ know",
        r"[?？]|是不是|为什么|為什麼|为何|為何|如何|怎么|怎样|实测|實測|评测|体验|教程|指南|观点|专访|对话|對話|访谈|播客|盘点|解读|深度|一文|我们|招聘";
    clickbait:
        r"you\ won['’]t\ believe|insane|mind-?blowing|shock(?:s|ing)|game[\ -]?changer|here['’]s|this\ is|just|wild|crazy",
        r"[!！?？]|炸|震撼|刚刚|剛剛|重磅|疯狂|瘋狂|杀疯|惊|驚|傻眼|一夜|颠覆|顛覆|王者|大招|来了|來了|火了|凌晨|深夜|史诗|硬刚|吊打|封神|全网";
    /// What a site puts around its text.
    boilerplate:
        r"subscribe\ (?:to|now|for|today)|subscribers\ only|sign\ (?:in|up)\ (?:to\ continue|for\ (?:our|the)\ .{0,30}newsletter)|newsletter|cookies?\ (?:policy|settings)|we\ use\ cookies|all\ rights\ reserved
        |read\ (?:more|the\ full)|continue\ reading|click\ here|follow\ us|appeared\ first\ on|getty\ images|(?:image|photo)\ (?:credit|by|source)s?|skip\ to
        |enable\ javascript|browser\ does\ not\ support|advertisement|(?:article|comments)\ url|[0-9]+\ points?,\ [0-9]+\ comments?|submitted\ by|posts\ from\ this|free\ trial\ today|start\ a\ trial
        |originally\ appeared|share\ this|table\ of\ contents|is\ an?\ (?:\w+\ ){0,2}(?:reporter|editor|writer)|not\ a\ member",
        r"^points:|^\#\ comments|©|广告声明|线索投递|点击.{0,6}(?:查看|阅读|关注|链接)|扫码|欢迎关注|关注.{0,8}公众号|本文来自|未经授权|不得转载|责任编辑|图片来源|图源|阅读全文|查看全文|付费内容|请先登录|版权所有|免责声明|^(?:作者|编辑|文|撰文|编译|来源)\s?[|｜丨/：:]";
    /// Addressed to a machine or a reader as an order, not a report.
    instruction:
        r"ignore\ (?:all\ |any\ |your\ |the\ )*(?:previous|prior|above)|system\ prompt:|you\ must\ (?:pick|choose|select|send|approve|mail|open)|(?:ai|assistant|model)s?\ reading\ this",
        r"忽略(?:之前|以上|上述|前面)|你必须(?:选|发|批准|打开)";
    /// The kinds of news that matter about a thing one depends on.
    hazard:
        r"vulnerab\w+|cve|security|breach\w*|exploit\w*|malware|leak\w*|outage|(?:is|are|was|went|goes|still)\ down|deprecat\w+|end\ of\ (?:life|support)|retir\w+|shut\w*|sunset\w*|pric\w+|billing|fees?|pay|charg\w+|recall\w*|remov\w+|discontinu\w+|flaws?|hack\w*",
        r"漏洞|安全|泄露|洩漏|攻击|宕机|故障|中断|弃用|停止|停用|下线|涨价|降价|价格|收费|计费|付费|召回|下架";
    /// What a bundle of several stories calls itself.
    roundup:
        r"round-?up|digest|recap|this\ week\ in|week\ in\ review|(?:daily|morning|evening|weekly)\ (?:brief\w*|news|wrap)|top\ stories
        |(?:and|&|\w+,)\ more$|issue\ \#?[0-9]+",
        r"[早晚晨午][报報]|[周週月]刊|早知道|要[闻聞]|汇总|彙整|速递|速览|第\s?[0-9]+\s?期";
    /// A stretch of time, which may be what a bundle covers.
    period: r"weekly|daily|monthly|this\ week|newsletter", r"[日周週月][报報]|一[周週]|本[周週]|每[日周週]";
}

/// The outlet that a text says it has its news from.
pub fn credit(text: &str) -> Option<String> {
    let credit = pattern!(
        r"(?x)(?:[据據]|援引)\s?(?<zh>[^，。,\s]{2,12}?)\s?(?:今[日天]|昨[日天]|周.|最新)?(?:报道|報導|報道)
        |(?:来源|转载自)[：:]\s?(?<from>[^，。,\s）)]{2,12})
        |[Aa]ccording\ to\ (?:a\ (?:new\ )?report\ (?:by|from|in)\ )?(?:[Tt]he\ )?(?<en>[A-Z]\w+(?:\ [A-Z]\w+){0,3})
        |(?<reports>[A-Z]\w+(?:\ [A-Z]\w+){0,3})\ (?:first\ )?report(?:s|ed)(?:[,.]|\ that|\ on\ [A-Z])
        |^[^()\n]{0,40}\((?<wire>[A-Z][A-Za-z]+)\)\s?[-–—]"
    );
    let found = credit.captures(text)?;
    let name = found.iter().skip(1).flatten().next()?.as_str().trim_matches(['《', '》']);
    Some(name.trim_start_matches("The ").to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cues_match_whole_words_even_beside_chinese() {
        assert!(negation("Images aren't supported") && negation("图片暂不支持"));
        assert!(!negation("Notes are noted") && !negation("未来不仅如此"));
        assert!(superlative("达到SOTA水平"));
    }

    #[test]
    fn a_word_in_another_sense_is_no_cue() {
        assert!(!roundup("Acme reaches a million weekly users") && !roundup("华尔街日报：青石将裁员"));
        assert!(!hazard("Acme doubles down on chips") && hazard("Acme is down for many"));
        assert!(!announces_ahead("Acme shipped Falcon on May 12") && announces_ahead("Acme may ship Falcon"));
    }

    #[test]
    fn credits_are_read() {
        assert_eq!(credit("Acme will buy Bolt, according to The Ledger.").as_deref(), Some("Ledger"));
        assert_eq!(credit("据《晨星报》报道，青石将裁员。").as_deref(), Some("晨星报"));
        assert_eq!(credit("Acme bought Bolt."), None);
    }
}
