//! Reminds the owner of a draft that waits.

use anyhow::Result;
use chrono::{DateTime, Duration, Utc};

use super::current;
use crate::{
    config::Config,
    notify::{notices, tell_owner},
    store::Store,
};

/// Each draft gets one reminder at most.
pub fn send_due(config: &Config, store: &Store, now: DateTime<Utc>) -> Result<()> {
    for offer in store.unanswered_offers(now - Duration::hours(config.review.remind_after_hours))? {
        let revision = current::latest_revision(store, offer.draft)?;
        let reminder = notices::reminder(&revision, &offer, config)?;
        // It waits for a way to the owner, who may then hear of the draft for the first time.
        if config.review.email_draft && !reminder.ways(config).any() {
            continue;
        }
        store.atomically(|| {
            tell_owner(&reminder, config, store)?;
            store.mark_reminded(offer.draft)
        })?;
    }
    Ok(())
}
