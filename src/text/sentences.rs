//! Cuts English and Chinese text into sentences, and tells prose from page boilerplate.

pub use super::tidy::{tidied, without_dateline};
use super::{cues, pattern, word_list};
use crate::text;

/// Text with no sentence ends is cut here, so that a passage always fits a model.
const LONGEST_BYTES: usize = 1200;
/// Past this, a quotation that is still open no longer holds a sentence together.
const LONGEST_QUOTATION_BYTES: usize = LONGEST_BYTES / 2;
/// Anything of less [`text::weight`] is taken for a label or a caption.
const LIGHTEST_STATEMENT: usize = 18;
/// How many characters past its limit [`lead`] reads, to make up for what it leaves out.
const LEAD_MARGIN: usize = 1200;

/// The sentences of a text. Each is a slice of `text`, so a quote is always the source's own wording.
pub fn split(text: &str) -> Vec<&str> {
    split_but_not_after(text, &|_| false)
}

/// Like [`split`], with more words whose full stop ends no sentence.
pub(super) fn split_but_not_after<'a>(text: &'a str, is_abbreviation: &dyn Fn(&str) -> bool) -> Vec<&'a str> {
    let mut sentences = Vec::new();
    for mut rest in text.lines() {
        while !rest.is_empty() {
            let (sentence, after) = rest.split_at(first_end(rest, is_abbreviation));
            let sentence = sentence.trim();
            if !sentence.is_empty() {
                sentences.push(sentence);
            }
            rest = after;
        }
    }
    sentences
}

/// Where the first sentence of a line ends.
fn first_end(line: &str, is_abbreviation: &dyn Fn(&str) -> bool) -> usize {
    let limit = line.floor_char_boundary(LONGEST_BYTES);
    // Chinese or Latin end punctuation, with the quotes and brackets that close after it.
    let stops = pattern!(r#"[。！？][。！？]*[”’」』）]*|[.!?]+["”’')\]]*"#);
    for stop in stops.find_iter(&line[..limit]) {
        let ends = if stop.as_str().starts_with(['。', '！', '？']) {
            ends_chinese_sentence(&line[..stop.end()])
        } else {
            let before = &line[..stop.start()];
            ends_latin_sentence(before, stop.as_str(), &line[stop.end()..])
                && !is_abbreviation(last_word(before))
        };
        if ends {
            return stop.end();
        }
    }
    if limit == line.len() {
        return limit;
    }
    match line[..limit].rmatch_indices([' ', '，', '；']).next() {
        Some((at, pause)) => at + pause.len(),
        None => limit,
    }
}

/// A Chinese stop ends the sentence, unless it stands in a quotation or a title.
fn ends_chinese_sentence(sentence: &str) -> bool {
    let is_open = |left, right| sentence.matches(left).count() > sentence.matches(right).count();
    let in_quotation = is_open('“', '”') || is_open('「', '」') || is_open('《', '》');
    !in_quotation || sentence.len() > LONGEST_QUOTATION_BYTES
}

/// A Latin stop ends the sentence if a new one starts after it, and it closes no abbreviation.
fn ends_latin_sentence(before: &str, stop: &str, after: &str) -> bool {
    let next = after.trim_start().chars().next();
    let is_full_stop = stop == ".";
    let is_set_apart = after.starts_with(' ') || (next.is_some_and(text::is_cjk) && !is_full_stop);
    if !is_set_apart || next.is_some_and(char::is_lowercase) {
        return false;
    }
    !(is_full_stop && word_list!("sentences.words.toml", "abbreviation").is_match(last_word(before)))
}

fn last_word(text: &str) -> &str {
    text.rsplit([' ', '(', '“', '"']).next().unwrap_or_default()
}

/// The parts of a sentence that can each be true or false.
pub fn clauses(sentence: &str) -> impl Iterator<Item = &str> {
    word_list!("sentences.words.toml", "clause_break").split(sentence).map(str::trim)
}

/// Drops "BERLIN (Wire) -" and "某网 1 月 5 日消息，". The ranking was fitted on leads that lose just this much.
fn without_wire_dateline(sentence: &str) -> &str {
    let dateline = pattern!(
        r"(?x)^(?:
            【[^】]{1,20}】\s*
          | [^，。：]{0,24}(?:日\s?(?:消息|讯|訊|电|電|报道)|获悉|獲悉)(?:（[^）]{1,20}）)?[，,：:\s]\s*
          | [A-Z][A-Za-z.,\x200-9]{2,40}\s?\([A-Za-z\x20]{2,20}\)\s?(?:-{1,2}|[–—])\s*
          | \([A-Za-z\x20]{2,20}\)\s?(?:-{1,2}|[–—])\s*
          | [A-Z]{3}[A-Z\x20,.]{0,24}\s?(?:--|[–—])\s*
        )+"
    );
    dateline.find(sentence).map_or(sentence, |found| &sentence[found.end()..])
}

/// A whole sentence that says something, not a caption, a menu, an advert or a cut-off teaser.
pub fn is_prose(sentence: &str) -> bool {
    let bare = sentence.trim_end_matches(['"', '”', '’', '\'', '」', '』', ')', '）']);
    let whole =
        bare.ends_with(['.', '。', '!', '！', '?', '？']) && !bare.ends_with("..") && !bare.ends_with("….");
    whole && is_statement(sentence)
}

/// Like [`is_prose`], but lets the full stop be missing, as in a list of changes.
pub fn is_statement(sentence: &str) -> bool {
    let cut_off_or_markup = pattern!(r"\.\.\.$|\[…\]|\[\.\.\.\]|https?://|[|｜{}]");
    text::weight(sentence) >= LIGHTEST_STATEMENT
        && !sentence.ends_with(['…', ':', '：'])
        && !cut_off_or_markup.is_match(sentence)
        && !cues::boilerplate(sentence)
}

/// The opening of a body, without datelines and boilerplate, up to a [`text::weight`].
pub fn lead(body: &str, limit: usize) -> String {
    let mut lead = String::new();
    for sentence in split(text::head(body, limit + LEAD_MARGIN)).into_iter().map(without_wire_dateline) {
        if text::weight(&lead) >= limit {
            break;
        }
        if text::weight(sentence) >= LIGHTEST_STATEMENT && !cues::boilerplate(sentence) {
            lead.push_str(sentence);
            lead.push(' ');
        }
    }
    text::head_by_weight(lead.trim_end(), limit).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn abbreviations_versions_and_quotes_do_not_end_a_sentence() {
        assert_eq!(
            split(
                "Dr. Lin of Acme Inc. shipped 2.5 in the U.S. today. It works.\n他说：“很好。真的。”随后离开。"
            ),
            [
                "Dr. Lin of Acme Inc. shipped 2.5 in the U.S. today.",
                "It works.",
                "他说：“很好。真的。”",
                "随后离开。"
            ]
        );
    }

    #[test]
    fn endless_text_is_cut_and_nothing_is_lost() {
        let endless = "模型".repeat(2000);
        let parts = split(&endless);
        assert!(parts.iter().all(|part| part.len() <= LONGEST_BYTES));
        assert_eq!(parts.concat(), endless);
    }

    #[test]
    fn datelines_go() {
        assert_eq!(without_wire_dateline("某网 1 月 5 日消息，青石发布新品。"), "青石发布新品。");
        assert_eq!(without_wire_dateline("BERLIN, Jan 5 (Wire) - Acme bought Bolt."), "Acme bought Bolt.");
    }
}
