//! Applies the owner's change to a draft. Each makes a new revision, which needs its own approval.

use anyhow::{Result, bail};

use super::{
    Change, Gate,
    current::{entry_place, place_in_list},
    feedback,
};
use crate::{
    clients::{
        llm::Spent,
        local_models::{Job, Models},
    },
    config::Config,
    editor::{self, Assignment, Candidate, Guidance, OwnerWish, Task, access::SourceAccess},
    error::BadInput,
    model::{
        document::{Document, Passage, PassageId},
        draft::{Aside, Claim, Draft, Entry, Status},
        ids::DocumentId,
        review::Revision,
    },
    render::FIRST_NEAR_MISS,
    store::Store,
    text::{self, language::say},
    verify::{Proposal, Verifier},
};

/// In characters.
const LONGEST_TEXT: usize = 600;

/// Makes any change but a redo, which is a run.
pub async fn apply(change: &Change, base: &Revision, config: &Config, store: &Store) -> Result<Revision> {
    let mut editing = Editing { base, draft: base.draft.clone(), config, store };
    let language = base.draft.language;
    let done = match change {
        Change::Drop { entry, .. } => {
            editing.drop_entry(*entry)?;
            say!(language, "Entry {entry} is dropped.", "已删除第 {entry} 条。")
        }
        Change::Swap { entry, near_miss } => {
            editing.swap(*entry, *near_miss).await?;
            say!(language, "Entry {entry} is swapped.", "已替换第 {entry} 条。")
        }
        Change::Headline { entry, text } => {
            editing.set_headline(*entry, text).await?;
            say!(language, "The headline of entry {entry} is changed.", "已修改第 {entry} 条的标题。")
        }
        Change::Claim { entry, claim, text } => {
            editing.set_sentence(*entry, *claim, text).await?;
            say!(language, "A sentence of entry {entry} is changed.", "已修改第 {entry} 条中的一句。")
        }
        Change::Note { text } => {
            editing.draft.note = Some(within_limit(text::paragraphs(text))?).filter(|text| !text.is_empty());
            say!(language, "Your note is changed.", "已更新你的备注。")
        }
        Change::Redo { .. } => bail!("a redo is a run, not a change"),
    };
    store.atomically(|| {
        if let Change::Drop { entry, reason } = change {
            let dropped = &base.draft.entries[entry_place(&base.draft, *entry)?];
            feedback::remember_reason(base, reason, Some(&dropped.title), store)?;
        }
        Gate::new(config, store).offer_revision(base, editing.draft, done)
    })
}

struct Editing<'a> {
    base: &'a Revision,
    /// The next revision, so far.
    draft: Draft,
    config: &'a Config,
    store: &'a Store,
}

impl Editing<'_> {
    fn drop_entry(&mut self, number: usize) -> Result<()> {
        let draft = &mut self.draft;
        draft.entries.remove(entry_place(draft, number)?);
        if draft.entries.is_empty() {
            bail!(BadInput("that is the only entry; reject the draft instead".into()));
        }
        let taken = say!(draft.language, "An entry was taken out in review.", "审阅时删去了条目。");
        let earlier = draft.shortfall.take().unwrap_or_default().replace(&taken, "");
        draft.shortfall = Some(format!("{earlier} {taken}").trim().to_owned());
        Ok(())
    }

    async fn swap(&mut self, number: usize, near_miss: usize) -> Result<()> {
        let out = entry_place(&self.draft, number)?;
        let near_misses = &self.base.draft.review.near_misses;
        let place = place_in_list(near_miss, FIRST_NEAR_MISS, near_misses.len(), "near miss")?;
        let written = self.write_entry(self.story_behind(&near_misses[place])?).await?;
        let old = std::mem::replace(&mut self.draft.entries[out], written);
        let link = old.links.first().cloned().unwrap_or_default();
        self.draft.review.near_misses[place] =
            Aside { story: old.story(), title: old.title, link, reason: old.why };
        Ok(())
    }

    async fn set_headline(&mut self, number: usize, text: &str) -> Result<()> {
        let place = entry_place(&self.draft, number)?;
        let text = owners_text(text)?;
        if text.is_empty() {
            bail!(BadInput("a headline cannot be empty".into()));
        }
        let entry = &self.draft.entries[place];
        let checked = self.check_wording(entry, &text, &entry.claims).await?;
        let entry = &mut self.draft.entries[place];
        entry.title = text;
        entry.title_by_owner = checked.is_none_or(|claim| !claim.stands());
        Ok(())
    }

    /// An empty text removes the sentence.
    async fn set_sentence(&mut self, number: usize, sentence: usize, text: &str) -> Result<()> {
        let entry_at = entry_place(&self.draft, number)?;
        let mut entry = self.draft.entries[entry_at].clone();
        let place = place_in_list(sentence, 1, entry.claims.len(), "sentence")?;
        let text = owners_text(text)?;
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
            bail!(BadInput("that would leave the entry with nothing to say; drop it instead".into()));
        }
        entry.act_by = entry.act_by.filter(|&day| entry.claims.iter().any(|claim| claim.names_day(day)));
        self.draft.entries[entry_at] = entry;
        Ok(())
    }

    /// The owner's wording as a claim, if the evidence of the claims that it `replaces` carries it.
    async fn check_wording(&self, entry: &Entry, text: &str, replaces: &[Claim]) -> Result<Option<Claim>> {
        let mut documents: Vec<Document> = Vec::new();
        for story in self.stored_stories()? {
            if story.items.iter().any(|item| entry.items.contains(item)) {
                documents.extend(story.documents);
            }
        }
        // Wording that was the owner's has no evidence of its own, so the entry's stands in.
        let claims = if replaces.iter().all(|claim| claim.by_owner) { &entry.claims } else { replaces };
        let evidence = claims.iter().flat_map(|claim| &claim.evidence).filter(|evidence| !evidence.against);
        let cited: Vec<PassageId> = evidence.map(|evidence| evidence.passage).collect();
        let mut missing: Vec<DocumentId> = cited.iter().map(|id| id.document).collect();
        missing.retain(|id| documents.iter().all(|known| known.id != *id));
        documents.extend(self.store.documents(&missing)?);

        let pool: Vec<Passage> = cited.iter().filter_map(|&id| Passage::find(&documents, id)).collect();
        let models = Models::prepare(&self.config.local_models, &[Job::Entailment]).await;
        let verifier = Verifier { models: &models, zone: self.draft.window.zone };
        let verdicts = verifier.check(&[Proposal::finding(text, &pool)], &documents)?;
        Ok(verdicts.into_iter().flatten().next())
    }

    /// The draft's shortlist, with its documents.
    fn stored_stories(&self) -> Result<Vec<Candidate>> {
        let stored: Vec<(Candidate, Vec<DocumentId>)> = self.store.stories(self.base.id)?;
        let with_documents = |(story, ids): (Candidate, Vec<DocumentId>)| {
            Ok(Candidate { documents: self.store.documents(&ids)?, ..story })
        };
        stored.into_iter().map(with_documents).collect()
    }

    fn story_behind(&self, near_miss: &Aside) -> Result<Candidate> {
        let is_meant = |story: &Candidate| match near_miss.story {
            Some(item) => story.items.contains(&item),
            // A draft of format 5 names its near misses by link alone.
            None => story.links.contains(&near_miss.link),
        };
        match self.stored_stories()?.into_iter().find(is_meant) {
            Some(story) => Ok(story),
            None => bail!(BadInput(
                "that near miss did not reach the shortlist, so no evidence was stored for it".into()
            )),
        }
    }

    /// Has the briefing's own editor write the entry, so that it is in the same language and passes the same checks.
    async fn write_entry(&mut self, story: Candidate) -> Result<Entry> {
        let window = self.draft.window;
        let briefing = self.config.briefing(Some(&self.base.briefing))?;
        let models = Models::prepare(&self.config.local_models, &[Job::Entailment]).await;
        let guidance = Guidance { wish: Some(OwnerWish::ThisStory), ..Guidance::new(briefing) };
        let assignment = Assignment {
            task: Task::Briefing(&guidance),
            language: briefing.language,
            max_entries: 1,
            window,

            verifier: Verifier { models: &models, zone: window.zone },
        };
        let access = SourceAccess::new(self.config, self.store, self.base.run, &[], &[]);
        let edited =
            editor::edit(&[story], &assignment, &access, self.config.model.as_ref(), Spent::default())
                .await?;
        let review = &mut self.draft.review;
        review.notes.extend(edited.warning.into_iter().chain(edited.notes));
        if let Some(usage) = edited.usage {
            review.usage = Some(review.usage.unwrap_or_default() + usage);
        }
        match edited.entries.into_iter().next() {
            Some(entry) => Ok(entry),
            None => bail!(BadInput("that near miss has no text from which an entry could be written".into())),
        }
    }
}

fn owners_text(text: &str) -> Result<String> {
    within_limit(text::one_line(text))
}

fn within_limit(text: String) -> Result<String> {
    if text.chars().count() > LONGEST_TEXT {
        bail!(BadInput(format!("the text is longer than {LONGEST_TEXT} characters; shorten it")));
    }
    Ok(text)
}
