//! The state of one round of sending, and how it records what happened to a row.

use std::cell::RefCell;

use anyhow::Result;
use chrono::{Duration, Utc};

use crate::{
    config::Config,
    model::{
        letter::Refusal,
        outbox::{Delivery, OutboxRow, Stopped, Subscriber},
    },
    store::Store,
};

/// With waits that double from a minute to four hours, this is about three days.
const MOST_ATTEMPTS: u32 = 26;
/// The wait after a refusal doubles up to this many minutes.
const LONGEST_BACKOFF_MINUTES: i64 = 240;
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
    /// Moves the row to another state, unless it has left `from` in the meantime.
    pub(super) fn advance(
        &self,
        row: &OutboxRow,
        from: Delivery,
        to: Delivery,
        detail: Option<&str>,
    ) -> Result<()> {
        self.store.advance(row.id, from, to, detail, Utc::now())?;
        Ok(())
    }

    /// Fails a row that was refused in the state `reached`, or puts it off.
    pub(super) fn record_refusal(
        &self,
        row: &OutboxRow,
        reached: Delivery,
        refusal: &Refusal,
        subscriber: Option<&Subscriber>,
    ) -> Result<()> {
        let now = Utc::now();
        let said = refusal.said();
        let until = now + Duration::minutes(2_i64.saturating_pow(row.attempts).min(LONGEST_BACKOFF_MINUTES));
        match refusal {
            Refusal::Never(_) => self.advance(row, reached, Delivery::Failed, Some(said)),
            Refusal::Unknown(_) => self.advance(row, reached, Delivery::Unknown, Some(said)),
            Refusal::BadMailbox(_) => {
                let detail = format!("{said}; the address is suspended");
                self.advance(row, reached, Delivery::Failed, Some(&detail))?;
                if let Some(subscriber) = subscriber {
                    self.store.set_stopped(subscriber, Some(Stopped::Suspended))?;
                }
                Ok(())
            }
            _ if row.attempts + 1 >= MOST_ATTEMPTS => self.advance(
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
