//! Reads the items of a page that lists articles and has no feed.

use std::collections::BTreeMap;

use anyhow::{Result, anyhow};
use chrono::{DateTime, Utc};
use chrono_tz::Tz;
use scraper::{ElementRef, Selector};
use url::Url;

pub use super::stories::changelog::is_named_as_changelog;
use super::{
    html::{self, Layout, selector},
    stories::changelog,
};
use crate::{
    model::item::{Posting, Selectors, part_named},
    text::{self, dates, link, published::Published, sentences},
};

const LEAST_ITEMS: usize = 3;
const MOST_ITEMS: usize = 200;

fn words(element: ElementRef) -> String {
    text::one_line(&element.text().take(200).collect::<Vec<_>>().join(" "))
}

fn parents(element: ElementRef) -> impl Iterator<Item = ElementRef> {
    element.ancestors().filter_map(ElementRef::wrap)
}

fn date(element: ElementRef, zone: Tz, now: DateTime<Utc>) -> Option<Published> {
    let machine = element
        .attr("datetime")
        .or_else(|| element.select(selector!("[datetime]")).find_map(|time| time.attr("datetime")));
    let of_text = |text: &str| {
        dates::parse(text, zone)
            .map(|stamp| stamp.published(zone))
            .or_else(|| dates::relative(text, now, zone))
    };
    // A date is a text of its own. One inside a headline or a teaser is about something else.
    machine
        .into_iter()
        .chain(element.text().take(200).filter(|text| text.trim().len() < 45))
        .find_map(of_text)
}

fn posting(anchor: ElementRef, title: String, published: Option<Published>, url: &Url) -> Option<Posting> {
    let link = link::web_url(url.join(anchor.attr("href")?).ok()?.as_str())?.into();
    Some(Posting { link, title: text::shortened(&title, 300), published, ..Posting::default() })
}

/// An item that has no page of its own, so its text is in the list.
fn section(
    item: ElementRef,
    title: String,
    published: Option<Published>,
    link: Option<String>,
    url: &Url,
) -> Option<Posting> {
    let all = html::flattened(&item.html(), Some(url)).ok()?.text;
    let lines: Vec<&str> =
        all.lines().filter(|&line| line != title && sentences::is_statement(line)).collect();
    let link = link.unwrap_or_else(|| changelog::with_anchor(url.as_str(), item.attr("id")));
    let part = part_named(&format!(
        "{title} {}",
        published.map(|date| date.day(Tz::UTC).to_string()).unwrap_or_default()
    ));
    let section = Posting {
        link,
        part,
        title: text::shortened(&title, 300),
        text: lines.join("\n"),
        published,
        ..Posting::default()
    };
    (!lines.is_empty()).then_some(section)
}

/// The dated sections of a page that lists changes. Empty if it has none.
pub fn by_dates(markup: &str, url: &Url, title: &str) -> Result<Vec<Posting>> {
    let html = html::parse(markup)?;
    let mut names = title.split(['|', '–', '—', '·', '｜']).flat_map(|part| part.split(" - ")).map(str::trim);
    let product = names.find(|name| !changelog::is_named_as_changelog(name, "")).map(str::to_owned);
    let product = product.or_else(|| link::site(url.as_str())).unwrap_or_default();
    let layout = Layout::from_html(&html);
    let sections = changelog::entries(&layout, url.as_str(), &product);
    let may_have_rows = sections.is_empty() && is_named_as_changelog(title, url.as_str());
    Ok(if may_have_rows { changelog::dated_rows(&layout, url.as_str()) } else { sections })
}

pub fn by_selectors(
    markup: &str,
    url: &Url,
    selectors: &Selectors,
    zone: Tz,
    now: DateTime<Utc>,
) -> Result<Vec<Posting>> {
    let html = html::parse(markup)?;
    let compiled =
        |css: &String| Selector::parse(css).map_err(|_| anyhow!("\"{css}\" is not a CSS selector"));
    let [title, link, dated] = [&selectors.title, &selectors.link, &selectors.date]
        .map(|css| css.as_ref().map(compiled).transpose());
    let (title, link, dated) = (title?, link?, dated?);
    let one = |item: ElementRef| {
        let part = |selector: &Option<Selector>| item.select(selector.as_ref()?).next();
        let anchor = part(&link)
            .or(item.attr("href").map(|_| item))
            .or_else(|| item.select(selector!("a[href]")).next());
        let heading = part(&title).or(anchor).or_else(|| item.select(selector!("h1, h2, h3, h4")).next())?;
        let published = date(part(&dated).unwrap_or(item), zone, now);
        let is_elsewhere = |found: &Posting| link::canonical(&found.link) != link::canonical(url.as_str());
        match anchor.and_then(|anchor| posting(anchor, words(heading), published, url)) {
            Some(found) if is_elsewhere(&found) => Some(found),
            found => section(item, words(heading), published, found.map(|found| found.link), url),
        }
    };
    let postings: Vec<Posting> =
        html.select(&compiled(&selectors.item)?).take(MOST_ITEMS).filter_map(one).collect();
    Some(postings)
        .filter(|found| !found.is_empty())
        .ok_or_else(|| anyhow!("the selectors match no link; the page's layout may have changed"))
}

/// The largest run of headline links that sit in the same kind of place. Empty if there is none.
pub fn by_layout(markup: &str, url: &Url, zone: Tz, now: DateTime<Utc>) -> Result<Vec<Posting>> {
    let (html, site) = (html::parse(markup)?, link::site(url.as_str()));
    let mut runs = BTreeMap::<Vec<&str>, Vec<Posting>>::new();
    for anchor in html.select(selector!("a[href]")).take(3000) {
        let title = words(anchor.select(selector!("h1, h2, h3, h4")).next().unwrap_or(anchor));
        let place: Vec<&str> = parents(anchor).map(|parent| parent.value().name()).collect();
        if text::weight(&title) < 20 || place.iter().any(|name| matches!(*name, "nav" | "footer" | "aside")) {
            continue;
        }
        let is_alone = |parent: &ElementRef| {
            let mut others = parent
                .select(selector!("a[href]"))
                .take(20)
                .filter(|other| other.attr("href") != anchor.attr("href"));
            others.all(|other| text::weight(&words(other)) < 20)
        };
        let card = parents(anchor).take(4).take_while(is_alone).last().unwrap_or(anchor);
        let found = posting(anchor, title, date(card, zone, now), url)
            .filter(|found| link::site(&found.link) == site);
        let run = runs.entry(place).or_default();
        run.extend(
            found.filter(|found| run.len() < MOST_ITEMS && run.iter().all(|known| known.link != found.link)),
        );
    }
    let worth = |run: &Vec<Posting>| {
        run.iter().map(|posting| 1 + 2 * usize::from(posting.published.is_some())).sum::<usize>()
    };
    Ok(runs.into_values().filter(|run| run.len() >= LEAST_ITEMS).max_by_key(worth).unwrap_or_default())
}
