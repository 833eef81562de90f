//! Each reader's unsubscribe token, and the addresses that must get no more mail.

use anyhow::Result;
use rusqlite::{Row, params};

use super::{Store, new_token};
use crate::model::outbox::{Stopped, Subscriber};

impl Store {
    /// The reader at this address, who is given a token on first use.
    pub fn subscriber(&self, briefing: &str, address: &str) -> Result<Subscriber> {
        self.execute(
            "INSERT OR IGNORE INTO subscribers VALUES (?, ?, ?, NULL)",
            params![briefing, address, new_token()?],
        )?;
        let sql = "SELECT * FROM subscribers WHERE briefing = ? AND address = ?";
        Ok(self.connection.query_row(sql, params![briefing, address], read_subscriber)?)
    }

    pub fn subscriber_with(&self, token: &str) -> Result<Option<Subscriber>> {
        self.first("SELECT * FROM subscribers WHERE token = ?", params![token], read_subscriber)
    }

    pub fn stopped_subscribers(&self) -> Result<Vec<Subscriber>> {
        self.all("SELECT * FROM subscribers WHERE stopped IS NOT NULL ORDER BY address", &[], read_subscriber)
    }

    pub fn set_stopped(&self, subscriber: &Subscriber, why: Option<Stopped>) -> Result<()> {
        self.execute("UPDATE subscribers SET stopped = ? WHERE token = ?", params![why, subscriber.token])?;
        Ok(())
    }
}

fn read_subscriber(row: &Row) -> rusqlite::Result<Subscriber> {
    Ok(Subscriber {
        briefing: row.get("briefing")?,
        address: row.get("address")?,
        token: row.get("token")?,
        stopped: row.get("stopped")?,
    })
}
