//! The words of a text, in a form that can be compared within and across languages.

use std::{borrow::Cow, sync::LazyLock};

use ferrous_opencc::{OpenCC, config::BuiltinConfig};
use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::{FxHashMap, FxHashSet};
use unicode_normalization::UnicodeNormalization;

use super::{is_cjk, pattern, word_list::data_lines};

pub type TermSet = FxHashSet<String>;

/// The most characters of a Chinese word that is looked up in the glossary.
const LONGEST_CHINESE_WORD: usize = 5;
/// Words up to this length are compared as they are.
const LONGEST_UNSTEMMED: usize = 3;

static STOP_WORDS: LazyLock<FxHashSet<&str>> =
    LazyLock::new(|| data_lines(include_str!("stop_words.txt")).flat_map(str::split_whitespace).collect());

static PARTICLES: LazyLock<FxHashSet<char>> =
    LazyLock::new(|| data_lines(include_str!("particles.txt")).flat_map(str::chars).collect());

/// From a Chinese word, or the stems of an English one, to its concept.
static GLOSSARY: LazyLock<FxHashMap<String, String>> = LazyLock::new(|| {
    let stems = |phrase: &str| phrase.split(' ').map(stem).collect::<Vec<_>>().join(" ");
    let mut glossary = FxHashMap::default();
    for line in data_lines(include_str!("glossary.txt")) {
        let concept = stems(line.split(", ").next().unwrap_or_default());
        glossary.extend(line.split(", ").map(|word| (stems(word), concept.clone())));
    }
    glossary
});

/// English stems, numbers, Chinese character pairs, and the glossary's concepts for both.
pub fn terms(text: &str) -> Vec<String> {
    let text = narrowed(text).to_lowercase();
    let words: Vec<&str> = words(&text).map(|word| word.as_str()).collect();
    let stems: Vec<String> = words.iter().map(|word| stem(word)).collect();
    let mut terms = Vec::with_capacity(words.len());
    let mut index = 0;
    while let Some(&word) = words.get(index) {
        let phrase = stems.get(index + 1).and_then(|next| GLOSSARY.get(&format!("{} {next}", stems[index])));
        if let Some(concept) = phrase {
            terms.push(concept.clone());
            index += 1;
        } else if word.starts_with(is_cjk) {
            chinese_terms(word, &mut terms);
        } else if word.starts_with(|c: char| c.is_ascii_digit()) {
            terms.push(word.replace(',', ""));
        } else if word.len() > 1 && !is_stop_word(word) {
            terms.push(GLOSSARY.get(&stems[index]).unwrap_or(&stems[index]).clone());
        }
        index += 1;
    }
    terms
}

/// Adds the terms of a run of Chinese: the glossary's words, longest first, and pairs of characters between.
fn chinese_terms(run: &str, terms: &mut Vec<String>) {
    let bounds: Vec<usize> = run.char_indices().map(|(at, _)| at).chain([run.len()]).collect();
    let piece = |from: usize, length: usize| bounds.get(from + length).map(|&end| &run[bounds[from]..end]);
    let concept_at = |from| {
        for length in (2..=LONGEST_CHINESE_WORD).rev() {
            if let Some(concept) = piece(from, length).and_then(|word| GLOSSARY.get(word)) {
                return Some((concept, length));
            }
        }
        None
    };
    let mut at = 0;
    while let Some(pair) = piece(at, 2) {
        if let Some((concept, length)) = concept_at(at) {
            terms.push(concept.clone());
            at += length;
            continue;
        }
        let runs_into_concept = concept_at(at + 1).is_some();
        if !runs_into_concept && !pair.contains(is_particle) {
            terms.push(pair.to_owned());
        }
        at += 1;
    }
}

/// [`terms`] and every pair of Chinese characters, so that any two-character word can be found.
pub fn search_terms(text: &str) -> Vec<String> {
    let mut all = terms(text);
    let known: TermSet = all.iter().cloned().collect();
    let characters: Vec<char> = text.chars().collect();
    for pair in characters.windows(2).filter(|pair| pair.iter().all(|&c| is_cjk(c))) {
        let pair = String::from_iter(pair);
        if !known.contains(&pair) && !GLOSSARY.contains_key(&pair) {
            all.push(pair);
        }
    }
    all
}

/// Stems and single Chinese characters between spaces, so that a phrase can be found as a substring.
pub fn stemmed(text: &str) -> String {
    let text = narrowed(text).to_lowercase();
    // One Chinese character, or a word, which may hold the signs of "C++" and "C#".
    let parts = pattern!(r"\p{Han}|[\p{L}\p{N}+#--\p{Han}]+");
    let mut stemmed = " ".to_owned();
    for part in parts.find_iter(&text) {
        stemmed += &stem(part.as_str());
        stemmed.push(' ');
    }
    stemmed
}

pub fn term_set(text: &str) -> TermSet {
    terms(text).into_iter().collect()
}

/// The share of `part` that `whole` holds.
pub fn coverage(part: &TermSet, whole: &TermSet) -> f32 {
    part.intersection(whole).count() as f32 / part.len().max(1) as f32
}

/// Capitalised words that do not merely open a sentence, in lower case.
pub fn proper_names(sentence: &str) -> Vec<String> {
    let sentence = narrowed(sentence);
    let is_chinese = sentence.contains(is_cjk);
    let mut names = Vec::new();
    for word in words(&sentence) {
        let before = sentence[..word.start()].trim_end_matches([' ', '"', '“', '‘', '(']);
        let opens_sentence =
            !is_chinese && (before.is_empty() || before.ends_with(['.', ':', '!', '?', ';']));
        let letters_to_skip = if opens_sentence { 1 } else { 0 };
        if !word.as_str().chars().skip(letters_to_skip).any(char::is_uppercase) {
            continue;
        }
        let name = word.as_str().to_lowercase();
        if name.len() > 1 && !is_stop_word(&name) {
            names.push(name);
        }
    }
    names
}

pub fn is_stop_word(lower: &str) -> bool {
    STOP_WORDS.contains(lower)
}

/// A Chinese character that joins words.
pub fn is_particle(character: char) -> bool {
    PARTICLES.contains(&character)
}

/// A word of the language, which is no name even when it is capitalised.
pub fn is_common_word(lower: &str) -> bool {
    is_stop_word(lower) || GLOSSARY.contains_key(&stem(lower))
}

fn stem(lower: &str) -> String {
    if lower.len() <= LONGEST_UNSTEMMED || !lower.is_ascii() {
        return lower.to_owned();
    }
    Stemmer::create(Algorithm::English).stem(lower).into_owned()
}

/// The text in Simplified characters, so that a keyword in either script finds both.
pub fn simplified(text: &str) -> Cow<'_, str> {
    static CONVERTER: LazyLock<OpenCC> =
        LazyLock::new(|| OpenCC::from_config(BuiltinConfig::T2s).expect("the table is built in"));
    if text.contains(is_cjk) { CONVERTER.convert(text).into() } else { text.into() }
}

/// Full-width letters and digits become plain ones; Chinese punctuation stays.
pub fn narrowed(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_ascii() || is_cjk(c) || "，；：！？（）…".contains(c) {
            plain.push(c);
        } else {
            plain.extend(std::iter::once(c).nfkc());
        }
    }
    plain
}

/// Runs of letters, runs of Chinese, and numbers.
pub fn words(text: &str) -> impl Iterator<Item = regex::Match<'_>> {
    pattern!(r"[0-9]+(?:[.,][0-9]+)*|\p{Han}+|[\p{L}--\p{Han}]+").find_iter(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn concepts_cross_languages() {
        assert_eq!(terms("Acme buys Bolt"), terms("Acme 收购了 Ｂｏｌｔ"));
        assert_eq!(terms("open-weight models"), terms("开源大模型"));
    }

    #[test]
    fn stop_words_and_particles_are_no_terms() {
        assert!(terms("They said that it's about you, too").is_empty());
        assert!(terms("这是他的").is_empty());
        // The comments of the data files are not a part of the lists.
        assert_eq!(terms("topic pair"), ["topic", "pair"]);
        assert!(STOP_WORDS.iter().all(|word| word.chars().all(|c| c.is_ascii_lowercase())));
        assert!(PARTICLES.iter().all(|&c| is_cjk(c)));
    }

    #[test]
    fn other_chinese_becomes_pairs() {
        assert_eq!(terms("青石科技的芯片"), ["青石", "石科", "科技", "chip"]);
    }

    #[test]
    fn names_are_capitals_inside_a_sentence() {
        assert_eq!(proper_names("Yesterday Lin joined xLab. Then he left."), ["lin", "xlab"]);
    }
}
