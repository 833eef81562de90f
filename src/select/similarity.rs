//! The chance that two items report one event.

use super::{names::name_rival_products, profile::Profile};
use crate::{
    clients::local_models::cosine_if_known,
    fitted::{Fitted, Signal},
    text::pattern,
};

static SAME_EVENT: Fitted = Fitted::named("same_event");

/// However alike the wording, two products of one line are two events, so their chance is this at most.
const MOST_FOR_RIVALS: f32 = 0.15;
/// The signal `days_apart` reaches 1 at this many days, and grows no further.
const FAR_APART_DAYS: f32 = 3.0;
/// Its value when an item has no date.
const APART_IF_UNDATED: f32 = 0.3;

/// Leads are compared letter by letter only above this cosine of the items' words.
const COPY_WORDS: f32 = 0.7;
/// Likewise titles, above this cosine of their words.
const COPY_TITLE_WORDS: f32 = 0.9;
/// A lead or a title of fewer bytes is not taken to show a copy.
const SHORTEST_COPIED_LEAD: usize = 60;
const SHORTEST_COPIED_TITLE: usize = 24;
/// The lengths of two copies differ by less than one part in this many.
const COPY_LENGTH_PARTS: usize = 5;
/// The least Levenshtein similarity of two copies.
const COPY_LETTERS: f64 = 0.9;

pub fn chance(a: &Profile, b: &Profile) -> f32 {
    let chance = SAME_EVENT.chance(&signals(a, b), a.vector.is_some() && b.vector.is_some());
    if name_rival_products(&a.title_keys, &b.title_keys) { chance.min(MOST_FOR_RIVALS) } else { chance }
}

pub fn signals(a: &Profile, b: &Profile) -> [Signal; 12] {
    let meaning = cosine_if_known(a.vector.as_ref(), b.vector.as_ref());
    let words = a.words.cosine(&b.words).sqrt();
    let days_apart = match (a.days, b.days) {
        (Some(a), Some(b)) => ((a - b).abs() / FAR_APART_DAYS).min(1.0),
        _ => APART_IF_UNDATED,
    };
    // An outlet seldom reports one event twice, or days apart, unless it corrects itself.
    let unless_corrected = f32::from(!a.is_correction && !b.is_correction);
    [
        ("base", 1.0),
        ("meaning", meaning),
        ("words", words),
        (
            "other_names",
            f32::from(a.title_names.is_foreign_to(&b.names) && b.title_names.is_foreign_to(&a.names)),
        ),
        ("names", a.names.cosine(&b.names)),
        ("title_in_text", a.title_words.held_by(&b.words).max(b.title_words.held_by(&a.words))),
        ("words_across_languages", f32::from(a.language != b.language) * words),
        ("days_apart", unless_corrected * days_apart),
        ("rival_products", f32::from(name_rival_products(&a.title_keys, &b.title_keys))),
        ("same_site", unless_corrected * f32::from(!a.site.is_empty() && a.site == b.site)),
        ("crowded_words", (a.crowding.by_words + b.crowding.by_words) / 2.0),
        ("crowded_names", (a.crowding.by_names + b.crowding.by_names) / 2.0),
    ]
}

/// One page, or one text under two addresses.
pub fn is_copy(a: &Profile, b: &Profile) -> bool {
    if !a.address.is_empty() && a.address == b.address {
        return true;
    }
    if a.lead_letters.is_empty() || b.lead_letters.is_empty() {
        return a.title_words.cosine(&b.title_words) > COPY_TITLE_WORDS
            && is_same_text(&a.title_letters, &b.title_letters, SHORTEST_COPIED_TITLE);
    }
    a.words.cosine(&b.words) > COPY_WORDS
        && !name_rival_products(&a.title_keys, &b.title_keys)
        && is_same_text(&a.lead_letters, &b.lead_letters, SHORTEST_COPIED_LEAD)
}

/// The texts have the same figures, and nearly the same letters.
fn is_same_text(a: &str, b: &str, shortest: usize) -> bool {
    let figures = |text| pattern!("[0-9]+").find_iter(text).map(|found| found.as_str());
    a.len() >= shortest
        && b.len().abs_diff(a.len()) * COPY_LENGTH_PARTS < a.len()
        && figures(a).eq(figures(b))
        && (a == b || strsim::normalized_levenshtein(a, b) >= COPY_LETTERS)
}
