//! How a claim's standing, a day, a time and a link are shown, the same in every place.

use chrono::{DateTime, Datelike, NaiveDate, Utc};
use chrono_tz::Tz;

use crate::{
    model::{
        draft::{Caveat, Claim, Entry, Status},
        entry_date::EntryDate,
    },
    text::hosts,
    text::{
        self, credits, cues,
        language::{Language, say},
        link, outlets,
    },
};

/// In bytes. A longer address is not linked, which bounds the size of a mail or a chat message.
const LONGEST_LINK: usize = 600;

/// What a reader must know before believing the claim. `turns_to_later` is for an entry's first claim
/// about what has happened since.
pub fn label(claim: &Claim, turns_to_later: bool, language: Language) -> Option<String> {
    if claim.by_owner {
        return Some(say!(language, "The owner’s own words:", "审阅人补充："));
    }
    let attribution = match claim.status {
        Status::Disputed => return Some(disputed_label(claim, language)),
        Status::Superseded => return Some(say!(language, "No longer holds:", "已失效的说法：")),
        Status::Reported => attribution(claim, language),
        Status::Confirmed => None,
    };
    match attribution {
        Some(by) => Some(later_label(by, turns_to_later, language)),
        None if turns_to_later => Some(say!(language, "Since then:", "后续：")),
        None => None,
    }
}

/// `words` as a label, after "Since then" if the entry turns to what has happened since.
pub fn later_label(words: String, turns_to_later: bool, language: Language) -> String {
    if turns_to_later {
        say!(language, "Since then · {words}:", "后续 · {words}：")
    } else {
        say!(language, "{words}:", "{words}：")
    }
}

fn disputed_label(claim: &Claim, language: Language) -> String {
    let against = claim.evidence.iter().find(|evidence| evidence.against);
    let other = against.map_or("", |evidence| outlets::name_in(&evidence.publisher, language));
    say!(language, "Disputed ({other} says otherwise):", "有争议（与 {other} 的说法不符）：")
}

/// On whose word a claim rests that nobody has confirmed. None if its sentence already says so, or hedges.
fn attribution(claim: &Claim, language: Language) -> Option<String> {
    let speaker = Speaker::for_claim(claim)?;
    if speaker.is_in(claim) || credits::hedges_itself(&claim.text) {
        return None;
    }
    let publisher = outlets::name_in(speaker.publisher, language);
    let origin = speaker.origin.map(|origin| outlets::name_in(origin, language));
    let who = origin.unwrap_or(publisher);
    // Chinese sets a space beside Latin letters only.
    let gap = if who.ends_with(text::is_cjk) { "" } else { " " };
    let via = if publisher.starts_with(text::is_cjk) { "转引自" } else { "转引自 " };
    Some(match (claim.caveat, origin) {
        (Some(Caveat::Hearsay), None) => say!(language, "Unconfirmed ({who})", "未经证实（{who}）"),
        (Some(Caveat::Hearsay), Some(_)) => {
            say!(language, "Unconfirmed ({who}, via {publisher})", "未经证实（{who}，{via}{publisher}）")
        }
        (Some(Caveat::PartySays), _) => say!(language, "{publisher} says", "{publisher}{gap}称"),
        (_, None) => say!(language, "{who} reports", "{who}{gap}报道"),
        (_, Some(_)) => {
            say!(language, "{who} reports (via {publisher})", "{who}{gap}报道（{via}{publisher}）")
        }
    })
}

/// Who tells a claim.
#[derive(Clone, Copy, PartialEq)]
pub struct Speaker<'a> {
    publisher: &'a str,
    /// The outlet that the publisher credits.
    origin: Option<&'a str>,
}

impl<'a> Speaker<'a> {
    /// None unless the claim rests on one speaker alone.
    pub fn for_claim(claim: &'a Claim) -> Option<Self> {
        Self::behind(claim).filter(|_| claim.status == Status::Reported)
    }

    /// The speaker of the claim's first citation, whatever its status.
    pub fn behind(claim: &'a Claim) -> Option<Self> {
        let evidence = claim.evidence.first()?;
        Some(Self { publisher: &evidence.publisher, origin: evidence.origin.as_deref() })
    }

    /// Whether the claim's own sentence says that it is this speaker's word.
    pub fn is_in(self, claim: &Claim) -> bool {
        let who = self.origin.unwrap_or(self.publisher);
        if claim.caveat == Some(Caveat::PartySays) {
            return claim.text.starts_with(who) && cues::attribution(&claim.text);
        }
        credits::reporters(&claim.text).iter().any(|name| outlets::key(name) == outlets::key(who))
    }
}

/// Warns that an entry is not in the reader's language, if it is not.
pub fn language_mark(entry: &Entry, language: Language) -> Option<String> {
    match entry.language() {
        Some(own) if own == language => None,
        Some(_) => Some(say!(language, "IN CHINESE", "英文原文")),
        None => Some(say!(language, "PARTLY IN CHINESE", "部分为英文原文")),
    }
}

/// The date that heads an entry. `name` words a day.
pub fn entry_date(date: EntryDate, language: Language, name: impl Fn(NaiveDate) -> String) -> String {
    let day = name(date.day());
    match date {
        EntryDate::Given(_) => day,
        EntryDate::FirstReported(_) => say!(language, "first reported {day}", "{day}首次报道"),
    }
}

/// "5 Jun", or "6月5日".
pub fn day_name(day: NaiveDate, language: Language) -> String {
    language.pick(day.format("%-d %b").to_string(), format!("{}月{}日", day.month(), day.day()))
}

/// A time as the owner is shown it.
pub fn local_time(instant: DateTime<Utc>, zone: Tz) -> String {
    instant.with_timezone(&zone).format("%a %Y-%m-%d %H:%M %Z").to_string()
}

/// The address as a link that a reader may click. Only web addresses are live.
pub fn live(address: &str) -> Option<String> {
    link::unwrapped(address).map(String::from).filter(|link| link.len() <= LONGEST_LINK)
}

/// The same, unless it would lead readers to their own machine or into the owner's network.
pub fn public(address: &str) -> Option<String> {
    link::unwrapped(address).filter(hosts::has_public_host).and_then(|_| live(address))
}
