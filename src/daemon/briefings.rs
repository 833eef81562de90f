//! The rounds that draft, remind and collect.

use anyhow::Result;

use super::{
    rounds::{Service, Task},
    slots::{self, Due},
    time_check,
};
use crate::{
    clock,
    config::{Briefing, Config},
    model::{fault::FaultKind, schedule::SlotState},
    notify::faults,
    review::reminders,
    store::Store,
    worker::{Ending, Jobs, WorkerJob},
};

impl<J: Jobs> Service<J> {
    /// Does nothing while the clock shows a time that cannot be.
    pub async fn keep_briefings(&self, task: Task, config: &Config, kept: &mut Option<Store>) {
        let work = async |store: &Store| {
            if !time_check::is_usable(clock::now(), config, store)? {
                return Ok(());
            }
            match task {
                Task::Drafting => self.draft_what_is_due(config, store).await,
                Task::Reminding => reminders::send_due(config, store, clock::now()),
                _ => self.collect(config, store).await,
            }
        };
        self.round(task, kept, work).await;
    }

    async fn draft_what_is_due(&self, config: &Config, store: &Store) -> Result<()> {
        for briefing in &config.briefings {
            if let Some(due) = slots::due(store, briefing, config.timezone, clock::now())? {
                self.fill_slot(briefing, due, config, store).await?;
            }
        }
        Ok(())
    }

    /// The child commits the slot with its draft, so the store says whether it worked.
    async fn fill_slot(&self, briefing: &Briefing, due: Due, config: &Config, store: &Store) -> Result<()> {
        let name = &briefing.name;
        tracing::info!("Running {name} for {}", due.slot.with_timezone(&config.timezone));
        let job =
            WorkerJob::ScheduledRun { briefing: name.clone(), slot: due.slot, words_only: due.words_only };
        let ending = self.jobs.run(job, config).await?;
        let why = ending.failure().unwrap_or("it stored no draft");
        if store.slot(name, due.slot)?.is_some_and(|slot| slot.state == SlotState::Done) {
            if ending.failure().is_some() {
                tracing::warn!("The draft of {name} was stored, but then {why}");
            }
            return Ok(());
        }
        tracing::error!("The run of {name} failed: {why}");
        store.atomically(|| {
            if slots::record_failure(store, name, due, matches!(ending, Ending::Killed), clock::now())? {
                faults::tell_of_failed_run(briefing, why, config, store)
            } else {
                store.note_fault(FaultKind::Run, name, why)
            }
        })
    }

    async fn collect(&self, config: &Config, store: &Store) -> Result<()> {
        let ending = self.jobs.run(WorkerJob::Collect, config).await?;
        store.set_fault(FaultKind::Collection, "", ending.failure())
    }
}
