//! Runs, and why each item was in or out of them.

use std::fs::File;

use anyhow::Result;
use chrono::{DateTime, Utc};
use rusqlite::params;

use super::{Store, instant, private_file};
use crate::model::{
    draft::RunOutcome,
    ids::{ItemId, RunId},
    reason::{Reason, ReasonKind},
    time::Window,
};

pub struct StoredRun {
    pub id: RunId,
    pub window_to: DateTime<Utc>,
    pub outcome: String,
}

pub struct StoredReason {
    pub run: RunId,
    pub window_to: DateTime<Utc>,
    pub kind: ReasonKind,
    pub detail: String,
}

impl Store {
    /// Waits until no other run is at work. The system frees the lock if its holder dies.
    pub fn take_run_lock(&self) -> Result<File> {
        let lock = private_file(&self.folder.join("run.lock"))?;
        if lock.try_lock().is_err() {
            tracing::info!("Waiting for another run to finish");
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
        .map(RunId)
    }

    pub fn end_run(&self, run: RunId, outcome: RunOutcome, reasons: &[(ItemId, Reason)]) -> Result<()> {
        self.atomically(|| {
            for (item, reason) in reasons {
                let values = params![run, item, reason.kind, reason.detail];
                self.execute("INSERT OR REPLACE INTO reasons VALUES (?, ?, ?, ?)", values)?;
            }
            self.set_outcome(run, &outcome.to_string())
        })
    }

    pub fn set_outcome(&self, run: RunId, outcome: &str) -> Result<()> {
        self.execute("UPDATE runs SET outcome = ? WHERE id = ?", params![outcome, run])?;
        Ok(())
    }

    pub fn last_run(&self, briefing: &str) -> Result<Option<StoredRun>> {
        let sql = "SELECT id, window_to, outcome FROM runs WHERE briefing = ? ORDER BY id DESC";
        self.first(sql, params![briefing], |row| {
            Ok(StoredRun {
                id: row.get("id")?,
                window_to: instant(row, "window_to")?,
                outcome: row.get("outcome")?,
            })
        })
    }

    /// Why the item was in or out of the last run that weighed it, of one briefing or of any.
    pub fn last_reason(&self, item: ItemId, briefing: Option<&str>) -> Result<Option<StoredReason>> {
        self.first(
            "SELECT run, window_to, kind, detail FROM reasons JOIN runs ON runs.id = run
             WHERE item = ?1 AND (?2 IS NULL OR briefing = ?2) ORDER BY run DESC",
            params![item, briefing],
            |row| {
                Ok(StoredReason {
                    run: row.get("run")?,
                    window_to: instant(row, "window_to")?,
                    kind: row.get("kind")?,
                    detail: row.get("detail")?,
                })
            },
        )
    }
}
