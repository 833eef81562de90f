//! Plain types. Nothing here reads a file, a socket or the clock.

pub mod document;
pub mod draft;
pub mod entry_date;
pub mod fault;
pub mod ids;
pub mod item;
pub mod letter;
pub mod memory;
pub mod outbox;
pub mod reason;
pub mod review;
pub mod schedule;
pub mod time;
pub mod trace;
