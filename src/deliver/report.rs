//! Decides when the owner hears how a delivery stands, and when that is a fault.

use anyhow::Result;
use chrono::Duration;

use crate::{
    clock,
    config::Config,
    model::{fault::FaultKind, ids::DraftId, review::Reported},
    notify::{faults, notices, tell_owner},
    store::Store,
    text::language::{Language, say},
};

/// A list that takes longer than this gets a report on its progress first.
const PATIENCE: Duration = Duration::seconds(20);
/// A row that was refused this often is not merely delayed. The tries span a quarter of an hour.
const TRIES_THAT_SHOW_A_FAULT: u32 = 5;

/// Reports each delivery that has ended, and once each that is slow or held up.
pub(super) fn queue_due(config: &Config, store: &Store) -> Result<()> {
    let now = clock::now();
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
        record_undelivered(config, store)?;
    }
    faults::tell_due(config, store)
}

/// Records what the outbox shows to be wrong, and queues the notices of all faults.
pub(super) fn record_and_tell_faults(config: &Config, store: &Store) -> Result<()> {
    let stranded = if config.mail.is_none() { store.mails_for_server()? } else { 0 };
    let missing = say!(config.language(), "delivery.mail_missing", stranded);
    store.set_fault(FaultKind::MailMissing, "", (stranded > 0).then_some(&missing))?;
    record_undelivered(config, store)?;
    faults::tell_due(config, store)
}

fn record_undelivered(config: &Config, store: &Store) -> Result<()> {
    for briefing in &config.briefings {
        let shortfall = match store.approvals_of(&briefing.name, 1)?.first() {
            Some(latest) => shortfall(latest.draft, config.language(), store)?,
            None => None,
        };
        store.set_fault(FaultKind::Delivery, &briefing.name, shortfall.as_deref())?;
    }
    Ok(())
}

/// Says so if the issue has missed a channel, or more than half of its readers. A bad address or two is no fault.
fn shortfall(draft: DraftId, language: Language, store: &Store) -> Result<Option<String>> {
    let rows = store.undelivered(draft, TRIES_THAT_SHOW_A_FAULT)?;
    let Some(example) = rows.iter().find(|row| row.channel.is_some()).or(rows.first()) else {
        return Ok(None);
    };
    if example.channel.is_none() && 2 * rows.len() <= store.readers_of(draft)? as usize {
        return Ok(None);
    }
    let count = rows.len();
    let to = example.recipient.as_deref().unwrap_or_default();
    let why = example.detail.as_deref().unwrap_or_default();
    Ok(Some(say!(language, "delivery.issue_undelivered", draft, count, to, why)))
}
