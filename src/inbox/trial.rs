//! The owner's reply to the test mail of `briefd check`, which is judged as a reply to a draft would be.

use anyhow::Result;

use super::{
    command::Command,
    obstacle::{Obstacle, check_sender},
};
use crate::{
    clients::mail::incoming::Incoming,
    config::Config,
    notify::{notices, tell_owner},
    store::{Store, new_token},
};

/// Names a stored value.
const TOKEN: &str = "test mail token";

/// The token of every test mail. It acts on nothing.
pub fn token(store: &Store) -> Result<String> {
    if let Some(token) = store.value(TOKEN)? {
        return Ok(token);
    }
    let token = new_token()?;
    store.set_value(TOKEN, &token)?;
    Ok(token)
}

pub(super) fn is_token(token: &str, store: &Store) -> Result<bool> {
    Ok(store.value::<String>(TOKEN)?.is_some_and(|own| own == token))
}

pub(super) fn judge(incoming: &Incoming, is_in_sent_folder: bool, config: &Config) -> Result<(), Obstacle> {
    check_sender(incoming, is_in_sent_folder, config)?;
    let lines = incoming.own_lines();
    match Command::from_lines(&lines) {
        Some(_) => Ok(()),
        None => Err(Obstacle::NoCommand(lines.into_iter().next().unwrap_or_default())),
    }
}

/// Mails the owner the result.
pub(super) fn answer(
    incoming: &Incoming,
    is_in_sent_folder: bool,
    config: &Config,
    store: &Store,
) -> Result<()> {
    let obstacle = match judge(incoming, is_in_sent_folder, config) {
        Err(Obstacle::Automatic) => return Ok(()),
        // The copy that counts may still be on its way to the Sent folder.
        Err(Obstacle::Unproven(_)) if config.is_one_mailbox() => return Ok(()),
        verdict => verdict.err().map(|obstacle| obstacle.worded(config.language(), config)),
    };
    store.atomically(|| {
        tell_owner(&notices::test_result(obstacle, config.language()), config, store)?;
        store.mark_handled(&incoming.identity())
    })
}
