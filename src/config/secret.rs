//! Reads a secret from the environment, a systemd credential or a file.

use std::{env, path::Path};

use anyhow::{Context, Result, bail};
use secrecy::SecretString;

use crate::text::charset;

/// `variable` also names the systemd credential. None if neither place is configured.
pub fn read(variable: Option<&str>, file: Option<&Path>) -> Result<Option<SecretString>> {
    let from_file = |file: &Path| -> Result<String> {
        let bytes =
            std::fs::read(file).with_context(|| format!("cannot read the secret in {}", file.display()))?;
        Ok(charset::decode(&bytes, None))
    };
    let set = variable.and_then(|name| env::var(name).ok()).filter(|value| !value.trim().is_empty());
    // systemd puts the name of a folder of credentials before each file's own.
    let credential = variable.zip(env::var_os("CREDENTIALS_DIRECTORY")).and_then(|(name, folder)| {
        [name.to_owned(), format!("secret_{name}")]
            .map(|name| Path::new(&folder).join(name))
            .into_iter()
            .find(|file| file.exists())
    });
    let secret = match (set, credential.as_deref().or(file), variable) {
        (Some(value), ..) => value,
        (_, Some(file), _) => from_file(file)?,
        (.., Some(name)) => {
            bail!("{name} is not set; export it, or give the service a credential of that name")
        }
        _ => return Ok(None),
    };
    if secret.trim().is_empty() || secret.trim().contains(char::is_control) {
        bail!("the secret must be one line that is not empty; check where it is kept");
    }
    Ok(Some(secret.trim().into()))
}
