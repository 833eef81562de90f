//! Stops the mail to one reader.

use anyhow::Result;

use crate::{
    config::Config,
    model::outbox::{Stopped, Subscriber},
    notify::{notices, tell_owner},
    store::Store,
};

/// Sends the reader no more issues, and tells the owner, who can undo it.
pub fn stop(subscriber: &Subscriber, why: Stopped, config: &Config, store: &Store) -> Result<()> {
    if subscriber.stopped == Some(why) || subscriber.stopped == Some(Stopped::Unsubscribed) {
        return Ok(());
    }
    let briefing = config.briefing(Some(&subscriber.briefing));
    let language = briefing.map(|briefing| briefing.language).unwrap_or_default();
    store.atomically(|| {
        store.set_stopped(subscriber, Some(why))?;
        tell_owner(&notices::reader_stopped(subscriber, why, language), config, store)
    })
}
