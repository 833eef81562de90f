//! A rendered mail, before it has an address.

use serde::{Deserialize, Serialize};

/// Stands in an issue where each recipient's own unsubscribe link goes. Nothing else varies.
pub const UNSUBSCRIBE_MARK: &str = "https://unsubscribe.invalid/";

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
