//! Publication dates, as precise as their sources give them.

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

impl Published {
    /// The first instant that the date may mean.
    pub fn earliest(self, zone: Tz) -> DateTime<Utc> {
        match self {
            Self::At(instant) => instant,
            Self::Day(day) => in_zone(day.and_time(NaiveTime::MIN), zone),
        }
    }

    /// The last instant that the date may mean.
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

/// The instant of a wall-clock time. An hour that a clock change skips moves forward.
pub fn in_zone(local: NaiveDateTime, zone: Tz) -> DateTime<Utc> {
    let at = |time: NaiveDateTime| zone.from_local_datetime(&time).earliest();
    match at(local).or_else(|| at(local + Duration::hours(1))) {
        Some(time) => time.to_utc(),
        None => local.and_utc(),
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
