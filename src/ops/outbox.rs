//! The owner's hand on the outbox: retry, cancel, unsubscribe and resubscribe.

use anyhow::{Result, bail};

use crate::{
    clock,
    config::{Briefing, Config},
    deliver::{self, subscribers},
    error::BadInput,
    model::{
        ids::OutboxRowId,
        outbox::{Delivery, OutboxRow, Stopped},
    },
    store::Store,
};

/// Queues the rows again, and returns them. With none named: all that wait or failed, but none whose outcome is
/// unknown.
pub fn retry(named: &[OutboxRowId], config: &Config, store: &Store) -> Result<Vec<OutboxRowId>> {
    let mut rows = named.to_vec();
    if named.is_empty() {
        let open = store.open_outbox()?.into_iter();
        rows = open
            .filter(|row| matches!(row.state, Delivery::Queued | Delivery::Failed))
            .map(|row| row.id)
            .collect();
    }
    store.atomically(|| {
        for &row in &rows {
            if !store.requeue(row, clock::now())? {
                bail!(unusable(row, "is sent, or being sent"));
            }
        }
        // Only a row that the owner names follows its channel to a new address.
        for row in store.open_outbox()?.iter().filter(|row| named.contains(&row.id)) {
            if let Some(channel) = deliver::successor(row, config, store)? {
                store.redirect(row.id, &channel.destination)?;
            }
        }
        Ok(())
    })?;
    Ok(rows)
}

/// Gives up all of the rows, or none.
pub fn cancel(rows: &[OutboxRowId], store: &Store) -> Result<()> {
    store.atomically(|| {
        for &row in rows {
            let mut is_cancelled = false;
            for state in [Delivery::Queued, Delivery::Failed, Delivery::Unknown] {
                is_cancelled |= store.advance(row, state, Delivery::Cancelled, None, clock::now())?;
            }
            if !is_cancelled {
                bail!(unusable(row, "is past cancelling"));
            }
        }
        Ok(())
    })
}

/// Stops the issues of one briefing to an address, or those of all.
pub fn unsubscribe(address: &str, only: Option<&str>, config: &Config, store: &Store) -> Result<()> {
    let mut lists: Vec<&Briefing> = config.briefings.iter().collect();
    lists.retain(|briefing| only.is_none_or(|name| name == briefing.name));
    lists.retain(|briefing| briefing.recipients.iter().any(|known| known.eq_ignore_ascii_case(address)));
    if lists.is_empty() {
        bail!(BadInput(format!("{address} is not among the recipients; check its spelling")));
    }
    for briefing in lists {
        subscribers::stop(&store.subscriber(&briefing.name, address)?, Stopped::Unsubscribed, config, store)?;
    }
    Ok(())
}

/// Undoes an unsubscribe or a suspension. Returns the last row that was skipped for the address.
pub fn resubscribe(address: &str, only: Option<&str>, store: &Store) -> Result<Option<OutboxRowId>> {
    let mut stopped = store.stopped_subscribers()?;
    stopped.retain(|reader| {
        reader.address.eq_ignore_ascii_case(address) && only.is_none_or(|name| name == reader.briefing)
    });
    if stopped.is_empty() {
        bail!(BadInput(format!(
            "{address} is neither unsubscribed nor suspended; `briefd outbox` lists those that are"
        )));
    }
    for reader in &stopped {
        store.set_stopped(reader, None)?;
    }
    let was_skipped = |row: &OutboxRow| {
        row.state == Delivery::Skipped
            && row.recipient.as_ref().is_some_and(|to| to.eq_ignore_ascii_case(address))
    };
    Ok(store.outbox(None)?.into_iter().rfind(was_skipped).map(|row| row.id))
}

fn unusable(row: OutboxRowId, or_else: &str) -> BadInput {
    BadInput(format!("row {row} does not exist, or {or_else}; `briefd outbox list --all` shows it"))
}
