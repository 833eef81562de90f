//! `briefd outbox`.

use anyhow::{Result, bail};
use chrono::Utc;
use serde_json::json;

use super::{Context, print, print_json};
use crate::{
    config::BadInput,
    deliver::{self, Left},
    domain::text,
    review::Gate,
    store::{Delivery, OutboxRow, Store},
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
    Retry { rows: Vec<i64> },
    /// Give rows up
    Cancel {
        #[arg(required = true)]
        rows: Vec<i64>,
    },
    /// Send an address no more issues
    Unsubscribe { address: String },
    /// Undo an unsubscribe or a suspension
    Resubscribe { address: String },
}

/// Sends what is due, or says who will.
pub async fn send_now(context: &Context, store: &Store) -> Result<()> {
    if context.is_child {
        return Ok(());
    }
    match deliver::drain(&context.config, store, &|| true).await? {
        Some(Left::Busy) => eprintln!("Another briefd is sending, so this is left to it."),
        Some(Left::NoSecrets(why)) => {
            eprintln!("Some of the sending is left to `briefd serve`, since here {why}.")
        }
        None => {}
    }
    Ok(())
}

fn line(row: &OutboxRow) -> String {
    let what = row.draft.zip(row.recipient.as_ref()).map_or(
        if row.channel.is_some() { "notice to the owner's channel" } else { "notice to the owner" }
            .to_owned(),
        |(draft, to)| format!("draft {draft} to {to}"),
    );
    format!(
        "#{:<5} {:<9} {what}{}",
        row.id,
        row.state.name(),
        row.detail.as_ref().map(|detail| format!(": {detail}")).unwrap_or_default()
    )
}

fn list(all: bool, context: &Context, store: &Store) -> Result<()> {
    let (rows, stopped) =
        (if all { store.outbox(None)? } else { store.open_outbox()? }, store.stopped_subscribers()?);
    if context.json {
        return print_json(&json!({"rows": rows, "stopped": stopped}));
    }
    let mut lines: Vec<String> = rows.iter().map(line).collect();
    lines.extend(rows.is_empty().then(|| "Nothing waits or needs attention.".to_owned()));
    lines.extend(stopped.iter().map(|one| {
        format!("{} is {} ({})", one.address, one.stopped.as_deref().unwrap_or_default(), one.briefing)
    }));
    print(&text::printable(&lines.join("\n")))
}

pub async fn outbox(command: Option<Command>, context: &Context) -> Result<()> {
    let store = context.store()?;
    let is_chosen = |briefing: &str| context.briefing.as_ref().is_none_or(|chosen| chosen == briefing);
    match command.unwrap_or(Command::List { all: false }) {
        Command::List { all } => return list(all, context, &store),
        Command::Retry { mut rows } => {
            let named = rows.clone();
            if rows.is_empty() {
                let open = store.open_outbox()?.into_iter();
                rows = open
                    .filter(|row| matches!(row.state, Delivery::Queued | Delivery::Failed))
                    .map(|row| row.id)
                    .collect();
            }
            store.atomically(|| {
                rows.iter()
                    .try_for_each(|&row| require(store.requeue(row)?, row, "is sent, or being sent"))?;
                // Only a row that the owner names follows its channel to a new address.
                for row in store.open_outbox()?.iter().filter(|row| named.contains(&row.id)) {
                    let channel = deliver::successor(row, &context.config, &store)?;
                    channel.map_or(Ok(()), |channel| store.redirect(row.id, &channel.destination))?;
                }
                Ok(())
            })?;
            send_now(context, &store).await?;
            for row in
                store.outbox(None)?.iter().filter(|row| row.state == Delivery::Sent && rows.contains(&row.id))
            {
                eprintln!("{}", text::printable(&line(row)));
            }
            return list(false, context, &store);
        }
        Command::Cancel { rows } => store.atomically(|| {
            rows.iter().try_for_each(|&row| {
                let mut cancelled = false;
                for state in [Delivery::Queued, Delivery::Failed, Delivery::Unknown] {
                    cancelled |= store.advance(row, state, Delivery::Cancelled, None, Utc::now())?;
                }
                require(cancelled, row, "is past cancelling")
            })
        })?,
        Command::Unsubscribe { address } => {
            let lists = context.config.briefings.iter().filter(|briefing| is_chosen(&briefing.name));
            let lists: Vec<_> = lists
                .filter(|briefing| {
                    briefing.recipients.iter().any(|known| known.eq_ignore_ascii_case(&address))
                })
                .collect();
            if lists.is_empty() {
                bail!(BadInput(format!("{address} is not among the recipients; check its spelling")));
            }
            let gate = Gate::new(&context.config, &store);
            lists.iter().try_for_each(|briefing| {
                gate.stop_mail_to(&store.subscriber(&briefing.name, &address)?, "unsubscribed")
            })?;
        }
        Command::Resubscribe { address } => {
            let mut stopped = store.stopped_subscribers()?;
            stopped.retain(|one| one.address.eq_ignore_ascii_case(&address) && is_chosen(&one.briefing));
            if stopped.is_empty() {
                bail!(BadInput(format!(
                    "{address} is neither unsubscribed nor suspended; `briefd outbox` lists those that are"
                )));
            }
            stopped.iter().try_for_each(|one| store.set_stopped(one, None))?;
            eprintln!("{address} gets issues again.");
            let mut skipped = store.outbox(None)?.into_iter().filter(|row| row.state == Delivery::Skipped);
            if let Some(row) = skipped
                .rfind(|row| row.recipient.as_ref().is_some_and(|to| to.eq_ignore_ascii_case(&address)))
            {
                eprintln!("`briefd outbox retry {}` sends the issue that was skipped last.", row.id);
            }
        }
    }
    send_now(context, &store).await?;
    list(false, context, &store)
}

fn require(holds: bool, row: i64, otherwise: &str) -> Result<()> {
    if holds {
        Ok(())
    } else {
        bail!(BadInput(format!(
            "row {row} does not exist, or {otherwise}; `briefd outbox list --all` shows it"
        )))
    }
}
