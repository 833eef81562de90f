//! Does one round of a task. A fault ends the round and is recorded; it never ends the service.

use std::{
    path::PathBuf,
    sync::atomic::{AtomicI64, Ordering},
};

use anyhow::Result;

use crate::{
    clock,
    config::Config,
    deliver::unqueued,
    model::fault::{FaultKind, ServiceFault, Ways},
    notify::notices,
    ops::health::{self, DatabaseFault},
    store::{self, Store},
};

/// The pause between two tries to tell the owner of the database's fault, while no way to them works.
const SECONDS_BETWEEN_TRIES: u64 = 600;

#[derive(Clone, Copy, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Task {
    Drafting,
    Reminding,
    Collecting,
    Sending,
    Reading,
    Reloading,
}

/// What the rounds of all tasks share. `J` does the heavy work.
pub struct Service<J> {
    state: PathBuf,
    pub jobs: J,
    pub database_fault: DatabaseFault,
    /// The Unix time of the last try to tell that fault.
    last_try: AtomicI64,
}

impl<J> Service<J> {
    pub fn new(state: PathBuf, jobs: J) -> Self {
        let database_fault = DatabaseFault::default();
        database_fault.update(|fault| *fault = store::saved_database_fault(&state));
        Self { state, jobs, database_fault, last_try: AtomicI64::new(0) }
    }

    /// Does `work` with the store that its loop keeps open, unless the database is at fault.
    pub async fn round(
        &self,
        task: Task,
        kept: &mut Option<Store>,
        work: impl AsyncFnOnce(&Store) -> Result<()>,
    ) {
        if self.database_fault.get().is_some() {
            *kept = None;
            return;
        }
        let recorded = async {
            let store = kept.take().map_or_else(|| Store::open(&self.state), Ok)?;
            let failure = match work(&store).await {
                Err(error) if store::is_of_database(&error) => return Err(error),
                done => done.err().map(|error| format!("{error:#}")),
            };
            store.set_fault(FaultKind::Task, &task.to_string(), failure.as_deref())?;
            Ok(store)
        };
        match recorded.await {
            Ok(store) => *kept = Some(store),
            Err(error) => self.note_database_fault(&error),
        }
    }

    /// Looks for the faults that no task would meet, with `observe_more` too, and follows the database's own.
    pub async fn watch(&self, config: &Config, observe_more: impl FnOnce(&Store) -> Result<()>) {
        // It is opened anew, as a connection that is kept does not see its file emptied or replaced.
        let observed = Store::open(&self.state).and_then(|store| {
            if let Some(fault) = self.database_fault.get() {
                if health::disk_shortage(&self.state, false, config.language()).is_some() {
                    return Ok(());
                }
                store.check_whole()?;
                store.end_own_fault(&fault)?;
                self.database_fault.update(|fault| *fault = None);
                self.last_try.store(0, Ordering::Relaxed);
                tracing::info!("The database works again");
            }
            health::observe(config, &store)?;
            observe_more(&store)
        });
        if let Err(error) = observed {
            self.note_database_fault(&error);
        }
        self.tell_database_fault(config).await;
    }

    fn note_database_fault(&self, error: &anyhow::Error) {
        let detail = store::explained(error, &self.state);
        self.database_fault.update(|known| match known {
            Some(fault) => fault.detail = detail,
            None => {
                tracing::error!("{detail}");
                let fault = known.insert(ServiceFault::new(FaultKind::Database, detail, clock::now()));
                let _ = store::save_database_fault(&self.state, fault);
            }
        });
    }

    /// Tells the owner past the outbox, which lies in the database.
    async fn tell_database_fault(&self, config: &Config) {
        let Some(fault) = self.database_fault.get().filter(|fault| !fault.told.any()) else { return };
        let now = clock::now().timestamp();
        if now.abs_diff(self.last_try.load(Ordering::Relaxed)) < SECONDS_BETWEEN_TRIES {
            return;
        }
        self.last_try.store(now, Ordering::Relaxed);
        // On a full disk it can still be read, and may hold the mail login.
        let readable = Store::open(&self.state).ok();
        let notice = notices::fault_began(&fault, Ways::ALL, config);
        let sent = match unqueued::tell_owner(&notice, config, readable.as_ref()).await {
            // To try again could bring the owner the same mail every few minutes.
            Err(error) if error.is::<unqueued::MayHaveArrived>() => Ok(Ways { mail: true, chat: false }),
            sent => sent,
        };
        match sent {
            Ok(told) => {
                let told = ServiceFault { told, ..fault };
                let _ = store::save_database_fault(&self.state, &told);
                self.database_fault.update(|fault| *fault = Some(told));
            }
            Err(error) => tracing::error!("The owner could not be told: {error:#}"),
        }
    }
}
