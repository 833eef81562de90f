//! Editors pick from the shortlist and write the entries. All answer to the same verifier.
//!
//! [`edit`] runs the configured one: `builtin`, which quotes, or `agent` or `workflow`, in which a
//! model writes. Those two keep their work in an `EditState` and hand each entry in as a `Submission`.

pub mod access;
mod agent;
mod amended;
mod assignment;
mod builtin;
mod candidate;
mod changes;
mod checks;
mod choice;
mod citations;
mod edited;
pub mod examples;
mod excerpt;
#[cfg(test)]
mod fixture;
mod further_reports;
mod material;
mod moderation;
mod objections;
mod regroup;
mod state;
mod submission;
mod submit;
mod telling;
mod tools;
pub mod triage;
mod workflow;

pub use self::{
    assignment::{Assignment, Exchange, Guidance, OwnerWish, Question, Task},
    builtin::{name_as_entry, write as write_by_quoting},
    candidate::{Candidate, FollowUp},
    choice::edit,
    edited::Edited,
    excerpt::{Gist, measured_openings},
    telling::Telling,
};
