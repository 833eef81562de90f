//! The owner's memories.

use anyhow::{Context, Result};
use chrono::{DateTime, Utc};
use rusqlite::params;

use super::{Store, instant, json};
use crate::domain::memory::{Memory, MemoryKind};

impl Store {
    /// Returns the memory as it was read back. It replaces any earlier wish about the same text.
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
                params![kind.name(), text, briefing, origin, now.timestamp()],
            )
        };
        let id = self.atomically(store)?;
        self.memories(None)?
            .into_iter()
            .find(|memory| memory.id == id && memory.text == text)
            .context("it could not be read back")
    }

    /// Those that hold for one briefing, or all.
    pub fn memories(&self, briefing: Option<&str>) -> Result<Vec<Memory>> {
        let sql = "SELECT id, json_quote(kind) AS kind, text, briefing, origin, at FROM memories
                   WHERE ?1 IS NULL OR briefing IS NULL OR briefing = ?1 ORDER BY id";
        self.all(sql, params![briefing], |row| {
            let (id, text, briefing, origin) =
                (row.get("id")?, row.get("text")?, row.get("briefing")?, row.get("origin")?);
            Ok(Memory { id, kind: json(row, "kind")?, text, briefing, origin, at: instant(row, "at")? }
                .corrected())
        })
    }

    pub fn forget(&self, id: i64) -> Result<bool> {
        Ok(self.execute("DELETE FROM memories WHERE id = ?", params![id])? == 1)
    }
}
