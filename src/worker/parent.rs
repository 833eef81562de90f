//! The service's side: starts the child, and waits for its ending.

use std::{
    os::unix::process::ExitStatusExt,
    process::{ExitStatus, Stdio},
    time::Duration,
};

use anyhow::{Context, Result, bail};
use chrono::{DateTime, Utc};
use rustix::process::Signal;
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    process::Command,
};

use super::{COMMAND, Ending, Order, Report, WorkerJob};
use crate::{
    clock,
    collect::{fatal_inputs::Input, own_binary},
    config::{Config, Places},
    error::{BadInput, Refused},
    model::ids::DraftId,
    review::Change,
    store::Store,
};

/// Names a stored value: the inputs on which a child has died, and when.
const FATAL_INPUTS: &str = "fatal inputs";
/// A child can also be killed from outside, so an input gets another try after this long.
const LEFT_OUT_FOR: chrono::Duration = chrono::Duration::weeks(1);
/// If children die on more inputs than this in one job, the inputs are not the cause.
const MOST_FATAL_INPUTS: usize = 5;
/// Enough for a first download of the local models, too.
const TIME_WITHOUT_A_MODEL: Duration = Duration::from_hours(2);

#[derive(Clone)]
pub struct Worker {
    pub places: Places,
}

pub fn time_allowed(config: &Config) -> Duration {
    TIME_WITHOUT_A_MODEL + Duration::from_secs(config.model.as_ref().map_or(0, |model| model.max_seconds))
}

/// Where the service has its heavy work done.
pub trait Jobs {
    /// Fails only if the job cannot be started.
    async fn run(&self, job: WorkerJob, config: &Config) -> Result<Ending>;
}

impl Jobs for Worker {
    /// A child that dies on one input is started again without it.
    async fn run(&self, job: WorkerJob, config: &Config) -> Result<Ending> {
        let stored = Store::open(&self.places.state)?.value(FATAL_INPUTS)?;
        let mut fatal: Vec<(Input, DateTime<Utc>)> = stored.unwrap_or_default();
        fatal.retain(|(_, died)| (clock::now() - *died).abs() < LEFT_OUT_FOR);
        let most = fatal.len() + MOST_FATAL_INPUTS;
        loop {
            let left_out = fatal.iter().map(|(input, _)| input.clone()).collect();
            let order = Order { job: job.clone(), config_text: config.text.clone(), left_out };
            let (last_report, status) = self.run_child(&order, time_allowed(config)).await?;
            match last_report {
                Some(Report::Ended(ending)) => return Ok(ending),
                Some(Report::Parsing(Some(input))) if fatal.len() < most => {
                    tracing::error!("The work died while reading {}, and goes on without it", input.name);
                    fatal.push((input, clock::now()));
                    Store::open(&self.places.state)?.set_value(FATAL_INPUTS, &fatal)?;
                }
                _ => return Ok(death(status)),
            }
        }
    }
}

/// How a child ended that gave no ending of its own. It has no `status` if it ran out of time.
fn death(status: Option<ExitStatus>) -> Ending {
    match status {
        None => Ending::Failed("the work hung, and was stopped".into()),
        Some(status) if status.signal() == Some(Signal::KILL.as_raw()) => Ending::Killed,
        Some(status) => Ending::Failed(format!("the work ended with {status}")),
    }
}

impl Worker {
    /// Returns the child's last report, and its status if it ended in time.
    async fn run_child(&self, order: &Order, time: Duration) -> Result<(Option<Report>, Option<ExitStatus>)> {
        let order = serde_json::to_vec(order)?;
        let mut child = self.command()?.spawn().context("cannot start a child process")?;
        let (mut input, output) =
            child.stdin.take().zip(child.stdout.take()).context("the child has no pipes")?;
        let mut last_report = None;
        let finish = async {
            // A child that is already dead is reported by its status.
            let _ = input.write_all(&order).await;
            drop(input);
            let mut lines = BufReader::new(output).lines();
            while let Ok(Some(line)) = lines.next_line().await {
                last_report = serde_json::from_str(&line).ok();
            }
            child.wait().await
        };
        let status = tokio::time::timeout(time, finish).await.ok().transpose()?;
        Ok((last_report, status))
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
