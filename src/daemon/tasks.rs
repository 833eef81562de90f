//! The service's loops: the briefings, the outbox and the mailbox. Each waits for the timetable to fire it.

use std::time::Duration;

use anyhow::Result;
use chrono::Utc;

use super::{
    Daemon,
    slots::{self, Due},
    systemd::Deadline,
};
use crate::{
    clients::mail::Login,
    config::{Briefing, Config},
    deliver::{self, Left},
    inbox,
    model::{review::Offer, schedule::SlotState},
    notify::{notices, tell_owner},
    ops::status::MAILBOX_FAULT,
    review::{Change, reminders},
    store::Store,
    worker::{Ending, WorkerJob, time_allowed},
};

/// Longer than all the timeouts of one mail together.
const STEP_TIME: Duration = Duration::from_mins(10);
/// A look into the mailbox waits on the server in about this many steps.
const MAILBOX_STEPS: u32 = 6;
/// Mail servers drop a connection now and then; only a fault that lasts is the owner's business.
const MAILBOX_FAILURES_TOLERATED: u32 = 10;
/// Providers lock an account that keeps failing to log in, so the pause doubles this often, up to an hour.
const MOST_DOUBLINGS: u32 = 5;
const LONGEST_MAILBOX_PAUSE: Duration = Duration::from_hours(1);

enum BriefingTask {
    Draft,
    Remind,
    Collect,
}

impl Daemon {
    /// Drafts, reminds and collects, one at a time, so that there is one child at most.
    pub(super) async fn keep_briefings(&self, deadline: &Deadline) {
        let mut store = None;
        let mut last_wake = None;
        loop {
            deadline.expect_within(STEP_TIME);
            let task = tokio::select! {
                biased;
                () = self.triggers.drafts.notified() => BriefingTask::Draft,
                () = self.triggers.reminders.notified() => BriefingTask::Remind,
                () = self.triggers.collection.notified() => BriefingTask::Collect,
            };
            self.round(&mut store, async |config, store| {
                let now = Utc::now();
                if last_wake.replace(now).is_none_or(|last| last > now) {
                    slots::forget_wrong_clock(store, now)?;
                }
                match task {
                    BriefingTask::Draft => self.draft_what_is_due(deadline, config, store).await,
                    BriefingTask::Remind => reminders::send_due(config, store, now),
                    BriefingTask::Collect => self.collect(deadline, config).await,
                }
            })
            .await;
        }
    }

    async fn draft_what_is_due(&self, deadline: &Deadline, config: &Config, store: &Store) -> Result<()> {
        for briefing in &config.briefings {
            if let Some(due) = slots::due(store, briefing, config.timezone, Utc::now())? {
                deadline.expect_within(time_allowed(config) + STEP_TIME);
                self.fill_slot(briefing, due, config, store).await?;
            }
        }
        Ok(())
    }

    /// The child commits the slot with its draft, so the store says whether it worked.
    async fn fill_slot(&self, briefing: &Briefing, due: Due, config: &Config, store: &Store) -> Result<()> {
        let name = &briefing.name;
        tracing::info!("Running {name} for {}", due.slot.with_timezone(&config.timezone));
        let job =
            WorkerJob::ScheduledRun { briefing: name.clone(), slot: due.slot, words_only: due.words_only };
        let ending = self.worker.run(job, config).await?;
        self.triggers.outbox.notify_one();
        let why = ending.failure().unwrap_or("it stored no draft");
        if store.slot(name, due.slot)?.is_some_and(|slot| slot.state == SlotState::Done) {
            if ending.failure().is_some() {
                tracing::warn!("The draft of {name} was stored, but then {why}");
            }
            return Ok(());
        }
        tracing::error!("The run of {name} failed: {why}");
        store.atomically(|| {
            let is_given_up =
                slots::record_failure(store, name, due, matches!(ending, Ending::Killed), Utc::now())?;
            if is_given_up {
                tell_owner(&notices::run_failed(briefing, why), config, store)?;
            }
            Ok(())
        })
    }

    async fn collect(&self, deadline: &Deadline, config: &Config) -> Result<()> {
        deadline.expect_within(time_allowed(config) + STEP_TIME);
        if let Some(why) = self.worker.run(WorkerJob::Collect, config).await?.failure() {
            tracing::error!("The sources were not collected: {why}");
        }
        Ok(())
    }

    /// Ends once the service is stopping.
    pub(super) async fn keep_sending(&self, deadline: &Deadline) {
        let mut store = None;
        let mut last_logged = String::new();
        let goes_on = || {
            deadline.expect_within(STEP_TIME);
            !self.is_stopping.get()
        };
        while goes_on() {
            self.round(&mut store, async |config, store| {
                let Some(Left::NoSecrets(why)) = deliver::drain(config, store, &goes_on).await? else {
                    return Ok(());
                };
                if why != last_logged {
                    tracing::error!("Not everything can be sent: {why}");
                    last_logged = why;
                }
                match config.mail.as_ref().map(Login::check_secrets) {
                    Some(Err(missing)) => {
                        deliver::report::mail_is_broken(config, store, &format!("{missing:#}"))
                    }
                    _ => Ok(()),
                }
            })
            .await;
            self.triggers.outbox.notified().await;
        }
    }

    pub(super) async fn keep_reading(&self, deadline: &Deadline) {
        let mut store = None;
        let mut failures = 0;
        loop {
            // Without a mailbox this is never fired. The other loops show whether the timetable works.
            deadline.lift();
            self.triggers.mailbox.notified().await;
            let config = self.config();
            let Some(mail) = &config.mail else { continue };
            let Some(imap) = &mail.imap else { continue };
            deadline.expect_within(time_allowed(&config) + MAILBOX_STEPS * STEP_TIME);
            self.round(&mut store, async |config, store| {
                let make_change = async |offer: &Offer, change: &Change| {
                    self.worker.change(offer.draft, offer.revision, change, config).await
                };
                let read = inbox::read(mail, imap, config, store, make_change).await;
                failures = if read.is_ok() { 0 } else { failures + 1 };
                self.triggers.outbox.notify_one();
                record_mailbox_state(read, failures, config, store)
            })
            .await;
            if failures > 0 {
                let pause =
                    LONGEST_MAILBOX_PAUSE.min(imap.poll_interval() * 2_u32.pow(failures.min(MOST_DOUBLINGS)));
                deadline.expect_within(pause + STEP_TIME);
                tokio::time::sleep(pause).await;
            }
        }
    }
}

/// Keeps a fault that lasts for `status`, and tells the owner of it once.
fn record_mailbox_state(read: Result<()>, failures: u32, config: &Config, store: &Store) -> Result<()> {
    let is_known = store.value::<Option<String>>(MAILBOX_FAULT)?.flatten().is_some();
    match read {
        Ok(()) if is_known => store.set_value(MAILBOX_FAULT, &None::<String>),
        Ok(()) => Ok(()),
        Err(error) => {
            let fault = format!("Replies cannot be read: {error:#}");
            tracing::error!("{fault}");
            if is_known || failures < MAILBOX_FAILURES_TOLERATED {
                return Ok(());
            }
            store.set_value(MAILBOX_FAULT, &fault)?;
            tell_owner(&notices::mailbox_is_unreadable(&fault), config, store)
        }
    }
}
