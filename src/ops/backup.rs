//! Chooses where a backup goes, and writes it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::{
    clock,
    error::BadInput,
    store::{Store, create_private_folder},
};

/// `target` is a file or a folder, and by default `backups/` in the state folder. Returns the file.
pub fn back_up(target: Option<PathBuf>, state: &Path) -> Result<PathBuf> {
    let name = clock::now().format("briefd-%Y%m%d-%H%M%S.db").to_string();
    let file = match target {
        Some(folder) if folder.is_dir() => folder.join(name),
        Some(file) => file,
        None => {
            let folder = state.join("backups");
            create_private_folder(&folder)?;
            folder.join(name)
        }
    };
    if file.exists() {
        bail!(BadInput(format!("{} exists, and is not overwritten; give another name", file.display())));
    }
    let file = std::path::absolute(file)?;
    let written = Store::open(state)?.back_up(&file);
    written
        .with_context(|| format!("cannot write {}; check the folder and its free space", file.display()))?;
    Ok(file)
}
