//! What the owner can ask for, and how the first line of a reply says it.

use serde::{Deserialize, Serialize};

use crate::domain::{memory::MemoryKind, pattern, terms::narrowed};

/// Entries, claims and near misses count from 1, as the draft shows them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, clap::Subcommand)]
pub enum Change {
    /// Take an entry out
    Drop {
        entry: usize,
        /// Stories like it then rank lower
        #[arg(default_value = "", hide_default_value = true)]
        reason: String,
    },
    /// Put a near miss, by its number in the draft, in an entry's place
    Swap { entry: usize, near_miss: usize },
    /// Change an entry's headline
    Headline { entry: usize, text: String },
    /// Change one sentence of an entry; an empty text removes it
    Claim { entry: usize, claim: usize, text: String },
    /// Put a note of your own above the entries; an empty text removes it
    Note { text: String },
    /// Write the draft again, for the same window
    Redo {
        /// What a model editor should do differently
        #[arg(default_value = "")]
        wish: String,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    Approve,
    Reject(String),
    Change(Change),
    /// More or less like this entry.
    Feedback(MemoryKind, usize),
}

impl Command {
    /// The whole line must be the command: "approve after lunch" is none.
    pub fn parse(line: &str) -> Option<Self> {
        let plain = narrowed(line);
        let bare = plain.trim().trim_end_matches(['.', '。', '!', '！']).trim_end();
        let found = pattern!(
            r"(?xi)^(?: (?<approve>approved?|批准|同意)
            | (?<worded>reject|拒绝|拒絕|redo|重做|重写|note|备注|備註) (?:\s*[:：]\s*(?<words>.*))?
            | (?:drop|删除|刪除) \s* (?<dropped>[0-9]) (?:\s*[:：].*)?
            | (?:(?<more>more|多一些)|less|少一些) \s* (?<liked>[0-9])
            | (?:swap|换|換) \s* (?<out>[0-9]) [\s,，]+ (?<in>[0-9]) )$"
        )
        .captures(bare)?;
        let number = |name| found.name(name)?.as_str().parse().ok();
        let words =
            line.split_once([':', '：']).map(|(_, words)| words.trim().to_owned()).unwrap_or_default();
        Some(match found.name("worded").map(|word| word.as_str().to_lowercase()).as_deref() {
            Some("reject" | "拒绝" | "拒絕") => Self::Reject(words),
            Some("redo" | "重做" | "重写") => Self::Change(Change::Redo { wish: words }),
            Some(_) => Self::Change(Change::Note { text: Some(words).filter(|words| !words.is_empty())? }),
            None if found.name("approve").is_some() => Self::Approve,
            None if found.name("liked").is_some() => Self::Feedback(
                if found.name("more").is_some() { MemoryKind::More } else { MemoryKind::Less },
                number("liked")?,
            ),
            None => Self::Change(match number("dropped") {
                Some(entry) => Change::Drop { entry, reason: words },
                None => Change::Swap { entry: number("out")?, near_miss: number("in")? },
            }),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn s16_only_a_whole_line_is_a_command() {
        for line in [
            "不批准",
            "don't approve",
            "approve after lunch",
            "approve?",
            "> approve",
            "同意吗",
            "drop 2 and 3",
            "",
        ] {
            assert_eq!(Command::parse(line), None, "{line}");
        }
        for line in ["approve", " Approve. ", "批准", "同意。"] {
            assert_eq!(Command::parse(line), Some(Command::Approve), "{line}");
        }
    }

    #[test]
    fn changes_read_the_same_in_both_languages() {
        for [english, chinese] in [
            ["drop 2", "删除２"],
            ["swap 2 4", "换 2 4"],
            ["Reject: old.", "拒绝：old."],
            ["redo", "重做"],
            ["less 2", "少一些2"],
        ] {
            assert!(
                Command::parse(english).is_some_and(|command| Some(command) == Command::parse(chinese)),
                "{english}"
            );
        }
    }
}
