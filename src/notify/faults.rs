//! Tells the owner of each fault once, by any way that still works, and then of its end.

use anyhow::Result;
use chrono::{DateTime, Duration, Utc};

use super::{Notice, notices, tell_owner};
use crate::{
    clock,
    config::{Briefing, Config},
    model::fault::{FaultKind, ServiceFault, Ways},
    store::Store,
};

/// A fault that the owner has not heard of, and that was over sooner, is only logged.
const BRIEF: Duration = Duration::minutes(10);

/// Queues the notices that the record of faults calls for.
pub fn tell_due(config: &Config, store: &Store) -> Result<()> {
    let now = clock::now();
    let faults = store.faults()?;
    if faults.iter().all(|fault| fault.ended.is_none() && first_notice(fault, &faults, config, now).is_none())
    {
        return Ok(());
    }
    store.atomically(|| {
        // Another process may have told them since.
        let faults = store.faults()?;
        for fault in &faults {
            if let Some(notice) = last_notice(fault, config) {
                // The owner still believes that it lasts, so its end waits for a way to them.
                if fault.told.any() && config.review.email_draft && !notice.ways(config).any() {
                    continue;
                }
                tell_owner(&notice, config, store)?;
            }
            if fault.ended.is_some() {
                store.forget_fault(fault)?;
            } else if let Some(notice) = first_notice(fault, &faults, config, now) {
                tell_owner(&notice, config, store)?;
                store.mark_fault_told(fault.kind, &fault.subject, notice.ways(config))?;
            }
        }
        Ok(())
    })
}

/// Records a run that will not be tried again. Each is told, since each costs an issue.
pub fn tell_of_failed_run(briefing: &Briefing, why: &str, config: &Config, store: &Store) -> Result<()> {
    let notice = notices::run_failed(briefing, why);
    store.atomically(|| {
        store.note_fault(FaultKind::Run, &briefing.name, why)?;
        if notice.ways(config).any() {
            store.mark_fault_told(FaultKind::Run, &briefing.name, notice.ways(config))?;
        }
        tell_owner(&notice, config, store)
    })
}

/// None if the fault was told, may still pass by itself, or cannot be told for now.
fn first_notice(
    fault: &ServiceFault,
    all: &[ServiceFault],
    config: &Config,
    now: DateTime<Utc>,
) -> Option<Notice> {
    if fault.told.any() || (now - fault.since).abs() < patience(fault.kind) {
        return None;
    }
    let mut ways = Ways {
        mail: !all.iter().any(ServiceFault::blocks_mail),
        chat: !all.iter().any(ServiceFault::blocks_chat),
    };
    if fault.kind == FaultKind::Delivery {
        // The delivery's own report tells it: by mail, or by chat where there is no mail.
        ways = Ways { mail: false, chat: ways.chat && config.mail.is_some() };
    }
    Some(notices::fault_began(fault, ways, config)).filter(|notice| notice.ways(config).any())
}

/// The end goes by the ways that the beginning went, or by any if the config has lost those. A fault that could
/// not be told is told now.
fn last_notice(fault: &ServiceFault, config: &Config) -> Option<Notice> {
    let lasted = (fault.ended? - fault.since).abs();
    if fault.told.any() {
        let notice = notices::fault_ended(fault, fault.told, config);
        return Some(if notice.ways(config).any() {
            notice
        } else {
            notices::fault_ended(fault, Ways::ALL, config)
        });
    }
    let is_news = fault.kind != FaultKind::Delivery && lasted >= patience(fault.kind).max(BRIEF);
    is_news.then(|| notices::fault_ended(fault, Ways::ALL, config))
}

/// How long a fault may last before it is the owner's business.
fn patience(kind: FaultKind) -> Duration {
    match kind {
        // Servers throttle, and restart.
        FaultKind::Mailbox => BRIEF,
        // A run's retries end sooner, and the last tells of itself.
        FaultKind::Run => Duration::hours(2),
        FaultKind::Sources => Duration::hours(6),
        _ => Duration::zero(),
    }
}
