//! Lets root use the service's state without leaving files that the service cannot open.

use std::{
    fs,
    os::unix::{fs::MetadataExt, process::CommandExt},
    path::Path,
    process::Command,
};

use anyhow::{Context, Result};

use crate::{config::Places, text::pattern};

/// Readable by root alone. The unit hands them to the service.
const CREDENTIALS: &str = "/etc/briefd/credentials";

/// As root, starts again as the owner of the service's state, with its secrets. Otherwise does nothing.
pub fn become_service_user(places: &Places) -> Result<()> {
    let Ok(owner) = places.state.metadata() else { return Ok(()) };
    if !rustix::process::geteuid().is_root() || !places.is_system() || owner.uid() == 0 {
        return Ok(());
    }
    let mut command = Command::new(std::env::current_exe()?);
    command.args(std::env::args_os().skip(1)).uid(owner.uid()).gid(owner.gid()).env("HOME", &places.state);
    for name in ["XDG_CONFIG_HOME", "XDG_CACHE_HOME", "HF_HOME", "HF_HUB_CACHE", "TMPDIR"] {
        command.env_remove(name);
    }
    for file in fs::read_dir(Path::new(CREDENTIALS)).into_iter().flatten().flatten() {
        let name = file.file_name().to_string_lossy().into_owned();
        let is_variable_name = pattern!(r"^\w+$").is_match(&name);
        if is_variable_name && let Ok(secret) = fs::read_to_string(file.path()) {
            command.env(name, secret);
        }
    }
    Err(command.exec()).context("cannot start again as the service's user")
}
