//! Tells what kind of text an item is: a roundup, a preview, or bad news for a product's users.

use super::{profile::Profile, topics::vectors::VECTORS};
use crate::{
    clients::local_models::cosine,
    fitted::{Fitted, Signal},
    text::{self, cues, pattern},
};

pub static ROUNDUP: Fitted = Fitted::named("roundup");
pub static PREVIEW: Fitted = Fitted::named("preview");
pub static HARM: Fitted = Fitted::named("harm");

/// A part of a title is long enough to be a headline from this [`text::weight`] on.
const HEADLINE_WEIGHT: usize = 24;
/// A title with more headlines than this is no likelier to be a roundup.
const MOST_HEADLINES: usize = 3;
/// An item is of a kind when that is more likely than not.
const LIKELY: f32 = 0.5;
/// An item's first words, which say what it is about.
const FIRST_WORDS_WEIGHT: usize = 120;

/// How close the item is to the examples of one kind in `kinds.toml`. Zero without the model.
pub fn closeness(profile: &Profile, kind: &str) -> f32 {
    profile.vector.as_ref().map_or(0.0, |vector| cosine(vector, &VECTORS.kinds[kind]))
}

/// `title` is the whole one, as a roundup often says what it is where others name their site.
pub fn roundup_signals(profile: &Profile, title: &str) -> [Signal; 6] {
    let further_headlines = |separator: &regex::Regex| {
        let parts = separator.split(title).filter(|part| text::weight(part) >= HEADLINE_WEIGHT);
        parts.count().clamp(1, MOST_HEADLINES) as f32 - 1.0
    };
    [
        ("base", 1.0),
        ("like_roundups", closeness(profile, "roundup")),
        ("called_a_roundup", f32::from(cues::roundup(title))),
        ("names_a_period", f32::from(cues::period(title))),
        ("parted_by_wide_semicolons", further_headlines(pattern!("；"))),
        ("parted_by_bars", further_headlines(pattern!(r"; | / | \| |｜|丨"))),
    ]
}

pub fn is_roundup(profile: &Profile, title: &str) -> bool {
    ROUNDUP.chance(&roundup_signals(profile, title), profile.vector.is_some()) >= LIKELY
}

pub fn preview_signals(profile: &Profile) -> [Signal; 9] {
    let title = profile.title();
    let first_words = text::head_by_weight(profile.opening(), FIRST_WORDS_WEIGHT);
    [
        ("base", 1.0),
        ("like_previews", closeness(profile, "preview")),
        ("like_major_news", closeness(profile, "major-news")),
        ("rumour_in_title", f32::from(cues::rumour(title))),
        ("rumour_in_opening", f32::from(cues::rumour(first_words))),
        ("ahead_in_title", f32::from(cues::announces_ahead(title))),
        ("ahead_in_opening", f32::from(cues::announces_ahead(first_words))),
        ("plan_in_title", f32::from(cues::plan(title))),
        ("told_as_done", f32::from(cues::done(title) || cues::done(first_words))),
    ]
}

/// It says that something will or may happen, and not that it has.
pub fn is_preview(profile: &Profile) -> bool {
    PREVIEW.chance(&preview_signals(profile), profile.vector.is_some()) >= LIKELY
}

pub fn harm_signals(profile: &Profile) -> [Signal; 4] {
    [
        ("base", 1.0),
        ("like_harm", closeness(profile, "harm-to-users")),
        ("like_harmless_news", closeness(profile, "harmless-product-news")),
        // Headlines use such words for effect, so only the opening counts.
        ("hazard_wording", f32::from(cues::hazard(profile.opening()))),
    ]
}

/// The chance that it brings a product's users a cost, a risk or a loss.
pub fn harm(profile: &Profile) -> f32 {
    HARM.chance(&harm_signals(profile), profile.vector.is_some())
}
