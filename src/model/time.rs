//! The window that a publication date must fall in.

use chrono::{DateTime, Datelike, Duration, NaiveDate, Utc};
use chrono_tz::Tz;
use serde::{Deserialize, Serialize};

use crate::text::published::Published;

/// How far back items are merged, so that a retelling meets its original.
pub const MERGE_DAYS: i64 = 30;
/// However long the window is, merging reaches at least this far back before it.
const MERGE_MARGIN_DAYS: i64 = 7;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Window {
    pub from: DateTime<Utc>,
    pub to: DateTime<Utc>,
    pub zone: Tz,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timing {
    Old,
    Inside,
    Future,
    Undated,
}

impl Window {
    pub fn ending(to: DateTime<Utc>, days: u32, zone: Tz) -> Self {
        Self { from: to - Duration::days(days.into()), to, zone }
    }

    /// A date with no time is inside if any of that day is.
    pub fn timing(&self, published: Option<Published>) -> Timing {
        match published {
            None => Timing::Undated,
            Some(date) if date.earliest(self.zone) > self.to => Timing::Future,
            Some(date) if date.latest(self.zone) < self.from => Timing::Old,
            Some(_) => Timing::Inside,
        }
    }

    /// The start of the period whose items are merged.
    pub fn merge_from(&self) -> DateTime<Utc> {
        (self.to - Duration::days(MERGE_DAYS)).min(self.from - Duration::days(MERGE_MARGIN_DAYS))
    }

    pub fn today(&self) -> NaiveDate {
        self.to.with_timezone(&self.zone).date_naive()
    }
}

/// The first instant of the month that `now` is in.
pub fn month_start(now: DateTime<Utc>, zone: Tz) -> DateTime<Utc> {
    let today = Published::At(now).day(zone);
    Published::Day(today.with_day(1).unwrap_or(today)).earliest(zone)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_day_is_inside_if_any_of_it_is() {
        let window = Window::ending("2026-06-15T09:00:00Z".parse().unwrap(), 7, Tz::UTC);
        for (date, timing) in [
            ("2026-06-07", Timing::Old),
            ("2026-06-08", Timing::Inside),
            ("2026-06-08T08:59:59Z", Timing::Old),
            ("2026-06-15", Timing::Inside),
            ("2026-06-15T09:00:01Z", Timing::Future),
            ("2026-06-16", Timing::Future),
        ] {
            assert_eq!(window.timing(Some(date.parse().unwrap())), timing, "{date}");
        }
    }
}
