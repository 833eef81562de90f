//! An answer as others would read it: a heading, the facts that stand, and where they come from.
//! It holds no path, no remark to the owner, and nothing that depends on the day of asking.

use chrono_tz::Tz;

use super::places::is_memory;
use crate::{
    collect::calendar,
    model::document::Document,
    render::public,
    text::{
        self,
        language::{Language, say},
        sentences::tidied,
    },
};

#[derive(Default)]
pub struct Notice {
    heading: Option<String>,
    sentences: Vec<String>,
    sources: Vec<String>,
}

impl Notice {
    /// The first heading that is given stays.
    pub fn offer_heading(&mut self, heading: &str) {
        self.heading.get_or_insert_with(|| text::one_line(heading));
    }

    pub fn add_sentence(&mut self, sentence: &str) {
        self.sentences.push(tidied(sentence));
    }

    /// A memory and a calendar are private, so they are not named.
    pub fn add_source(&mut self, document: &Document, zone: Tz) {
        if is_memory(&document.link) || calendar::is_event(&document.link) {
            return;
        }
        let language = document.language();
        let day = document
            .published
            .map(|date| date.day(zone).format(language.pick("%-d %B %Y", "%Y年%-m月%-d日")).to_string());
        let name = if document.link.starts_with("file:") {
            document.title()
        } else {
            &document.attribution.publisher
        };
        // An entry of a sent issue has no address of its own, but links to its lead report.
        let lead = document.links.first().filter(|_| document.item.is_none());
        let link = public(&document.link).or_else(|| public(lead?));
        let parts: Vec<String> = [Some(name.to_owned()), day].into_iter().flatten().collect();
        let source = format!("{} {}", parts.join(language.pick(", ", "，")), link.unwrap_or_default());
        if !self.sources.contains(&source) {
            self.sources.push(source);
        }
    }

    /// None if no fact stands.
    pub fn text(&self) -> Option<String> {
        if self.sentences.is_empty() {
            return None;
        }
        let body = self.sentences.join("\n");
        let language = Language::detect(&body);
        let sources: Vec<String> = self
            .sources
            .iter()
            .map(|source| say!(language, "questions.source_source", source).trim().to_owned())
            .collect();
        let heading = self.heading.clone().filter(|heading| *heading != body).unwrap_or_default();
        let whole = [heading, body, sources.join("\n")].join("\n\n");
        Some(format!("{}\n", text::printable(&whole).trim()))
    }
}
