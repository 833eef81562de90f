//! Mends the XML that real feeds send and feed-rs refuses.

use std::borrow::Cow;

use anyhow::{Context, Result, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use chrono_tz::Tz;
use regex::Captures;

use super::{
    html::MAX_DEPTH,
    xml_tags::{Tag, tags},
};
use crate::text::{dates, pattern};

/// Where the feed's root element starts.
pub fn root(content: &str) -> Option<usize> {
    let feed = pattern!(r"<(?:(?:[A-Za-z0-9]+:)?(?:rss|feed)|rdf:RDF|RSS)[\s>]").find(content);
    let lone_entry = || pattern!(r"<entry\s[^>]*w3\.org/2005/Atom").find(content);
    feed.or_else(lone_entry).map(|found| found.start())
}

/// Puts tags in lower case, gives a lone entry its feed, or takes the root's namespace prefix off every element that has it.
fn in_usual_shape(xml: Cow<'_, str>) -> Cow<'_, str> {
    if xml.starts_with("<RSS") {
        let lower = |name: &Captures| name[0].to_lowercase().replace("pubdate", "pubDate");
        return pattern!(r"</?[A-Z:]+|\sVERSION=").replace_all(&xml, lower).into_owned().into();
    }
    if xml.starts_with("<entry") {
        return format!("<feed>{xml}</feed>").into();
    }
    match pattern!(r"^<([A-Za-z0-9]+:)(?:rss|feed)[\s>]").captures(&xml) {
        Some(root) => {
            xml.replace(&format!("<{}", &root[1]), "<").replace(&format!("</{}", &root[1]), "</").into()
        }
        None => xml,
    }
}

/// Atom gives a link in `href`, and RSS between the tags. This mends a link that is in the other's form.
fn link_in_own_form(tag: &Tag, text: &str, is_atom: bool) -> Option<String> {
    let value = |name: &str| tag.pairs().find(|&(key, _)| key == name).map(|(_, value)| value);
    let text = text.trim();
    match value("href") {
        None if is_atom && !tag.is_empty && !text.is_empty() => {
            Some(format!("<link href=\"{}\"{}>", text.replace('"', "%22"), tag.attributes))
        }
        Some(href) if !is_atom && tag.is_empty && value("rel").is_none_or(|rel| rel == "alternate") => {
            Some(format!("<link>{href}</link>"))
        }
        _ => None,
    }
}

pub struct Prepared {
    pub xml: String,
    pub has_items: bool,
    /// feed-rs would keep only the text before the markup.
    pub has_markup_in_title: bool,
}

/// Mends what would otherwise be misread in silence. The prolog goes, as the text is UTF-8 by now.
pub fn prepared(content: &str, zone: Tz) -> Result<Prepared> {
    let start = root(content).context("it is not an RSS, Atom or JSON feed")?;
    let xml = in_usual_shape(without_controls(&content[start..]));
    let is_atom = xml.starts_with("<feed");
    let mut done =
        Prepared { xml: String::with_capacity(xml.len() + 64), has_items: false, has_markup_in_title: false };
    let (mut copied, mut depth) = (0, 0_usize);
    for tag in tags(&xml).filter(|tag| !tag.name.is_empty()) {
        let opens = !tag.closes && !tag.is_empty;
        depth = depth.saturating_sub(tag.closes.into())
            + usize::from(opens && !matches!(tag.name, "br" | "p" | "img" | "li"));
        if depth > MAX_DEPTH {
            bail!("the feed nests more than {MAX_DEPTH} elements");
        }
        done.has_items |= is_item(tag.name);
        let (mut replacement, mut end) = (modernised(&tag, is_atom), tag.span.end);
        if !tag.closes
            && (tag.name == "link"
                || (done.has_items && matches!(tag.name, "atom:link" | "a10:link") && !is_atom))
        {
            let text = xml[end..].split('<').next().unwrap_or_default();
            replacement = link_in_own_form(&tag, text, is_atom).or(replacement);
        }
        if opens && matches!(tag.name, "title" | "dc:date") {
            let (text, after) = xml[end..].split_once('<').unwrap_or((&xml[end..], ""));
            if tag.name == "title" {
                done.has_markup_in_title |= after.starts_with(|c: char| c.is_ascii_lowercase())
                    && !pattern!(r#"["']xhtml["']"#).is_match(tag.attributes);
                if let Some(plain) = decoded_title(&tag, text) {
                    (replacement, end) = (Some(format!("<title>{plain}")), end + text.len());
                }
            } else if after.starts_with("/dc:date>") && dates::parse(text, zone).is_none() {
                // An unreadable second date would erase a good first one.
                (replacement, end) = (Some(String::new()), end + text.len() + "</dc:date>".len());
            }
        }
        if let Some(replacement) = replacement {
            done.xml += &xml[std::mem::replace(&mut copied, end)..tag.span.start];
            done.xml += &replacement;
        }
    }
    done.xml += &xml[copied..];
    Ok(done)
}

fn is_item(name: &str) -> bool {
    matches!(name, "item" | "entry")
}

fn without_controls(xml: &str) -> Cow<'_, str> {
    // Without an early exit, this compiles to vector instructions.
    let is_control = |byte: u8| (byte < b' ') & (byte != b'\t') & (byte != b'\n') & (byte != b'\r');
    let has_control = xml.bytes().fold(false, |found, byte| found | is_control(byte));
    if has_control || pattern!(r"&#x?0+;").is_match(xml) {
        return pattern!(r"[\x00-\x08\x0b\x0c\x0e-\x1f]|&#x?0+;").replace_all(xml, "");
    }
    xml.into()
}

/// Elements of RSS that feed-rs drops are passed through it as categories of this scheme.
pub const CARRIED: &str = "urn:briefd:";

/// feed-rs finds no items, and no fault, in a feed with an older or a missing namespace. RSS 0.9 and 1.0
/// become RSS 2.0, and Atom 0.3 becomes Atom 1.0. None if the tag can stay.
fn modernised(tag: &Tag, is_atom: bool) -> Option<String> {
    let renamed = |name: &str, added: &str| match tag.closes {
        true => format!("</{name}>"),
        false => format!(
            "<{name}{added}{}{}>",
            modern_attributes(tag, is_atom),
            if tag.is_empty { "/" } else { "" }
        ),
    };
    Some(match tag.name {
        "feed" => renamed("feed", " xmlns=\"http://www.w3.org/2005/Atom\""),
        "rss" | "rdf:RDF" if tag.closes => "</channel></rss>".to_owned(),
        "rss" | "rdf:RDF" => renamed("rss", " version=\"2.0\"") + "<channel>",
        // Some feeds close their channel before the items.
        "channel" => String::new(),
        "issued" if is_atom => renamed("published", ""),
        "modified" if is_atom => renamed("updated", ""),
        "dcterms:issued" | "dcterms:modified" | "atom:updated" | "atom:published" | "a10:updated"
        | "a10:published" | "dc:title"
            if !is_atom =>
        {
            renamed("category", &format!(" domain=\"{CARRIED}{}\"", tag.name.split_once(':')?.1))
        }
        "entry" | "item" | "title" | "summary" | "content" | "link" | "id" if !tag.attributes.is_empty() => {
            renamed(tag.name, "")
        }
        _ => return None,
    })
}

/// Without a namespace or version of the element's own, and with Atom 0.3's media types as Atom 1.0 names them.
fn modern_attributes(tag: &Tag, is_atom: bool) -> String {
    let mut attributes = tag.attributes.to_owned();
    if (is_atom || tag.name != "link") && (attributes.contains("xmlns") || attributes.contains("version")) {
        attributes =
            pattern!(r#"(?-u:\s(?:xmlns|version)\s*=\s*)["'][^"']*["']"#).replace_all(&attributes, "").into();
    }
    if is_atom
        && tag.name != "link"
        && let Some(kind) = pattern!(r#"(?-u:\stype\s*=\s*)["'][^"']*/[^"']*["']"#).find(&attributes)
    {
        let modern = if kind.as_str().contains("html") { " type=\"html\"" } else { "" };
        attributes.replace_range(kind.range(), modern);
    }
    attributes
}

fn decoded_title(tag: &Tag, text: &str) -> Option<String> {
    if !tag.attributes.contains("base64") && !tag.attributes.contains("octet-stream") {
        return None;
    }
    let bytes = BASE64_STANDARD.decode(text.split_whitespace().collect::<String>()).ok()?;
    Some(escaped(&without_controls(&String::from_utf8_lossy(&bytes)).replace('&', "&amp;")))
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

fn opening_tag(tag: &Tag) -> String {
    let (mut opening, mut seen) = (format!("<{}", tag.name), Vec::new());
    for (key, value) in tag.pairs() {
        if !seen.contains(&key) {
            seen.push(key);
            opening += &format!(" {key}=\"{}\"", escaped(value).replace('"', "&quot;"));
        }
    }
    opening + ">"
}

/// Rewrites any text as balanced XML. An item that is cut off is dropped, and so are the authors, on
/// some of which feed-rs panics.
pub fn well_formed(xml: &str) -> String {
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
    for tag in tags(xml) {
        let Tag { ref span, name, closes, is_empty, .. } = tag;
        mended += &escaped(&xml[std::mem::replace(&mut read, span.end)..span.start]);
        let whole = &xml[span.clone()];
        if name.is_empty() {
            mended += if whole.starts_with("<![") { whole } else { "" };
            continue;
        }
        let same = open.iter().rposition(|&(other, _)| other == name);
        if open.last().is_some_and(|&(inner, _)| holds_markup(inner))
            && !(closes && same.is_some())
            && !is_item(name)
        {
            mended += &escaped(whole);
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
            mended += &opening_tag(&tag);
            if is_empty {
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
