//! Finds when a page was first published.

mod shown;
mod stated;

use std::ops::Range;

use chrono::{Datelike, NaiveDate};
use chrono_tz::Tz;
use url::Url;

use self::stated::Statements;
use super::html::Layout;
use crate::text::{
    dates::{self, Stamp},
    published::Published,
};

#[derive(Clone, Copy, Debug)]
pub struct PageDate {
    pub published: Published,
    /// The day as the page wrote it, in its own zone.
    pub day: NaiveDate,
    /// The page names it as its publication date, so it may overrule a feed.
    pub is_stated: bool,
}

pub struct Outline<'a> {
    pub layout: &'a Layout<'a>,
    pub title: &'a str,
    /// From the article's first line of prose to its last line.
    pub article: Range<usize>,
}

const FIRST_YEAR: i32 = 1995;

fn read(text: &str, zone: Tz) -> Option<Stamp> {
    dates::parse(text, zone).filter(|stamp| stamp.day.year() >= FIRST_YEAR)
}

/// By more than time zones can explain.
fn is_plainly_before(one: Stamp, other: Stamp) -> bool {
    (other.day - one.day).num_days() > 1
}

/// The evidence is taken from the strongest to the weakest.
pub fn find(outline: &Outline, url: Option<&Url>, zone: Tz) -> Option<PageDate> {
    let statements = Statements::of(outline.layout, url, zone);
    let shown = shown::best(outline, statements.month_in_address(), zone);
    let at_least = |cost| shown.filter(|shown| shown.cost <= cost).map(|shown| shown.stamp);
    let marked = shown.filter(|shown| shown.is_marked && shown.cost <= shown::NEAR).map(|shown| shown.stamp);
    let stated = statements.published(marked);
    let stamp = stated
        .or(at_least(shown::BYLINE))
        .or_else(|| statements.undescribed())
        .or(at_least(shown::NEAR))
        .or_else(|| statements.in_scripts())
        .or_else(|| statements.with_year(shown::month_and_day(outline)?))
        .or(at_least(shown::FAR))
        .or_else(|| statements.in_description())
        .or_else(|| statements.of_picture())?;
    // A time in UTC may fall on another day than the one on which the site published.
    let is_utc = stamp.offset.is_some_and(|offset| offset.local_minus_utc() == 0);
    let local = is_utc
        .then(|| statements.day_in_address().or(at_least(shown::NEAR)).or_else(|| statements.in_scripts()));
    let day = local.flatten().map(|own| own.day).filter(|&day| can_be_local_day(stamp, day));
    Some(PageDate {
        published: stamp.published(zone),
        day: day.unwrap_or(stamp.day),
        is_stated: stated.is_some(),
    })
}

/// Some zone that people live in had that day at that instant.
fn can_be_local_day(stamp: Stamp, day: NaiveDate) -> bool {
    let instant = stamp.published(Tz::UTC);
    (instant.day(Tz::Pacific__Honolulu)..=instant.day(Tz::Pacific__Auckland)).contains(&day)
}

#[cfg(test)]
mod tests {
    use crate::collect::formats::page::Page;

    const PROSE: &str = "<p>Heron has opened a tidal power station off the northern coast, which will supply forty thousand homes when the tide is strong.</p>";

    /// `above` and `below` surround the headline, and `after` follows the article.
    fn day([head, above, below, after]: [&str; 4]) -> Option<String> {
        let markup = format!(
            "<html><head><title>Heron opens a station</title>{head}</head><body>{above}<div><h1>Heron opens a station</h1>{below}{PROSE}{PROSE}</div>{after}"
        );
        Page::read(&markup, None, chrono_tz::Tz::UTC).unwrap().date.map(|date| date.day.to_string())
    }

    #[test]
    fn the_first_publication_is_told_from_the_dates_around_it() {
        let published = |at| format!("<meta property='article:published_time' content='{at}'>");
        for parts in [
            [
                "",
                "<div><time>15 June 2026</time></div><ul><li>News<li>Sport<li>Arts<li>Travel</ul>",
                "<p>12 June 2026</p>",
                "",
            ],
            ["", "", "<p>Updated 14 June 2026. Published 12 June 2026</p>", ""],
            ["", "", "<dl><dt>Joined<dd>1 May 2020</dl><p>发布时间：2026年6月12日</p>", ""],
            ["", "", "", "<p>12.06.26</p><div class=comments><time>2026-06-14</time></div>"],
            ["", "", "<time datetime=2026-06-15>Published on 12 June 2026</time>", ""],
            ["<meta name=date content=2026-06-15>", "", "<time itemprop=datePublished>2026-06-12</time>", ""],
            [
                &(published("2026-06-15") + "<link rel=canonical href='https://a.example/2026/6/12/heron'>"),
                "",
                "",
                "",
            ],
            [&published("2026-06-13T02:00:00Z"), "", "<p>June 12, 2026</p>", ""],
            [&published("2026-06-12T23:00:00Z"), "", "<p>June 11, 2026</p>", ""],
            ["", "", "<p id=n20260612>[6月12日 11:30]</p>", ""],
            ["<script>var publishTime = '1781258400';</script>", "", "", ""],
        ] {
            assert_eq!(day(parts).as_deref(), Some("2026-06-12"), "{parts:?}");
        }
    }

    #[test]
    fn an_update_a_clock_or_a_date_in_a_sentence_leaves_the_page_undated() {
        for parts in [
            [
                "<meta property='article:modified_time' content='2026-06-12'>",
                "",
                "<p>Last updated 12 June 2026</p>",
                "",
            ],
            ["", "<div class=today>15 June 2026</div>", "", "<p>It is currently 15 Jun 2026, 09:00</p>"],
            [
                "",
                "",
                "<p>The station, which has been planned for many years, will open on 1 October 2026.</p>",
                "",
            ],
        ] {
            assert_eq!(day(parts), None, "{parts:?}");
        }
    }
}
