//! Weighs the dates that a page shows to its readers. Each gets a cost, from how it is written and how
//! far it lies from the headline, and the cheapest is the page's own.

use std::borrow::Cow;

use chrono::Datelike;
use chrono_tz::Tz;

use super::{
    line_markup::{LineMarkup, describe_lines},
    outline::Outline,
    stamps::{FIRST_YEAR, MonthDay, YearMonth, is_plainly_before},
};
use crate::{
    collect::formats::date_lines::is_other_date,
    text::{
        self,
        dates::{self, Mention, Stamp},
        pattern, word_list,
    },
};

/// The most that a date costs if it is plainly the byline's.
pub const BYLINE: usize = 8;
/// The most that a date costs if it is probably the article's.
pub const NEAR: usize = 24;
/// The most that a date costs if it is better than none.
pub const FAR: usize = 70;

/// Added for a date in a menu, a comment, a teaser or a quotation.
const ELSEWHERE_COST: usize = 40;
/// Added for a date in the headline's own words, which is usually that of an event.
const IN_HEADLINE_COST: usize = 12;
/// Divides the distance of a date that the markup declares to be that of publication.
const DECLARED_DISTANCE_DIVISOR: usize = 3;
/// Divides the cost of a date in the month under which the page is filed, and multiplies any other's.
const FILED_MONTH_FACTOR: usize = 2;

/// Bounds the lines that are searched for a full date.
const MOST_LINES: usize = 3000;
/// Bounds the characters of a line that are searched for a full date.
const SEARCHED_LENGTH: usize = 240;
/// A line with fewer digits holds no full date, and is not searched.
const LEAST_DIGITS: usize = 4;
/// A line of fewer bytes may be the label of a date in the next one.
const LABEL_LINE_BYTES: usize = 30;
/// Only this many bytes before a date can say that it is an update's or an event's.
const LABEL_REACH_BYTES: usize = 40;
/// Bounds the lines, and the characters of each, that are searched for a date without a year.
const MOST_YEARLESS_LINES: usize = 200;
const SEARCHED_YEARLESS_LENGTH: usize = 80;

/// With less [`text::weight`] beside it, a date stands alone in its line.
const ALONE_WEIGHT: usize = 25;
/// With less beside it, a line that is no sentence can be a byline.
const BYLINE_WEIGHT: usize = 110;
/// With less beside it, a label or an element's name is believed wherever in the line the date is.
const LABELLED_BYLINE_WEIGHT: usize = 130;
/// A date that starts within this many bytes opens its line.
const OPENING_BYTES: usize = 24;
/// The same for a date with a label before it.
const LABELLED_OPENING_BYTES: usize = 40;

#[derive(Clone, Copy)]
pub struct Shown {
    pub stamp: Stamp,
    pub cost: usize,
    pub line: usize,
    /// The markup names it as the date of publication.
    pub is_declared: bool,
}

/// The shown date that costs least. `filed_under` is the month in the page's address.
pub fn cheapest(outline: &Outline, filed_under: Option<YearMonth>, zone: Tz) -> Option<Shown> {
    let headline = outline.headline();
    let mut cheapest: Option<Shown> = None;
    for (index, markup) in describe_lines(outline, headline, zone).into_iter().enumerate().take(MOST_LINES) {
        let Some(LineDate { stamp, wording }) = date_in_line(outline, index, markup, zone) else { continue };
        let mut distance = outline.distance_from_byline(index, headline);
        if markup.is_declared {
            distance /= DECLARED_DISTANCE_DIVISOR;
        }
        let mut cost = wording.cost() + distance;
        if markup.is_elsewhere {
            cost += ELSEWHERE_COST;
        }
        if index == headline && !matches!(wording, Wording::Explicit | Wording::InDateElement) {
            cost += IN_HEADLINE_COST;
        }
        match filed_under {
            Some(month) if month.contains(stamp.day) => cost /= FILED_MONTH_FACTOR,
            Some(_) => cost *= FILED_MONTH_FACTOR,
            None => {}
        }
        if cheapest.is_none_or(|so_far| cost < so_far.cost) {
            cheapest = Some(Shown { stamp, cost, line: index, is_declared: markup.is_declared });
        }
    }
    cheapest
}

/// The date of a byline that leaves out the year.
pub fn month_and_day(outline: &Outline) -> Option<MonthDay> {
    // "6-12" or "6月12", after a word for "published" or at the start of the line.
    let byline = pattern!(
        r"(?x) (?: (?:发布|发表|發布) [^0-9]{0,5} (?:[0-9]{2}-)?? | ^[\[(（]? )
        ([01]?[0-9]) [-月] ([0-3]?[0-9]) (?:[^0-9]|$|[0-9]{2}:)"
    );
    let mut lines = outline.layout.lines.iter().take(MOST_YEARLESS_LINES);
    let found = lines.find_map(|line| byline.captures(text::head(&line.text, SEARCHED_YEARLESS_LENGTH)))?;
    Some(MonthDay { month: found[1].parse().ok()?, day: found[2].parse().ok()? })
}

#[derive(Clone, Copy)]
struct LineDate {
    stamp: Stamp,
    wording: Wording,
}

/// How a date is written, from the most like a byline to the least.
#[derive(Clone, Copy, PartialEq)]
enum Wording {
    /// After a label such as "Published", or given to machines in an attribute.
    Explicit,
    InDateElement,
    Alone,
    InShortLine,
    InProse,
}

impl Wording {
    fn cost(self) -> usize {
        match self {
            Self::Explicit => 0,
            Self::InDateElement => 1,
            Self::Alone => 3,
            Self::InShortLine => 8,
            Self::InProse => 20,
        }
    }
}

/// The date of one line: the one in its markup if there is one, or else the one in its text.
fn date_in_line(outline: &Outline, index: usize, markup: LineMarkup, zone: Tz) -> Option<LineDate> {
    let lines = &outline.layout.lines;
    let line = lines.get(index).map_or("", |line| &line.text);
    // A label may have a line of its own, above the date.
    let above = if index > 0 { lines[index - 1].text.as_str() } else { "" };
    let label_above = if above.len() < LABEL_LINE_BYTES { above } else { "" };
    let written = date_in_text(line, label_above, markup, zone);

    let Some(machine_date) = markup.machine_date else { return written };
    if !markup.is_declared && word_list!("shown.words.toml", "update_line").is_match(line) {
        return written;
    }
    // An attribute may have been renewed at an update, while the text still names the first publication.
    if let Some(LineDate { stamp, wording: Wording::Explicit }) = written
        && is_plainly_before(stamp, machine_date)
    {
        return written;
    }
    Some(LineDate { stamp: machine_date, wording: Wording::Explicit })
}

/// The first date in the line that is not said to be of something else.
fn date_in_text(line: &str, label_above: &str, markup: LineMarkup, zone: Tz) -> Option<LineDate> {
    let start = text::head(line, SEARCHED_LENGTH);
    if start.bytes().filter(u8::is_ascii_digit).count() < LEAST_DIGITS {
        return None;
    }
    let start = with_full_years(start);
    let mut read_to = 0;
    for date in dates::mentions(&start) {
        let before = if date.span.start == 0 && !label_above.contains(|c: char| c.is_ascii_digit()) {
            label_above
        } else {
            &start[read_to..date.span.start]
        };
        read_to = date.span.end;
        if date.or.is_some() || date.day.year() < FIRST_YEAR || names_something_else(before) {
            continue;
        }
        let weight_beside = text::weight(line).saturating_sub(text::weight(&start[date.span.clone()]));
        if let Some(wording) = wording(line, &date, before, weight_beside, markup) {
            return Some(LineDate { stamp: dates::with_time(&start, &date, zone), wording });
        }
    }
    None
}

/// Whether the text before a date says that it is an update's, an event's or today's.
fn names_something_else(before: &str) -> bool {
    let near = &before[before.floor_char_boundary(before.len().saturating_sub(LABEL_REACH_BYTES))..];
    is_other_date(near) || word_list!("shown.words.toml", "clock_label").is_match(before)
}

/// How the date is written in its line. None if a date of publication is not written that way.
fn wording(
    line: &str,
    date: &Mention,
    before: &str,
    weight_beside: usize,
    markup: LineMarkup,
) -> Option<Wording> {
    let is_labelled = word_list!("shown.words.toml", "publication_label").is_match(before);
    let fits_byline = weight_beside < LABELLED_BYLINE_WEIGHT;
    let opens_line = date.span.start < OPENING_BYTES;
    let is_sentence = line.ends_with(['.', '。']);
    if is_labelled && (fits_byline || date.span.start < LABELLED_OPENING_BYTES) {
        Some(Wording::Explicit)
    } else if markup.is_update_or_clock && !markup.holds_date {
        None
    } else if markup.holds_date && (fits_byline || opens_line) {
        Some(Wording::InDateElement)
    } else if weight_beside < ALONE_WEIGHT {
        Some(Wording::Alone)
    } else if weight_beside < BYLINE_WEIGHT && !is_sentence {
        Some(Wording::InShortLine)
    } else if opens_line || markup.holds_date {
        Some(Wording::InProse)
    } else {
        None
    }
}

/// Spells out the year of "31.10.23".
fn with_full_years(text: &str) -> Cow<'_, str> {
    pattern!(r"(^|[^0-9.])([0-3]?[0-9]\.[01]?[0-9]\.)([0-3][0-9])($|[^0-9.])")
        .replace_all(text, "$1${2}20$3$4")
}
