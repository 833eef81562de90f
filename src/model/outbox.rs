//! What waits to be sent, and the readers who must get no more mail.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize, Serializer};

use super::ids::{DraftId, OutboxRowId};

/// How far one row of the outbox has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Delivery {
    Queued,
    /// A sender has taken it, and can still give it back.
    Claimed,
    /// Its body has begun to go out.
    Sending,
    Sent,
    Failed,
    /// It may or may not have arrived.
    Unknown,
    Skipped,
    Cancelled,
}

impl Delivery {
    pub fn is_waiting(self) -> bool {
        matches!(self, Self::Queued | Self::Claimed | Self::Sending)
    }

    pub fn needs_attention(self) -> bool {
        matches!(self, Self::Failed | Self::Unknown)
    }
}

/// One issue or notice, for one recipient or channel.
#[derive(Clone, Debug, Serialize)]
pub struct OutboxRow {
    pub id: OutboxRowId,
    /// None for a notice to the owner.
    pub draft: Option<DraftId>,
    pub briefing: Option<String>,
    /// A mail address, or a channel's label.
    pub recipient: Option<String>,
    /// None for a mail. For an issue, the destination that was approved.
    #[serde(rename = "chat", serialize_with = "is_some")]
    pub channel: Option<String>,
    /// How many of its chat messages have arrived.
    pub parts_sent: u32,
    pub state: Delivery,
    pub attempts: u32,
    pub detail: Option<String>,
    #[serde(skip)]
    pub nonce: String,
    /// From when its tries are timed: its approval, its queuing as a notice, or the owner's retry.
    #[serde(skip)]
    pub since: DateTime<Utc>,
}

fn is_some<S: Serializer>(value: &Option<String>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bool(value.is_some())
}

#[derive(Clone, Debug, Serialize)]
pub struct Subscriber {
    pub briefing: String,
    pub address: String,
    #[serde(skip)]
    pub token: String,
    pub stopped: Option<Stopped>,
}

/// Why a reader gets no more mail.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Stopped {
    Unsubscribed,
    /// The address does not exist.
    Suspended,
}
