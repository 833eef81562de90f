//! Lays a draft out as text, Markdown or HTML. Text from outside stays text in each.

mod notes;
mod view;

use anyhow::Result;
use minijinja::{Environment, Value, syntax::SyntaxConfig, value::Serde};

use self::view::View;
pub use self::view::day_name;
use crate::domain::{draft::Draft, pattern, text};

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Text,
    Markdown,
    Html,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Audience {
    Readers,
    /// Also gets the review notes.
    Owner,
}

const WIDTH: usize = 100;

pub fn render(draft: &Draft, format: Format, audience: Audience) -> Result<String> {
    let (name, template) = match format {
        Format::Text => ("briefing.txt", include_str!("templates/briefing.txt")),
        Format::Markdown => ("briefing.md", include_str!("templates/briefing.md")),
        Format::Html => ("briefing.html", include_str!("templates/briefing.html")),
    };
    let mut environment = Environment::new();
    environment.set_syntax(
        SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).keep_trailing_newline(true).build()?,
    );
    environment.add_filter("md", markdown_text);
    environment.add_filter("md_link", markdown_link);
    environment.add_filter("wrap", wrapped);
    let page =
        environment.render_named_str(name, template, Value::from(Serde(&View::of(draft, audience))))?;
    Ok(text::printable(&page))
}

fn markdown_text(text: &str) -> String {
    let escaped = pattern!(r"[\\`*_\[\]<>&~|]|^[#+=-]").replace_all(text, r"\$0");
    pattern!(r"^([0-9]+)([.)] )").replace(&escaped, r"$1\$2").into_owned()
}

fn markdown_link(link: &str) -> String {
    link.replace('(', "%28").replace(')', "%29").replace('\\', "%5C")
}

fn wrapped(text: &str, first: &str, rest: &str) -> String {
    let options = textwrap::Options::new(WIDTH).initial_indent(first).subsequent_indent(rest);
    textwrap::fill(text, options.break_words(false).word_splitter(textwrap::WordSplitter::NoHyphenation))
}
