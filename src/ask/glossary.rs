//! Gives the other ways to write a word: its synonyms in both languages, or the spellings of a name.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::text::{terms::stemmed, word_list::data_lines};

#[derive(Default)]
pub struct Meaning {
    pub spellings: Vec<&'static str>,
    pub is_name: bool,
}

/// By the [`stemmed`] form of each word.
static MEANINGS: LazyLock<FxHashMap<String, Meaning>> = LazyLock::new(|| {
    let words =
        data_lines(include_str!("glossary.txt")).chain(data_lines(include_str!("../text/glossary.txt")));
    let names = data_lines(include_str!("../select/spellings.txt"));
    let mut meanings = FxHashMap::<String, Meaning>::default();
    for (line, is_name) in words.map(|line| (line, false)).chain(names.map(|line| (line, true))) {
        let spellings: Vec<&str> = line.split([',', '=']).map(str::trim).collect();
        for spelling in &spellings {
            let meaning =
                meanings.entry(stemmed(spelling)).or_insert(Meaning { is_name, ..Meaning::default() });
            meaning.spellings.extend(&spellings);
        }
    }
    meanings
});

pub fn look_up(phrase: &str) -> Option<&'static Meaning> {
    MEANINGS.get(&stemmed(phrase))
}
