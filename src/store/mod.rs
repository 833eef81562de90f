//! All SQL. One SQLite file in WAL mode is the only state.

mod backup;
mod columns;
mod documents;
mod drafts;
mod embeddings;
mod files;
mod interests;
mod items;
mod memories;
mod outbox;
mod prune;
mod review;
mod runs;
mod search;
mod sign_ins;
mod slots;
mod subscribers;
mod trace;
mod values;

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, bail};
use rusqlite::{Connection, Row, ToSql, Transaction, TransactionBehavior};

use self::columns::{Json, instant, json};

pub use self::{
    backup::take_service_lock,
    files::{create_private_folder, private_file, write_whole},
    runs::StoredReason,
    sign_ins::Pass,
};

const FILE: &str = "briefd.db";
/// How long a statement waits for another process to finish writing.
const BUSY_TIMEOUT: Duration = Duration::from_secs(30);
/// A database's format is the number of these that it has run.
const MIGRATIONS: &[&str] = &[
    include_str!("../../migrations/001_initial.sql"),
    include_str!("../../migrations/002_model.sql"),
    include_str!("../../migrations/003_review.sql"),
    include_str!("../../migrations/004_memory.sql"),
    include_str!("../../migrations/005_channels.sql"),
    include_str!("../../migrations/006_vectors.sql"),
    include_str!("../../migrations/007_schedules.sql"),
];

/// One connection to the database. Each file of this folder adds the methods for its tables.
pub struct Store {
    connection: Connection,
    folder: PathBuf,
}

impl Store {
    /// Opens the database in `folder`, and creates or upgrades it if need be.
    pub fn open(folder: &Path) -> Result<Self> {
        create_private_folder(folder)?;
        let file = folder.join(FILE);
        // Switching to WAL ignores the busy timeout, so first opens take turns.
        let turn = private_file(&folder.join("open.lock"))?;
        turn.lock()?;
        if !file.exists() {
            private_file(&file)?;
        }
        let open = || -> Result<Self> {
            let store = Self { connection: Connection::open(&file)?, folder: folder.to_owned() };
            store.connection.busy_timeout(BUSY_TIMEOUT)?;
            store.migrate()?;
            Ok(store)
        };
        open().with_context(|| format!("cannot use the database {}", file.display()))
    }

    /// A copy in `scratch` of the state in `folder`, which is left as it is.
    pub fn open_copy(folder: &Path, scratch: &Path) -> Result<Self> {
        if folder.join(FILE).exists() {
            let original = Connection::open(folder.join(FILE))?;
            original.execute("VACUUM INTO ?", [scratch.join(FILE).to_string_lossy()])?;
        }
        Self::open(scratch)
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Brings the database to the latest format, after a backup if it holds an earlier one.
    fn migrate(&self) -> Result<()> {
        let version: u32 = self.connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
        if version as usize > MIGRATIONS.len() {
            bail!(
                "it has format {version}, from a newer briefd; this one reads up to format {}. It was left \
                 untouched. Upgrade briefd, or name another folder with --state-dir",
                MIGRATIONS.len()
            );
        }
        self.connection.execute_batch("PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON;")?;
        if (1..MIGRATIONS.len()).contains(&(version as usize)) {
            self.back_up(&self.folder.join(format!("before-upgrade-from-format-{version}.db")))?;
        }
        for (number, migration) in (1_u32..).zip(MIGRATIONS).skip(version as usize) {
            self.atomically(|| {
                self.connection.execute_batch(migration)?;
                Ok(self.connection.pragma_update(None, "user_version", number)?)
            })?;
        }
        Ok(())
    }

    /// Everything that `work` stores is kept, or nothing. A call inside another joins it.
    pub fn atomically<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        if !self.connection.is_autocommit() {
            return work();
        }
        let transaction = Transaction::new_unchecked(&self.connection, TransactionBehavior::Immediate)?;
        let result = work()?;
        transaction.commit()?;
        Ok(result)
    }

    /// Returns how many rows were changed.
    fn execute(&self, sql: &str, values: &[&dyn ToSql]) -> Result<usize> {
        Ok(self.connection.prepare_cached(sql)?.execute(values)?)
    }

    /// Returns the number of the new row.
    fn insert(&self, sql: &str, values: &[&dyn ToSql]) -> Result<i64> {
        Ok(self.connection.prepare_cached(sql)?.insert(values)?)
    }

    /// Whether the query gives any row.
    fn exists(&self, sql: &str, values: &[&dyn ToSql]) -> Result<bool> {
        Ok(self.connection.prepare_cached(sql)?.exists(values)?)
    }

    fn all<T>(
        &self,
        sql: &str,
        values: &[&dyn ToSql],
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        Ok(self.connection.prepare_cached(sql)?.query_map(values, read)?.collect::<Result<_, _>>()?)
    }

    fn first<T>(
        &self,
        sql: &str,
        values: &[&dyn ToSql],
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.connection.prepare_cached(sql)?.query_map(values, read)?.next().transpose()?)
    }
}

/// 96 random bits, as 24 characters.
pub fn new_token() -> Result<String> {
    let mut bytes = [0; 12];
    getrandom::fill(&mut bytes)
        .map_err(|error| anyhow::anyhow!("the system gives no random numbers: {error}"))?;
    Ok(crate::text::hex(&bytes))
}

/// The error with its causes, and with the remedy if the database file is at fault.
pub fn explained(error: &anyhow::Error) -> String {
    match remedy(error) {
        Some(remedy) => format!("{error:#}\n{remedy}"),
        None => format!("{error:#}"),
    }
}

fn remedy(error: &anyhow::Error) -> Option<&'static str> {
    use rusqlite::ErrorCode::*;
    match error.chain().find_map(|cause| cause.downcast_ref::<rusqlite::Error>())?.sqlite_error_code()? {
        DiskFull | SystemIoFailure => {
            Some("Free some disk space and try again; what was stored before is intact.")
        }
        NotADatabase | DatabaseCorrupt => {
            Some("The database is damaged. Stop the service, and run `briefd restore` with a backup.")
        }
        DatabaseBusy | DatabaseLocked => Some("Another program holds the database. Close it and try again."),
        ReadOnly | CannotOpen | PermissionDenied => Some("Run briefd as the user who owns the state folder."),
        _ => None,
    }
}
