//! The time of day. A test can set it for its own thread, and so live through a year in seconds.

use chrono::{DateTime, Utc};

#[cfg(test)]
thread_local!(pub static SET_TIME: std::cell::Cell<Option<DateTime<Utc>>> = const { std::cell::Cell::new(None) });

pub fn now() -> DateTime<Utc> {
    #[cfg(test)]
    if let Some(time) = SET_TIME.get() {
        return time;
    }
    Utc::now()
}
