//! Finds who first sent a forwarded mail, and when, in the block of headers that mail programs put in its text.

use super::html::Line;
use crate::text::{is_cjk, pattern, word_list};

/// Bounds the lines of a block, which has a sender, a date, a subject and recipients.
const LONGEST_BLOCK: usize = 7;

#[derive(Default)]
pub struct FirstMail<'a> {
    pub sender: Option<&'a str>,
    pub date: Option<&'a str>,
    /// The line at which its own text starts.
    pub first_line: usize,
}

/// The subject without "Fwd:" and its like. None if it has none.
pub fn first_subject(subject: &str) -> Option<&str> {
    let marks = pattern!(r"(?i)^(?:\s*(?:fwd?|wg|tr|转发|轉寄|轉發)\s*[:：])+\s*");
    marks.find(subject).map(|found| &subject[found.end()..])
}

/// The last block is that of the first sender, as each forwarding puts its own above.
pub fn first_mail(lines: &[Line]) -> Option<FirstMail<'_>> {
    (0..lines.len()).rev().find_map(|start| block_at(lines, start))
}

fn block_at(lines: &[Line], start: usize) -> Option<FirstMail<'_>> {
    let is_sender = |name: &str| word_list!("forwarded.words.toml", "sender").is_match(name);
    let (_, from) = header(&lines[start]).filter(|(name, _)| is_sender(name))?;
    let mut mail = FirstMail { sender: display_name(from), ..FirstMail::default() };
    let mut headers = 0;
    for (name, value) in lines[start..].iter().take(LONGEST_BLOCK).map_while(header) {
        if word_list!("forwarded.words.toml", "date").is_match(name) {
            mail.date = Some(value);
        } else if !is_sender(name) && !word_list!("forwarded.words.toml", "other").is_match(name) {
            break;
        }
        headers += 1;
    }
    (headers > 1).then_some(FirstMail { first_line: start + headers, ..mail })
}

fn header(line: &Line) -> Option<(&str, &str)> {
    // 163 sets its headers in a table, with no colons.
    let in_table = line.text.split_once(' ').filter(|(name, _)| name.chars().all(is_cjk));
    let (name, value) = in_table.or_else(|| line.text.split_once([':', '：']))?;
    Some((name.trim_matches(['>', '*', ' ']), value.trim_matches(['*', ' ', ':', '：'])))
}

/// The name in `"Name" <address>`, or else the address.
fn display_name(from: &str) -> Option<&str> {
    let parts = from.split(['<', '[', '>', ']']).map(|part| part.trim_matches(['"', '\'', ' ']));
    parts.into_iter().find(|part| !part.is_empty())
}
