//! How the service stands, for `briefd status`, the page and the health route.

use anyhow::Result;
use chrono::{DateTime, Utc};
use chrono_tz::Tz;
use serde::Serialize;

use super::health;
use crate::{
    config::{Briefing, Config, Source},
    model::{
        fault::{FaultKind, ServiceFault},
        outbox::OutboxRow,
        time::month_start,
    },
    render::{faults, local_time},
    store::Store,
};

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
pub struct FaultStatus {
    pub kind: FaultKind,
    pub subject: String,
    pub what: String,
    pub detail: String,
    pub since: DateTime<Utc>,
    pub remedy: &'static str,
}

#[derive(Serialize)]
pub struct Status {
    /// What the owner must mend, in words.
    pub faults: Vec<String>,
    /// The same faults, in parts.
    pub open_faults: Vec<FaultStatus>,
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
        let open = health::open_faults(config, store)?;
        let described = |fault| faults::described(fault, config.language(), config.timezone);
        Ok(Self {
            faults: open.iter().map(described).collect(),
            open_faults: open.iter().map(|fault| fault_status(fault, config)).collect(),
            briefings: briefings.collect::<Result<_>>()?,
            sources: sources.collect::<Result<_>>()?,
            outbox,
            spent_this_month: store.spent_since(month_start(now, config.timezone))?,
        })
    }
}

fn fault_status(fault: &ServiceFault, config: &Config) -> FaultStatus {
    FaultStatus {
        kind: fault.kind,
        subject: fault.subject.clone(),
        what: faults::headline(fault, config.language()),
        detail: fault.detail.clone(),
        since: fault.since,
        remedy: faults::remedy(fault.kind, config.language()),
    }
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
