//! What the owner asked briefd to keep in mind.

use chrono::{DateTime, Utc};
use regex::Regex;
use serde::{Deserialize, Serialize};

use super::ids::MemoryId;
use crate::text::word_list;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum MemoryKind {
    /// A fact or a preference, for questions and model editors.
    Note,
    /// Stories like its text rank higher.
    More,
    /// Stories like its text are left out.
    Less,
}

impl MemoryKind {
    /// "Less about funding" and "it missed the launch" are wishes about a topic; anything else is a note.
    pub fn parse(text: &str) -> (Self, &str) {
        // "Fewer than ten of us read it" compares, and wishes for nothing.
        if text.to_lowercase().contains(" than ") {
            return (Self::Note, text);
        }
        if let Some(topic) = topic_in(text, word_list!("memory.words.toml", "more")) {
            return (Self::More, topic);
        }
        if let Some(topic) = topic_in(text, word_list!("memory.words.toml", "less")) {
            return (Self::Less, topic);
        }
        (Self::Note, text)
    }
}

/// What `wording` captures in the text, without the punctuation after it.
fn topic_in<'t>(text: &'t str, wording: &Regex) -> Option<&'t str> {
    let topic = wording.captures(text)?.iter().skip(1).flatten().next()?;
    Some(topic.as_str().trim().trim_end_matches(['.', '?', '!', '。', '？', '！']))
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Memory {
    pub id: MemoryId,
    pub kind: MemoryKind,
    pub text: String,
    pub briefing: Option<String>,
    /// How it came to be here.
    pub origin: String,
    pub at: DateTime<Utc>,
}

impl Memory {
    /// Turns a wish for less into one for more, if its words ask for more. In a database of format 5,
    /// every reason for a rejection is a wish for less, "It missed X" too.
    pub fn corrected(mut self) -> Self {
        let is_rejection_reason = self.kind == MemoryKind::Less && self.origin.ends_with(&self.text);
        if is_rejection_reason && let (MemoryKind::More, topic) = MemoryKind::parse(&self.text) {
            self.text = topic.to_owned();
            self.kind = MemoryKind::More;
        }
        self
    }
}

impl std::fmt::Display for Memory {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.kind {
            MemoryKind::Note => f.write_str(&self.text),
            wish => write!(f, "{wish} like “{}”", self.text),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{MemoryKind::*, *};

    #[test]
    fn wishes_are_told_from_notes() {
        for (text, read) in [
            ("It missed the Tern 2 launch.", (More, "the Tern 2 launch")),
            ("The port strike is missing", (More, "The port strike")),
            ("漏了青石的融资", (More, "青石的融资")),
            ("too much about funding", (Less, "funding")),
            ("融资新闻太多了", (Less, "融资新闻")),
            ("Fewer than ten of us read it", (Note, "Fewer than ten of us read it")),
            ("Too long", (Note, "Too long")),
        ] {
            assert_eq!(MemoryKind::parse(text), read);
        }
    }
}
