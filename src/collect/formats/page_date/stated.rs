//! The dates that a page gives to machines: in its metadata, its scripts and its addresses.

use chrono::NaiveDate;
use chrono_tz::Tz;
use regex::Regex;
use scraper::ElementRef;
use url::Url;

use super::stamps::{MonthDay, YearMonth, is_plainly_before, read_stamp};
use crate::{
    collect::formats::html::Layout,
    text::{dates::Stamp, pattern, word_list},
};

pub struct Statements<'a> {
    layout: &'a Layout<'a>,
    metas: Vec<Meta<'a>>,
    /// The address that the page came from, and those that it gives as its own.
    addresses: Vec<&'a str>,
    zone: Tz,
}

/// A `<meta>` element, under one of its names.
struct Meta<'a> {
    name: &'a str,
    content: &'a str,
}

impl<'a> Statements<'a> {
    pub fn gather(layout: &'a Layout<'a>, url: Option<&'a Url>, zone: Tz) -> Self {
        let mut metas = Vec::new();
        for element in layout.named("meta") {
            let Some(content) = element.attr("content") else { continue };
            for key in ["property", "name", "itemprop"] {
                if let Some(name) = element.attr(key) {
                    metas.push(Meta { name, content });
                }
            }
        }
        let mut addresses = Vec::new();
        if let Some(url) = url {
            addresses.push(url.path());
        }
        let canonical = layout.named("link").filter(|link| link.attr("rel") == Some("canonical"));
        addresses.extend(canonical.filter_map(|link| link.attr("href")));
        addresses.extend(metas.iter().filter(|meta| meta.name == "og:url").map(|meta| meta.content));
        Self { layout, metas, addresses, zone }
    }

    /// What the page calls its date of publication. `declared` is one that it shows under that name.
    ///
    /// Sites that republish a text renew some of these and forget others, so one that is plainly earlier
    /// wins.
    pub fn published(&self, declared: Option<Stamp>) -> Option<Stamp> {
        let most_trusted_first = [
            self.in_meta(word_list!("stated.words.toml", "first_publication")),
            self.in_linked_data(),
            self.in_meta(word_list!("stated.words.toml", "publication")),
            declared,
            self.day_in_address(),
        ];
        let found = most_trusted_first.into_iter().flatten();
        found.reduce(|best, other| if is_plainly_before(other, best) { other } else { best })
    }

    /// A date that the page does not explain, which may be that of its template or of its last change.
    pub fn undescribed(&self) -> Option<Stamp> {
        self.in_meta(word_list!("stated.words.toml", "undescribed"))
    }

    /// A date that a script assigns to a name such as `publishTime`.
    pub fn in_scripts(&self) -> Option<Stamp> {
        let assignment = pattern!(
            r#"(?x)
            (?i-u: (?:publi[a-z_]{0,8}|pub_?|creat[a-z]{0,3}_?|post_?) (?:date|time|_?at) | \bvar\ +ct )
            \\?["']? \s*[:=]\s* \\?["']? ([0-9A-Za-z][^"'\\]{7,34})"#
        );
        self.layout.named("script").find_map(|script| self.in_script(script, assignment))
    }

    pub fn day_in_address(&self) -> Option<Stamp> {
        self.addresses.iter().copied().find_map(day_in_path)
    }

    /// The month in an address such as `/2026/06/title`, under which a blog files its posts.
    pub fn month_in_address(&self) -> Option<YearMonth> {
        let year_and_month = pattern!(r"/(20[0-9]{2})[/-]?(0[1-9]|1[0-2])/");
        let found = self.addresses.iter().find_map(|address| year_and_month.captures(address))?;
        Some(YearMonth { year: found[1].parse().ok()?, month: found[2].parse().ok()? })
    }

    /// Completes a byline that gives only month and day, from a full date of that day in the markup.
    pub fn with_year(&self, byline: MonthDay) -> Option<Stamp> {
        let eight_digit_date = pattern!(r"20[0-9]{6}");
        let in_metas = self.metas.iter().filter_map(|meta| read_stamp(meta.content, self.zone));
        let ids = self.layout.elements.iter().filter_map(|placed| placed.element.attr("id"));
        let in_ids = ids.filter_map(|id| read_stamp(eight_digit_date.find(id)?.as_str(), self.zone));
        in_metas.chain(in_ids).find(|stamp| byline.matches(stamp.day))
    }

    /// A date in brackets that ends the description, as in "(News of 14 January 2020)".
    pub fn in_description(&self) -> Option<Stamp> {
        let closing_brackets = pattern!(r"[(（]([^()（）]{8,40})[)）]\s*$");
        self.metas
            .iter()
            .filter(|meta| matches!(meta.name, "description" | "og:description"))
            .find_map(|meta| read_stamp(&closing_brackets.captures(meta.content)?[1], self.zone))
    }

    /// The day in the address of the picture that heads the article, which is uploaded with it or before it.
    pub fn in_picture_address(&self) -> Option<Stamp> {
        self.metas.iter().filter(|meta| meta.name == "og:image").find_map(|meta| day_in_path(meta.content))
    }

    fn in_meta(&self, names: &Regex) -> Option<Stamp> {
        let mut named = self.metas.iter().filter(|meta| names.is_match(meta.name));
        named.find_map(|meta| read_stamp(meta.content, self.zone))
    }

    /// The `datePublished` of JSON-LD.
    fn in_linked_data(&self) -> Option<Stamp> {
        let field = pattern!(r#""datePublished"\s*:\s*"([^"]+)""#);
        self.layout
            .named("script")
            .filter(|script| script.attr("type").is_some_and(|media_type| media_type.contains("json")))
            .find_map(|script| self.in_script(script, field))
    }

    /// The first date that `field` captures in the script.
    fn in_script(&self, script: ElementRef, field: &Regex) -> Option<Stamp> {
        for code in script.text() {
            for found in field.captures_iter(code) {
                if let Some(stamp) = read_stamp(&found[1], self.zone) {
                    return Some(stamp);
                }
            }
        }
        None
    }
}

/// The day in a path such as `/2026/6/12/`, `/20260612_` or `/12-06-2026/`.
fn day_in_path(address: &str) -> Option<Stamp> {
    let year_first = pattern!(
        r"(?x) /(20[0-9]{2})
        (?: [/-]?([01][0-9]) /?([0-3][0-9]) | [/-]([01]?[0-9]) [/-]([0-3]?[0-9]) )
        (?: [/_-] | \.[a-z] | $ )"
    );
    if let Some(found) = year_first.captures(address) {
        let (_, [year, month, day]) = found.extract();
        let date = NaiveDate::from_ymd_opt(year.parse().ok()?, month.parse().ok()?, day.parse().ok()?)?;
        return Some(Stamp::day(date));
    }
    let day_first = pattern!(r"/([0-3][0-9]-[01][0-9]-20[0-9]{2})(?:/|$)");
    read_stamp(&day_first.captures(address)?[1], Tz::UTC)
}
