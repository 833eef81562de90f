//! Reads RSS, Atom and JSON Feed.

use std::cell::LazyCell;

use anyhow::{Context, Result, anyhow};
use chrono::{DateTime, Duration, NaiveTime, Timelike, Utc};
use chrono_tz::Tz;
use feed_rs::model::{Entry, Feed, Link};
use rustc_hash::FxHashSet;
use url::Url;

use super::{
    feed_repair::{self, Prepared},
    html,
    isolate::isolated,
};
use crate::{
    model::item::Posting,
    text::{self, dates, language::Language, link, pattern, published::Published},
};

const MAX_TEXT: usize = 200_000;
const MAX_FEED_TITLE: usize = 120;
/// Enough to tell a feed's language by.
const TITLES_SAMPLED: usize = 10;

/// A feed as it is written.
pub struct Written {
    /// The site that it belongs to.
    pub home: Option<String>,
    pub entries: Vec<(Posting, Extras)>,
}

/// What an entry has beside its posting.
pub struct Extras {
    /// The HTML that its text was taken from.
    pub markup: String,
    pub has_title: bool,
    pub author: Option<String>,
    /// Its other addresses, among which a link blog has its own.
    pub other_links: Vec<String>,
    /// Its sound or video file.
    pub recording: Option<String>,
}

pub fn is_feed(content: &str) -> bool {
    let start = text::head(content.trim_start(), 20_000);
    if start.starts_with('{') {
        return content.contains("jsonfeed.org");
    }
    feed_repair::root(start)
        .is_some_and(|root| !start[..root].contains("<html") || content.contains("</channel>"))
}

/// `zone` stands in where the feed gives a time without one.
pub fn parse(content: &str, base: Option<&Url>, zone: Tz, now: DateTime<Utc>) -> Result<Vec<Posting>> {
    Ok(parse_written(content, base, zone, now)?.entries.into_iter().map(|(posting, _)| posting).collect())
}

pub fn parse_written(content: &str, base: Option<&Url>, zone: Tz, now: DateTime<Utc>) -> Result<Written> {
    let attempt = |text: &str| isolated(|| parse_strictly(text, base, zone, now));
    let feed = if content.trim_start().starts_with('{') {
        attempt(
            &pattern!(r#""version"\s*:\s*"1[.0-9]*""#)
                .replace(content.trim_start(), r#""version": "https://jsonfeed.org/version/1.1""#),
        )?
    } else {
        let Prepared { xml, has_items, has_markup_in_title } = feed_repair::prepared(content, zone)?;
        let is_whole = |feed: &Feed| !(has_markup_in_title || (has_items && feed.entries.is_empty()));
        match attempt(&xml) {
            Ok(feed) if is_whole(&feed) => feed,
            first => {
                let mended =
                    attempt(&feed_repair::well_formed(&xml)).ok().filter(|feed| !feed.entries.is_empty());
                mended.ok_or_else(|| {
                    first
                        .err()
                        .unwrap_or_else(|| anyhow!("the feed's items are in a form that cannot be read"))
                })?
            }
        }
    };
    let on_forum = base.is_some_and(|base| link::is_forum(base.as_str()))
        || feed.links.iter().any(|own| link::is_forum(&own.href));
    let feed_title = feed.title.map(|title| text::shortened(&text::one_line(&title.content), MAX_FEED_TITLE));
    let (mut postings, extras): (Vec<Posting>, Vec<Extras>) =
        feed.entries.into_iter().map(|entry| posting(entry, base, on_forum, zone)).unzip();
    for posting in &mut postings {
        posting.feed_title.clone_from(&feed_title);
    }
    restore_bare_hosts(&mut postings, content);
    drop_invented_times(&mut postings);
    let is_home = |own: &Link| own.rel.as_deref().is_none_or(|rel| rel == "alternate");
    let home = feed.links.into_iter().find(is_home).map(|own| own.href);
    Ok(Written { home, entries: postings.into_iter().zip(extras).collect() })
}

/// feed-rs adds a slash to a bare host, and a link should read as its feed gave it.
fn restore_bare_hosts(postings: &mut [Posting], content: &str) {
    let with_slash = LazyCell::new(|| {
        let found = pattern!(r#"https?://[^/"'<> ]+/["'<\] \r\n]"#).find_iter(content);
        found
            .map(|found| content[found.start()..found.end() - 1].to_lowercase())
            .collect::<FxHashSet<String>>()
    });
    for link in postings.iter_mut().map(|posting| &mut posting.link) {
        if link.ends_with('/') && link.matches('/').count() == 3 && !with_slash.contains(&link.to_lowercase())
        {
            link.pop();
        }
    }
}

fn parse_strictly(content: &str, base: Option<&Url>, zone: Tz, now: DateTime<Utc>) -> Result<Feed> {
    // In a Chinese feed, CST is China's time wherever its reader lives.
    let is_chinese = content.contains("CST") && is_in_chinese(content);
    let timestamp = move |text: &str| {
        let text = &if is_chinese { text.replace("CST", "+0800") } else { text.to_owned() };
        let date = dates::parse(text, zone).map(|stamp| stamp.published(zone));
        date.or_else(|| dates::relative(text, now, zone)).map(as_instant)
    };
    let parser = feed_rs::parser::Builder::new().base_uri(base.map(Url::as_str)).timestamp_parser(timestamp);
    let parsed = parser.id_generator(|_, _, _| String::new()).build().parse(content.as_bytes());
    parsed
        .map_err(|error| anyhow!(text::shortened(&text::one_line(&error.to_string()), 160)))
        .context("the feed is damaged")
}

fn is_in_chinese(xml: &str) -> bool {
    let titles = pattern!(r"<title[^>]*>(?:<!\[CDATA\[)?([^<\]]*)").captures_iter(xml).take(TITLES_SAMPLED);
    Language::detect(&titles.map(|found| found[1].to_owned()).collect::<String>()) == Language::Zh
}

/// feed-rs carries only instants, so one nanosecond past midnight stands for a day without a time.
fn as_instant(date: Published) -> DateTime<Utc> {
    match date {
        Published::At(instant) => instant.with_nanosecond(0).unwrap_or(instant),
        Published::Day(_) => date.earliest(Tz::UTC) + Duration::nanoseconds(1),
    }
}

fn as_published(instant: DateTime<Utc>) -> Published {
    if instant.nanosecond() == 1 { Published::Day(instant.date_naive()) } else { Published::At(instant) }
}

/// A feed that stamps every item at midnight knows only the day.
fn drop_invented_times(postings: &mut [Posting]) {
    let at_midnight = |date: Published| date.earliest(Tz::UTC).time() == NaiveTime::MIN;
    if postings.iter().filter_map(|posting| posting.published).all(at_midnight) {
        for date in postings.iter_mut().filter_map(|posting| posting.published.as_mut()) {
            *date = Published::Day(date.day(Tz::UTC));
        }
    }
}

fn posting(entry: Entry, base: Option<&Url>, on_forum: bool, zone: Tz) -> (Posting, Extras) {
    let carried = |fields: &[&str]| {
        let is_wanted = |scheme: &str| {
            scheme.strip_prefix(feed_repair::CARRIED).is_some_and(|field| fields.contains(&field))
        };
        entry
            .categories
            .iter()
            .find(|category| category.scheme.as_deref().is_some_and(is_wanted))
            .map(|category| category.term.clone())
    };
    let carried_date = |fields| Some(dates::parse(&carried(fields)?, zone)?.published(zone));
    let is_article =
        |link: &&Link| link.target.is_none() && link.rel.as_deref().is_none_or(|rel| rel == "alternate");
    let addresses = entry.links.iter().filter(is_article).map(|link| &link.href).chain([&entry.id]);
    let is_usable =
        |address: &String| link::web_url(address).is_some() || pattern!(r"^/[^/]").is_match(address);
    let link = addresses.map(|address| text::one_line(address)).find(is_usable).unwrap_or_default();
    let own = link::web_url(&link);
    let recording = recording(&entry);
    let described = entry.media.into_iter().find_map(|media| media.description);
    let bodies = [
        entry.content.and_then(|content| content.body),
        entry.summary.or(described).map(|summary| summary.content),
    ];
    let flatten = |markup: &str| {
        html::flattened(text::head(markup, 5 * MAX_TEXT), own.as_ref().or(base)).unwrap_or_default()
    };
    let mut body = String::new();
    let mut links = Vec::new();
    let mut fullest = String::new();
    for markup in bodies.into_iter().flatten() {
        if markup.len() >= body.len()
            && let other = flatten(&markup)
            && other.text.len() >= body.len()
        {
            body = other.text;
            links = other.links;
            fullest = markup;
        }
    }
    // Some feeds escape their text twice.
    let is_escaped = pattern!(r"&(?:#x?[0-9A-Fa-f]+|amp|quot|nbsp);").is_match(&body);
    let body = if is_escaped { flatten(&body.replace('<', "&lt;")).text } else { body };
    let title = entry.title.map(|title| title.content).or_else(|| carried(&["title"])).unwrap_or_default();
    let title =
        if pattern!(r"(?-u)</\w|<br|&#?\w+;").is_match(&title) { flatten(&title).text } else { title };
    let has_title = !title.trim().is_empty();
    let title = if has_title { title } else { text::shortened(body.lines().next().unwrap_or_default(), 120) };
    let others = entry.links.iter().filter(|other| other.target.is_none()).map(|other| &other.href);
    let extras = Extras {
        markup: fullest,
        has_title,
        author: entry.authors.first().and_then(author_name),
        other_links: others
            .chain([&entry.id])
            .filter_map(|other| link::web_url(other))
            .map(String::from)
            .collect(),
        recording,
    };
    let posting = Posting {
        forum: on_forum || entry.links.iter().any(|link| link.target.is_some() && link::is_forum(&link.href)),
        link,
        title: text::shortened(&text::one_line(&title), 500),
        text: text::head(&body, MAX_TEXT).to_owned(),
        links,
        published: entry.published.map(as_published).or_else(|| carried_date(&["issued", "published"])),
        updated: carried_date(&["modified", "updated"]).or(entry.updated.map(as_published)),
        ..Posting::default()
    };
    (posting, extras)
}

fn author_name(author: &feed_rs::model::Person) -> Option<String> {
    author.name.as_deref().map(text::one_line).filter(|name| !name.is_empty())
}

fn recording(entry: &Entry) -> Option<String> {
    let is_recording =
        |media_type: &str| media_type.starts_with("audio/") || media_type.starts_with("video/");
    let files = entry.media.iter().flat_map(|media| &media.content);
    let mut files =
        files.filter(|file| file.content_type.as_ref().is_some_and(|kind| is_recording(kind.as_str())));
    let enclosed = || entry.links.iter().find(|link| link.media_type.as_deref().is_some_and(is_recording));
    let address =
        files.find_map(|file| file.url.clone().map(String::from)).or_else(|| Some(enclosed()?.href.clone()));
    link::web_url(&address?).map(String::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    const ITEM: &str =
        "<item><title>One</title><link>https://a.example/1</link><pubDate>2026-06-08 15:00</pubDate></item>";

    fn read(items: &str) -> Result<Vec<Posting>> {
        let feed = format!("<?xml version='1.0' encoding='gbk'?><rss><channel>{items}</channel></rss>");
        parse(&feed, None, Tz::Asia__Shanghai, DateTime::UNIX_EPOCH)
    }

    #[test]
    fn a_time_without_a_zone_is_the_sources_own() {
        assert_eq!(read(ITEM).unwrap()[0].published.unwrap().to_string(), "2026-06-08T07:00:00+00:00");
    }

    #[test]
    fn what_feed_rs_refuses_or_panics_on_is_mended() {
        for (broken, title) in [
            ("<title>R&D 报告</title><link>https://a.example/?a=1&b=2</link>", "R&D 报告"),
            ("<title>A</title><author>张三（a@example.com）</author>", "A"),
            ("<title>A\u{8}&#0;</title><description>a<br>b < c</description>", "A"),
        ] {
            let postings = read(&format!("<item>{broken}</item>{ITEM}")).unwrap();
            assert_eq!([&postings[0].title, &postings[1].title], [title, "One"]);
        }
    }

    #[test]
    fn an_old_atom_feed_is_not_taken_for_an_empty_one() {
        let feed = "<feed xmlns='http://purl.org/atom/ns#'><entry><title>A</title><issued>2026-06-08</issued></entry></feed>";
        let postings = parse(feed, None, Tz::UTC, DateTime::UNIX_EPOCH).unwrap();
        assert_eq!(postings[0].published.unwrap().to_string(), "2026-06-08");
    }

    #[test]
    fn odd_shapes_of_feed_are_read() {
        let atom = "http://www.w3.org/2005/Atom";
        let entry =
            "<title>One</title><link>https://a.example/1</link><published>2026-06-08T07:00:00Z</published>";
        let prefixed = |xml: &str, prefix: &str| {
            pattern!(r"<(/?)").replace_all(xml, format!("<${{1}}{prefix}:")).into_owned()
        };
        let rss =
            format!("<rss xmlns:r='urn:rss'><channel>{}</channel></rss>", ITEM.replace("15:00", "07:00Z"));
        for feed in [
            format!("<entry xmlns='{atom}'>{entry}</entry>"),
            format!("<feed xmlns='{atom}'><entry>{entry}</entry></feed>"),
            prefixed(&format!("<feed xmlns:a='{atom}'><entry>{entry}</entry></feed>"), "a"),
            prefixed(&rss, "r"),
            rss.replace("pubDate", "atom:published"),
            rss.replace("<link>https://a.example/1</link>", "<link href='https://a.example/1'/>"),
            rss.replace("07:00Z", "15:00 CST")
                .replace("<channel>", "<channel><title>青石科技的每日新闻</title>"),
        ] {
            assert!(is_feed(&feed), "{feed}");
            let posting = parse(&feed, None, Tz::UTC, DateTime::UNIX_EPOCH).unwrap().remove(0);
            let read = format!("{} {} {}", posting.title, posting.link, posting.published.unwrap());
            assert_eq!(read, "One https://a.example/1 2026-06-08T07:00:00+00:00", "{feed}");
        }
    }

    #[test]
    fn a_bad_second_date_does_not_erase_the_first() {
        assert!(
            read(&ITEM.replace("</item>", "<dc:date>soon</dc:date></item>")).unwrap()[0].published.is_some()
        );
    }

    #[test]
    fn c16_midnight_on_every_item_means_no_time() {
        let postings = read(&ITEM.replace("15:00", "00:00 GMT").repeat(2)).unwrap();
        assert_eq!(postings[0].published.unwrap().to_string(), "2026-06-08");
    }

    #[test]
    fn links_that_are_not_web_addresses_are_dropped() {
        for link in
            ["<link>file:///etc/passwd</link>", "<guid isPermaLink='false'>https://a.exa\tmple/1</guid>"]
        {
            assert_eq!(read(&ITEM.replace("<link>https://a.example/1</link>", link)).unwrap()[0].link, "");
        }
    }
}
