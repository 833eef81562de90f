//! Runs, and why each item was in or out of them.

use std::fs::File;

use anyhow::Result;
use chrono::{DateTime, Utc};
use rusqlite::params;

use super::{Store, instant, private_file};
use crate::domain::{draft::Outcome, item::ItemId, reason::Reason, time::Window};

pub type RunId = i64;

pub struct StoredReason {
    pub run: RunId,
    pub window_to: DateTime<Utc>,
    pub kind: String,
    pub detail: String,
}

impl Store {
    /// Waits until no other run is at work. The system frees the lock if its holder dies.
    pub fn take_run_lock(&self) -> Result<File> {
        let lock = private_file(&self.folder.join("run.lock"))?;
        if lock.try_lock().is_err() {
            eprintln!("Waiting for another run to finish");
            lock.lock()?;
        }
        self.execute("UPDATE runs SET outcome = 'interrupted' WHERE outcome = 'running'", &[])?;
        Ok(lock)
    }

    pub fn begin_run(&self, briefing: &str, window: &Window) -> Result<RunId> {
        self.insert(
            "INSERT INTO runs (briefing, window_from, window_to, outcome) VALUES (?, ?, ?, 'running')",
            params![briefing, window.from.timestamp(), window.to.timestamp()],
        )
    }

    pub fn end_run(&self, run: RunId, outcome: Outcome, reasons: &[(ItemId, Reason)]) -> Result<()> {
        self.atomically(|| {
            for (item, reason) in reasons {
                let values = params![run, item, reason.kind.name(), reason.detail];
                self.execute("INSERT OR REPLACE INTO reasons VALUES (?, ?, ?, ?)", values)?;
            }
            self.set_outcome(run, outcome.name())
        })
    }

    pub fn set_outcome(&self, run: RunId, outcome: &str) -> Result<()> {
        self.execute("UPDATE runs SET outcome = ? WHERE id = ?", params![outcome, run]).map(drop)
    }

    /// Its number, time and outcome.
    pub fn last_run(&self, briefing: &str) -> Result<Option<(RunId, DateTime<Utc>, String)>> {
        let sql = "SELECT id, window_to, outcome FROM runs WHERE briefing = ? ORDER BY id DESC";
        self.first(sql, params![briefing], |row| {
            Ok((row.get("id")?, instant(row, "window_to")?, row.get("outcome")?))
        })
    }

    /// From the last run that weighed the item, of one briefing or of any.
    pub fn last_reason(&self, item: ItemId, briefing: Option<&str>) -> Result<Option<StoredReason>> {
        self.first(
            "SELECT run, window_to, kind, detail FROM reasons JOIN runs ON runs.id = run
             WHERE item = ?1 AND (?2 IS NULL OR briefing = ?2) ORDER BY run DESC",
            params![item, briefing],
            |row| {
                let (run, kind, detail) = (row.get("run")?, row.get("kind")?, row.get("detail")?);
                Ok(StoredReason { run, window_to: instant(row, "window_to")?, kind, detail })
            },
        )
    }
}
