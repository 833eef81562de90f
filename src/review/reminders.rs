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
        store.atomically(|| {
            tell_owner(&notices::reminder(&revision, &offer, config)?, config, store)?;
            store.mark_reminded(offer.draft)
        })?;
    }
    Ok(())
}
