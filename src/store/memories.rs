//! The owner's memories.

use anyhow::{Context, Result};
use chrono::{DateTime, Utc};
use rusqlite::params;

use super::{Store, instant};
use crate::model::{
    ids::MemoryId,
    memory::{Memory, MemoryKind},
};

impl Store {
    /// Stores a memory, and returns it as it was read back. A wish replaces any earlier one about the
    /// same text.
    pub fn remember(
        &self,
        kind: MemoryKind,
        text: &str,
        briefing: Option<&str>,
        origin: &str,
        now: DateTime<Utc>,
    ) -> Result<Memory> {
        let store = || {
            if kind != MemoryKind::Note {
                let sql =
                    "DELETE FROM memories WHERE kind != 'note' AND text = ? COLLATE NOCASE AND briefing IS ?";
                self.execute(sql, params![text, briefing])?;
            }
            self.insert(
                "INSERT INTO memories VALUES (NULL, ?, ?, ?, ?, ?)",
                params![kind, text, briefing, origin, now.timestamp()],
            )
        };
        let id = MemoryId(self.atomically(store)?);
        self.memories(None)?
            .into_iter()
            .find(|memory| memory.id == id && memory.text == text)
            .context("it could not be read back")
    }

    /// The memories that hold for one briefing, or all.
    pub fn memories(&self, briefing: Option<&str>) -> Result<Vec<Memory>> {
        let sql = "SELECT id, kind, text, briefing, origin, at FROM memories
                   WHERE ?1 IS NULL OR briefing IS NULL OR briefing = ?1 ORDER BY id";
        self.all(sql, params![briefing], |row| {
            Ok(Memory {
                id: row.get("id")?,
                kind: row.get("kind")?,
                text: row.get("text")?,
                briefing: row.get("briefing")?,
                origin: row.get("origin")?,
                at: instant(row, "at")?,
            }
            .corrected())
        })
    }

    /// False if there is no such memory.
    pub fn forget(&self, id: MemoryId) -> Result<bool> {
        Ok(self.execute("DELETE FROM memories WHERE id = ?", params![id])? == 1)
    }
}
