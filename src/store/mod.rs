//! All SQL. One SQLite file in WAL mode is the only state.

mod backup;
mod columns;
mod damage;
mod documents;
mod drafts;
mod embeddings;
mod faults;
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
mod temporary;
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
    damage::{explained, is_of_database},
    faults::{save_database_fault, saved_database_fault},
    files::{create_private_folder, free_space, private_file, write_whole},
    runs::StoredReason,
    sign_ins::Pass,
    temporary::TemporaryFolder,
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
    include_str!("../../migrations/008_faults.sql"),
    include_str!("../../migrations/009_parts.sql"),
    include_str!("../../migrations/010_edits.sql"),
    include_str!("../../migrations/011_resent_notices.sql"),
];

/// One connection to the database. Each file of this folder adds the methods for its tables.
pub struct Store {
    connection: Connection,
    folder: PathBuf,
    /// See [`Self::sharing_accounts_of`].
    real: Option<Box<Store>>,
}

impl Store {
    /// Opens the database in `folder`, and creates or upgrades it if need be.
    pub fn open(folder: &Path) -> Result<Self> {
        create_private_folder(folder)?;
        let file = folder.join(FILE);
        // Switching to WAL ignores the busy timeout, so first opens take turns.
        let turn = private_file(&folder.join("open.lock"))?;
        turn.lock()?;
        let open = || -> Result<Self> {
            // SQLite would take an empty file for a new database, and delete the log beside it.
            if !has_content(&file) {
                damage::refuse_fresh_start(folder)?;
                private_file(&file)?;
            }
            let connection = Connection::open(&file)?;
            let store = Self { connection, folder: folder.to_owned(), real: None };
            store.connection.busy_timeout(BUSY_TIMEOUT)?;
            store.migrate()?;
            Ok(store)
        };
        open().with_context(|| format!("cannot use the database {}", file.display()))
    }

    /// A copy in `scratch` of the state in `folder`, which is left as it is.
    pub fn open_copy(folder: &Path, scratch: &Path) -> Result<Self> {
        let file = folder.join(FILE);
        if has_content(&file) {
            Connection::open(file)?.execute("VACUUM INTO ?", [scratch.join(FILE).to_string_lossy()])?;
        } else {
            let unusable = || format!("cannot use the database {}", file.display());
            damage::refuse_fresh_start(folder).with_context(unusable)?;
        }
        Self::open(scratch)
    }

    /// For a scratch store: keeps what concerns outside accounts in the state in `folder`. That is what a model
    /// costs, and the OAuth2 tokens.
    pub fn sharing_accounts_of(self, folder: &Path) -> Result<Self> {
        Ok(Self { real: Some(Box::new(Self::open(folder)?)), ..self })
    }

    /// The store that keeps what concerns outside accounts.
    pub fn for_accounts(&self) -> &Self {
        self.real.as_deref().unwrap_or(self)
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
        if version == 0 {
            damage::refuse_fresh_start(&self.folder)?;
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
        if (version as usize) < MIGRATIONS.len() {
            damage::mark_used(&self.folder)?;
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

fn has_content(file: &Path) -> bool {
    file.metadata().is_ok_and(|about| about.len() > 0)
}
