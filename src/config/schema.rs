//! Every key that the config may hold, and what its value must be.

use chrono_tz::{TZ_VARIANTS, Tz};

use crate::domain::{link, pattern};

/// Says what is wrong with a text, if anything. It must not repeat the text, which may be secret.
type Check = fn(&str) -> Result<(), String>;

pub enum Kind {
    Flag,
    Whole(i64, i64),
    Choice(&'static [&'static str]),
    Text(Check),
    Texts(Check),
    Table(Keys),
    Tables(Keys),
}

pub type Keys = &'static [(&'static str, Kind)];

use Kind::*;

pub const ROOT: Keys = &[
    ("timezone", Text(zone)),
    ("briefing", Tables(BRIEFING)),
    ("source", Tables(SOURCE)),
    ("fetch", Table(&[("articles", Flag), ("timeout_seconds", Whole(1, 600)), ("proxy", Text(proxy))])),
    ("local_models", Table(&[("enabled", Flag), ("endpoint", Text(web_address)), ("dir", Text(filled))])),
];

const BRIEFING: Keys = &[
    ("name", Text(filled)),
    ("title", Text(filled)),
    ("schedule", Text(filled)),
    ("language", Choice(&["en", "zh"])),
    ("interests", Texts(filled)),
    ("avoid", Texts(filled)),
    ("we_use", Texts(filled)),
    ("recipients", Texts(mail_address)),
    ("max_entries", Whole(1, 3)),
    ("window_days", Whole(1, 90)),
    ("sources", Texts(filled)),
];

const SOURCE: Keys = &[
    ("name", Text(filled)),
    ("url", Text(web_address)),
    ("path", Text(filled)),
    ("primary", Flag),
    ("speaks_for", Texts(filled)),
    ("timezone", Text(zone)),
    ("proxy", Text(proxy)),
];

pub fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = crate::domain::text::head(word, 100).to_lowercase();
    let likeness = |name: &str| {
        let name = name.to_lowercase();
        strsim::normalized_damerau_levenshtein(&word, &name)
            + f64::from(name.contains(&word) || word.contains(&name))
    };
    known.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
}

fn require(holds: bool, otherwise: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(otherwise.to_owned()) }
}

fn filled(text: &str) -> Result<(), String> {
    require(!text.trim().is_empty(), "it is empty; fill it in or remove it")
}

fn zone(text: &str) -> Result<(), String> {
    Tz::from_str_insensitive(text).map(drop).map_err(|_| {
        let guess = nearest(text, TZ_VARIANTS.iter().map(|zone| zone.name()));
        let guess = guess.filter(|_| !text.contains(['+', '-'])).unwrap_or("Asia/Shanghai");
        format!("unknown time zone; did you mean \"{guess}\"? Zones are named after a region and a city")
    })
}

fn web_address(text: &str) -> Result<(), String> {
    require(link::web_url(text).is_some(), "it must be a whole address that starts with https:// or http://")
}

fn proxy(text: &str) -> Result<(), String> {
    let known =
        |url: url::Url| url.has_host() && matches!(url.scheme(), "http" | "https" | "socks5" | "socks5h");
    require(text.parse().is_ok_and(known), "it must look like http://host:3128 or socks5h://host:1080")
}

fn mail_address(text: &str) -> Result<(), String> {
    let plain = pattern!(r"^[A-Za-z0-9_%+'=&-]+(\.[A-Za-z0-9_%+'=&-]+)*@[\w-]+(\.[\w-]+)*$");
    require(plain.is_match(text), "it must be one plain mail address, such as name@example.org")
}
