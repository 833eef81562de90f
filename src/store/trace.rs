//! The trace of each run, and what its model requests cost.

use anyhow::Result;
use chrono::{DateTime, Utc};
use rusqlite::params;

use super::{Json, Store, json};
use crate::model::{
    draft::Usage,
    ids::{ReservationId, RunId},
    trace::Step,
};

impl Store {
    pub fn trace(&self, run: RunId, step: &Step) -> Result<()> {
        self.execute("INSERT INTO trace (run, step) VALUES (?, ?)", params![run, Json(step)])?;
        Ok(())
    }

    /// The run's outcome and steps, if there is such a run.
    pub fn steps(&self, run: RunId) -> Result<Option<(String, Vec<Step>)>> {
        let outcome = self.first("SELECT outcome FROM runs WHERE id = ?", params![run], |row| row.get(0))?;
        let sql = "SELECT step FROM trace WHERE run = ? ORDER BY id";
        let steps = self.all(sql, params![run], |row| json(row, "step"))?;
        Ok(outcome.map(|outcome| (outcome, steps)))
    }

    pub fn spent_since(&self, since: DateTime<Utc>) -> Result<f64> {
        let sql = "SELECT total(cost) FROM spending WHERE at >= ?";
        Ok(self.for_accounts().first(sql, params![since.timestamp()], |row| row.get(0))?.unwrap_or_default())
    }

    /// Sets a request's worst-case cost aside, until [`Self::settle`] replaces it.
    pub fn reserve(&self, run: RunId, at: DateTime<Utc>, worst: &Usage) -> Result<ReservationId> {
        let run = if self.real.is_some() { None } else { Some(run) };
        let values =
            params![run, at.timestamp(), worst.input_tokens as i64, worst.output_tokens as i64, worst.cost];
        self.for_accounts()
            .insert("INSERT INTO spending VALUES (NULL, ?, ?, ?, ?, ?)", values)
            .map(ReservationId)
    }

    /// Records what a request really used.
    pub fn settle(&self, reservation: ReservationId, used: &Usage) -> Result<()> {
        let values = params![used.input_tokens as i64, used.output_tokens as i64, used.cost, reservation];
        let sql = "UPDATE spending SET input_tokens = ?, output_tokens = ?, cost = ? WHERE id = ?";
        self.for_accounts().execute(sql, values)?;
        Ok(())
    }
}
