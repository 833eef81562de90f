//! Evidence: a text as it was read, cut into numbered passages.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::ids::{DocumentId, ItemId};
use crate::text::{self, language::Language, published::Published, run_ins};

/// How many passages, the title included, are looked at to tell the language.
const LANGUAGE_PASSAGES: usize = 4;

/// One text that claims can cite.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Document {
    pub id: DocumentId,
    pub item: Option<ItemId>,
    pub link: String,
    pub published: Option<Published>,
    pub attribution: Attribution,
    pub passages: Vec<String>,
    pub links: Vec<String>,
}

impl Document {
    /// The passages of a text: its title, and then each sentence.
    pub fn cut(title: &str, body: &str) -> Vec<String> {
        std::iter::once(title).chain(run_ins::split(title, body)).map(str::to_owned).collect()
    }

    pub fn title(&self) -> &str {
        self.passages.first().map_or("", String::as_str)
    }

    /// The numbered passages after the title.
    pub fn body(&self) -> impl Iterator<Item = (usize, &str)> {
        self.passages.iter().map(String::as_str).enumerate().skip(1)
    }

    /// Who published it and when, as a model is told.
    pub fn byline(&self, zone: chrono_tz::Tz) -> String {
        let date = match self.published {
            Some(date) => text::head(&date.in_zone(zone), "YYYY-MM-DDThh:mm".len()).replace('T', " "),
            None => "undated".to_owned(),
        };
        let kind = if self.attribution.primary {
            " (primary source)"
        } else if self.attribution.forum {
            " (forum)"
        } else {
            ""
        };
        format!("{}{kind}, {date}", self.attribution.publisher)
    }

    pub fn language(&self) -> Language {
        Language::detect(
            &self.passages.iter().take(LANGUAGE_PASSAGES).map(String::as_str).collect::<String>(),
        )
    }
}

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

impl std::str::FromStr for PassageId {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let (document, number) = text.trim().trim_start_matches('d').split_once('.').ok_or(())?;
        Ok(Self { document: document.parse().map_err(drop)?, number: number.parse().map_err(drop)? })
    }
}

/// Who stands behind a text. Stored as JSON.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Attribution {
    /// The name shown to readers.
    pub publisher: String,
    /// Who printed it, in a form that is the same for a publisher's names and its site.
    pub witness: String,
    /// In the same form: whoever it credits, and whoever stands behind a text that it shares.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub relies_on: Vec<String>,
    /// The name of the outlet to which it credits its news as a whole.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub origin: Option<String>,
    /// It passes on what others reported, and does not say who. They could be any other witness.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub second_hand: bool,
    /// The source that gave its link, if it is a web page.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub feed: Option<String>,
    /// The page was not read, so the words are the feed's.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unread: bool,
    /// The source speaks for itself, as a maker does of its own product.
    pub primary: bool,
    pub speaks_for: Vec<String>,
    /// Anyone can post there, so it confirms nothing.
    pub forum: bool,
    /// A tool's result, which may repeat any publisher without saying so.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub tool: bool,
}

impl Attribution {
    /// Whether it is a second witness, if it says what `first` does.
    pub fn can_second(&self, first: &Self) -> bool {
        let is_one_feed = self.feed.is_some() && self.feed == first.feed && (self.unread || first.unread);
        // A party's own word is worth no less for being quoted.
        let is_shared = if self.primary && !first.primary {
            self.witness == first.witness
        } else {
            self.witnesses().any(|own| first.witnesses().any(|other| own == other))
        };
        !(is_one_feed || is_shared || self.second_hand || self.forum || self.tool || first.tool)
    }

    /// Everyone on whose word the text may rest.
    pub fn witnesses(&self) -> impl Iterator<Item = &String> {
        std::iter::once(&self.witness).chain(&self.relies_on)
    }
}

/// One passage together with the document that gives it context.
#[derive(Clone, Copy, Debug)]
pub struct Passage<'a> {
    pub document: &'a Document,
    pub number: usize,
}

impl<'a> Passage<'a> {
    pub fn find(documents: &'a [Document], id: PassageId) -> Option<Self> {
        let document = documents.iter().find(|document| document.id == id.document)?;
        (id.number < document.passages.len()).then_some(Self { document, number: id.number })
    }

    pub fn id(&self) -> PassageId {
        PassageId { document: self.document.id, number: self.number }
    }

    pub fn text(&self) -> &'a str {
        &self.document.passages[self.number]
    }
}
