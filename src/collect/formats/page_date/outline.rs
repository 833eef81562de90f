//! Where a page's headline and article lie, and how far a line is from where a byline would be.

use std::ops::Range;

use crate::{
    collect::formats::html::{Layout, Placed},
    text,
};

/// Bounds the characters of a title and a heading that are compared.
const COMPARED_LENGTH: usize = 300;
/// A headline comes before the prose, so each line after its start counts as this many.
const AFTER_START_FACTOR: usize = 4;
/// An `<h1>` inside the article that does not repeat the title must be nearer than this to be the headline.
const FARTHEST_OTHER_HEADING: usize = 60;
/// Above the headline, a line's distance is at most this plus half the lines between.
const FAR_ABOVE_BASE: usize = 12;
/// Between the headline and the prose, where bylines are, this many lines count as one.
const BYLINE_LINES_PER_STEP: usize = 3;
/// The distance of the line after the article, where a byline is less usual than at its head.
const FOOT_DISTANCE: usize = 8;

pub struct Outline<'a> {
    pub layout: &'a Layout<'a>,
    pub title: &'a str,
    /// From the article's first line of prose to its last line.
    pub article: Range<usize>,
}

/// A heading that may be the headline. The least is the likeliest, so the order of the fields matters.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Heading {
    differs_from_title: bool,
    distance: usize,
    line: usize,
}

impl Outline<'_> {
    /// The line of the heading that repeats the page's title and lies closest to the article. Failing that,
    /// the closest `<h1>`, or the start of the article.
    pub fn headline(&self) -> usize {
        let title = text::letters(text::head(self.title, COMPARED_LENGTH));
        let headings = self.layout.elements.iter().filter_map(|&placed| self.as_heading(placed, &title));
        headings.min().map_or(self.article.start, |heading| heading.line)
    }

    /// How far `line` is from the places of a byline: after the headline, or at the end of the article.
    /// Above the headline lie the site's clock and menus.
    pub fn distance_from_byline(&self, line: usize, headline: usize) -> usize {
        let start = self.article.start.max(headline);
        let end = self.article.end.max(headline);
        let from_head = if line < headline {
            let above = headline - line;
            above.min(FAR_ABOVE_BASE + above / 2)
        } else if line <= start {
            ((line - headline) / BYLINE_LINES_PER_STEP).min(1 + start - line)
        } else {
            1 + line - start
        };
        from_head.min(FOOT_DISTANCE + line.abs_diff(end))
    }

    fn as_heading(&self, Placed { element, line }: Placed, title: &str) -> Option<Heading> {
        let tag = element.value().name();
        if !matches!(tag, "h1" | "h2" | "h3") {
            return None;
        }
        let words = text::letters(text::head(&self.layout.lines.get(line)?.text, COMPARED_LENGTH));
        let is_over_a_third = words.len() * 3 > title.len();
        let repeats_title = is_over_a_third && (title.contains(&words) || words.contains(title));
        let start = self.article.start;
        let distance = if line > start { (line - start) * AFTER_START_FACTOR } else { start - line };
        let is_placed_as_headline = tag == "h1" && (line < start || distance < FARTHEST_OTHER_HEADING);
        if !repeats_title && !is_placed_as_headline {
            return None;
        }
        Some(Heading { differs_from_title: !repeats_title, distance, line })
    }
}
