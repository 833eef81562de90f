//! Speaks to systemd and its journal. Without them, none of this has any effect.

use std::{
    cell::Cell,
    time::{Duration, Instant},
};

use sd_notify::NotifyState;

use crate::domain::text;

pub fn tell(states: &[NotifyState]) {
    if let Err(error) = sd_notify::notify(states) {
        log_error(&format!("systemd could not be notified: {error}"));
    }
}

/// The journal reads a priority from the start of each line.
pub fn log_error(message: &str) {
    let priority = if std::env::var_os("JOURNAL_STREAM").is_some() { "<3>" } else { "" };
    text::printable(message).lines().for_each(|line| eprintln!("{priority}{line}"));
}

/// A loop's promise of when it will next have made progress.
pub struct Pulse {
    name: &'static str,
    deadline: Cell<Instant>,
}

impl Pulse {
    pub fn new(name: &'static str) -> Self {
        Self { name, deadline: Cell::new(Instant::now() + Duration::from_secs(600)) }
    }

    pub fn expect_within(&self, time: Duration) {
        self.deadline.set(Instant::now() + time);
    }
}

fn overdue(pulses: &[Pulse], now: Instant) -> Option<&'static str> {
    pulses.iter().find(|pulse| pulse.deadline.get() < now).map(|pulse| pulse.name)
}

/// Pings only while every loop keeps its promise, so that systemd restarts a service that is stuck.
pub async fn watchdog(pulses: &[Pulse]) {
    let Some(limit) = sd_notify::watchdog_enabled() else { return std::future::pending().await };
    loop {
        match overdue(pulses, Instant::now()) {
            Some(name) => log_error(&format!("The loop for {name} makes no progress")),
            None => tell(&[NotifyState::Watchdog]),
        }
        tokio::time::sleep(limit / 2).await;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_stuck_loop_stops_the_pings() {
        let pulses = [Pulse::new("busy"), Pulse::new("stuck")];
        pulses[0].expect_within(Duration::from_secs(7200));
        assert_eq!(
            [0, 3600].map(|seconds| overdue(&pulses, Instant::now() + Duration::from_secs(seconds))),
            [None, Some("stuck")]
        );
    }
}
