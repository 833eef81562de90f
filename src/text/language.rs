//! The two languages that briefd writes in.

use serde::{Deserialize, Serialize};

use super::is_cjk;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    #[default]
    En,
    Zh,
}

impl Language {
    /// Chinese prose is full of Latin names, so a modest share of characters decides.
    pub fn detect(text: &str) -> Self {
        let (mut chinese, mut latin) = (0, 0);
        for c in text.chars().take(600) {
            chinese += usize::from(is_cjk(c));
            latin += usize::from(c.is_ascii_alphabetic());
        }
        if chinese >= 2 && chinese * 6 > latin { Self::Zh } else { Self::En }
    }

    /// As a model is told it.
    pub fn name(self) -> &'static str {
        self.pick("English", "Simplified Chinese")
    }

    pub fn pick<T>(self, english: T, chinese: T) -> T {
        match self {
            Self::En => english,
            Self::Zh => chinese,
        }
    }
}

/// Formats the English or the Chinese wording, so that neither can be forgotten.
macro_rules! say {
    ($language:expr, $english:literal, $chinese:literal) => {
        match $language {
            $crate::text::language::Language::En => format!($english),
            $crate::text::language::Language::Zh => format!($chinese),
        }
    };
}
pub(crate) use say;

/// "1 item", "2 items", "2 stories".
pub fn counted(count: usize, noun: &str) -> String {
    match (count, noun.strip_suffix("ry")) {
        (1, _) => format!("1 {noun}"),
        (_, Some(stem)) => format!("{count} {stem}ries"),
        _ => format!("{count} {noun}s"),
    }
}
