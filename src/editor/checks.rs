//! Puts a submission through its checks, traces each verdict, and makes an entry of what passes.

use anyhow::Result;
use chrono::NaiveDate;

use super::{
    candidate::Candidate,
    citations::{BadCitation, Citations, find_cited},
    objections::{OtherClaims, objection},
    state::EditState,
    submission::{ClaimKind, Submission},
};
use crate::{
    model::{
        document::{Document, Passage, PassageId},
        draft::{Claim, Entry, Role},
        trace::Step,
    },
    text,
    verify::{Proposal, Verdict, written::Written},
};

/// How many characters of the first claim stand in for a refused headline.
const STAND_IN_HEADLINE_LENGTH: usize = 140;
/// A deadline that a model gives is flagged only if it is fewer than this many days ahead.
const DEADLINE_DAYS: i64 = 300;

pub struct CheckedEntry {
    /// None if too little passed to make one.
    pub entry: Option<Entry>,
    pub refusals: Vec<Refusal>,
    /// A claim was refused for citing a passage that the model has not been shown.
    pub cites_unread: bool,
}

/// One part of an entry that was refused.
pub struct Refusal {
    /// Such as "claim 2" or "headline".
    pub part: String,
    pub text: String,
    pub reason: String,
}

impl EditState<'_> {
    /// Checks a submission for the story in `place`.
    pub async fn check(&self, submission: &Submission, place: usize) -> Result<CheckedEntry> {
        let story = self.story(place)?;
        let documents = self.citable_documents(story, submission);
        let citations: Vec<Citations> = submission
            .claims
            .iter()
            .map(|claim| find_cited(&claim.passages, &documents, &self.shown))
            .collect();
        let cites_unread = citations.iter().any(|cited| matches!(cited, Err(BadCitation::NotShown(_))));

        let headline = text::one_line(&submission.headline);
        let for_us = non_empty_line(submission.for_us.as_deref());
        let not_known = non_empty_line(submission.not_known.as_deref());
        let written = Written {
            headline: &headline,
            claims: &proposals(submission, &citations),
            for_us: for_us.as_deref(),
            not_known: not_known.as_deref(),
            about: &self.assignment.known_of_readers(),
            language: self.assignment.language,
            shown: &self.shown_passages(&documents),
        };
        let verified = self.assignment.verifier.check_written(&written, &documents, self.llm).await?;

        let mut refusals = Vec::new();
        let verdicts = verdict_for_each_claim(&citations, verified.claims);
        let claims = self.keep_claims(submission, &verdicts, place, &mut refusals)?;
        let Some(lead) = lead_link(&claims, story, &documents) else {
            if !claims.is_empty() {
                let reason = "it rests on no standing claim from this story's reports in the window".into();
                refusals.push(Refusal { part: "the entry".into(), text: headline, reason });
            }
            return Ok(CheckedEntry { entry: None, refusals, cites_unread });
        };
        let title = self
            .keep_line("headline", Some(headline), verified.headline, &mut refusals)?
            .unwrap_or_else(|| stand_in_headline(&claims));
        let window = &self.assignment.window;
        let mut entry = story.entry(title, &lead, claims, window);
        entry.for_us = self.keep_line("for_us", for_us, verified.for_us, &mut refusals)?;
        entry.not_known = self.keep_line("not_known", not_known, verified.not_known, &mut refusals)?;
        if let Some(date) = backed_deadline(submission.act_by.as_deref(), &entry.claims, window.today()) {
            entry.act_by = Some(date);
        }
        Ok(CheckedEntry { entry: Some(entry), refusals, cites_unread })
    }

    /// The story's documents, and the loose ones that the submission cites.
    fn citable_documents(&self, story: &Candidate, submission: &Submission) -> Vec<Document> {
        let names = submission.claims.iter().flat_map(|claim| &claim.passages);
        let cited: Vec<PassageId> = names.filter_map(|name| name.parse().ok()).collect();
        let mut documents = story.documents.clone();
        for loose in &self.loose {
            if cited.iter().any(|passage| passage.document == loose.id) {
                documents.push(loose.clone());
            }
        }
        documents
    }

    /// What the model has seen of the documents' bodies.
    fn shown_passages<'d>(&self, documents: &'d [Document]) -> Vec<Passage<'d>> {
        let mut passages = Vec::new();
        for document in documents {
            passages.extend(document.body().map(|(number, _)| Passage { document, number }));
        }
        passages.retain(|passage| self.shown.contains(&passage.id()));
        passages
    }

    /// The claims that the verifier let through and that meet no objection. The others join `refusals`.
    fn keep_claims(
        &self,
        submission: &Submission,
        verdicts: &[Verdict],
        place: usize,
        refusals: &mut Vec<Refusal>,
    ) -> Result<Vec<Claim>> {
        let supported: Vec<&Claim> = verdicts.iter().flatten().collect();
        let other_entries = self.accepted.iter().filter(|accepted| accepted.place != place);
        let elsewhere: Vec<&Claim> = other_entries.flat_map(|accepted| &accepted.entry.claims).collect();
        let mut kept = Vec::new();
        for (index, (submitted, verdict)) in submission.claims.iter().zip(verdicts).enumerate() {
            let mut verdict = verdict.clone();
            let others = OtherClaims { supported: &supported, earlier: &kept, elsewhere: &elsewhere };
            if let Ok(claim) = &verdict
                && let Some(reason) = objection(claim, submitted.kind.unwrap_or_default(), &others)
            {
                verdict = Err(reason);
            }
            match verdict {
                Ok(claim) => {
                    self.access.trace(&claim.as_step())?;
                    kept.push(claim);
                }
                Err(reason) => {
                    let text = text::one_line(&submitted.text);
                    self.access.trace(&Step::Check {
                        claim: text.clone(),
                        passages: submitted.passages.iter().filter_map(|name| name.parse().ok()).collect(),
                        kept: false,
                        reason: reason.clone(),
                    })?;
                    refusals.push(Refusal { part: format!("claim {}", index + 1), text, reason });
                }
            }
        }
        Ok(kept)
    }

    /// A line that cites nothing, such as the headline, if it passed. If not, it joins `refusals`.
    fn keep_line(
        &self,
        part: &str,
        text: Option<String>,
        verdict: Result<(), String>,
        refusals: &mut Vec<Refusal>,
    ) -> Result<Option<String>> {
        let Some(text) = text else { return Ok(None) };
        let step = |kept, reason| Step::Check { claim: text.clone(), passages: Vec::new(), kept, reason };
        match verdict {
            Ok(()) => {
                self.access.trace(&step(true, part.to_owned()))?;
                Ok(Some(text))
            }
            Err(reason) => {
                self.access.trace(&step(false, reason.clone()))?;
                refusals.push(Refusal { part: part.into(), text, reason });
                Ok(None)
            }
        }
    }
}

fn non_empty_line(text: Option<&str>) -> Option<String> {
    text.map(text::one_line).filter(|line| !line.is_empty())
}

/// The claims whose citations are sound, as the verifier takes them.
fn proposals<'d>(submission: &Submission, citations: &[Citations<'d>]) -> Vec<Proposal<'d>> {
    let mut proposals = Vec::new();
    for (claim, cited) in submission.claims.iter().zip(citations) {
        let Ok(passages) = cited else { continue };
        let role = if claim.kind == Some(ClaimKind::SinceThen) { Role::SinceThen } else { Role::Fact };
        proposals.push(Proposal { text: text::one_line(&claim.text), cites: passages.clone(), role });
    }
    proposals
}

/// Puts the verdicts on the [`proposals`] back among the claims that their citations ruled out.
fn verdict_for_each_claim(citations: &[Citations], on_proposals: Vec<Verdict>) -> Vec<Verdict> {
    let mut on_proposals = on_proposals.into_iter();
    let verdict = |cited: &Citations| match cited {
        Ok(_) => on_proposals.next().unwrap_or(Err("it was not checked".into())),
        Err(bad_citation) => Err(bad_citation.to_string()),
    };
    citations.iter().map(verdict).collect()
}

/// The link of the first report of the window that a standing claim cites. If the claims cite only a page
/// that was opened from a report, the story's best link stands for it.
fn lead_link(claims: &[Claim], story: &Candidate, citable: &[Document]) -> Option<String> {
    let rests_on_loose_tool_result = |claim: &Claim| {
        let id = claim.evidence[0].passage.document;
        citable
            .iter()
            .any(|found| found.id == id && found.attribution.tool && !story.documents.contains(found))
    };
    let cited: Vec<&Document> = claims
        .iter()
        .filter(|claim| claim.stands() && !rests_on_loose_tool_result(claim))
        .flat_map(|claim| &claim.evidence)
        .filter_map(|evidence| story.document(evidence.passage.document))
        .collect();
    if let Some(report) = cited.iter().find(|document| story.has_as_news(document)) {
        return Some(report.link.clone());
    }
    let cites_opened_page = cited.iter().any(|document| document.item.is_none());
    if cites_opened_page { story.links.first().cloned() } else { None }
}

fn stand_in_headline(claims: &[Claim]) -> String {
    let first = claims.iter().find(|claim| claim.stands());
    first.map(|claim| text::shortened(&claim.text, STAND_IN_HEADLINE_LENGTH)).unwrap_or_default()
}

/// The deadline that the model gave, if a standing claim names that day and it has not passed.
fn backed_deadline(given: Option<&str>, claims: &[Claim], today: NaiveDate) -> Option<NaiveDate> {
    let date: NaiveDate = given?.trim().parse().ok()?;
    let is_named = claims.iter().any(|claim| claim.names_day(date));
    let is_ahead = (0..DEADLINE_DAYS).contains(&(date - today).num_days());
    (is_named && is_ahead).then_some(date)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{editor::fixture, model::draft::Status};

    #[test]
    fn an_entry_must_rest_on_a_standing_claim_from_its_own_news() {
        let [best, second, background, mut opened, mut loose] =
            [1, 2, 3, 4, 5].map(|number| fixture::report(number, "Title", "It happened on Tuesday."));
        opened.item = None;
        loose.item = None;
        loose.attribution.tool = true;
        let mut story = fixture::story(vec![best.clone(), second.clone()]);
        story.documents.extend([background.clone(), opened.clone()]);
        let citable = [story.documents.clone(), vec![loose.clone()]].concat();

        let citing = |document| fixture::claim(document, 1);
        let disputed = Claim { status: Status::Disputed, ..citing(&best) };
        let mut mainly_from_tool = citing(&loose);
        mainly_from_tool.evidence.extend(citing(&best).evidence);
        for (case, claims, lead) in [
            ("the first report cited leads", vec![citing(&second), citing(&best)], Some(&second)),
            ("background never leads", vec![citing(&background), citing(&second)], Some(&second)),
            ("an opened page stands for the best report", vec![citing(&opened)], Some(&best)),
            ("background alone", vec![citing(&background)], None),
            ("a disputed claim alone", vec![disputed], None),
            ("a tool's result alone", vec![mainly_from_tool], None),
            ("no claim", Vec::new(), None),
        ] {
            assert_eq!(lead_link(&claims, &story, &citable), lead.map(|lead| lead.link.clone()), "{case}");
        }
    }

    #[test]
    fn a_deadline_counts_only_if_a_standing_claim_names_it_and_it_is_ahead() {
        for (sentence, status, given, counts) in [
            ("Apply by 30 June.", Status::Reported, "2026-06-30", true),
            ("Apply by 15 June.", Status::Reported, "2026-06-15", true),
            ("Apply by 14 June.", Status::Reported, "2026-06-14", false),
            ("Apply by 30 June.", Status::Reported, "2026-06-29", false),
            ("Apply by 30 June.", Status::Reported, "2027-06-30", false),
            ("Apply by 30 June.", Status::Superseded, "2026-06-30", false),
            ("Apply by 30 June.", Status::Reported, "soon", false),
        ] {
            let claim = Claim { status, ..fixture::claim(&fixture::report(1, "Grants", sentence), 1) };
            let deadline = backed_deadline(Some(given), &[claim], fixture::window().today());
            assert_eq!(deadline.is_some(), counts, "{given} for: {sentence}");
        }
    }
}
