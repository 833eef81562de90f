//! Reads an iCalendar file as one document for each event, which says when it is next.

use std::collections::BTreeMap;

use anyhow::{Context, Result, anyhow, ensure};
use chrono::{DateTime, Duration, NaiveDate, NaiveDateTime, NaiveTime, Utc};
use chrono_tz::Tz;
use ical::{parser::ical::component::IcalEvent, property::Property};
use rrule::{RRule, Unvalidated};
use windows_timezones::WindowsTimezone;

use crate::{
    model::item::Posting,
    text::{
        self,
        language::{Language, say},
        pattern,
        published::in_zone,
    },
};

const OCCURRENCES_READ: u16 = 60;

struct Occurrence {
    start: DateTime<Utc>,
    all_day: bool,
    place: Option<String>,
    is_cancelled: bool,
}

fn properties<'a>(event: &'a IcalEvent, name: &'a str) -> impl Iterator<Item = &'a Property> {
    event.properties.iter().filter(move |property| property.name.eq_ignore_ascii_case(name))
}

fn field(event: &IcalEvent, name: &str) -> Option<String> {
    let value = properties(event, name).next()?.value.as_ref()?.replace("\\n", " ");
    Some(text::one_line(&pattern!(r"\\([,;\\])").replace_all(&value, "$1"))).filter(|value| !value.is_empty())
}

/// Every time in the properties of that name, each in the zone in which it recurs.
fn times(event: &IcalEvent, name: &str, default: Tz) -> Result<Vec<DateTime<Tz>>> {
    let mut times = Vec::new();
    for property in properties(event, name) {
        let named = property
            .params
            .iter()
            .flatten()
            .find(|(key, _)| key.eq_ignore_ascii_case("TZID"))
            .and_then(|(_, values)| values.first());
        let known = |name: &String| {
            // Outlook names zones in its own way.
            let by_windows =
                name.parse::<WindowsTimezone>().ok().and_then(|zone| zone.tzdb_id().parse().ok());
            name.parse().ok().or(by_windows).with_context(|| {
                format!("the time zone \"{name}\" is not known; export it with names such as Europe/Berlin")
            })
        };
        for value in property.value.as_deref().unwrap_or_default().split(',').map(str::trim) {
            let zone = if value.ends_with('Z') { Tz::UTC } else { named.map_or(Ok(default), known)? };
            let local =
                NaiveDateTime::parse_from_str(value.trim_end_matches('Z'), "%Y%m%dT%H%M%S").or_else(|_| {
                    NaiveDate::parse_from_str(value, "%Y%m%d").map(|day| day.and_time(NaiveTime::MIN))
                });
            times.push(
                in_zone(local.with_context(|| format!("\"{value}\" is not a calendar time"))?, zone)
                    .with_timezone(&zone),
            );
        }
    }
    Ok(times)
}

fn occurrences(
    event: &IcalEvent,
    replaced: &[DateTime<Tz>],
    zone: Tz,
    now: DateTime<Utc>,
) -> Result<Vec<Occurrence>> {
    let Some(&first) = times(event, "DTSTART", zone)?.first() else { return Ok(Vec::new()) };
    let mut starts: Vec<DateTime<Utc>> =
        times(event, "RDATE", zone)?.iter().chain([&first]).map(DateTime::to_utc).collect();
    if let Some(rule) = field(event, "RRULE") {
        // rrule cuts the text at byte offsets, and would panic.
        ensure!(rule.is_ascii(), "a recurrence cannot be read: it holds a character that is not ASCII");
        let rule = pattern!(r"UNTIL=([0-9]{8})(;|$)").replace(&rule, "UNTIL=${1}T235959Z$2");
        let in_rules = |time: DateTime<Utc>| time.with_timezone(&rrule::Tz::from(first.timezone()));
        let set = rule.parse::<RRule<Unvalidated>>().and_then(|rule| rule.build(in_rules(first.to_utc())));
        let set = set.map_err(|error| anyhow!("a recurrence cannot be read: {error}"))?;
        starts.extend(
            set.after(in_rules(now - Duration::days(1)))
                .all(OCCURRENCES_READ)
                .dates
                .iter()
                .map(DateTime::to_utc),
        );
    }
    let excluded = times(event, "EXDATE", zone)?;
    let occurrence = |start: DateTime<Utc>| Occurrence {
        start,
        all_day: field(event, "DTSTART").is_some_and(|value| !value.contains('T')),
        place: field(event, "LOCATION"),
        is_cancelled: excluded.iter().any(|time| *time == start)
            || field(event, "STATUS").is_some_and(|status| status.eq_ignore_ascii_case("CANCELLED")),
    };
    Ok(starts.into_iter().filter(|start| replaced.iter().all(|time| time != start)).map(occurrence).collect())
}

fn described(title: &str, mut all: Vec<Occurrence>, zone: Tz, now: DateTime<Utc>) -> String {
    let language = Language::detect(title);
    all.sort_by_key(|one| one.start);
    all.dedup_by_key(|one| one.start);
    let when = |one: &Occurrence| {
        let local = one.start.with_timezone(&zone);
        let (day, time) =
            (local.format(language.pick("%A %-d %B %Y", "%Y年%-m月%-d日")), local.format("%H:%M"));
        if one.all_day { day.to_string() } else { say!(language, "questions.day_at_time", day, time, zone) }
    };
    let (past, coming) =
        all.split_at(all.partition_point(|one| one.start + Duration::days(one.all_day.into()) < now));
    let next = coming.iter().find(|one| !one.is_cancelled);
    let mut lines = Vec::new();
    if let Some(next) = next {
        let at = when(next);
        lines.push(say!(language, "questions.next_event", title, at));
        lines.push(match &next.place {
            Some(place) => say!(language, "questions.event_place", title, place),
            None => say!(language, "questions.place_unknown", title),
        });
    } else if let Some(at) = past.iter().rfind(|one| !one.is_cancelled).map(when) {
        lines.push(say!(language, "questions.no_coming_event", title, at));
    }
    let cancelled = coming.iter().take_while(|one| one.is_cancelled).take(2).map(when);
    lines.extend(cancelled.map(|at| say!(language, "questions.event_cancelled", title, at)));
    lines.join("\n")
}

pub fn read(content: &str, link: &str, zone: Tz, now: DateTime<Utc>) -> Result<Vec<Posting>> {
    let mut by_title = BTreeMap::<String, Vec<Occurrence>>::new();
    for calendar in ical::IcalParser::new(content.as_bytes()) {
        let events = calendar.map_err(|error| anyhow!("the calendar is damaged: {error}"))?.events;
        // An occurrence that was moved, or cancelled by itself, is an event of its own under the same id.
        let mut replaced = BTreeMap::<Option<String>, Vec<DateTime<Tz>>>::new();
        for event in &events {
            replaced.entry(field(event, "UID")).or_default().extend(times(event, "RECURRENCE-ID", zone)?);
        }
        for event in &events {
            let is_series = field(event, "RECURRENCE-ID").is_none();
            let replaced = if is_series { &replaced[&field(event, "UID")][..] } else { &[] };
            by_title
                .entry(field(event, "SUMMARY").unwrap_or_default())
                .or_default()
                .extend(occurrences(event, replaced, zone, now)?);
        }
    }
    let posting = |(title, all): (String, Vec<Occurrence>)| Posting {
        link: format!("{link}#0{}", &text::fingerprint(&title)[..8]),
        text: described(&title, all, zone, now),
        title,
        ..Posting::default()
    };
    Ok(by_title
        .into_iter()
        .map(posting)
        .filter(|posting| !posting.title.is_empty() && !posting.text.is_empty())
        .collect())
}

pub fn is_event(link: &str) -> bool {
    link.starts_with("file:") && link.to_lowercase().contains(".ics#")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn event(lines: &str) -> Result<Vec<Posting>> {
        let content =
            format!("BEGIN:VCALENDAR\nBEGIN:VEVENT\nSUMMARY:Meeting\n{lines}\nEND:VEVENT\nEND:VCALENDAR\n");
        read(&content, "file:///a.ics", Tz::UTC, "2026-06-15T09:00:00Z".parse()?)
    }

    #[test]
    fn a_zone_may_have_its_windows_name() {
        assert!(
            event("DTSTART;TZID=Tokyo Standard Time:20260620T100000").unwrap()[0]
                .text
                .contains("at 01:00 (UTC)")
        );
    }

    #[test]
    fn a_recurrence_with_a_foreign_character_is_an_error() {
        assert!(event("DTSTART:20260620T100000Z\nRRULE:FREQ=WEEKLY;BYDAY=T二").is_err());
    }
}
