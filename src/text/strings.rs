//! Small operations on text from outside.

use sha2::{Digest, Sha256};
use unicode_normalization::UnicodeNormalization;

use super::{pattern, word_list};

/// One Chinese character says about as much as this many Latin ones.
const CHINESE_WEIGHT: usize = 3;
/// Bounds the part of a file's name that comes from outside.
const FILE_NAME_CHARACTERS: usize = 40;
/// Half of a SHA-256. Fingerprints are stored, so this cannot change.
const FINGERPRINT_BYTES: usize = 16;

/// Whether it is a Chinese character. Punctuation, kana and hangul are not.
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
    let text =
        if text.contains('\u{1b}') { pattern!(r"\x1b\[[0-9;]*m").replace_all(text, "") } else { text.into() };
    let mut line = String::with_capacity(text.len());
    let mut rest = &*text;
    loop {
        let is_plain = rest.starts_with(|c: char| c.is_ascii_graphic() || is_cjk(c));
        let (plain, after) = rest.split_at(if is_plain { plain_length(rest) } else { 0 });
        line += plain;
        let Some(c) = after.chars().next() else { break };
        if c.is_whitespace() {
            if !line.is_empty() && !line.ends_with(' ') {
                line.push(' ');
            }
        } else if !is_invisible(c) {
            line.push(c);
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
        // In UTF-8, a character that starts with 0xe4 to 0xe9 lies in U+4000 to U+9FFF.
        let is_other_script = (byte >= 0xc0) & (byte.wrapping_sub(0xe4) > 5);
        (byte < b' ') | (byte == 0x7f) | is_other_script | ((byte == b' ') & (next == b' '))
    };
    let bytes = text.as_bytes();
    let mut at = 0;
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

/// Length in Latin characters of the same content.
pub fn weight(text: &str) -> usize {
    text.chars().map(character_weight).sum()
}

fn character_weight(c: char) -> usize {
    if is_cjk(c) { CHINESE_WEIGHT } else { 1 }
}

/// The start of `text` up to a [`weight`].
pub fn head_by_weight(text: &str, limit: usize) -> &str {
    let mut total = 0;
    for (at, c) in text.char_indices() {
        total += character_weight(c);
        if total > limit {
            return &text[..at];
        }
    }
    text
}

/// A title without the site's name after it, or a forum's label before it.
pub fn headline(title: &str) -> &str {
    without_label(without_site_name(title)).trim()
}

fn without_site_name(title: &str) -> &str {
    // " - The Ledger", " | Ledger Tech" or "_晨星网", at the end.
    let site_name = pattern!(
        r"\s(?:[-–—]\s(?:[A-Z0-9\p{Han}][\w.'’&]*\s?){1,4}|[|｜]\s?[^|｜]{2,30})$|[|｜丨_][^|｜丨_\s]{2,8}$"
    );
    match site_name.find(title) {
        // An ending that makes up a third of the title or more is taken for a part of the headline.
        Some(name) if name.start() > 2 * name.len() => &title[..name.start()],
        _ => title,
    }
}

fn without_label(title: &str) -> &str {
    let Some(label) = word_list!("strings.words.toml", "headline_label").find(title) else { return title };
    let rest = &title[label.end()..];
    match pattern!(r"^\s?[:：，！|｜丨]\s*").find(rest) {
        Some(separator) => &rest[separator.end()..],
        None => title,
    }
}

/// `base`, or else the first of `base-2`, `base-3`, … that is free.
pub fn distinct(base: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut name = base.to_owned();
    let mut number = 1;
    while is_taken(&name) {
        number += 1;
        name = format!("{base}-{number}");
    }
    name
}

/// Safe as one part of a path.
pub fn file_name(text: &str) -> String {
    pattern!(r"[^\w-]+").replace_all(head(text, FILE_NAME_CHARACTERS), "-").into_owned()
}

/// The text with each of the secrets hidden, since a server's words may repeat what it was sent.
pub fn without<'a>(secrets: impl IntoIterator<Item = &'a str>, text: &str) -> String {
    let mut text = text.to_owned();
    for secret in secrets {
        if !secret.is_empty() {
            text = text.replace(secret, "[secret]");
        }
    }
    text
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// A hash that stands for the text, in hexadecimal.
pub fn fingerprint(text: &str) -> String {
    hex(&Sha256::digest(text)[..FINGERPRINT_BYTES])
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
