//! Why an item was in or out of a run.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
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

impl Fate {
    pub fn name(self) -> &'static str {
        match self {
            Self::Picked => "picked",
            Self::Shortlisted => "shortlisted",
            Self::Outranked => "outranked",
            Self::Unreadable => "unreadable",
            Self::OffTopic => "off-topic",
            Self::Avoided => "avoided",
            Self::AlreadyTold => "already-told",
            Self::Roundup => "roundup",
            Self::Retold => "retold",
            Self::Old => "old",
            Self::Future => "future",
            Self::Undated => "undated",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Reason {
    pub kind: Fate,
    pub detail: String,
}
