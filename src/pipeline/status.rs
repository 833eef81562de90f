//! How the service stands, for `briefd status`, the page and the health route.

use anyhow::Result;
use chrono::{DateTime, Utc};
use serde::Serialize;

use crate::{
    config::{Briefing, Config, Source},
    domain::time::month_start,
    store::{OutboxRow, SlotState, Store},
};

/// Marks under which the service keeps a fault that lasts, or null.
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

pub fn local_time(instant: DateTime<Utc>, config: &Config) -> String {
    instant.with_timezone(&config.timezone).format("%a %Y-%m-%d %H:%M %Z").to_string()
}

impl Status {
    pub fn of(config: &Config, store: &Store, now: DateTime<Utc>) -> Result<Self> {
        let mut faults: Vec<String> = Vec::new();
        for mark in [CONFIG_FAULT, MAILBOX_FAULT] {
            faults.extend(store.mark::<Option<String>>(mark)?.flatten());
        }
        let outbox = store.open_outbox()?;
        let held =
            outbox.iter().find(|row| row.state.is_waiting() && row.attempts >= 2 && row.draft.is_none());
        faults.extend(held.map(|row| {
            let way = if row.channel.is_some() { "Chat" } else { "Mail" };
            format!("{way} to the owner does not get through: {}", row.detail.as_deref().unwrap_or_default())
        }));
        let mut of_briefing = |briefing: &Briefing| -> Result<BriefingStatus> {
            let (name, schedule) = (briefing.name.clone(), briefing.schedule());
            let last_slot = schedule.as_ref().and_then(|schedule| schedule.latest(now, config.timezone));
            let last_run = store.last_run(&name)?;
            let has_failed = last_slot
                .map(|slot| store.slot(&name, slot))
                .transpose()?
                .flatten()
                .is_some_and(|slot| slot.state == SlotState::Failed);
            let was_made_up = last_run.as_ref().is_some_and(|(_, at, outcome)| {
                Some(*at) >= last_slot && !matches!(&**outcome, "failed" | "interrupted")
            });
            faults.extend(
                (has_failed && !was_made_up)
                    .then(|| format!("The last scheduled run of {name} failed; `briefd run` tries again")),
            );
            Ok(BriefingStatus {
                last_run: last_run.map(|(run, at, outcome)| LastRun {
                    run: run.to_string(),
                    at: local_time(at, config),
                    outcome,
                }),
                next_run: schedule
                    .and_then(|schedule| schedule.next_after(now, config.timezone))
                    .map(|slot| local_time(slot, config)),
                waiting_draft: store.open_draft(&name)?.map(|open| format!("{}@{}", open.id, open.number)),
                name,
            })
        };
        let briefings = config.briefings.iter().map(&mut of_briefing).collect::<Result<_>>()?;
        let of_source = |source: &Source| {
            let last_read = store.last_good_poll(source)?.map(|at| local_time(at, config));
            Ok(SourceStatus { name: source.name.clone(), last_read, error: store.last_poll_error(source)? })
        };
        let sources = config.sources.iter().map(of_source).collect::<Result<_>>()?;
        Ok(Self {
            faults,
            briefings,
            sources,
            outbox,
            spent_this_month: store.spent_since(month_start(now, config.timezone))?,
        })
    }
}
