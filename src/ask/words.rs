//! Cuts a question into the words that say what it is about, and finds them in a text.

use super::glossary::{self, Meaning};
use crate::text::{
    is_cjk,
    language::Language,
    pattern,
    terms::{is_stop_word, narrowed, proper_names, stemmed},
    word_list,
};

/// The most English words, or Chinese characters, that are looked up in the glossary as one phrase.
const LONGEST_PHRASE: usize = 6;
/// A synonym may have another sense, so it counts for less than the word itself.
const SYNONYM: f32 = 0.8;
/// One Chinese character is about half a word, and is often a part of some other word.
const LONE_CHARACTER: f32 = 0.5;

#[derive(Clone)]
pub struct Word {
    /// The question's own spelling comes first.
    spellings: Vec<Spelling>,
    /// 1 for a whole word, and less for a part of one.
    pub weight: f32,
    pub is_name: bool,
    /// Written alike in both languages, as a figure or a product's name is.
    is_in_any_language: bool,
}

#[derive(Clone)]
struct Spelling {
    written: String,
    stemmed: String,
    /// How surely a text that holds it means the word, from 0 to 1.
    sureness: f32,
}

impl Word {
    /// As the question has it.
    pub fn written(&self) -> &str {
        &self.spellings[0].written
    }

    fn new(written: &str, meaning: Option<&Meaning>, weight: f32) -> Self {
        let is_name = meaning.is_some_and(|meaning| meaning.is_name);
        let spelling = |written: &str, sureness| Spelling {
            written: written.into(),
            stemmed: stemmed(written),
            sureness,
        };
        let mut spellings = vec![spelling(written, 1.0)];
        for &other in meaning.iter().flat_map(|meaning| &meaning.spellings) {
            let sureness = match other.chars().count() {
                _ if is_name => 1.0,
                1 => SYNONYM * LONE_CHARACTER,
                _ => SYNONYM,
            };
            if spellings.iter().all(|known| known.written != other) {
                spellings.push(spelling(other, sureness));
            }
        }
        Self { spellings, weight, is_name, is_in_any_language: false }
    }

    pub fn spellings(&self) -> Vec<&str> {
        self.spellings.iter().map(|spelling| spelling.written.as_str()).collect()
    }

    /// How surely a [`stemmed`] text holds the word, from 0 to 1.
    pub fn held_by(&self, stemmed_text: &str) -> f32 {
        let held = self.spellings.iter().filter(|spelling| stemmed_text.contains(&spelling.stemmed));
        held.map(|spelling| spelling.sureness).fold(0.0, f32::max)
    }

    /// Whether it could be found in a text of this language. If not, its absence says nothing.
    pub fn is_known_in(&self, language: Language) -> bool {
        let is_chinese = language == Language::Zh;
        self.is_in_any_language
            || self.spellings.iter().any(|spelling| spelling.written.contains(is_cjk) == is_chinese)
    }
}

/// The words of a text, each once, without those that only make it a question.
pub fn words_of(text: &str) -> Vec<Word> {
    let text = narrowed(text);
    let names = proper_names(&text);
    let is_chinese = Language::detect(&text) == Language::Zh;
    let subject = word_list!("question.words.toml", "asking").replace_all(&text, "，");
    let mut words = Vec::new();
    // A run of Chinese, or a run of other words.
    for run in pattern!(r"\p{Han}+|[\p{L}\p{N}\x20.'’\---\p{Han}]+").find_iter(&subject) {
        if run.as_str().starts_with(is_cjk) {
            add_chinese_words(run.as_str(), &mut words);
        } else {
            add_latin_words(run.as_str(), &names, is_chinese, &mut words);
        }
    }
    let mut distinct: Vec<Word> = Vec::new();
    for word in words {
        if distinct.iter().all(|known| known.spellings[0].stemmed != word.spellings[0].stemmed) {
            distinct.push(word);
        }
    }
    distinct
}

/// The share of the words that a [`stemmed`] text holds.
pub fn share_held(words: &[Word], stemmed_text: &str) -> f32 {
    let whole: f32 = words.iter().map(|word| word.weight).sum();
    words.iter().map(|word| word.weight * word.held_by(stemmed_text)).sum::<f32>() / whole.max(f32::EPSILON)
}

fn add_latin_words(run: &str, names: &[String], is_amid_chinese: bool, words: &mut Vec<Word>) {
    // A number such as 4.6, or a word.
    let parts: Vec<&str> =
        pattern!(r"[0-9]+(?:\.[0-9]+)+|[\p{L}\p{N}]+").find_iter(run).map(|part| part.as_str()).collect();
    let mut rest = parts.as_slice();
    while let Some(&first) = rest.first() {
        let (length, meaning) =
            longest_phrase(rest).map_or((1, None), |(length, found)| (length, Some(found)));
        let lower = first.to_lowercase();
        if length > 1 || !is_stop_word(&lower) {
            let mut word = Word::new(&rest[..length].join(" "), meaning, 1.0);
            word.is_name |= meaning.is_none() && names.iter().any(|name| lower.starts_with(name));
            word.is_in_any_language = word.is_name || is_amid_chinese || first.contains(char::is_numeric);
            words.push(word);
        }
        rest = &rest[length..];
    }
}

/// Takes the glossary's words, longest first. What lies between them is cut into pairs of characters.
fn add_chinese_words(run: &str, words: &mut Vec<Word>) {
    let characters: Vec<&str> = run.split_inclusive(|_| true).collect();
    let mut unknown: Vec<&str> = Vec::new();
    let mut rest = characters.as_slice();
    while let Some(&first) = rest.first() {
        let known = longest_phrase(rest).filter(|&(length, _)| length > 1);
        if let Some((length, meaning)) = known {
            add_unknown_chinese(&std::mem::take(&mut unknown), words);
            words.push(Word::new(&rest[..length].concat(), Some(meaning), 1.0));
        } else if word_list!("question.words.toml", "joining_character").is_match(first) {
            add_unknown_chinese(&std::mem::take(&mut unknown), words);
        } else {
            unknown.push(first);
        }
        rest = &rest[known.map_or(1, |(length, _)| length)..];
    }
    add_unknown_chinese(&unknown, words);
}

fn add_unknown_chinese(characters: &[&str], words: &mut Vec<Word>) {
    // The pairs overlap, so together they weigh what the characters do.
    let weight = LONE_CHARACTER * characters.len() as f32 / characters.len().saturating_sub(1).max(1) as f32;
    words.extend(characters.windows(2).map(|pair| Word::new(&pair.concat(), None, weight)));
    for character in characters {
        let meaning = glossary::look_up(character);
        if meaning.is_some() || characters.len() == 1 {
            words.push(Word::new(character, meaning, LONE_CHARACTER));
        }
    }
}

/// The longest opening of `parts` that the glossary has: how many parts it takes, and its meaning.
fn longest_phrase(parts: &[&str]) -> Option<(usize, &'static Meaning)> {
    let mut lengths = (1..=parts.len().min(LONGEST_PHRASE)).rev();
    lengths.find_map(|length| Some((length, glossary::look_up(&parts[..length].join(" "))?)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn written(question: &str) -> Vec<String> {
        words_of(question).iter().map(|word| word.written().to_owned()).collect()
    }

    #[test]
    fn what_only_makes_a_question_is_no_word() {
        assert_eq!(written("How long is the car park closed?"), ["car park", "closed"]);
        assert_eq!(written("请问青石的食堂什么时候关门？"), ["青石", "食堂", "关门"]);
        assert!(written("？ what's … ").is_empty());
    }

    #[test]
    fn a_word_is_found_by_its_synonyms_in_both_languages() {
        let words = words_of("elevator");
        let held = ["The elevators stop.", "The lift stops.", "电梯停用", "The bus stops."];
        assert_eq!(held.map(|text| share_held(&words, &stemmed(text))), [1.0, SYNONYM, SYNONYM, 0.0]);
    }

    #[test]
    fn a_word_outside_the_glossary_is_known_in_one_language_unless_it_is_a_name() {
        let known: Vec<bool> =
            words_of("Is Quillo pickled?").iter().map(|word| word.is_known_in(Language::Zh)).collect();
        assert_eq!(known, [true, false]);
    }
}
