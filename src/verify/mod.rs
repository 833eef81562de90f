//! Checks claims against stored passages. Every editor's work passes through here.

mod agreement;
pub mod amendments;
mod case;
pub mod conflict;
mod evidence;
mod judge;
mod overlap;
mod proposal;
mod restate;
mod rules;
mod signals;
mod standing;
pub mod support;
#[cfg(test)]
mod tests;
mod verifier;
pub mod written;

pub use self::{
    agreement::may_be_confirmed,
    case::Case,
    proposal::{Proposal, Verdict},
    verifier::Verifier,
};
