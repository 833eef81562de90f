//! Finds the entries whose source was corrected in place while the draft waited.

use anyhow::Result;

use crate::{
    model::{
        document::Document,
        draft::{Claim, Draft, Evidence},
    },
    store::Store,
    text::{
        self, cues,
        language::say,
        quantity::quantities,
        terms::{coverage, term_set},
    },
};

/// A sentence with this share of a quote's terms is a new version of it.
const SAME_SENTENCE: f32 = 0.7;
/// In characters, of the new sentence as the owner is shown it.
const LONGEST_SHOWN: usize = 200;

/// Adds a caution to each such entry that lacks it. Returns the number of the first, if there is one.
pub(super) fn mark(draft: &mut Draft, store: &Store) -> Result<Option<usize>> {
    let mut first = None;
    for (number, entry) in (1..).zip(&mut draft.entries) {
        for claim in entry.claims.iter().filter(|claim| claim.stands()) {
            for evidence in claim.evidence.iter().filter(|evidence| !evidence.against) {
                let Some(sentence) = correction(claim, evidence, store)? else { continue };
                let sentence = text::shortened(&sentence, LONGEST_SHOWN);
                let caution = say!(draft.language, "review.source_now_says", sentence);
                if !entry.cautions.contains(&caution) {
                    entry.cautions.push(caution);
                    first.get_or_insert(number);
                }
            }
        }
    }
    Ok(first)
}

/// What the source now says in place of the quote. A mere rewording does not count, as headlines and summaries
/// are often polished.
fn correction(claim: &Claim, evidence: &Evidence, store: &Store) -> Result<Option<String>> {
    let Some(then) = store.documents(&[evidence.passage.document])?.pop() else { return Ok(None) };
    let Some(item) = store.items_by_id(then.item.as_slice())?.pop() else { return Ok(None) };
    let Some(quote) = then.passages.get(evidence.passage.number) else { return Ok(None) };
    let mut now = Document::cut(&item.posting.title, item.body());
    if now.contains(quote) {
        return Ok(None);
    }
    now.retain(|sentence| !then.passages.contains(sentence));

    let (quoted_terms, told) = (term_set(quote), quantities(&claim.text));
    let changes_figure = |sentence: &&String| {
        let given = quantities(sentence);
        let mut dropped = told.iter().filter(|old| !given.iter().any(|new| new.agrees_with(old)));
        coverage(&quoted_terms, &term_set(sentence)) >= SAME_SENTENCE
            && dropped.any(|old| given.iter().any(|new| new.same_kind(old)))
    };
    let was_corrected = then.passages.iter().any(|sentence| cues::correction(sentence));
    let announced = || now.iter().find(|sentence| !was_corrected && cues::correction(sentence));
    Ok(now.iter().find(changes_figure).or_else(announced).cloned())
}
