//! Holds the clock against the last time that the service saw, so that a wrong one costs no slot and doubles none.
//!
//! After the clock has gone back, either time may be the right one. So nothing is forgotten at once: a scheduled
//! time that was filled under the old clock is forgotten only as the new one nears it.

use anyhow::Result;
use chrono::{DateTime, Duration, Utc};
use serde::{Deserialize, Serialize};

use crate::{config::Config, model::fault::FaultKind, render::time_name, store::Store, text::language::say};

/// Names a stored value.
const SEEN: &str = "clock";
/// 1 January 2026. briefd did not exist before, so an earlier time is that of a clock which was never set.
const EARLIEST: i64 = 1_767_225_600;
/// How often the time is stored.
const STORED_EVERY: Duration = Duration::minutes(1);
/// A clock that goes back by less is only being corrected.
const CORRECTION: Duration = Duration::minutes(5);
/// A clock that goes back by less does not repeat a scheduled time. One that then runs this long is believed.
const DAY: Duration = Duration::days(1);

#[derive(Serialize, Deserialize)]
struct Seen {
    last: DateTime<Utc>,
    /// Until the clock has caught up again.
    setback: Option<Setback>,
}

#[derive(Serialize, Deserialize)]
struct Setback {
    from: DateTime<Utc>,
    to: DateTime<Utc>,
    /// The scheduled times up to this one are free to fire. None if the setback is too small to repeat any.
    cleared_until: Option<DateTime<Utc>>,
}

/// Records what the clock shows, and any fault in that. False if nothing should be done by this clock.
pub fn is_usable(now: DateTime<Utc>, config: &Config, store: &Store) -> Result<bool> {
    let shown = |time| time_name(time, config.timezone, config.language());
    if now.timestamp() < EARLIEST {
        let day = now.date_naive();
        let detail = say!(config.language(), "faults.clock_shows_which", day);
        return store.note_fault(FaultKind::Clock, "", &detail).map(|()| false);
    }
    let stored: Option<Seen> = store.value(SEEN)?;
    if stored.as_ref().is_some_and(|seen| (Duration::zero()..STORED_EVERY).contains(&(now - seen.last))) {
        return Ok(true);
    }
    let mut seen = stored.unwrap_or(Seen { last: now, setback: None });
    store.atomically(|| {
        if seen.last - now > CORRECTION {
            let (from, to) = (shown(seen.last), shown(now));
            let detail = say!(config.language(), "faults.clock_went_back", from, to);
            store.note_fault(FaultKind::Clock, "", &detail)?;
            let from = seen.setback.as_ref().map_or(seen.last, |earlier| earlier.from);
            seen.setback = Some(Setback { from, to: now, cleared_until: (from - now > DAY).then_some(now) });
        }
        seen.last = now;
        seen.setback.take_if(|setback| now >= setback.from);
        if seen.setback.as_ref().is_none_or(|setback| now - setback.to >= DAY)
            && store.end_fault(FaultKind::Clock, "")?
        {
            store.forget_polls_after(now + DAY)?;
        }
        if let Some(Setback { cleared_until: Some(cleared), .. }) = &mut seen.setback {
            // This reaches past the next check, so that it never meets a time that the new clock has filled.
            let until = now + STORED_EVERY * 2;
            store.forget_slots_between(*cleared, until)?;
            *cleared = until.max(*cleared);
        }
        store.set_value(SEEN, &seen)
    })?;
    Ok(true)
}
