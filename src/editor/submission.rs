//! Takes an entry from a model. The window, the count and one entry per story are enforced here again.

use anyhow::{Result, bail};
use chrono::NaiveDate;
use serde::Deserialize;

use super::{
    Candidate,
    state::{Accepted, EditState},
};
use crate::{
    clients::llm::Fault,
    model::{
        document::{Document, Passage, PassageId},
        draft::{Aside, Claim, Entry, Role, Status},
        time::Timing,
        trace::Step,
    },
    text::{
        self,
        terms::{coverage, term_set},
    },
    verify::{Proposal, Verdict, written::Written},
};

/// The first try and two repairs.
pub const MOST_SUBMISSIONS: usize = 3;
const MOST_CLAIMS: usize = 6;
const MOST_CITATIONS: usize = 4;

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    #[default]
    Fact,
    SinceThen,
    Disputed,
    Superseded,
}

#[derive(Deserialize)]
pub struct SubmittedClaim {
    text: String,
    #[serde(default)]
    passages: Vec<String>,
    kind: Option<Kind>,
}

#[derive(Deserialize)]
pub struct Submission {
    #[serde(default)]
    pub story: String,
    #[serde(default)]
    headline: String,
    pub claims: Vec<SubmittedClaim>,
    for_us: Option<String>,
    not_known: Option<String>,
    act_by: Option<String>,
}

/// What the model is told about its entry.
pub struct Receipt {
    pub text: String,
    pub accepted: bool,
    pub can_repair: bool,
}

/// One part of an entry that was refused.
struct Refusal {
    part: String,
    text: String,
    reason: String,
}

fn filled(text: &Option<String>) -> Option<String> {
    text.as_deref().map(text::one_line).filter(|text| !text.is_empty())
}

impl EditState<'_> {
    pub fn is_full(&self) -> bool {
        self.accepted.len() >= self.assignment.max_entries
    }

    /// As [`Self::submit`], for an editor that goes on after moderation has refused the check.
    pub async fn submit_or_set_aside(&mut self, submission: &Submission) -> Result<Receipt> {
        match self.submit(submission).await {
            Err(refusal) if Fault::is_moderation(&refusal) => {
                self.put_aside(self.place(&submission.story)?)?;
                bail!("the provider's moderation refuses this story, so it is set aside")
            }
            other => other,
        }
    }

    /// A plain error means that the entry was not even checked.
    pub async fn submit(&mut self, submission: &Submission) -> Result<Receipt> {
        let place = self.admit(submission).inspect_err(|reason| {
            self.removed.push(Aside {
                story: None,
                title: text::shortened(&text::one_line(&submission.headline), 160),
                link: String::new(),
                reason: reason.to_string(),
            });
        })?;
        let tries = *self.submissions.entry(place).and_modify(|tries| *tries += 1).or_insert(1);
        let (entry, refusals) = self.checked(submission, place).await?;
        let link = self.story(place)?.links.first().cloned().unwrap_or_default();
        self.removed.extend(refusals.iter().map(|refusal| Aside {
            story: None,
            title: text::shortened(&refusal.text, 300),
            link: link.clone(),
            reason: refusal.reason.clone(),
        }));
        let can_repair = !refusals.is_empty() && tries < MOST_SUBMISSIONS;
        let earlier = self.accepted.iter().position(|accepted| accepted.story == place);
        let mut lines = vec![match (&entry, earlier) {
            (Some(entry), _) if refusals.is_empty() => {
                format!("Accepted, with {} claims.", entry.claims.len())
            }
            (Some(entry), _) => {
                format!("Accepted with {} claims, without what is refused below.", entry.claims.len())
            }
            (None, Some(_)) => "Refused. The earlier version stands.".to_owned(),
            (None, None) => "Refused.".to_owned(),
        }];
        lines
            .extend(refusals.iter().map(|refusal| format!("- {} refused: {}", refusal.part, refusal.reason)));
        if !refusals.is_empty() {
            lines.push(
                if can_repair {
                    "You may submit the whole entry again, repaired."
                } else {
                    "No repairs are left for this story."
                }
                .to_owned(),
            );
        }
        let accepted = entry.is_some();
        match (entry, earlier) {
            (Some(entry), Some(index)) => self.accepted[index] = Accepted { story: place, entry, can_repair },
            (Some(entry), None) => self.accepted.push(Accepted { story: place, entry, can_repair }),
            (None, Some(index)) => self.accepted[index].can_repair = can_repair,
            (None, None) => {}
        }
        Ok(Receipt { text: lines.join("\n"), accepted, can_repair })
    }

    fn admit(&self, submission: &Submission) -> Result<usize> {
        let place = self.place(&submission.story)?;
        match self.accepted.iter().find(|accepted| accepted.story == place) {
            Some(accepted) if !accepted.can_repair => {
                bail!("this story already has its entry; one story takes one place")
            }
            None if self.is_full() => bail!("all {} places are taken", self.assignment.max_entries),
            _ if self.submissions.get(&place).is_some_and(|&tries| tries >= MOST_SUBMISSIONS) => {
                bail!("no repairs are left for this story")
            }
            _ if matches!(
                self.assignment.window.timing(self.story(place)?.published),
                Timing::Old | Timing::Future
            ) =>
            {
                bail!("this story is outside the window")
            }
            _ if !(1..=MOST_CLAIMS).contains(&submission.claims.len()) => {
                bail!("an entry needs 1 to {MOST_CLAIMS} claims")
            }
            _ => Ok(place),
        }
    }

    fn cited<'d>(
        &self,
        claim: &SubmittedClaim,
        documents: &'d [Document],
    ) -> Result<Vec<Passage<'d>>, String> {
        let passage = |name: &String| {
            let id: PassageId = name.parse().map_err(|()| {
                format!("\"{}\" is not a passage id such as d12.3", text::shortened(name, 30))
            })?;
            let passage = Passage::find(documents, id).ok_or(format!(
                "there is no passage {id} in this story; if it belongs here, join the stories"
            ))?;
            if self.shown.contains(&id) {
                Ok(passage)
            } else {
                Err(format!("you were not shown {id}; read it first"))
            }
        };
        let mut passages: Vec<Passage> =
            claim.passages.iter().take(MOST_CITATIONS).map(passage).collect::<Result<_, _>>()?;
        passages.dedup_by_key(|passage| passage.id());
        if passages.is_empty() { Err("it cites no passage".into()) } else { Ok(passages) }
    }

    async fn checked(&self, submission: &Submission, place: usize) -> Result<(Option<Entry>, Vec<Refusal>)> {
        let story = self.story(place)?;
        let mut documents = story.documents.clone();
        let is_cited = |loose: &&Document| {
            submission
                .claims
                .iter()
                .flat_map(|claim| &claim.passages)
                .any(|name| name.parse::<PassageId>().is_ok_and(|id| id.document == loose.id))
        };
        documents.extend(self.loose.iter().filter(is_cited).cloned());
        let body = documents
            .iter()
            .flat_map(|document| document.body().map(move |(number, _)| Passage { document, number }));
        let shown: Vec<Passage> = body.filter(|passage| self.shown.contains(&passage.id())).collect();
        let citations: Vec<_> = submission.claims.iter().map(|claim| self.cited(claim, &documents)).collect();
        let proposal = |(claim, cites): (&SubmittedClaim, &Result<Vec<_>, String>)| {
            let role = if claim.kind == Some(Kind::SinceThen) { Role::SinceThen } else { Role::Fact };
            Some(Proposal { text: text::one_line(&claim.text), cites: cites.clone().ok()?, role })
        };
        let proposals: Vec<Proposal> =
            submission.claims.iter().zip(&citations).filter_map(proposal).collect();
        let (headline, for_us, not_known) =
            (text::one_line(&submission.headline), filled(&submission.for_us), filled(&submission.not_known));
        let about = self.assignment.known_of_readers();
        let written = Written {
            headline: &headline,
            claims: &proposals,
            for_us: for_us.as_deref(),
            not_known: not_known.as_deref(),
            about: &about,
            language: self.assignment.language,
            shown: &shown,
        };
        let checked = self.assignment.verifier.check_written(&written, &documents, self.llm).await?;
        let mut in_order = checked.claims.into_iter();
        let verdicts: Vec<Verdict> = citations
            .into_iter()
            .map(|cites| cites.and_then(|_| in_order.next().unwrap_or(Err("it was not checked".into()))))
            .collect();

        let (mut claims, mut refusals) = (Vec::<Claim>::new(), Vec::new());
        for (index, (submitted, verdict)) in submission.claims.iter().zip(&verdicts).enumerate() {
            let verdict = verdict.clone().and_then(|claim| {
                self.objection(&claim, submitted, &verdicts, &claims, place).map_or(Ok(claim), Err)
            });
            let text = text::one_line(&submitted.text);
            self.access.trace(&match &verdict {
                Ok(claim) => claim.as_step(),
                Err(reason) => Step::Check {
                    claim: text.clone(),
                    passages: submitted.passages.iter().filter_map(|name| name.parse().ok()).collect(),
                    kept: false,
                    reason: reason.clone(),
                },
            })?;
            match verdict {
                Ok(claim) => claims.push(claim),
                Err(reason) => refusals.push(Refusal { part: format!("claim {}", index + 1), text, reason }),
            }
        }
        let Some(lead) = lead_link(&claims, story, &documents) else {
            let reason = "it rests on no standing claim from this story's reports in the window".to_owned();
            refusals.extend((!claims.is_empty()).then(|| Refusal {
                part: "the entry".into(),
                text: headline,
                reason,
            }));
            return Ok((None, refusals));
        };
        let mut kept = |part: &str,
                        text: Option<String>,
                        verdict: Result<(), String>|
         -> Result<Option<String>> {
            let Some(text) = text else { return Ok(None) };
            self.access.trace(&Step::Check {
                claim: text.clone(),
                passages: Vec::new(),
                kept: verdict.is_ok(),
                reason: verdict.clone().err().unwrap_or(part.to_owned()),
            })?;
            Ok(verdict
                .map_err(|reason| refusals.push(Refusal { part: part.into(), text: text.clone(), reason }))
                .ok()
                .map(|()| text))
        };
        let first = claims.iter().find(|claim| claim.stands()).map(|claim| text::shortened(&claim.text, 140));
        let title = kept("headline", Some(headline), checked.headline)?.or(first).unwrap_or_default();
        let (for_us, not_known) =
            (kept("for_us", for_us, checked.for_us)?, kept("not_known", not_known, checked.not_known)?);
        let act_by = self.deadline(submission, &claims);
        let entry = story.entry(title, &lead, claims, &self.assignment.window);
        Ok((Some(Entry { for_us, not_known, act_by: act_by.or(entry.act_by), ..entry }), refusals))
    }

    /// What is wrong with a supported claim in this place.
    fn objection(
        &self,
        claim: &Claim,
        submitted: &SubmittedClaim,
        all: &[Verdict],
        earlier: &[Claim],
        place: usize,
    ) -> Option<String> {
        let own = term_set(&claim.text);
        let repeats =
            |other: &Claim| coverage(&own, &term_set(&other.text)) >= 0.9 && other.status == claim.status;
        let elsewhere = self
            .accepted
            .iter()
            .filter(|accepted| accepted.story != place)
            .flat_map(|accepted| &accepted.entry.claims);
        if earlier.iter().any(repeats)
            || elsewhere
                .clone()
                .any(|other| repeats(other) || other.evidence[0].passage == claim.evidence[0].passage)
        {
            return Some("it repeats what the briefing already says".into());
        }
        let against = claim.evidence.iter().find(|evidence| evidence.against)?;
        let (id, quote) = (against.passage, &against.quote);
        let is_replacement = |other: &Claim| {
            other.stands() && other.evidence.iter().any(|evidence| evidence.passage.document == id.document)
        };
        match (claim.status, submitted.kind.unwrap_or_default()) {
            (Status::Superseded, Kind::Superseded | Kind::Disputed)
                if all.iter().flatten().any(is_replacement) =>
            {
                None
            }
            (Status::Superseded, _) => Some(format!(
                "{id} replaces it: \"{quote}\" Tell that instead; this may stay beside it with kind \"superseded\""
            )),
            (_, Kind::Disputed | Kind::Superseded) => None,
            _ => Some(format!("{id} contradicts it: \"{quote}\" Drop it, or give it kind \"disputed\"")),
        }
    }

    /// The model's date counts only if a standing claim gives that day, and it has not passed.
    fn deadline(&self, submission: &Submission, claims: &[Claim]) -> Option<NaiveDate> {
        let date: NaiveDate = submission.act_by.as_ref()?.trim().parse().ok()?;
        let is_given = claims.iter().any(|claim| claim.names_day(date));
        (is_given && (0..300).contains(&(date - self.assignment.window.today()).num_days())).then_some(date)
    }
}

/// The first report of the window that a standing claim cites. A page that was opened from one stands for the story's best.
fn lead_link(claims: &[Claim], story: &Candidate, all: &[Document]) -> Option<String> {
    let is_loose_tool =
        |document: &&Document| document.attribution.tool && !story.documents.contains(document);
    let rests_on_tool = |claim: &Claim| {
        all.iter().filter(is_loose_tool).any(|tool| tool.id == claim.evidence[0].passage.document)
    };
    let cited = claims
        .iter()
        .filter(|claim| claim.stands() && !rests_on_tool(claim))
        .flat_map(|claim| &claim.evidence);
    let documents: Vec<&Document> = cited
        .filter_map(|evidence| {
            story.documents.iter().find(|document| document.id == evidence.passage.document)
        })
        .collect();
    let report =
        documents.iter().find(|document| document.item.is_some_and(|item| story.items.contains(&item)));
    let opened =
        documents.iter().any(|document| document.item.is_none()).then(|| story.links.first()).flatten();
    report.map(|document| &document.link).or(opened).cloned()
}
