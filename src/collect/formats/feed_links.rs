//! Chooses among the feeds that a page names.

use scraper::ElementRef;
use url::{Position, Url};

use super::html::Layout;
use crate::text::{pattern, terms::stemmed};

pub struct NamedFeed {
    pub address: Url,
    /// The page shows one category, tag or author, and the feed is not limited to it.
    pub is_wider: bool,
}

/// The feed of this very page, or else the first one that is not of comments.
pub fn best(layout: &Layout, page: &Url) -> Option<NamedFeed> {
    let mut feeds = Vec::new();
    let mut place = None;
    for link in layout.named("link").filter(is_feed_link).chain(layout.named("a").filter(leads_to_feed)) {
        let Some(address) = link.attr("href").and_then(|href| page.join(href).ok()) else { continue };
        let title = link.attr("title").unwrap_or_default();
        let of_comments =
            pattern!(r"(?i)(?:^|[^a-z-])(?:comments?|kommentare?|commentaires|comentarios)(?:$|[^a-z])|评论");
        let is_own = is_feed_of(page, &address, title);
        // A link in the text may lead to anybody's feed.
        let is_offered = link.value().name() == "link" || (is_own && address.host() == page.host());
        if is_offered
            && !of_comments.is_match(title)
            && !of_comments.is_match(&address[Position::BeforePath..])
        {
            place = place.or(is_own.then_some(feeds.len()));
            feeds.push(address);
        }
    }
    let is_section =
        pattern!(r"/(?:categor(?:y|ies)|tags?|topics?|authors?|sections?|label)/.|[?&](?:cat|tag)=");
    let is_wider = place.is_none() && is_section.is_match(page.as_str());
    feeds.into_iter().nth(place.unwrap_or(0)).map(|address| NamedFeed { address, is_wider })
}

/// Whether the feed's address or title has the last part of the page's: its slug, or its query.
fn is_feed_of(page: &Url, feed: &Url, title: &str) -> bool {
    let is_paging = |part: &&str| matches!(*part, "" | "page" | "index.html") || part.parse::<u32>().is_ok();
    let slug = page.path().rsplit('/').find(|part| !is_paging(part));
    let in_feed = &feed[Position::BeforePath..];
    let has_slug = slug.is_some_and(|slug| in_feed.split(['/', '.', '=', '&', '?']).any(|part| part == slug));
    let is_in_title = slug.is_some_and(|slug| stemmed(title).contains(&stemmed(slug)));
    has_slug || is_in_title || page.query().is_some_and(|query| in_feed.contains(query))
}

fn leads_to_feed(anchor: &ElementRef) -> bool {
    anchor
        .attr("href")
        .is_some_and(|href| pattern!(r"(?:[/.](?:rss|atom|feed)(?:\.xml)?|/index\.xml)/?$").is_match(href))
}

fn is_feed_link(link: &ElementRef) -> bool {
    let media_type = link.attr("type").unwrap_or_default();
    let is_xml_feed = media_type.contains("rss+xml") || media_type.contains("atom+xml");
    media_type.contains("feed+json") || (is_xml_feed && link.attr("rel") == Some("alternate"))
}
