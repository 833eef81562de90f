//! Decides when the owner hears how a delivery stands, and that mail is broken.

use anyhow::Result;
use chrono::{Duration, Utc};

use crate::{
    config::Config,
    model::review::Reported,
    notify::{notices, tell_owner},
    store::Store,
};

/// A list that takes longer than this gets a report on its progress first.
const PATIENCE: Duration = Duration::seconds(20);
/// Names a stored value that is true from that notice until a mail gets through.
const TOLD_MAIL_IS_BROKEN: &str = "told mail is broken";

/// Reports each delivery that has ended, and once each that is slow or held up.
pub(super) fn queue_due(config: &Config, store: &Store) -> Result<()> {
    let now = Utc::now();
    for approval in store.unreported_approvals()? {
        let is_done = !store.is_delivering(approval.draft)?;
        if !is_done {
            let may_end_soon =
                (now - approval.at).abs() < PATIENCE && store.is_moving(approval.draft, now)?;
            if may_end_soon || approval.reported != Reported::Nothing {
                continue;
            }
        }
        let Some(revision) = store.revision(approval.draft, Some(approval.revision))? else { continue };
        let notice = notices::delivery_report(&revision, &store.outbox(Some(approval.draft))?, is_done);
        store.atomically(|| {
            tell_owner(&notice, config, store)?;
            store.mark_reported(approval.draft, if is_done { Reported::Result } else { Reported::Progress })
        })?;
    }
    Ok(())
}

/// Says so on the owner's channel, once for each outage.
pub fn mail_is_broken(config: &Config, store: &Store, why: &str) -> Result<()> {
    let notice = notices::mail_is_broken(why, config.briefings[0].language);
    if notice.route(config).by_chat.is_none() || store.value(TOLD_MAIL_IS_BROKEN)? == Some(true) {
        return Ok(());
    }
    store.atomically(|| {
        store.set_value(TOLD_MAIL_IS_BROKEN, &true)?;
        tell_owner(&notice, config, store)
    })
}

pub(super) fn mail_works(store: &Store) -> Result<()> {
    if store.value(TOLD_MAIL_IS_BROKEN)? == Some(true) {
        store.set_value(TOLD_MAIL_IS_BROKEN, &false)?;
    }
    Ok(())
}
