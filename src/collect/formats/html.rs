//! HTML to lines of text, with the elements that hold them.

use std::ops::Range;

use anyhow::{Result, bail};
use ego_tree::iter::Edge;
use html5ever::tendril::TendrilSink;
use scraper::{ElementRef, Html, HtmlTreeSink, Node, node::Element};
use url::Url;

use crate::text::{self, link, pattern, word_list};

/// The parser's time grows with the square of the depth. Browsers stop nesting at 512.
pub const MAX_DEPTH: usize = 1000;
/// Bounds the time and memory that parsing one page takes.
const MAX_BYTES: usize = 10 << 20;
/// Bounds the nodes and attributes of a page's tree, and so its memory.
const MAX_PARTS: usize = 600_000;
/// No markup spells out more parts than it has bytes. This many more are allowed for what the parser adds.
const ADDED_PARTS: usize = 5000;
/// The tree is measured after each piece of this many bytes.
const PIECE: usize = 512;
/// Bounds the links that are kept of one text.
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

/// A page as a reader sees it.
#[derive(Default)]
pub struct Layout<'a> {
    pub lines: Vec<Line>,
    /// Inner elements come before the ones around them.
    pub regions: Vec<Region<'a>>,
    /// Every element in order, seen or not.
    pub elements: Vec<Placed<'a>>,
}

/// The text between two block boundaries, such as a paragraph or a menu entry.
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

/// An element and the line in which it starts.
#[derive(Clone, Copy)]
pub struct Placed<'a> {
    pub element: ElementRef<'a>,
    pub line: usize,
}

impl<'a> Layout<'a> {
    pub fn from_html(html: &'a Html) -> Self {
        let mut builder = LayoutBuilder::default();
        for edge in html.tree.root().traverse() {
            match edge {
                Edge::Open(node) => {
                    if let Some(element) = ElementRef::wrap(node) {
                        builder.open(element.value());
                        builder.layout.elements.push(Placed { element, line: builder.layout.lines.len() });
                    } else if let Node::Text(words) = node.value() {
                        builder.add_text(words);
                    }
                }
                Edge::Close(node) => {
                    if let Node::Element(element) = node.value() {
                        builder.close(element);
                    }
                }
            }
        }
        builder.layout
    }

    /// The elements with this tag name.
    pub fn named(&self, name: &'static str) -> impl Iterator<Item = ElementRef<'a>> {
        let elements = self.elements.iter().map(|placed| placed.element);
        elements.filter(move |element| element.value().name() == name)
    }
}

/// Parses a page, unless it is too large or too deeply nested.
pub fn parse(html: &str) -> Result<Html> {
    if html.len() > MAX_BYTES {
        bail!("the page is larger than the limit of {} MB", MAX_BYTES >> 20);
    }
    if memchr::memchr_iter(b'<', html.as_bytes()).count() > MAX_DEPTH && is_too_deep(html) {
        bail!("the page nests more than {MAX_DEPTH} elements");
    }
    parse_within(html, MAX_PARTS.min(html.len() + ADDED_PARTS))
}

/// The parser reopens every unclosed formatting tag in each block that follows, so a small page can become a
/// huge tree.
fn parse_within(html: &str, most_parts: usize) -> Result<Html> {
    let mut parser = html5ever::parse_document(HtmlTreeSink::new(Html::new_document()), Default::default());
    let (mut nodes, mut parts) = (0, 0);
    let mut rest = html;
    while !rest.is_empty() {
        let (piece, after) = rest.split_at(rest.ceil_char_boundary(PIECE));
        rest = after;
        parser.process(piece.into());
        let so_far = parser.tokenizer.sink.sink.0.borrow();
        let all = so_far.tree.values();
        let new = all.len() - nodes;
        nodes = all.len();
        let with_attributes = |node: &Node| 1 + node.as_element().map_or(0, |element| element.attrs.len());
        parts += all.rev().take(new).map(with_attributes).sum::<usize>();
        if parts > most_parts {
            bail!("the page's markup unfolds into too many elements; it may have hundreds of unclosed tags");
        }
    }
    Ok(parser.finish())
}

#[derive(Default)]
pub struct PlainText {
    pub text: String,
    /// Whole web addresses, each once.
    pub links: Vec<String>,
}

/// All the text and links of a piece of HTML.
pub fn flattened(markup: &str, base: Option<&Url>) -> Result<PlainText> {
    let tag_or_entity = pattern!(r"(?-u)</[A-Za-z]|<(?i:br|p|img|hr|a |!--)|&#?\w+;");
    if !tag_or_entity.is_match(markup) {
        return Ok(PlainText { text: text::paragraphs(markup), links: Vec::new() });
    }
    // Text with entities but no tags still keeps its line breaks.
    let html = if markup.contains('<') { parse(markup)? } else { parse(&markup.replace('\n', "<br>"))? };
    let layout = Layout::from_html(&html);
    let lines: Vec<&Line> = layout.lines.iter().collect();
    Ok(joined(&lines, base))
}

/// The text and links of `lines`.
pub fn joined(lines: &[&Line], base: Option<&Url>) -> PlainText {
    let mut links: Vec<String> = Vec::new();
    for target in lines.iter().flat_map(|line| &line.links) {
        if let Some(address) = web_address(target, base)
            && !links.contains(&address)
        {
            links.push(address);
        }
        if links.len() == MAX_LINKS {
            break;
        }
    }
    let texts: Vec<&str> = lines.iter().map(|line| line.text.as_str()).collect();
    PlainText { text: texts.join("\n"), links }
}

/// The whole address of a link. None if it stays on the page, or does not lead to the web.
pub fn web_address(target: &str, base: Option<&Url>) -> Option<String> {
    if target.starts_with('#') {
        return None;
    }
    Url::options().base_url(base).parse(target).ok().filter(link::is_web).map(String::from)
}

/// Estimates the nesting from the tags alone, which is quick at any depth.
fn is_too_deep(html: &str) -> bool {
    let script_or_tag = pattern!(r"(?s)<script.*?</script|</?[A-Za-z][A-Za-z0-9:-]*");
    // Elements that are empty, or that pages commonly leave unclosed.
    let never_nests = pattern!(
        r"(?xi)^(a|area|base|br|col|dd|dt|embed|hr|img|input|li|link|meta|option|p|param|path|source
        |td|th|tr|track|use|wbr)$"
    );
    let mut open: Vec<&str> = Vec::new();
    for tag in script_or_tag.find_iter(html) {
        let name = tag.as_str().trim_start_matches(['<', '/']);
        if tag.as_str().starts_with("</") {
            if let Some(depth) = open.iter().rposition(|other| other.eq_ignore_ascii_case(name)) {
                open.truncate(depth);
            }
        } else if !name.starts_with("script") && !never_nests.is_match(name) {
            open.push(name);
        }
        if open.len() > MAX_DEPTH {
            return true;
        }
    }
    false
}

/// The state of a walk through a page's tree.
#[derive(Default)]
struct LayoutBuilder<'a> {
    layout: Layout<'a>,
    /// The line being filled.
    line: Line,
    /// For each open element that is seen, the line in which it started.
    first_lines: Vec<usize>,
    /// How many open elements are unseen, or lie inside one that is.
    unseen_depth: usize,
    open_links: usize,
}

impl<'a> LayoutBuilder<'a> {
    fn open(&mut self, element: &Element) {
        if self.unseen_depth > 0 || is_unseen(element) {
            self.unseen_depth += 1;
            return;
        }
        self.separate(element);
        if let Some(target) = link_target(element) {
            self.open_links += 1;
            self.line.links.push(target.to_owned());
        }
        self.first_lines.push(self.layout.lines.len());
    }

    fn add_text(&mut self, words: &str) {
        if self.unseen_depth > 0 {
            return;
        }
        self.line.text.push_str(words);
        if self.open_links > 0 {
            self.line.linked += text::weight(words.trim());
        }
    }

    fn close(&mut self, element: &'a Element) {
        if self.unseen_depth > 0 {
            self.unseen_depth -= 1;
            return;
        }
        self.separate(element);
        if link_target(element).is_some() {
            self.open_links -= 1;
        }
        let lines = self.first_lines.pop().unwrap_or_default()..self.layout.lines.len();
        if !lines.is_empty() {
            self.layout.regions.push(Region { element, lines });
        }
    }

    /// At either end of an element: a block ends the line, and a table cell adds a space.
    fn separate(&mut self, element: &Element) {
        if is_block(element) {
            self.end_line();
        } else if matches!(element.name(), "td" | "th") {
            self.line.text.push(' ');
        }
    }

    fn end_line(&mut self) {
        let text = text::one_line(&self.line.text);
        let linked = std::mem::take(&mut self.line.linked);
        let links = std::mem::take(&mut self.line.links);
        self.line.text.clear();
        if !text.is_empty() {
            self.layout.lines.push(Line { text, linked, links });
        }
    }
}

fn link_target(element: &Element) -> Option<&str> {
    if element.name() == "a" { element.attr("href") } else { None }
}

/// Whether the element's content is no part of the running text.
fn is_unseen(element: &Element) -> bool {
    let is_inline_aside = |class: &str| word_list!("html.words.toml", "inline_aside").is_match(class);
    let hides = |style: &str| pattern!(r"display: *none").is_match(style);
    match element.name() {
        "head" | "script" | "style" | "noscript" | "template" | "svg" | "iframe" => true,
        "select" | "textarea" | "button" | "rt" => true,
        // A page that hides all of itself does so only until its scripts have run.
        "html" | "body" => false,
        "span" if element.attr("class").is_some_and(is_inline_aside) => true,
        _ => element.attr("hidden").is_some() || element.attr("style").is_some_and(hides),
    }
}

fn is_block(element: &Element) -> bool {
    // Sorted, for the binary search.
    #[rustfmt::skip]
    const BLOCKS: [&str; 33] = [
        "address", "article", "aside", "blockquote", "body", "br", "center", "dd", "details", "div", "dl",
        "dt", "figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hr",
        "li", "main", "nav", "ol", "p", "pre", "section", "tr", "ul",
    ];
    BLOCKS.binary_search(&element.name()).is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_visible_text_and_web_links_are_kept() {
        let markup = "<p>One <b>two</b><script>x()</script></p><p hidden>secret</p>\
                      <a href='/a'>three</a> <a href='javascript:x()'>four</a>";
        let PlainText { text, links } =
            flattened(markup, Some(&"https://a.example/b".parse().unwrap())).unwrap();
        assert_eq!(text, "One two\nthree four");
        assert_eq!(links, ["https://a.example/a"]);
    }

    #[test]
    fn a_small_page_that_the_parser_would_multiply_is_refused() {
        let many_tags: String = (0..400).map(|number| format!("<font size={number}>")).collect();
        let many_attributes =
            format!("<b {}>", (0..2000).map(|number| format!("a{number} ")).collect::<String>());
        for unclosed in [many_tags, many_attributes] {
            let page = format!("<p>{unclosed}{}", "<p>x".repeat(12_000));
            assert!(parse(&page).unwrap_err().to_string().contains("too many elements"));
        }
        assert!(parse(&format!("<p><font size=2><b>{}", "<p>A line of an old page.".repeat(12_000))).is_ok());
    }

    #[test]
    fn a_page_is_the_same_wherever_its_pieces_end() {
        let page =
            "<p title='a &amp; b'>模型&nbsp;&#x4e2d;\r\n<!-- c --><script>a</b></script>\u{feff}".repeat(300);
        assert_eq!(
            parse(&page).unwrap().html().replace('\u{feff}', ""),
            Html::parse_document(&page).html().replace('\u{feff}', "")
        );
    }

    #[test]
    fn endless_nesting_is_refused_but_sloppy_markup_is_not() {
        assert!(parse(&"<div>".repeat(100_000)).unwrap_err().to_string().contains("nests more than"));
        assert!(parse(&"<div><span><p>unclosed<br></div>".repeat(3000)).is_ok());
    }
}
