//! Plain types and rules. Nothing here reads a file, a socket or the clock.

pub mod charset;
pub mod cues;
pub mod dates;
pub mod document;
pub mod draft;
pub mod item;
pub mod language;
pub mod letter;
pub mod link;
pub mod memory;
pub mod quantity;
pub mod reason;
pub mod schedule;
pub mod sentences;
pub mod terms;
pub mod text;
pub mod time;
pub mod trace;

/// A regular expression that is compiled once, on first use.
macro_rules! pattern {
    ($source:expr) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new(&$source).expect("a fixed pattern is valid"));
        &*PATTERN
    }};
}
pub(crate) use pattern;
