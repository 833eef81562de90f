//! The two languages that briefd writes in.

use std::fmt::Display;

use serde::{Deserialize, Serialize};

use super::{is_cjk, messages};

/// How much of a text's start is looked at to tell its language.
const SAMPLE_CHARACTERS: usize = 600;
/// A single Chinese character does not make a text Chinese.
const FEWEST_CHINESE: usize = 2;
/// Chinese prose is full of Latin names, so it may hold almost this many letters to each character.
const LETTERS_PER_CHINESE: usize = 6;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    #[default]
    En,
    Zh,
}

impl Language {
    /// Chinese if the text starts with a modest share of Chinese characters, and otherwise English.
    pub fn detect(text: &str) -> Self {
        let mut chinese = 0;
        let mut latin = 0;
        for c in text.chars().take(SAMPLE_CHARACTERS) {
            chinese += usize::from(is_cjk(c));
            latin += usize::from(c.is_ascii_alphabetic());
        }
        if chinese >= FEWEST_CHINESE && chinese * LETTERS_PER_CHINESE > latin { Self::Zh } else { Self::En }
    }

    /// The language's name, as a model is told it.
    pub fn name(self) -> &'static str {
        self.pick("English", "Simplified Chinese")
    }

    /// A message that has no values.
    pub fn words(self, key: &str) -> &'static str {
        let (english, chinese) = messages::both(key);
        self.pick(english, chinese)
    }

    /// Call it through [`say!`].
    pub fn say(self, key: &str, values: &[(&str, &dyn Display)]) -> String {
        messages::filled(self.words(key), values)
    }

    pub fn pick<T>(self, english: T, chinese: T) -> T {
        match self {
            Self::En => english,
            Self::Zh => chinese,
        }
    }
}

/// A message of `messages.toml` with its values: `say!(language, "key", name, other = value)`.
macro_rules! say {
    (@value $name:ident) => { $name };
    (@value $name:ident $value:expr) => { $value };
    ($language:expr, $key:literal $(, $name:ident $(= $value:expr)?)* $(,)?) => {
        $language.say($key, &[$((stringify!($name), &say!(@value $name $($value)?))),*])
    };
}
pub(crate) use say;

/// "1 item", "2 items", "2 stories".
pub fn counted(count: usize, noun: &str) -> String {
    if count == 1 {
        return format!("1 {noun}");
    }
    match noun.strip_suffix("ry") {
        Some(stem) => format!("{count} {stem}ries"),
        None => format!("{count} {noun}s"),
    }
}
