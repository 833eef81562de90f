//! Reads and compares the dates found in a page.

use chrono::{Datelike, NaiveDate};
use chrono_tz::Tz;

use crate::text::dates::{self, Stamp};

/// An earlier date is taken for a placeholder or a mention of history, as hardly any page is so old.
pub const FIRST_YEAR: i32 = 1995;

/// Parses a date on which a web page can have been published.
pub fn read_stamp(text: &str, zone: Tz) -> Option<Stamp> {
    dates::parse(text, zone).filter(|stamp| stamp.day.year() >= FIRST_YEAR)
}

/// Whether `one` is earlier than `other` by more than time zones can explain.
pub fn is_plainly_before(one: Stamp, other: Stamp) -> bool {
    (other.day - one.day).num_days() > 1
}

/// A month under which a site files a page.
#[derive(Clone, Copy)]
pub struct YearMonth {
    pub year: i32,
    pub month: u32,
}

impl YearMonth {
    pub fn contains(self, date: NaiveDate) -> bool {
        date.year() == self.year && date.month() == self.month
    }
}

/// A date that is written without its year.
#[derive(Clone, Copy)]
pub struct MonthDay {
    pub month: u32,
    pub day: u32,
}

impl MonthDay {
    pub fn matches(self, date: NaiveDate) -> bool {
        date.month() == self.month && date.day() == self.day
    }
}
