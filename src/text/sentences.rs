//! Cuts English and Chinese text into sentences, and tells prose from page boilerplate.

use super::{cues, pattern};
use crate::text;

/// Text with no sentence ends is cut here, so that a passage always fits a model.
const LONGEST_BYTES: usize = 1200;

/// Each sentence is a slice of `text`, so a quote is always the source's own wording.
pub fn split(text: &str) -> Vec<&str> {
    let mut sentences = Vec::new();
    for mut rest in text.lines() {
        while !rest.is_empty() {
            let (sentence, after) = rest.split_at(first_end(rest));
            sentences.extend(Some(sentence.trim()).filter(|sentence| !sentence.is_empty()));
            rest = after;
        }
    }
    sentences
}

fn first_end(line: &str) -> usize {
    let limit = line.floor_char_boundary(LONGEST_BYTES);
    for found in pattern!(r#"[。！？][。！？]*[”’」』）]*|[.!?]+["”’')\]]*"#).find_iter(&line[..limit])
    {
        let (before, after) = (&line[..found.start()], &line[found.end()..]);
        let next = after.trim_start().chars().next();
        let ends = if found.as_str().starts_with(['。', '！', '？']) {
            let upto = &line[..found.end()];
            let open = |left, right| upto.matches(left).count() > upto.matches(right).count();
            !(open('“', '”') || open('「', '」') || open('《', '》')) || upto.len() > LONGEST_BYTES / 2
        } else {
            let spaced = after.starts_with(' ') || (next.is_some_and(text::is_cjk) && found.as_str() != ".");
            spaced
                && !next.is_some_and(char::is_lowercase)
                && !(found.as_str() == "." && is_abbreviation(before))
        };
        if ends {
            return found.end();
        }
    }
    if limit == line.len() {
        return limit;
    }
    line[..limit].rmatch_indices([' ', '，', '；']).next().map_or(limit, |(at, mark)| at + mark.len())
}

fn is_abbreviation(before: &str) -> bool {
    let word = before.rsplit([' ', '(', '“', '"']).next().unwrap_or_default();
    pattern!(
        r"^(?:[A-Z]|(?:[A-Za-z]\.)+[A-Za-z]|Mr|Mrs|Ms|Dr|Prof|Sen|Rep|Gov|Gen|St|Jr|Sr|Inc|Corp|Co|Ltd|No|vs|Jan|Feb|Aug|Sept?|Oct|Nov|Dec)$"
    )
    .is_match(word)
}

/// The parts of a sentence that can each be true or false.
pub fn clauses(sentence: &str) -> impl Iterator<Item = &str> {
    pattern!(r"[，；;：—]|[,:] | (?:but|although|though|while|whereas) |但是?").split(sentence).map(str::trim)
}

/// A sentence without the dateline before it: "BERLIN (Wire) -", "某网 1 月 5 日消息，".
pub fn without_dateline(sentence: &str) -> &str {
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

/// A sentence fit to be repeated: no dateline, and no gap where a link ended.
pub fn tidied(sentence: &str) -> String {
    pattern!(r" ([,.;:](?: |$)|[，。；：])").replace_all(without_dateline(sentence), "$1").into_owned()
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
    text::weight(sentence) >= 18
        && !sentence.ends_with(['…', ':', '：'])
        && !pattern!(r"\.\.\.$|\[…\]|\[\.\.\.\]|https?://|[|｜{}]").is_match(sentence)
        && !cues::boilerplate(sentence)
}

/// The opening of a body, without datelines and boilerplate, up to a [`text::weight`].
pub fn lead(body: &str, limit: usize) -> String {
    let mut lead = String::new();
    for sentence in split(text::head(body, limit + 1200)).into_iter().map(without_dateline) {
        if text::weight(&lead) >= limit {
            break;
        }
        if text::weight(sentence) >= 18 && !cues::boilerplate(sentence) {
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
        assert_eq!(without_dateline("某网 1 月 5 日消息，青石发布新品。"), "青石发布新品。");
        assert_eq!(without_dateline("BERLIN, Jan 5 (Wire) - Acme bought Bolt."), "Acme bought Bolt.");
    }
}
