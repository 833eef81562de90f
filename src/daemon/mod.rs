//! `briefd serve`: the timetable, its tasks and the page. Each loop has a thread, so that one which waits for the
//! database holds up neither the page nor the watchdog. Heavy work goes to a child process.

mod briefings;
mod loops;
mod mailbox;
mod reload;
mod rounds;
mod slots;
mod systemd;
mod time_check;
mod timetable;
#[cfg(test)]
mod year;

use std::sync::Arc;

use anyhow::{Context, Result};
use sd_notify::NotifyState;
use tokio::{
    runtime::Handle,
    signal::unix::{SignalKind, signal},
    sync::watch,
    task::JoinSet,
};

use self::{loops::Daemon, rounds::Service, timetable::Triggers};
use crate::{
    config::{Config, Places},
    store,
    web::{self, Site},
    worker::Worker,
};

pub async fn serve(config: Config, places: Places) -> Result<()> {
    let _lock = store::take_service_lock(&places.state)?
        .with_context(|| format!("another briefd already serves {}", places.state.display()))?;
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    let hang_up = signal(SignalKind::hangup())?;
    // A port that is taken costs the page, not the week's briefing.
    let listener = if config.web.enabled { Some(web::listen(&config).await) } else { None };
    let state = places.state.display();
    match listener {
        Some(Ok(_)) => tracing::info!("Serving {state}, with the review page at {}", config.web.base_url()),
        _ => tracing::info!("Serving {state}"),
    }
    let page_fault = listener.as_ref().and_then(|listener| listener.as_ref().err());
    let daemon = Arc::new(Daemon {
        config: watch::Sender::new(Arc::new(config)),
        service: Service::new(places.state.clone(), Worker { places: places.clone() }),
        page_fault: page_fault.map(|error| format!("{error:#}")),
        places,
        triggers: Triggers::default(),
        deadlines: Default::default(),
        is_stopping: watch::Sender::new(false),
    });

    let site = Site {
        changes: web::Changes::default(),
        config: daemon.config.subscribe(),
        state: daemon.places.state.clone(),
        worker: daemon.service.jobs.clone(),
        database_fault: daemon.service.database_fault.clone(),
    };
    let page = async {
        match listener {
            Some(Ok(listener)) => web::serve(listener, site).await,
            _ => std::future::pending().await,
        }
    };
    let mut loops = JoinSet::new();
    start(&mut loops, &daemon, async |daemon| daemon.until_stopped(daemon.keep_briefings()).await);
    start(&mut loops, &daemon, async |daemon| daemon.until_stopped(daemon.keep_reading()).await);
    start(&mut loops, &daemon, async |daemon| daemon.until_stopped(daemon.keep_watch()).await);
    start(&mut loops, &daemon, async |daemon| daemon.until_stopped(daemon.follow_config(hang_up)).await);
    start(&mut loops, &daemon, Daemon::keep_sending);
    systemd::tell(NotifyState::Ready);
    let deadlines = daemon.deadlines.named();
    let ended = tokio::select! {
        result = page => result,
        result = timetable::keep(&daemon.triggers, daemon.config.subscribe()) => result,
        Some(result) = loops.join_next() => result.context("one of the service's loops has ended"),
        () = systemd::watchdog(&deadlines) => Ok(()),
        _ = terminate.recv() => Ok(()),
        _ = interrupt.recv() => Ok(()),
    };
    // A child is killed, and its run is made up later. A mail that is under way is finished.
    systemd::tell(NotifyState::Stopping);
    daemon.is_stopping.send_replace(true);
    daemon.triggers.outbox.notify_one();
    while loops.join_next().await.is_some() {}
    ended
}

/// Runs a loop on a thread of its own. The main thread goes on driving its sockets and timers.
fn start(loops: &mut JoinSet<()>, daemon: &Arc<Daemon>, work: impl AsyncFnOnce(&Daemon) + Send + 'static) {
    let (daemon, runtime) = (Arc::clone(daemon), Handle::current());
    loops.spawn_blocking(move || runtime.block_on(work(&daemon)));
}
