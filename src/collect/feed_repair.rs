//! Mends the XML that real feeds send and feed-rs refuses.

use std::borrow::Cow;

use anyhow::{Context, Result, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use chrono_tz::Tz;
use regex::Captures;

use super::html::MAX_DEPTH;
use crate::domain::{dates, pattern};

/// Where the feed's root element starts.
pub fn root(content: &str) -> Option<usize> {
    pattern!(r"<(?:rss|feed|rdf:RDF|atom:feed)[\s>]").find(content).map(|found| found.start())
}

/// Mends what would otherwise be misread in silence. The prolog goes, as the text is UTF-8 by now.
pub fn prepared(content: &str, zone: Tz) -> Result<String> {
    let start = root(content).context("it is not an RSS, Atom or JSON feed")?;
    let xml = pattern!(r"[\x00-\x08\x0b\x0c\x0e-\x1f]|&#x?0+;").replace_all(&content[start..], "");
    let xml = modernised(&with_plain_titles(&xml));
    // An unreadable second date would erase a good first one.
    let xml = pattern!(r"<dc:date>([^<]*)</dc:date>").replace_all(&xml, |date: &Captures| {
        dates::parse(&date[1], zone).map(|_| date[0].to_owned()).unwrap_or_default()
    });
    let mut depth = 0_usize;
    for token in pattern!(r"(?s)<!\[CDATA\[.*?\]\]>|</|/>|<(?:br|p|img|li)[\s>]|<[A-Za-z]").find_iter(&xml) {
        depth = match token.as_str() {
            "</" | "/>" => depth.saturating_sub(1),
            opening => depth + usize::from(opening.len() == 2),
        };
        if depth > MAX_DEPTH {
            bail!("the feed nests more than {MAX_DEPTH} elements");
        }
    }
    Ok(xml.into_owned())
}

/// Elements of RSS that feed-rs drops are passed through it as categories of this scheme.
pub const CARRIED: &str = "urn:briefd:";

/// feed-rs finds no items, and no fault, in a feed with an older or a missing namespace. RSS 0.9 and 1.0
/// become RSS 2.0, and Atom 0.3 becomes Atom 1.0.
fn modernised(xml: &str) -> String {
    let is_atom = xml.starts_with("<feed");
    let tags = pattern!(
        r"(?sx)<!\[CDATA\[.*?\]\]>
        |<(/?)(rss|feed|rdf:RDF|channel|entry|item|issued|modified|title|summary|content|link|id|dcterms:issued|dcterms:modified|(?:atom|a10):updated|dc:title)((?:\s[^<>]*)?)>"
    );
    let modern = tags.replace_all(xml, |found: &Captures| {
        let Some(name) = found.get(2).map(|name| name.as_str()) else { return found[0].to_owned() };
        let own_namespace = pattern!(r#"\s(?:xmlns|version)\s*=\s*["'][^"']*["']"#);
        let attributes = if name == "link" && !is_atom {
            found[3].into()
        } else {
            own_namespace.replace_all(&found[3], "")
        };
        let attributes =
            pattern!(r#"\stype\s*=\s*["']([^"']*/[^"']*)["']"#).replace(&attributes, |kind: &Captures| {
                match &kind[1] {
                    _ if !is_atom || name == "link" => kind[0].to_owned(),
                    kind if kind.contains("html") => " type=\"html\"".to_owned(),
                    _ => String::new(),
                }
            });
        let tag = |name: &str, added: &str| {
            if found[1].is_empty() { format!("<{name}{added}{attributes}>") } else { format!("</{name}>") }
        };
        match (name, name.split_once(':')) {
            ("feed", _) => tag(name, " xmlns=\"http://www.w3.org/2005/Atom\""),
            ("rss" | "rdf:RDF", _) if found[1].is_empty() => tag("rss", " version=\"2.0\"") + "<channel>",
            ("rss" | "rdf:RDF", _) => "</channel></rss>".to_owned(),
            // Some feeds close their channel before the items.
            ("channel", _) => String::new(),
            ("issued", _) if is_atom => tag("published", ""),
            ("modified", _) if is_atom => tag("updated", ""),
            (_, Some((_, field))) if !is_atom => tag("category", &format!(" domain=\"{CARRIED}{field}\"")),
            _ => tag(name, ""),
        }
    });
    modern.into_owned()
}

fn with_plain_titles(xml: &str) -> Cow<'_, str> {
    pattern!(r#"<title\s[^<>]*(?:base64|octet-stream)[^<>]*>([^<]*)"#).replace_all(xml, |title: &Captures| {
        let bytes = BASE64_STANDARD.decode(title[1].split_whitespace().collect::<String>());
        bytes.map_or(title[0].to_owned(), |bytes| {
            format!("<title>{}", escaped(&String::from_utf8_lossy(&bytes).replace('&', "&amp;")))
        })
    })
}

fn escaped(text: &str) -> String {
    let mended =
        pattern!(r"&(?:(amp|lt|gt|quot|apos);)?|<").replace_all(text, |found: &Captures| match &found[0] {
            "<" => "&lt;".to_owned(),
            // Other entities are left for the HTML parser, which knows them all.
            "&" => "&amp;".to_owned(),
            known => known.to_owned(),
        });
    mended.into_owned()
}

fn opening_tag(name: &str, attributes: &str) -> String {
    let mut tag = format!("<{name}");
    let mut seen = Vec::new();
    for found in pattern!(r#"([A-Za-z_][\w:.-]*)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+))"#)
        .captures_iter(attributes)
        .take(50)
    {
        let (_, [key, value]) = found.extract();
        if !seen.contains(&key) {
            seen.push(key);
            tag += &format!(" {key}=\"{}\"", escaped(value).replace('"', "&quot;"));
        }
    }
    tag + ">"
}

/// Rewrites any text as balanced XML. An item that is cut off is dropped, and so are the authors, on
/// some of which feed-rs panics.
pub fn well_formed(xml: &str) -> String {
    let token = pattern!(
        r"(?s)<!\[CDATA\[.*?\]\]>|<!--.*?-->|<\?.*?\?>|<(/?)([A-Za-z_][\w:.-]*)((?:\s[^<>]*?)?)(/?)>"
    );
    let is_item = |name: &str| matches!(name, "item" | "entry");
    let is_person =
        |name: &str| matches!(name, "author" | "dc:creator" | "managingEditor" | "webMaster" | "contributor");
    let holds_markup =
        |name: &str| matches!(name, "title" | "description" | "summary" | "content" | "content:encoded");
    let mut mended = String::with_capacity(xml.len());
    // Each open element, with where it starts in `mended`.
    let mut open: Vec<(&str, usize)> = Vec::new();
    let close_to = |depth: usize, open: &mut Vec<(&str, usize)>, mended: &mut String| {
        for (name, start) in open.drain(depth..).rev() {
            if is_person(name) { mended.truncate(start) } else { *mended += &format!("</{name}>") }
        }
    };
    let mut read = 0;
    for found in token.captures_iter(xml) {
        let whole = found.get_match();
        mended += &escaped(&xml[std::mem::replace(&mut read, whole.end())..whole.start()]);
        let Some(name) = found.get(2).map(|name| name.as_str()) else {
            mended += if whole.as_str().starts_with("<![") { whole.as_str() } else { "" };
            continue;
        };
        let (closes, same) = (!found[1].is_empty(), open.iter().rposition(|&(other, _)| other == name));
        if open.last().is_some_and(|&(inner, _)| holds_markup(inner))
            && !(closes && same.is_some())
            && !is_item(name)
        {
            mended += &escaped(whole.as_str());
            continue;
        }
        if let Some(depth) = same.filter(|_| closes || is_item(name)) {
            close_to(depth, &mut open, &mut mended);
            if open.is_empty() {
                return mended;
            }
        }
        if !closes && open.len() < MAX_DEPTH {
            open.push((name, mended.len()));
            mended += &opening_tag(name, &found[3]);
            if !found[4].is_empty() {
                close_to(open.len() - 1, &mut open, &mut mended);
            }
        }
    }
    if let Some(depth) = open.iter().position(|&(name, _)| is_item(name)) {
        mended.truncate(open[depth].1);
        open.truncate(depth);
    }
    close_to(0, &mut open, &mut mended);
    mended
}
