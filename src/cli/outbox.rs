//! `briefd outbox`.

use anyhow::Result;
use serde_json::json;

use super::{
    context::Context,
    output::{print, print_json, remark},
};
use crate::{
    config::Config,
    deliver::{self, Left},
    model::{
        ids::OutboxRowId,
        outbox::{Delivery, OutboxRow},
    },
    ops,
    store::Store,
    text,
};

#[derive(Clone, clap::Subcommand)]
pub enum Command {
    /// List the mails and posts that wait or need attention, and the addresses that get none
    List {
        /// Also the ones that are done with
        #[arg(long)]
        all: bool,
    },
    /// Send rows again. With no number: all that wait or failed, but none whose outcome is unknown
    Retry { rows: Vec<OutboxRowId> },
    /// Give rows up
    Cancel {
        #[arg(required = true)]
        rows: Vec<OutboxRowId>,
    },
    /// Send an address no more issues
    Unsubscribe { address: String },
    /// Undo an unsubscribe or a suspension
    Resubscribe { address: String },
}

pub async fn outbox(command: Option<Command>, context: &Context) -> Result<()> {
    let config = &context.config;
    let store = &context.store()?;
    let briefing = context.briefing.as_deref();
    let mut retried = Vec::new();
    match command.unwrap_or(Command::List { all: false }) {
        Command::List { all } => return list(all, context, store),
        Command::Retry { rows } => retried = ops::outbox::retry(&rows, config, store)?,
        Command::Cancel { rows } => ops::outbox::cancel(&rows, store)?,
        Command::Unsubscribe { address } => ops::outbox::unsubscribe(&address, briefing, config, store)?,
        Command::Resubscribe { address } => {
            let skipped = ops::outbox::resubscribe(&address, briefing, store)?;
            remark(&format!("{address} gets issues again."));
            if let Some(row) = skipped {
                remark(&format!("`briefd outbox retry {row}` sends the issue that was skipped last."));
            }
        }
    }
    send_now(config, store).await?;
    for row in store.outbox(None)? {
        if row.state == Delivery::Sent && retried.contains(&row.id) {
            remark(&line(&row));
        }
    }
    list(false, context, store)
}

/// Sends what is due, or says who will.
pub async fn send_now(config: &Config, store: &Store) -> Result<()> {
    match deliver::drain(config, store, &|| true).await? {
        Some(Left::Busy) => remark("Another briefd is sending, so this is left to it."),
        Some(Left::NoSecrets(why)) => {
            remark(&format!("Some of the sending is left to `briefd serve`, since here {why}."))
        }
        None => {}
    }
    Ok(())
}

fn list(all: bool, context: &Context, store: &Store) -> Result<()> {
    let rows = if all { store.outbox(None)? } else { store.open_outbox()? };
    let stopped = store.stopped_subscribers()?;
    if context.json {
        return print_json(&json!({"rows": rows, "stopped": stopped}));
    }
    let mut lines: Vec<String> = rows.iter().map(line).collect();
    if rows.is_empty() {
        lines.push("Nothing waits or needs attention.".into());
    }
    for reader in &stopped {
        if let Some(why) = reader.stopped {
            lines.push(format!("{} is {why} ({})", reader.address, reader.briefing));
        }
    }
    print(&text::printable(&lines.join("\n")))
}

fn line(row: &OutboxRow) -> String {
    let what = match (row.draft, &row.recipient) {
        (Some(draft), Some(to)) => format!("draft {draft} to {to}"),
        _ if row.channel.is_some() => "notice to the owner's channel".into(),
        _ => "notice to the owner".into(),
    };
    let detail = row.detail.as_ref().map(|detail| format!(": {detail}")).unwrap_or_default();
    format!("#{:<5} {:<9} {what}{detail}", row.id, row.state)
}
