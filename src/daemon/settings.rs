//! Reloads the config on SIGHUP and when its file changes. A bad edit leaves the old one in force.

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use tokio::signal::unix::Signal;

use super::{Daemon, systemd::log_error};
use crate::{
    config::Config, domain::letter::Letter, pipeline::status::CONFIG_FAULT, review::Gate, store::Store,
};

const LOOK_EVERY: Duration = Duration::from_secs(3);

impl Daemon {
    pub(super) async fn follow_config(&self, mut hang_up: Signal) {
        let stamp = || {
            self.places
                .config
                .as_ref()
                .and_then(|file| file.metadata().ok())
                .map(|file| (file.modified().ok(), file.len()))
        };
        let (mut loaded, mut seen) = (stamp(), stamp());
        self.round(&mut None, async |_, store| store.set_mark(CONFIG_FAULT, &None::<String>)).await;
        loop {
            let was_asked = tokio::time::timeout(LOOK_EVERY, hang_up.recv()).await.is_ok();
            // A file that is still being written gets until the next look.
            let has_settled = std::mem::replace(&mut seen, stamp()) == seen;
            if was_asked || (has_settled && seen != loaded) {
                loaded = seen;
                self.round(&mut None, async |old, store| self.reload(old, store)).await;
            }
        }
    }

    fn reload(&self, old: &Config, store: &Store) -> Result<()> {
        match Config::load(self.places.config.as_deref()) {
            Ok(mut config) => {
                if (config.web.enabled, config.web.listen) != (old.web.enabled, old.web.listen) {
                    log_error("The page's new address takes effect at the next restart");
                    (config.web.enabled, config.web.listen) = (old.web.enabled, old.web.listen);
                }
                self.config.send_replace(Arc::new(config));
                eprintln!("The config was reloaded");
                store.set_mark(CONFIG_FAULT, &None::<String>)
            }
            Err(error) => {
                let fault = format!("The old config stays in force, because {error:#}");
                log_error(&fault);
                if store.mark::<Option<String>>(CONFIG_FAULT)?.flatten().as_ref() == Some(&fault) {
                    return Ok(());
                }
                store.set_mark(CONFIG_FAULT, &fault)?;
                Gate::new(old, store)
                    .alert(&Letter::plain("briefd: the changed config was not taken".into(), fault))
            }
        }
    }
}
