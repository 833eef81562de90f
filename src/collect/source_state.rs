//! What is kept about a source from one poll to the next, and when it may be polled again.

use anyhow::Result;
use chrono::{DateTime, Duration, Utc};
use serde::{Deserialize, Serialize};

use super::pace::Pace;
use crate::{
    clients::{
        http::{AskedToWait, Validators},
        mail::imap::Cursor,
    },
    config::Source,
    store::Store,
};

/// No pause is longer, so that every source keeps being tried.
const LONGEST_PAUSE: Duration = Duration::hours(8);
/// Doubled for each failure in a row, this is the pause before a failing source is tried again.
const BASE_PAUSE: Duration = Duration::minutes(25);
/// Enough to pass [`LONGEST_PAUSE`]. Without a limit the doubling would overflow.
const MOST_DOUBLINGS: u32 = 5;

/// Stored as JSON.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SourceState {
    /// For a conditional request.
    pub validators: Validators,
    /// What the last full answer gave, which an unchanged one still holds.
    pub items: usize,
    pub warnings: Vec<String>,
    /// The address last gave a feed, so a web page in its place is an error page and not a listing.
    pub was_feed: bool,
    /// Failed polls in a row.
    pub failures: u32,
    /// The last of them found no feed at the address.
    pub is_dead: bool,
    pub pace: Option<Pace>,
    pub last_try: DateTime<Utc>,
    /// From `Retry-After`.
    pub asked_to_wait_until: Option<DateTime<Utc>>,
    /// The last poll that found none of the items seen before.
    pub turned_over: Option<DateTime<Utc>>,
    /// How far a mail folder has been read.
    pub mailbox: Cursor,
}

impl SourceState {
    pub fn load(source: &Source, store: &Store) -> Result<Self> {
        Ok(store.value(&store_key(source))?.unwrap_or_default())
    }

    pub fn save(&self, source: &Source, store: &Store) -> Result<()> {
        store.set_value(&store_key(source), self)
    }

    /// Notes a poll, with its error if it failed.
    pub fn record_try(&mut self, error: Option<&anyhow::Error>, now: DateTime<Utc>) {
        self.last_try = now;
        self.asked_to_wait_until = None;
        let Some(error) = error else {
            self.failures = 0;
            return;
        };
        self.failures += 1;
        if let Some(&AskedToWait(pause)) = error.downcast_ref() {
            self.asked_to_wait_until = Some(now + pause);
        }
    }

    /// Whether a pause that the site asked for still lasts. It is cut to [`LONGEST_PAUSE`].
    pub fn must_wait(&self, now: DateTime<Utc>) -> bool {
        let Some(asked) = self.asked_to_wait_until else { return false };
        let until = asked.min(self.last_try + LONGEST_PAUSE);
        (self.last_try..until).contains(&now)
    }

    /// Whether a poll between runs should skip the source. One that keeps failing is tried less and less
    /// often.
    pub fn is_resting(&self, now: DateTime<Utc>) -> bool {
        let pause = (BASE_PAUSE * (1 << self.failures.min(MOST_DOUBLINGS))).min(LONGEST_PAUSE);
        let is_backing_off = self.failures > 1 && (self.last_try..self.last_try + pause).contains(&now);
        self.must_wait(now) || is_backing_off
    }
}

fn store_key(source: &Source) -> String {
    format!("source {}", source.key())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pause_grows_with_the_failures_and_always_ends() {
        let rests = |failures, hours| {
            SourceState { failures, ..SourceState::default() }
                .is_resting(DateTime::UNIX_EPOCH + Duration::hours(hours))
        };
        assert_eq!(
            [rests(1, 0), rests(2, 1), rests(2, 2), rests(99, 7), rests(99, 8)],
            [false, true, false, true, false]
        );
    }
}
