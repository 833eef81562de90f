//! The service's loops. Each waits for the timetable to fire it, and then does one round.

use std::{sync::Arc, time::Duration};

use tokio::sync::watch;

use super::{
    mailbox::MailboxReader,
    rounds::{Service, Task},
    systemd::Deadline,
    timetable::Triggers,
};
use crate::{
    config::{Config, Places},
    deliver,
    model::{fault::FaultKind, review::Offer},
    review::Change,
    store::Store,
    worker::{Worker, time_allowed},
};

/// Longer than all the timeouts of one mail together.
const STEP_TIME: Duration = Duration::from_mins(10);
/// A look into the mailbox waits on the server in about this many steps.
const MAILBOX_STEPS: u32 = 6;

pub struct Daemon {
    pub config: watch::Sender<Arc<Config>>,
    pub places: Places,
    pub service: Service<Worker>,
    /// Why the page is not served, although it should be.
    pub page_fault: Option<String>,
    pub triggers: Triggers,
    pub deadlines: Deadlines,
    pub is_stopping: watch::Sender<bool>,
}

#[derive(Default)]
pub struct Deadlines {
    briefings: Deadline,
    outbox: Deadline,
    mailbox: Deadline,
    watch: Deadline,
}

impl Deadlines {
    pub fn named(&self) -> [(&'static str, &Deadline); 4] {
        let Self { briefings, outbox, mailbox, watch } = self;
        [("the schedule", briefings), ("the outbox", outbox), ("the mailbox", mailbox), ("faults", watch)]
    }
}

impl Daemon {
    pub fn config(&self) -> Arc<Config> {
        self.config.borrow().clone()
    }

    pub async fn until_stopped(&self, work: impl Future<Output = ()>) {
        let mut is_stopping = self.is_stopping.subscribe();
        tokio::select! {
            () = work => {}
            _ = is_stopping.wait_for(|&is_stopping| is_stopping) => {}
        }
    }

    /// Drafts, reminds and collects, one at a time, so that there is one child at most.
    pub async fn keep_briefings(&self) {
        let deadline = &self.deadlines.briefings;
        let mut store = None;
        loop {
            deadline.expect_within(STEP_TIME);
            let task = tokio::select! {
                biased;
                () = self.triggers.drafts.notified() => Task::Drafting,
                () = self.triggers.reminders.notified() => Task::Reminding,
                () = self.triggers.collection.notified() => Task::Collecting,
            };
            let config = self.config();
            deadline.expect_within(time_allowed(&config) * config.briefings.len() as u32 + STEP_TIME);
            self.service.keep_briefings(task, &config, &mut store).await;
        }
    }

    /// Ends once the service is stopping.
    pub async fn keep_sending(&self) {
        let mut store = None;
        let goes_on = || {
            self.deadlines.outbox.expect_within(STEP_TIME);
            !*self.is_stopping.borrow()
        };
        while goes_on() {
            let config = self.config();
            // The watch records the secrets that are missing.
            let send = async |store: &Store| deliver::drain(&config, store, &goes_on).await.map(|_left| ());
            self.service.round(Task::Sending, &mut store, send).await;
            self.triggers.outbox.notified().await;
        }
    }

    pub async fn keep_reading(&self) {
        let deadline = &self.deadlines.mailbox;
        let mut store = None;
        let mut reader = MailboxReader::default();
        loop {
            // Without a mailbox this is never fired. The other loops show whether the timetable works.
            deadline.lift();
            self.triggers.mailbox.notified().await;
            let config = self.config();
            deadline.expect_within(time_allowed(&config) + MAILBOX_STEPS * STEP_TIME);
            let make_change = async |offer: &Offer, change: &Change| {
                self.service.jobs.change(offer.draft, offer.revision, change, &config).await
            };
            let read = async |store: &Store| reader.look(&config, store, &make_change).await;
            self.service.round(Task::Reading, &mut store, read).await;
            self.triggers.outbox.notify_one();
            let pause = reader.pause(&config);
            deadline.expect_within(pause + STEP_TIME);
            tokio::time::sleep(pause).await;
        }
    }

    pub async fn keep_watch(&self) {
        loop {
            self.deadlines.watch.expect_within(STEP_TIME);
            self.triggers.watch.notified().await;
            let of_page = |store: &Store| store.set_fault(FaultKind::Page, "", self.page_fault.as_deref());
            self.service.watch(&self.config(), of_page).await;
        }
    }
}
