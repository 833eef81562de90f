//! Reads the items of a page that lists articles and has no feed.

use std::collections::BTreeMap;

use anyhow::{Result, anyhow};
use chrono::{DateTime, Utc};
use chrono_tz::Tz;
use scraper::{ElementRef, Selector};
use url::Url;

use super::html::{self, selector};
use crate::{
    model::item::{Posting, Selectors},
    text::{self, dates, link, published::Published},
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
            .or_else(|| item.select(selector!("a[href]")).next())?;
        posting(
            anchor,
            words(part(&title).unwrap_or(anchor)),
            date(part(&dated).unwrap_or(item), zone, now),
            url,
        )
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
