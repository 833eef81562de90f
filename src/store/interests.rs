//! The example headlines that a model wrote for interests.

use anyhow::Result;
use rusqlite::params;

use super::{Json, Store, json};

impl Store {
    pub fn examples_for(&self, interest: &str) -> Result<Option<Vec<String>>> {
        let sql = "SELECT examples FROM interest_examples WHERE interest = ?";
        self.first(sql, params![interest], |row| json(row, "examples"))
    }

    pub fn save_examples(&self, interest: &str, examples: &[String]) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO interest_examples VALUES (?, ?)";
        self.execute(sql, params![interest, Json(examples)])?;
        Ok(())
    }
}
