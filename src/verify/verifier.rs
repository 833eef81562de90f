//! Checks sentences with no hosted model: the sources' own, and the owner's.

use anyhow::Result;
use chrono_tz::Tz;

use super::{
    case::Case,
    proposal::{Proposal, Verdict},
    standing, support,
};
use crate::{clients::local_models::Models, model::document::Document};

#[derive(Clone, Copy)]
pub struct Verifier<'a> {
    pub models: &'a Models,
    pub zone: Tz,
}

impl Verifier<'_> {
    /// Gives one verdict for each proposal. `story` holds every document that they are held against.
    pub fn check(&self, proposals: &[Proposal], story: &[Document]) -> Result<Vec<Verdict>> {
        let cases: Vec<Case> =
            proposals.iter().map(|proposal| Case::new(&proposal.text, &proposal.cites, &[])).collect();
        let findings = support::judge(&cases, self.models)?;
        let mut supported = Vec::new();
        for (case, finding) in cases.iter().zip(&findings) {
            if finding.supported {
                supported.push(case);
            }
        }
        let mut second_witnesses = standing::second_witnesses(&supported, story, self.models)?.into_iter();
        let mut verdicts = Vec::new();
        for ((case, finding), proposal) in cases.iter().zip(findings).zip(proposals) {
            if finding.supported {
                let second = second_witnesses.next().flatten();
                verdicts.push(Ok(standing::claim(case, proposal.role, second, story, self.zone)));
            } else {
                verdicts.push(Err(finding.reason));
            }
        }
        Ok(verdicts)
    }
}
