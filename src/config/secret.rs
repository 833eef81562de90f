//! Reads a secret from the environment, a systemd credential or a file.

use std::{
    env,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use secrecy::SecretString;

use crate::text::charset;

/// `variable` also names the systemd credential. None if neither place is configured.
pub fn read(variable: Option<&str>, file: Option<&Path>) -> Result<Option<SecretString>> {
    let secret = if let Some(value) = variable.and_then(from_environment) {
        value
    } else if let Some(file) = variable.and_then(systemd_credential).as_deref().or(file) {
        let bytes =
            std::fs::read(file).with_context(|| format!("cannot read the secret in {}", file.display()))?;
        charset::decode(&bytes, None)
    } else if let Some(name) = variable {
        bail!("{name} is not set; export it, or give the service a credential of that name")
    } else {
        return Ok(None);
    };
    if secret.trim().is_empty() || secret.trim().contains(char::is_control) {
        bail!("the secret must be one line that is not empty; check where it is kept");
    }
    Ok(Some(secret.trim().into()))
}

fn from_environment(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.trim().is_empty())
}

/// The file in which systemd hands over the credential of this name.
fn systemd_credential(name: &str) -> Option<PathBuf> {
    let folder = PathBuf::from(env::var_os("CREDENTIALS_DIRECTORY")?);
    // systemd puts the name of a folder of credentials before each file's own.
    [folder.join(name), folder.join(format!("secret_{name}"))].into_iter().find(|file| file.exists())
}
