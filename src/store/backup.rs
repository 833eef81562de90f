//! Backup and restore.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow, bail};
use rusqlite::{Connection, OpenFlags};

use super::{FILE, Store, TemporaryFolder, create_private_folder, damage, has_content, private_file};

/// The database that a restore took out of use.
pub struct Replaced {
    pub file: PathBuf,
    /// Its unsubscribes and spending were taken over.
    pub was_read: bool,
}

/// The service's lock, or None while a service runs on this state.
pub fn take_service_lock(folder: &Path) -> Result<Option<File>> {
    create_private_folder(folder)?;
    let lock = private_file(&folder.join("serve.lock"))?;
    Ok(lock.try_lock().is_ok().then_some(lock))
}

impl Store {
    /// Writes a consistent copy, whatever else is writing.
    pub fn back_up(&self, target: &Path) -> Result<()> {
        let scratch = TemporaryFolder::inside(target.parent().unwrap_or(Path::new(".")))?;
        let part = scratch.path().join(FILE);
        let file = private_file(&part)?;
        self.connection.execute("VACUUM INTO ?", [part.to_string_lossy()])?;
        file.sync_all()?;
        fs::rename(part, target)?;
        damage::note_backup(&self.folder, target)
    }

    /// Puts the backup in place of the database, which is kept beside it. One rename makes the change, so a
    /// restore that is interrupted leaves the old database or the new.
    pub fn restore(backup: &Path, folder: &Path, stamp: i64) -> Result<Option<Replaced>> {
        let _service_lock = take_service_lock(folder)?.context("the service is running; stop it first")?;
        let scratch = TemporaryFolder::inside(folder)?;
        let restored = Self::open_checked_copy(backup, scratch.path()).map_err(|error| {
            anyhow!("{} is not a sound backup of briefd ({error:#}); nothing was changed", backup.display())
        })?;
        let _run_lock = wait_for_lock(&folder.join("run.lock"))?;
        let _send_lock = wait_for_lock(&folder.join("send.lock"))?;
        let _open_lock = wait_for_lock(&folder.join("open.lock"))?;
        restored.close_unfinished()?;

        let current = folder.join(FILE);
        let set_aside = folder.join(format!("before-restore-{stamp}.db"));
        let mut replaced = None;
        if current.exists() {
            let was_read = has_content(&current) && restored.take_over_from(&current).is_ok();
            replaced = Some(Replaced { file: set_aside.clone(), was_read });
        }
        restored.connection.close().map_err(|(_, error)| error)?;
        keep_as(&current, &set_aside)?;
        File::open(scratch.path().join(FILE))?.sync_all()?;
        fs::rename(scratch.path().join(FILE), current)?;
        File::open(folder)?.sync_all()?;
        Ok(replaced)
    }

    /// Copies a backup into `scratch` and opens it there, if it is undamaged and briefd's own.
    fn open_checked_copy(backup: &Path, scratch: &Path) -> Result<Self> {
        let original = Connection::open_with_flags(backup, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        // Counting the revisions fails on another program's database.
        let sql = "SELECT * FROM pragma_integrity_check(1), (SELECT count(*) FROM revisions)";
        let verdict: String = original.query_row(sql, [], |row| row.get(0))?;
        if verdict != "ok" {
            bail!("{verdict}");
        }
        let copy = scratch.join(FILE);
        private_file(&copy)?;
        original.execute("VACUUM INTO ?", [copy.to_string_lossy()])?;
        Self::open(scratch)
    }

    /// Stops whatever the backup shows as unsent or undecided, because it may have gone out since.
    fn close_unfinished(&self) -> Result<()> {
        Ok(self.connection.execute_batch(
            "UPDATE outbox SET state = iif(approval IS NULL, 'cancelled', 'unknown'),
                               detail = 'restored from a backup; it may have been sent since'
             WHERE state IN ('queued', 'claimed', 'sending', 'failed');
             UPDATE approvals SET reported = 'result';
             UPDATE drafts SET state = 'replaced' WHERE state = 'open';
             UPDATE offers SET token = lower(hex(randomblob(12))), view_token = lower(hex(randomblob(12)));
             DELETE FROM faults;
             DELETE FROM passes;
             DELETE FROM marks WHERE name LIKE 'schedule %';",
        )?)
    }

    /// Copies what must outlast a restore: unsubscribes, spending, and the numbers that were given out.
    fn take_over_from(&self, current: &Path) -> Result<()> {
        self.connection.execute("ATTACH ? AS current", [current.to_string_lossy()])?;
        Ok(self.connection.execute_batch(
            "PRAGMA current.wal_checkpoint(TRUNCATE);
             INSERT OR REPLACE INTO subscribers SELECT * FROM current.subscribers;
             INSERT OR IGNORE INTO spending
                 SELECT id, NULL, at, input_tokens, output_tokens, cost FROM current.spending;
             INSERT OR REPLACE INTO marks SELECT * FROM current.marks WHERE name LIKE 'oauth2 %';
             INSERT OR IGNORE INTO handled_mail SELECT * FROM current.handled_mail;
             DELETE FROM main.sqlite_sequence
                 WHERE (name, 1) IN (SELECT name, seq > main.sqlite_sequence.seq
                                     FROM current.sqlite_sequence);
             INSERT INTO main.sqlite_sequence
                 SELECT * FROM current.sqlite_sequence
                 WHERE name NOT IN (SELECT name FROM main.sqlite_sequence);",
        )?)
    }
}

fn wait_for_lock(path: &Path) -> Result<File> {
    let lock = private_file(path)?;
    lock.lock()?;
    Ok(lock)
}

/// Copies a database, and moves its side files, which would otherwise be replayed onto the one that takes its
/// place. If the database could be read, its log has been emptied into it.
fn keep_as(database: &Path, copy: &Path) -> Result<()> {
    if database.exists() {
        fs::copy(database, copy).context("cannot keep the database from before; free some disk space")?;
        File::open(copy)?.sync_all()?;
    }
    for suffix in ["-wal", "-shm"] {
        let file = PathBuf::from(format!("{}{suffix}", database.display()));
        if file.exists() {
            fs::rename(file, format!("{}{suffix}", copy.display()))?;
        }
    }
    Ok(())
}
