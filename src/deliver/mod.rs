//! Drains the outbox. Only the holder of the send lock gets here, and only approved issues are in it.

mod archive;
mod by_chat;
mod by_mail;
mod report;
mod sender;
mod sending_loop;
pub mod subscribers;
pub mod unqueued;

use anyhow::Result;
use futures_util::future::try_join_all;

use self::sender::Sender;
use crate::{clock, config::Config, model::fault::FaultKind, store::Store};

pub use self::by_chat::successor;

/// Why this process left the rows where they are.
pub enum Left {
    Busy,
    NoSecrets(String),
}

/// Sends what is due. `goes_on` is asked between messages.
pub async fn drain(config: &Config, store: &Store, goes_on: &dyn Fn() -> bool) -> Result<Option<Left>> {
    report::record_and_tell_faults(config, store)?;
    if !store.has_outbox_work(clock::now())? {
        return Ok(None);
    }
    let Some(_lock) = store.take_send_lock(false)? else { return Ok(Some(Left::Busy)) };
    let unarchived = archive::update(config, store).err().map(|error| format!("{error:#}"));
    store.set_fault(FaultKind::Archive, "", unarchived.as_deref())?;
    let connections = config.mail.as_ref().map_or(1, |mail| mail.connections.unwrap_or(1));
    let sender = Sender {
        config,
        store,
        goes_on,
        passed_over: Default::default(),
        missing_secrets: Default::default(),
        limits_in_a_row: Default::default(),
    };
    try_join_all((0..connections).map(|_| sender.work())).await?;
    let mut missing = sender.missing_secrets.into_inner();
    if store.open_fault(FaultKind::MailMissing, "")?.is_some() {
        missing.push("the config has no [mail]".into());
    }
    if missing.is_empty() { Ok(None) } else { Ok(Some(Left::NoSecrets(missing.join("; ")))) }
}
