//! Saves an answer as a file.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use crate::store::write_whole;

/// Writes a new file into the drafts folder, and reads it back to be sure. A name without an ending gets `.txt`.
pub fn save(content: &str, name: &str, state: &Path) -> Result<PathBuf> {
    let name = if name.contains('.') { name.to_owned() } else { format!("{name}.txt") };
    let file = std::path::absolute(state.join("drafts").join(name))?;
    if file.exists() {
        bail!("{} exists; choose another name", file.display());
    }
    write_whole(&file, content.as_bytes())?;
    if !std::fs::read_to_string(&file).is_ok_and(|read| read == content) {
        bail!("it could not be read back");
    }
    Ok(file)
}
