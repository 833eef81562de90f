//! When a briefing is due. Times are matched on the wall clock, and only then placed in the zone,
//! so an hour that a clock change skips or doubles fires once.

use std::str::FromStr;

use anyhow::Result;
use chrono::{DateTime, Duration, Utc};
use chrono_tz::Tz;
use croner::Cron;
use serde::Deserialize;

use crate::text::{pattern, published::in_zone, terms::narrowed};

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

#[derive(Clone, Debug)]
pub struct Schedule(Cron);

fn weekday(word: &str) -> Option<usize> {
    let word = word.strip_suffix("days").map_or(word.to_owned(), |stem| format!("{stem}day"));
    WEEKDAYS.iter().position(|(english, chinese)| {
        if word.is_ascii() { word.len() >= 3 && english.starts_with(&word) } else { chinese.contains(&word) }
    })
}

/// A schedule in words, as a cron line.
fn in_words(text: &str) -> Option<String> {
    let spoken = pattern!(
        r"(?x)^(?:every\s+|每)? (?<days>[^0-9]+?) [\s,]* (?:at\s+)? (?<half>早上|上午|下午|晚上)? \s*
        (?<hour>[0-9]{1,2}) (?:[:：.点時时] (?<minute>[0-9]{2})? 分?)? \s* (?<meridiem>[ap])?(?:\.?m\.?)? $"
    );
    let found = spoken.captures(text)?;
    let (hour, minute): (u32, u32) = (
        found["hour"].parse().ok()?,
        found.name("minute").map_or(Some(0), |minute| minute.as_str().parse().ok())?,
    );
    let hour = match found.name("meridiem").or(found.name("half")).map(|half| half.as_str()) {
        Some(_) if hour > 12 => hour,
        Some("p" | "下午" | "晚上") => hour % 12 + 12,
        Some(_) => hour % 12,
        None => hour,
    };
    let days = match found["days"].trim() {
        "daily" | "day" | "天" | "日" => "*".to_owned(),
        "weekdays" | "weekday" | "工作日" => "1-5".to_owned(),
        days => {
            let names = pattern!(r"[a-z]+|[一二三四五六日天]")
                .find_iter(days)
                .map(|name| name.as_str())
                .filter(|name| *name != "and");
            let numbers: Vec<String> =
                names.map(|name| weekday(name).map(|number| number.to_string())).collect::<Option<_>>()?;
            // A range such as Mon-Fri is not two days.
            (!days.contains(['-', '至', '到'])).then(|| numbers.join(","))?
        }
    };
    Some(format!("{minute} {hour} * * {days}"))
}

impl FromStr for Schedule {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = narrowed(text).trim().to_lowercase();
        let line = in_words(&text).unwrap_or(text);
        let cron = Cron::from_str(&line).ok().filter(|_| matches!(line.split_whitespace().count(), 5 | 6));
        let schedule = Self(cron.ok_or_else(|| format!("it is not a schedule; {ADVICE}"))?);
        match schedule.next_after(DateTime::UNIX_EPOCH + Duration::days(20_000), Tz::UTC) {
            Some(_) => Ok(schedule),
            None => Err(format!("that day never comes; {ADVICE}")),
        }
    }
}

impl Schedule {
    fn wall_clock(instant: DateTime<Utc>, zone: Tz) -> DateTime<Utc> {
        DateTime::from_timestamp(instant.with_timezone(&zone).naive_local().and_utc().timestamp(), 0)
            .unwrap_or(instant)
    }

    pub fn next_after(&self, now: DateTime<Utc>, zone: Tz) -> Option<DateTime<Utc>> {
        let from = Self::wall_clock(now - Duration::hours(1), zone);
        self.0.iter_after(from).map(|local| in_zone(local.naive_utc(), zone)).find(|&slot| slot > now)
    }

    /// The last scheduled time that has come.
    pub fn latest(&self, now: DateTime<Utc>, zone: Tz) -> Option<DateTime<Utc>> {
        // In the second pass of a doubled hour, later wall-clock times have already been.
        let from = Self::wall_clock(now, zone)
            .max(Self::wall_clock(now - Duration::hours(1), zone) + Duration::hours(1));
        self.0
            .iter_before(from + Duration::seconds(1))
            .map(|local| in_zone(local.naive_utc(), zone))
            .find(|&slot| slot <= now)
    }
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
