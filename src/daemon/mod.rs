//! `briefd serve`: three loops and the page, on one thread. Heavy work goes to a child process.

mod duties;
mod ledger;
mod settings;
mod systemd;

use std::{cell::Cell, sync::Arc, time::Duration};

use anyhow::{Context, Result};
use sd_notify::NotifyState;
use tokio::{
    signal::unix::{SignalKind, signal},
    sync::{Notify, watch},
};
use tokio_cron_scheduler::{Job, JobScheduler};

use self::systemd::{Pulse, log_error, tell};
use crate::{
    config::{Config, Places},
    deliver,
    domain::letter::Letter,
    pipeline::child::Child,
    store::{self, Store},
    web::{self, Site},
};

/// The scheduler freezes a zone's offset and loses missed ticks, so it only wakes the ledger.
const HEARTBEAT: &str = "0/5 * * * * *";
const BETWEEN_ALARMS: Duration = Duration::from_secs(24 * 3600);

struct Daemon {
    config: watch::Sender<Arc<Config>>,
    places: Places,
    child: Child,
    is_stopping: Cell<bool>,
    /// Wakes the outbox loop early.
    has_mail: Notify,
    last_alarm: Cell<Option<std::time::Instant>>,
}

impl Daemon {
    fn config(&self) -> Arc<Config> {
        self.config.borrow().clone()
    }

    /// Does one round of a loop. A fault ends the round, never the service.
    async fn round(&self, store: &mut Option<Store>, work: impl AsyncFnOnce(&Config, &Store) -> Result<()>) {
        let config = self.config();
        let result = match store.take().map_or_else(|| Store::open(&self.places.state), Ok) {
            Ok(open) => work(&config, store.insert(open)).await,
            Err(error) => Err(error),
        };
        if let Err(error) = result {
            *store = None;
            self.raise_alarm(&error, &config).await;
        }
    }

    /// Goes past the outbox, since the database may be what failed.
    async fn raise_alarm(&self, error: &anyhow::Error, config: &Config) {
        let text = format!("{error:#}\n{}", store::advice(error).unwrap_or_default());
        log_error(text.trim());
        if self.last_alarm.get().is_none_or(|last| last.elapsed() > BETWEEN_ALARMS)
            && config.review.email_draft
        {
            let letter = Letter::plain(
                "briefd cannot work".into(),
                format!("{text}\nNothing is sent until this is mended. briefd keeps trying."),
            );
            match deliver::send_directly(config, &letter).await {
                Ok(()) => self.last_alarm.set(Some(std::time::Instant::now())),
                Err(error) => log_error(&format!("The owner could not be told: {error:#}")),
            }
        }
        for _ in 0..30 {
            tokio::time::sleep(Duration::from_secs(u64::from(!self.is_stopping.get()))).await;
        }
    }
}

pub async fn serve(config: Config, places: Places) -> Result<()> {
    let _lock = store::take_service_lock(&places.state)?
        .with_context(|| format!("another briefd already serves {}", places.state.display()))?;
    // A port that is taken costs the page, not the week's briefing.
    let listener = if config.web.enabled {
        web::listen(&config).await.inspect_err(|error| log_error(&format!("{error:#}"))).ok()
    } else {
        None
    };
    let [mut terminate, mut interrupt, hang_up] =
        [signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?, signal(SignalKind::hangup())?];
    eprintln!(
        "Serving {}{}",
        places.state.display(),
        listener
            .as_ref()
            .map(|_| format!(", with the review page at {}", config.web.base_url()))
            .unwrap_or_default()
    );
    let child = Child { config_file: places.config.clone(), state: places.state.clone() };
    let daemon = Daemon {
        config: watch::Sender::new(Arc::new(config)),
        places,
        child,
        is_stopping: Cell::new(false),
        has_mail: Notify::new(),
        last_alarm: Cell::new(None),
    };

    let (tick, scheduler) = (Arc::new(Notify::new()), JobScheduler::new().await?);
    let waker = tick.clone();
    scheduler.add(Job::new(HEARTBEAT, move |_, _| waker.notify_one())?).await?;
    scheduler.start().await?;

    let site = Site {
        config: daemon.config.subscribe(),
        state: daemon.places.state.clone(),
        child: daemon.child.clone(),
    };
    let page = async {
        match listener {
            Some(listener) => web::serve(listener, site).await,
            None => std::future::pending().await,
        }
    };
    let pulses = [Pulse::new("the schedule"), Pulse::new("the outbox"), Pulse::new("the mailbox")];
    let mut sending = std::pin::pin!(daemon.keep_sending(&pulses[1]));
    tell(&[NotifyState::Ready]);
    tokio::select! {
        result = page => result?,
        () = &mut sending => return Ok(()),
        () = daemon.keep_schedule(&tick, &pulses[0]) => {}
        () = daemon.keep_reading(&pulses[2]) => {}
        () = daemon.follow_config(hang_up) => {}
        () = systemd::watchdog(&pulses) => {}
        _ = terminate.recv() => {}
        _ = interrupt.recv() => {}
    }
    // A child was just killed, and its run is made up later. A mail that is under way is finished.
    tell(&[NotifyState::Stopping]);
    daemon.is_stopping.set(true);
    daemon.has_mail.notify_one();
    sending.await;
    Ok(())
}
