//! Signs that a source which answers is still not giving all its news.

use anyhow::Result;
use chrono::{DateTime, Duration, Utc};
use chrono_tz::Tz;

use super::source_state::SourceState;
use crate::{config::Source, model::item::Posting, store::Store};

const LOOK_BACK: Duration = Duration::days(7);
/// With fewer items, nothing is usual.
const LEAST_ITEMS: usize = 5;

pub fn silence(postings: &[Posting], now: DateTime<Utc>) -> Option<String> {
    let dates = postings.iter().filter_map(|posting| posting.published.or(posting.updated));
    let mut times: Vec<DateTime<Utc>> = dates.map(|date| date.latest(Tz::UTC)).collect();
    times.sort();
    let longest_gap =
        times.windows(2).map(|pair| pair[1] - pair[0]).max().filter(|_| times.len() >= LEAST_ITEMS)?;
    let quiet = now - *times.last()?;
    (quiet > LOOK_BACK * 2 && quiet > longest_gap * 3).then(|| {
        format!("it has been silent for {} days, far longer than usual; it may have moved", quiet.num_days())
    })
}

/// No item is left from the last poll, so some may have come and gone between the two.
pub fn has_turned_over(
    source: &Source,
    postings: &[Posting],
    before: &SourceState,
    store: &Store,
) -> Result<bool> {
    let keys: Vec<String> = postings.iter().map(Posting::key).collect();
    Ok(postings.len().min(before.items) >= LEAST_ITEMS && !store.knows_any(source, &keys)?)
}

/// What the source may have lost in the last week.
pub fn gaps(
    source: &Source,
    known: &SourceState,
    store: &Store,
    now: DateTime<Utc>,
    zone: Tz,
) -> Result<Vec<String>> {
    let shown = |time: DateTime<Utc>| time.with_timezone(&zone).format("%-d %b %H:%M").to_string();
    let failures = store.failed_polls(source, now - LOOK_BACK)?;
    let outage =
        failures.first().zip(failures.last()).filter(|_| failures.len() > 1).map(|(&first, &last)| {
            format!(
                "{} polls failed between {} and {}, so items from then may be missing",
                failures.len(),
                shown(first),
                shown(last)
            )
        });
    let turnover = known.turned_over.filter(|&at| now - at < LOOK_BACK).map(|at| {
        format!(
            "all its items had changed by the poll of {}, so some may be missing; collect more often",
            shown(at)
        )
    });
    Ok(outage.into_iter().chain(turnover).collect())
}
