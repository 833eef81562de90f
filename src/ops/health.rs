//! Reads the record of faults, and looks for those that no task would meet by itself.

use std::{
    path::Path,
    sync::{Arc, Mutex, PoisonError},
};

use anyhow::Result;
use chrono::Duration;

use crate::{
    clients::mail::Login,
    clock,
    config::{Config, Source},
    model::fault::{FaultKind, OWNERS_CHANNEL, ServiceFault},
    store::{self, Store},
    text::language::{Language, say},
};

/// With less free space, a week's collecting may not fit. On a small disk, it is a twentieth of that disk.
const LEAST_FREE_BYTES: u64 = 16 << 20;
/// A source that fails counts as unread once its last good poll is this old.
const UNREAD_AFTER: Duration = Duration::hours(3);

/// The database's own fault, which the service keeps in memory for its tasks and its page.
#[derive(Clone, Default)]
pub struct DatabaseFault(Arc<Mutex<Option<ServiceFault>>>);

impl DatabaseFault {
    pub fn get(&self) -> Option<ServiceFault> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Changes it, and returns what it then is.
    pub fn update(&self, change: impl FnOnce(&mut Option<ServiceFault>)) -> Option<ServiceFault> {
        let mut fault = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        change(&mut fault);
        fault.clone()
    }
}

/// What is wrong now, oldest first. A full disk is among it even if that could not be recorded.
pub fn open_faults(config: &Config, store: &Store) -> Result<Vec<ServiceFault>> {
    let mut faults = store.faults()?;
    faults.retain(|fault| fault.ended.is_none());
    if faults.iter().all(|fault| fault.kind != FaultKind::Disk)
        && let Some(detail) = disk_shortage(store.folder(), false, config.language())
    {
        faults.push(ServiceFault::new(FaultKind::Disk, detail, clock::now()));
    }
    Ok(faults)
}

/// Whether the database can be read, and nothing is wrong.
pub fn is_well(config: &Config, state: &Path, database_fault: &DatabaseFault) -> bool {
    let faults = Store::open(state).and_then(|store| open_faults(config, &store));
    database_fault.get().is_none() && faults.is_ok_and(|faults| faults.is_empty())
}

/// Records a full disk and missing secrets, and ends the faults of what the config no longer has.
/// Only the service may call it, as a command in a shell has other secrets.
pub fn observe(config: &Config, store: &Store) -> Result<()> {
    let was_short = store.open_fault(FaultKind::Disk, "")?.is_some();
    let shortage = disk_shortage(store.folder(), was_short, config.language());
    if shortage.is_some() != was_short {
        store.set_fault(FaultKind::Disk, "", shortage.as_deref())?;
    }
    let missing = |read: Result<()>| read.err().map(|error| format!("{error:#}"));
    let mail_secret = config.mail.as_ref().and_then(|mail| missing(Login::check_secrets(mail, store)));
    store.set_fault(FaultKind::MailSecret, "", mail_secret.as_deref())?;

    let mut channels: Vec<_> =
        config.review.channel.iter().map(|own| (OWNERS_CHANNEL.to_owned(), own)).collect();
    for briefing in &config.briefings {
        let named = briefing.channels.iter().map(|one| (format!("{} ({})", one.label, briefing.name), one));
        channels.extend(named);
    }
    for (name, channel) in &channels {
        store.set_fault(FaultKind::ChannelSecret, name, missing(channel.check_secrets()).as_deref())?;
    }
    store.end_faults_unless(FaultKind::ChannelSecret, |name| {
        channels.iter().any(|(known, _)| known == name)
    })?;
    end_faults_of_removed_settings(config, store)
}

fn end_faults_of_removed_settings(config: &Config, store: &Store) -> Result<()> {
    let is_scheduled = config.briefings.iter().any(|briefing| briefing.schedule.is_some());
    for fault in store.faults()? {
        let still_applies = match fault.kind {
            FaultKind::Run | FaultKind::Delivery => config.briefing(Some(&fault.subject)).is_ok(),
            FaultKind::MailServer | FaultKind::OwnerMail => config.mail.is_some(),
            FaultKind::Mailbox => config.reads_replies(),
            FaultKind::OwnerChannel => config.review.channel.is_some(),
            FaultKind::Collection | FaultKind::Sources => is_scheduled,
            _ => true,
        };
        if !still_applies {
            store.end_fault(fault.kind, &fault.subject)?;
        }
    }
    Ok(())
}

/// Says how little is free, if that is too little. A shortage that `was_short` ends only at twice the limit.
pub fn disk_shortage(folder: &Path, was_short: bool, language: Language) -> Option<String> {
    let (free, size) = store::free_space(folder)?;
    let needed = LEAST_FREE_BYTES.min(size / 20) * if was_short { 2 } else { 1 };
    let (megabytes, folder) = (free >> 20, folder.display());
    (free < needed).then(|| say!(language, "faults.mb_free", megabytes, folder))
}

/// After a collection: records a fault if more than half of the sources have gone unread for hours.
pub fn observe_sources(sources: &[Source], config: &Config, store: &Store) -> Result<()> {
    let mut unread = Vec::new();
    for source in sources {
        if let Some(error) = store.last_poll_error(source)?
            && store.last_good_poll(source)?.is_none_or(|at| clock::now() - at >= UNREAD_AFTER)
        {
            unread.push((&source.name, error));
        }
    }
    let (count, all) = (unread.len(), sources.len());
    let detail = unread
        .first()
        .filter(|_| 2 * count > all)
        .map(|(name, error)| say!(config.language(), "faults.failing_sources", count, all, name, error));
    store.set_fault(FaultKind::Sources, "", detail.as_deref())
}
