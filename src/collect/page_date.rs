//! Finds when a page was first published.

use std::borrow::Cow;

use chrono::{Datelike, NaiveDate};
use chrono_tz::Tz;
use scraper::{ElementRef, Html};
use url::Url;

use super::{
    html::{Layout, Line, selector},
    note,
};
use crate::domain::{
    dates::{self, Stamp},
    pattern, text,
    time::Published,
};

#[derive(Clone, Copy, Debug)]
pub struct PageDate {
    pub published: Published,
    /// The day as the page wrote it, in its own zone.
    pub day: NaiveDate,
    /// The page names it as its publication date, so it may overrule a feed.
    pub is_stated: bool,
}

/// `article` is the line at which the article's text starts.
pub fn find(html: &Html, layout: &Layout, article: usize, url: Option<&Url>, zone: Tz) -> Option<PageDate> {
    let read = |text: &str| dates::parse(text, zone).filter(|stamp| stamp.day.year() >= 1995);
    let in_address = in_address(html, url);
    let stated = in_meta(html, &read)
        .or_else(|| in_linked_data(html, &read))
        .or_else(|| in_markup(html, &read))
        .or(in_address);
    let shown = || in_lines(layout, article, zone);
    let stamp = stated
        .or_else(|| in_dated_element(html, &read))
        .or_else(shown)
        .or_else(|| in_scripts(html, &read))
        .or_else(|| without_year(html, layout, &read))
        .or_else(|| marked_anywhere(html, &read))?;
    // A time in UTC may fall on another day than the one on which the site published.
    let is_utc = stamp.offset.is_some_and(|offset| offset.local_minus_utc() == 0);
    let local = is_utc.then(|| in_address.or_else(shown)).flatten().map(|own| own.day);
    let day = local.filter(|day| (*day - stamp.day).num_days().abs() == 1).unwrap_or(stamp.day);
    Some(PageDate { published: stamp.published(zone), day, is_stated: stated.is_some() })
}

/// The date on a line of its own, or in a byline, that lies closest to the start of the article.
fn in_lines(layout: &Layout, article: usize, zone: Tz) -> Option<Stamp> {
    let dated = |(index, line): (usize, &Line)| {
        let start = with_full_years(text::head(&line.text, 160));
        let date = dates::mentions(&start).find(|date| date.or.is_none() && date.day.year() >= 1995)?;
        let before = &start[..date.span.start];
        let is_labelled =
            pattern!(r"(?i)(publi|posted|veröffentlicht|erstellt|发布|发表|發布|時間|时间|日期)\D{0,16}$")
                .is_match(before);
        let is_byline =
            text::weight(&line.text) < 130 && !line.text.ends_with(['.', '。']) || date.span.start < 24;
        // Above the article lie the site's own clock and menus; below it, comments and teasers.
        let distance = if index <= article { article - index } else { 2 * (index - article) };
        let rank = if is_labelled { distance / 8 } else { distance + 2 * usize::from(line.linked > 30) * 10 };
        ((is_labelled || is_byline) && !note::is_other_date(before))
            .then(|| (rank, dates::with_time(&start, &date, zone)))
    };
    let near = layout.lines.iter().enumerate().skip(article.saturating_sub(60)).take(260);
    near.filter(|(_, line)| line.text.bytes().take(300).any(|byte| byte.is_ascii_digit()))
        .filter_map(dated)
        .min_by_key(|found| found.0)
        .map(|found| found.1)
}

/// Spells out the year of "31.10.23".
fn with_full_years(text: &str) -> Cow<'_, str> {
    pattern!(r"(^|[^0-9.])([0-3]?[0-9]\.[01]?[0-9]\.)([0-3][0-9])($|[^0-9.])")
        .replace_all(text, "$1${2}20$3$4")
}

fn in_scripts(html: &Html, read: Read) -> Option<Stamp> {
    let field = pattern!(
        r#"(?i)(?:publi\w{0,8}|pub_?|creat\w{0,3}_?|post_?)(?:date|time|_?at)\\?["']?\s*[:=]\s*\\?["']?([0-9A-Za-z][^"'\\]{7,34})"#
    );
    html.select(selector!("script"))
        .flat_map(|script| script.text())
        .find_map(|code| field.captures_iter(code).find_map(|found| read(&found[1])))
}

/// A byline that gives only month and day takes its year from a full date of that day in the markup.
fn without_year(html: &Html, layout: &Layout, read: Read) -> Option<Stamp> {
    let byline =
        pattern!(r"(?:发布|发表|發布)\D{0,5}(?:[0-9]{2}-)??([01]?[0-9])[-月]([0-3]?[0-9])(?:\D|$|[0-9]{2}:)");
    let found = layout.lines.iter().take(200).find_map(|line| byline.captures(&line.text))?;
    let day = (found[1].parse().ok()?, found[2].parse().ok()?);
    html.select(selector!("meta[content]"))
        .filter_map(|meta| read(meta.attr("content")?))
        .find(|stamp| (stamp.day.month(), stamp.day.day()) == day)
}

/// Templates put even the article's own date in a column that they call a sidebar.
fn marked_anywhere(html: &Html, read: Read) -> Option<Stamp> {
    html.select(selector!("[itemprop~=datePublished]")).find_map(|element| of_element(element, read))
}

type Read<'a> = &'a dyn Fn(&str) -> Option<Stamp>;

fn in_meta(html: &Html, read: Read) -> Option<Stamp> {
    let published = pattern!(
        r"(?i)(published?|pub|release|creat(ed?|ion)|issued?|post)[_.:-]?(date|time|at|on)|date[_.:-]?(published|created|issued)|^(dc\.|dcterms\.|sailthru\.|citation_)?(date|created|issued)$"
    );
    let dated = html.select(selector!("meta[content]")).filter(|meta| {
        ["property", "name", "itemprop"]
            .iter()
            .any(|key| meta.attr(key).is_some_and(|name| published.is_match(name)))
    });
    let is_explicit = |meta: &ElementRef| meta.value().attrs().any(|(_, value)| value.contains("ublish"));
    dated
        .filter_map(|meta| Some((!is_explicit(&meta), read(meta.attr("content")?)?)))
        .min_by_key(|found| found.0)
        .map(|found| found.1)
}

fn in_linked_data(html: &Html, read: Read) -> Option<Stamp> {
    html.select(selector!("script[type*=json]")).flat_map(|script| script.text()).find_map(|json| {
        pattern!(r#""datePublished"\s*:\s*"([^"]+)""#).captures_iter(json).find_map(|found| read(&found[1]))
    })
}

fn in_markup(html: &Html, read: Read) -> Option<Stamp> {
    let marked = selector!("[itemprop~=datePublished], time[pubdate], time.published, abbr.published");
    html.select(marked).filter(is_about_the_page).find_map(|element| of_element(element, read))
}

fn in_address(html: &Html, url: Option<&Url>) -> Option<Stamp> {
    let own = html.select(selector!("link[rel=canonical], meta[property='og:url']"));
    let mut addresses =
        url.map(Url::path).into_iter().chain(own.filter_map(|tag| tag.attr("href").or(tag.attr("content"))));
    addresses.find_map(|address| {
        let found =
            pattern!(r"/(20[0-9]{2})(?:([01][0-9])([0-3][0-9])|[/-]([01]?[0-9])[/-]([0-3]?[0-9]))(?:[/-]|$)")
                .captures(address)?;
        let parts: Vec<u32> =
            found.iter().skip(1).flatten().filter_map(|part| part.as_str().parse().ok()).collect();
        NaiveDate::from_ymd_opt(parts[0] as i32, parts[1], parts[2]).map(Stamp::day)
    })
}

fn in_dated_element(html: &Html, read: Read) -> Option<Stamp> {
    let dated = selector!(
        "time, [class*=date i], [class*=datum i], [class*=time i], [id*=date i], [id*=time i], [class*=publish i], \
         [class*=posted i], [class*=byline i], [class*=meta i]"
    );
    html.select(dated).take(300).filter(is_about_the_page).find_map(|element| of_element(element, read))
}

fn of_element(element: ElementRef, read: Read) -> Option<Stamp> {
    let by_attribute = ["datetime", "content", "title"].iter().find_map(|name| read(element.attr(name)?));
    let shown = text::one_line(&element.text().take(60).collect::<Vec<_>>().join(" "));
    let before_date = &shown[..dates::mentions(&shown).next().map_or(0, |mention| mention.span.start)];
    by_attribute
        .or_else(|| read(&with_full_years(&shown)).filter(|_| shown.len() < 200))
        .filter(|_| !note::is_other_date(before_date))
}

/// Not a comment's date, a teaser's, or that of the last update.
fn is_about_the_page(element: &ElementRef) -> bool {
    let class = element.attr("class").unwrap_or_default();
    let elsewhere = |parent: ElementRef| {
        let named = |name| {
            parent
                .attr(name)
                .is_some_and(|names| pattern!(r"(?i)^(comment|related|sidebar|footer)").is_match(names))
        };
        matches!(parent.value().name(), "aside" | "nav") || named("class") || named("id")
    };
    (class.contains("publish") || !pattern!(r"(?i)update|modif|current|today").is_match(class))
        && !element.ancestors().filter_map(ElementRef::wrap).any(elsewhere)
}
