//! Drains the outbox. Only the holder of the send lock gets here, and only approved issues are in it.

mod archive;
mod by_chat;
mod by_mail;
pub mod report;
mod sender;

use anyhow::{Result, anyhow};
use chrono::Utc;
use futures_util::future::try_join_all;

pub use self::by_chat::successor;
use self::sender::Sender;
use crate::{
    chat::{self, Endpoint},
    config::{Channel, Config, Mail},
    domain::letter::Letter,
    mail::{
        Login,
        compose::{self, Addressing},
        smtp::Connection,
    },
    render,
    store::{Store, new_token},
};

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
    Ok((!missing.is_empty()).then(|| Left::NoSecrets(missing.join("; "))))
}

/// Tells the owner past the outbox, for when the database itself is what failed. If mail fails too, it goes by chat.
pub async fn send_directly(config: &Config, letter: &Letter) -> Result<()> {
    let mailed = match &config.mail {
        Some(mail) => Some(mail_directly(mail, config, letter).await),
        None => None,
    };
    match (mailed, &config.review.channel) {
        (None | Some(Err(_)), Some(channel)) => {
            post_directly(channel, &by_chat::under_own_name(letter.clone())).await
        }
        (mailed, _) => mailed.unwrap_or(Ok(())),
    }
}

/// For a notice only: an issue has no way out but the outbox.
pub async fn post_directly(channel: &Channel, notice: &Letter) -> Result<()> {
    let endpoint = Endpoint::of(channel)?;
    for (index, message) in render::chat::notice(channel.kind, notice).iter().enumerate() {
        tokio::time::sleep(chat::pause(channel.kind) * u32::from(index > 0)).await;
        endpoint.post(message, &new_token()?).await.map_err(|refusal| anyhow!("{}", refusal.said()))?;
    }
    Ok(())
}

async fn mail_directly(mail: &Mail, config: &Config, letter: &Letter) -> Result<()> {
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
    sent.map_err(|refusal| anyhow!("the notice was not accepted: {}", refusal.said()))
}
