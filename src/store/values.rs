//! Small facts that the service keeps: values by name, and which incoming mail was handled.

use anyhow::Result;
use rusqlite::params;
use serde::{Serialize, de::DeserializeOwned};

use super::{Json, Store, json};
use crate::text::fingerprint;

impl Store {
    pub fn value<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        self.first("SELECT value FROM marks WHERE name = ?", params![name], |row| json(row, "value"))
    }

    pub fn set_value(&self, name: &str, value: &impl Serialize) -> Result<()> {
        self.execute("INSERT OR REPLACE INTO marks VALUES (?, ?)", params![name, Json(value)])?;
        Ok(())
    }

    pub fn was_handled(&self, mail: &str) -> Result<bool> {
        self.exists("SELECT 1 FROM handled_mail WHERE hash = ?", params![fingerprint(mail)])
    }

    pub fn mark_handled(&self, mail: &str) -> Result<()> {
        self.execute("INSERT OR IGNORE INTO handled_mail VALUES (?)", params![fingerprint(mail)])?;
        Ok(())
    }
}
