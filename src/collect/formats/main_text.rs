//! Finds the article among a page's menus, teasers and comments.
//!
//! Each line gets a score, which is high for long prose and negative for links and boilerplate. The article
//! is the smallest element whose lines score nearly as much as any element's do.

use std::ops::Range;

use scraper::node::Element;

use super::html::{Layout, Line, Region};
use crate::text::{self, cues, word_list};

// Lengths here are in `text::weight`.

/// A line with more than this share in links is taken for navigation.
const NAVIGATION_LINK_SHARE: f32 = 0.6;
/// What navigation costs for each unit of its length, up to [`LONGEST_NAVIGATION`].
const NAVIGATION_SCORE: f32 = -0.5;
const LONGEST_NAVIGATION: f32 = 60.0;
/// A line scores for its unlinked length beyond this, so that labels and buttons count against an element.
const SHORTEST_PROSE: f32 = 30.0;
/// The least that a short line scores, since articles have short lines too.
const SHORT_LINE_SCORE: f32 = -3.0;
/// What a line of boilerplate scores, whatever its length.
const BOILERPLATE_SCORE: f32 = -1.0;
/// Multiplies the score of an element that the page declares to be the article's body.
const DECLARED_BODY_FACTOR: f32 = 1.5;
/// A smaller element is preferred to the best one if it has this share of its score.
const NEARLY_BEST_SHARE: f32 = 0.85;
/// Unless some element scores more, none stands out and the whole page is read.
const LEAST_ARTICLE_SCORE: f32 = 150.0;
/// A wrapper such as "has-sidebar" holds more than this share of the prose, and a real sidebar does not.
const LARGEST_ASIDE_SHARE: f32 = 0.45;
/// An element with more names is taken for a wrapper of the article, whatever they say.
const MOST_NAMES: usize = 8;
/// A line with this many tenths in links is left out of the article.
const LINK_LINE_TENTHS: usize = 9;
/// Only a shorter line is dropped for a phrase of boilerplate, as a longer one may say more.
const LONGEST_BOILERPLATE_LINE: usize = 120;

/// The lines of the article, in order.
pub fn main_lines<'a>(layout: &'a Layout) -> Vec<&'a Line> {
    let mut is_boilerplate = vec![false; layout.lines.len()];
    flag_comments_and_footers(layout, &mut is_boilerplate);
    flag_asides(layout, &mut is_boilerplate);
    let mut lines = Vec::new();
    for index in article_range(layout, &is_boilerplate) {
        let line = &layout.lines[index];
        if !is_boilerplate[index] && is_content(line) {
            lines.push(line);
        }
    }
    lines
}

/// Flags the lines of comments, consent notices and footers. These can hold more prose than a short article
/// does, so they go by their names alone.
fn flag_comments_and_footers(layout: &Layout, is_boilerplate: &mut [bool]) {
    let comments = word_list!("main_text.words.toml", "comments");
    let after_article = word_list!("main_text.words.toml", "after_article");
    let first_heading = layout.regions.iter().find(|region| region.element.name() == "h1");
    let headline = first_heading.map(|heading| heading.lines.start);
    for region in &layout.regions {
        if matches!(region.element.name(), "html" | "body" | "main") {
            continue;
        }
        let names = names(region.element);
        let holds_headline = headline.is_some_and(|line| region.lines.contains(&line));
        if holds_headline || names.split(' ').count() > MOST_NAMES {
            continue;
        }
        let follows_headline = headline.is_some_and(|line| line < region.lines.start);
        if comments.is_match(&names) || (follows_headline && after_article.is_match(&names)) {
            is_boilerplate[region.lines.clone()].fill(true);
        }
    }
}

/// Flags the lines of menus, sidebars and the like, unless they hold much of the page's prose.
fn flag_asides(layout: &Layout, is_boilerplate: &mut [bool]) {
    let mut prose = RunningTotals::default();
    for (line, &is_flagged) in layout.lines.iter().zip(&*is_boilerplate) {
        prose.push(if is_flagged { 0.0 } else { line_score(line).max(0.0) });
    }
    let largest_aside = LARGEST_ASIDE_SHARE * prose.total;
    for region in &layout.regions {
        if prose.within(region) <= largest_aside && is_aside(region.element) {
            is_boilerplate[region.lines.clone()].fill(true);
        }
    }
}

fn is_aside(element: &Element) -> bool {
    if matches!(element.name(), "nav" | "aside" | "footer" | "header" | "figcaption" | "form" | "h1") {
        return true;
    }
    let names = names(element);
    word_list!("main_text.words.toml", "aside").is_match(&names) && !names.contains("embed")
}

/// The element's class, id and role, in lower case.
fn names(element: &Element) -> String {
    ["class", "id", "role"].map(|name| element.attr(name).unwrap_or_default()).join(" ").to_ascii_lowercase()
}

/// The lines of the smallest element that scores nearly as much as the best one.
fn article_range(layout: &Layout, is_boilerplate: &[bool]) -> Range<usize> {
    let mut scores = RunningTotals::default();
    for (line, &is_flagged) in layout.lines.iter().zip(is_boilerplate) {
        scores.push(if is_flagged { BOILERPLATE_SCORE } else { line_score(line) });
    }
    let score = |region: &Region| {
        let is_declared = region.element.attr("itemprop") == Some("articleBody");
        scores.within(region) * if is_declared { DECLARED_BODY_FACTOR } else { 1.0 }
    };
    let containers = || layout.regions.iter().filter(|region| region.element.name() != "p");
    let best = containers().map(score).fold(0.0, f32::max);
    let nearly_best = containers().filter(|region| score(region) >= NEARLY_BEST_SHARE * best);
    match nearly_best.min_by_key(|region| region.lines.len()) {
        Some(smallest) if best > LEAST_ARTICLE_SCORE => smallest.lines.clone(),
        _ => 0..layout.lines.len(),
    }
}

/// What a line adds to the case that its element is the article.
fn line_score(line: &Line) -> f32 {
    let length = text::weight(&line.text) as f32;
    let linked = line.linked as f32;
    if linked > NAVIGATION_LINK_SHARE * length {
        NAVIGATION_SCORE * length.min(LONGEST_NAVIGATION)
    } else {
        (length - linked - SHORTEST_PROSE).max(SHORT_LINE_SCORE)
    }
}

/// Whether a line inside the article is more than a link, a label or a stock phrase.
fn is_content(line: &Line) -> bool {
    let length = text::weight(&line.text);
    let is_link = line.linked * 10 >= length * LINK_LINE_TENTHS;
    if is_link || word_list!("main_text.words.toml", "label_line").is_match(&line.text) {
        return false;
    }
    length >= LONGEST_BOILERPLATE_LINE || !cues::boilerplate(&line.text)
}

/// Sums a value for each line, so that the sum for any element takes one subtraction.
#[derive(Default)]
struct RunningTotals {
    /// For each line, the sum over the lines before it.
    before: Vec<f32>,
    total: f32,
}

impl RunningTotals {
    fn push(&mut self, value: f32) {
        self.before.push(self.total);
        self.total += value;
    }

    fn within(&self, region: &Region) -> f32 {
        let before = |line: usize| self.before.get(line).copied().unwrap_or(self.total);
        before(region.lines.end) - before(region.lines.start)
    }
}
