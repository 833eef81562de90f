//! What the owner asked briefd to keep in mind.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::{model::ids::MemoryId, text::pattern};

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
        let more = pattern!(
            r"(?ix)^(?:(?:i|we)\ (?:want|prefer)\ )?more\ (?:like|about|on|of)\ (?<a>.+)
            |^(?:(?:it|you|this|the\ draft|briefd)\ (?:has\ |have\ |is\ )?)?
             (?:miss(?:ed|es|ing)|left\ out|overlooked|forgot|omitted|should\ have\ (?:had|included|covered))\ (?<b>.+)
            |^(?:(?:there\ (?:is|was)\ )?(?:nothing|not\ enough|too\ little)\ (?:about|on)|where\ (?:is|was))\ (?<c>.+)
            |^(?<d>.+)\ (?:is|are|was|were)\ (?:missing|missed|left\ out)\.?$
            |^(?:多(?:一些|一点|推|看)|(?:这期|本期|你)?(?:漏掉了?|漏了|遗漏了?|缺少了?|没有?提到?|怎么没有))(?<e>.+)
            |^(?<f>.+?)被?(?:漏掉了|漏了|遗漏了|太少了?)。?$"
        );
        let less = pattern!(
            r"(?ix)^(?:(?:i|we)\ (?:want|prefer)\ )?(?:less|fewer|too\ much|too\ many|no\ more)\ (?:(?:like|about|on|of)\ )?(?<a>.+)
            |^(?:少(?:一些|一点|推|看)|太多)(?<b>[^了].*)
            |^(?<c>.+)太多了?。?$"
        );
        for (kind, wording) in [(Self::More, more), (Self::Less, less)] {
            let topic = wording.captures(text).and_then(|found| found.iter().skip(1).flatten().next());
            if let Some(topic) = topic.filter(|_| !text.to_lowercase().contains(" than ")) {
                return (kind, topic.as_str().trim().trim_end_matches(['.', '?', '!', '。', '？', '！']));
            }
        }
        (Self::Note, text)
    }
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
    /// Format 5 stored every reason for a rejection as a wish for less, "It missed X" too.
    pub fn corrected(self) -> Self {
        match MemoryKind::parse(&self.text) {
            (MemoryKind::More, topic)
                if self.kind == MemoryKind::Less && self.origin.ends_with(&self.text) =>
            {
                Self { kind: MemoryKind::More, text: topic.to_owned(), ..self.clone() }
            }
            _ => self,
        }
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
