//! Turns what the owner says of a draft into memories that move later rankings.

use anyhow::Result;

use super::current;
use crate::{
    clock,
    model::{
        ids::MemoryId,
        memory::{Memory, MemoryKind},
        review::{Revision, Way},
    },
    store::Store,
    text,
};

/// In characters.
const LONGEST_REASON: usize = 300;

/// Stores "more like this" or "less like this", said of an entry of any draft, open or not.
pub fn remember_wish(
    revision: &Revision,
    entry: usize,
    kind: MemoryKind,
    way: Way,
    store: &Store,
) -> Result<Memory> {
    let title = &revision.draft.entries[current::entry_place(&revision.draft, entry)?].title;
    let origin = format!("your word on entry {entry} of draft {} ({way})", revision.id);
    store.remember(kind, title, Some(&revision.briefing), &origin, clock::now())
}

/// Stores the reason for a drop or a rejection, which counts for or against what it names. One that names nothing
/// counts against stories like the `dropped` headline, and after a rejection it is only kept as a note.
pub(super) fn remember_reason(
    revision: &Revision,
    reason: &str,
    dropped: Option<&str>,
    store: &Store,
) -> Result<Option<MemoryId>> {
    let reason = text::shortened(&text::one_line(reason), LONGEST_REASON);
    if reason.is_empty() {
        return Ok(None);
    }
    let (kind, topic) = match (MemoryKind::parse(&reason), dropped) {
        ((MemoryKind::Note, _), Some(dropped)) => (MemoryKind::Less, dropped),
        (as_written, _) => as_written,
    };
    let action = if dropped.is_some() { "a drop from" } else { "rejecting" };
    let origin = format!("your reason for {action} draft {}: {reason}", revision.id);
    Ok(Some(store.remember(kind, topic, Some(&revision.briefing), &origin, clock::now())?.id))
}
