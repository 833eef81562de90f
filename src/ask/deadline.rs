//! Says whether a deadline has passed. Dates are compared here, never by a model.

use std::cmp::Ordering;

use chrono::{Datelike, NaiveDate};

use crate::{
    render::day_name,
    text::{
        cues, dates,
        language::{Language, say},
        quantity::{Value, quantities},
    },
};

/// How the deadline in a sentence that was `written` on some day stands today, if it sets one.
pub fn deadline_remark(
    sentence: &str,
    written: NaiveDate,
    today: NaiveDate,
    language: Language,
) -> Option<String> {
    let deadline = only_deadline(sentence, written)?;
    let name = day_name(deadline, language);
    let now = day_name(today, language);
    Some(match deadline.cmp(&today) {
        Ordering::Less => say!(language, "questions.deadline_passed", now, name),
        Ordering::Equal => say!(language, "questions.deadline_today"),
        Ordering::Greater => say!(language, "questions.today_deadline_still", now, name),
    })
}

/// The deadline in a sentence that names just one day. With no year stated, it is the nearest to `written`.
fn only_deadline(sentence: &str, written: NaiveDate) -> Option<NaiveDate> {
    if !cues::deadline(sentence) || cues::voids(sentence) {
        return None;
    }
    let days: Vec<Value> = quantities(sentence)
        .into_iter()
        .map(|figure| figure.value)
        .filter(|value| matches!(value, Value::Day { .. }))
        .collect();
    let &[Value::Day { month: Some(month), day: Some(day) }] = days.as_slice() else { return None };
    if let Some(with_stated_year) = dates::mentions(sentence).next() {
        return Some(with_stated_year.day);
    }
    (written.year() - 1..=written.year() + 1)
        .filter_map(|year| NaiveDate::from_ymd_opt(year, month, day))
        .min_by_key(|date| (*date - written).num_days().abs())
}
