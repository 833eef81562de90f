//! The outbox: every mail and chat message, and how far it has got.

use std::fs::File;

use anyhow::Result;
use chrono::{DateTime, Utc};
use rusqlite::{Row, params};

use super::{Json, Store, instant, json, new_token, private_file};
use crate::model::{
    ids::{DraftId, OutboxRowId},
    letter::{Letter, Posts},
    outbox::{Delivery, OutboxRow},
};

const ROWS: &str = "SELECT outbox.id, approval, briefing, recipient, channel, parts_sent, outbox.state,
                           attempts, detail, nonce, coalesce(since, approvals.at, changed) AS since
                    FROM outbox LEFT JOIN drafts ON drafts.id = approval
                    LEFT JOIN approvals ON approvals.draft = approval";
/// Whether a row is due at `?1`. No wait is as long as a day, so a later time was set by a wrong clock.
const IS_DUE: &str = "outbox.state = 'queued' AND (due <= ?1 OR due > ?1 + 86400)";

impl Store {
    pub fn queue_mail_notice(&self, notice: &Letter, now: DateTime<Utc>) -> Result<()> {
        self.queue_for_owner(notice, None, now)
    }

    pub fn queue_chat_notice(&self, notice: &Letter, now: DateTime<Utc>) -> Result<()> {
        self.queue_for_owner(notice, Some("owner"), now)
    }

    /// Queues the mail on a draft's changes from revision `first` on, to go at `due`.
    pub fn queue_changed_draft(
        &self,
        notice: &Letter,
        draft: DraftId,
        first: u32,
        due: DateTime<Utc>,
    ) -> Result<()> {
        self.execute(
            "INSERT INTO outbox (notice, changed, since, due, nonce, about_draft, from_revision)
             VALUES (?1, ?2, ?2, ?2, ?3, ?4, ?5)",
            params![Json(notice), due.timestamp(), new_token()?, draft, first],
        )?;
        Ok(())
    }

    /// Takes back the waiting mail on this draft's changes, and any on a draft that is closed. Returns the
    /// first revision that this draft's told of.
    pub fn withdraw_changed_draft(&self, draft: DraftId) -> Result<Option<u32>> {
        let sql = "SELECT from_revision FROM outbox WHERE state = 'queued' AND about_draft = ?";
        let first = self.first(sql, params![draft], |row| row.get(0))?;
        let sql = "DELETE FROM outbox WHERE state = 'queued'
                   AND about_draft IN (SELECT id FROM drafts WHERE id = ? OR state != 'open')";
        self.execute(sql, params![draft])?;
        Ok(first)
    }

    /// Lets the mail on a draft's changes go at once.
    pub fn release_changed_draft(&self, draft: DraftId) -> Result<()> {
        let sql = "UPDATE outbox SET due = 0 WHERE state = 'queued' AND detail IS NULL AND about_draft = ?";
        self.execute(sql, params![draft])?;
        Ok(())
    }

    fn queue_for_owner(&self, notice: &Letter, channel: Option<&str>, now: DateTime<Utc>) -> Result<()> {
        self.execute(
            "INSERT INTO outbox (notice, channel, changed, since, nonce) VALUES (?1, ?2, ?3, ?3, ?4)",
            params![Json(notice), channel, now.timestamp(), new_token()?],
        )?;
        Ok(())
    }

    /// Takes the right to send, and recovers the rows that a dead sender left.
    /// Without `wait`, it gives None while another process sends.
    pub fn take_send_lock(&self, wait: bool) -> Result<Option<File>> {
        let lock = private_file(&self.folder.join("send.lock"))?;
        if wait {
            lock.lock()?;
        } else if lock.try_lock().is_err() {
            return Ok(None);
        }
        self.execute(
            "UPDATE outbox SET state = iif(state = 'claimed', 'queued', 'unknown'),
                               detail = iif(state = 'claimed', detail,
                                            'briefd stopped after the body had begun')
             WHERE state IN ('claimed', 'sending')",
            &[],
        )?;
        Ok(Some(lock))
    }

    /// Whether a sender would find anything to do.
    pub fn has_outbox_work(&self, now: DateTime<Utc>) -> Result<bool> {
        let sql = format!(
            "SELECT 1 FROM outbox
             WHERE state IN ('queued', 'claimed', 'sending') AND (state != 'queued' OR {IS_DUE})
             UNION ALL
             SELECT 1 FROM approvals
             WHERE reported = 'nothing' OR NOT archived
                OR (reported = 'progress'
                    AND NOT EXISTS (SELECT 1 FROM outbox WHERE state = 'queued' AND approval = draft))"
        );
        self.exists(&sql, params![now.timestamp()])
    }

    /// The row that should go next: chat before mail, as a list can take hours, and in each the
    /// notices first. A mail that was refused waits behind those that were not. `passed_over` holds values of [`OutboxRow::channel`].
    /// Without a server, only a mail that may be a file is due.
    pub fn next_due(
        &self,
        now: DateTime<Utc>,
        passed_over: &[Option<String>],
        has_server: bool,
    ) -> Result<Option<OutboxRow>> {
        let chat = format!(
            "{ROWS} WHERE {IS_DUE} AND channel IS NOT NULL
             AND NOT EXISTS (SELECT 1 FROM json_each(?2) WHERE value = channel)
             ORDER BY +approval, outbox.id LIMIT 1"
        );
        if let Some(row) = self.first(&chat, params![now.timestamp(), Json(passed_over)], read_row)? {
            return Ok(Some(row));
        }
        let is_mail_passed_over = passed_over.contains(&None);
        if is_mail_passed_over {
            return Ok(None);
        }
        let mail = format!(
            "{ROWS} WHERE {IS_DUE} AND channel IS NULL AND (?2 OR may_be_file)
             ORDER BY approval, attempts, outbox.id LIMIT 1"
        );
        self.first(&mail, params![now.timestamp(), has_server], read_row)
    }

    /// Records that one message of a chat row has arrived.
    pub fn count_part(&self, row: OutboxRowId) -> Result<()> {
        self.execute(
            "UPDATE outbox SET state = 'claimed', parts_sent = parts_sent + 1 WHERE id = ?",
            params![row],
        )?;
        Ok(())
    }

    /// Points a chat row at a new destination, after the owner has mended a channel's address.
    pub fn redirect(&self, row: OutboxRowId, destination: &str) -> Result<()> {
        let sql = "UPDATE outbox SET channel = ?1, parts_sent = 0 WHERE id = ?2 AND channel != ?1";
        self.execute(sql, params![destination, row])?;
        Ok(())
    }

    /// Moves a row to the state `to`. False if it is no longer in the state `from`.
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

    /// Counts a failed attempt, and queues the row for another.
    pub fn put_off(&self, row: OutboxRowId, until: DateTime<Utc>, detail: &str) -> Result<()> {
        let sql =
            "UPDATE outbox SET state = 'queued', attempts = attempts + 1, due = ?, detail = ? WHERE id = ?";
        self.execute(sql, params![until.timestamp(), detail, row])?;
        Ok(())
    }

    /// Delays all queued mail, after a fault of the server or the account that each would meet too.
    pub fn hold_mail(&self, until: DateTime<Utc>, detail: &str) -> Result<()> {
        self.execute(
            "UPDATE outbox SET due = max(due, ?), detail = ? WHERE state = 'queued' AND channel IS NULL",
            params![until.timestamp(), detail],
        )?;
        Ok(())
    }

    /// Lets all queued mail be tried at once, when the fault that held it has ended.
    pub fn release_mail(&self) -> Result<()> {
        self.execute("UPDATE outbox SET due = 0 WHERE state = 'queued' AND channel IS NULL", &[])?;
        Ok(())
    }

    /// Fails the queued mail of the issues that have been timed since before `time`, and were held up before.
    pub fn give_up_issues_before(&self, time: DateTime<Utc>, detail: &str) -> Result<()> {
        let sql = "UPDATE outbox SET state = 'failed', detail = ?
                   WHERE state = 'queued' AND channel IS NULL AND detail IS NOT NULL AND approval IS NOT NULL
                     AND coalesce(since, (SELECT at FROM approvals WHERE draft = approval)) <= ?";
        self.execute(sql, params![detail, time.timestamp()])?;
        Ok(())
    }

    /// How many queued mails need a mail server.
    pub fn mails_for_server(&self) -> Result<u32> {
        let sql =
            "SELECT count(*) FROM outbox WHERE state = 'queued' AND channel IS NULL AND NOT may_be_file";
        Ok(self.first(sql, &[], |row| row.get(0))?.unwrap_or(0))
    }

    /// The issue's rows that failed, may have, or have been refused at least `tries` times.
    pub fn undelivered(&self, draft: DraftId, tries: u32) -> Result<Vec<OutboxRow>> {
        let sql = format!(
            "{ROWS} WHERE approval = ? AND outbox.state IN ('failed', 'unknown', 'queued', 'claimed', 'sending')
             AND (outbox.state IN ('failed', 'unknown') OR attempts >= ?) ORDER BY outbox.id"
        );
        self.all(&sql, params![draft, tries], read_row)
    }

    /// How many readers the issue is mailed to.
    pub fn readers_of(&self, draft: DraftId) -> Result<u32> {
        let sql = "SELECT count(*) FROM outbox WHERE approval = ? AND channel IS NULL
                   AND state NOT IN ('skipped', 'cancelled')";
        Ok(self.first(sql, params![draft], |row| row.get(0))?.unwrap_or(0))
    }

    /// Queues a row afresh, at the owner's word. False if the row is sent, or being sent.
    pub fn requeue(&self, row: OutboxRowId, now: DateTime<Utc>) -> Result<bool> {
        self.atomically(|| {
            let sql = "UPDATE approvals SET reported = 'progress' WHERE reported = 'result'
                       AND draft = (SELECT approval FROM outbox WHERE id = ? AND state != 'sent')";
            self.execute(sql, params![row])?;
            let sql = "UPDATE outbox SET state = 'queued', attempts = 0, due = 0,
                                         since = iif(state = 'queued', since, ?)
                       WHERE id = ? AND state NOT IN ('sent', 'claimed', 'sending')";
            Ok(self.execute(sql, params![now.timestamp(), row])? == 1)
        })
    }

    /// Queues the notices that failed by chat, or else by mail. Each gets one such try, as it may itself be the cause.
    pub fn resend_notices(&self, by_chat: bool, now: DateTime<Utc>) -> Result<()> {
        let sql = "UPDATE outbox SET state = 'queued', resent = 1, attempts = 0, due = 0, since = ?
                   WHERE state = 'failed' AND approval IS NULL AND NOT resent AND (channel IS NOT NULL) = ?";
        self.execute(sql, params![now.timestamp(), by_chat])?;
        Ok(())
    }

    pub fn letter_of(&self, row: OutboxRowId) -> Result<Option<Letter>> {
        let sql = "SELECT coalesce(notice, issue) AS letter
                   FROM outbox LEFT JOIN approvals ON approvals.draft = approval
                   LEFT JOIN offers USING (draft, revision) WHERE id = ?";
        self.first(sql, params![row], |row| json(row, "letter"))
    }

    pub fn posts_of(&self, row: OutboxRowId) -> Result<Option<Posts>> {
        let sql = "SELECT posts.value FROM outbox JOIN approvals ON approvals.draft = approval
                   JOIN offers USING (draft, revision), json_each(channels) AS posts
                   WHERE outbox.id = ? AND posts.value ->> 'channel' = recipient";
        self.first(sql, params![row], |row| json(row, "value"))
    }

    pub fn mails_since(&self, since: DateTime<Utc>, now: DateTime<Utc>) -> Result<u32> {
        let sql = "SELECT count(*) FROM outbox WHERE state IN ('claimed', 'sending', 'sent')
                   AND channel IS NULL AND changed BETWEEN ? AND ?";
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
        self.exists(sql, params![draft])
    }

    /// Some of its mails are going out now, and not merely waiting for a retry.
    pub fn is_moving(&self, draft: DraftId, now: DateTime<Utc>) -> Result<bool> {
        let sql = format!(
            "SELECT 1 FROM outbox WHERE state IN ('queued', 'claimed', 'sending') AND approval = ?2
             AND (state != 'queued' OR {IS_DUE})"
        );
        self.exists(&sql, params![now.timestamp(), draft])
    }

    /// The rows that still wait, or need the owner.
    pub fn open_outbox(&self) -> Result<Vec<OutboxRow>> {
        let sql = format!(
            "{ROWS} WHERE outbox.state IN ('queued', 'claimed', 'sending', 'failed', 'unknown')
             ORDER BY outbox.id"
        );
        self.all(&sql, &[], read_row)
    }

    pub fn mail_with(&self, nonce: &str) -> Result<Option<OutboxRow>> {
        self.first(&format!("{ROWS} WHERE nonce = ? AND channel IS NULL"), params![nonce], read_row)
    }
}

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
        since: instant(row, "since")?,
    })
}
