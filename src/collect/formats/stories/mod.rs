//! Texts that hold several stories, or a list of changes.

pub mod changelog;
mod heads;
pub mod release_notes;
pub mod roundup;
