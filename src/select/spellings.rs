//! Writes well-known names in Latin letters, so that 英伟达 and Nvidia are one word.

use std::{borrow::Cow, sync::LazyLock};

use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::text::terms::{self, TermSet};

struct Spellings {
    latin_of: FxHashMap<&'static str, &'static str>,
    any_chinese: Regex,
    lower_case: FxHashSet<String>,
}

static SPELLINGS: LazyLock<Spellings> = LazyLock::new(|| {
    let lines = include_str!("spellings.txt").lines().filter(|line| !line.starts_with('#'));
    let mut latin_of = FxHashMap::default();
    for (latin, chinese) in lines.filter_map(|line| line.split_once(" = ")) {
        latin_of.extend(chinese.split(", ").map(|spelling| (spelling, latin)));
    }
    // The longest comes first, as it may start with a shorter one.
    let mut chinese: Vec<String> = latin_of.keys().map(|spelling| regex::escape(spelling)).collect();
    chinese.sort_by_key(|spelling| std::cmp::Reverse(spelling.len()));
    Spellings {
        any_chinese: Regex::new(&chinese.join("|")).expect("escaped names make a valid pattern"),
        lower_case: latin_of.values().map(|latin| latin.to_lowercase()).collect(),
        latin_of,
    }
});

pub fn in_latin(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    SPELLINGS
        .any_chinese
        .replace_all(text, |found: &regex::Captures| format!(" {} ", SPELLINGS.latin_of[&found[0]]))
}

/// The terms of a text, with well-known names the same in both languages.
pub fn terms_in_latin(text: &str) -> TermSet {
    terms::term_set(&in_latin(text))
}

/// A text in the form in which a phrase is found in it, whatever its endings and the script of its names.
pub fn stems(text: &str) -> String {
    terms::stemmed(&in_latin(text))
}

pub fn is_known_name(text: &str) -> bool {
    SPELLINGS.lower_case.contains(&in_latin(text).trim().to_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_spelling_wins() {
        assert_eq!(in_latin("亚马逊云科技与蘋果"), " AWS 与 Apple ");
        assert!(is_known_name("英伟达") && is_known_name("nvidia") && !is_known_name("芯片"));
    }
}
