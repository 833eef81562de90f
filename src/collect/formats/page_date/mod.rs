//! Finds when a page was first published.

mod line_markup;
mod outline;
mod shown;
mod stamps;
mod stated;

use chrono::NaiveDate;
use chrono_tz::Tz;
use url::Url;

pub use self::outline::Outline;
use self::stated::Statements;
use crate::text::{dates::Stamp, pattern, published::Published};

#[derive(Clone, Copy, Debug)]
pub struct PageDate {
    pub published: Published,
    /// The day as the page wrote it, in its own zone.
    pub day: NaiveDate,
    /// The page names it as its publication date, so it may overrule a feed.
    pub is_stated: bool,
    /// The page shows it to its readers, right by the headline.
    pub is_byline: bool,
}

/// Finds the page's date, trying the evidence from the strongest to the weakest.
pub fn find(outline: &Outline, url: Option<&Url>, zone: Tz) -> Option<PageDate> {
    let statements = Statements::gather(outline.layout, url, zone);
    let shown = shown::cheapest(outline, statements.month_in_address(), zone);
    let shown_within = |cost| shown.filter(|shown| shown.cost <= cost).map(|shown| shown.stamp);
    let is_declared = shown.is_some_and(|shown| shown.is_declared);
    let declared = if is_declared { shown_within(shown::NEAR) } else { None };
    let stated = statements.published(declared);
    let stamp = stated
        .or(shown_within(shown::BYLINE))
        .or_else(|| statements.undescribed())
        .or(shown_within(shown::NEAR))
        .or_else(|| statements.in_scripts())
        .or_else(|| statements.with_year(shown::month_and_day(outline)?))
        .or(shown_within(shown::FAR))
        .or_else(|| statements.in_description())
        .or_else(|| statements.in_picture_address())?;

    // A time in UTC may fall on another day than the one on which the site published.
    let mut day = stamp.day;
    if stamp.offset.is_some_and(|offset| offset.local_minus_utc() == 0) {
        let local =
            statements.day_in_address().or(shown_within(shown::NEAR)).or_else(|| statements.in_scripts());
        if let Some(local) = local
            && can_be_local_day(stamp, local.day)
        {
            day = local.day;
        }
    }
    let is_byline = shown_within(shown::BYLINE) == Some(stamp)
        && shown
            .is_some_and(|shown| heads_article(shown.line, outline) || signs_article(shown.line, outline));
    Some(PageDate { published: stamp.published(zone), day, is_stated: stated.is_some(), is_byline })
}

/// Whether more of the article's prose follows the line than precedes it. A date below is as often a comment's.
fn heads_article(line: usize, outline: &Outline) -> bool {
    let prose = |is_wanted: &dyn Fn(&usize) -> bool| -> usize {
        let lines = outline.article.clone().filter(is_wanted).map(|index| &outline.layout.lines[index].text);
        lines.filter(|line| line.ends_with(['.', '。'])).map(String::len).sum()
    };
    prose(&|&index| index > line) > prose(&|&index| index < line)
}

/// Whether the line says, below the article, when that very article was published.
fn signs_article(line: usize, outline: &Outline) -> bool {
    let signature =
        pattern!(r"(?i)^this (?:entry|post|article|story) was (?:first |originally )?(?:posted|published)");
    outline.layout.lines.get(line).is_some_and(|line| signature.is_match(&line.text))
}

/// Whether some zone that people live in had that day at that instant.
fn can_be_local_day(stamp: Stamp, day: NaiveDate) -> bool {
    let instant = stamp.published(Tz::UTC);
    (instant.day(Tz::Pacific__Honolulu)..=instant.day(Tz::Pacific__Auckland)).contains(&day)
}
