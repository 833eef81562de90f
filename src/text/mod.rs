//! Reads text: sentences, terms, dates, quantities and links. Nothing here reads a file, a socket or the clock.

pub mod charset;
pub mod cues;
pub mod dates;
pub mod language;
pub mod link;
mod months;
mod numerals;
pub mod published;
pub mod quantity;
pub mod sentences;
mod strings;
pub mod terms;
mod units;
pub mod word_list;

pub use self::strings::*;
pub(crate) use self::word_list::word_list;

/// A regular expression that is compiled once, on first use.
macro_rules! pattern {
    ($source:expr) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new(&$source).expect("a fixed pattern is valid"));
        &*PATTERN
    }};
}
pub(crate) use pattern;
