//! Finds the article among a page's menus, teasers and comments.

use scraper::node::Element;

use super::html::{Layout, Line, Region};
use crate::text::{self, cues, pattern};

fn names(element: &Element) -> String {
    ["class", "id", "role"].map(|name| element.attr(name).unwrap_or_default()).join(" ").to_ascii_lowercase()
}

/// What a line adds to the case that its element is the article.
fn worth(line: &Line) -> f32 {
    let (length, linked) = (text::weight(&line.text) as f32, line.linked as f32);
    if linked > 0.6 * length { -0.5 * length.min(60.0) } else { (length - linked - 30.0).max(-3.0) }
}

fn running_totals(values: impl Iterator<Item = f32>) -> Vec<f32> {
    let totals = values.scan(0.0, |total, value| {
        *total += value;
        Some(*total)
    });
    std::iter::once(0.0).chain(totals).collect()
}

fn within(totals: &[f32], region: &Region) -> f32 {
    totals[region.lines.end] - totals[region.lines.start]
}

/// Marks the lines of elements that are named as something other than the article.
fn boilerplate(layout: &Layout) -> Vec<bool> {
    let comments =
        pattern!(r"(^|[ _-])(comments?|commentlist|disqus|respond|replies|cookies?|consent)([ _-]|$)");
    let appendage = pattern!(r"(^|[ _-])(footer|modal|gdpr)([ _-]|$)");
    let aside = pattern!(
        r"(?x)related|recommend|sidebar|footer|breadcrumb|newsletter|subscri|share|sharing|social|promo|advert|sponsor|caption
        |credit|byline|author|popular|trending|teaser|widget|modal|popup|navigation|pagination|outbrain|taboola|copyright|signup
        |(^|[\ _-])(nav|menu|ads?|tags|meta|bio|more|date|toolbar|banner|gallery|dialog)([\ _-]|$)"
    );
    let mut marked = vec![false; layout.lines.len()];
    let headline =
        layout.regions.iter().find(|region| region.element.name() == "h1").map(|h1| h1.lines.start);
    for region in
        layout.regions.iter().filter(|region| !matches!(region.element.name(), "html" | "body" | "main"))
    {
        let names = names(region.element);
        let wraps_article =
            headline.is_some_and(|line| region.lines.contains(&line)) || names.split(' ').count() > 8;
        // These can hold more prose than a short article does.
        let is_appendage =
            headline.is_some_and(|line| line < region.lines.start) && appendage.is_match(&names);
        if !wraps_article && (comments.is_match(&names) || is_appendage) {
            marked[region.lines.clone()].fill(true);
        }
    }
    let prose = layout
        .lines
        .iter()
        .zip(&marked)
        .map(|(line, &marked)| if marked { 0.0 } else { worth(line).max(0.0) });
    let prose = running_totals(prose);
    for region in &layout.regions {
        let by_tag = matches!(
            region.element.name(),
            "nav" | "aside" | "footer" | "header" | "figcaption" | "form" | "h1"
        );
        // A wrapper such as "has-sidebar" holds most of the prose, and a real sidebar does not.
        if within(&prose, region) <= 0.45 * prose[layout.lines.len()]
            && (by_tag
                || Some(names(region.element))
                    .is_some_and(|names| aside.is_match(&names) && !names.contains("embed")))
        {
            marked[region.lines.clone()].fill(true);
        }
    }
    marked
}

pub fn main_lines<'a>(layout: &'a Layout) -> Vec<&'a Line> {
    let boilerplate = boilerplate(layout);
    let values =
        layout.lines.iter().zip(&boilerplate).map(|(line, &marked)| if marked { -1.0 } else { worth(line) });
    let totals = running_totals(values);
    let score = |region: &Region| {
        let declared = region.element.attr("itemprop") == Some("articleBody");
        within(&totals, region) * if declared { 1.5 } else { 1.0 }
    };
    let containers = || layout.regions.iter().filter(|region| region.element.name() != "p");
    let best = containers().map(score).fold(0.0, f32::max);
    // The tightest element that holds nearly all of the best one's prose.
    let tightest =
        containers().filter(|region| score(region) >= 0.85 * best).min_by_key(|region| region.lines.len());
    let range =
        tightest.filter(|_| best > 150.0).map_or(0..layout.lines.len(), |region| region.lines.clone());
    let is_content = |line: &Line| {
        let length = text::weight(&line.text);
        let is_label = pattern!(
            r"(?i)^(advert\w*|comments?|related\b.{0,40}|tags?:.*|.{0,160}\((image|photo): [^)]*\))$"
        )
        .is_match(&line.text);
        line.linked * 10 < length * 9 && !is_label && !(length < 120 && cues::boilerplate(&line.text))
    };
    range
        .filter(|&index| !boilerplate[index])
        .map(|index| &layout.lines[index])
        .filter(|line| is_content(line))
        .collect()
}
