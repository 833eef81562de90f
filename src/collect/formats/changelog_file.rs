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
    let is_branch =
        |folder: &&str| pattern!(r"^(?:main|master|HEAD|heads|refs|raw|blob|docs?|-)$").is_match(folder);
    let project = project_named_in(markdown).or(path.find(|folder| !is_branch(folder))).unwrap_or_default();
    let html = html::parse(&outline_as_html(markdown)).ok()?;
    let mut entries = changelog::entries(&Layout::from_html(&html), address, project);
    // A file has no site to be known by, and its name says nothing.
    if address.starts_with("file:") && !project.is_empty() {
        for entry in &mut entries {
            entry.publisher = Some(project.to_owned());
        }
    }
    Some(entries).filter(|entries| !entries.is_empty())
}

/// The name in "# Tide changelog" or "All notable changes to Tide are…", above the first release.
fn project_named_in(markdown: &str) -> Option<&str> {
    let opening = markdown.split("\n##").next()?;
    let naming = pattern!(
        r"(?mix) ^\#\ +(\w[\w.\ -]{0,30}?)\ *(?:change\ ?log|release\ notes|更新日志)\s*$
        | (?:changes\ to|changelog\ for)\ [`*]*(\w[\w.\ -]{0,30}?)[`*]*(?:\ (?:are|will|is)\ |\s*$)"
    );
    let name = naming.captures(opening)?.iter().skip(1).flatten().next()?.as_str();
    Some(name).filter(|name| !pattern!(r"(?i)^(?:this|the|our|full|project)\b|^项目$").is_match(name))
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
