//! Reloads the config on SIGHUP and when its file changes. A bad edit leaves the old one in force.

use std::{sync::Arc, time::SystemTime};

use anyhow::Result;
use tokio::signal::unix::Signal;

use super::Daemon;
use crate::{
    config::Config,
    notify::{notices, tell_owner},
    ops::status::CONFIG_FAULT,
    store::Store,
};

impl Daemon {
    pub(super) async fn follow_config(&self, mut hang_up: Signal) {
        let mut loaded = self.config_stamp();
        let mut seen = loaded;
        self.round(&mut None, async |_, store| store.set_value(CONFIG_FAULT, &None::<String>)).await;
        loop {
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
                self.round(&mut None, async |old, store| self.reload(old, store)).await;
            }
        }
    }

    /// When the file was last changed, and its size.
    fn config_stamp(&self) -> Option<(SystemTime, u64)> {
        let file = self.places.config.as_ref()?.metadata().ok()?;
        Some((file.modified().ok()?, file.len()))
    }

    fn reload(&self, old: &Config, store: &Store) -> Result<()> {
        match Config::load(self.places.config.as_deref()) {
            Ok(mut config) => {
                if config.web.enabled != old.web.enabled || config.web.listen != old.web.listen {
                    tracing::warn!("The page's new address takes effect at the next restart");
                    config.web.enabled = old.web.enabled;
                    config.web.listen = old.web.listen;
                }
                self.config.send_replace(Arc::new(config));
                tracing::info!("The config was reloaded");
                store.set_value(CONFIG_FAULT, &None::<String>)
            }
            Err(error) => {
                let fault = format!("The old config stays in force, because {error:#}");
                tracing::error!("{fault}");
                if store.value::<Option<String>>(CONFIG_FAULT)?.flatten().as_ref() == Some(&fault) {
                    return Ok(());
                }
                store.set_value(CONFIG_FAULT, &fault)?;
                tell_owner(&notices::config_was_refused(&fault), old, store)
            }
        }
    }
}
