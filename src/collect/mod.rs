//! From sources to dated items and the pages that they link to.

mod answer;
pub mod articles;
pub mod calendar;
pub mod feed;
mod feed_repair;
mod files;
mod health;
mod html;
mod isolate;
mod listing;
mod main_text;
mod manners;
mod newsletter;
mod note;
pub mod page;
mod page_date;
mod poll;

pub use self::{
    files::read_file,
    poll::{Collector, Expect},
};
