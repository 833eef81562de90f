//! Small operations on text from outside.

use sha2::{Digest, Sha256};
use unicode_normalization::UnicodeNormalization;

pub fn is_cjk(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{2ffff}')
}

/// Characters that steer a terminal or reorder and hide text.
fn is_invisible(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}')
        || matches!(c, '\u{2060}'..='\u{2069}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' | '\u{e0000}'..='\u{e007f}')
}

/// One line with single spaces and nothing invisible.
pub fn one_line(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    let mut gap = false;
    // Without its escape character, the rest of a colour code would be left in the text.
    let text = if text.contains('\u{1b}') {
        super::pattern!(r"\x1b\[[0-9;]*m").replace_all(text, "")
    } else {
        text.into()
    };
    for c in text.chars() {
        if c.is_whitespace() {
            gap = !line.is_empty();
        } else if !is_invisible(c) {
            if std::mem::take(&mut gap) {
                line.push(' ');
            }
            line.push(c);
        }
    }
    line
}

/// Like [`one_line`] for each line; empty lines are dropped.
pub fn paragraphs(text: &str) -> String {
    text.lines().map(one_line).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
}

/// Keeps the layout, and drops what could steer a terminal.
pub fn printable(text: &str) -> String {
    text.chars().filter(|&c| c == '\n' || !is_invisible(c)).collect()
}

/// Lower-case letters and digits only, for comparing wording.
pub fn letters(text: &str) -> String {
    text.nfkc().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The first `count` characters.
pub fn head(text: &str, count: usize) -> &str {
    text.char_indices().nth(count).map_or(text, |(end, _)| &text[..end])
}

/// The first `count` characters, with an ellipsis if that cut anything.
pub fn shortened(text: &str, count: usize) -> String {
    let kept = head(text, count);
    if kept.len() == text.len() { text.to_owned() } else { format!("{}…", kept.trim_end()) }
}

/// Length in Latin characters of the same content: one Chinese character says about three.
pub fn weight(text: &str) -> usize {
    text.chars().map(|c| if is_cjk(c) { 3 } else { 1 }).sum()
}

/// The start of `text` up to a [`weight`].
pub fn head_by_weight(text: &str, limit: usize) -> &str {
    let mut total = 0;
    let end = text.char_indices().find(|&(_, c)| {
        total += if is_cjk(c) { 3 } else { 1 };
        total > limit
    });
    end.map_or(text, |(end, _)| &text[..end])
}

/// A title without the site's name after it, or a forum's label before it.
pub fn headline(title: &str) -> &str {
    let site = super::pattern!(
        r"\s(?:[-–—]\s(?:[A-Z0-9\p{Han}][\w.'’&]*\s?){1,4}|[|｜]\s?[^|｜]{2,30})$|[|｜丨_][^|｜丨_\s]{2,8}$"
    );
    let bare = site
        .find(title)
        .filter(|site| site.start() > 2 * site.len())
        .map_or(title, |site| &title[..site.start()]);
    let label = super::pattern!(
        r"^(?:(?:Show|Launch|Tell) HN|(?i:exclusive|breaking)|独家|快讯|刚刚|重磅|突发)\s?[:：，！|｜丨]\s*"
    );
    label.find(bare).map_or(bare, |label| &bare[label.end()..]).trim()
}

/// Safe as one part of a path.
pub fn file_name(text: &str) -> String {
    super::pattern!(r"[^\w-]+").replace_all(head(text, 40), "-").into_owned()
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

pub fn fingerprint(text: &str) -> String {
    hex(&Sha256::digest(text)[..16])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_and_direction_marks_are_dropped() {
        assert_eq!(one_line(" a\u{1b}[31m \u{202e}b\r\n\u{a0}c "), "a b c");
    }

    #[test]
    fn cutting_respects_characters() {
        assert_eq!(shortened("模型发布了", 2), "模型…");
        assert_eq!(head_by_weight("AI 模型发布", 9), "AI 模型");
    }
}
