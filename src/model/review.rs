//! A draft on its way through review: revisions, offers and approvals.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::{
    draft::Draft,
    ids::{DraftId, RunId},
    letter::{Letter, Posts},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum DraftState {
    Open,
    Approved,
    Rejected,
    Replaced,
    /// From a run with its own sources or interests.
    Standalone,
    Empty,
}

/// One version of a draft. Every change makes the next.
#[derive(Clone, Debug)]
pub struct Revision {
    pub id: DraftId,
    pub number: u32,
    pub run: RunId,
    pub briefing: String,
    pub state: DraftState,
    pub draft: Draft,
}

impl Revision {
    /// As `ID@REV`.
    pub fn name(&self) -> String {
        format!("{}@{}", self.id, self.number)
    }
}

/// One revision as it is put to the owner.
#[derive(Clone, Debug)]
pub struct Offer {
    pub draft: DraftId,
    pub revision: u32,
    /// Stands in the subject of the owner's mail, and lets a reply act.
    pub token: String,
    /// Stands in the link that only shows the revision.
    pub view_token: String,
    pub recipients: Vec<String>,
    pub issue: Letter,
    pub channels: Vec<Posts>,
}

impl Offer {
    pub fn channel_labels(&self) -> Vec<String> {
        self.channels.iter().map(|posts| posts.channel.clone()).collect()
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Approval {
    pub draft: DraftId,
    pub revision: u32,
    pub who: String,
    pub how: Way,
    pub at: DateTime<Utc>,
    #[serde(skip)]
    pub reported: Reported,
}

/// How much the owner has been told about an approved issue's delivery.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Reported {
    Nothing,
    Progress,
    Result,
}

/// Who acts, and by which way in.
#[derive(Clone, Debug)]
pub struct Actor {
    pub who: String,
    pub how: Way,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Way {
    Cli,
    Mail,
    Web,
}
