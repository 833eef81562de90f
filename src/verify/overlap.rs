//! Which words of a claim its source has, and where the others stand.

use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::text::{
    self, sentences,
    terms::{self, narrowed},
};

/// Two words that start with this many of the same letters are taken for forms of one word.
const ROOT_LETTERS: usize = 5;
/// Most Chinese words have two characters.
const CHARACTER_WORTH: f32 = 0.5;
/// Stands for the start or the end of a clause, in a pair of neighbours.
const EDGE: &str = "";

/// A word that says something, or one Chinese character.
struct Word {
    root: String,
    /// In the [`narrowed`] text.
    place: Range<usize>,
    worth: f32,
}

/// Words of the claim, one after the other, that the source lacks.
pub struct Run {
    pub text: String,
    /// Its length in words.
    pub worth: f32,
    /// Its neighbours follow each other in the source, so it rewords nothing there.
    pub is_inserted: bool,
    pub ends_claim: bool,
}

pub struct Overlap {
    pub missing: Vec<Run>,
    /// Of the neighbouring words that the source both has, the share that are neighbours there too.
    pub in_order: f32,
}

impl Overlap {
    pub fn between(claim: &str, source: &str) -> Self {
        let claim = narrowed(claim);
        let source = Source::read(&narrowed(source));
        let words = words(&claim);
        let known: Vec<bool> = (0..words.len()).map(|at| source.has(&words, at)).collect();
        let root_at = |at: Option<usize>| at.and_then(|at| words.get(at)).map_or(EDGE, |word| &word.root);

        let mut missing = Vec::new();
        let mut start = 0;
        for alike in known.chunk_by(|a, b| a == b) {
            let end = start + alike.len();
            if !alike[0] {
                missing.push(Run {
                    text: claim[words[start].place.start..words[end - 1].place.end].to_owned(),
                    worth: words[start..end].iter().map(|word| word.worth).sum(),
                    is_inserted: source.has_pair(root_at(start.checked_sub(1)), root_at(Some(end))),
                    ends_claim: end == words.len(),
                });
            }
            start = end;
        }

        let pairs: Vec<usize> = (1..words.len()).filter(|&at| known[at - 1] && known[at]).collect();
        let kept = pairs.iter().filter(|&&at| source.has_pair(&words[at - 1].root, &words[at].root));
        let in_order = kept.count() as f32 / pairs.len().max(1) as f32;
        Self { missing, in_order }
    }

    pub fn longest_missing(&self) -> Option<&Run> {
        self.missing.iter().max_by(|a, b| a.worth.total_cmp(&b.worth))
    }
}

struct Source {
    roots: FxHashSet<String>,
    neighbours: FxHashSet<(String, String)>,
}

impl Source {
    fn read(text: &str) -> Self {
        let all = words(text);
        let mut neighbours: FxHashSet<_> =
            all.windows(2).map(|pair| (pair[0].root.clone(), pair[1].root.clone())).collect();
        for clause in sentences::split(text).into_iter().flat_map(sentences::clauses) {
            let words = words(clause);
            if let (Some(first), Some(last)) = (words.first(), words.last()) {
                neighbours.insert((EDGE.to_owned(), first.root.clone()));
                neighbours.insert((last.root.clone(), EDGE.to_owned()));
            }
        }
        Self { roots: all.into_iter().map(|word| word.root).collect(), neighbours }
    }

    fn has_pair(&self, first: &str, second: &str) -> bool {
        self.neighbours.contains(&(first.to_owned(), second.to_owned()))
    }

    /// A Chinese character counts only with a neighbour, as a long text has most characters somewhere.
    fn has(&self, words: &[Word], at: usize) -> bool {
        let root = &words[at].root;
        if !root.starts_with(text::is_cjk) {
            return self.roots.contains(root);
        }
        let before = at.checked_sub(1).is_some_and(|before| self.has_pair(&words[before].root, root));
        before || words.get(at + 1).is_some_and(|after| self.has_pair(root, &after.root))
    }
}

fn words(text: &str) -> Vec<Word> {
    let mut words = Vec::new();
    for found in terms::words(text) {
        if found.as_str().starts_with(text::is_cjk) {
            for (offset, character) in found.as_str().char_indices().filter(|&(_, c)| !terms::is_particle(c))
            {
                let start = found.start() + offset;
                let place = start..start + character.len_utf8();
                words.push(Word { root: character.into(), place, worth: CHARACTER_WORTH });
            }
        } else if let Some(term) = terms::terms(found.as_str()).first() {
            words.push(Word {
                root: text::head(term, ROOT_LETTERS).to_owned(),
                place: found.range(),
                worth: 1.0,
            });
        }
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_addition_is_told_from_a_rewording() {
        let english = "Heron closed its tidal plant in March. The mayor spoke.";
        let chinese = "青鹭三月关闭了潮汐电站。市长发表讲话。";
        for (source, claim, expected) in [
            (english, "In March, Heron closed its tidal plant.", None),
            (
                english,
                "Heron closed its tidal plant in March after a bitter strike.",
                Some(("bitter strike", true)),
            ),
            (english, "Heron closed its unprofitable tidal plant.", Some(("unprofitable", true))),
            (english, "Heron closed its tidal station in March.", Some(("station", false))),
            (chinese, "青鹭三月关闭了潮汐电站，引发抗议。", Some(("引发抗议", true))),
            (chinese, "青鹭三月停运潮汐电站。", Some(("停运", false))),
        ] {
            let overlap = Overlap::between(claim, source);
            let found = overlap.longest_missing().map(|run| (run.text.as_str(), run.is_inserted));
            assert_eq!(found, expected, "{claim}");
        }
    }
}
