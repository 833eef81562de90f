//! Offers, approvals and rejections.

use anyhow::Result;
use chrono::{DateTime, Utc};
use rusqlite::{Row, params};
use serde::{Serialize, de::DeserializeOwned};

use super::{Json, Store, instant, json, new_token};
use crate::model::{
    ids::DraftId,
    letter::{Letter, Posts},
    review::{Actor, Approval, Offer, Reported, Revision},
};

impl Store {
    pub fn save_offer(
        &self,
        revision: &Revision,
        recipients: Vec<String>,
        issue: Letter,
        channels: Vec<Posts>,
        now: DateTime<Utc>,
    ) -> Result<Offer> {
        let offer = Offer {
            draft: revision.id,
            revision: revision.number,
            token: new_token()?,
            view_token: new_token()?,
            recipients,
            issue,
            channels,
        };
        let values = params![
            offer.draft,
            offer.revision,
            offer.token,
            Json(&offer.recipients),
            Json(&offer.issue),
            now.timestamp(),
            Json(&offer.channels),
            offer.view_token
        ];
        self.execute("INSERT INTO offers VALUES (?, ?, ?, ?, ?, ?, 0, ?, ?)", values)?;
        Ok(offer)
    }

    pub fn offer(&self, draft: DraftId, revision: u32) -> Result<Option<Offer>> {
        self.first(
            "SELECT * FROM offers WHERE draft = ? AND revision = ?",
            params![draft, revision],
            read_offer,
        )
    }

    pub fn offer_with(&self, token: &str) -> Result<Option<Offer>> {
        self.first("SELECT * FROM offers WHERE token = ?", params![token], read_offer)
    }

    pub fn offer_shown_by(&self, view_token: &str) -> Result<Option<Offer>> {
        self.first("SELECT * FROM offers WHERE view_token = ?", params![view_token], read_offer)
    }

    /// The latest offers of open drafts that were made before `before`, and never had a reminder.
    pub fn unanswered_offers(&self, before: DateTime<Utc>) -> Result<Vec<Offer>> {
        let sql =
            "SELECT offers.* FROM drafts JOIN offers ON draft = id WHERE state = 'open' AND offered <= ?
                   AND (revision, 0) = (SELECT max(revision), max(reminded)
                                        FROM offers AS all_of WHERE all_of.draft = id)";
        self.all(sql, params![before.timestamp()], read_offer)
    }

    pub fn mark_reminded(&self, draft: DraftId) -> Result<()> {
        self.execute("UPDATE offers SET reminded = 1 WHERE draft = ?", params![draft])?;
        Ok(())
    }

    pub fn save_stories(&self, draft: DraftId, stories: &impl Serialize) -> Result<()> {
        self.execute("INSERT OR REPLACE INTO stories VALUES (?, ?)", params![draft, Json(stories)])?;
        Ok(())
    }

    pub fn stories<T: DeserializeOwned + Default>(&self, draft: DraftId) -> Result<T> {
        let sql = "SELECT content FROM stories WHERE draft = ?";
        Ok(self.first(sql, params![draft], |row| json(row, "content"))?.unwrap_or_default())
    }

    /// Stores an approval with its outbox rows. This is the only place where an issue enters the outbox.
    pub fn save_approval(
        &self,
        offer: &Offer,
        recipients: &[String],
        channels: &[Posts],
        actor: &Actor,
        now: DateTime<Utc>,
    ) -> Result<()> {
        self.atomically(|| {
            let values = params![offer.draft, offer.revision, actor.who, actor.how, now.timestamp()];
            self.execute(
                "INSERT INTO approvals (draft, revision, who, how, at) VALUES (?, ?, ?, ?, ?)",
                values,
            )?;
            let sql = "INSERT INTO outbox (approval, recipient, channel, changed, nonce)
                       VALUES (?, ?, ?, ?, ?)";
            let queue = |recipient: &str, destination: Option<&str>| {
                self.execute(sql, params![offer.draft, recipient, destination, now.timestamp(), new_token()?])
            };
            for posts in channels {
                queue(&posts.channel, Some(&posts.destination))?;
            }
            for address in recipients {
                queue(address, None)?;
            }
            self.execute("UPDATE drafts SET state = 'approved' WHERE id = ?", params![offer.draft])?;
            Ok(())
        })
    }

    /// Lets the issue's mails be saved as files, as it was approved with no `[mail]`.
    pub fn allow_files(&self, draft: DraftId) -> Result<()> {
        self.execute("UPDATE outbox SET may_be_file = 1 WHERE approval = ?", params![draft])?;
        Ok(())
    }

    pub fn save_rejection(
        &self,
        draft: DraftId,
        reason: &str,
        actor: &Actor,
        now: DateTime<Utc>,
    ) -> Result<()> {
        self.atomically(|| {
            self.execute(
                "INSERT INTO rejections VALUES (?, ?, ?, ?, ?)",
                params![draft, actor.who, actor.how, now.timestamp(), reason],
            )?;
            self.execute("UPDATE drafts SET state = 'rejected' WHERE id = ?", params![draft])?;
            Ok(())
        })
    }

    pub fn approval(&self, draft: DraftId) -> Result<Option<Approval>> {
        self.first("SELECT * FROM approvals WHERE draft = ?", params![draft], read_approval)
    }

    pub fn unreported_approvals(&self) -> Result<Vec<Approval>> {
        self.all("SELECT * FROM approvals WHERE reported != 'result'", &[], read_approval)
    }

    pub fn mark_reported(&self, draft: DraftId, what: Reported) -> Result<()> {
        self.execute("UPDATE approvals SET reported = ? WHERE draft = ?", params![what, draft])?;
        Ok(())
    }

    pub fn unarchived_approvals(&self) -> Result<Vec<Approval>> {
        self.all("SELECT * FROM approvals WHERE NOT archived", &[], read_approval)
    }

    pub fn mark_archived(&self, draft: DraftId) -> Result<()> {
        self.execute("UPDATE approvals SET archived = 1 WHERE draft = ?", params![draft])?;
        Ok(())
    }

    /// A briefing's approvals, newest first.
    pub fn approvals_of(&self, briefing: &str, limit: u32) -> Result<Vec<Approval>> {
        let sql = "SELECT approvals.* FROM approvals JOIN drafts ON id = draft
                   WHERE briefing = ? ORDER BY id DESC LIMIT ?";
        self.all(sql, params![briefing, limit], read_approval)
    }
}

fn read_offer(row: &Row) -> rusqlite::Result<Offer> {
    Ok(Offer {
        draft: row.get("draft")?,
        revision: row.get("revision")?,
        token: row.get("token")?,
        view_token: row.get("view_token")?,
        recipients: json(row, "recipients")?,
        issue: json(row, "issue")?,
        channels: json(row, "channels")?,
    })
}

fn read_approval(row: &Row) -> rusqlite::Result<Approval> {
    Ok(Approval {
        draft: row.get("draft")?,
        revision: row.get("revision")?,
        who: row.get("who")?,
        how: row.get("how")?,
        at: instant(row, "at")?,
        reported: row.get("reported")?,
    })
}
