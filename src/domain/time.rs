//! Publication dates and the window that they must fall in.

use std::{fmt, str::FromStr};

use chrono::{DateTime, Duration, NaiveDate, NaiveDateTime, NaiveTime, SecondsFormat, TimeZone, Utc};
use chrono_tz::Tz;
use serde::{Deserialize, Serialize};

/// When something was published, as precisely as its source said.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Published {
    At(DateTime<Utc>),
    Day(NaiveDate),
}

/// The instant of a wall-clock time. An hour that a clock change skips moves forward.
pub fn in_zone(local: NaiveDateTime, zone: Tz) -> DateTime<Utc> {
    let at = |time: NaiveDateTime| zone.from_local_datetime(&time).earliest();
    at(local).or_else(|| at(local + Duration::hours(1))).map_or_else(|| local.and_utc(), |time| time.to_utc())
}

impl Published {
    pub fn earliest(self, zone: Tz) -> DateTime<Utc> {
        match self {
            Self::At(instant) => instant,
            Self::Day(day) => in_zone(day.and_time(NaiveTime::MIN), zone),
        }
    }

    pub fn latest(self, zone: Tz) -> DateTime<Utc> {
        match self {
            Self::At(instant) => instant,
            Self::Day(day) => Self::Day(day + Duration::days(1)).earliest(zone) - Duration::seconds(1),
        }
    }

    pub fn day(self, zone: Tz) -> NaiveDate {
        match self {
            Self::At(instant) => instant.with_timezone(&zone).date_naive(),
            Self::Day(day) => day,
        }
    }

    /// True only if no reading of the two dates puts `self` at or after `other`.
    pub fn is_before(self, other: Self, zone: Tz) -> bool {
        self.latest(zone) < other.earliest(zone)
    }

    /// RFC 3339 with the zone's offset, or the bare day.
    pub fn in_zone(self, zone: Tz) -> String {
        match self {
            Self::At(instant) => instant.with_timezone(&zone).to_rfc3339_opts(SecondsFormat::Secs, false),
            Self::Day(day) => day.to_string(),
        }
    }
}

impl fmt::Display for Published {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.in_zone(Tz::UTC))
    }
}

impl FromStr for Published {
    type Err = chrono::ParseError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        DateTime::parse_from_rfc3339(text)
            .map(|at| Self::At(at.to_utc()))
            .or_else(|_| text.parse().map(Self::Day))
    }
}

pub fn month_start(now: DateTime<Utc>, zone: Tz) -> DateTime<Utc> {
    let today = Published::At(now).day(zone);
    Published::Day(chrono::Datelike::with_day(&today, 1).unwrap_or(today)).earliest(zone)
}

/// How far back items are merged, so that a retelling meets its original.
pub const MERGE_DAYS: i64 = 30;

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

    pub fn merge_from(&self) -> DateTime<Utc> {
        (self.to - Duration::days(MERGE_DAYS)).min(self.from - Duration::days(7))
    }

    pub fn today(&self) -> NaiveDate {
        self.to.with_timezone(&self.zone).date_naive()
    }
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
