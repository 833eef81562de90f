//! Records that an issue or a notice came back undelivered.

use anyhow::Result;

use crate::{
    clients::mail::{bounce::Bounce, incoming::Incoming},
    clock,
    config::Config,
    deliver::subscribers,
    model::{
        fault::FaultKind,
        outbox::{Delivery, Stopped},
        review::Reported,
    },
    store::Store,
};

/// Only a bounce that quotes one of our own mails counts.
pub fn receive(incoming: &Incoming, config: &Config, store: &Store) -> Result<()> {
    let Some(Bounce { nonce, said, is_bad_mailbox }) = incoming.bounce() else { return Ok(()) };
    let Some(row) = store.mail_with(&nonce)? else { return Ok(()) };
    let (Some(draft), Some(briefing), Some(address)) = (row.draft, &row.briefing, &row.recipient) else {
        return store.note_fault(FaultKind::OwnerMail, "", &format!("bounced: {said}"));
    };
    store.atomically(|| {
        let detail = format!("bounced: {said}");
        if !store.advance(row.id, Delivery::Sent, Delivery::Failed, Some(&detail), clock::now())? {
            return Ok(());
        }
        if is_bad_mailbox {
            subscribers::stop(&store.subscriber(briefing, address)?, Stopped::Suspended, config, store)
        } else {
            // The owner then gets the delivery's result again.
            store.mark_reported(draft, Reported::Progress)
        }
    })
}
