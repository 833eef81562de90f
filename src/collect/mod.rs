//! From sources to dated items and the pages that they link to.

pub mod articles;
pub mod feed;
mod feed_repair;
mod files;
mod html;
mod isolate;
mod main_text;
mod note;
pub mod page;
mod page_date;
mod poll;

pub use self::{
    files::read_file,
    poll::{Collector, Expect},
};
