//! `briefd serve`: the timetable, its tasks and the page, on one thread. Heavy work goes to a child process.

mod reload;
mod slots;
mod systemd;
mod tasks;
mod timetable;

use std::{
    cell::Cell,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use sd_notify::NotifyState;
use tokio::{
    net::TcpListener,
    signal::unix::{SignalKind, signal},
    sync::watch,
};

use self::{systemd::Deadline, timetable::Triggers};
use crate::{
    config::{Config, Places},
    deliver::unqueued,
    notify::notices,
    store::{self, Store},
    web::{self, Site},
    worker::Worker,
};

/// A fault that lasts is told again after this long.
const BETWEEN_ALARMS: Duration = Duration::from_hours(24);
/// After a fault, a loop waits this long, so that the log is not flooded.
const SECONDS_AFTER_A_FAULT: u32 = 30;

pub async fn serve(config: Config, places: Places) -> Result<()> {
    let _lock = store::take_service_lock(&places.state)?
        .with_context(|| format!("another briefd already serves {}", places.state.display()))?;
    let listener = listen(&config).await;
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    let hang_up = signal(SignalKind::hangup())?;
    match listener {
        Some(_) => tracing::info!(
            "Serving {}, with the review page at {}",
            places.state.display(),
            config.web.base_url()
        ),
        None => tracing::info!("Serving {}", places.state.display()),
    }
    let daemon = Daemon {
        config: watch::Sender::new(Arc::new(config)),
        worker: Worker { places: places.clone() },
        places,
        triggers: Triggers::default(),
        is_stopping: Cell::new(false),
        last_alarm: Cell::new(None),
    };

    let site = Site {
        config: daemon.config.subscribe(),
        state: daemon.places.state.clone(),
        worker: daemon.worker.clone(),
    };
    let page = async {
        match listener {
            Some(listener) => web::serve(listener, site).await,
            None => std::future::pending().await,
        }
    };
    let deadlines = ["the schedule", "the outbox", "the mailbox"].map(Deadline::new);
    let [of_briefings, of_outbox, of_mailbox] = &deadlines;
    let mut sending = std::pin::pin!(daemon.keep_sending(of_outbox));
    systemd::tell(NotifyState::Ready);
    tokio::select! {
        result = page => result?,
        result = timetable::keep(&daemon.triggers, daemon.config.subscribe()) => result?,
        () = &mut sending => return Ok(()),
        () = daemon.keep_briefings(of_briefings) => {}
        () = daemon.keep_reading(of_mailbox) => {}
        () = daemon.follow_config(hang_up) => {}
        () = systemd::watchdog(&deadlines) => {}
        _ = terminate.recv() => {}
        _ = interrupt.recv() => {}
    }
    // A child was just killed, and its run is made up later. A mail that is under way is finished.
    systemd::tell(NotifyState::Stopping);
    daemon.is_stopping.set(true);
    daemon.triggers.outbox.notify_one();
    sending.await;
    Ok(())
}

/// A port that is taken costs the page, not the week's briefing.
async fn listen(config: &Config) -> Option<TcpListener> {
    if !config.web.enabled {
        return None;
    }
    web::listen(config).await.inspect_err(|error| tracing::error!("{error:#}")).ok()
}

struct Daemon {
    config: watch::Sender<Arc<Config>>,
    places: Places,
    worker: Worker,
    triggers: Triggers,
    is_stopping: Cell<bool>,
    last_alarm: Cell<Option<Instant>>,
}

impl Daemon {
    fn config(&self) -> Arc<Config> {
        self.config.borrow().clone()
    }

    /// Does one round of a loop, with the store that the loop keeps open. A fault ends the round, never the service.
    async fn round(&self, store: &mut Option<Store>, work: impl AsyncFnOnce(&Config, &Store) -> Result<()>) {
        let config = self.config();
        let result = match store.take().map_or_else(|| Store::open(&self.places.state), Ok) {
            Ok(open) => work(&config, store.insert(open)).await,
            Err(error) => Err(error),
        };
        if let Err(error) = result {
            *store = None;
            self.raise_alarm(&error, &config).await;
            self.pause_after_fault().await;
        }
    }

    /// Tells the owner past the outbox, since the database may be what failed.
    async fn raise_alarm(&self, error: &anyhow::Error, config: &Config) {
        let fault = store::explained(error);
        tracing::error!("{fault}");
        if self.last_alarm.get().is_none_or(|last| last.elapsed() > BETWEEN_ALARMS) {
            match unqueued::tell_owner(&notices::service_cannot_work(&fault), config).await {
                Ok(()) => self.last_alarm.set(Some(Instant::now())),
                Err(error) => tracing::error!("The owner could not be told: {error:#}"),
            }
        }
    }

    async fn pause_after_fault(&self) {
        for _ in 0..SECONDS_AFTER_A_FAULT {
            if self.is_stopping.get() {
                break;
            }
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
    }
}
