//! Signs that a source which answers is still not giving all its news.

use anyhow::Result;
use chrono::{DateTime, Duration, Utc};
use chrono_tz::Tz;

use super::{formats::aggregators, pace::LEAST_ITEMS, source_state::SourceState};
use crate::{clients::http::BadStatus, config::Source, model::item::Posting, store::Store};

/// Faults are reported for as long as a weekly briefing can be missing items through them.
const LOOK_BACK: Duration = Duration::days(7);

/// The error of an address that answers, and has no feed to give.
#[derive(Debug)]
pub struct NoFeed(pub &'static str);

impl std::fmt::Display for NoFeed {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.0)
    }
}

impl std::error::Error for NoFeed {}

/// Whether trying again is of no use.
pub fn is_dead(error: &anyhow::Error) -> bool {
    error.is::<NoFeed>() || error.downcast_ref().is_some_and(|status: &BadStatus| status.is_gone())
}

/// What is wrong with a source, as its last poll left it.
pub enum Trouble {
    Dead,
    Failing,
    Quiet { days: i64 },
}

pub fn trouble(source: &Source, store: &Store, now: DateTime<Utc>) -> Result<Option<Trouble>> {
    let state = SourceState::load(source, store)?;
    Ok(match state.failures {
        0 => state.pace.and_then(|pace| pace.quiet_days(now)).map(|days| Trouble::Quiet { days }),
        _ if state.is_dead => Some(Trouble::Dead),
        _ => Some(Trouble::Failing),
    })
}

/// Whether no item is left from the last poll, so that some may have come and gone between the two.
pub fn has_turned_over(
    source: &Source,
    postings: &[Posting],
    before: &SourceState,
    store: &Store,
) -> Result<bool> {
    // arXiv's feed holds one day's papers, so it changes whole every day.
    let always_does = source.address().is_some_and(|address| aggregators::is_arxiv(&address));
    if always_does || postings.len() < LEAST_ITEMS || before.items < LEAST_ITEMS {
        return Ok(false);
    }
    let keys: Vec<String> = postings.iter().map(Posting::key).collect();
    Ok(!store.knows_any(source, &keys)?)
}

/// Warnings about what the source may have lost in the last week.
pub fn gaps(
    source: &Source,
    state: &SourceState,
    store: &Store,
    now: DateTime<Utc>,
    zone: Tz,
) -> Result<Vec<String>> {
    let shown = |time: DateTime<Utc>| time.with_timezone(&zone).format("%-d %b %H:%M").to_string();
    let mut warnings = Vec::new();
    if let Some(days) = state.pace.and_then(|pace| pace.quiet_days(now)) {
        warnings
            .push(format!("it has been silent for {days} days, far longer than usual; it may have moved"));
    }
    let failures = store.failed_polls(source, now - LOOK_BACK)?;
    if let [first, .., last] = failures[..] {
        warnings.push(format!(
            "{} polls failed between {} and {}, so items from then may be missing",
            failures.len(),
            shown(first),
            shown(last)
        ));
    }
    if let Some(at) = state.turned_over
        && now - at < LOOK_BACK
    {
        warnings.push(format!(
            "all its items had changed by the poll of {}, so some may be missing; collect more often",
            shown(at)
        ));
    }
    Ok(warnings)
}
