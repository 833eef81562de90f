//! Sends a notice at once and stores nothing. An issue has no way out but the outbox.

use anyhow::{Result, anyhow};

use super::by_chat;
use crate::{
    clients::{
        chat::{self, Endpoint},
        mail::{
            Login,
            compose::{self, Addressing},
            smtp::Connection,
        },
    },
    config::{Channel, Config, Mail},
    model::{
        fault::Ways,
        letter::{Letter, Refusal},
    },
    notify::{Notice, Routed},
    render,
    store::{Store, new_token},
};

/// The server took a mail's body, and gave no answer.
#[derive(Debug)]
pub struct MayHaveArrived;

impl std::fmt::Display for MayHaveArrived {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("the notice may not have been accepted")
    }
}

/// Sends the notice by each of its ways, and returns those that worked. Fails if it has ways, and none did.
/// `store` is None when the database itself is what failed.
pub async fn tell_owner(notice: &Notice, config: &Config, store: Option<&Store>) -> Result<Ways> {
    let Routed { by_mail, by_chat } = notice.route(config);
    let mut worked = Ways::default();
    let mut failure = None;
    if let Some((letter, mail)) = by_mail.zip(config.mail.as_ref()) {
        match send_mail(letter, mail, config.owner(), store).await {
            Ok(()) => worked.mail = true,
            Err(error) => failure = Some(error),
        }
    }
    if let Some((letter, channel)) = by_chat.zip(config.review.channel.as_ref()) {
        match post(&by_chat::under_own_name(letter.clone()), channel).await {
            Ok(()) => worked.chat = true,
            Err(error) => failure = failure.or(Some(error)),
        }
    }
    match failure {
        Some(error) if !worked.any() => Err(error),
        _ => Ok(worked),
    }
}

pub async fn post(letter: &Letter, channel: &Channel) -> Result<()> {
    let endpoint = Endpoint::for_channel(channel)?;
    for (index, message) in render::chat::notice(channel.kind, letter).iter().enumerate() {
        if index > 0 {
            tokio::time::sleep(chat::pause(channel.kind)).await;
        }
        endpoint.post(message, &new_token()?).await.map_err(|refusal| anyhow!("{}", refusal.said()))?;
    }
    Ok(())
}

async fn send_mail(letter: &Letter, mail: &Mail, to: &str, store: Option<&Store>) -> Result<()> {
    let addressing = Addressing {
        from: &mail.from,
        from_name: mail.from_name.as_deref(),
        to,
        reply_to: None,
        nonce: &new_token()?,
        unsubscribe: None,
    };
    let message = compose::message(letter, &addressing)?;
    let login = Login::for_account(&mail.account, mail, store).await?;
    let mut connection = Connection::open(mail, &login).await?;
    let sent = match connection.begin(&mail.from, to).await {
        Ok(()) => connection.finish(&message).await,
        refused => refused,
    };
    connection.close().await;
    sent.map_err(|refusal| match refusal {
        Refusal::Unknown(_) => anyhow!("{}", refusal.said()).context(MayHaveArrived),
        _ => anyhow!("the notice was not accepted: {}", refusal.said()),
    })
}
