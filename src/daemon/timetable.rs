//! Has the scheduler fire the service's tasks.
//!
//! The scheduler freezes a zone's offset, loses the ticks that it misses and lets runs of one job overlap. So it
//! fires at plain intervals, a firing only wakes the task's loop, and the store decides what is due.

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use chrono::Utc;
use tokio::sync::{Notify, watch};
use tokio_cron_scheduler::{Job, JobScheduler};

use crate::config::{Config, Imap};

/// These bound how long a scheduled time, a queued mail and a changed config wait.
const DRAFTS_EVERY: Duration = Duration::from_secs(5);
const OUTBOX_EVERY: Duration = Duration::from_secs(2);
const CONFIG_EVERY: Duration = Duration::from_secs(3);
/// Bounds how long a full disk or a missing secret goes unseen.
const WATCH_EVERY: Duration = Duration::from_secs(5);
/// Reminders are due after hours, so a minute is soon enough.
const REMINDERS_EVERY: Duration = Duration::from_mins(1);
const CLOCK_WATCHED_EVERY: Duration = Duration::from_secs(5);

/// One for each task. Firings that come while a task is at work count as one.
#[derive(Default)]
pub struct Triggers {
    pub drafts: Arc<Notify>,
    pub reminders: Arc<Notify>,
    pub collection: Arc<Notify>,
    pub outbox: Arc<Notify>,
    pub mailbox: Arc<Notify>,
    pub config: Arc<Notify>,
    pub watch: Arc<Notify>,
}

/// The intervals that the config sets. None for a task that has nothing to do.
#[derive(Clone, Copy, PartialEq)]
struct Intervals {
    collection: Option<Duration>,
    mailbox: Option<Duration>,
}

/// Fires each task at once, and then at its interval. Ends only if the scheduler fails.
pub async fn keep(triggers: &Triggers, mut config: watch::Receiver<Arc<Config>>) -> Result<()> {
    let scheduler = JobScheduler::new().await?;
    scheduler.start().await?;
    loop {
        let intervals = Intervals::set_by(&config.borrow_and_update());
        let timetable = [
            (&triggers.drafts, Some(DRAFTS_EVERY)),
            (&triggers.reminders, Some(REMINDERS_EVERY)),
            (&triggers.collection, intervals.collection),
            (&triggers.outbox, Some(OUTBOX_EVERY)),
            (&triggers.mailbox, intervals.mailbox),
            (&triggers.config, Some(CONFIG_EVERY)),
            (&triggers.watch, Some(WATCH_EVERY)),
        ];
        let mut jobs = Vec::new();
        for (trigger, interval) in timetable {
            let Some(interval) = interval else { continue };
            let trigger = Arc::clone(trigger);
            trigger.notify_one();
            jobs.push(scheduler.add(Job::new_repeated(interval, move |_, _| trigger.notify_one())?).await?);
        }
        tokio::select! {
            _ = config.wait_for(|config| Intervals::set_by(config) != intervals) => {}
            () = clock_goes_back() => tracing::warn!("The clock went back, so the timetable starts again"),
        }
        for job in &jobs {
            scheduler.remove(job).await?;
        }
    }
}

impl Intervals {
    fn set_by(config: &Config) -> Self {
        let is_scheduled = config.briefings.iter().any(|briefing| briefing.schedule.is_some());
        Self {
            collection: is_scheduled.then(|| Duration::from_mins(config.service.collect_minutes as u64)),
            mailbox: config.mail.as_ref().and_then(|mail| mail.imap.as_ref()).map(Imap::poll_interval),
        }
    }
}

/// The scheduler keeps each next firing as a time of day, so it would wait until the clock had caught up.
async fn clock_goes_back() {
    loop {
        let before = Utc::now();
        tokio::time::sleep(CLOCK_WATCHED_EVERY).await;
        if Utc::now() < before {
            return;
        }
    }
}
