//! Why an item was in or out of a run.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum ReasonKind {
    Picked,
    Shortlisted,
    Outranked,
    Unreadable,
    OffTopic,
    Avoided,
    AlreadyTold,
    Roundup,
    Retold,
    Old,
    Future,
    Undated,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Reason {
    pub kind: ReasonKind,
    pub detail: String,
}
