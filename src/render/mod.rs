//! Lays a draft out as text, Markdown, HTML or chat messages. Text from outside stays text in each.

pub mod chat;
pub mod delivery;
pub mod issue;
mod notes;
mod view;

use std::path::Path;

use anyhow::{Context, Result};
use chrono::{DateTime, Utc};
use chrono_tz::Tz;
use minijinja::{Environment, Value, syntax::SyntaxConfig, value::Serde};
use serde::Serialize;

use self::view::View;
use crate::{
    model::{draft::Draft, letter::Letter},
    text::{self, charset, pattern},
};

pub use self::{
    notes::FIRST_NEAR_MISS,
    view::{day_name, label, live},
};

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Text,
    Markdown,
    Html,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Audience {
    Readers,
    /// Readers by mail, who also get a link to unsubscribe.
    Recipients,
    /// Also gets the review notes.
    Owner,
    /// Gets the actions, what recipients will see, and the notes.
    OwnerByMail,
}

#[derive(Clone, Serialize)]
pub struct Button {
    pub label: String,
    pub link: String,
}

#[derive(Clone, Serialize)]
pub struct Actions {
    /// Why this mail was sent, if it is not a first draft.
    pub preface: Option<String>,
    pub buttons: Vec<Button>,
    pub lines: Vec<String>,
}

pub struct Layout<'a> {
    pub audience: Audience,
    pub actions: Option<Actions>,
    /// A folder whose templates replace the built-in ones of the same name.
    pub templates: Option<&'a Path>,
    /// In characters.
    pub longest_quote: usize,
}

const WIDTH: usize = 100;

pub fn environment() -> Result<Environment<'static>> {
    let mut environment = Environment::new();
    environment.set_syntax(
        SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).keep_trailing_newline(true).build()?,
    );
    Ok(environment)
}

impl Layout<'_> {
    pub fn new(audience: Audience) -> Self {
        Self { audience, actions: None, templates: None, longest_quote: usize::MAX }
    }

    /// The draft as a mail, in text and HTML.
    pub fn letter(&self, subject: String, draft: &Draft) -> Result<Letter> {
        Ok(Letter {
            html: Some(self.render(draft, Format::Html)?),
            ..Letter::plain(subject, self.render(draft, Format::Text)?)
        })
    }

    pub fn render(&self, draft: &Draft, format: Format) -> Result<String> {
        let (name, built_in) = match format {
            Format::Text => ("briefing.txt", include_str!("templates/briefing.txt")),
            Format::Markdown => ("briefing.md", include_str!("templates/briefing.md")),
            Format::Html => ("briefing.html", include_str!("templates/briefing.html")),
        };
        let own = self.templates.map(|folder| folder.join(name)).filter(|file| file.exists());
        let unusable = || {
            format!(
                "cannot use the template {}; mend or remove it",
                own.as_deref().unwrap_or(name.as_ref()).display()
            )
        };
        let template = own
            .as_ref()
            .map(std::fs::read)
            .transpose()
            .with_context(unusable)?
            .map(|bytes| charset::decode(&bytes, None));
        let mut environment = environment()?;
        environment.add_filter("md", markdown_text);
        environment.add_filter("md_link", markdown_link);
        // Mail programs wrap lines themselves, to the width of the screen.
        let width = if matches!(self.audience, Audience::Recipients | Audience::OwnerByMail) {
            100_000
        } else {
            WIDTH
        };
        environment
            .add_filter("wrap", move |text: &str, first: &str, rest: &str| wrapped(text, first, rest, width));
        let view = Value::from(Serde(&View::of(draft, self)));
        Ok(text::printable(
            &environment
                .render_named_str(name, template.as_deref().unwrap_or(built_in), view)
                .with_context(unusable)?,
        ))
    }
}

pub fn render(draft: &Draft, format: Format, audience: Audience) -> Result<String> {
    Layout::new(audience).render(draft, format)
}

fn markdown_text(text: &str) -> String {
    let escaped = pattern!(r"[\\`*_\[\]<>&~|]|^[#+=-]").replace_all(text, r"\$0");
    pattern!(r"^([0-9]+)([.)] )").replace(&escaped, r"$1\$2").into_owned()
}

fn markdown_link(link: &str) -> String {
    link.replace('(', "%28").replace(')', "%29").replace('\\', "%5C")
}

fn wrapped(text: &str, first: &str, rest: &str, width: usize) -> String {
    let options = textwrap::Options::new(width).initial_indent(first).subsequent_indent(rest);
    textwrap::fill(text, options.break_words(false).word_splitter(textwrap::WordSplitter::NoHyphenation))
}

/// A time as the owner is shown it.
pub fn local_time(instant: DateTime<Utc>, zone: Tz) -> String {
    instant.with_timezone(&zone).format("%a %Y-%m-%d %H:%M %Z").to_string()
}
