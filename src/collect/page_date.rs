//! Finds when a page was first published.

use chrono::{Datelike, NaiveDate};
use chrono_tz::Tz;
use scraper::{ElementRef, Html};
use url::Url;

use super::{
    html::{Layout, selector},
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

pub fn find(html: &Html, layout: &Layout, url: Option<&Url>, zone: Tz) -> Option<PageDate> {
    let read = |text: &str| dates::parse(text, zone).filter(|stamp| stamp.day.year() >= 1995);
    let stated =
        in_meta(html, &read).or_else(|| in_linked_data(html, &read)).or_else(|| in_markup(html, &read));
    let stated = stated.or_else(|| in_address(html, url));
    let near_headline = || {
        let headline = layout
            .regions
            .iter()
            .rfind(|region| region.element.name() == "h1")
            .map_or(0, |h1| h1.lines.start);
        let lines: Vec<&str> = layout.lines[headline..].iter().map(|line| line.text.as_str()).collect();
        note::date_in_text(&lines, zone)
    };
    let stamp = stated.or_else(|| in_dated_element(html, &read)).or_else(near_headline)?;
    Some(PageDate { published: stamp.published(zone), day: stamp.day, is_stated: stated.is_some() })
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
            pattern!(r"/(20[0-9]{2})[/-]?([01][0-9])[/-]?([0-3][0-9])(?:[/-]|$)").captures(address)?;
        NaiveDate::from_ymd_opt(found[1].parse().ok()?, found[2].parse().ok()?, found[3].parse().ok()?)
            .map(Stamp::day)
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
        .or_else(|| read(&shown).filter(|_| shown.len() < 200))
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
