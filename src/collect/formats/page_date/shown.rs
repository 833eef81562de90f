//! Weighs the dates that a page shows to its readers. Each gets a cost, from how it is written and how
//! far it lies from the headline, and the cheapest is the page's own.

use std::borrow::Cow;

use chrono::Datelike;
use chrono_tz::Tz;
use scraper::ElementRef;

use super::{FIRST_YEAR, Outline, is_plainly_before, read};
use crate::{
    collect::formats::note::is_other_date,
    text::{
        self,
        dates::{self, Stamp},
        pattern,
    },
};

/// The most that a date costs if it is plainly the byline's, probably the article's, or better than none.
pub const BYLINE: usize = 8;
pub const NEAR: usize = 24;
pub const FAR: usize = 70;
/// For a date in a menu, a comment, a teaser or a quotation.
const ELSEWHERE: usize = 40;
const MOST_LINES: usize = 3000;

#[derive(Clone, Copy)]
pub struct Shown {
    pub stamp: Stamp,
    pub cost: usize,
    /// The markup names it as the date of publication.
    pub is_marked: bool,
}

/// What the markup says about one line.
#[derive(Clone, Copy, Default)]
struct Setting {
    is_elsewhere: bool,
    holds_date: bool,
    is_marked: bool,
    /// An update's time, or the site's own clock.
    is_other: bool,
    /// From an attribute, which is more exact than the text.
    machine: Option<Stamp>,
}

fn names<'a>(element: &ElementRef<'a>) -> impl Iterator<Item = &'a str> {
    let attributes = element.value().attrs();
    attributes
        .filter(|(key, _)| matches!(*key, "class" | "id" | "itemprop" | "property"))
        .map(|(_, names)| names)
}

/// The heading that repeats the page's title and lies closest to the article.
fn headline(outline: &Outline) -> usize {
    let (layout, title) = (outline.layout, text::letters(text::head(outline.title, 300)));
    let headings = layout.elements.iter().filter_map(|(element, line)| {
        let level = ["h1", "h2", "h3"].iter().position(|name| *name == element.value().name())?;
        let words = text::letters(text::head(&layout.lines.get(*line)?.text, 300));
        let repeats = words.len() * 3 > title.len() && (title.contains(&words) || words.contains(&title));
        let distance =
            line.abs_diff(outline.article.start) * if *line > outline.article.start { 4 } else { 1 };
        (repeats || (level == 0 && (distance < 60 || *line < outline.article.start)))
            .then_some((!repeats, distance, *line))
    });
    headings.min().map_or(outline.article.start, |(.., line)| line)
}

fn settings(outline: &Outline, headline: usize, zone: Tz) -> Vec<Setting> {
    let layout = outline.layout;
    let mut settings = vec![Setting::default(); layout.lines.len() + 1];
    for region in layout
        .regions
        .iter()
        .filter(|region| !region.lines.contains(&headline) && !region.lines.contains(&outline.article.start))
    {
        let aside = pattern!(r"(?i-u)(^| )(comment|related|sidebar|teaser|recommend|widget|twitter)");
        if matches!(region.element.name(), "aside" | "nav" | "blockquote" | "figcaption")
            || ["class", "id"]
                .iter()
                .any(|key| region.element.attr(key).is_some_and(|names| aside.is_match(names)))
        {
            settings[region.lines.clone()].iter_mut().for_each(|setting| setting.is_elsewhere = true);
        }
    }
    for (element, line) in &layout.elements {
        let tag = element.value().name();
        if tag == "script" {
            // A short script in the text writes its date there.
            let code = element.text().next().filter(|code| code.len() < 80 && *line > 0);
            settings[*line].machine = settings[*line].machine.or(code.and_then(|code| read(code, zone)));
            continue;
        }
        let is_named = |name: &regex::Regex| names(element).any(|names| name.is_match(names));
        let holds_date = tag.ends_with("time")
            || is_named(pattern!(r"(?i-u)date|datum|time|publi|posted|created|byline|meta|today"));
        if !holds_date || matches!(tag, "html" | "body" | "meta" | "link") {
            continue;
        }
        let setting = &mut settings[*line];
        let is_marked = is_named(pattern!(r"datePublished"))
            || element.attr("pubdate").is_some()
            || (matches!(tag, "time" | "abbr") && is_named(pattern!(r"(^| )published( |$)")));
        if !is_marked
            && is_named(pattern!(r"(?i-u)update|modif|changed|current|today"))
            && !is_named(pattern!(r"publish|entry-date"))
        {
            setting.is_other = true;
            continue;
        }
        let machine =
            ["datetime", "content", "title"].iter().find_map(|name| read(element.attr(name)?, zone));
        if is_marked && !setting.is_marked {
            setting.machine = machine.or(setting.machine);
        }
        setting.machine = setting.machine.or(machine);
        setting.holds_date = true;
        setting.is_marked |= is_marked;
    }
    settings
}

/// Above the headline lie the site's clock and menus. A byline follows it, or closes the article.
fn distance(line: usize, headline: usize, outline: &Outline) -> usize {
    let (start, end) = (outline.article.start.max(headline), outline.article.end.max(headline));
    let from_head = match line {
        _ if line < headline => (headline - line).min(12 + (headline - line) / 2),
        _ if line <= start => ((line - headline) / 3).min(1 + start - line),
        _ => 1 + line - start,
    };
    from_head.min(8 + line.abs_diff(end))
}

/// The first date in the line that is not said to be of something else, and what its wording costs.
fn in_text(line: &str, above: &str, setting: Setting, zone: Tz) -> Option<(Stamp, usize)> {
    let start = text::head(line, 240);
    if start.bytes().filter(u8::is_ascii_digit).count() < 4 {
        return None;
    }
    let (start, mut read_to) = (with_full_years(start), 0);
    dates::mentions(&start).find_map(|date| {
        let before = &start[std::mem::replace(&mut read_to, date.span.end)..date.span.start];
        let before = if date.span.start == 0 && !above.contains(|c: char| c.is_ascii_digit()) { above } else { before };
        let label = pattern!(
            r"(?i)(publi|posted|created|veröffentlicht|erstellt|erschienen|verfasst|geschrieben|datum|发布|发表|發布|發表|時間|时间|日期)[^0-9]{0,16}$"
        );
        let clock = pattern!(r"(?i)(current time|it is currently|today is|aktuelle zeit|es ist jetzt|heute ist|现在是|今天是|当前时间|引用|retrieved|accessed|abgerufen|joined|registriert| bis)[^0-9]{0,16}$");
        let near = &before[before.floor_char_boundary(before.len().saturating_sub(40))..];
        if date.or.is_some() || date.day.year() < FIRST_YEAR || is_other_date(near) || clock.is_match(before) {
            return None;
        }
        let rest = text::weight(line).saturating_sub(text::weight(&start[date.span.clone()]));
        let is_sentence = line.ends_with(['.', '。']);
        let cost = match () {
            () if label.is_match(before) && (rest < 130 || date.span.start < 40) => 0,
            () if setting.is_other && !setting.holds_date => return None,
            () if setting.holds_date && (rest < 130 || date.span.start < 24) => 1,
            () if rest < 25 => 3,
            () if rest < 110 && !is_sentence => 8,
            () if date.span.start < 24 || setting.holds_date => 20,
            () => return None,
        };
        Some((dates::with_time(&start, &date, zone), cost))
    })
}

/// `month` is the one under which the site files the page.
pub fn best(outline: &Outline, month: Option<(i32, u32)>, zone: Tz) -> Option<Shown> {
    let (lines, headline) = (&outline.layout.lines, headline(outline));
    let weigh = |(index, setting): (usize, Setting)| {
        let line = lines.get(index).map_or("", |line| &line.text);
        // A label may have a line of its own, above the date.
        let above = index.checked_sub(1).map(|above| &*lines[above].text).filter(|above| above.len() < 30);
        let written = in_text(line, above.unwrap_or_default(), setting, zone);
        let is_of_update = || {
            !setting.is_marked
                && pattern!(r"(?i)^[^0-9]{0,12}(updat|modif|edited|aktualis|geändert|更新|修改)")
                    .is_match(line)
        };
        let (stamp, wording) = match (setting.machine.filter(|_| !is_of_update()), written) {
            (Some(machine), Some((own, 0))) if is_plainly_before(own, machine) => (own, 0),
            (Some(machine), _) => (machine, 0),
            (None, written) => written?,
        };
        let place = distance(index, headline, outline) / if setting.is_marked { 3 } else { 1 };
        let cost = wording
            + place
            + ELSEWHERE * usize::from(setting.is_elsewhere)
            + 12 * usize::from(index == headline && wording > 1);
        let cost = match month.map(|month| month == (stamp.day.year(), stamp.day.month())) {
            Some(true) => cost / 2,
            Some(false) => cost * 2,
            None => cost,
        };
        Some(Shown { stamp, cost, is_marked: setting.is_marked })
    };
    let settings = settings(outline, headline, zone).into_iter().enumerate();
    settings.take(MOST_LINES).filter_map(weigh).min_by_key(|shown| shown.cost)
}

/// From a byline that leaves out the year.
pub fn month_and_day(outline: &Outline) -> Option<(u32, u32)> {
    let byline = pattern!(
        r"(?:(?:发布|发表|發布)[^0-9]{0,5}(?:[0-9]{2}-)??|^[\[(（]?)([01]?[0-9])[-月]([0-3]?[0-9])(?:[^0-9]|$|[0-9]{2}:)"
    );
    let found =
        outline.layout.lines.iter().take(200).find_map(|line| byline.captures(text::head(&line.text, 80)))?;
    Some((found[1].parse().ok()?, found[2].parse().ok()?))
}

/// Spells out the year of "31.10.23".
fn with_full_years(text: &str) -> Cow<'_, str> {
    pattern!(r"(^|[^0-9.])([0-3]?[0-9]\.[01]?[0-9]\.)([0-3][0-9])($|[^0-9.])")
        .replace_all(text, "$1${2}20$3$4")
}
