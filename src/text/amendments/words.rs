//! The words that say what a text is about, and how many of them another text has.
//!
//! Chinese has no spaces, so its unit is the character. Another text has it if it has it beside the same neighbour.

use crate::text::{
    is_cjk, pattern,
    terms::{TermSet, coverage, terms},
    word_list,
};

/// A Chinese word has about two characters.
const CHARACTER_WEIGHT: f32 = 0.5;

/// Runs of words that follow one another, without those that any notice uses.
#[derive(Clone, Debug, Default)]
pub struct Words(Vec<Vec<String>>);

/// Everything that a text says, for looking words up.
#[derive(Default)]
pub struct Vocabulary(TermSet);

/// How many words another text has, and how many it lacks.
#[derive(Clone, Copy, Debug, Default)]
pub struct Overlap {
    pub known: f32,
    pub foreign: f32,
}

impl Overlap {
    pub fn share(self) -> f32 {
        self.known / (self.known + self.foreign).max(f32::EPSILON)
    }
}

impl Vocabulary {
    pub fn add(&mut self, text: &str) {
        self.add_words(&Words(runs(text)));
    }

    pub fn add_words(&mut self, words: &Words) {
        for run in &words.0 {
            self.0.extend(run.iter().filter(|unit| !is_character(unit)).cloned());
            self.0.extend(run.windows(2).map(<[String]>::concat));
        }
    }

    /// The share of it that the other has too.
    pub fn share_in(&self, other: &Self) -> f32 {
        coverage(&self.0, &other.0)
    }

    fn has(&self, run: &[String], at: usize) -> bool {
        if !is_character(&run[at]) {
            return self.0.contains(&run[at]);
        }
        let neighbourhood = &run[at.saturating_sub(1)..run.len().min(at + 2)];
        neighbourhood.windows(2).any(|pair| self.0.contains(&pair.concat()))
    }
}

impl Words {
    pub fn read(text: &str) -> Self {
        let mut runs = runs(&word_list!("amendments.words.toml", "common").replace_all(text, "|"));
        runs.retain(|run| run.len() > 1 || !is_character(&run[0]));
        Self(runs)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn extend(&mut self, other: &Self) {
        self.0.extend_from_slice(&other.0);
    }

    pub fn vocabulary(&self) -> Vocabulary {
        let mut vocabulary = Vocabulary::default();
        vocabulary.add_words(self);
        vocabulary
    }

    pub fn overlap(&self, other: &Vocabulary) -> Overlap {
        let mut overlap = Overlap::default();
        for (run, at) in self.places() {
            *if other.has(run, at) { &mut overlap.known } else { &mut overlap.foreign } += weight(&run[at]);
        }
        overlap
    }

    /// How many of the words `one` has and `other` lacks.
    pub fn only_in(&self, one: &Vocabulary, other: &Vocabulary) -> f32 {
        let own = self.places().filter(|&(run, at)| one.has(run, at) && !other.has(run, at));
        own.map(|(run, at)| weight(&run[at])).sum()
    }

    /// The shared words that a word qualifies which `other` lacks: "workshop" in "spring workshop", and "year" in
    /// "Year 7". Two texts that qualify one word in their own ways speak of two things.
    pub fn qualified(&self, other: &Vocabulary) -> TermSet {
        let mut qualified = TermSet::default();
        for (run, at) in self.places().filter(|&(run, at)| other.has(run, at)) {
            if at > 0 && !other.has(run, at - 1) {
                qualified.insert(format!("… {}", run[at]));
            }
            if run.get(at + 1).is_some_and(|next| is_label(next)) && !other.has(run, at + 1) {
                qualified.insert(format!("{} …", run[at]));
            }
        }
        qualified
    }

    fn places(&self) -> impl Iterator<Item = (&[String], usize)> {
        self.0.iter().flat_map(|run| (0..run.len()).map(move |at| (run.as_slice(), at)))
    }
}

fn weight(unit: &str) -> f32 {
    if is_character(unit) { CHARACTER_WEIGHT } else { 1.0 }
}

fn is_character(unit: &str) -> bool {
    unit.starts_with(is_cjk)
}

/// A number or a letter that tells one of a series from the others.
fn is_label(unit: &str) -> bool {
    pattern!(r"^(?:[0-9]|[A-Z]$|[第一二三四五六七八九十])").is_match(unit)
}

/// Stems, numbers, lone capitals and Chinese characters. Punctuation and stop words end a run.
fn runs(text: &str) -> Vec<Vec<String>> {
    let mut runs = vec![Vec::new()];
    let pieces = pattern!(r"['’]s(?-u:\b)|[0-9]+(?:\.[0-9]+)*|[\p{L}--\p{Han}]+|[^\s-]");
    for piece in pieces.find_iter(text) {
        let written = piece.as_str();
        let is_letter = pattern!("^[A-HJ-Z]$").is_match(written) && piece.start() > 0;
        let unit = if is_letter || is_character(written) || written == "May" {
            Some(written.to_owned())
        } else if written.starts_with(['\'', '’']) && written.ends_with('s') {
            continue;
        } else {
            terms(written).pop()
        };
        match (unit, runs.last_mut()) {
            (Some(unit), Some(run)) => run.push(unit),
            _ => runs.push(Vec::new()),
        }
    }
    runs.retain(|run| !run.is_empty());
    runs
}
