//! The outbox, and the addresses that must get no more mail.

use std::fs::File;

use anyhow::Result;
use chrono::{DateTime, Utc};
use rusqlite::{Row, params};

use super::{Json, Store, json, new_token, private_file};
use crate::model::{
    ids::{DraftId, OutboxRowId},
    letter::{Letter, Posts},
    outbox::{Delivery, OutboxRow, Stopped, Subscriber},
};

const ROWS: &str = "SELECT outbox.id, approval, briefing, recipient, channel, parts_sent, outbox.state, attempts, detail, nonce
                    FROM outbox LEFT JOIN drafts ON drafts.id = approval";
/// No wait is as long as a day, so a later time was set by a wrong clock.
const IS_DUE: &str = "outbox.state = 'queued' AND (due <= ?1 OR due > ?1 + 86400)";

fn read_row(row: &Row) -> rusqlite::Result<OutboxRow> {
    Ok(OutboxRow {
        id: row.get("id")?,
        draft: row.get("approval")?,
        briefing: row.get("briefing")?,
        recipient: row.get("recipient")?,
        channel: row.get("channel")?,
        parts_sent: row.get("parts_sent")?,
        state: row.get("state")?,
        attempts: row.get("attempts")?,
        detail: row.get("detail")?,
        nonce: row.get("nonce")?,
    })
}

fn read_subscriber(row: &Row) -> rusqlite::Result<Subscriber> {
    Ok(Subscriber {
        briefing: row.get("briefing")?,
        address: row.get("address")?,
        token: row.get("token")?,
        stopped: row.get("stopped")?,
    })
}

impl Store {
    pub fn queue_mail_notice(&self, notice: &Letter, now: DateTime<Utc>) -> Result<()> {
        self.queue_for_owner(notice, None, now)
    }

    pub fn queue_chat_notice(&self, notice: &Letter, now: DateTime<Utc>) -> Result<()> {
        self.queue_for_owner(notice, Some("owner"), now)
    }

    fn queue_for_owner(&self, notice: &Letter, channel: Option<&str>, now: DateTime<Utc>) -> Result<()> {
        self.execute(
            "INSERT INTO outbox (notice, channel, changed, nonce) VALUES (?, ?, ?, ?)",
            params![Json(notice), channel, now.timestamp(), new_token()?],
        )
        .map(drop)
    }

    /// None while another process sends. Its holder alone may take over what a dead sender left.
    pub fn take_send_lock(&self, wait: bool) -> Result<Option<File>> {
        let lock = private_file(&self.folder.join("send.lock"))?;
        if wait {
            lock.lock()?;
        } else if lock.try_lock().is_err() {
            return Ok(None);
        }
        self.execute(
            "UPDATE outbox SET state = iif(state = 'claimed', 'queued', 'unknown'),
                               detail = iif(state = 'claimed', detail, 'briefd stopped after the body had begun')
             WHERE state IN ('claimed', 'sending')",
            &[],
        )?;
        Ok(Some(lock))
    }

    /// Whether a sender would find anything to do.
    pub fn has_outbox_work(&self, now: DateTime<Utc>) -> Result<bool> {
        let sql = format!(
            "SELECT 1 FROM outbox WHERE state IN ('queued', 'claimed', 'sending') AND (state != 'queued' OR {IS_DUE})
             UNION ALL SELECT 1 FROM approvals WHERE reported = 'nothing' OR NOT archived OR (reported = 'progress' AND NOT EXISTS
                 (SELECT 1 FROM outbox WHERE state = 'queued' AND approval = draft))"
        );
        Ok(self.first(&sql, params![now.timestamp()], |_| Ok(()))?.is_some())
    }

    /// The row that should go next: chat before mail, as a list can take hours, and in each the notices first.
    /// `passed_over` holds values of [`OutboxRow::channel`].
    pub fn next_due(&self, now: DateTime<Utc>, passed_over: &[Option<String>]) -> Result<Option<OutboxRow>> {
        let chat = format!(
            "{ROWS} WHERE {IS_DUE} AND channel IS NOT NULL AND NOT EXISTS (SELECT 1 FROM json_each(?2) WHERE value = channel)
             ORDER BY +approval, outbox.id LIMIT 1"
        );
        let mail = format!("{ROWS} WHERE {IS_DUE} AND channel IS NULL ORDER BY approval, outbox.id LIMIT 1");
        match self.first(&chat, params![now.timestamp(), Json(passed_over)], read_row)? {
            None if !passed_over.contains(&None) => self.first(&mail, params![now.timestamp()], read_row),
            row => Ok(row),
        }
    }

    /// One message of a chat row has arrived.
    pub fn count_part(&self, row: OutboxRowId) -> Result<()> {
        self.execute(
            "UPDATE outbox SET state = 'claimed', parts_sent = parts_sent + 1 WHERE id = ?",
            params![row],
        )
        .map(drop)
    }

    /// At the owner's word, after a channel's address was mended.
    pub fn redirect(&self, row: OutboxRowId, destination: &str) -> Result<()> {
        let sql = "UPDATE outbox SET channel = ?1, parts_sent = 0 WHERE id = ?2 AND channel != ?1";
        self.execute(sql, params![destination, row]).map(drop)
    }

    /// False if the row is no longer in the state `from`.
    pub fn advance(
        &self,
        row: OutboxRowId,
        from: Delivery,
        to: Delivery,
        detail: Option<&str>,
        now: DateTime<Utc>,
    ) -> Result<bool> {
        let sql = "UPDATE outbox SET state = ?, detail = ?, changed = ? WHERE id = ? AND state = ?";
        Ok(self.execute(sql, params![to, detail, now.timestamp(), row, from])? == 1)
    }

    pub fn put_off(&self, row: OutboxRowId, until: DateTime<Utc>, detail: &str) -> Result<()> {
        let sql =
            "UPDATE outbox SET state = 'queued', attempts = attempts + 1, due = ?, detail = ? WHERE id = ?";
        self.execute(sql, params![until.timestamp(), detail, row]).map(drop)
    }

    /// After a fault of the server or the account, which the other mails would meet too.
    pub fn hold_mail(&self, until: DateTime<Utc>, detail: &str) -> Result<()> {
        self.execute(
            "UPDATE outbox SET due = max(due, ?), detail = ? WHERE state = 'queued' AND channel IS NULL",
            params![until.timestamp(), detail],
        )
        .map(drop)
    }

    /// At the owner's word. False if the row is sent, or being sent.
    pub fn requeue(&self, row: OutboxRowId) -> Result<bool> {
        self.atomically(|| {
            self.execute("UPDATE approvals SET reported = 'progress' WHERE reported = 'result' AND draft = (SELECT approval FROM outbox WHERE id = ? AND state != 'sent')", params![row])?;
            let sql = "UPDATE outbox SET state = 'queued', attempts = 0, due = 0 WHERE id = ? AND state NOT IN ('sent', 'claimed', 'sending')";
            Ok(self.execute(sql, params![row])? == 1)
        })
    }

    pub fn letter_of(&self, row: OutboxRowId) -> Result<Option<Letter>> {
        let sql = "SELECT coalesce(notice, issue) AS letter FROM outbox LEFT JOIN approvals ON approvals.draft = approval
                   LEFT JOIN offers USING (draft, revision) WHERE id = ?";
        self.first(sql, params![row], |row| json(row, "letter"))
    }

    pub fn posts_of(&self, row: OutboxRowId) -> Result<Option<Posts>> {
        let sql = "SELECT posts.value FROM outbox JOIN approvals ON approvals.draft = approval JOIN offers USING (draft, revision),
                   json_each(channels) AS posts WHERE outbox.id = ? AND posts.value ->> 'channel' = recipient";
        self.first(sql, params![row], |row| json(row, "value"))
    }

    pub fn mails_since(&self, since: DateTime<Utc>, now: DateTime<Utc>) -> Result<u32> {
        let sql = "SELECT count(*) FROM outbox WHERE state IN ('claimed', 'sending', 'sent') AND channel IS NULL AND changed BETWEEN ? AND ?";
        Ok(self.first(sql, params![since.timestamp(), now.timestamp()], |row| row.get(0))?.unwrap_or(0))
    }

    /// The rows of one draft, or all.
    pub fn outbox(&self, draft: Option<DraftId>) -> Result<Vec<OutboxRow>> {
        self.all(
            &format!("{ROWS} WHERE ?1 IS NULL OR approval = ?1 ORDER BY outbox.id"),
            params![draft],
            read_row,
        )
    }

    pub fn is_delivering(&self, draft: DraftId) -> Result<bool> {
        let sql = "SELECT 1 FROM outbox WHERE state IN ('queued', 'claimed', 'sending') AND approval = ?";
        Ok(self.first(sql, params![draft], |_| Ok(()))?.is_some())
    }

    /// Some of its mails are going out now, and not merely waiting for a retry.
    pub fn is_moving(&self, draft: DraftId, now: DateTime<Utc>) -> Result<bool> {
        let sql = format!(
            "SELECT 1 FROM outbox WHERE state IN ('queued', 'claimed', 'sending') AND approval = ?2 AND (state != 'queued' OR {IS_DUE})"
        );
        Ok(self.first(&sql, params![now.timestamp(), draft], |_| Ok(()))?.is_some())
    }

    pub fn open_outbox(&self) -> Result<Vec<OutboxRow>> {
        let sql = format!(
            "{ROWS} WHERE outbox.state IN ('queued', 'claimed', 'sending', 'failed', 'unknown') ORDER BY outbox.id"
        );
        self.all(&sql, &[], read_row)
    }

    pub fn mail_with(&self, nonce: &str) -> Result<Option<OutboxRow>> {
        self.first(&format!("{ROWS} WHERE nonce = ? AND channel IS NULL"), params![nonce], read_row)
    }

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
        self.execute("UPDATE subscribers SET stopped = ? WHERE token = ?", params![why, subscriber.token])
            .map(drop)
    }
}
