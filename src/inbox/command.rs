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
    /// Send the owner the readers' copy.
    Preview,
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
        // What follows the colon, and a link, are taken from the line as it was written.
        let (head, words) = match line.split_once([':', '：']) {
            Some((head, words)) if !words.starts_with("//") => {
                (narrowed(head), Some(words.trim().to_owned()))
            }
            _ => (bare.to_owned(), None),
        };
        let shape = pattern!(r"^\s*(?:([A-Za-z]+(?: also)?)|(\p{Han}+))\s*((?:[0-9]+[\s,，]*)*)(.*)$");
        let found = shape.captures(&head)?;
        let verb = Verb::named(found.get(1).or(found.get(2))?.as_str())?;
        if verb == Verb::Add && !found[4].is_empty() {
            let story = pattern!(r"^\s*(?i:add|添加|加入)\s*<?(https?://[^\s>]+|item:[0-9]+)>?\s*$")
                .captures(line)?[1]
                .to_owned();
            return Some(Self::Change(Change::Add { story, instead_of: None }));
        }
        let numbers: Vec<&str> =
            found[3].split([' ', ',', '，']).filter(|number| !number.is_empty()).collect();
        if found[4].is_empty() { Self::from_parts(verb, &numbers, words) } else { None }
    }

    fn from_parts(verb: Verb, numbers: &[&str], words: Option<String>) -> Option<Self> {
        let number = |text: &str| text.parse::<usize>().ok();
        let change = match (verb, numbers, words) {
            (Verb::Approve, [], None) => return Some(Self::Approve),
            (Verb::Preview, [], None) => return Some(Self::Preview),
            (Verb::Reject, [], words) => return Some(Self::Reject(words.unwrap_or_default())),
            (Verb::More, [entry], None) => {
                return Some(Self::Feedback { kind: MemoryKind::More, entry: number(entry)? });
            }
            (Verb::Less, [entry], None) => {
                return Some(Self::Feedback { kind: MemoryKind::Less, entry: number(entry)? });
            }
            (Verb::Redo, [], wish) => Change::Redo { wish: wish.unwrap_or_default() },
            (Verb::Note, [], text) => Change::Note { text: text.unwrap_or_default() },
            (Verb::Subject, [], Some(text)) => Change::Subject { text },
            (Verb::Undo, [], None) => Change::Undo { revision: None },
            (Verb::Add, [story], None) => Change::Add { story: (*story).to_owned(), instead_of: None },
            (Verb::Drop, [entry], reason) => {
                Change::Drop { entry: number(entry)?, reason: reason.unwrap_or_default() }
            }
            (Verb::DropAlso, [headline], None) => Change::DropAlso { headline: number(headline)? },
            (Verb::Swap, [entry, other], reason) => Change::Swap {
                entry: number(entry)?,
                near_miss: number(other)?,
                reason: reason.unwrap_or_default(),
            },
            (Verb::Move, [entry, to], None) => Change::Move { entry: number(entry)?, to: number(to)? },
            (Verb::Headline, [entry], Some(text)) => Change::Headline { entry: number(entry)?, text },
            (Verb::Remove, [entry, sentence], None) => {
                Change::Remove { entry: number(entry)?, sentence: number(sentence)? }
            }
            (Verb::Lead, [entry], Some(report)) => Change::Lead { entry: number(entry)?, report },
            _ => return None,
        };
        Some(Self::Change(change))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Verb {
    Approve,
    Reject,
    Preview,
    More,
    Less,
    Redo,
    Note,
    Subject,
    Undo,
    Add,
    Drop,
    DropAlso,
    Swap,
    Move,
    Headline,
    Remove,
    Lead,
}

impl Verb {
    fn named(word: &str) -> Option<Self> {
        Some(match word.to_lowercase().as_str() {
            "approve" | "approved" | "批准" | "同意" => Self::Approve,
            "reject" | "拒绝" | "拒絕" => Self::Reject,
            "preview" | "预览" | "預覽" => Self::Preview,
            "more" | "多一些" => Self::More,
            "less" | "少一些" => Self::Less,
            "redo" | "重做" | "重写" => Self::Redo,
            "note" | "备注" | "備註" => Self::Note,
            "subject" | "主题" | "主題" => Self::Subject,
            "undo" | "撤销" | "撤銷" => Self::Undo,
            "add" | "添加" | "加入" => Self::Add,
            "drop" | "删除" | "刪除" => Self::Drop,
            "drop also" | "删除其他" => Self::DropAlso,
            "swap" | "换" | "換" => Self::Swap,
            "move" | "移动" | "移動" => Self::Move,
            "headline" | "标题" | "標題" => Self::Headline,
            "remove" | "删句" => Self::Remove,
            "lead" | "来源" => Self::Lead,
            _ => return None,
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
            "approve: not yet",
            "approve 2",
            "add more links",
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
            ["add 4", "添加4"],
            ["Add https://a.example/A?b=1", "添加 https://a.example/A?b=1"],
            ["swap 2 4: old", "换 2 4：old"],
            ["move 3 1", "移动 3，1"],
            ["Subject: Tides: a guide", "主题：Tides: a guide"],
            ["headline 2: Heron opens", "标题2：Heron opens"],
            ["lead 2: https://a.example/1", "来源2：https://a.example/1"],
            ["remove 2 3", "删句 2 3"],
            ["drop also 2", "删除其他2"],
            ["undo", "撤销。"],
            ["preview", "预览"],
        ] {
            assert!(
                Command::parse(english).is_some_and(|command| Some(command) == Command::parse(chinese)),
                "{english}"
            );
        }
    }
}
