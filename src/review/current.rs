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
    text::language::say,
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
        DraftState::Open => say!(
            language,
            "{id}@{number} is not the current revision; look at {id}@{current}",
            "{id}@{number} 不是最新版本，请查看 {id}@{current}"
        ),
        DraftState::Approved => say!(
            language,
            "draft {id} was approved as {id}@{current}, and cannot change",
            "第 {id} 号草稿已按 {id}@{current} 批准，不能再改"
        ),
        DraftState::Rejected => say!(language, "draft {id} was rejected", "第 {id} 号草稿已被拒绝"),
        DraftState::Replaced => match store.open_draft(&revision.briefing)?.map(|open| open.name()) {
            Some(open) => say!(
                language,
                "draft {id} was replaced; look at {open}",
                "第 {id} 号草稿已被替换，请查看 {open}"
            ),
            None => say!(language, "draft {id} was replaced", "第 {id} 号草稿已被替换"),
        },
        DraftState::Standalone => bail!(BadInput(format!(
            "draft {id} came from a run with its own sources or interests, and cannot be approved or changed"
        ))),
        DraftState::Empty => {
            bail!(BadInput(format!("draft {id} is empty, and cannot be approved or changed")))
        }
    };
    bail!(Refused(why))
}

/// The place in the draft of the entry with this number.
pub fn entry_place(draft: &Draft, number: usize) -> Result<usize> {
    place_in_list(number, 1, draft.entries.len(), "entry")
}

/// Turns the number that the owner sees into a place, in a list of `count` that is numbered from `first`.
pub fn place_in_list(number: usize, first: usize, count: usize, what: &str) -> Result<usize> {
    match number.checked_sub(first).filter(|&index| index < count) {
        Some(index) => Ok(index),
        None if count == 0 => bail!(BadInput(format!("this draft has no {what}"))),
        None => bail!(BadInput(format!(
            "there is no {what} {number}; choose from {first} to {}",
            first + count - 1
        ))),
    }
}
