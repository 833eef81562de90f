//! Finds the passages that bear on a claim, and the context in which to read them.

use crate::{
    model::document::{Document, Passage},
    text::{
        self,
        quantity::quantities,
        terms::{TermSet, term_set},
    },
};

const MOST_PASSAGES: usize = 4;
/// The entailment model reads about this much, and is surer of less.
const CONTEXT_WEIGHT: usize = 800;

pub fn passages(document: &Document) -> impl Iterator<Item = Passage<'_>> {
    (0..document.passages.len()).map(move |number| Passage { document, number })
}

/// Adds to `cited` the passages of `pool` that hold what the claim says and the citations lack.
pub fn completed<'a>(claim: &str, cited: &[Passage<'a>], pool: &[Passage<'a>]) -> Vec<Passage<'a>> {
    let mut chosen = cited.to_vec();
    if pool.is_empty() {
        return chosen;
    }
    let (mut terms, mut figures) = (term_set(claim), quantities(claim));
    let pool: Vec<(Passage, TermSet, Vec<_>)> =
        pool.iter().map(|&passage| (passage, term_set(passage.text()), quantities(passage.text()))).collect();
    let all_terms = terms.clone();
    loop {
        for passage in &chosen {
            let (held, stated) = (term_set(passage.text()), quantities(passage.text()));
            terms.retain(|term| !held.contains(term));
            figures.retain(|figure| !stated.iter().any(|known| figure.follows_from(known)));
        }
        let gain = |(_, held, stated): &(Passage, TermSet, Vec<_>)| {
            let figures = figures
                .iter()
                .filter(|figure| !figure.spelled && stated.iter().any(|known| figure.follows_from(known)));
            (held.intersection(&terms).count() + 2 * figures.count(), held.intersection(&all_terms).count())
        };
        let least = if chosen.is_empty() { 0 } else { 2 };
        match pool.iter().rev().max_by_key(|candidate| gain(candidate)).filter(|best| gain(best).0 >= least) {
            Some((passage, ..)) if chosen.len() < MOST_PASSAGES => chosen.push(*passage),
            _ => return chosen,
        }
    }
}

/// The passages in reading order, with as many of their neighbours as fit.
pub fn in_context(chosen: &[Passage]) -> String {
    let mut kept = chosen.to_vec();
    let mut room =
        CONTEXT_WEIGHT.saturating_sub(chosen.iter().map(|passage| text::weight(passage.text())).sum());
    let near = [-1, 1, -2, 2, -3, 3].into_iter().flat_map(|step| {
        chosen.iter().filter_map(move |passage| {
            Some(Passage { number: passage.number.checked_add_signed(step)?, ..*passage })
        })
    });
    for passage in near.filter(|passage| passage.number < passage.document.passages.len()) {
        if let Some(left) = room
            .checked_sub(text::weight(passage.text()))
            .filter(|_| kept.iter().all(|known| known.id() != passage.id()))
        {
            room = left;
            kept.push(passage);
        }
    }
    kept.sort_by_key(Passage::id);
    // The model would hold a corrected figure against the claim that gives the new one.
    let all = kept.clone();
    kept.retain(|old| {
        !all.iter().any(|new| new.id() > old.id() && super::conflict::corrects(new.text(), old.text()))
    });
    kept.iter().map(Passage::text).collect::<Vec<_>>().join(" ")
}
