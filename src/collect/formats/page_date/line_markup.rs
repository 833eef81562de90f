//! What a page's markup says about the date in each of its lines.

use chrono_tz::Tz;
use scraper::{ElementRef, node::Element};

use super::{outline::Outline, stamps::read_stamp};
use crate::{
    collect::formats::html::Placed,
    text::{dates::Stamp, word_list},
};

/// A script of fewer bytes that holds a date is taken to write that date into the text.
const SHORT_SCRIPT_BYTES: usize = 80;

#[derive(Clone, Copy, Default)]
pub struct LineMarkup {
    /// The line is in a menu, a comment, a teaser or a quotation.
    pub is_elsewhere: bool,
    /// An element in it is named as a date.
    pub holds_date: bool,
    /// An element in it is declared to be the date of publication.
    pub is_declared: bool,
    /// An element in it is named as the time of an update, or as the site's own clock.
    pub is_update_or_clock: bool,
    /// From an attribute or a script, which is more exact than the text.
    pub machine_date: Option<Stamp>,
}

/// One entry for each line, and one more for the elements after the last line.
pub fn describe_lines(outline: &Outline, headline: usize, zone: Tz) -> Vec<LineMarkup> {
    let layout = outline.layout;
    let mut lines = vec![LineMarkup::default(); layout.lines.len() + 1];
    for region in &layout.regions {
        let wraps_article = region.lines.contains(&headline) || region.lines.contains(&outline.article.start);
        if !wraps_article && is_elsewhere(region.element) {
            for line in &mut lines[region.lines.clone()] {
                line.is_elsewhere = true;
            }
        }
    }
    for &Placed { element, line } in &layout.elements {
        if element.value().name() == "script" {
            // The scripts before the first line are those of the page's head.
            if line > 0 && lines[line].machine_date.is_none() {
                lines[line].machine_date = date_in_short_script(element, zone);
            }
        } else if may_hold_date(element) {
            lines[line].add_date_element(element, zone);
        }
    }
    lines
}

impl LineMarkup {
    fn add_date_element(&mut self, element: ElementRef, zone: Tz) {
        let is_declared = is_declared_publication(element);
        if !is_declared && is_update_or_clock(element) {
            self.is_update_or_clock = true;
            return;
        }
        let in_attribute =
            ["datetime", "content", "title"].iter().find_map(|name| read_stamp(element.attr(name)?, zone));
        // The first date in the line counts, but a declared one goes before any other.
        self.machine_date = if is_declared && !self.is_declared {
            in_attribute.or(self.machine_date)
        } else {
            self.machine_date.or(in_attribute)
        };
        self.holds_date = true;
        self.is_declared |= is_declared;
    }
}

fn is_elsewhere(element: &Element) -> bool {
    let elsewhere = word_list!("line_markup.words.toml", "elsewhere");
    matches!(element.name(), "aside" | "nav" | "blockquote" | "figcaption")
        || ["class", "id"].iter().filter_map(|key| element.attr(key)).any(|names| elsewhere.is_match(names))
}

fn date_in_short_script(script: ElementRef, zone: Tz) -> Option<Stamp> {
    let code = script.text().next().filter(|code| code.len() < SHORT_SCRIPT_BYTES)?;
    read_stamp(code, zone)
}

fn may_hold_date(element: ElementRef) -> bool {
    let tag = element.value().name();
    if matches!(tag, "html" | "body" | "meta" | "link") {
        return false;
    }
    let holds_date = word_list!("line_markup.words.toml", "holds_date");
    tag.ends_with("time") || names(element).any(|names| holds_date.is_match(names))
}

/// Whether the element is the date of publication by schema.org, by `pubdate` or by the hAtom class.
fn is_declared_publication(element: ElementRef) -> bool {
    let has_published_class = |names: &str| names.split(' ').any(|name| name == "published");
    names(element).any(|names| names.contains("datePublished"))
        || element.attr("pubdate").is_some()
        || (matches!(element.value().name(), "time" | "abbr") && names(element).any(has_published_class))
}

fn is_update_or_clock(element: ElementRef) -> bool {
    let update_or_clock = word_list!("line_markup.words.toml", "update_or_clock");
    let also_publication = word_list!("line_markup.words.toml", "also_publication");
    names(element).any(|names| update_or_clock.is_match(names))
        && !names(element).any(|names| also_publication.is_match(names))
}

/// The values of the attributes that say what an element is.
fn names(element: ElementRef<'_>) -> impl Iterator<Item = &str> {
    let attributes = element.value().attrs();
    attributes
        .filter(|(key, _)| matches!(*key, "class" | "id" | "itemprop" | "property"))
        .map(|(_, names)| names)
}
