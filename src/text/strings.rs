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
    // Without its escape character, the rest of a colour code would be left in the text.
    let text = if text.contains('\u{1b}') {
        super::pattern!(r"\x1b\[[0-9;]*m").replace_all(text, "")
    } else {
        text.into()
    };
    let (mut line, mut rest) = (String::with_capacity(text.len()), &*text);
    loop {
        let is_plain = rest.starts_with(|c: char| c.is_ascii_graphic() || is_cjk(c));
        let (plain, after) = rest.split_at(if is_plain { plain_length(rest) } else { 0 });
        line += plain;
        let Some(c) = after.chars().next() else { break };
        match c.is_whitespace() {
            true if !line.is_empty() && !line.ends_with(' ') => line.push(' '),
            false if !is_invisible(c) => line.push(c),
            _ => {}
        }
        rest = &after[c.len_utf8()..];
    }
    line.truncate(line.trim_end_matches(' ').len());
    line
}

/// The bytes at the start that [`one_line`] can copy whole: ASCII, single spaces and Chinese characters.
fn plain_length(text: &str) -> usize {
    const BLOCK: usize = 16;
    // Without branches, a whole block is tested in a few vector instructions.
    let needs_a_look = |byte: u8, next: u8| {
        let is_other_script = (byte >= 0xc0) & (byte.wrapping_sub(0xe4) > 5);
        (byte < b' ') | (byte == 0x7f) | is_other_script | ((byte == b' ') & (next == b' '))
    };
    let (bytes, mut at) = (text.as_bytes(), 0);
    while let Some(block) = bytes[at..].first_chunk::<{ BLOCK + 1 }>()
        && !(0..BLOCK).fold(false, |found, index| found | needs_a_look(block[index], block[index + 1]))
    {
        at += BLOCK;
    }
    (at..bytes.len())
        .find(|&at| needs_a_look(bytes[at], bytes.get(at + 1).copied().unwrap_or(0)))
        .unwrap_or(bytes.len())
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
    if text.len() <= count {
        return text;
    }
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

/// `base`, or else the first of `base-2`, `base-3`, … that is free.
pub fn distinct(base: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut names = std::iter::once(base.to_owned()).chain((2..).map(|number| format!("{base}-{number}")));
    names.find(|name| !is_taken(name)).unwrap_or_default()
}

/// Safe as one part of a path.
pub fn file_name(text: &str) -> String {
    super::pattern!(r"[^\w-]+").replace_all(head(text, 40), "-").into_owned()
}

/// A server's words may repeat what it was sent.
pub fn without<'a>(secrets: impl IntoIterator<Item = &'a str>, text: &str) -> String {
    secrets
        .into_iter()
        .filter(|secret| !secret.is_empty())
        .fold(text.to_owned(), |text, secret| text.replace(secret, "[secret]"))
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
    fn one_line_is_the_visible_words_joined_by_single_spaces() {
        let mut random = fastrand::Rng::with_seed(3);
        let pieces = [
            " ",
            "  ",
            "\n",
            "a",
            "plain words that fill a block",
            "模型发布了新的版本",
            "，",
            "\u{3000}",
            "\u{200b}",
            "é",
            "\u{7f}",
            "\u{85}",
        ];
        for _ in 0..3000 {
            let text: String = (0..random.usize(..12)).filter_map(|_| random.choice(pieces)).collect();
            let visible: String = text.chars().filter(|&c| c.is_whitespace() || !is_invisible(c)).collect();
            assert_eq!(one_line(&text), visible.split_whitespace().collect::<Vec<_>>().join(" "), "{text:?}");
        }
    }

    #[test]
    fn cutting_respects_characters() {
        assert_eq!(shortened("模型发布了", 2), "模型…");
        assert_eq!(head_by_weight("AI 模型发布", 9), "AI 模型");
    }
}
