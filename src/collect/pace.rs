//! How often a feed publishes.

use chrono::{DateTime, Duration, Utc};
use chrono_tz::Tz;
use serde::{Deserialize, Serialize};

use crate::model::item::Posting;

/// Fewer items do not show what is usual for a feed.
pub const LEAST_ITEMS: usize = 5;
/// A shorter silence is never reported, however busy the feed was.
const LEAST_SILENCE: Duration = Duration::days(14);
/// A silence is unusual when it is this many times the longest gap between the feed's items.
const UNUSUAL_SILENCE_FACTOR: i32 = 3;

/// When a feed last published, and from when its silence would be far longer than usual.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Pace {
    newest: DateTime<Utc>,
    quiet_from: DateTime<Utc>,
}

impl Pace {
    pub fn measure(postings: &[Posting]) -> Option<Self> {
        let dates = postings.iter().filter_map(|posting| posting.published.or(posting.updated));
        let mut times: Vec<DateTime<Utc>> = dates.map(|date| date.latest(Tz::UTC)).collect();
        if times.len() < LEAST_ITEMS {
            return None;
        }
        times.sort();
        let longest_gap = times.windows(2).map(|pair| pair[1] - pair[0]).max()?;
        let newest = *times.last()?;
        Some(Self { newest, quiet_from: newest + LEAST_SILENCE.max(longest_gap * UNUSUAL_SILENCE_FACTOR) })
    }

    pub fn quiet_days(self, now: DateTime<Utc>) -> Option<i64> {
        (now > self.quiet_from).then(|| (now - self.newest).num_days())
    }
}
