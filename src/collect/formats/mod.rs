//! Bytes to dated items. Nothing here reads a file, a socket or the clock, so `fuzz/` can drive it all.

pub mod aggregators;
pub mod calendar;
pub mod changelog_file;
mod date_lines;
pub mod eml;
pub mod feed;
pub mod feed_links;
mod feed_repair;
pub mod feed_stories;
mod forwarded;
mod html;
pub mod isolate;
mod json_text;
pub mod listing;
mod main_text;
pub mod note;
pub mod outlines;
pub mod page;
pub mod page_date;
mod plain_mail;
#[cfg(any(test, fuzzing))]
pub mod properties;
pub mod search_results;
pub mod shared_links;
mod stories;
pub mod walls;
mod xml_tags;
