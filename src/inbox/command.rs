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
