//! What must hold for any bytes at all. The tests below feed these with damaged samples, and `fuzz/` with
//! whatever libFuzzer finds.

use chrono::{DateTime, Datelike, Utc};
use chrono_tz::Tz;
use url::Url;

use super::{
    aggregators, calendar, changelog_file, eml, feed_repair, feed_stories, listing, note, outlines,
    page::Page, xml_tags::tags,
};
use crate::{
    model::item::Posting,
    text::{self, charset, dates, link, published::Published},
};

const ZONE: Tz = Tz::Asia__Shanghai;

fn now() -> DateTime<Utc> {
    "2026-06-15T09:00:00Z".parse().unwrap()
}

fn site(host: &str) -> Url {
    Url::parse(&format!("https://{host}/news/")).unwrap()
}

fn assert_sound(posting: &Posting) {
    assert_eq!(posting.title, text::one_line(&posting.title));
    assert_eq!(posting.text, text::printable(&posting.text));
    assert!(posting.links.iter().all(|link| link::web_url(link).is_some()), "{:?}", posting.links);
    assert!(
        posting.link.is_empty() || posting.link.starts_with('/') || Url::parse(&posting.link).is_ok(),
        "{}",
        posting.link
    );
    posting.published.into_iter().chain(posting.updated).for_each(assert_sound_date);
}

/// It is stored as text, and must come back the same.
fn assert_sound_date(date: Published) {
    assert!((1900..=2200).contains(&date.day(ZONE).year()), "{date}");
    let stored: Published = date.to_string().parse().unwrap();
    assert_eq!(stored.earliest(ZONE).timestamp(), date.earliest(ZONE).timestamp());
}

pub fn of_feed(bytes: &[u8]) {
    let content = charset::decode(bytes, None);
    let mut postings =
        feed_stories::read(&content, Some(&site("harbour.example")), ZONE, now()).unwrap_or_default();
    for host in ["arxiv.org", "reddit.com"] {
        postings.iter().for_each(assert_sound);
        aggregators::drop_listing_dates(&mut postings, &site(host));
    }
    let mended = feed_repair::well_formed(&content);
    let mut open = Vec::new();
    for tag in tags(&mended).filter(|tag| !tag.name.is_empty()) {
        if tag.closes { assert_eq!(open.pop(), Some(tag.name), "{mended}") } else { open.push(tag.name) }
    }
    assert!(open.is_empty(), "{mended}");
}

pub fn of_page(bytes: &[u8]) {
    let (markup, url) = (charset::decode(bytes, None), site("harbour.example"));
    Page::read(&markup, Some(&url), ZONE)
        .into_iter()
        .for_each(|page| assert_sound(&page.into_posting(String::new())));
    for posting in listing::by_layout(&markup, &url, ZONE, now()).unwrap_or_default() {
        assert_sound(&posting);
        assert_eq!(link::site(&posting.link).as_deref(), Some("harbour.example"));
    }
}

pub fn of_note(bytes: &[u8]) {
    let content = charset::decode(bytes, None);
    for note in
        [note::read, note::read_plain, note::read_printed].map(|read| read(&content, String::new(), ZONE))
    {
        assert_sound(&note.posting);
        assert!(note.problem.is_none() || note.posting.published.is_none());
    }
}

pub fn of_dates(bytes: &[u8]) {
    let content = String::from_utf8_lossy(bytes);
    dates::parse(&content, ZONE).map(|stamp| stamp.published(ZONE)).into_iter().for_each(assert_sound_date);
    assert!(dates::relative(&content, now(), ZONE).is_none_or(|date| date.earliest(ZONE) <= now()));
    let mut read_to = 0;
    for mention in dates::mentions(&content) {
        assert!(read_to <= mention.span.start);
        read_to = mention.span.end;
        assert!(content[mention.span.clone()].contains(&mention.day.year().to_string()));
        assert_sound_date(dates::with_time(&content, &mention, ZONE).published(ZONE));
    }
}

pub fn of_changelog(bytes: &[u8]) {
    let (content, url) = (charset::decode(bytes, None), site("harbour.example"));
    let from_markdown = changelog_file::read(&content, "https://harbour.example/tide/CHANGELOG.md");
    let from_page = listing::by_dates(&content, &url, "Changelog | Tide");
    for entry in from_markdown.into_iter().chain(from_page).flatten() {
        assert_sound(&entry);
        assert!(entry.published.is_some() && !entry.text.is_empty() && !entry.part.is_empty());
    }
}

pub fn of_calendar(bytes: &[u8]) {
    let events = calendar::read(&charset::decode(bytes, None), "file:///a.ics", ZONE, now());
    events.iter().flatten().for_each(assert_sound);
}

pub fn of_eml(bytes: &[u8]) {
    for story in eml::read(bytes, String::new(), ZONE).unwrap_or_default() {
        assert_sound(&story);
        // The subscriber's key in the sample.
        assert!(!story.link.contains("?s=") && story.links.is_empty(), "{}", story.link);
    }
}

pub fn of_opml(bytes: &[u8]) {
    for listed in outlines::read(&charset::decode(bytes, None)).unwrap_or_default() {
        assert_eq!(listed.name, text::one_line(&listed.name));
        assert!(!listed.address.is_empty());
    }
}

#[cfg(test)]
mod tests {
    use chrono::FixedOffset;
    use fastrand::Rng;

    use super::*;
    use crate::collect::formats::feed;

    const FEED: &str = include_str!("../../../tests/samples/feed.xml");

    fn holds_under_damage(property: fn(&[u8]), sample: &str) {
        let pieces: Vec<&str> = include_str!("../../../tests/samples/pieces.txt").lines().collect();
        let mut random = Rng::with_seed(7);
        for _ in 0..300 {
            let mut bytes = sample.as_bytes().to_vec();
            for _ in 0..random.usize(1..5) {
                let start = random.usize(..=bytes.len());
                let end = bytes.len().min(start + random.usize(..30) * random.usize(..2));
                let stray = [random.u8(..)];
                let piece =
                    if random.u8(..4) == 0 { &stray } else { random.choice(&pieces).unwrap().as_bytes() };
                bytes.splice(start..end, piece.iter().copied());
            }
            property(&bytes);
        }
    }

    macro_rules! damaged {
        ($($property:ident: $sample:literal),*) => {$(
            #[test]
            fn $property() {
                holds_under_damage(super::$property, include_str!(concat!("../../../tests/samples/", $sample)));
            }
        )*};
    }

    damaged!(of_feed: "feed.xml", of_page: "page.html", of_note: "note.md", of_dates: "dates.txt",
             of_calendar: "calendar.ics", of_eml: "letter.eml", of_opml: "feeds.opml", of_changelog: "changelog.md");

    #[test]
    fn of_a_feed_with_every_kind_of_entry() {
        holds_under_damage(super::of_feed, include_str!("../../../tests/samples/kinds.xml"));
    }

    #[test]
    fn damage_to_one_items_text_costs_no_link_or_date() {
        let read = |xml: &str| {
            let postings = feed::parse(xml, None, ZONE, now()).unwrap();
            postings.into_iter().map(|posting| (posting.link, posting.published)).collect::<Vec<_>>()
        };
        let mut random = Rng::with_seed(11);
        let places: Vec<usize> = FEED.match_indices(['苍', '潮', '电']).map(|(at, _)| at).collect();
        for _ in 0..200 {
            let pieces = [
                "&",
                "<",
                ">",
                "<br>",
                "<b>",
                "</p>",
                "&nbsp;",
                "&#0;",
                "\u{8}",
                "a < b",
                "\"",
                "&#x110000;",
            ];
            let damage: String = (0..3).filter_map(|_| random.choice(pieces)).collect();
            let mut damaged = FEED.to_owned();
            damaged.insert_str(*random.choice(&places).unwrap(), &damage);
            assert_eq!(read(&damaged), read(FEED), "{damaged}");
        }
    }

    #[test]
    fn any_instant_comes_back_from_any_spelling() {
        let mut random = Rng::with_seed(13);
        for _ in 0..2000 {
            let instant = DateTime::from_timestamp(60 * random.i64(15_000_000..40_000_000), 0).unwrap();
            let local = instant.with_timezone(&FixedOffset::east_opt(900 * random.i32(-44..52)).unwrap());
            let spellings = [
                "%Y-%m-%dT%H:%M:%S%:z",
                "%a, %d %b %Y %H:%M:%S %z",
                "%Y/%-m/%-d %H:%M %z",
                "%Y年%-m月%-d日 %H时%M分 GMT%:z",
                "%A, %B %-d, %Y at %-I:%M %p UTC%z",
                "%d.%m.%Y, %H:%M %:z",
                "%Y%m%dT%H%M%S%z",
            ];
            let written = local.format(random.choice(spellings).unwrap()).to_string();
            let read = dates::parse(&written, ZONE).map(|stamp| stamp.published(ZONE));
            assert_eq!(read, Some(Published::At(instant)), "{written}");
        }
    }
}
