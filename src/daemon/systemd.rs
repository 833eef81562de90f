//! Tells systemd how the service stands. Without systemd, none of this has any effect.

use std::{
    sync::{Mutex, PoisonError},
    time::{Duration, Instant},
};

use sd_notify::NotifyState;

/// How long a loop may take to begin.
const TIME_TO_START: Duration = Duration::from_mins(10);

pub fn tell(state: NotifyState) {
    if let Err(error) = sd_notify::notify(&[state]) {
        tracing::error!("systemd could not be notified: {error}");
    }
}

/// Pings only while every loop meets its deadline, so that systemd restarts a service that is stuck.
pub async fn watchdog(deadlines: &[(&str, &Deadline)]) {
    let Some(limit) = sd_notify::watchdog_enabled() else { return std::future::pending().await };
    loop {
        match overdue(deadlines, Instant::now()) {
            Some(name) => tracing::error!("The loop for {name} makes no progress"),
            None => tell(NotifyState::Watchdog),
        }
        tokio::time::sleep(limit / 2).await;
    }
}

/// The time by which a loop will next have made progress.
pub struct Deadline(Mutex<Option<Instant>>);

impl Default for Deadline {
    fn default() -> Self {
        Self(Mutex::new(Some(Instant::now() + TIME_TO_START)))
    }
}

impl Deadline {
    pub fn expect_within(&self, time: Duration) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Some(Instant::now() + time);
    }

    /// For a loop that may wait for ever.
    pub fn lift(&self) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = None;
    }

    fn has_passed(&self, now: Instant) -> bool {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).is_some_and(|at| at < now)
    }
}

fn overdue<'a>(deadlines: &[(&'a str, &Deadline)], now: Instant) -> Option<&'a str> {
    deadlines.iter().find(|(_, deadline)| deadline.has_passed(now)).map(|(name, _)| *name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_stuck_loop_stops_the_pings() {
        let deadlines = [("busy", &Deadline::default()), ("stuck", &Deadline::default())];
        deadlines[0].1.expect_within(Duration::from_secs(7200));
        assert_eq!(
            [0, 3600].map(|seconds| overdue(&deadlines, Instant::now() + Duration::from_secs(seconds))),
            [None, Some("stuck")]
        );
    }
}
