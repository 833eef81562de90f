//! Finds the lines with which a newsletter starts a story: headings, bold or linked words, the first cell of
//! a row, and the items of a numbered list.

use scraper::ElementRef;

use crate::{
    collect::formats::html::Layout,
    text::{self, cues, pattern, sentences, terms, word_list},
};

/// The rank of a head that is no heading. Headings have their level.
pub const INLINE: u8 = 7;
/// Less is a label, unless it is a link or tells of an act.
const FEWEST_WORDS: usize = 4;
const FEWEST_CHINESE_CHARACTERS: usize = 7;
/// In characters. More is a paragraph.
const LONGEST_HEADLINE: usize = 240;
/// Bounds the pieces of an element's text that are read, as elements nest.
const MOST_PIECES: usize = 12;
/// A number or an emoji before the marked words has at most this many bytes.
const LONGEST_MARKER: usize = 12;

#[derive(Clone)]
pub struct Head {
    pub title: String,
    /// What the line says beside the title, or all of it if the title is its first sentence.
    pub text: String,
    pub rank: u8,
    pub link: Option<String>,
}

impl Head {
    /// False for the name of a section, such as "Quick links" or "Why it matters:".
    pub fn is_headline(&self) -> bool {
        let title = &self.title;
        let is_long = terms::words(title).count() >= FEWEST_WORDS
            || title.chars().filter(|&c| text::is_cjk(c)).count() >= FEWEST_CHINESE_CHARACTERS;
        (is_long || self.link.is_some() || cues::news(title))
            && title.contains(char::is_alphabetic)
            && title.chars().count() <= LONGEST_HEADLINE
            && !cues::boilerplate(title)
            && !word_list!("stories.words.toml", "section_label").is_match(title)
    }
}

/// For each line, the level of the heading that it is.
pub fn heading_levels(layout: &Layout) -> Vec<Option<u8>> {
    let mut levels = vec![None; layout.lines.len()];
    for region in &layout.regions {
        if let &[b'h', level @ b'1'..=b'6'] = region.element.name().as_bytes() {
            levels[region.lines.start] = Some(level - b'0');
        }
    }
    levels
}

/// For each line, the head that it opens with.
pub fn find(layout: &Layout) -> Vec<Option<Head>> {
    let mut marked_to = vec![0; layout.lines.len()];
    let mut is_numbered = vec![false; layout.lines.len()];
    for placed in &layout.elements {
        let Some(line) = layout.lines.get(placed.line) else { continue };
        is_numbered[placed.line] |= is_item_of_numbered_list(placed.element);
        marked_to[placed.line] = marked_to[placed.line].max(marked_end(placed.element, &line.text));
    }
    let mut heads = Vec::new();
    for (index, level) in heading_levels(layout).into_iter().enumerate() {
        let line = &layout.lines[index];
        let number = pattern!(r"^(?:[0-9]{1,2}(?:[.)] |[、．）]|\.\p{Han})|[①-⑳]|[一二三四五六七八九十]、)");
        let (title, text) = match (level, marked_to[index]) {
            (Some(_), _) => (line.text.as_str(), ""),
            (None, _) if line.text.starts_with('【') => {
                line.text['【'.len_utf8()..].split_once('】').unwrap_or_default()
            }
            (None, 0) if is_numbered[index] || number.is_match(&line.text) => split_listed(&line.text),
            (None, 0) => {
                heads.push(None);
                continue;
            }
            (None, end) => split_at_mark(&line.text, end),
        };
        let link = line.links.first().filter(|target| !target.starts_with('#')).cloned();
        let (title, text) = (without_trimmings(title), without_marker(text).to_owned());
        heads.push(Some(Head { title, text, rank: level.unwrap_or(INLINE), link }));
    }
    heads
}

fn is_item_of_numbered_list(element: ElementRef) -> bool {
    let parent = element.parent().and_then(ElementRef::wrap);
    element.value().name() == "li" && parent.is_some_and(|list| list.value().name() == "ol")
}

/// Where in the line the element's words end, if they open the line and stand out. Otherwise 0.
fn marked_end(element: ElementRef, line: &str) -> usize {
    let name = element.value().name();
    let is_styled_bold = || {
        element.attr("style").is_some_and(|style| pattern!(r"font-weight: *(?:bold|[6-9]00)").is_match(style))
    };
    let is_bold = matches!(name, "b" | "strong") || is_styled_bold();
    if !(is_bold || matches!(name, "a" | "td" | "th")) {
        return 0;
    }
    let words = text::one_line(&element.text().take(MOST_PIECES).collect::<String>());
    let found = line.find(&words).filter(|&start| {
        !words.is_empty() && start <= LONGEST_MARKER && !line[..start].contains(char::is_alphabetic)
    });
    let Some(end) = found.map(|start| start + words.len()) else { return 0 };
    let stands_out = match name {
        _ if is_bold => true,
        "a" => end == line.len() || pattern!(r"^\s*[:：–—(（]|^ - ").is_match(&line[end..]),
        _ => end < line.len(),
    };
    if stands_out { end } else { 0 }
}

/// The marked words are the title, unless their sentence runs on.
fn split_at_mark(line: &str, end: usize) -> (&str, &str) {
    let (marked, rest) = line.split_at(end);
    let runs_on =
        pattern!(r"^(?:[,，'’]|\s*[a-z]|\p{Han})").is_match(rest) && !marked.ends_with([':', '：', '。']);
    if runs_on { (first_sentence(line), line) } else { (marked, rest) }
}

/// A listed line is a title, a title with its text after a dash or a colon, or only text.
fn split_listed(line: &str) -> (&str, &str) {
    let line = without_marker(line);
    let first = first_sentence(line);
    match pattern!(r" [-–—] \p{Lu}|: \p{Lu}|：").find(first) {
        _ if !sentences::is_prose(first) && first == line => (line, ""),
        Some(parting) if cues::news(&line[..parting.start()]) => line.split_at(parting.start()),
        _ => (first, line),
    }
}

fn first_sentence(line: &str) -> &str {
    sentences::split(without_marker(line)).first().copied().unwrap_or_default()
}

/// Without a number, a bullet, an emoji or a separator before it.
fn without_marker(text: &str) -> &str {
    let marker = pattern!(
        r"^[\s\p{So}\p{Cf}\p{Mn}•·*:：|–—.。-]*(?:[0-9]{1,2}[.)] |[0-9一二三四五六七八九十]{1,2}[、．）]|[①-⑳])?\s*"
    );
    let rest = &text[marker.find(text).map_or(0, |found| found.end())..];
    pattern!(r"^[0-9]{1,2}\.(\p{Han})")
        .captures(rest)
        .and_then(|found| found.get(1))
        .map_or(rest, |first| &rest[first.start()..])
}

fn without_trimmings(title: &str) -> String {
    let ending = word_list!("stories.words.toml", "headline_ending");
    ending.replace(without_marker(title), "").trim_end_matches([':', '：', ' ']).to_owned()
}
