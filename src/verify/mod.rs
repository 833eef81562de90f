//! Checks claims against stored passages. Every editor's work passes through here.

pub mod conflict;
mod evidence;
mod judge;
mod rules;
mod standing;
pub mod support;
pub mod written;

use anyhow::Result;
use chrono_tz::Tz;

use self::support::Case;
use crate::{
    clients::local_models::Models,
    model::{
        document::{Document, Passage},
        draft::{Claim, Role},
    },
};

/// What an editor would like to say, and the passages that it rests on.
#[derive(Clone)]
pub struct Proposal<'a> {
    pub text: String,
    pub cites: Vec<Passage<'a>>,
    pub role: Role,
}

impl<'a> Proposal<'a> {
    /// Cites whichever of `pool` bear on the text.
    pub fn finding(text: &str, pool: &[Passage<'a>]) -> Self {
        Self { text: text.to_owned(), cites: evidence::completed(text, &[], pool), role: Role::Fact }
    }

    /// A source's own sentence.
    pub fn quoting(passage: Passage<'a>, role: Role) -> Self {
        Self { text: crate::text::sentences::tidied(passage.text()), cites: vec![passage], role }
    }
}

/// A claim with its status, or why it is refused.
pub type Verdict = Result<Claim, String>;

#[derive(Clone, Copy)]
pub struct Verifier<'a> {
    pub models: &'a Models,
    pub zone: Tz,
}

impl Verifier<'_> {
    /// `story` holds every document that the claims are held against.
    pub fn check(&self, proposals: &[Proposal], story: &[Document]) -> Result<Vec<Verdict>> {
        let cases: Vec<Case> =
            proposals.iter().map(|proposal| Case::new(&proposal.text, &proposal.cites, &[])).collect();
        let findings = support::judge(&cases, self.models)?;
        let supported: Vec<&Case> = cases
            .iter()
            .zip(&findings)
            .filter(|(_, finding)| finding.supported)
            .map(|(case, _)| case)
            .collect();
        let mut seconds = standing::second_witnesses(&supported, story, self.models)?.into_iter();
        let verdict =
            |((case, finding), proposal): ((&Case, support::Finding), &Proposal)| match finding.supported {
                true => Ok(standing::claim(case, proposal.role, seconds.next().flatten(), story, self.zone)),
                false => Err(finding.reason),
            };
        Ok(cases.iter().zip(findings).zip(proposals).map(verdict).collect())
    }
}
