//! The words of a text, in a form that can be compared within and across languages.

use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::{FxHashMap, FxHashSet};
use unicode_normalization::UnicodeNormalization;

use super::{is_cjk, pattern};

pub type TermSet = FxHashSet<String>;

const STOP_WORDS: &str = "a about after again against all already also am an and any are as at be because been \
    before being between both but by can could did do does doing down during each even few for from further get \
    gets got had has have having he her here him his how i if in into is it its itself just let like may me might \
    more most much must my new no nor not now of off on once one only or other our out over own per re s said same \
    say says she should so some still such t than that the their them then there these they this those through to \
    today too under until up us ve very via was we were what when where which while who whom why will with would \
    yet you your ll";

/// Characters that join words; a pair that holds one is rarely a word itself.
const PARTICLES: &str = "的了和与與及或是在也都就而被把将將已这這那其之吗呢吧着";

static STOP: LazyLock<FxHashSet<&str>> = LazyLock::new(|| STOP_WORDS.split_whitespace().collect());

/// From a Chinese word, or the stems of an English one, to its concept.
static GLOSSARY: LazyLock<FxHashMap<String, String>> = LazyLock::new(|| {
    let stems = |phrase: &str| phrase.split(' ').map(stem).collect::<Vec<_>>().join(" ");
    let mut glossary = FxHashMap::default();
    for line in include_str!("glossary.txt").lines().filter(|line| !line.starts_with('#')) {
        let concept = stems(line.split(", ").next().unwrap_or_default());
        glossary.extend(line.split(", ").map(|word| (stems(word), concept.clone())));
    }
    glossary
});

pub fn is_stop_word(lower: &str) -> bool {
    STOP.contains(lower)
}

/// A word of the language, which is no name even when it is capitalised.
pub fn is_common_word(lower: &str) -> bool {
    is_stop_word(lower) || GLOSSARY.contains_key(&stem(lower))
}

fn stem(lower: &str) -> String {
    if lower.len() <= 3 || !lower.is_ascii() {
        return lower.to_owned();
    }
    Stemmer::create(Algorithm::English).stem(lower).into_owned()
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

fn chinese_terms(run: &str, terms: &mut Vec<String>) {
    let bounds: Vec<usize> = run.char_indices().map(|(at, _)| at).chain([run.len()]).collect();
    let piece = |from: usize, length: usize| bounds.get(from + length).map(|&end| &run[bounds[from]..end]);
    let concept = |from| (2..=5).rev().find_map(|length| Some((GLOSSARY.get(piece(from, length)?)?, length)));
    let mut at = 0;
    while let Some(pair) = piece(at, 2) {
        if let Some((concept, length)) = concept(at) {
            terms.push(concept.clone());
            at += length;
            continue;
        }
        if !pair.contains(|c| PARTICLES.contains(c)) && concept(at + 1).is_none() {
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
    let pairs = characters.windows(2).filter(|pair| pair.iter().all(|&c| is_cjk(c))).map(String::from_iter);
    all.extend(pairs.filter(|pair| !known.contains(pair) && !GLOSSARY.contains_key(pair)));
    all
}

/// Stems and single Chinese characters between spaces, so that a phrase can be found as a substring.
pub fn stemmed(text: &str) -> String {
    let text = narrowed(text).to_lowercase();
    let parts = pattern!(r"\p{Han}|[\p{L}\p{N}+#--\p{Han}]+").find_iter(&text);
    parts.fold(" ".to_owned(), |all, part| all + &stem(part.as_str()) + " ")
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
    let chinese = sentence.contains(is_cjk);
    let is_name = |word: &regex::Match| {
        let before = sentence[..word.start()].trim_end_matches([' ', '"', '“', '‘', '(']);
        let opens = !chinese && (before.is_empty() || before.ends_with(['.', ':', '!', '?', ';']));
        word.as_str().chars().skip(usize::from(opens)).any(char::is_uppercase)
    };
    let names = words(&sentence).filter(is_name).map(|word| word.as_str().to_lowercase());
    names.filter(|name| name.len() > 1 && !is_stop_word(name)).collect()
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
    fn other_chinese_becomes_pairs() {
        assert_eq!(terms("青石科技的芯片"), ["青石", "石科", "科技", "chip"]);
    }

    #[test]
    fn names_are_capitals_inside_a_sentence() {
        assert_eq!(proper_names("Yesterday Lin joined xLab. Then he left."), ["lin", "xlab"]);
    }
}
