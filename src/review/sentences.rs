//! Changes the words of one entry. New wording is checked against the entry's evidence.

use anyhow::{Result, bail};

use super::{
    current::{List, place_in_list},
    editing::{Editing, story_of},
};
use crate::{
    clients::local_models::{Job, Models},
    error::BadInput,
    model::{
        document::{Document, Passage, PassageId},
        draft::{Claim, Entry, Role, Status},
    },
    text::{self, language::say},
    verify::{Proposal, Verifier},
};

impl Editing<'_> {
    pub async fn set_headline(&mut self, number: usize, text: &str) -> Result<()> {
        let entry = self.entry(number)?.clone();
        let title = self.within_limit(text::one_line(text))?;
        if title.is_empty() {
            bail!(BadInput(say!(self.language(), "review.headline_cannot_empty")));
        }
        let checked = self.check_wording(&entry, &title, &entry.claims).await?;
        let title_by_owner = checked.is_none_or(|claim| !claim.stands());
        self.replace_entry(number, Entry { title, title_by_owner, ..entry }).map(drop)
    }

    /// An empty text removes the sentence.
    pub async fn set_sentence(&mut self, number: usize, sentence: usize, text: &str) -> Result<()> {
        let mut entry = self.entry(number)?.clone();
        let place = place_in_list(sentence, 1, entry.claims.len(), List::Sentences, self.language())?;
        let text = self.within_limit(text::one_line(text))?;
        if text.is_empty() {
            entry.claims.remove(place);
        } else {
            let role = entry.claims[place].role;
            entry.claims[place] =
                match self.check_wording(&entry, &text, &entry.claims[place..=place]).await? {
                    Some(checked) => Claim { role, ..checked },
                    None => Claim {
                        text,
                        status: Status::Reported,
                        caveat: None,
                        role,
                        evidence: Vec::new(),
                        by_owner: true,
                    },
                };
        }
        if !entry.claims.iter().any(Claim::stands) {
            bail!(BadInput(say!(self.language(), "review.would_leave_entry")));
        }
        entry.act_by = entry.act_by.filter(|&day| entry.claims.iter().any(|claim| claim.names_day(day)));
        self.replace_entry(number, entry).map(drop)
    }

    /// `sentence` is "REPORT.SENTENCE". It goes where its report has it, or else at the end.
    pub async fn add_sentence(&mut self, number: usize, sentence: &str) -> Result<()> {
        let language = self.language();
        let mut entry = self.entry(number)?.clone();
        let documents = story_of(&entry, self.base, self.store)?.documents;
        let numbers =
            sentence.split_once('.').and_then(|(report, own)| report.parse().ok().zip(own.parse().ok()));
        let Some((report, own)) = numbers else {
            bail!(BadInput(say!(language, "review.sentence_misnamed")));
        };
        let document = &documents[place_in_list(report, 1, documents.len(), List::Reports, language)?];
        let own = 1 + place_in_list(own, 1, document.body().count(), List::Sentences, language)?;
        let proposal = Proposal::quoting(Passage { document, number: own }, Role::Fact);
        if entry.claims.iter().any(|claim| claim.text == proposal.text) {
            bail!(BadInput(say!(language, "review.entry_has_sentence")));
        }
        let Some(claim) = self.check(proposal, &documents).await? else {
            bail!(BadInput(say!(language, "review.sentence_refused")));
        };
        let is_later = |other: &Claim| {
            let cited = other.evidence.first().map(|evidence| evidence.passage);
            cited.is_some_and(|cited| cited.document == document.id && cited.number > own)
        };
        // The opening stays first.
        let place =
            entry.claims.iter().skip(1).position(is_later).map_or(entry.claims.len(), |place| place + 1);
        entry.claims.insert(place, claim);
        self.replace_entry(number, entry).map(drop)
    }

    /// The owner's wording as a claim, if the evidence of the claims that it `replaces` carries it.
    async fn check_wording(&self, entry: &Entry, text: &str, replaces: &[Claim]) -> Result<Option<Claim>> {
        let documents = story_of(entry, self.base, self.store)?.documents;
        // Wording that was the owner's has no evidence of its own, so the entry's stands in.
        let claims = if replaces.iter().all(|claim| claim.by_owner) { &entry.claims } else { replaces };
        let evidence = claims.iter().flat_map(|claim| &claim.evidence).filter(|evidence| !evidence.against);
        let cited: Vec<PassageId> = evidence.map(|evidence| evidence.passage).collect();
        let pool: Vec<Passage> = cited.iter().filter_map(|&id| Passage::find(&documents, id)).collect();
        self.check(Proposal::finding(text, &pool), &documents).await
    }

    async fn check(&self, proposal: Proposal<'_>, story: &[Document]) -> Result<Option<Claim>> {
        let models = Models::prepare(&self.config.local_models, &[Job::Entailment]).await;
        let verifier = Verifier { models: &models, zone: self.draft.window.zone };
        Ok(verifier.check(&[proposal], story)?.into_iter().flatten().next())
    }
}
