//! Turns items into a ranked list of stories.
//!
//! 1. `week` keeps the items that belong to the window.
//! 2. `merge` groups them into events, and `timing` dates each event.
//! 3. `stories` gathers each event and its follow-ups into a story.
//! 4. `preferences` holds each story against the owner's interests.
//! 5. `rank` scores it by the signals in `rank_signals`, which is where a new ranking signal goes.
//! 6. `order` keeps repeats from the top of the list.

mod amendments;
mod criteria;
pub mod dump;
pub mod embedder;
mod fit;
mod kinds;
mod linkage;
pub mod meaning;
pub mod merge;
mod names;
mod neighbours;
mod order;
pub mod packs;
mod phrases;
mod preferences;
pub mod profile;
mod publisher_names;
pub mod publishers;
mod rank;
mod rank_signals;
mod retelling;
mod selection;
mod similarity;
pub mod spellings;
mod stories;
mod story;
mod timing;
mod topic_match;
pub mod topics;
mod vocabulary;
mod week;

use anyhow::Result;

use self::{embedder::Embedder, preferences::Preferences, week::Week};
use crate::model::item::Item;

pub use self::{criteria::Criteria, rank::FLOOR, selection::Selection, story::Story};

pub fn select(items: &[Item], criteria: &Criteria, embedder: &Embedder) -> Result<Selection> {
    let preferences = Preferences::interpret(criteria, embedder)?;
    let week = Week::gather(items, criteria, embedder)?;
    Ok(rank::rank(&week, criteria, &preferences))
}
