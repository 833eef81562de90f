//! Checks claims against stored passages. Every editor's work passes through here.

mod case;
pub mod conflict;
mod evidence;
mod judge;
mod proposal;
mod rules;
mod standing;
pub mod support;
#[cfg(test)]
mod tests;
mod verifier;
pub mod written;

pub use self::{
    case::Case,
    proposal::{Proposal, Verdict},
    verifier::Verifier,
};
