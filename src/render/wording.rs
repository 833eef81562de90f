//! How a claim's standing, a day, a time and a link are shown, the same in every place.

use chrono::{DateTime, Datelike, NaiveDate, Utc};
use chrono_tz::Tz;

use crate::{
    model::draft::{Caveat, Claim, Status},
    text::{
        language::{Language, say},
        link,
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
        Status::Reported => Some(attribution(claim, language)),
        Status::Confirmed => None,
    };
    match attribution {
        Some(by) if turns_to_later => Some(say!(language, "Since then · {by}:", "后续 · {by}：")),
        Some(by) => Some(say!(language, "{by}:", "{by}：")),
        None if turns_to_later => Some(say!(language, "Since then:", "后续：")),
        None => None,
    }
}

fn disputed_label(claim: &Claim, language: Language) -> String {
    let against = claim.evidence.iter().find(|evidence| evidence.against);
    let other = against.map_or("", |evidence| &evidence.publisher);
    say!(language, "Disputed ({other} says otherwise):", "有争议（与 {other} 的说法不符）：")
}

/// On whose word a claim rests that nobody has confirmed.
fn attribution(claim: &Claim, language: Language) -> String {
    let who = claim.evidence.first().map_or("", |evidence| &evidence.publisher);
    match claim.caveat {
        Some(Caveat::Hearsay) => say!(language, "Unconfirmed ({who})", "未经证实（{who}）"),
        Some(Caveat::PartySays) => say!(language, "{who} says", "{who} 称"),
        Some(Caveat::OneSource) | None => say!(language, "{who} reports", "{who} 报道"),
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
