//! Reads a `CHANGELOG.md` as one item for each dated release.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use super::{
    html::{self, Layout},
    stories::changelog,
};
use crate::{model::item::Posting, text::pattern};

/// None unless its name says that it is a changelog, and it has dated sections.
pub fn read(markdown: &str, address: &str) -> Option<Vec<Posting>> {
    let mut path = address.rsplit('/');
    let name = format!("/{}", path.next()?);
    if !changelog::is_named_as_changelog("", &name) {
        return None;
    }
    // The folder is the project's, or the one above it where that is a branch.
    let project =
        path.find(|folder| !pattern!(r"^(?:main|master|HEAD|heads|refs|raw|blob|docs?|-)$").is_match(folder));
    let html = html::parse(&outline_as_html(markdown)).ok()?;
    let entries = changelog::entries(&Layout::from_html(&html), address, project.unwrap_or_default());
    Some(entries).filter(|entries| !entries.is_empty())
}

/// Only the blocks and their words are kept.
fn outline_as_html(markdown: &str) -> String {
    let mut html = String::new();
    for event in Parser::new(markdown) {
        match event {
            Event::Start(Tag::Heading { level, .. }) => html += &format!("<{level}>"),
            Event::End(TagEnd::Heading(level)) => html += &format!("</{level}>"),
            Event::Start(Tag::Item) => html += "<li>",
            Event::End(TagEnd::Item) => html += "</li>",
            Event::Start(Tag::CodeBlock(_)) => html += "<pre>",
            Event::End(TagEnd::CodeBlock) => html += "</pre>",
            Event::End(TagEnd::Paragraph) => html += "<br>",
            Event::SoftBreak | Event::HardBreak => html.push(' '),
            Event::Text(words) | Event::Code(words) => {
                html += &words.replace('&', "&amp;").replace('<', "&lt;")
            }
            _ => {}
        }
    }
    html
}
