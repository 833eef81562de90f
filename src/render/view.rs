//! A draft as its readers see it, in their language, ready for any template.

use chrono::{Datelike, NaiveDate};
use serde::Serialize;

use super::{
    Actions, Audience, Layout,
    notes::{self, Section},
};
use crate::{
    model::{
        draft::{Caveat, Claim, Draft, Entry, Evidence, Role, Status},
        ids::DocumentId,
        letter::UNSUBSCRIBE_PLACEHOLDER,
    },
    text::{
        self,
        language::{Language, counted, say},
        link,
        published::Published,
    },
};

#[derive(Serialize)]
pub struct View {
    language: &'static str,
    /// Between a label and its text.
    pub gap: &'static str,
    pub title: String,
    pub dateline: String,
    warning: Option<String>,
    actions: Option<Actions>,
    pub note: Option<String>,
    pub entries: Vec<EntryView>,
    pub shortfall: Option<String>,
    sources_heading: &'static str,
    pub sources: Vec<SourceView>,
    pub footer: String,
    /// The word, and where it leads.
    unsubscribe: Option<(&'static str, &'static str)>,
    notes_heading: &'static str,
    notes: Vec<Section>,
}

#[derive(Serialize)]
pub struct EntryView {
    pub title: String,
    pub link: Option<String>,
    pub date: String,
    pub flags: Vec<String>,
    pub paragraphs: Vec<Paragraph>,
}

#[derive(Serialize)]
pub struct Paragraph {
    pub label: Option<String>,
    pub text: String,
    /// Numbers in the list of sources.
    pub sources: Vec<usize>,
}

#[derive(Serialize)]
pub struct SourceView {
    #[serde(skip)]
    document: DocumentId,
    pub name: String,
    pub link: Option<String>,
    pub quotes: Vec<Quote>,
}

#[derive(Serialize)]
pub struct Quote {
    pub text: String,
    pub translation: Option<String>,
}

pub fn day_name(day: NaiveDate, language: Language) -> String {
    language.pick(day.format("%-d %b").to_string(), format!("{}月{}日", day.month(), day.day()))
}

/// Only web links are live.
pub fn live(address: &str) -> Option<String> {
    link::unwrapped(address).map(String::from).filter(|link| link.len() <= 600)
}

impl View {
    pub fn of(draft: &Draft, layout: &Layout) -> Self {
        let language = draft.language;
        let mut sources = Vec::new();
        let entries: Vec<EntryView> =
            draft.entries.iter().map(|entry| entry_view(entry, draft, &mut sources)).collect();
        for quote in sources.iter_mut().flat_map(|source: &mut SourceView| &mut source.quotes) {
            quote.text = text::shortened(&quote.text, layout.longest_quote);
            quote.translation =
                quote.translation.as_ref().map(|words| text::shortened(words, layout.longest_quote));
        }
        let for_owner = matches!(layout.audience, Audience::Owner | Audience::OwnerByMail);
        let by_mail = matches!(layout.audience, Audience::Recipients | Audience::OwnerByMail);
        let approved =
            if by_mail { language.pick(" Approved by the owner.", "已经审阅人批准。") } else { "" };
        Self {
            language: language.pick("en", "zh-CN"),
            gap: language.pick(" ", ""),
            title: draft.title.clone(),
            dateline: dateline(draft),
            warning: draft.review.warning.clone().filter(|_| for_owner),
            entries,
            shortfall: draft.shortfall.clone(),
            sources_heading: language.pick("Sources", "来源"),
            sources,
            footer: footer(draft) + approved,
            actions: layout.actions.clone(),
            note: draft
                .note
                .as_ref()
                .map(|note| say!(language, "Owner’s note: {note}", "审阅人备注：{note}")),
            unsubscribe: (layout.audience == Audience::Recipients)
                .then_some((language.pick("Unsubscribe", "退订"), UNSUBSCRIBE_PLACEHOLDER)),
            notes_heading: language.pick("For the owner only", "仅供审阅人查看"),
            notes: if for_owner { notes::sections(draft) } else { Vec::new() },
        }
    }
}

fn dateline(draft: &Draft) -> String {
    let (language, zone) = (draft.language, draft.window.zone);
    let [from, to] = [draft.window.from, draft.window.to]
        .map(|instant| day_name(Published::At(instant).day(zone), language));
    let city = zone.name().rsplit('/').next().unwrap_or_default().replace('_', " ");
    let place = match (language, city.as_str()) {
        (_, "UTC") => city,
        (Language::Zh, "Shanghai") => "北京时间".to_owned(),
        _ => say!(language, "{city} time", "{city} 时间"),
    };
    let count = draft.entries.len();
    let mut parts = vec![say!(language, "{from} to {to} ({place})", "{from}至{to}（{place}）")];
    if count > 0 {
        let length: usize =
            draft.entries.iter().flat_map(|entry| &entry.claims).map(|claim| text::weight(&claim.text)).sum();
        let minutes = length.div_ceil(1200);
        parts.push(language.pick(counted(count, "story"), format!("{count} 条")));
        parts.push(say!(language, "{minutes} min", "约 {minutes} 分钟"));
    }
    parts.extend(
        draft.sample.then(|| say!(language, "SAMPLE: all names are invented", "示例：所有名称均为虚构")),
    );
    parts.join(" · ")
}

fn footer(draft: &Draft) -> String {
    let (language, sources) = (draft.language, &draft.review.sources);
    let (failed, all) = (sources.iter().filter(|source| source.error.is_some()).count(), sources.len());
    let checked = (!draft.entries.is_empty()).then(|| {
        say!(
            language,
            "Checked against these sources, not tested by us.",
            "内容已对照上述来源核对，未经我们实测。"
        )
    });
    let of_all = counted(all, "source");
    let unread = (failed > 0).then(|| {
        say!(language, "{failed} of {of_all} could not be read.", "{all} 个来源中有 {failed} 个未能读取。")
    });
    checked.into_iter().chain(unread).collect::<Vec<_>>().join(language.pick(" ", ""))
}

fn date_name(date: Option<Published>, draft: &Draft) -> String {
    let Some(day) = date.map(|date| date.day(draft.window.zone)) else {
        return say!(draft.language, "undated", "日期不明");
    };
    let (name, year) = (day_name(day, draft.language), day.year());
    if (draft.window.today() - day).num_days() < 300 {
        name
    } else {
        say!(draft.language, "{name} {year}", "{year}年{name}")
    }
}

fn entry_view(entry: &Entry, draft: &Draft, sources: &mut Vec<SourceView>) -> EntryView {
    let language = draft.language;
    let first_source = sources.len();
    let mut paragraphs: Vec<Paragraph> = Vec::new();
    let mut claims: Vec<&Claim> = entry.claims.iter().collect();
    claims.sort_by_key(|claim| {
        (matches!(claim.status, Status::Disputed | Status::Superseded), claim.role == Role::SinceThen)
    });
    let mut has_turned = false;
    for claim in claims {
        let label = label(
            claim,
            claim.role == Role::SinceThen && !std::mem::replace(&mut has_turned, true),
            language,
        );
        let numbers: Vec<usize> =
            claim.evidence.iter().map(|evidence| cite(evidence, first_source, sources, draft)).collect();
        match paragraphs.last_mut().filter(|last| last.label == label) {
            Some(last) => {
                last.text += if last.text.ends_with(['。', '！', '？']) { "" } else { " " };
                last.text += &claim.text;
                last.sources.extend(numbers);
            }
            None => paragraphs.push(Paragraph { label, text: claim.text.clone(), sources: numbers }),
        }
    }
    for paragraph in &mut paragraphs {
        paragraph.sources.sort_unstable();
        paragraph.sources.dedup();
    }
    for (text, label) in [
        (&entry.for_us, language.pick("For us (our view):", "对我们而言（我们的看法）：")),
        (&entry.not_known, language.pick("Not known:", "尚不清楚：")),
    ] {
        paragraphs.extend(text.clone().map(|text| Paragraph {
            label: Some(label.into()),
            text,
            sources: Vec::new(),
        }));
    }
    let (first, latest) = (date_name(entry.published, draft), date_name(entry.updated, draft));
    let act_by = entry
        .act_by
        .map(|day| day_name(day, language).to_uppercase())
        .map(|day| say!(language, "ACT BY {day}", "{day}前处理"));
    EntryView {
        title: entry.title.clone(),
        link: entry.links.first().and_then(|link| live(link)),
        date: if entry.updated.is_some() {
            say!(language, "{first}, updated {latest}", "{first}，{latest}更新")
        } else {
            first
        },
        flags: entry
            .is_update
            .then(|| say!(language, "UPDATE", "最新进展"))
            .into_iter()
            .chain(act_by)
            .chain(entry.title_by_owner.then(|| say!(language, "OWNER’S HEADLINE", "标题由审阅人撰写")))
            .collect(),
        paragraphs,
    }
}

/// What a reader must know before believing the claim.
pub fn label(claim: &Claim, turns_to_later: bool, language: Language) -> Option<String> {
    let who = claim.evidence.first().map_or("", |evidence| &evidence.publisher);
    let other =
        claim.evidence.iter().find(|evidence| evidence.against).map_or("", |evidence| &evidence.publisher);
    let attribution = match (claim.status, claim.caveat) {
        _ if claim.by_owner => return Some(say!(language, "The owner’s own words:", "审阅人补充：")),
        (Status::Disputed, _) => {
            return Some(say!(
                language,
                "Disputed ({other} says otherwise):",
                "有争议（与 {other} 的说法不符）："
            ));
        }
        (Status::Superseded, _) => return Some(say!(language, "No longer holds:", "已失效的说法：")),
        (Status::Confirmed, _) => None,
        (_, Some(Caveat::Hearsay)) => Some(say!(language, "Unconfirmed ({who})", "未经证实（{who}）")),
        (_, Some(Caveat::PartySays)) => Some(say!(language, "{who} says", "{who} 称")),
        _ => Some(say!(language, "{who} reports", "{who} 报道")),
    };
    match (turns_to_later, attribution) {
        (true, Some(by)) => Some(say!(language, "Since then · {by}:", "后续 · {by}：")),
        (true, None) => Some(say!(language, "Since then:", "后续：")),
        (false, by) => by.map(|by| say!(language, "{by}:", "{by}：")),
    }
}

/// Adds the quote to the entry's sources, which start at `first`, and returns its number.
fn cite(evidence: &Evidence, first: usize, sources: &mut Vec<SourceView>, draft: &Draft) -> usize {
    let document = evidence.passage.document;
    let index =
        (first..sources.len()).find(|&index| sources[index].document == document).unwrap_or_else(|| {
            let (who, when) = (&evidence.publisher, date_name(evidence.published, draft));
            let name = match evidence.primary {
                true => say!(draft.language, "{who} (primary source), {when}", "{who}（一手来源），{when}"),
                false => say!(draft.language, "{who}, {when}", "{who}，{when}"),
            };
            sources.push(SourceView { document, name, link: live(&evidence.link), quotes: Vec::new() });
            sources.len() - 1
        });
    if sources[index].quotes.iter().all(|quote| quote.text != evidence.quote) {
        let translation = evidence
            .translation
            .as_ref()
            .map(|text| say!(draft.language, "Machine translation: {text}", "机器翻译：{text}"));
        sources[index].quotes.push(Quote { text: evidence.quote.clone(), translation });
    }
    index + 1
}
