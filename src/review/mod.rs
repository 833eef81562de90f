//! The owner's say over a draft. Every way to approve ends in [`Gate::approve`]; no setting, timeout or model
//! gets there.

mod change;
pub mod current;
pub mod edits;
pub mod feedback;
pub mod files;
mod gate;
pub mod reach;
pub mod reminders;

pub use self::{
    change::Change,
    gate::{Approved, Gate, not_done},
};
