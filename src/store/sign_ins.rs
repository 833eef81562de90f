//! The secrets that sign a browser in.

use anyhow::Result;
use chrono::{DateTime, Utc};
use rusqlite::params;

use super::{Store, new_token};
use crate::text::fingerprint;

#[derive(Clone, Copy, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Pass {
    /// In a sign-in link, and good once.
    Code,
    /// In a browser's cookie.
    Session,
}

impl Store {
    /// Returns a new secret, of which only a hash is kept.
    pub fn new_pass(&self, kind: Pass, expires: DateTime<Utc>) -> Result<String> {
        let secret = new_token()? + &new_token()?;
        self.execute(
            "INSERT INTO passes VALUES (?, ?, ?)",
            params![fingerprint(&secret), kind.to_string(), expires.timestamp()],
        )?;
        Ok(secret)
    }

    pub fn is_valid_pass(&self, kind: Pass, secret: &str, now: DateTime<Utc>) -> Result<bool> {
        let sql = "SELECT 1 FROM passes WHERE hash = ? AND kind = ? AND expires > ?";
        self.exists(sql, params![fingerprint(secret), kind.to_string(), now.timestamp()])
    }

    pub fn void_pass(&self, secret: &str) -> Result<()> {
        self.execute("DELETE FROM passes WHERE hash = ?", params![fingerprint(secret)])?;
        Ok(())
    }
}
