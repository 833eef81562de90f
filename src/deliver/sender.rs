//! The state of one round of sending, and how it records what happened to a row.

use std::cell::{Cell, RefCell};

use anyhow::Result;
use chrono::{DateTime, Duration, Utc};

use crate::{
    clock,
    config::Config,
    model::{
        fault::FaultKind,
        letter::Refusal,
        outbox::{Delivery, OutboxRow, Stopped, Subscriber},
    },
    store::Store,
};

/// How long an issue is tried, from its approval.
const DAYS_FOR_AN_ISSUE: i64 = 3;
/// A notice is tried far longer, as it may be how the owner learns of an outage.
const DAYS_FOR_A_NOTICE: i64 = 30;
/// The wait after a refusal doubles, from the first of these to the second.
const SHORTEST_BACKOFF: Duration = Duration::minutes(1);
const LONGEST_BACKOFF: Duration = Duration::hours(4);
/// From this many earlier tries on, a passing refusal of a notice shows that the way to the owner is broken.
const TRIES_BEFORE_BROKEN: u32 = 2;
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
    /// How many mails have met a limit since the last one that did not.
    pub limits_in_a_row: Cell<u32>,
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
        self.store.advance(row.id, from, to, detail, clock::now())?;
        Ok(())
    }

    /// Ends the fault of the way by which a notice has arrived, and sends what that fault cost.
    pub(super) fn note_owner_reached(&self, notice: &OutboxRow) -> Result<()> {
        if self.store.end_fault(fault_of_way(notice), "")? {
            self.store.resend_notices(notice.channel.is_some(), clock::now())?;
        }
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
        let now = clock::now();
        let said = refusal.said();
        if row.draft.is_none() && shows_broken_way(row, refusal) {
            self.store.note_fault(fault_of_way(row), "", said)?;
        }
        let backoff = (SHORTEST_BACKOFF * 2_i32.pow(row.attempts.min(16))).min(LONGEST_BACKOFF);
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
            Refusal::Later(_) | Refusal::Limit(_) | Refusal::Dropped(_) => {
                self.put_off(row, reached, now + backoff, said)
            }
            // The first time the service is taken at its word, and after that the waits grow.
            Refusal::Wait(_, asked) => {
                let at_least = if row.attempts == 0 { now } else { now + backoff };
                let until = at_least.max(now + LONGEST_WAIT.min(*asked) + Duration::seconds(1));
                self.put_off(row, reached, until, said)
            }
            Refusal::AllLater(_) => self.hold_all_mail(row, reached, said),
        }
    }

    /// Queues the row for another try, or fails it if its time is over. It is never failed at its first refusal,
    /// which may come late because the service was off.
    fn put_off(&self, row: &OutboxRow, reached: Delivery, until: DateTime<Utc>, said: &str) -> Result<()> {
        let days = if row.draft.is_some() { DAYS_FOR_AN_ISSUE } else { DAYS_FOR_A_NOTICE };
        if row.detail.is_some() && clock::now() >= row.since + Duration::days(days) {
            return self.advance(row, reached, Delivery::Failed, Some(&given_up(days, said)));
        }
        self.store.put_off(row.id, until, said)
    }

    /// The wait is as long as the outage has been, so that it doubles whichever row is tried.
    fn hold_all_mail(&self, row: &OutboxRow, reached: Delivery, said: &str) -> Result<()> {
        let now = clock::now();
        if self.store.open_fault(FaultKind::MailServer, "")?.is_some() {
            tracing::warn!("Mail still cannot be sent: {said}");
        }
        self.store.note_fault(FaultKind::MailServer, "", said)?;
        let since = self.store.open_fault(FaultKind::MailServer, "")?.map_or(now, |fault| fault.since);
        let until = now + (now - since).clamp(SHORTEST_BACKOFF, LONGEST_BACKOFF);
        self.passed_over.borrow_mut().push(None);
        let too_old = now - Duration::days(DAYS_FOR_AN_ISSUE);
        self.store.give_up_issues_before(too_old, &given_up(DAYS_FOR_AN_ISSUE, said))?;
        self.put_off(row, reached, until, said)?;
        self.store.hold_mail(until, said)
    }
}

fn fault_of_way(notice: &OutboxRow) -> FaultKind {
    if notice.channel.is_some() { FaultKind::OwnerChannel } else { FaultKind::OwnerMail }
}

/// Whether a notice that met this refusal will not reach the owner soon.
fn shows_broken_way(notice: &OutboxRow, refusal: &Refusal) -> bool {
    match refusal {
        Refusal::AllLater(_) => false,
        Refusal::BadMailbox(_) | Refusal::Never(_) | Refusal::Unknown(_) => true,
        Refusal::Later(_) | Refusal::Limit(_) | Refusal::Wait(..) | Refusal::Dropped(_) => {
            notice.attempts >= TRIES_BEFORE_BROKEN
        }
    }
}

fn given_up(days: i64, said: &str) -> String {
    format!("given up after {days} days: {said}")
}
