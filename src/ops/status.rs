//! How the service stands, for `briefd status`, the page and the health route.

use anyhow::Result;
use chrono::{DateTime, Utc};
use chrono_tz::Tz;
use serde::Serialize;

use crate::{
    config::{Briefing, Config, Source},
    model::{outbox::OutboxRow, schedule::SlotState, time::month_start},
    render::local_time,
    store::Store,
};

/// The names of the stored values in which the service keeps a fault that lasts, or null.
pub const CONFIG_FAULT: &str = "config fault";
pub const MAILBOX_FAULT: &str = "mailbox fault";

#[derive(Serialize)]
pub struct BriefingStatus {
    pub name: String,
    pub last_run: Option<LastRun>,
    pub next_run: Option<String>,
    /// As `ID@REV`.
    pub waiting_draft: Option<String>,
}

#[derive(Serialize)]
pub struct LastRun {
    pub run: String,
    pub at: String,
    pub outcome: String,
}

#[derive(Serialize)]
pub struct SourceStatus {
    pub name: String,
    pub last_read: Option<String>,
    pub error: Option<String>,
}

#[derive(Serialize)]
pub struct Status {
    /// What the owner must mend.
    pub faults: Vec<String>,
    pub briefings: Vec<BriefingStatus>,
    pub sources: Vec<SourceStatus>,
    pub outbox: Vec<OutboxRow>,
    pub spent_this_month: f64,
}

impl Status {
    pub fn gather(config: &Config, store: &Store, now: DateTime<Utc>) -> Result<Self> {
        let outbox = store.open_outbox()?;
        let briefings =
            config.briefings.iter().map(|briefing| briefing_status(briefing, config.timezone, store, now));
        let sources = config.sources.iter().map(|source| source_status(source, config.timezone, store));
        Ok(Self {
            faults: faults(&outbox, config, store, now)?,
            briefings: briefings.collect::<Result<_>>()?,
            sources: sources.collect::<Result<_>>()?,
            outbox,
            spent_this_month: store.spent_since(month_start(now, config.timezone))?,
        })
    }
}

fn faults(outbox: &[OutboxRow], config: &Config, store: &Store, now: DateTime<Utc>) -> Result<Vec<String>> {
    /// One failed try is common, and passes.
    const TRIES_THAT_SHOW_A_FAULT: u32 = 2;
    let mut faults = Vec::new();
    for name in [CONFIG_FAULT, MAILBOX_FAULT] {
        faults.extend(store.value::<Option<String>>(name)?.flatten());
    }
    let mut waiting_notices = outbox.iter().filter(|row| row.draft.is_none() && row.state.is_waiting());
    if let Some(row) = waiting_notices.find(|row| row.attempts >= TRIES_THAT_SHOW_A_FAULT) {
        let way = if row.channel.is_some() { "Chat" } else { "Mail" };
        faults.push(format!(
            "{way} to the owner does not get through: {}",
            row.detail.as_deref().unwrap_or_default()
        ));
    }
    for briefing in &config.briefings {
        if has_missed_its_slot(briefing, config.timezone, store, now)? {
            faults.push(format!(
                "The last scheduled run of {} failed; `briefd run` tries again",
                briefing.name
            ));
        }
    }
    Ok(faults)
}

/// The last scheduled run was given up, and no run has made up for it.
fn has_missed_its_slot(briefing: &Briefing, zone: Tz, store: &Store, now: DateTime<Utc>) -> Result<bool> {
    let Some(time) = briefing.schedule().and_then(|schedule| schedule.latest(now, zone)) else {
        return Ok(false);
    };
    let has_failed = store.slot(&briefing.name, time)?.is_some_and(|slot| slot.state == SlotState::Failed);
    let was_made_up =
        store.last_run(&briefing.name)?.is_some_and(|run| run.window_to >= time && !run.has_failed);
    Ok(has_failed && !was_made_up)
}

fn briefing_status(
    briefing: &Briefing,
    zone: Tz,
    store: &Store,
    now: DateTime<Utc>,
) -> Result<BriefingStatus> {
    let last_run = store.last_run(&briefing.name)?.map(|run| LastRun {
        run: run.id.to_string(),
        at: local_time(run.window_to, zone),
        outcome: run.outcome,
    });
    let next_slot = briefing.schedule().and_then(|schedule| schedule.next_after(now, zone));
    Ok(BriefingStatus {
        name: briefing.name.clone(),
        last_run,
        next_run: next_slot.map(|slot| local_time(slot, zone)),
        waiting_draft: store.open_draft(&briefing.name)?.map(|open| open.name()),
    })
}

fn source_status(source: &Source, zone: Tz, store: &Store) -> Result<SourceStatus> {
    let last_read = store.last_good_poll(source)?.map(|at| local_time(at, zone));
    Ok(SourceStatus { name: source.name.clone(), last_read, error: store.last_poll_error(source)? })
}
