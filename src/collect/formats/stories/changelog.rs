//! Reads a page of dated sections, such as a changelog, as one item for each.

use std::ops::Range;

use chrono::NaiveDate;
use scraper::ElementRef;
use url::Url;

use super::{heads::heading_levels, release_notes};
use crate::{
    collect::formats::html::Layout,
    model::item::{Posting, part_named},
    text::{self, dates, link, pattern, published::Published, sentences, word_list},
};

/// Bounds the items of one page.
const MOST_ENTRIES: usize = 200;
/// A line with no more [`text::weight`] than this beside its date only gives the date, and perhaps a version.
const BESIDE_DATE: usize = 20;
/// In characters, for a title that is taken from the text.
const LONGEST_TITLE: usize = 200;

/// These two bound the work on rows, which may nest.
const MOST_ROWS_READ: usize = 2000;
const MOST_PIECES: usize = 40;
/// A cell of less [`text::weight`] holds a version or a kind of change.
const LIGHTEST_HEADING: usize = 14;

/// Whether the title or the address of a page says that it lists changes.
pub fn is_named_as_changelog(title: &str, address: &str) -> bool {
    let names = word_list!("stories.words.toml", "changelog");
    names.is_match(title) || names.is_match(address)
}

/// Empty unless the page has two dated sections with text. `product` heads a section that has only a version.
pub fn entries(layout: &Layout, address: &str, product: &str) -> Vec<Posting> {
    let page = Changelog::new(layout);
    let starts = page.dated_starts();
    let mut entries = Vec::new();
    for (place, &(start, day)) in starts.iter().enumerate().take(MOST_ENTRIES) {
        let end = starts.get(place + 1).map_or_else(|| page.end_of_last(start), |&(next, _)| next);
        for (title, lines) in page.stories_in(start..end, product) {
            let text = release_notes::changes(layout, lines.clone());
            let Some(first) = sentences::split(&text).first().copied() else { continue };
            let title = title.unwrap_or_else(|| text::shortened(first, LONGEST_TITLE));
            let anchor = page.anchors[start..=lines.start].iter().rev().find_map(|id| *id);
            entries.push(Posting {
                link: with_anchor(address, anchor),
                part: part_named(&format!("{title} {day}")),
                title,
                text,
                published: Some(Published::Day(day)),
                ..Posting::default()
            });
        }
    }
    entries.truncate(MOST_ENTRIES);
    if starts.len() < 2 || entries.len() < 2 || page.lists_other_pages(address) {
        Vec::new()
    } else {
        entries
    }
}

/// The address of a place on a page.
pub fn with_anchor(address: &str, anchor: Option<&str>) -> String {
    let Ok(mut url) = Url::parse(address) else { return address.to_owned() };
    url.set_fragment(anchor);
    url.into()
}

/// The year of a line such as "June, 2026" or "2026年6月".
fn year_of_period(line: &str) -> Option<&str> {
    let found =
        pattern!(r"^(?:(\p{Latin}+),? )?(20[0-9]{2})(?: ?年(?: ?[0-9]{1,2} ?月)?)?$").captures(line)?;
    let is_month = found.get(1).is_none_or(|name| dates::month_number(name.as_str()).is_some());
    found.get(2).filter(|_| is_month).map(|year| year.as_str())
}

/// One item for each row of a table, or item of a list, that starts or ends with a date. Empty if under two do.
pub fn dated_rows(layout: &Layout, address: &str) -> Vec<Posting> {
    let mut rows = Vec::new();
    let is_row = |element: &ElementRef| matches!(element.value().name(), "tr" | "li");
    for row in layout.elements.iter().map(|placed| placed.element).filter(is_row).take(MOST_ROWS_READ) {
        let words =
            |element: ElementRef| text::one_line(&element.text().take(MOST_PIECES).collect::<String>());
        let cells: Vec<String> = if row.value().name() == "tr" {
            row.child_elements().map(words).collect()
        } else {
            vec![words(row)]
        };
        rows.extend(dated_row(&cells, address));
    }
    rows.truncate(MOST_ENTRIES);
    if rows.len() < 2 { Vec::new() } else { rows }
}

/// The longest cell is the text, and the first other one that is more than a label heads it.
fn dated_row(cells: &[String], address: &str) -> Option<Posting> {
    let opening_date =
        |cell: &String| dates::mentions(cell).next().filter(|date| date.span.start <= 1 && date.or.is_none());
    let (place, date) =
        cells.iter().enumerate().find_map(|(place, cell)| Some((place, opening_date(cell)?)))?;
    let mut said: Vec<&str> = cells.iter().map(String::as_str).collect();
    said[place] = cells[place][date.span.end..].trim_start_matches(|c: char| !c.is_alphanumeric());
    let text =
        said.iter().copied().max_by_key(|cell| cell.len()).filter(|cell| sentences::is_statement(cell))?;
    let heading = said.into_iter().find(|&cell| cell != text && text::weight(cell) >= LIGHTEST_HEADING);
    let title = text::shortened(heading.or(sentences::split(text).first().copied())?, LONGEST_TITLE);
    Some(Posting {
        link: address.to_owned(),
        part: part_named(&format!("{title} {}", date.day)),
        title,
        text: text.to_owned(),
        published: Some(Published::Day(date.day)),
        ..Posting::default()
    })
}

struct Changelog<'a> {
    layout: &'a Layout<'a>,
    /// These have a value for each line.
    levels: Vec<Option<u8>>,
    anchors: Vec<Option<&'a str>>,
    is_margin: Vec<bool>,
    /// That of the last line above which only names a month or a year.
    years: Vec<Option<&'a str>>,
}

impl<'a> Changelog<'a> {
    fn new(layout: &'a Layout<'a>) -> Self {
        let levels = heading_levels(layout);
        let mut anchors = vec![None; layout.lines.len() + 1];
        for placed in &layout.elements {
            let starts_section = levels.get(placed.line).is_some_and(Option::is_some)
                || matches!(placed.element.value().name(), "section" | "article");
            if starts_section && let Some(id) = placed.element.attr("id") {
                anchors[placed.line] = Some(id);
            }
        }
        let mut is_margin = vec![false; layout.lines.len()];
        for region in &layout.regions {
            if matches!(region.element.name(), "nav" | "footer" | "aside") {
                is_margin[region.lines.clone()].fill(true);
            }
        }
        let mut years = Vec::new();
        for line in &layout.lines {
            years.push(year_of_period(&line.text).or(years.last().copied().flatten()));
        }
        Self { layout, levels, anchors, is_margin, years }
    }

    fn is_heading(&self, line: usize) -> bool {
        self.levels.get(line).is_some_and(|level| level.is_some_and(|level| level > 1))
    }

    /// The date that a line gives to its section, and what else it says.
    fn date_in(&self, index: usize) -> Option<(NaiveDate, String)> {
        let line = text::head(&self.layout.lines[index].text, LONGEST_TITLE);
        let line = &match self.years[index] {
            Some(year) if pattern!(r"^[0-9]{1,2}月[0-9]{1,2}日$").is_match(line) => {
                format!("{year}年{line}")
            }
            Some(year)
                if pattern!(r"^(?:\p{L}+\.? [0-9]{1,2}[a-z]{0,2}|[0-9]{1,2} \p{L}+)$").is_match(line) =>
            {
                format!("{line} {year}")
            }
            _ => line.to_owned(),
        };
        let date = dates::mentions(line).find(|date| date.or.is_none())?;
        let (before, after) = (&line[..date.span.start], &line[date.span.end..]);
        let rest = format!("{before} {after}");
        let rest = text::one_line(&pattern!(r"^[\s\p{P}|]+|[\s\p{P}|]+$|[\[\]]").replace_all(&rest, ""));
        // In "Keys end on 1 September 2026" the date is an event's.
        let is_set_apart = pattern!(r"(?:^|[-–—(（\[|·:：]|[0-9\]])\s*$").is_match(before);
        let is_date_line = text::weight(&rest) <= BESIDE_DATE && !line.ends_with(['.', '。']);
        let gives_date = if self.is_heading(index) { is_set_apart } else { is_date_line };
        (gives_date && !self.is_margin[index]).then_some((date.day, rest))
    }

    /// The first line of each dated section. A date may stand in the heading, above it or below it.
    fn dated_starts(&self) -> Vec<(usize, NaiveDate)> {
        let dated = (0..self.levels.len()).filter_map(|index| Some((index, self.date_in(index)?.0)));
        let (in_headings, alone): (Vec<_>, Vec<_>) = dated.partition(|&(index, _)| self.is_heading(index));
        if in_headings.len() >= alone.len() {
            return in_headings;
        }
        let has_heading_above = |index: usize| index > 0 && self.is_heading(index - 1);
        let above = alone.iter().filter(|&&(index, _)| has_heading_above(index)).count();
        let below = alone.iter().filter(|&&(index, _)| self.is_heading(index + 1)).count();
        if above == 0 || above < below {
            return alone;
        }
        alone
            .into_iter()
            .filter(|&(index, _)| has_heading_above(index))
            .map(|(index, day)| (index - 1, day))
            .collect()
    }

    fn end_of_last(&self, start: usize) -> usize {
        let level = self.levels[start].unwrap_or(1);
        let ends =
            |&index: &usize| self.is_margin[index] || self.levels[index].is_some_and(|other| other <= level);
        (start + 1..self.levels.len()).find(ends).unwrap_or(self.levels.len())
    }

    /// Each story of a section, with the lines of its text. A title is None where the section has only a date.
    fn stories_in(&self, section: Range<usize>, product: &str) -> Vec<(Option<String>, Range<usize>)> {
        let title = |index: usize| {
            let line = &self.layout.lines[index].text;
            let words = self.date_in(index).map_or_else(|| line.clone(), |(_, rest)| rest);
            let is_version = pattern!(r"(?i)^(?:v|version |release )?[0-9]+\.[0-9]").is_match(&words);
            match words {
                _ if year_of_period(&words).is_some() => None,
                _ if is_version => Some(release_notes::headline(product, &words).trim().to_owned()),
                _ if !words.contains(char::is_alphabetic) || release_notes::is_section_name(&words) => None,
                _ => Some(words).filter(|_| self.is_heading(index)),
            }
        };
        let titled: Vec<(usize, String)> = section
            .clone()
            .filter(|&index| self.is_heading(index) || index == section.start)
            .filter_map(|index| Some((index, title(index)?)))
            .collect();
        let Some(top) = titled.iter().filter_map(|&(index, _)| self.levels[index]).min() else {
            return vec![(
                titled.into_iter().next().map(|(_, version)| version),
                section.start + 1..section.end,
            )];
        };
        let titled: Vec<_> =
            titled.into_iter().filter(|&(index, _)| self.levels[index] == Some(top)).collect();
        let ends = titled.iter().skip(1).map(|&(index, _)| index).chain([section.end]);
        titled.iter().zip(ends).map(|((index, title), end)| (Some(title.clone()), index + 1..end)).collect()
    }

    /// Whether most headlines lead to pages of their own, as on a blog's front page.
    fn lists_other_pages(&self, address: &str) -> bool {
        let Some(base) = link::web_url(address) else { return false };
        let own = link::canonical(address);
        let leads_away = |target: &String| {
            base.join(target)
                .is_ok_and(|url| url.host() == base.host() && link::canonical(url.as_str()) != own)
        };
        let headlines: Vec<_> = (0..self.levels.len()).filter(|&index| self.is_heading(index)).collect();
        let linked = headlines.iter().filter(|&&index| self.layout.lines[index].links.iter().any(leads_away));
        3 * linked.count() > headlines.len()
    }
}
