//! Chooses a source, its key sentences and a headline, for an editor that cannot write.
//!
//! Each choice is a sum of named signals, in points. A point is about what one plain flaw costs a reader.

mod entry;
mod flaws;
mod following;
mod gist;
mod headlines;
mod openings;
mod sentence;
#[cfg(test)]
mod tests;

pub use self::{
    entry::{entry_signals, is_flawless, is_news_itself, is_plainly_flawed},
    following::{key_sentences, supplement},
    gist::Gist,
    headlines::{Headline, headline_from, headlines},
    openings::{can_stand_alone, measured_openings, merit, opening},
    sentence::has_whole_sentence,
};

/// The points of a signal that either holds or does not.
fn points_if(holds: bool, points: f32) -> f32 {
    if holds { points } else { 0.0 }
}
