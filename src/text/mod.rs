//! Reads text: sentences, terms, dates, quantities and links. Nothing here reads a file, a socket or the clock.

pub mod amendments;
pub mod charset;
pub mod credits;
pub mod cues;
pub mod dates;
mod fractions;
pub mod hosts;
pub mod language;
pub mod link;
pub mod link_keys;
mod messages;
mod months;
mod numerals;
pub mod outlets;
pub mod platforms;
pub mod published;
pub mod quantity;
pub mod run_ins;
pub mod sentences;
mod strings;
pub mod terms;
pub mod tidy;
pub mod titles;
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
