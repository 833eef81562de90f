//! The sending loop: claim a row, send it, record what happened.

use std::cell::RefCell;

use anyhow::Result;
use chrono::{Duration, Utc};

use super::report;
use crate::{
    clients::{chat::Endpoint, mail::Login},
    config::{Config, Mail},
    model::{
        letter::Refusal,
        outbox::{Delivery, OutboxRow, Stopped, Subscriber},
    },
    store::Store,
};

/// With waits that double from a minute to four hours, this is about three days.
const MOST_ATTEMPTS: u32 = 26;
/// The store takes a wait of more than a day for the work of a wrong clock.
const LONGEST_WAIT: std::time::Duration = std::time::Duration::from_secs(23 * 3600);

pub struct Sender<'a> {
    pub config: &'a Config,
    pub store: &'a Store,
    pub goes_on: &'a dyn Fn() -> bool,
    /// The channels, and as None the mail, that are not tried again in this round.
    pub passed_over: RefCell<Vec<Option<String>>>,
    /// Why some of those cannot be used by this process.
    pub missing_secrets: RefCell<Vec<String>>,
}

impl Sender<'_> {
    /// Sends due rows until none is left, the mails over one SMTP connection. Several of these may run at once.
    pub async fn work(&self) -> Result<()> {
        let mut connection = None;
        while (self.goes_on)() {
            report::queue_due(self.config, self.store)?;
            let now = Utc::now();
            let Some(row) = self.store.next_due(now, &self.passed_over.borrow())? else { break };
            let rate = self
                .config
                .mail
                .as_ref()
                .filter(|_| row.draft.is_some() && row.channel.is_none())
                .map_or(0, Mail::rate);
            if let Err(missing) = self.check_secrets(&row, connection.is_some()) {
                self.leave(&row, format!("{missing:#}"))?;
            } else if rate > 0 && self.store.mails_since(now - Duration::seconds(60), now)? >= rate {
                tokio::time::sleep(std::time::Duration::from_secs(1)).await;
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

    fn check_secrets(&self, row: &OutboxRow, is_logged_in: bool) -> Result<()> {
        match row.channel {
            Some(_) => {
                self.channel_of(row).map_or(Ok(()), |channel| Endpoint::for_channel(channel).map(drop))
            }
            None if is_logged_in => Ok(()),
            None => self.config.mail.as_ref().map_or(Ok(()), Login::check_secrets),
        }
    }

    /// Another process may have the secret, so this does not count as a try.
    fn leave(&self, row: &OutboxRow, why: String) -> Result<()> {
        if row.channel.is_some() && row.detail.as_ref() != Some(&why) {
            self.set(row, Delivery::Queued, Delivery::Queued, Some(&why))?;
        }
        self.passed_over.borrow_mut().push(row.channel.clone());
        self.missing_secrets.borrow_mut().push(why);
        Ok(())
    }

    pub(super) fn set(
        &self,
        row: &OutboxRow,
        from: Delivery,
        to: Delivery,
        detail: Option<&str>,
    ) -> Result<()> {
        self.store.advance(row.id, from, to, detail, Utc::now()).map(drop)
    }

    pub(super) fn record(
        &self,
        row: &OutboxRow,
        reached: Delivery,
        refusal: &Refusal,
        subscriber: Option<&Subscriber>,
    ) -> Result<()> {
        let (now, said) = (Utc::now(), refusal.said());
        let until = now + Duration::minutes((1 << row.attempts.min(8)).min(240));
        match refusal {
            Refusal::Never(_) => self.set(row, reached, Delivery::Failed, Some(said)),
            Refusal::Unknown(_) => self.set(row, reached, Delivery::Unknown, Some(said)),
            Refusal::BadMailbox(_) => {
                self.set(row, reached, Delivery::Failed, Some(&format!("{said}; the address is suspended")))?;
                subscriber
                    .map_or(Ok(()), |subscriber| self.store.set_stopped(subscriber, Some(Stopped::Suspended)))
            }
            _ if row.attempts + 1 >= MOST_ATTEMPTS => self.set(
                row,
                reached,
                Delivery::Failed,
                Some(&format!("given up after {MOST_ATTEMPTS} tries: {said}")),
            ),
            Refusal::Later(_) | Refusal::Dropped(_) => self.store.put_off(row.id, until, said),
            // The first time the service is taken at its word, and after that the waits grow.
            Refusal::Wait(_, asked) => {
                let at_least = if row.attempts == 0 { now } else { until };
                self.store.put_off(
                    row.id,
                    at_least.max(now + LONGEST_WAIT.min(*asked) + Duration::seconds(1)),
                    said,
                )
            }
            Refusal::AllLater(_) => {
                tracing::warn!("Mail cannot be sent for now: {said}");
                self.passed_over.borrow_mut().push(None);
                self.store.put_off(row.id, until, said)?;
                self.store.hold_mail(until, said)
            }
        }
    }
}
