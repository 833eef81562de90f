//! The dates that a page gives to machines: in its metadata, its scripts and its addresses.

use chrono::{Datelike, NaiveDate};
use chrono_tz::Tz;
use scraper::ElementRef;
use url::Url;

use super::{is_plainly_before, read};
use crate::{
    collect::formats::html::Layout,
    text::{dates::Stamp, pattern},
};

pub struct Statements<'a> {
    layout: &'a Layout<'a>,
    /// The name and content of each `<meta>`.
    metas: Vec<(&'a str, &'a str)>,
    addresses: Vec<&'a str>,
    zone: Tz,
}

impl<'a> Statements<'a> {
    pub fn of(layout: &'a Layout<'a>, url: Option<&'a Url>, zone: Tz) -> Self {
        let named = |meta: ElementRef<'a>| {
            ["property", "name", "itemprop"]
                .into_iter()
                .filter_map(move |key| meta.attr(key).zip(meta.attr("content")))
        };
        let metas: Vec<(&str, &str)> = layout.named("meta").flat_map(named).collect();
        let canonical = layout.named("link").filter(|link| link.attr("rel") == Some("canonical"));
        let addresses = (url.map(Url::path).into_iter())
            .chain(canonical.filter_map(|link| link.attr("href")))
            .chain(metas.iter().filter(|(name, _)| *name == "og:url").map(|&(_, address)| address))
            .collect();
        Self { layout, metas, addresses, zone }
    }

    fn meta(&self, name: &regex::Regex) -> impl Iterator<Item = &'a str> {
        self.metas.iter().filter(|(own, _)| name.is_match(own)).map(|&(_, content)| content)
    }

    fn in_meta(&self, name: &regex::Regex) -> Option<Stamp> {
        self.meta(name).find_map(|content| read(content, self.zone))
    }

    fn scripts(&self, is_wanted: fn(&str) -> bool) -> impl Iterator<Item = &'a str> {
        let scripts = self.layout.named("script");
        scripts
            .filter(move |script| is_wanted(script.attr("type").unwrap_or_default()))
            .flat_map(|script| script.text())
    }

    /// What the page calls its date of publication. `marked` is one that it shows under that name.
    ///
    /// Sites that republish a text renew some of these and forget others, so one that is plainly earlier wins.
    pub fn published(&self, marked: Option<Stamp>) -> Option<Stamp> {
        let in_linked_data = self.scripts(|kind| kind.contains("json")).find_map(|json| {
            let mut fields = pattern!(r#""datePublished"\s*:\s*"([^"]+)""#).captures_iter(json);
            fields.find_map(|field| read(&field[1], self.zone))
        });
        let all = [
            self.in_meta(pattern!(r"(?i-u)published_time|original[_.:-]?publi")),
            in_linked_data,
            self.in_meta(pattern!(
                r"(?i-u)(publi[a-z]*|pub|release|upload|issued?|post)[_.:-]?(date|time|at|on)|date[_.:-]?(published|issued)|(^|[.:])(issued|published)$"
            )),
            marked,
            self.day_in_address(),
        ];
        all.into_iter()
            .flatten()
            .reduce(|best, other| if is_plainly_before(other, best) { other } else { best })
    }

    /// A date that the page does not explain, which may be that of its template or of its last change.
    pub fn undescribed(&self) -> Option<Stamp> {
        self.in_meta(pattern!(
            r"(?i-u)creat(ed?|ion)[_.:-]?(date|time|at|on)|date[_.:-]?created|^(dc\.|dcterms\.|sailthru\.|citation_)?(date|created)$"
        ))
    }

    pub fn in_scripts(&self) -> Option<Stamp> {
        let field = pattern!(
            r#"(?i-u:(?:publi[a-z_]{0,8}|pub_?|creat[a-z]{0,3}_?|post_?)(?:date|time|_?at)|\bvar +ct)\\?["']?\s*[:=]\s*\\?["']?([0-9A-Za-z][^"'\\]{7,34})"#
        );
        self.scripts(|_| true)
            .find_map(|code| field.captures_iter(code).find_map(|found| read(&found[1], self.zone)))
    }

    pub fn day_in_address(&self) -> Option<Stamp> {
        self.addresses.iter().copied().find_map(day_in_path)
    }

    /// Blogs file their posts by year and month.
    pub fn month_in_address(&self) -> Option<(i32, u32)> {
        let found = self
            .addresses
            .iter()
            .find_map(|address| pattern!(r"/(20[0-9]{2})[/-]?(0[1-9]|1[0-2])/").captures(address))?;
        Some((found[1].parse().ok()?, found[2].parse().ok()?))
    }

    /// A byline that gives only month and day takes its year from a full date of that day in the markup.
    pub fn with_year(&self, (month, day): (u32, u32)) -> Option<Stamp> {
        let in_metas = self.metas.iter().filter_map(|(_, content)| read(content, self.zone));
        let ids = self.layout.elements.iter().filter_map(|(element, _)| element.attr("id"));
        let in_ids = ids.filter_map(|id| read(pattern!(r"20[0-9]{6}").find(id)?.as_str(), self.zone));
        in_metas.chain(in_ids).find(|stamp| (stamp.day.month(), stamp.day.day()) == (month, day))
    }

    /// As in "(News of 14 January 2020)".
    pub fn in_description(&self) -> Option<Stamp> {
        self.meta(pattern!(r"^(og:)?description$")).find_map(|description| {
            read(&pattern!(r"[(（]([^()（）]{8,40})[)）]\s*$").captures(description)?[1], self.zone)
        })
    }

    /// The picture that heads an article is uploaded with it, or before it.
    pub fn of_picture(&self) -> Option<Stamp> {
        self.meta(pattern!(r"^og:image$")).find_map(day_in_path)
    }
}

fn day_in_path(address: &str) -> Option<Stamp> {
    let year_first = pattern!(
        r"/(20[0-9]{2})(?:[/-]?([01][0-9])/?([0-3][0-9])|[/-]([01]?[0-9])[/-]([0-3]?[0-9]))(?:[/_-]|\.[a-z]|$)"
    );
    let Some(found) = year_first.captures(address) else {
        return read(&pattern!(r"/([0-3][0-9]-[01][0-9]-20[0-9]{2})(?:/|$)").captures(address)?[1], Tz::UTC);
    };
    let parts: Vec<u32> =
        found.iter().skip(1).flatten().filter_map(|part| part.as_str().parse().ok()).collect();
    NaiveDate::from_ymd_opt(parts[0] as i32, parts[1], parts[2]).map(Stamp::day)
}
