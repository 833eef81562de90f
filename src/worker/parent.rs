//! The service's side: starts the child, and waits for its ending.

use std::{os::unix::process::ExitStatusExt, process::Stdio, time::Duration};

use anyhow::{Context, Result, bail};
use rustix::process::Signal;
use tokio::{io::AsyncWriteExt, process::Command};

use super::{COMMAND, Ending, Order, WorkerJob};
use crate::{
    collect::own_binary,
    config::{Config, Places},
    error::{BadInput, Refused},
    model::ids::DraftId,
    review::Change,
};

/// Enough for a first download of the local models, too.
const TIME_WITHOUT_A_MODEL: Duration = Duration::from_hours(2);

#[derive(Clone)]
pub struct Worker {
    pub places: Places,
}

pub fn time_allowed(config: &Config) -> Duration {
    TIME_WITHOUT_A_MODEL + Duration::from_secs(config.model.as_ref().map_or(0, |model| model.max_seconds))
}

impl Worker {
    /// Fails only if no child can be started.
    pub async fn run(&self, job: WorkerJob, config: &Config) -> Result<Ending> {
        let order = serde_json::to_vec(&Order { job, config_text: config.text.clone() })?;
        let mut child = self.command()?.spawn().context("cannot start a child process")?;
        let mut input = child.stdin.take().context("the child has no input")?;
        let finish = async {
            // A child that is already dead is reported by its status.
            let _ = input.write_all(&order).await;
            drop(input);
            child.wait_with_output().await
        };
        let Ok(output) = tokio::time::timeout(time_allowed(config), finish).await else {
            return Ok(Ending::Failed("the work hung, and was stopped".into()));
        };
        let output = output?;
        if output.status.signal() == Some(Signal::KILL.as_raw()) {
            return Ok(Ending::Killed);
        }
        let crashed = |_| Ending::Failed(format!("the work ended with {}", output.status));
        Ok(serde_json::from_slice(&output.stdout).unwrap_or_else(crashed))
    }

    /// Makes the owner's change. Whatever stops it is an error that the owner is shown.
    pub async fn change(
        &self,
        draft: DraftId,
        revision: u32,
        change: &Change,
        config: &Config,
    ) -> Result<()> {
        let ending = self.run(WorkerJob::Change { draft, revision, change: change.clone() }, config).await?;
        match ending.failure() {
            None => Ok(()),
            Some(why) if matches!(ending, Ending::Refused(_)) => bail!(Refused(why.into())),
            Some(why) => {
                tracing::warn!("Draft {draft} was not changed: {why}");
                bail!(BadInput(why.into()))
            }
        }
    }

    fn command(&self) -> Result<Command> {
        let mut command = Command::new(own_binary()?);
        command.arg(COMMAND).arg("--state-dir").arg(&self.places.state);
        if let Some(file) = &self.places.config {
            command.arg("--config").arg(file);
        }
        command.env_remove("NOTIFY_SOCKET").stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(true);
        Ok(command)
    }
}
