//! Finds the revision, and the part of it, that the owner may act on, or says why there is none.

use anyhow::{Result, bail};

use crate::{
    error::{BadInput, Refused},
    model::{
        draft::Draft,
        ids::DraftId,
        review::{DraftState, Revision},
    },
    store::Store,
    text::language::{Language, say},
};

pub fn latest_revision(store: &Store, id: DraftId) -> Result<Revision> {
    let missing = || BadInput(format!("there is no draft {id}; `briefd drafts` lists them"));
    Ok(store.revision(id, None)?.ok_or_else(missing)?)
}

/// The draft, if it can still be acted on and `number` is its latest revision.
pub fn open_revision(store: &Store, id: DraftId, number: u32) -> Result<Revision> {
    let revision = latest_revision(store, id)?;
    let (language, current) = (revision.draft.language, revision.number);
    let why = match revision.state {
        DraftState::Open if number == current => return Ok(revision),
        DraftState::Open => say!(language, "review.not_current_revision", id, number, current),
        DraftState::Approved => say!(language, "review.already_approved", id, current),
        DraftState::Rejected => say!(language, "review.draft_rejected", id),
        DraftState::Replaced => match store.open_draft(&revision.briefing)?.map(|open| open.name()) {
            Some(open) => say!(language, "review.draft_replaced_look", id, open),
            None => say!(language, "review.draft_replaced", id),
        },
        DraftState::Standalone => bail!(BadInput(say!(language, "review.standalone", id))),
        DraftState::Empty => bail!(BadInput(say!(language, "review.draft_empty_cannot", id))),
    };
    bail!(Refused(why))
}

/// The place in the draft of the entry with this number.
pub fn entry_place(draft: &Draft, number: usize) -> Result<usize> {
    place_in_list(number, 1, draft.entries.len(), List::Entries, draft.language)
}

/// What the owner chooses from by number.
#[derive(Clone, Copy)]
pub enum List {
    Entries,
    NearMisses,
    Sentences,
    Reports,
    Headlines,
    Revisions,
}

/// Turns the number that the owner sees into a place, in a list of `count` that is numbered from `first`.
pub fn place_in_list(
    number: usize,
    first: usize,
    count: usize,
    list: List,
    language: Language,
) -> Result<usize> {
    let what = match list {
        List::Entries => language.words("review.entry"),
        List::NearMisses => language.words("review.near_miss"),
        List::Sentences => language.words("review.sentence"),
        List::Reports => language.words("review.report"),
        List::Headlines => language.words("review.further_headline"),
        List::Revisions => language.words("review.earlier_revision"),
    };
    match number.checked_sub(first).filter(|&index| index < count) {
        Some(index) => Ok(index),
        None if count == 0 => bail!(BadInput(say!(language, "review.empty_list", what))),
        None => bail!(BadInput(say!(
            language,
            "review.there_no_choose",
            what,
            number,
            first,
            last = first + count - 1
        ))),
    }
}
