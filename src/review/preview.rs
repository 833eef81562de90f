//! Sends the owner the mail that readers would get.

use anyhow::{Result, bail};

use crate::{
    config::Config,
    error::BadInput,
    model::review::{Offer, Revision},
    notify::{notices, tell_owner},
    store::Store,
    text::language::say,
};

/// What an approval of this revision sends.
pub fn offer(revision: &Revision, store: &Store) -> Result<Offer> {
    let never = || say!(revision.draft.language, "review.draft_cannot_sent");
    Ok(store.offer(revision.id, revision.number)?.ok_or_else(|| BadInput(never()))?)
}

pub fn mail_to_owner(revision: &Revision, config: &Config, store: &Store) -> Result<()> {
    if !config.mails_owner() {
        bail!(BadInput(say!(revision.draft.language, "review.briefd_cannot_mail")));
    }
    tell_owner(&notices::readers_copy(&offer(revision, store)?), config, store)
}
