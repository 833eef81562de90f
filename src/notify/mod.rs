//! The one way to tell the owner anything. A notice is worded in [`notices`], and queued by [`tell_owner`].

mod draft_mail;
pub mod faults;
pub mod notices;

use anyhow::Result;
use chrono::Duration;

use crate::{
    clock,
    config::Config,
    model::{fault::Ways, ids::DraftId, letter::Letter},
    store::Store,
};

pub use self::draft_mail::{reply_help, token_in_subject};

/// Something that the owner should know, and the ways by which it may reach them.
pub enum Notice {
    /// For what holds a secret or a draft, since others may read the owner's channel.
    Mail(Letter),
    /// The same words by each of these ways.
    By(Ways, Letter),
    /// By chat only where there is no mail.
    MailOrChat(Letter),
    MailAndChat {
        mail: Letter,
        chat: Letter,
    },
}

/// What of a notice goes out under a config.
#[derive(Default)]
pub struct Routed<'a> {
    pub by_mail: Option<&'a Letter>,
    pub by_chat: Option<&'a Letter>,
}

/// Puts the notice in the outbox. Inside a transaction, it is sent only if that is committed.
pub fn tell_owner(notice: &Notice, config: &Config, store: &Store) -> Result<()> {
    let Routed { by_mail, by_chat } = notice.route(config);
    let now = clock::now();
    if let Some(letter) = by_chat {
        store.queue_chat_notice(letter, now)?;
    }
    if let Some(letter) = by_mail {
        store.queue_mail_notice(letter, now)?;
    }
    Ok(())
}

/// Tells of a draft's changes from revision `first` on, once the owner has left it alone for a while.
pub fn tell_of_changes(
    notice: &Notice,
    draft: DraftId,
    first: u32,
    config: &Config,
    store: &Store,
) -> Result<()> {
    let Some(letter) = notice.route(config).by_mail else { return Ok(()) };
    store.queue_changed_draft(
        letter,
        draft,
        first,
        clock::now() + Duration::seconds(config.review.quiet_seconds),
    )
}

impl Notice {
    /// The ways by which it goes out under a config.
    pub fn ways(&self, config: &Config) -> Ways {
        let Routed { by_mail, by_chat } = self.route(config);
        Ways { mail: by_mail.is_some(), chat: by_chat.is_some() }
    }

    /// Keeps the ways that the config has. With `email_draft = false` there are none.
    pub fn route(&self, config: &Config) -> Routed<'_> {
        if !config.review.email_draft {
            return Routed::default();
        }
        let has_mail = config.mail.is_some();
        let has_chat = config.review.channel.is_some();
        let (by_mail, by_chat) = match self {
            Self::Mail(letter) => (Some(letter), None),
            Self::MailOrChat(letter) if has_mail => (Some(letter), None),
            Self::MailOrChat(letter) => (None, Some(letter)),
            Self::By(ways, letter) => (ways.mail.then_some(letter), ways.chat.then_some(letter)),
            Self::MailAndChat { mail, chat } => (Some(mail), Some(chat)),
        };
        Routed { by_mail: by_mail.filter(|_| has_mail), by_chat: by_chat.filter(|_| has_chat) }
    }
}
