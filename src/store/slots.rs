//! What became of each scheduled time.

use anyhow::Result;
use chrono::{DateTime, Utc};
use rusqlite::params;

use super::{Store, instant};
use crate::model::schedule::SlotState;

#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub state: SlotState,
    pub attempts: usize,
    pub due: DateTime<Utc>,
    pub words_only: bool,
}

impl Store {
    pub fn slot(&self, briefing: &str, slot: DateTime<Utc>) -> Result<Option<Slot>> {
        let sql = "SELECT state, attempts, due, words_only FROM slots WHERE briefing = ? AND slot = ?";
        self.first(sql, params![briefing, slot.timestamp()], |row| {
            let attempts = row.get::<_, u32>("attempts")? as usize;
            Ok(Slot {
                state: row.get("state")?,
                attempts,
                due: instant(row, "due")?,
                words_only: row.get("words_only")?,
            })
        })
    }

    pub fn put_off_slot(
        &self,
        briefing: &str,
        slot: DateTime<Utc>,
        until: DateTime<Utc>,
        words_only: bool,
    ) -> Result<()> {
        let sql = "INSERT INTO slots VALUES (?1, ?2, 'trying', 1, ?3, ?4)
                   ON CONFLICT DO UPDATE SET attempts = attempts + 1, due = ?3, words_only = ?4";
        self.execute(sql, params![briefing, slot.timestamp(), until.timestamp(), words_only])?;
        Ok(())
    }

    pub fn end_slot(&self, briefing: &str, slot: DateTime<Utc>, state: SlotState) -> Result<()> {
        let sql = "INSERT INTO slots (briefing, slot, state) VALUES (?1, ?2, ?3)
                   ON CONFLICT DO UPDATE SET state = ?3";
        self.execute(sql, params![briefing, slot.timestamp(), state])?;
        Ok(())
    }

    /// Forgets the scheduled times after `from` and up to `to`, so that they fire.
    pub fn forget_slots_between(&self, from: DateTime<Utc>, to: DateTime<Utc>) -> Result<()> {
        let sql = "DELETE FROM slots WHERE slot > ? AND slot <= ?";
        self.execute(sql, params![from.timestamp(), to.timestamp()])?;
        Ok(())
    }

    pub fn forget_polls_after(&self, time: DateTime<Utc>) -> Result<()> {
        self.execute("DELETE FROM polls WHERE at > ?", params![time.timestamp()])?;
        Ok(())
    }
}
