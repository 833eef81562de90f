//! Bytes to dated items. Nothing here reads a file, a socket or the clock, so `fuzz/` can drive it all.

pub mod aggregators;
pub mod calendar;
mod date_lines;
pub mod eml;
pub mod feed;
mod feed_repair;
mod html;
pub mod isolate;
pub mod listing;
mod main_text;
pub mod note;
pub mod outlines;
pub mod page;
mod page_date;
#[cfg(any(test, fuzzing))]
pub mod properties;
pub mod search_results;
mod xml_tags;
