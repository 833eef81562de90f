//! Turns what the owner says of a draft into memories that move later rankings.

use anyhow::Result;

use super::{Gate, change::index};
use crate::{
    domain::{
        memory::{Memory, MemoryKind},
        text,
    },
    store::Revision,
};

impl Gate<'_> {
    /// "More like this" or "less like this", said of any draft, open or not.
    pub fn note_feedback(
        &self,
        revision: &Revision,
        entry: usize,
        kind: MemoryKind,
        how: &str,
    ) -> Result<Memory> {
        let title = &revision.draft.entries[index(entry, 1, revision.draft.entries.len(), "entry")?].title;
        let origin = format!("your word on entry {entry} of draft {} ({how})", revision.id);
        self.store.remember(kind, title, Some(&revision.briefing), &origin, self.now)
    }

    /// A reason counts for or against what it names. One that names nothing counts against stories like the
    /// dropped one, and after a rejection it is only kept as a note.
    pub(super) fn note_reason(&self, revision: &Revision, reason: &str, dropped: Option<&str>) -> Result<()> {
        let reason = text::shortened(&text::one_line(reason), 300);
        if reason.is_empty() {
            return Ok(());
        }
        let (kind, topic) = match (MemoryKind::of(&reason), dropped) {
            ((MemoryKind::Note, _), Some(dropped)) => (MemoryKind::Less, dropped),
            (as_written, _) => as_written,
        };
        let origin = format!(
            "your reason for {} draft {}: {reason}",
            if dropped.is_some() { "a drop from" } else { "rejecting" },
            revision.id
        );
        self.store.remember(kind, topic, Some(&revision.briefing), &origin, self.now).map(drop)
    }
}
