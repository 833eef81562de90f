//! Drains the outbox. Only the holder of the send lock gets here, and only approved issues are in it.

mod archive;
mod by_chat;
mod by_mail;
pub mod report;
mod sender;
mod sending_loop;
pub mod subscribers;
pub mod unqueued;

use anyhow::Result;
use chrono::Utc;
use futures_util::future::try_join_all;

use self::sender::Sender;
use crate::{config::Config, store::Store};

pub use self::by_chat::successor;

/// Why this process left the rows where they are.
pub enum Left {
    Busy,
    NoSecrets(String),
}

/// Sends what is due. `goes_on` is asked between messages.
pub async fn drain(config: &Config, store: &Store, goes_on: &dyn Fn() -> bool) -> Result<Option<Left>> {
    if !store.has_outbox_work(Utc::now())? {
        return Ok(None);
    }
    let Some(_lock) = store.take_send_lock(false)? else { return Ok(Some(Left::Busy)) };
    archive::update(config, store)?;
    let connections = config.mail.as_ref().map_or(1, |mail| mail.connections.unwrap_or(1));
    let sender = Sender {
        config,
        store,
        goes_on,
        passed_over: Default::default(),
        missing_secrets: Default::default(),
    };
    try_join_all((0..connections).map(|_| sender.work())).await?;
    let missing = sender.missing_secrets.into_inner();
    if missing.is_empty() { Ok(None) } else { Ok(Some(Left::NoSecrets(missing.join("; ")))) }
}
