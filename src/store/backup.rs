//! Backup and restore.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use rusqlite::{Connection, OpenFlags};

use super::{FILE, Store, create_private_folder, private_file};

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
    /// A consistent copy, whatever else is writing.
    pub fn back_up(&self, target: &Path) -> Result<()> {
        let part = tempfile::NamedTempFile::new_in(target.parent().unwrap_or(Path::new(".")))?;
        self.connection.execute("VACUUM INTO ?", [part.path().to_string_lossy()])?;
        part.as_file().sync_all()?;
        part.persist(target)?;
        Ok(())
    }

    /// Whatever the backup shows as unsent or undecided may have gone out since, so none of it can go out by itself.
    fn close_unfinished(&self) -> Result<()> {
        Ok(self.connection.execute_batch(
            "UPDATE outbox SET state = iif(approval IS NULL, 'cancelled', 'unknown'), detail = 'restored from a backup; it may have been sent since'
             WHERE state IN ('queued', 'claimed', 'sending', 'failed');
             UPDATE approvals SET reported = 'result';
             UPDATE drafts SET state = 'replaced' WHERE state = 'open';
             UPDATE offers SET token = lower(hex(randomblob(12)));
             DELETE FROM passes;
             DELETE FROM marks WHERE name LIKE 'schedule %';",
        )?)
    }

    /// What must outlast a restore: unsubscribes, spending, and the numbers that were given out.
    fn take_over_from(&self, current: &Path) -> Result<()> {
        self.connection.execute("ATTACH ? AS current", [current.to_string_lossy()])?;
        Ok(self.connection.execute_batch(
            "INSERT OR REPLACE INTO subscribers SELECT * FROM current.subscribers;
             INSERT OR IGNORE INTO spending SELECT id, NULL, at, input_tokens, output_tokens, cost FROM current.spending;
             INSERT OR REPLACE INTO marks SELECT * FROM current.marks WHERE name LIKE 'oauth2 %';
             INSERT OR IGNORE INTO handled_mail SELECT * FROM current.handled_mail;
             DELETE FROM main.sqlite_sequence WHERE (name, 1) IN (SELECT name, seq > main.sqlite_sequence.seq FROM current.sqlite_sequence);
             INSERT INTO main.sqlite_sequence SELECT * FROM current.sqlite_sequence WHERE name NOT IN (SELECT name FROM main.sqlite_sequence);",
        )?)
    }

    /// Puts the backup in place of the database, which is kept beside it.
    pub fn restore(backup: &Path, folder: &Path, stamp: i64) -> Result<Option<Replaced>> {
        let _service = take_service_lock(folder)?.context("the service is running; stop it first")?;
        let others = ["run.lock", "send.lock"]
            .map(|name| private_file(&folder.join(name)).and_then(|lock| Ok(lock.lock().map(|()| lock)?)));
        let _others = others.into_iter().collect::<Result<Vec<_>>>()?;
        let scratch = tempfile::tempdir_in(folder)?;
        let copy = || -> Result<Self> {
            let original = Connection::open_with_flags(backup, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
            let check: String = original.query_row(
                "SELECT * FROM pragma_integrity_check(1), (SELECT count(*) FROM revisions)",
                [],
                |row| row.get(0),
            )?;
            if check != "ok" {
                bail!("{check}");
            }
            private_file(&scratch.path().join(FILE))?;
            original.execute("VACUUM INTO ?", [scratch.path().join(FILE).to_string_lossy()])?;
            Self::open(scratch.path())
        };
        let restored = copy().map_err(|error| {
            anyhow::anyhow!(
                "{} is not a sound backup of briefd ({error:#}); nothing was changed",
                backup.display()
            )
        })?;
        restored.close_unfinished()?;
        let (current, aside) = (folder.join(FILE), folder.join(format!("before-restore-{stamp}.db")));
        let was_read = current.exists().then(|| restored.take_over_from(&current).is_ok());
        restored.connection.close().map_err(|(_, error)| error)?;
        // Side files of the old database would be replayed onto the new one.
        for suffix in ["", "-wal", "-shm"] {
            let [from, to] =
                [&current, &aside].map(|file| PathBuf::from(format!("{}{suffix}", file.display())));
            if from.exists() {
                fs::rename(from, to)?;
            }
        }
        fs::rename(scratch.path().join(FILE), current)?;
        Ok(was_read.map(|was_read| Replaced { file: aside, was_read }))
    }
}
