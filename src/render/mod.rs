//! Lays a draft out as text, Markdown, HTML or chat messages. Text from outside stays text in each.
//!
//! A [`Layout`] says who is to read the draft. `view` words the draft for them, and `template` or
//! [`chat`] gives those words their form.

pub mod chat;
pub mod decisions;
pub mod delivery;
pub mod differences;
pub mod faults;
pub mod issue;
mod layout;
mod notes;
mod paragraphs;
mod template;
mod view;
mod wording;

pub use self::{
    layout::{Actions, Audience, Button, Layout},
    notes::FIRST_NEAR_MISS,
    template::{Format, environment, render},
    wording::{
        day_name, entry_date, label, language_mark, live, local_time, public, state_name, time_name,
        verdict_name,
    },
};
