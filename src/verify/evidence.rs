//! Finds the passages that bear on a claim, and the context in which to read them.

use super::conflict;
use crate::{
    model::document::{Document, Passage},
    text::{
        self,
        quantity::{Quantity, quantities},
        terms::{TermSet, term_set},
    },
};

/// More quotes than this under one sentence would not be read.
const MOST_PASSAGES: usize = 4;
/// A figure counts as this many words in choosing a passage, as it is what a reader checks.
const FIGURE_WORTH: usize = 2;
/// A further passage must bring this many of the claim's words; one alone is often chance.
const LEAST_GAIN: usize = 2;
/// The entailment model reads about this much, and is surer of less.
const CONTEXT_WEIGHT: usize = 800;
/// The neighbours of a passage, in the order in which they join its context.
const NEIGHBOURS: [isize; 6] = [-1, 1, -2, 2, -3, 3];

pub fn passages(document: &Document) -> impl Iterator<Item = Passage<'_>> {
    (0..document.passages.len()).map(move |number| Passage { document, number })
}

/// Adds to `cited` the passages of `pool` that hold what the claim says and the citations lack.
pub fn completed<'a>(claim: &str, cited: &[Passage<'a>], pool: &[Passage<'a>]) -> Vec<Passage<'a>> {
    let mut chosen = cited.to_vec();
    if pool.is_empty() {
        return chosen;
    }
    let claimed = Content::read(claim);
    let mut lacking = claimed.clone();
    for passage in cited {
        lacking.remove(&Content::read(passage.text()));
    }
    let pool: Vec<(Passage, Content)> =
        pool.iter().map(|&passage| (passage, Content::read(passage.text()))).collect();
    while chosen.len() < MOST_PASSAGES {
        // Of equal passages the last is taken, so reversing prefers the earliest.
        let best = pool.iter().rev().max_by_key(|(_, content)| {
            (lacking.found_in(content), content.terms.intersection(&claimed.terms).count())
        });
        let Some((passage, content)) = best else { break };
        if !chosen.is_empty() && lacking.found_in(content) < LEAST_GAIN {
            break;
        }
        chosen.push(*passage);
        lacking.remove(content);
    }
    chosen
}

/// The passages in reading order, with as many of their neighbours as fit.
pub fn in_context(chosen: &[Passage]) -> String {
    let mut kept = chosen.to_vec();
    let used: usize = chosen.iter().map(|passage| text::weight(passage.text())).sum();
    let mut room = CONTEXT_WEIGHT.saturating_sub(used);
    for step in NEIGHBOURS {
        for neighbour in chosen.iter().filter_map(|passage| neighbour(*passage, step)) {
            let weight = text::weight(neighbour.text());
            if weight <= room && kept.iter().all(|known| known.id() != neighbour.id()) {
                room -= weight;
                kept.push(neighbour);
            }
        }
    }
    kept.sort_by_key(Passage::id);
    // The model would hold a corrected figure against the claim that gives the new one.
    let is_corrected = |old: &Passage| {
        kept.iter().any(|new| new.id() > old.id() && conflict::corrects(new.text(), old.text()))
    };
    kept.iter().filter(|passage| !is_corrected(passage)).map(Passage::text).collect::<Vec<_>>().join(" ")
}

fn neighbour(passage: Passage<'_>, step: isize) -> Option<Passage<'_>> {
    let number = passage.number.checked_add_signed(step)?;
    (number < passage.document.passages.len()).then_some(Passage { number, ..passage })
}

/// The words and figures of a text.
#[derive(Clone)]
struct Content {
    terms: TermSet,
    figures: Vec<Quantity>,
}

impl Content {
    fn read(text: &str) -> Self {
        Self { terms: term_set(text), figures: quantities(text) }
    }

    fn gives(&self, figure: &Quantity) -> bool {
        self.figures.iter().any(|known| figure.follows_from(known))
    }

    /// How much of this `other` holds, in words.
    fn found_in(&self, other: &Self) -> usize {
        let figures = self.figures.iter().filter(|figure| !figure.spelled && other.gives(figure));
        self.terms.intersection(&other.terms).count() + FIGURE_WORTH * figures.count()
    }

    fn remove(&mut self, other: &Self) {
        self.terms.retain(|term| !other.terms.contains(term));
        self.figures.retain(|figure| !other.gives(figure));
    }
}
