//! What is sent, as it was rendered, and why it may not get through.

use std::time::Duration;

use serde::{Deserialize, Serialize};

/// Stands in an issue where each recipient's own unsubscribe link goes. Nothing else varies.
pub const UNSUBSCRIBE_PLACEHOLDER: &str = "https://unsubscribe.invalid/";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Letter {
    pub subject: String,
    pub text: String,
    pub html: Option<String>,
    /// For the archive.
    pub markdown: Option<String>,
    /// It ends a scheduled run, so the monitor is told once it is accepted.
    pub pings: bool,
}

impl Letter {
    pub fn plain(subject: String, text: String) -> Self {
        Self { subject, text, ..Self::default() }
    }
}

/// An issue as one chat channel gets it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Posts {
    /// The channel's label.
    pub channel: String,
    /// A hash of where the channel led when the issue was offered.
    pub destination: String,
    /// The request bodies, not yet signed.
    pub messages: Vec<serde_json::Value>,
}

/// Why a mail or a chat message was not accepted.
#[derive(Debug, PartialEq)]
pub enum Refusal {
    /// This one may pass later.
    Later(String),
    /// It may pass after at least this long.
    Wait(String, Duration),
    /// A limit was met, which may be this reader's or the sender's.
    Limit(String),
    /// No mail will pass for now: the account or the server is at fault.
    AllLater(String),
    BadMailbox(String),
    Never(String),
    /// The connection broke before the body began.
    Dropped(String),
    /// The body had begun, and no answer came.
    Unknown(String),
}

impl Refusal {
    /// What the server said, or what went wrong.
    pub fn said(&self) -> &str {
        match self {
            Self::Later(said)
            | Self::Wait(said, _)
            | Self::Limit(said)
            | Self::AllLater(said)
            | Self::BadMailbox(said)
            | Self::Never(said)
            | Self::Dropped(said)
            | Self::Unknown(said) => said,
        }
    }
}
