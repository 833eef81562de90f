//! Heavy work in a child process of the same binary: its memory goes back afterwards, and a stuck
//! parser can be killed.

use std::{os::unix::process::ExitStatusExt, path::PathBuf, process::Stdio, time::Duration};

use anyhow::{Context, Result, bail};
use tokio::{io::AsyncWriteExt, process::Command};

use crate::{
    collect::own_binary,
    config::{BadInput, Config},
    domain::text,
    review::{Refused, command::Change},
    store::DraftId,
};

const SIGKILL: i32 = 9;

#[derive(Clone)]
pub struct Child {
    pub config_file: Option<PathBuf>,
    pub state: PathBuf,
}

pub struct Ended {
    /// None if a signal ended it.
    pub code: Option<i32>,
    /// From outside, which the kernel does when memory runs out.
    pub was_killed: bool,
    /// What it last said.
    pub message: String,
}

/// Enough for a first download of the local models, too.
pub fn time_allowed(config: &Config) -> Duration {
    Duration::from_secs(2 * 3600 + config.model.as_ref().map_or(0, |model| model.max_seconds))
}

impl Child {
    /// The child gets the config that is in force, which after a bad edit is not the one in the file.
    pub async fn run(&self, config: &Config, arguments: &[String]) -> Result<Ended> {
        let mut command = Command::new(own_binary()?);
        command.arg("--as-child").arg("--state-dir").arg(&self.state);
        command
            .args(self.config_file.iter().flat_map(|file| ["--config".as_ref(), file.as_os_str()]))
            .args(arguments);
        command
            .env_remove("NOTIFY_SOCKET")
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::piped());
        let mut child = command.kill_on_drop(true).spawn().context("cannot start a child process")?;
        let mut input = child.stdin.take().context("the child has no input")?;
        let finish = async {
            // A child that is already dead is reported by its status.
            let _ = input.write_all(config.text.as_bytes()).await;
            drop(input);
            child.wait_with_output().await
        };
        let Ok(output) = tokio::time::timeout(time_allowed(config), finish).await else {
            return Ok(Ended {
                code: None,
                was_killed: false,
                message: "the work hung, and was stopped".into(),
            });
        };
        let output = output?;
        let said = text::printable(&String::from_utf8_lossy(&output.stderr));
        eprint!("{said}");
        let was_killed = output.status.signal() == Some(SIGKILL);
        let message = match said.rsplit_once("briefd: ") {
            _ if was_killed => "the work was killed, most likely for lack of memory".to_owned(),
            Some((_, last)) => text::shortened(last.trim(), 4000),
            None => format!("the work ended with {}", output.status),
        };
        Ok(Ended { code: output.status.code(), was_killed, message })
    }

    pub async fn change(
        &self,
        config: &Config,
        draft: DraftId,
        revision: u32,
        change: &Change,
    ) -> Result<()> {
        let arguments = ["apply".to_owned(), format!("{draft}@{revision}"), serde_json::to_string(change)?];
        match self.run(config, &arguments).await? {
            Ended { code: Some(0), .. } => Ok(()),
            Ended { code: Some(5), message, .. } => bail!(Refused(message)),
            Ended { message, .. } => bail!(BadInput(message)),
        }
    }
}
