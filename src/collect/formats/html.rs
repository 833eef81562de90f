//! HTML to lines of text, with the elements that hold them.

use std::ops::Range;

use anyhow::{Result, bail};
use ego_tree::iter::Edge;
use scraper::{ElementRef, Html, Node, node::Element};
use url::Url;

use crate::text::{self, link, pattern};

/// The parser's time grows with the square of the depth. Browsers stop nesting at 512.
pub const MAX_DEPTH: usize = 1000;
const MAX_BYTES: usize = 10 << 20;
const MAX_LINKS: usize = 200;

/// A fixed CSS selector that is compiled once.
macro_rules! selector {
    ($source:expr) => {{
        static SELECTOR: std::sync::LazyLock<scraper::Selector> = std::sync::LazyLock::new(|| {
            scraper::Selector::parse($source).expect("a fixed selector is valid")
        });
        &*SELECTOR
    }};
}
pub(super) use selector;

pub fn parse(html: &str) -> Result<Html> {
    if html.len() > MAX_BYTES {
        bail!("the page is larger than the limit of {} MB", MAX_BYTES >> 20);
    }
    if memchr::memchr_iter(b'<', html.as_bytes()).count() > MAX_DEPTH && is_too_deep(html) {
        bail!("the page nests more than {MAX_DEPTH} elements");
    }
    Ok(Html::parse_document(html))
}

fn is_too_deep(html: &str) -> bool {
    let never_nests = pattern!(
        r"(?i)^(a|area|base|br|col|dd|dt|embed|hr|img|input|li|link|meta|option|p|param|path|source|td|th|tr|track|use|wbr)$"
    );
    let mut open: Vec<&str> = Vec::new();
    for tag in pattern!(r"(?s)<script.*?</script|</?[A-Za-z][A-Za-z0-9:-]*").find_iter(html) {
        let name = tag.as_str().trim_start_matches(['<', '/']);
        if tag.as_str().starts_with("</") {
            open.truncate(
                open.iter().rposition(|other| other.eq_ignore_ascii_case(name)).unwrap_or(open.len()),
            );
        } else if !name.starts_with("script") && !never_nests.is_match(name) {
            open.push(name);
        }
        if open.len() > MAX_DEPTH {
            return true;
        }
    }
    false
}

#[derive(Default)]
pub struct Line {
    pub text: String,
    /// The [`text::weight`] of the part that is inside links.
    pub linked: usize,
    pub links: Vec<String>,
}

/// An element and the lines that it holds whole.
pub struct Region<'a> {
    pub element: &'a Element,
    pub lines: Range<usize>,
}

#[derive(Default)]
pub struct Layout<'a> {
    pub lines: Vec<Line>,
    /// Inner elements come before the ones around them.
    pub regions: Vec<Region<'a>>,
    /// Every element in order, seen or not, with the line in which it starts.
    pub elements: Vec<(ElementRef<'a>, usize)>,
}

fn is_unseen(element: &Element) -> bool {
    // Captions and hover cards that sit inside a line of text.
    let is_aside = |class: &str| {
        pattern!(r"(?i-u)caption|(?:rollover|tooltip|popover|hovercard)[\w-]*(?:block|content|text)|sr-only")
            .is_match(class)
    };
    if element.name() == "span" && element.attr("class").is_some_and(is_aside) {
        return true;
    }
    let styled_away = |style: &str| pattern!(r"display: *none").is_match(style);
    matches!(
        element.name(),
        "head"
            | "script"
            | "style"
            | "noscript"
            | "template"
            | "svg"
            | "iframe"
            | "select"
            | "textarea"
            | "button"
            | "rt"
    ) || (!matches!(element.name(), "html" | "body")
        && (element.attr("hidden").is_some() || element.attr("style").is_some_and(styled_away)))
}

fn is_block(element: &Element) -> bool {
    #[rustfmt::skip]
    const BLOCKS: [&str; 33] = [
        "address", "article", "aside", "blockquote", "body", "br", "center", "dd", "details", "div", "dl", "dt",
        "figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hr", "li", "main",
        "nav", "ol", "p", "pre", "section", "tr", "ul",
    ];
    BLOCKS.binary_search(&element.name()).is_ok()
}

impl<'a> Layout<'a> {
    pub fn of(html: &'a Html) -> Self {
        let (mut layout, mut line) = (Self::default(), Line::default());
        let (mut starts, mut unseen, mut anchors) = (Vec::new(), 0_usize, 0_usize);
        for edge in html.tree.root().traverse() {
            let (Edge::Open(node) | Edge::Close(node)) = edge;
            let opens = matches!(edge, Edge::Open(_));
            match (opens, node.value()) {
                (true, Node::Element(element)) if unseen > 0 || is_unseen(element) => unseen += 1,
                (false, Node::Element(_)) if unseen > 0 => unseen -= 1,
                (true, Node::Text(words)) if unseen == 0 => {
                    line.text.push_str(words);
                    line.linked += if anchors > 0 { text::weight(words.trim()) } else { 0 };
                }
                (_, Node::Element(element)) => {
                    if is_block(element) {
                        layout.end_line(&mut line);
                    } else if matches!(element.name(), "td" | "th") {
                        line.text.push(' ');
                    }
                    let target = element.attr("href").filter(|_| element.name() == "a");
                    if opens {
                        anchors += usize::from(target.is_some());
                        line.links.extend(target.map(str::to_owned));
                        starts.push(layout.lines.len());
                    } else {
                        anchors -= usize::from(target.is_some());
                        let lines = starts.pop().unwrap_or_default()..layout.lines.len();
                        layout.regions.extend((!lines.is_empty()).then_some(Region { element, lines }));
                    }
                }
                _ => {}
            }
            layout.elements.extend(
                ElementRef::wrap(node).filter(|_| opens).map(|element| (element, layout.lines.len())),
            );
        }
        layout
    }

    pub fn named(&self, name: &'static str) -> impl Iterator<Item = ElementRef<'a>> {
        self.elements
            .iter()
            .map(|&(element, _)| element)
            .filter(move |element| element.value().name() == name)
    }

    fn end_line(&mut self, line: &mut Line) {
        let text = text::one_line(&line.text);
        let (linked, links) = (std::mem::take(&mut line.linked), std::mem::take(&mut line.links));
        line.text.clear();
        if !text.is_empty() {
            self.lines.push(Line { text, linked, links });
        }
    }
}

/// The text of `lines`, and their links as whole web addresses.
pub fn joined(lines: &[&Line], base: Option<&Url>) -> (String, Vec<String>) {
    let mut links: Vec<String> = Vec::new();
    for target in lines.iter().flat_map(|line| &line.links).filter(|target| !target.starts_with('#')) {
        let whole = Url::options().base_url(base).parse(target).ok().filter(link::is_web).map(String::from);
        links.extend(whole.filter(|whole| !links.contains(whole)));
        if links.len() == MAX_LINKS {
            break;
        }
    }
    (lines.iter().map(|line| line.text.as_str()).collect::<Vec<_>>().join("\n"), links)
}

/// All the text and links of a piece of HTML.
pub fn flattened(markup: &str, base: Option<&Url>) -> Result<(String, Vec<String>)> {
    if !pattern!(r"(?-u)</[A-Za-z]|<(?i:br|p|img|hr|a |!--)|&#?\w+;").is_match(markup) {
        return Ok((text::paragraphs(markup), Vec::new()));
    }
    // Text with entities but no tags still keeps its line breaks.
    let html = if markup.contains('<') { parse(markup)? } else { parse(&markup.replace('\n', "<br>"))? };
    Ok(joined(&Layout::of(&html).lines.iter().collect::<Vec<_>>(), base))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_visible_text_and_web_links_are_kept() {
        let markup = "<p>One <b>two</b><script>x()</script></p><p hidden>secret</p>\
                      <a href='/a'>three</a> <a href='javascript:x()'>four</a>";
        let (text, links) = flattened(markup, Some(&"https://a.example/b".parse().unwrap())).unwrap();
        assert_eq!(text, "One two\nthree four");
        assert_eq!(links, ["https://a.example/a"]);
    }

    #[test]
    fn endless_nesting_is_refused_but_sloppy_markup_is_not() {
        assert!(parse(&"<div>".repeat(100_000)).unwrap_err().to_string().contains("nests more than"));
        assert!(parse(&"<div><span><p>unclosed<br></div>".repeat(3000)).is_ok());
    }
}
