//! Something that is wrong with the service until it is mended, or passes.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

/// The subject of a fault of the owner's own channel.
pub const OWNERS_CHANNEL: &str = "[review.channel]";

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, strum::Display)]
#[cfg_attr(test, derive(strum::EnumIter))]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum FaultKind {
    Database,
    Disk,
    Clock,
    /// A changed config was refused.
    Config,
    /// The review page cannot listen.
    Page,
    /// One of the service's tasks fails for a reason that has no kind of its own.
    Task,
    /// The child process that collects dies or fails.
    Collection,
    /// Most sources cannot be read.
    Sources,
    Run,
    /// Mail is queued, and the config no longer has `[mail]`.
    MailMissing,
    MailSecret,
    /// The server takes no mail at all.
    MailServer,
    /// The server takes no mail to the owner.
    OwnerMail,
    /// Replies cannot be read.
    Mailbox,
    ChannelSecret,
    /// The owner's channel takes no notice.
    OwnerChannel,
    /// The latest issue has not reached a channel, or most of its readers.
    Delivery,
    Archive,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ServiceFault {
    pub kind: FaultKind,
    /// The briefing, channel or task, if the kind has several. Otherwise empty.
    pub subject: String,
    /// What was last seen.
    pub detail: String,
    pub since: DateTime<Utc>,
    pub ended: Option<DateTime<Utc>>,
    pub told: Ways,
}

/// Some of the ways to the owner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ways {
    pub mail: bool,
    pub chat: bool,
}

impl Ways {
    pub const ALL: Self = Self { mail: true, chat: true };

    pub fn any(self) -> bool {
        self.mail || self.chat
    }
}

impl ServiceFault {
    pub fn new(kind: FaultKind, detail: String, since: DateTime<Utc>) -> Self {
        Self { kind, subject: String::new(), detail, since, ended: None, told: Ways::default() }
    }

    pub fn blocks_mail(&self) -> bool {
        use FaultKind::*;
        self.ended.is_none() && matches!(self.kind, MailMissing | MailSecret | MailServer | OwnerMail)
    }

    pub fn blocks_chat(&self) -> bool {
        self.ended.is_none() && (self.kind == FaultKind::OwnerChannel || self.subject == OWNERS_CHANNEL)
    }
}
