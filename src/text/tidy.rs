//! Makes a source's sentence fit to be repeated days later. It only takes away, so the words stay the source's.

use super::{cues, is_cjk, pattern, word_list};

/// A summary of this many characters or more was cut to a length, and not at the end of a sentence.
const SHORTEST_CUT_SUMMARY: usize = 150;

/// A sentence without the datelines, bylines and picture credits before it: "BERLIN (Wire) -", "某网 1 月 5 日消息，".
pub fn without_dateline(sentence: &str) -> &str {
    let mut rest = sentence;
    while let Some(after) = after_first_label(rest).filter(|after| !after.is_empty()) {
        rest = after;
    }
    rest
}

fn after_first_label(sentence: &str) -> Option<&str> {
    if let Some(label) = word_list!("tidy.words.toml", "picture_credit").find(sentence) {
        return after_credited_name(&sentence[label.end()..]);
    }
    let found = word_list!("tidy.words.toml", "dateline").find(sentence)?;
    // "据某报今日报道，" reads like a dateline, and is the sentence's attribution.
    let is_attribution = found.as_str().contains(['据', '據']) && !found.as_str().contains(['【', '〔']);
    (!is_attribution).then(|| sentence[found.end()..].trim_start())
}

/// Nothing marks where a credit ends and the text begins, so this gives None unless the words show it.
fn after_credited_name(credit: &str) -> Option<&str> {
    // "Ann Lee / The Ledger, Getty Images Acme has…"
    if let Some(found) = word_list!("tidy.words.toml", "credited_outlet").find(credit) {
        return Some(&credit[found.end()..]);
    }
    // "Acme Acme has…" and "Acme The firm has…"
    let (name, rest) = credit.split_once(' ')?;
    let opens_sentence = pattern!(r"^(?:The|An?|On|In|After|At|As) ").is_match(rest);
    (rest.starts_with(name) || opens_sentence).then_some(rest)
}

/// A sentence fit to be repeated: no dateline, no "today" that can be spared, and no gap where a link ended.
pub fn tidied(sentence: &str) -> String {
    let sentence = without_dateline(sentence);
    let closed = match whole_before_ellipsis(sentence) {
        Some(whole) => format!("{whole}。"),
        None => sentence.to_owned(),
    };
    without_gaps(&without_day_of_writing(&closed))
}

/// Some Chinese feeds end a summary after a whole sentence, and put " ..." where its full stop was.
fn whole_before_ellipsis(sentence: &str) -> Option<&str> {
    let whole = sentence.strip_suffix(" ...")?;
    let is_whole = whole.contains(is_cjk) && !word_list!("tidy.words.toml", "open_ending").is_match(whole);
    is_whole.then_some(whole)
}

/// Whether a body that ends in an ellipsis may have been cut in the middle of a sentence.
pub fn may_be_cut<'a>(body: impl Iterator<Item = &'a str>) -> bool {
    body.map(|sentence| sentence.chars().count()).sum::<usize>() >= SHORTEST_CUT_SUMMARY
}

/// Closes the spaces that flattened links and word splitters leave.
pub fn without_gaps(text: &str) -> String {
    let before_punctuation = pattern!(r" ([,.;:](?: |$)|[，。；：、）)”]|['’]s? |[,.][”\x22])");
    let text = pattern!(r"(?i) ?\[pdf\]").replace_all(text, "");
    let text = before_punctuation.replace_all(&text, "$1");
    let text = pattern!(r"([“(（，、]) ").replace_all(&text, "$1");
    if !text.contains(is_cjk) {
        return text.into_owned();
    }
    // "Tern - 2" in Chinese text is a name, as Chinese has another sign for a dash.
    pattern!(r"([A-Za-z0-9\p{Han}]) - (?-u:\b)").replace_all(&text, "$1-").into_owned()
}

/// Drops "today" and "yesterday" where they only date an announcement, as the entry's date does that.
/// Where they set a deadline or a start they carry a fact, and stay.
fn without_day_of_writing(sentence: &str) -> String {
    let mut sentence = sentence.to_owned();
    let day_with_date = pattern!(r"[今昨][天日晚]?\s?[（(]((?:[0-9]+\s?月\s?)?[0-9]+\s?日)[）)]");
    sentence = day_with_date.replace_all(&sentence, "$1").into_owned();
    let Some(day) = word_list!("tidy.words.toml", "day_of_writing").find(&sentence) else { return sentence };
    let (before, after) = (&sentence[..day.start()], &sentence[day.end()..]);
    let is_quoted = before.matches(['"', '“', '”', '「', '」', '《', '》']).count() % 2 == 1;
    if is_quoted
        || word_list!("tidy.words.toml", "governs_day").is_match(before)
        || !only_dates(before, after)
    {
        return sentence;
    }
    if before.is_empty() {
        return capitalised(after.trim_start_matches([',', '，', ' ']));
    }
    let after = if before.ends_with('，') { after.trim_start_matches('，') } else { after };
    if after.starts_with(is_cjk) {
        format!("{before}{after}")
    } else {
        format!("{}{after}", before.trim_end())
    }
}

/// Whether the day that stands between the two parts belongs to a verb of announcing.
fn only_dates(before: &str, after: &str) -> bool {
    let announces = word_list!("tidy.words.toml", "announces");
    // What comes after one of these is another statement, which may have a time of its own.
    let new_statement = pattern!(r"(?i)[,;，；]| (?:that|which|will|would|and|but|it|to) |[将將]");
    if word_list!("tidy.words.toml", "governed_by_day").is_match(after) {
        return false;
    }
    let own_clause = new_statement.split(before).last().unwrap_or_default();
    if own_clause.trim().is_empty() {
        let statement = after.trim_start_matches([',', '，', ' ']);
        let reach = pattern!(r"(?i) (?:that|will|would) |[将將]").split(statement).next().unwrap_or_default();
        return announces.is_match(reach) && !cues::deadline(statement);
    }
    let next_words = new_statement.split(after).next().unwrap_or_default();
    let follows = announces.find(next_words).is_some_and(|verb| {
        next_words.starts_with(is_cjk) || next_words[..verb.start()].split_whitespace().count() <= 1
    });
    follows || (announces.is_match(own_clause) && !own_clause.contains(is_cjk) && !cues::deadline(own_clause))
}

/// A first word with a capital inside it, such as "iPhone", is left as it is.
fn capitalised(sentence: &str) -> String {
    let first_word = sentence.split(' ').next().unwrap_or_default();
    let mut characters = sentence.chars();
    match characters.next() {
        Some(first) if !first_word.contains(char::is_uppercase) => {
            first.to_uppercase().chain(characters).collect()
        }
        _ => sentence.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(cases: &[(&str, &str)]) {
        for (sentence, expected) in cases {
            assert_eq!(tidied(sentence), *expected);
        }
    }

    #[track_caller]
    fn check_unchanged(sentences: &[&str]) {
        for sentence in sentences {
            assert_eq!(tidied(sentence), *sentence);
        }
    }

    #[test]
    fn datelines_bylines_and_picture_credits_go() {
        check(&[
            ("某网 1 月 5 日消息，青石发布新品。", "青石发布新品。"),
            ("BERLIN, Jan 5 (Wire) - Acme bought Bolt.", "Acme bought Bolt."),
            ("〔財經頻道／綜合報導〕青石發布新品。", "青石發布新品。"),
            ("(记者林一)青石发布新品。", "青石发布新品。"),
            ("3rd April 2026 Acme bought Bolt.", "Acme bought Bolt."),
            ("作者 | 林一 编辑 | 周二 青石科技发布了新品。", "青石科技发布了新品。"),
            ("| Image: Ann Lee / The Ledger, Getty Images Acme bought Bolt.", "Acme bought Bolt."),
            ("| Photo: Acme Acme bought Bolt.", "Acme bought Bolt."),
        ]);
    }

    #[test]
    fn an_attribution_is_no_dateline() {
        check(&[("某网 1 月 5 日消息，据晨星报今日报道，青石将裁员。", "据晨星报报道，青石将裁员。")]);
    }

    #[test]
    fn a_day_that_only_dates_an_announcement_goes() {
        check(&[
            ("Today, Acme announced Falcon 2.", "Acme announced Falcon 2."),
            ("Today, the council fined Acme.", "The council fined Acme."),
            ("Acme today released Falcon 2.", "Acme released Falcon 2."),
            ("Acme said yesterday that it will close a plant.", "Acme said that it will close a plant."),
            ("Acme released Falcon 2 earlier today.", "Acme released Falcon 2."),
            ("青石今日宣布完成融资。", "青石宣布完成融资。"),
            ("昨晚，青石发布新模型。", "青石发布新模型。"),
            ("青石昨日（1 月 30 日）发布新模型。", "青石1 月 30 日发布新模型。"),
        ]);
    }

    #[test]
    fn a_day_that_carries_a_fact_stays() {
        check_unchanged(&[
            "Sign-up closes today.",
            "Acme announced that the offer ends today.",
            "Acme said the shop is shut today.",
            "Starting today, Acme is releasing one model a week.",
            "Acme announced today's winners.",
            "USA Today reported the sale.",
            "Lin said: \"We released it today\".",
            "青石宣布报名今日截止。",
            "新价格自今日起生效，青石发布了说明。",
            "青石将于今日发布新模型。",
        ]);
    }

    #[test]
    fn an_ellipsis_becomes_a_full_stop_only_after_a_whole_chinese_sentence() {
        check(&[("青石发布 Tern - 2 模型 ...", "青石发布 Tern-2 模型。")]);
        check_unchanged(&["青石发布了新的 ...", "青石发布新模...", "Acme has released a ..."]);
    }
}
