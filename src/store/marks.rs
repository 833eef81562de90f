//! Small facts that the service keeps: marks, handled mail and browser passes.

use anyhow::Result;
use chrono::{DateTime, Utc};
use rusqlite::params;
use serde::{Serialize, de::DeserializeOwned};

use super::{Json, Store, json, new_token};
use crate::domain::text::fingerprint;

impl Store {
    pub fn mark<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        self.first("SELECT value FROM marks WHERE name = ?", params![name], |row| json(row, "value"))
    }

    pub fn set_mark(&self, name: &str, value: &impl Serialize) -> Result<()> {
        self.execute("INSERT OR REPLACE INTO marks VALUES (?, ?)", params![name, Json(value)]).map(drop)
    }

    pub fn was_handled(&self, mail: &str) -> Result<bool> {
        Ok(self
            .first("SELECT 1 FROM handled_mail WHERE hash = ?", params![fingerprint(mail)], |_| Ok(()))?
            .is_some())
    }

    pub fn mark_handled(&self, mail: &str) -> Result<()> {
        self.execute("INSERT OR IGNORE INTO handled_mail VALUES (?)", params![fingerprint(mail)]).map(drop)
    }

    /// `kind` is "code" or "session". Only a hash of the secret that is returned is kept.
    pub fn new_pass(&self, kind: &str, expires: DateTime<Utc>) -> Result<String> {
        let secret = new_token()? + &new_token()?;
        self.execute(
            "INSERT INTO passes VALUES (?, ?, ?)",
            params![fingerprint(&secret), kind, expires.timestamp()],
        )?;
        Ok(secret)
    }

    pub fn is_valid_pass(&self, kind: &str, secret: &str, now: DateTime<Utc>) -> Result<bool> {
        let sql = "SELECT 1 FROM passes WHERE hash = ? AND kind = ? AND expires > ?";
        Ok(self.first(sql, params![fingerprint(secret), kind, now.timestamp()], |_| Ok(()))?.is_some())
    }

    pub fn void_pass(&self, secret: &str) -> Result<()> {
        self.execute("DELETE FROM passes WHERE hash = ?", params![fingerprint(secret)]).map(drop)
    }
}
