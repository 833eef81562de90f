//! Recognises a database that cannot be used, and says what to do about it.

use std::{
    fmt, fs,
    path::{Path, PathBuf},
};

use anyhow::{Result, bail};

use super::{Store, write_whole};

/// Exists once the folder has had a database.
const HAS_BEEN_USED: &str = "used";
/// Holds the path of the last backup, which may lie anywhere.
const LAST_BACKUP: &str = "last-backup";

/// The database has lost its content, or a part of it.
#[derive(Debug)]
pub struct Damaged(pub String);

impl fmt::Display for Damaged {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Damaged {}

impl Store {
    /// Reads the whole database, and fails if any of it is damaged.
    pub fn check_whole(&self) -> Result<()> {
        let verdict: String = self.connection.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
        if verdict != "ok" {
            bail!(Damaged(format!("a check of the database found: {}", crate::text::one_line(&verdict))));
        }
        Ok(())
    }
}

/// Call it on finding no content. A fresh start would forget who has unsubscribed and what was told.
pub(super) fn refuse_fresh_start(folder: &Path) -> Result<()> {
    // State of format 5 has only the lock, which its first run made.
    if folder.join(HAS_BEEN_USED).exists() || folder.join("run.lock").exists() {
        bail!(Damaged("it is empty or gone, although this folder has been in use".into()));
    }
    Ok(())
}

pub(super) fn mark_used(folder: &Path) -> Result<()> {
    write_whole(&folder.join(HAS_BEEN_USED), b"")
}

pub(super) fn note_backup(folder: &Path, backup: &Path) -> Result<()> {
    write_whole(&folder.join(LAST_BACKUP), std::path::absolute(backup)?.to_string_lossy().as_bytes())
}

/// Whether the error comes from the database file, or from its disk.
pub fn is_of_database(error: &anyhow::Error) -> bool {
    cause(error).is_some()
}

/// The error with its causes, and with the remedy if the database in `folder` is at fault.
pub fn explained(error: &anyhow::Error, folder: &Path) -> String {
    let remedy = match cause(error) {
        None => return format!("{error:#}"),
        Some(Cause::Damage) => return format!("{error:#}\n{}", how_to_restore(folder)),
        Some(Cause::NoSpace) => "Free some disk space and try again; what was stored before is intact.",
        Some(Cause::Held) => "Another program holds the database. Close it and try again.",
        Some(Cause::NoAccess) => "Run briefd as the user who owns the state folder.",
    };
    format!("{error:#}\n{remedy}")
}

enum Cause {
    Damage,
    NoSpace,
    Held,
    NoAccess,
}

fn cause(error: &anyhow::Error) -> Option<Cause> {
    use rusqlite::ErrorCode::*;
    if error.is::<Damaged>() {
        return Some(Cause::Damage);
    }
    match error.chain().find_map(|cause| cause.downcast_ref::<rusqlite::Error>())?.sqlite_error_code()? {
        NotADatabase | DatabaseCorrupt => Some(Cause::Damage),
        DiskFull | SystemIoFailure => Some(Cause::NoSpace),
        DatabaseBusy | DatabaseLocked => Some(Cause::Held),
        ReadOnly | CannotOpen | PermissionDenied => Some(Cause::NoAccess),
        _ => None,
    }
}

fn how_to_restore(folder: &Path) -> String {
    let restore = match latest_backup(folder) {
        Some(backup) => format!("`briefd restore {}`, which is the latest backup", backup.display()),
        None => "`briefd restore` with a backup; briefd knows of none".to_owned(),
    };
    format!(
        "The database is damaged. Stop the service, and run {restore}. To start afresh instead, move {} away.",
        folder.display()
    )
}

fn latest_backup(folder: &Path) -> Option<PathBuf> {
    let named = |folder: &Path, start: &str| -> Vec<PathBuf> {
        let files = fs::read_dir(folder).into_iter().flatten().flatten();
        let is_backup = |name: &str| name.starts_with(start) && name.ends_with(".db");
        files.filter(|file| is_backup(&file.file_name().to_string_lossy())).map(|file| file.path()).collect()
    };
    let mut backups = named(folder, "before-upgrade-");
    backups.extend(named(&folder.join("backups"), ""));
    backups.extend(fs::read_to_string(folder.join(LAST_BACKUP)).map(PathBuf::from));
    let dated = backups.into_iter().filter_map(|file| Some((file.metadata().ok()?.modified().ok()?, file)));
    dated.max().map(|(_, file)| file)
}
