//! Pruning, backup and restore.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use rusqlite::{Connection, OpenFlags, params};

use super::{FILE, Store, create_private_folder, private_file};

/// Enough for the merging window of a very large set of sources.
const EMBEDDINGS_KEPT: i64 = 100_000;
const TRACE_DAYS: u32 = 90;

/// The service's lock, or None while a service runs on this state.
pub fn take_service_lock(folder: &Path) -> Result<Option<File>> {
    create_private_folder(folder)?;
    let lock = private_file(&folder.join("serve.lock"))?;
    Ok(lock.try_lock().is_ok().then_some(lock))
}

impl Store {
    /// Age is counted in days on which a poll was made, so a wrong clock cannot make things old.
    fn days_back(&self, days: u32) -> Result<Option<i64>> {
        let sql = "SELECT DISTINCT at / 86400 * 86400 AS day FROM polls ORDER BY day DESC LIMIT 1 OFFSET ?";
        self.first(sql, params![days], |row| row.get(0))
    }

    /// An old item loses its text but keeps its row, so that it is known if it comes round again.
    pub fn prune(&self, keep_days: u32) -> Result<()> {
        self.atomically(|| {
            self.execute("DELETE FROM vectors WHERE rowid <= (SELECT max(rowid) FROM vectors) - ?", params![EMBEDDINGS_KEPT])?;
            self.execute("DELETE FROM stories WHERE draft IN (SELECT id FROM drafts WHERE state != 'open')", &[])?;
            if let Some(cutoff) = self.days_back(keep_days.min(TRACE_DAYS))? {
                for table in ["trace", "reasons"] {
                    self.execute(&format!("DELETE FROM {table} WHERE run IN (SELECT id FROM runs WHERE window_to < ?)"), params![cutoff])?;
                }
            }
            let Some(cutoff) = self.days_back(keep_days)? else { return Ok(()) };
            for sql in [
                "DELETE FROM documents WHERE coalesce((SELECT last_seen FROM items WHERE items.id = item), unixepoch(published), 0) < ?
                   AND id NOT IN (SELECT leaf.atom FROM drafts JOIN revisions ON draft = drafts.id, json_tree(content) AS leaf
                                  WHERE state IN ('approved', 'open') AND leaf.key = 'document')
                   AND id NOT IN (SELECT leaf.atom FROM stories, json_tree(content) AS leaf WHERE leaf.type = 'integer')",
                "UPDATE articles SET text = '', links = '[]' WHERE text != '' AND item IN (SELECT id FROM items WHERE last_seen < ?)",
                "UPDATE items SET text = '', links = '[]' WHERE last_seen < ? AND text != ''",
                "DELETE FROM polls WHERE at < ?",
            ] {
                self.execute(sql, params![cutoff])?;
            }
            Ok(())
        })
    }

    /// A consistent copy, whatever else is writing.
    pub fn back_up(&self, target: &Path) -> Result<()> {
        let part = tempfile::NamedTempFile::new_in(target.parent().unwrap_or(Path::new(".")))?;
        self.connection.execute("VACUUM INTO ?", [part.path().to_string_lossy()])?;
        part.as_file().sync_all()?;
        part.persist(target)?;
        Ok(())
    }

    /// Whatever the backup shows as unsent or undecided may have gone out since, so none of it can go out by itself.
    fn disarm(&self) -> Result<()> {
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

    /// Returns where the old database was put, and whether its unsubscribes could be read.
    pub fn restore(backup: &Path, folder: &Path, stamp: i64) -> Result<Option<(PathBuf, bool)>> {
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
        restored.disarm()?;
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
        Ok(was_read.map(|was_read| (aside, was_read)))
    }
}
