//! Decides which scheduled time is due, from the clock and from what the store says of earlier tries.

use anyhow::Result;
use chrono::{DateTime, Duration, Utc};
use chrono_tz::Tz;
use serde::{Deserialize, Serialize};

use crate::{config::Briefing, model::schedule::SlotState, store::Store};

/// The waits after a first, second and third failure. Together they stay within one morning.
const RETRY_MINUTES: [i64; 3] = [5, 20, 60];
/// No retry is put off for this long, so a later time was set by a wrong clock.
const LONGEST_WAIT: Duration = Duration::hours(2);

/// Since when a schedule has been in force. Earlier times were never missed.
#[derive(Serialize, Deserialize)]
struct InForce {
    schedule: String,
    since: DateTime<Utc>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Due {
    pub slot: DateTime<Utc>,
    pub failures: usize,
    pub words_only: bool,
}

/// Only the latest slot can be due, so any number of missed ones is made up once.
pub fn due(store: &Store, briefing: &Briefing, zone: Tz, now: DateTime<Utc>) -> Result<Option<Due>> {
    let since = in_force_since(store, briefing, zone, now)?;
    let latest = briefing.schedule().and_then(|schedule| schedule.latest(now, zone));
    let Some(slot) = latest.filter(|&slot| slot > since) else { return Ok(None) };
    let Some(tried) = store.slot(&briefing.name, slot)? else {
        return Ok(Some(Due { slot, failures: 0, words_only: false }));
    };
    let is_put_off = tried.due - Duration::seconds(1) >= now && tried.due <= now + LONGEST_WAIT;
    if tried.state != SlotState::Trying || is_put_off {
        return Ok(None);
    }
    Ok(Some(Due { slot, failures: tried.attempts, words_only: tried.words_only }))
}

/// A schedule that is new, or changed, or was set by a later clock, is in force from now.
fn in_force_since(store: &Store, briefing: &Briefing, zone: Tz, now: DateTime<Utc>) -> Result<DateTime<Utc>> {
    let name = format!("schedule {}", briefing.name);
    let schedule = format!("{} {zone}", briefing.schedule.as_deref().unwrap_or_default());
    match store.value::<InForce>(&name)? {
        Some(known) if known.schedule == schedule && known.since <= now => Ok(known.since),
        _ => {
            store.set_value(&name, &InForce { schedule, since: now })?;
            Ok(now)
        }
    }
}

/// Returns whether the slot is given up.
pub fn record_failure(
    store: &Store,
    briefing: &str,
    due: Due,
    was_killed: bool,
    now: DateTime<Utc>,
) -> Result<bool> {
    let Some(&minutes) = RETRY_MINUTES.get(due.failures) else {
        return store.end_slot(briefing, due.slot, SlotState::Failed).map(|()| true);
    };
    // Going without the local models is a remedy in itself, so there is nothing to wait for.
    let wait = Duration::minutes(if was_killed && !due.words_only { 0 } else { minutes });
    store.put_off_slot(briefing, due.slot, now + wait, due.words_only || was_killed).map(|()| false)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{config::Config, daemon::time_check, model::fault::FaultKind};

    struct Service {
        folder: tempfile::TempDir,
        store: Store,
        briefing: Briefing,
        zone: Tz,
    }

    impl Service {
        fn installed(schedule: &str, zone: Tz, at: &str) -> Self {
            let folder = tempfile::tempdir().unwrap();
            let briefing = Briefing { schedule: Some(schedule.into()), ..Briefing::default() };
            let service = Self { store: Store::open(folder.path()).unwrap(), folder, briefing, zone };
            assert_eq!(service.wake(at), None);
            service
        }

        fn due(&self, now: DateTime<Utc>) -> Option<Due> {
            let config =
                Config::parse_without_environment("source = [{ path = 'notes' }]", "".as_ref()).unwrap();
            if !time_check::is_usable(now, &config, &self.store).unwrap() {
                return None;
            }
            due(&self.store, &self.briefing, self.zone, now).unwrap()
        }

        /// The slot that is filled, if one is.
        fn wake(&self, now: &str) -> Option<String> {
            let slot = self.due(now.parse().unwrap())?.slot;
            self.store.end_slot("weekly", slot, SlotState::Done).unwrap();
            Some(slot.format("%Y-%m-%d %H:%M").to_string())
        }
    }

    #[test]
    fn any_number_of_missed_weeks_is_made_up_once() {
        let service = Service::installed("Mon 08:00", Tz::UTC, "2026-06-03T00:00:00Z");
        assert_eq!(service.wake("2026-06-24T00:00:00Z").unwrap(), "2026-06-22 08:00");
        assert_eq!(service.wake("2026-06-24T00:01:00Z"), None);
    }

    #[test]
    fn a_week_missed_during_an_upgrade_is_made_up() {
        let mut service = Service::installed("周一 08:00", Tz::UTC, "2026-06-03T00:00:00Z");
        let as_format_5_kept_it = InForce {
            schedule: r#"Some("周一 08:00") UTC"#.into(),
            since: "2026-06-03T00:00:00Z".parse().unwrap(),
        };
        service.store.set_value("schedule weekly", &as_format_5_kept_it).unwrap();
        let database = rusqlite::Connection::open(service.folder.path().join("briefd.db")).unwrap();
        database.execute_batch(include_str!("../../migrations/007_schedules.sql")).unwrap();
        service.store = Store::open(service.folder.path()).unwrap();
        assert_eq!(service.wake("2026-06-09T00:00:00Z").unwrap(), "2026-06-08 08:00");
    }

    #[test]
    fn a_restart_three_hours_early_runs_once_and_on_time() {
        let mut service = Service::installed("周一 08:00", Tz::Asia__Shanghai, "2026-06-10T00:00:00Z");
        service.store = Store::open(service.folder.path()).unwrap();
        let wakes =
            ["2026-06-14T21:00:00Z", "2026-06-14T23:59:59Z", "2026-06-15T00:00:00Z", "2026-06-15T08:00:00Z"];
        assert_eq!(wakes.map(|now| service.wake(now).is_some()), [false, false, true, false]);
    }

    #[test]
    fn a_clock_that_jumps_ahead_and_back_loses_no_real_slot() {
        let service = Service::installed("Mon 08:00", Tz::UTC, "2026-06-10T00:00:00Z");
        assert_eq!(service.wake("2027-06-10T00:00:00Z").unwrap(), "2027-06-07 08:00");
        assert_eq!(service.wake("2026-06-11T00:00:00Z"), None);
        assert_eq!(service.wake("2026-06-15T08:00:00Z").unwrap(), "2026-06-15 08:00");
        assert_eq!(service.wake("2027-06-07T08:00:00Z").unwrap(), "2027-06-07 08:00");
    }

    #[test]
    fn a_clock_that_is_behind_for_a_while_is_named_and_repeats_no_slot() {
        for (wrong, named) in
            [("2020-01-06T08:00:00Z", "2020-01-06"), ("2026-06-12T00:00:00Z", "2026-06-16 00:00")]
        {
            let service = Service::installed("Mon 08:00", Tz::UTC, "2026-06-01T09:00:00Z");
            let fault = || service.store.open_fault(FaultKind::Clock, "").unwrap().map(|fault| fault.detail);
            assert!(
                ["2026-06-08T08:00:00Z", "2026-06-16T00:00:00Z"]
                    .iter()
                    .all(|now| service.wake(now).is_some())
            );
            assert_eq!(service.wake(wrong), None);
            assert!(fault().unwrap().contains(named));
            assert_eq!((service.wake("2026-06-16T01:00:00Z"), fault()), (None, None));
            assert_eq!(service.wake("2026-06-22T08:00:00Z").unwrap(), "2026-06-22 08:00");
        }
    }

    #[test]
    fn a_failing_slot_is_tried_four_times_and_by_words_after_a_kill() {
        let service = Service::installed("Mon 08:00", Tz::UTC, "2026-06-10T00:00:00Z");
        let start: DateTime<Utc> = "2026-06-15T08:00:00Z".parse().unwrap();
        let mut tries = Vec::new();
        for minute in 0..600 {
            let now = start + Duration::minutes(minute);
            if let Some(due) = service.due(now) {
                tries.push((
                    minute,
                    due.words_only,
                    record_failure(&service.store, "weekly", due, minute == 5, now).unwrap(),
                ));
            }
        }
        assert_eq!(tries, [(0, false, false), (5, false, false), (6, true, false), (66, true, true)]);
    }

    #[test]
    fn a_year_of_outages_and_restarts_gives_one_draft_for_each_week_with_a_wake() {
        use chrono::Datelike;
        let zone = Tz::Europe__Berlin;
        let mut service = Service::installed("Sun 02:30", zone, "2026-01-04T00:00:00Z");
        let (mut random, mut now) =
            (fastrand::Rng::with_seed(5), "2026-01-04T02:00:00Z".parse::<DateTime<Utc>>().unwrap());
        // Weeks that start on Sunday at 02:30, found without the schedule's own code.
        let week = |at: DateTime<Utc>| {
            (at.with_timezone(&zone).naive_local() + Duration::minutes(21 * 60 + 30)).iso_week()
        };
        let (mut awake, mut drafted) = (Vec::new(), Vec::new());
        while now.year() == 2026 {
            awake.push(week(now));
            drafted.extend(service.wake(&now.to_rfc3339()).map(|_| week(now)));
            now += Duration::hours(6);
            if random.u8(..40) == 0 {
                now += Duration::days(random.i64(0..16));
                service.store = Store::open(service.folder.path()).unwrap();
            }
        }
        awake.dedup();
        assert!((30..52).contains(&awake.len()), "{} weeks", awake.len());
        assert_eq!(drafted, awake);
    }
}
