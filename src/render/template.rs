//! Fills a template, the owner's or the built-in one, with a draft.

use std::{fs, path::Path};

use anyhow::{Context, Result};
use minijinja::{Environment, Value, syntax::SyntaxConfig, value::Serde};

use super::{
    layout::{Audience, Layout},
    view::{View, unsubscribe_mark},
};
use crate::{
    model::{
        draft::Draft,
        letter::{Letter, UNSUBSCRIBE_PLACEHOLDER},
    },
    text::{self, charset, pattern},
};

/// The columns at which plain text is wrapped, for a terminal or a file.
const WIDTH: usize = 100;
/// In effect no limit, as mail programs wrap lines themselves, to the width of the screen.
const MAIL_WIDTH: usize = 100_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Text,
    Markdown,
    Html,
}

/// The draft in a built-in template.
pub fn render(draft: &Draft, format: Format, audience: Audience) -> Result<String> {
    Layout::new(audience).render(draft, format)
}

impl Layout<'_> {
    pub fn render(&self, draft: &Draft, format: Format) -> Result<String> {
        let (name, built_in) = match format {
            Format::Text => ("briefing.txt", include_str!("templates/briefing.txt")),
            Format::Markdown => ("briefing.md", include_str!("templates/briefing.md")),
            Format::Html => ("briefing.html", include_str!("templates/briefing.html")),
        };
        let owners_file = self.templates.map(|folder| folder.join(name)).filter(|file| file.exists());
        let unusable = || {
            let file = owners_file.as_deref().unwrap_or(Path::new(name));
            format!("cannot use the template {}; mend or remove it", file.display())
        };
        let template = match &owners_file {
            Some(file) => charset::decode(&fs::read(file).with_context(unusable)?, None),
            None => built_in.to_owned(),
        };
        let view = Value::from(Serde(&View::new(draft, self)));
        let environment = environment_with_filters(self.audience)?;
        let filled = environment.render_named_str(name, &template, view).with_context(unusable)?;
        Ok(with_one_placeholder(&text::printable(&filled), draft))
    }

    /// The draft as a mail, in text and HTML.
    pub fn letter(&self, subject: String, draft: &Draft) -> Result<Letter> {
        Ok(Letter {
            html: Some(self.render(draft, Format::Html)?),
            ..Letter::plain(subject, self.render(draft, Format::Text)?)
        })
    }
}

/// Leaves the placeholder only where the template put the unsubscribe link. In text from outside it is respelt,
/// so that no source's link is given a reader's token.
fn with_one_placeholder(filled: &str, draft: &Draft) -> String {
    let respelt = UNSUBSCRIBE_PLACEHOLDER.replace("unsubscribe", "Unsubscribe");
    let mark = unsubscribe_mark(draft);
    let parts = filled.split(&mark).map(|part| part.replace(UNSUBSCRIBE_PLACEHOLDER, &respelt));
    parts.collect::<Vec<_>>().join(UNSUBSCRIBE_PLACEHOLDER)
}

/// The template engine, set so that a line with only a block tag on it leaves nothing behind.
pub fn environment() -> Result<Environment<'static>> {
    let mut environment = Environment::new();
    environment.set_syntax(
        SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).keep_trailing_newline(true).build()?,
    );
    Ok(environment)
}

fn environment_with_filters(audience: Audience) -> Result<Environment<'static>> {
    let width = if audience.is_by_mail() { MAIL_WIDTH } else { WIDTH };
    let mut environment = environment()?;
    environment.add_filter("md", markdown_text);
    environment.add_filter("md_link", markdown_link);
    environment
        .add_filter("wrap", move |text: &str, first: &str, rest: &str| wrapped(text, first, rest, width));
    Ok(environment)
}

/// Escapes whatever Markdown would read as markup.
fn markdown_text(text: &str) -> String {
    let markup = pattern!(r"[\\`*_\[\]<>&~|]|(?m)^[#+=-]");
    let list_number = pattern!(r"(?m)^([0-9]+)([.)] )");
    let escaped = markup.replace_all(text, r"\$0");
    list_number.replace_all(&escaped, r"$1\$2").into_owned()
}

/// Encodes whatever would end a Markdown link early.
fn markdown_link(link: &str) -> String {
    link.replace('(', "%28").replace(')', "%29").replace('\\', "%5C")
}

/// Wraps between words, with `first` before the first line and `rest` before each other one.
fn wrapped(text: &str, first: &str, rest: &str, width: usize) -> String {
    let options = textwrap::Options::new(width).initial_indent(first).subsequent_indent(rest);
    textwrap::fill(text, options.break_words(false).word_splitter(textwrap::WordSplitter::NoHyphenation))
}
