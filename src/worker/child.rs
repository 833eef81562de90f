//! The child's side: does one job. It sends nothing; the service does that.

use std::{io::Write, path::Path};

use anyhow::{Context, Result, bail};
use chrono::{DateTime, Utc};

use super::{Ending, Order, Report, WorkerJob};
use crate::{
    clock,
    collect::fatal_inputs,
    config::{Config, Places},
    error::Refused,
    ops::upkeep,
    review::files,
    run::{self, Cause, Request},
    store::{self, Store},
    text::{
        self,
        language::{counted, say},
    },
};

/// In characters.
const LONGEST_REASON: usize = 4000;

pub async fn work(places: &Places) -> Result<()> {
    // If memory runs out, the kernel should take this process and leave the service.
    let _ = std::fs::write("/proc/self/oom_score_adj", "500");
    let order: Order =
        serde_json::from_reader(std::io::stdin().lock()).context("only `briefd serve` starts a worker")?;
    fatal_inputs::watch(order.left_out, |input| {
        let _ = report(&Report::Parsing(input.cloned()));
    });
    let file = places.config.as_deref().unwrap_or(Path::new(""));
    let ending = match Config::parse(&order.config_text, file) {
        Ok(config) => do_job(order.job, config, &places.state).await,
        Err(error) => Ending::Failed(format!("{error:#}")),
    };
    report(&Report::Ended(ending))
}

fn report(report: &Report) -> Result<()> {
    Ok(writeln!(std::io::stdout(), "{}", serde_json::to_string(report)?)?)
}

pub async fn do_job(job: WorkerJob, config: Config, state: &Path) -> Ending {
    let Err(error) = carry_out(job, config, state).await else { return Ending::Done };
    let why = text::shortened(&text::printable(&store::explained(&error, state)), LONGEST_REASON);
    if error.is::<Refused>() { Ending::Refused(why) } else { Ending::Failed(why) }
}

async fn carry_out(job: WorkerJob, config: Config, state: &Path) -> Result<()> {
    let store = Store::open(state)?;
    match job {
        WorkerJob::ScheduledRun { briefing, slot, words_only } => {
            scheduled_run(&briefing, slot, words_only, config, &store).await?
        }
        WorkerJob::Collect => {
            let reports = upkeep::collect(&config, &store).await?;
            tracing::debug!("Polled {}", counted(reports.len(), "source"));
        }
        WorkerJob::Change { draft, revision, change } => {
            files::save(
                &run::change_draft(draft, revision, &change, &config, &store).await?,
                store.folder(),
            )?;
        }
    }
    Ok(())
}

async fn scheduled_run(
    name: &str,
    slot: DateTime<Utc>,
    words_only: bool,
    mut config: Config,
    store: &Store,
) -> Result<()> {
    let mut request =
        Request::as_configured(config.briefing(Some(name))?, &config, clock::now(), Cause::Slot(slot));
    if words_only {
        config.local_models.enabled = false;
        request.notes.push(say!(request.briefing.language, "run.first_try_ran"));
    }
    let report = run::run(&request, &config, store).await?;
    if let Some(why) = report.failure() {
        bail!("there is no draft. {why}");
    }
    if let Some(revision) = &report.revision {
        files::save(revision, store.folder())?;
    }
    Ok(())
}
