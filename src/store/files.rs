//! Files and folders beside the database, which only their owner can read.

use std::{
    fs::{self, File},
    io::Write,
    os::unix::fs::{DirBuilderExt, OpenOptionsExt},
    path::Path,
};

use anyhow::{Context, Result};

use super::temporary;

pub fn create_private_folder(folder: &Path) -> Result<()> {
    fs::DirBuilder::new().recursive(true).mode(0o700).create(folder).with_context(|| {
        format!(
            "cannot create {}; check its permissions, or name another folder with --state-dir",
            folder.display()
        )
    })
}

/// Opens a file for appending, and creates it if need be.
pub fn private_file(path: &Path) -> Result<File> {
    File::options().create(true).append(true).mode(0o600).open(path).with_context(|| {
        format!(
            "cannot write {}; check its permissions, or name another folder with --state-dir",
            path.display()
        )
    })
}

/// Writes a file so that a reader sees the whole of it or none.
pub fn write_whole(file: &Path, content: &[u8]) -> Result<()> {
    let folder = file.parent().unwrap_or(Path::new("."));
    create_private_folder(folder)?;
    let write = || -> Result<()> {
        let mut temporary = temporary::file_inside(folder)?;
        temporary.write_all(content)?;
        temporary.persist(file)?;
        Ok(())
    };
    write()
        .with_context(|| format!("cannot write {}; check the free space and the permissions", file.display()))
}

/// The bytes that can still be written in the folder's file system, and its size.
pub fn free_space(folder: &Path) -> Option<(u64, u64)> {
    let system = rustix::fs::statvfs(folder).ok()?;
    Some((system.f_bavail.saturating_mul(system.f_frsize), system.f_blocks.saturating_mul(system.f_frsize)))
}
