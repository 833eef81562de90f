//! The values of fractions that are written in English or Chinese words.

use super::{
    numerals::{chinese_number, english_number},
    pattern,
    terms::is_stop_word,
};

/// The forms, for a pattern that ignores white space: two and a half; half a; a fifth; 四分之一; 三成; 一半; 半.
pub const FRACTION: &str = r"(?-u:\b)(?i:
        (?:one|two|three|four|five|six|seven|eight|nine|ten)[\ -]and[\ -]a[\ -]half
        | half(?:\ an?)?
        | (?:a|one|two|three|four|five|seven|nine)[\ -](?:third|quarter|fifth|sixth|eighth|tenth)s?
    )(?-u:\b)
    | [二三四五六七八九十]分之[一二三四五六七八九] | [一二两兩三四五六七八九]成 | 一半 | 半";

const ENGLISH_PARTS: [(&str, f64); 6] =
    [("third", 3.0), ("quarter", 4.0), ("fifth", 5.0), ("sixth", 6.0), ("eighth", 8.0), ("tenth", 10.0)];

/// The value of words that [`FRACTION`] matched.
pub fn fraction(words: &str) -> Option<f64> {
    let words = words.to_lowercase();
    if let Some((whole, part)) = words.split_once("分之") {
        return Some(chinese_number(part) / chinese_number(whole));
    }
    if let Some(tenths) = words.strip_suffix('成') {
        return Some(chinese_number(tenths) / 10.0);
    }
    if words.starts_with("half") || words.ends_with('半') {
        return Some(0.5);
    }
    let (count, rest) = words.split_once([' ', '-'])?;
    let count = if count == "a" { 1.0 } else { english_number(count) };
    if rest.starts_with("and") {
        return Some(count + 0.5);
    }
    let (_, parts) = ENGLISH_PARTS.iter().find(|(name, _)| rest.starts_with(name))?;
    Some(count / parts)
}

/// Whether a fraction with no unit or multiplier is a share of something, going by the text around it.
/// "The first half", "a third party" and 半导体 are none.
pub fn is_share(words: &str, before: &str, after: &str) -> bool {
    if words == "半" {
        return after.starts_with('数') || before.ends_with(['过', '近']);
    }
    if !words.is_ascii() {
        return true;
    }
    let is_period = pattern!(r"(?i)(?:first|second|last|latter|per) $").is_match(before);
    let next_word = pattern!(r"^[ -]([A-Za-z]+)").captures(after);
    let is_before_noun = next_word.is_some_and(|word| !is_stop_word(&word[1].to_lowercase()));
    let is_ordinal = is_before_noun && !before.ends_with(" by ");
    !is_period && !is_ordinal
}
