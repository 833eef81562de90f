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

impl Places {
    pub fn is_system(&self) -> bool {
        self.state == Path::new(SYSTEM_STATE)
    }

    pub fn find(config: Option<PathBuf>, state: Option<PathBuf>) -> Result<Self> {
        let own = home_dir("XDG_CONFIG_HOME", ".config").map(|dir| dir.join("briefd/briefd.toml"));
        let config =
            config.or_else(|| own.into_iter().chain([SYSTEM_CONFIG.into()]).find(|file| is_there(file)));
        let system = (config.as_deref() == Some(Path::new(SYSTEM_CONFIG))).then(|| SYSTEM_STATE.into());
        match state.or(system).or_else(|| Some(home_dir("XDG_STATE_HOME", ".local/state")?.join("briefd"))) {
            Some(state) => Ok(Self { config, state }),
            None => bail!(BadInput(
                "there is no home folder to keep state in; name a folder with --state-dir".into()
            )),
        }
    }
}
