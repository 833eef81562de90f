//! What the owner asked briefd to keep in mind.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::pattern;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum MemoryKind {
    /// A fact or a preference, for questions and model editors.
    Note,
    /// Stories like its text rank higher.
    More,
    Less,
}

impl MemoryKind {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// "Less about funding" is a wish about a topic; anything else is a note.
    pub fn of(text: &str) -> (Self, &str) {
        let wish = pattern!(
            r"(?i)^(?:(?:i|we) (?:want|prefer) )?(?:(?<more>more (?:like|about|on|of) |多(?:一些|一点|推|看))|(?:less|fewer|too much|too many|no more) (?:(?:like|about|on|of) )?|少(?:一些|一点|推|看)|太多)"
        );
        match wish
            .captures(text)
            .filter(|found| found[0].len() < text.len() && !text.to_lowercase().contains(" than "))
        {
            Some(found) => (
                if found.name("more").is_some() { Self::More } else { Self::Less },
                text[found[0].len()..].trim(),
            ),
            None => (Self::Note, text),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Memory {
    pub id: i64,
    pub kind: MemoryKind,
    pub text: String,
    pub briefing: Option<String>,
    /// How it came to be here.
    pub origin: String,
    pub at: DateTime<Utc>,
}

impl std::fmt::Display for Memory {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.kind {
            MemoryKind::Note => f.write_str(&self.text),
            wish => write!(f, "{} like “{}”", wish.name(), self.text),
        }
    }
}
