//! Parses the value of `--now`.

use std::ops::Range;

use chrono::{DateTime, Datelike, Utc};

/// Bounds the dates from which windows are worked out.
const YEARS: Range<i32> = 1971..3000;

pub fn instant(text: &str) -> Result<DateTime<Utc>, String> {
    match DateTime::parse_from_rfc3339(text) {
        Ok(at) if YEARS.contains(&at.year()) => Ok(at.to_utc()),
        _ => Err("give a date, a time and an offset, such as 2026-06-15T09:00:00Z".into()),
    }
}
