//! Names of makers and products, with their versions. They stay in Latin letters in Chinese news,
//! so they link reports across languages.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::text::{self, cues, pattern, terms};

/// A word of more letters is one that Title Case capitalises.
const SHORT_WORD: usize = 3;
/// A text with fewer long words is not taken to be in Title Case.
const FEWEST_LONG_WORDS: usize = 4;
/// In Title Case, at most one in this many long words is in lower case.
const ONE_LOWER_CASE_IN: usize = 5;

/// Learns from how the texts themselves use capitals, so it needs no list of names.
#[derive(Default)]
pub struct Names {
    usage: FxHashMap<String, Usage>,
    /// Capitalised words that were seen side by side outside a Title Case Headline.
    pairs: FxHashSet<String>,
}

/// How often a word was capitalised inside a sentence, and how often it was in lower case.
#[derive(Clone, Copy, Default)]
struct Usage {
    capitalised: u32,
    plain: u32,
}

impl Names {
    pub fn learn(&mut self, text: &str) {
        let words = latin_words(text);
        if is_title_case(&words, text) {
            return;
        }
        for (index, word) in words.iter().enumerate().filter(|(_, word)| !word.is_number()) {
            let usage = self.usage.entry(word.lower.clone()).or_default();
            if !word.is_capitalised() {
                usage.plain += 1;
            } else if !word.opens_sentence {
                usage.capitalised += 1;
            }
            if word.attached && word.is_capitalised() && words[index - 1].is_capitalised() {
                self.pairs.insert(format!("{} {}", words[index - 1].lower, word.lower));
            }
        }
    }

    fn is_name(&self, word: &Word) -> bool {
        let Usage { capitalised, plain } = self.usage.get(&word.lower).copied().unwrap_or_default();
        let by_usage = capitalised > plain || (plain == 0 && word.is_capitalised());
        by_usage
            && word.lower.len() > 1
            && !word.is_number()
            && !terms::is_common_word(&word.lower)
            && !cues::news(&word.lower)
    }

    /// Each name alone, and with the version or second name that follows it: "falcon", "falcon 2.5".
    pub fn keys(&self, text: &str) -> Vec<String> {
        let words = latin_words(text);
        let mut keys = Vec::new();
        for (index, word) in words.iter().enumerate().filter(|(_, word)| self.is_name(word)) {
            keys.push(word.lower.clone());
            let Some(next) = words.get(index + 1).filter(|next| next.attached) else { continue };
            let pair = format!("{} {}", word.lower, next.lower.trim_end_matches(".0"));
            let is_version = pattern!(r"^v?[0-9]{1,2}(\.[0-9]+)*$").is_match(&next.lower);
            let is_second_name =
                self.pairs.contains(&pair) && !terms::is_stop_word(&next.lower) && !cues::news(&next.lower);
            if is_version || is_second_name {
                keys.push(pair);
            }
        }
        keys
    }
}

/// Both name one product line, each with a version or variant that the other lacks.
pub fn name_rival_products(a: &[String], b: &[String]) -> bool {
    let only_in = |one: &[String], other: &[String]| -> Vec<String> {
        let own = one.iter().filter(|key| !other.contains(key)).filter_map(|key| key.split_once(' '));
        own.map(|(line, _)| line.to_owned()).collect()
    };
    let lines = only_in(a, b);
    !lines.is_empty() && only_in(b, a).iter().any(|line| lines.contains(line))
}

struct Word<'a> {
    written: &'a str,
    lower: String,
    /// Only a space or a hyphen parts it from the word before.
    attached: bool,
    opens_sentence: bool,
}

impl Word<'_> {
    fn is_capitalised(&self) -> bool {
        self.written.contains(char::is_uppercase)
    }

    fn is_number(&self) -> bool {
        self.written.starts_with(|c: char| c.is_ascii_digit())
    }
}

fn latin_words(text: &str) -> Vec<Word<'_>> {
    let mut end = 0;
    let mut words = Vec::new();
    // A letter and its digits, as in "K2.5", are one word; a longer name is parted from its version.
    for found in pattern!(r"[A-Za-z][0-9]+(?:\.[0-9]+)*|[A-Za-z]+|[0-9]+(?:[.,][0-9]+)*%?").find_iter(text) {
        let gap = &text[end..found.start()];
        end = found.end();
        let before_chinese = text[end..].trim_start().starts_with(text::is_cjk);
        words.push(Word {
            written: found.as_str(),
            lower: found.as_str().to_ascii_lowercase(),
            attached: !words.is_empty() && matches!(gap, "" | " " | "-" | "‑" | "‐"),
            opens_sentence: !before_chinese && (words.is_empty() || gap.contains(['.', ':', '?', '!', '\n'])),
        });
    }
    words
}

fn is_title_case(words: &[Word], text: &str) -> bool {
    let long = || words.iter().filter(|word| word.written.len() > SHORT_WORD && !word.is_number());
    !text.contains(text::is_cjk)
        && long().count() >= FEWEST_LONG_WORDS
        && long().filter(|word| !word.is_capitalised()).count() * ONE_LOWER_CASE_IN <= long().count()
}
