//! The owner's say over a draft. Every way to approve ends in [`Gate::approve`]; no setting, timeout or model
//! gets there.

mod change;
mod corrections;
pub mod current;
mod editing;
pub mod edits;
pub mod feedback;
pub mod files;
mod finding;
mod gate;
mod placing;
pub mod preview;
pub mod reach;
pub mod reminders;
mod sentences;

pub use self::{
    change::Change,
    editing::{stored_stories, story_of},
    finding::ITEM,
    gate::{Approved, Gate, not_done},
};
