//! When a briefing is due. Times are matched on the wall clock, and only then placed in the zone,
//! so an hour that a clock change skips or doubles fires once.

use std::str::FromStr;

use chrono::{DateTime, Duration, Utc};
use chrono_tz::Tz;
use croner::Cron;
use serde::Deserialize;

use crate::text::{pattern, published::in_zone, terms::narrowed};

/// In cron's order: each day's English name, and the characters that name it in Chinese.
const WEEKDAYS: [(&str, &str); 7] = [
    ("sunday", "日天"),
    ("monday", "一"),
    ("tuesday", "二"),
    ("wednesday", "三"),
    ("thursday", "四"),
    ("friday", "五"),
    ("saturday", "六"),
];
const ADVICE: &str =
    "write it like \"Mon 08:00\", \"monday 8am\", \"周一 08:00\", \"daily 7:30\" or \"0 8 * * 1\"";
/// A fixed day in 2024, from which a schedule is tried to see that it ever fires.
const TRIAL_DAY: Duration = Duration::days(20_000);
/// "Mon" is a day; "Mo" is not.
const SHORTEST_DAY_NAME: usize = 3;

#[derive(Clone, Debug)]
pub struct Schedule {
    cron: Cron,
}

impl FromStr for Schedule {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = narrowed(text).trim().to_lowercase();
        let line = cron_line(&text).unwrap_or(text);
        let has_five_or_six_fields = matches!(line.split_whitespace().count(), 5 | 6);
        let schedule = match Cron::from_str(&line) {
            Ok(cron) if has_five_or_six_fields => Self { cron },
            _ => return Err(format!("it is not a schedule; {ADVICE}")),
        };
        if schedule.next_after(DateTime::UNIX_EPOCH + TRIAL_DAY, Tz::UTC).is_none() {
            return Err(format!("that day never comes; {ADVICE}"));
        }
        Ok(schedule)
    }
}

impl Schedule {
    /// The first scheduled time after `now`.
    pub fn next_after(&self, now: DateTime<Utc>, zone: Tz) -> Option<DateTime<Utc>> {
        let from = wall_clock(now - Duration::hours(1), zone);
        self.cron.iter_after(from).map(|local| in_zone(local.naive_utc(), zone)).find(|&slot| slot > now)
    }

    /// The last scheduled time that has come.
    pub fn latest(&self, now: DateTime<Utc>, zone: Tz) -> Option<DateTime<Utc>> {
        // In the second pass of a doubled hour, later wall-clock times have already been.
        let from = wall_clock(now, zone).max(wall_clock(now - Duration::hours(1), zone) + Duration::hours(1));
        self.cron
            .iter_before(from + Duration::seconds(1))
            .map(|local| in_zone(local.naive_utc(), zone))
            .find(|&slot| slot <= now)
    }
}

/// What a clock in `zone` shows, in whole seconds and labelled as UTC.
fn wall_clock(instant: DateTime<Utc>, zone: Tz) -> DateTime<Utc> {
    let shown = instant.with_timezone(&zone).naive_local().and_utc();
    DateTime::from_timestamp(shown.timestamp(), 0).unwrap_or(instant)
}

/// A schedule in words, as a cron line.
fn cron_line(text: &str) -> Option<String> {
    let days_and_time = pattern!(
        r"(?x)^(?:every\s+|每)? (?<days>[^0-9]+?) [\s,]* (?:at\s+)? (?<half>早上|上午|下午|晚上)? \s*
        (?<hour>[0-9]{1,2}) (?:[:：.点時时] (?<minute>[0-9]{2})? 分?)? \s* (?<meridiem>[ap])?(?:\.?m\.?)? $"
    );
    let found = days_and_time.captures(text)?;
    let hour: u32 = found["hour"].parse().ok()?;
    let minute: u32 = match found.name("minute") {
        Some(minute) => minute.as_str().parse().ok()?,
        None => 0,
    };
    let hour = match found.name("meridiem").or(found.name("half")).map(|half| half.as_str()) {
        Some(_) if hour > 12 => hour,
        Some("p" | "下午" | "晚上") => hour % 12 + 12,
        Some(_) => hour % 12,
        None => hour,
    };
    let days = cron_days(found["days"].trim())?;
    Some(format!("{minute} {hour} * * {days}"))
}

/// Days in words, as cron's last field.
fn cron_days(days: &str) -> Option<String> {
    match days {
        "daily" | "day" | "天" | "日" => return Some("*".to_owned()),
        "weekdays" | "weekday" | "工作日" => return Some("1-5".to_owned()),
        _ => {}
    }
    // A range such as Mon-Fri is not two days.
    if days.contains(['-', '至', '到']) {
        return None;
    }
    let mut numbers = Vec::new();
    for name in pattern!(r"[a-z]+|[一二三四五六日天]").find_iter(days) {
        if name.as_str() != "and" {
            numbers.push(weekday_number(name.as_str())?.to_string());
        }
    }
    Some(numbers.join(","))
}

fn weekday_number(name: &str) -> Option<usize> {
    if !name.is_ascii() {
        return WEEKDAYS.iter().position(|(_, chinese)| chinese.contains(name));
    }
    if name.len() < SHORTEST_DAY_NAME {
        return None;
    }
    let singular = if name.ends_with("days") { &name[..name.len() - 1] } else { name };
    WEEKDAYS.iter().position(|(english, _)| english.starts_with(singular))
}

/// What became of one scheduled time.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum SlotState {
    Trying,
    Done,
    Failed,
}

#[cfg(test)]
mod tests {
    use super::*;

    fn next_two(schedule: &str, from: &str, zone: Tz) -> Vec<String> {
        let schedule: Schedule = schedule.parse().unwrap();
        let slots = std::iter::successors(from.parse().ok(), |&now| schedule.next_after(now, zone));
        slots.skip(1).take(2).map(|slot| slot.format("%m-%d %H:%M").to_string()).collect()
    }

    #[test]
    fn every_spelling_means_the_same() {
        for text in [
            "Mon 08:00",
            "monday 8am",
            "Every Monday at 8:00",
            "Mondays 8 a.m.",
            "周一 08:00",
            "每周一早上8点",
            "星期一 ８：００",
            "0 8 * * 1",
            "0 0 8 * * MON",
        ] {
            assert_eq!(
                next_two(text, "2026-06-15T09:00:00Z", Tz::UTC),
                ["06-22 08:00", "06-29 08:00"],
                "{text}"
            );
        }
        assert_eq!(
            next_two("tue, thu 6:30pm", "2026-06-15T09:00:00Z", Tz::UTC),
            ["06-16 18:30", "06-18 18:30"]
        );
    }

    #[test]
    fn nonsense_and_days_that_never_come_are_refused() {
        for text in ["", "Mon", "Mon 25:00", "someday 8am", "Mon-Fri 8:00", "0 8 30 2 *", "* * *"] {
            assert!(text.parse::<Schedule>().is_err(), "{text}");
        }
    }

    #[test]
    fn the_wall_clock_holds_across_clock_changes() {
        let berlin = |schedule, from| next_two(schedule, from, Tz::Europe__Berlin);
        assert_eq!(berlin("Mon 09:00", "2026-10-18T00:00:00Z"), ["10-19 07:00", "10-26 08:00"]);
        assert_eq!(berlin("Sun 02:30", "2026-03-28T00:00:00Z"), ["03-29 01:30", "04-05 00:30"]);
        assert_eq!(berlin("Sun 02:30", "2026-10-24T00:00:00Z"), ["10-25 00:30", "11-01 01:30"]);
        let schedule: Schedule = "Sun 02:30".parse().unwrap();
        let latest =
            |now: &str| schedule.latest(now.parse().unwrap(), Tz::Europe__Berlin).unwrap().to_rfc3339();
        assert_eq!(
            ["2026-10-25T01:10:00Z", "2026-10-25T01:40:00Z"].map(latest),
            ["2026-10-25T00:30:00+00:00"; 2]
        );
    }
}
