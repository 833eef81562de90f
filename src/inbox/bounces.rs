//! Records that an issue came back undelivered.

use anyhow::Result;
use chrono::Utc;

use crate::{
    clients::mail::{incoming::Incoming, smtp::is_bad_mailbox},
    config::Config,
    deliver::subscribers,
    model::{
        outbox::{Delivery, Stopped},
        review::Reported,
    },
    store::Store,
};

/// Only a bounce that quotes one of our own issues counts.
pub fn receive(incoming: &Incoming, config: &Config, store: &Store) -> Result<()> {
    let Some((nonce, said)) = incoming.bounced() else { return Ok(()) };
    let Some(row) = store.mail_with(&nonce)? else { return Ok(()) };
    let (Some(draft), Some(briefing), Some(address)) = (row.draft, &row.briefing, &row.recipient) else {
        return Ok(());
    };
    store.atomically(|| {
        let detail = format!("bounced: {said}");
        if !store.advance(row.id, Delivery::Sent, Delivery::Failed, Some(&detail), Utc::now())? {
            return Ok(());
        }
        if is_bad_mailbox(&said) {
            subscribers::stop(&store.subscriber(briefing, address)?, Stopped::Suspended, config, store)
        } else {
            // The owner then gets the delivery's result again.
            store.mark_reported(draft, Reported::Progress)
        }
    })
}
