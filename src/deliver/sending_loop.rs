//! The sending loop: claim a row, and hand it to `by_mail` or `by_chat`.

use anyhow::Result;
use chrono::{DateTime, Duration, Utc};

use super::{report, sender::Sender};
use crate::{
    clients::mail::Login,
    clock,
    config::Mail,
    model::outbox::{Delivery, OutboxRow},
};

/// How long to wait before the rate is looked at again.
const RATE_PAUSE: std::time::Duration = std::time::Duration::from_secs(1);

impl Sender<'_> {
    /// Sends due rows until none is left, the mails over one SMTP connection. Several of these may run at once.
    pub async fn work(&self) -> Result<()> {
        let mut connection = None;
        while (self.goes_on)() {
            report::queue_due(self.config, self.store)?;
            let now = clock::now();
            let has_server = self.config.mail.is_some();
            let Some(row) = self.store.next_due(now, &self.passed_over.borrow(), has_server)? else { break };
            if let Err(missing) = self.check_secrets(&row, connection.is_some()) {
                self.pass_over(&row, format!("{missing:#}"))?;
            } else if self.would_exceed_rate(&row, now)? {
                tokio::time::sleep(RATE_PAUSE).await;
            } else if self.store.advance(row.id, Delivery::Queued, Delivery::Claimed, None, now)? {
                match row.channel {
                    Some(_) => self.post(&row).await?,
                    None => self.mail(&row, &mut connection).await?,
                }
            }
        }
        if let Some(connection) = connection {
            connection.close().await;
        }
        report::queue_due(self.config, self.store)
    }

    /// Only mailed issues wait for the rate, and a rate of 0 is no limit.
    fn would_exceed_rate(&self, row: &OutboxRow, now: DateTime<Utc>) -> Result<bool> {
        let per_minute = self.config.mail.as_ref().map_or(0, Mail::rate);
        if per_minute == 0 || row.draft.is_none() || row.channel.is_some() {
            return Ok(false);
        }
        Ok(self.store.mails_since(now - Duration::minutes(1), now)? >= per_minute)
    }

    /// Fails if this process lacks a secret that sending the row takes.
    fn check_secrets(&self, row: &OutboxRow, is_logged_in: bool) -> Result<()> {
        if row.channel.is_some() {
            if let Some(channel) = self.channel_of(row) {
                channel.check_secrets()?;
            }
            return Ok(());
        }
        match &self.config.mail {
            Some(mail) if !is_logged_in => Login::check_secrets(mail, self.store),
            _ => Ok(()),
        }
    }

    /// Leaves the row's channel alone for this round. Another process may have the secret, so it is no try.
    fn pass_over(&self, row: &OutboxRow, why: String) -> Result<()> {
        if row.channel.is_some() && row.detail.as_ref() != Some(&why) {
            self.advance(row, Delivery::Queued, Delivery::Queued, Some(&why))?;
        }
        self.passed_over.borrow_mut().push(row.channel.clone());
        self.missing_secrets.borrow_mut().push(why);
        Ok(())
    }
}
