//! How a claim's standing, a day, a time and a link are shown, the same in every place.

use chrono::{DateTime, Datelike, NaiveDate, Utc};
use chrono_tz::Tz;

use crate::{
    model::{
        draft::{Caveat, Claim, Entry, Status},
        entry_date::EntryDate,
        reason::ReasonKind,
        review::DraftState,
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
        return Some(say!(language, "labels.editor_adds"));
    }
    let attribution = match claim.status {
        Status::Disputed => return Some(disputed_label(claim, language)),
        Status::Superseded => return Some(say!(language, "labels.no_longer_holds")),
        Status::Reported => attribution(claim, language),
        Status::Confirmed => None,
    };
    match attribution {
        Some(by) => Some(later_label(by, turns_to_later, language)),
        None if turns_to_later => Some(say!(language, "labels.since_then")),
        None => None,
    }
}

/// `words` as a label, after "Since then" if the entry turns to what has happened since.
pub fn later_label(words: String, turns_to_later: bool, language: Language) -> String {
    if turns_to_later {
        say!(language, "labels.since_then_label", words)
    } else {
        say!(language, "labels.plain", words)
    }
}

fn disputed_label(claim: &Claim, language: Language) -> String {
    let against = claim.evidence.iter().find(|evidence| evidence.against);
    let other = against.map_or("", |evidence| outlets::name_in(&evidence.publisher, language));
    say!(language, "labels.disputed_says_otherwise", other)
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
        (Some(Caveat::Hearsay), None) => say!(language, "labels.unconfirmed_who", who),
        (Some(Caveat::Hearsay), Some(_)) => {
            say!(language, "labels.unconfirmed_via", who, publisher, via)
        }
        (Some(Caveat::PartySays), _) => say!(language, "labels.publisher_says", publisher, gap),
        (_, None) => say!(language, "labels.who_reports", who, gap),
        (_, Some(_)) => {
            say!(language, "labels.reports_via", who, publisher, gap, via)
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
        Some(_) => Some(say!(language, "labels.in_chinese")),
        None => Some(say!(language, "labels.partly_chinese")),
    }
}

/// The date that heads an entry. `name` words a day.
pub fn entry_date(date: EntryDate, language: Language, name: impl Fn(NaiveDate) -> String) -> String {
    let day = name(date.day());
    match date {
        EntryDate::Given(_) => day,
        EntryDate::FirstReported(_) => say!(language, "labels.first_reported", day),
    }
}

pub fn state_name(state: DraftState, language: Language) -> &'static str {
    match state {
        DraftState::Open => language.words("labels.open"),
        DraftState::Approved => language.words("labels.approved"),
        DraftState::Rejected => language.words("labels.rejected"),
        DraftState::Replaced => language.words("labels.replaced"),
        DraftState::Standalone => language.words("labels.standalone"),
        DraftState::Empty => language.words("labels.empty"),
    }
}

/// What became of an item, in a few words and with no figures.
pub fn verdict_name(verdict: ReasonKind, language: Language) -> &'static str {
    match verdict {
        ReasonKind::Picked => language.words("labels.it_was_picked"),
        ReasonKind::Shortlisted | ReasonKind::Outranked => language.words("labels.other_stories_came"),
        ReasonKind::Unreadable => language.words("labels.had_too_little"),
        ReasonKind::OffTopic => language.words("labels.outside_your_interests"),
        ReasonKind::Avoided => language.words("labels.you_asked_avoid"),
        ReasonKind::AlreadyTold => language.words("labels.readers_were_told"),
        ReasonKind::Roundup => language.words("labels.roundup"),
        ReasonKind::Retold => language.words("labels.retells_older_news"),
        ReasonKind::Old => language.words("labels.from_before_issues"),
        ReasonKind::Future => language.words("labels.dated_future"),
        ReasonKind::Undated => language.words("labels.has_no_date"),
    }
}

/// "5 Jun", or "6月5日".
pub fn day_name(day: NaiveDate, language: Language) -> String {
    language.pick(day.format("%-d %b").to_string(), format!("{}月{}日", day.month(), day.day()))
}

/// A time in the owner's language.
pub fn time_name(instant: DateTime<Utc>, zone: Tz, language: Language) -> String {
    let in_chinese = instant.with_timezone(&zone).format("%Y年%-m月%-d日 %H:%M").to_string();
    language.pick(local_time(instant, zone), in_chinese)
}

/// A time as commands print it.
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
