//! Reads the command in the first line of a reply.

use crate::{
    model::memory::MemoryKind,
    review::Change,
    text::{pattern, terms::narrowed},
};

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    Approve,
    Reject(String),
    Change(Change),
    /// More or less like this entry.
    Feedback {
        kind: MemoryKind,
        entry: usize,
    },
}

impl Command {
    /// Reads the first line. A note, a wish or the reason for a rejection goes on in the lines below it.
    pub fn from_lines(lines: &[String]) -> Option<Self> {
        let (first, rest) = lines.split_first()?;
        let with_rest = |words: String| [&[words], rest].concat().join("\n").trim().to_owned();
        Some(match Self::parse(first)? {
            Self::Reject(reason) if reason.is_empty() => Self::Reject(rest.join(" ")),
            Self::Change(Change::Note { text }) => {
                let text = Some(with_rest(text)).filter(|text| !text.is_empty())?;
                Self::Change(Change::Note { text })
            }
            Self::Change(Change::Redo { wish }) if !wish.is_empty() => {
                Self::Change(Change::Redo { wish: with_rest(wish) })
            }
            other => other,
        })
    }

    /// Reads a line that is a command and nothing else: "approve after lunch" is none.
    fn parse(line: &str) -> Option<Self> {
        let plain = narrowed(line);
        let bare = plain.trim().trim_end_matches(['.', '。', '!', '！']).trim_end();
        // Each command has a group of its name.
        let found = pattern!(
            r"(?xi)^(?: (?<approve>approved?|批准|同意)
            | (?: (?<reject>reject|拒绝|拒絕) | (?<redo>redo|重做|重写) | (?<note>note|备注|備註) ) (?:\s*[:：].*)?
            | (?<drop>drop|删除|刪除) \s* (?<dropped>[0-9]) (?:\s*[:：].*)?
            | (?: (?<more>more|多一些) | (?<less>less|少一些) ) \s* (?<liked>[0-9])
            | (?:swap|换|換) \s* (?<out>[0-9]) [\s,，]+ (?<in>[0-9]) )$"
        )
        .captures(bare)?;
        let has = |group| found.name(group).is_some();
        let number = |group| found.name(group)?.as_str().parse().ok();
        // What follows the colon is taken from the line as it was written.
        let words =
            line.split_once([':', '：']).map(|(_, words)| words.trim().to_owned()).unwrap_or_default();
        let command = if has("approve") {
            Self::Approve
        } else if has("reject") {
            Self::Reject(words)
        } else if has("redo") {
            Self::Change(Change::Redo { wish: words })
        } else if has("note") {
            Self::Change(Change::Note { text: words })
        } else if has("drop") {
            Self::Change(Change::Drop { entry: number("dropped")?, reason: words })
        } else if has("more") {
            Self::Feedback { kind: MemoryKind::More, entry: number("liked")? }
        } else if has("less") {
            Self::Feedback { kind: MemoryKind::Less, entry: number("liked")? }
        } else {
            Self::Change(Change::Swap { entry: number("out")?, near_miss: number("in")? })
        };
        Some(command)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_line_is_a_command() {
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
