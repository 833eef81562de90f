//! Evidence: a text as it was read, cut into numbered passages.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{item::ItemId, language::Language, sentences, time::Published};

pub type DocumentId = i64;

/// Passage 0 is the title; the body's sentences count from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct PassageId {
    pub document: DocumentId,
    pub number: usize,
}

impl fmt::Display for PassageId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "d{}.{}", self.document, self.number)
    }
}

/// Who stands behind a text.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Voice {
    /// The name shown to readers.
    pub publisher: String,
    /// Equal for copies of one text, and for texts that credit the same reporter.
    pub witness: String,
    pub primary: bool,
    pub speaks_for: Vec<String>,
    pub forum: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Document {
    pub id: DocumentId,
    pub item: Option<ItemId>,
    pub link: String,
    pub published: Option<Published>,
    pub voice: Voice,
    pub passages: Vec<String>,
    pub links: Vec<String>,
}

impl Document {
    pub fn cut(title: &str, body: &str) -> Vec<String> {
        std::iter::once(title).chain(sentences::split(body)).map(str::to_owned).collect()
    }

    pub fn title(&self) -> &str {
        self.passages.first().map_or("", String::as_str)
    }

    /// The numbered passages after the title.
    pub fn body(&self) -> impl Iterator<Item = (usize, &str)> {
        self.passages.iter().map(String::as_str).enumerate().skip(1)
    }

    pub fn language(&self) -> Language {
        Language::of(&self.passages.iter().take(4).map(String::as_str).collect::<String>())
    }
}

/// One passage together with the document that gives it context.
#[derive(Clone, Copy, Debug)]
pub struct Passage<'a> {
    pub document: &'a Document,
    pub number: usize,
}

impl<'a> Passage<'a> {
    pub fn id(&self) -> PassageId {
        PassageId { document: self.document.id, number: self.number }
    }

    pub fn text(&self) -> &'a str {
        &self.document.passages[self.number]
    }
}
