//! What can keep a reply from counting as the owner's.

use crate::{
    clients::mail::{Unproven, incoming::Incoming},
    config::Config,
    text::{
        self,
        language::{Language, say},
    },
};

/// How much of a line or a name is quoted, in characters.
const LONGEST_QUOTE: usize = 120;

pub enum Obstacle {
    Automatic,
    Forwarded,
    NotToBriefd,
    /// It is from this address, or has no single sender.
    OtherSender(String),
    Unproven(Unproven),
    /// This is its first line.
    NoCommand(String),
}

/// Fails unless the owner wrote the mail to briefd. Only they can put mail into their Sent folder.
pub fn check_sender(incoming: &Incoming, is_in_sent_folder: bool, config: &Config) -> Result<(), Obstacle> {
    let owner = config.owner().to_lowercase();
    let sender = incoming.sender().unwrap_or_default();
    if incoming.is_automatic() {
        Err(Obstacle::Automatic)
    } else if incoming.is_forward() {
        Err(Obstacle::Forwarded)
    } else if !config.mail.as_ref().is_some_and(|mail| incoming.is_addressed_to(&mail.from)) {
        Err(Obstacle::NotToBriefd)
    } else if sender != owner {
        Err(Obstacle::OtherSender(sender))
    } else if is_in_sent_folder || config.review.accept_unproven_replies {
        Ok(())
    } else {
        incoming.prove(&owner, &config.trusted_authservs()).map_err(Obstacle::Unproven)
    }
}

impl Obstacle {
    /// The cause and the remedy, as a clause.
    pub fn worded(&self, language: Language, config: &Config) -> String {
        let quoted = |words: &str| text::shortened(words, LONGEST_QUOTE);
        match self {
            Self::Automatic => say!(language, "replies.marked_as_sent"),
            Self::Forwarded => say!(language, "replies.forward_not_reply"),
            Self::NotToBriefd => {
                say!(language, "replies.not_addressed_mail")
            }
            Self::OtherSender(sender) => {
                let (sender, owner) = (quoted(sender), config.owner());
                say!(language, "replies.from_review_owner", sender, owner)
            }
            Self::Unproven(_) if config.is_one_mailbox() => say!(language, "replies.no_copy_sent"),
            Self::Unproven(Unproven::NoResults) => say!(language, "replies.unproven"),
            Self::Unproven(Unproven::OtherWriter(writer)) => {
                let writer = quoted(writer);
                say!(language, "replies.unproven_with_detail", writer)
            }
            Self::Unproven(Unproven::NoPass) => say!(language, "replies.mail_provider_did_not_vouch"),
            Self::NoCommand(line) if line.is_empty() => {
                say!(language, "replies.no_text_found")
            }
            Self::NoCommand(line) => {
                let line = quoted(line);
                say!(language, "replies.first_line_read", line)
            }
        }
    }
}
