//! From sources to dated items and the pages that they link to.
//!
//! `poll` reads every source and stores what it gives. `source_kinds` picks the reader for one source, and
//! is where a new kind of source is added. The readers fetch bytes, and `formats` turns those into items.

mod articles;
mod collector;
pub mod fatal_inputs;
mod files;
mod formats;
mod harvest;
mod health;
mod identity;
mod newsletter;
mod own_binary;
mod pace;
pub mod pdf;
mod poll;
mod response;
mod robots;
mod source_kinds;
mod source_state;
mod web_source;

pub use self::{
    collector::Collector,
    files::read_file,
    formats::{calendar, feed, outlines, page},
    health::{Trouble, trouble},
    own_binary::own_binary,
    response::Expect,
};

#[cfg(fuzzing)]
pub use self::formats::properties;
