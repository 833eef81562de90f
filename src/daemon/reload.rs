//! Reloads the config on SIGHUP and when its file changes. A bad edit leaves the old one in force.

use std::{sync::Arc, time::SystemTime};

use tokio::signal::unix::Signal;

use super::{loops::Daemon, rounds::Task};
use crate::{config::Config, model::fault::FaultKind, store::Store};

impl Daemon {
    pub(super) async fn follow_config(&self, mut hang_up: Signal) {
        let mut loaded = self.config_stamp();
        let mut seen = loaded;
        let mut refusal = None;
        let mut store = None;
        loop {
            let record = async |store: &Store| store.set_fault(FaultKind::Config, "", refusal.as_deref());
            self.service.round(Task::Reloading, &mut store, record).await;
            let was_asked = tokio::select! {
                _ = hang_up.recv() => true,
                () = self.triggers.config.notified() => false,
            };
            // A file that is still being written gets until the next look.
            let stamp = self.config_stamp();
            let has_settled = stamp == seen;
            seen = stamp;
            if was_asked || (has_settled && seen != loaded) {
                loaded = seen;
                refusal = self.reload().err().map(|error| format!("{error:#}"));
            }
        }
    }

    /// When the file was last changed, and its size.
    fn config_stamp(&self) -> Option<(SystemTime, u64)> {
        let file = self.places.config.as_ref()?.metadata().ok()?;
        Some((file.modified().ok()?, file.len()))
    }

    fn reload(&self) -> anyhow::Result<()> {
        let old = self.config();
        let mut config = Config::load(self.places.config.as_deref())?;
        if config.web.enabled != old.web.enabled || config.web.listen != old.web.listen {
            tracing::warn!("The page's new address takes effect at the next restart");
            config.web.enabled = old.web.enabled;
            config.web.listen = old.web.listen;
        }
        self.config.send_replace(Arc::new(config));
        tracing::info!("The config was reloaded");
        Ok(())
    }
}
