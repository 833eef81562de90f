//! Drains the outbox. Only the holder of the send lock gets here, and only approved issues are in it.

mod archive;
pub mod report;
mod sender;

use std::time::Duration;

use anyhow::{Result, anyhow};
use chrono::Utc;
use futures_util::future::try_join_all;

use self::sender::Sender;
use crate::{
    config::Config,
    domain::letter::Letter,
    mail::{
        Login,
        compose::{self, Addressing},
        smtp::Connection,
    },
    net,
    store::{Store, new_token},
};

/// Why this process left the rows where they are.
pub enum Left {
    Busy,
    NoSecrets(String),
}

/// Sends what is due. `goes_on` is asked between mails.
pub async fn drain(config: &Config, store: &Store, goes_on: &dyn Fn() -> bool) -> Result<Option<Left>> {
    if !store.has_outbox_work(Utc::now())? {
        return Ok(None);
    }
    let Some(_lock) = store.take_send_lock(false)? else { return Ok(Some(Left::Busy)) };
    archive::update(config, store)?;
    if let Some(Err(missing)) = config.mail.as_ref().map(Login::check_secrets) {
        return Ok(Some(Left::NoSecrets(format!("{missing:#}"))));
    }
    let connections = config.mail.as_ref().map_or(1, |mail| mail.connections.unwrap_or(1));
    let sender = Sender { config, store, goes_on };
    try_join_all((0..connections).map(|_| sender.work())).await?;
    Ok(None)
}

/// Mails the owner past the outbox, for when the database itself is what failed.
pub async fn send_directly(config: &Config, letter: &Letter) -> Result<()> {
    let Some(mail) = config.mail.as_ref() else { return Ok(()) };
    let (from, to) = (&*mail.from, config.owner());
    let message = compose::message(
        letter,
        &Addressing { from, to, reply_to: None, nonce: &new_token()?, unsubscribe: None },
    )?;
    let mut connection = Connection::open(mail, &Login::of(&mail.account, mail, None).await?).await?;
    let sent = async {
        connection.begin(from, to).await?;
        connection.finish(&message).await
    }
    .await;
    connection.close().await;
    sent.map_err(|refusal| anyhow!("the notice was not accepted: {refusal:?}"))
}

async fn ping(url: &str) -> Result<()> {
    let response = net::configured_client(None)?.get(url).timeout(Duration::from_secs(15)).send().await;
    response.and_then(reqwest::Response::error_for_status).map(drop).map_err(net::explained)
}
