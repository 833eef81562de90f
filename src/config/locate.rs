//! Finds the config and the state when no flag names them.

use std::{
    io::ErrorKind,
    path::{Path, PathBuf},
};

use anyhow::{Result, bail};

use crate::error::BadInput;

pub(super) const SYSTEM_MODELS: &str = "/var/cache/briefd/models";
pub(super) const SYSTEM_CONFIG: &str = "/etc/briefd/briefd.toml";
const SYSTEM_STATE: &str = "/var/lib/briefd";

#[derive(Clone, Debug)]
pub struct Places {
    pub config: Option<PathBuf>,
    pub state: PathBuf,
}

impl Places {
    pub fn is_system(&self) -> bool {
        self.state == Path::new(SYSTEM_STATE)
    }

    /// Takes what the flags name, and looks for the rest.
    pub fn find(config: Option<PathBuf>, state: Option<PathBuf>) -> Result<Self> {
        let config = config.or_else(usual_config);
        let Some(state) = state.or_else(|| usual_state(config.as_deref())) else {
            bail!(BadInput("there is no home folder to keep state in; name a folder with --state-dir".into()))
        };
        Ok(Self { config, state })
    }
}

/// The user's own, else the system's.
fn usual_config() -> Option<PathBuf> {
    let own = home_dir("XDG_CONFIG_HOME", ".config").map(|dir| dir.join("briefd/briefd.toml"));
    own.into_iter().chain([SYSTEM_CONFIG.into()]).find(|file| is_there(file))
}

/// The system's state goes with the system's config.
fn usual_state(config: Option<&Path>) -> Option<PathBuf> {
    if config == Some(Path::new(SYSTEM_CONFIG)) {
        return Some(SYSTEM_STATE.into());
    }
    Some(home_dir("XDG_STATE_HOME", ".local/state")?.join("briefd"))
}

/// An XDG folder: the variable if it is set, else its default under the home folder.
pub fn home_dir(variable: &str, default: &str) -> Option<PathBuf> {
    let set = std::env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute());
    set.or_else(|| Some(std::env::home_dir()?.join(default)))
}

/// A file that we may not look at counts as there, so that reading it fails loudly.
fn is_there(file: &Path) -> bool {
    !file
        .symlink_metadata()
        .is_err_and(|error| matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory))
}
