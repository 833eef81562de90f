//! `briefd status`, `collect`, `backup` and `restore`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::json;

use super::{
    context::Context,
    output::{print, print_json},
};
use crate::{
    clock,
    ops::{self, status::Status, upkeep},
    store::{self, Store},
    text::{self, language::counted},
};

pub fn status(context: &Context) -> Result<()> {
    let status = Status::gather(&context.config, &context.store()?, clock::now())?;
    let is_serving = store::take_service_lock(&context.places.state)?.is_none();
    if context.json {
        let mut value = serde_json::to_value(&status)?;
        value["serving"] = is_serving.into();
        return print_json(&value);
    }
    let mut lines = vec![format!(
        "Service: {}",
        if is_serving { "running" } else { "not running, so nothing is scheduled; `briefd serve` starts it" }
    )];
    lines.extend(status.faults.iter().map(|fault| format!("FAULT: {}", fault.replace('\n', "\n  "))));
    for briefing in &status.briefings {
        let last = briefing
            .last_run
            .as_ref()
            .map_or("never".to_owned(), |last| format!("{}, {} (run {})", last.at, last.outcome, last.run));
        lines.push(format!(
            "{}\n  last run: {last}\n  next run: {}",
            briefing.name,
            briefing.next_run.as_deref().unwrap_or("none; it has no `schedule`")
        ));
        if let Some(name) = &briefing.waiting_draft {
            lines.push(format!("  waiting for you: draft {name}"));
        }
    }
    let troubled = status.outbox.iter().filter(|row| row.state.needs_attention()).count();
    lines.push(format!("Outbox: {} waiting, {troubled} failed or unknown", status.outbox.len() - troubled));
    let failing = status.sources.iter().filter(|source| source.error.is_some()).count();
    lines.push(format!("Sources: {failing} of {} failing", status.sources.len()));
    for source in &status.sources {
        if let Some(error) = &source.error {
            let last_read = source.last_read.as_deref().unwrap_or("never");
            lines.push(format!("  {} (last read {last_read}): {error}", source.name));
        }
    }
    if let Some(model) = &context.config.model {
        let cap = model.max_cost_per_month.map(|cap| format!(" of {cap}")).unwrap_or_default();
        lines.push(match model.input_price {
            Some(_) => format!("Spent this month: {:.4}{cap} {}", status.spent_this_month, model.currency),
            None => "Spent this month: unknown, as [model] has no prices".to_owned(),
        });
    }
    print(&text::printable(&lines.join("\n")))
}

pub async fn collect(context: &Context) -> Result<()> {
    let reports = upkeep::collect(&context.config, &context.store()?).await?;
    let read = reports.iter().filter(|report| report.error.is_none()).count();
    let items = counted(reports.iter().map(|report| report.items).sum(), "item");
    if context.json {
        print_json(&reports)
    } else {
        print(&format!("Read {read} of {}, with {items}.", counted(reports.len(), "source")))
    }
}

pub fn backup(target: Option<PathBuf>, context: &Context) -> Result<()> {
    let target = ops::backup::back_up(target, &context.places.state)?;
    if context.json {
        print_json(&json!({"file": target.display().to_string()}))
    } else {
        print(&format!("Saved {}", target.display()))
    }
}

pub fn restore(backup: &Path, context: &Context) -> Result<()> {
    let before = Store::restore(backup, &context.places.state, clock::now().timestamp_millis())?;
    let restored = "Restored. Nothing is sent again: open drafts are closed, \
                    and old links, replies and sign-ins are void.";
    let mut lines = vec![restored.to_owned()];
    if let Some(before) = &before {
        lines.push(format!("The database from before is kept as {}", before.file.display()));
    }
    if before.is_none_or(|before| !before.was_read) {
        let advice = "No newer database could be read, so whoever unsubscribed after the backup is not known. \
                      Your notices name them: `briefd outbox unsubscribe ADDRESS`.";
        lines.push(advice.into());
    }
    lines.push("`briefd run` writes a fresh draft.".into());
    if context.json { print_json(&json!({"notes": lines})) } else { print(&lines.join("\n")) }
}
