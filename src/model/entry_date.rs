//! The date that heads an entry, chosen so that it agrees with the entry's text and its sources.

use chrono::{Datelike, Duration, NaiveDate, Weekday};
use chrono_tz::Tz;

use super::draft::{Claim, Entry, Role};
use crate::text::{
    cues, pattern,
    quantity::{Value, quantities},
};

/// A day that lies further before its report is background, and not the day of the news.
const MOST_DAYS_BEFORE_REPORT: i64 = 6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EntryDate {
    /// The opening sentence or a cited source gives this day.
    Given(NaiveDate),
    /// The story was first reported on this day, before any of the cited sources.
    FirstReported(NaiveDate),
}

impl EntryDate {
    /// None for an undated entry.
    pub fn for_entry(entry: &Entry, zone: Tz) -> Option<Self> {
        let first_report = entry.published?.day(zone);
        let opening = entry.claims.iter().find(|claim| claim.stands() && claim.role == Role::Fact);
        if let Some(day) = opening.and_then(|claim| stated_day(claim, zone)) {
            return Some(Self::Given(day));
        }
        let evidence = entry.claims.iter().flat_map(|claim| &claim.evidence);
        let cited: Vec<NaiveDate> =
            evidence.filter_map(|evidence| Some(evidence.published?.day(zone))).collect();
        if !cited.is_empty() && cited.iter().all(|day| *day > first_report) {
            return Some(Self::FirstReported(first_report));
        }
        Some(Self::Given(first_report))
    }

    pub fn day(self) -> NaiveDate {
        match self {
            Self::Given(day) | Self::FirstReported(day) => day,
        }
    }
}

/// The day on which a claim says that its news happened: the only one that it names among the days up to
/// its report.
fn stated_day(claim: &Claim, zone: Tz) -> Option<NaiveDate> {
    let reported = claim.evidence.first()?.published?.day(zone);
    if cues::deadline(&claim.text) {
        return None;
    }
    let figures = quantities(&claim.text);
    // A sentence with many days sums up several events.
    if figures.iter().filter(|figure| matches!(figure.value, Value::Day { day: Some(_), .. })).count() > 2 {
        return None;
    }
    let weekday = weekday_in(&claim.text);
    let is_named = |day: &NaiveDate| {
        let value = Value::Day { month: Some(day.month()), day: Some(day.day()) };
        figures.iter().any(|figure| figure.value == value) || weekday == Some(day.weekday())
    };
    let recent =
        (0..=MOST_DAYS_BEFORE_REPORT).filter_map(|back| reported.checked_sub_signed(Duration::days(back)));
    match recent.filter(is_named).collect::<Vec<_>>().as_slice() {
        [day] => Some(*day),
        _ => None,
    }
}

/// The weekday that a sentence names, unless the sentence looks ahead or to another week.
fn weekday_in(sentence: &str) -> Option<Weekday> {
    let named = pattern!(
        r"(?<other>(?i:next|last|every|from|until|by|since) |[上下每])?(?:(?<en>Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day(?-u:\b)|(?:[周週]|星期)(?<zh>[一二三四五六日]))"
    );
    let found = named.captures(sentence).filter(|found| found.name("other").is_none())?;
    if cues::plan(&sentence[..found.get_match().start()]) {
        return None;
    }
    if let Some(english) = found.name("en") {
        return english.as_str()[..3].parse().ok();
    }
    let from_monday = "一二三四五六日".chars().position(|numeral| found["zh"].starts_with(numeral))?;
    Weekday::try_from(from_monday as u8).ok()
}
