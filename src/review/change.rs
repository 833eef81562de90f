//! Applies the owner's change to a draft. Each makes a new revision, which needs its own approval.

use anyhow::{Result, bail};

use super::{Gate, command::Change};
use crate::{
    config::{BadInput, Briefing},
    domain::{
        document::{Document, Passage},
        draft::{Aside, Claim, Draft, Entry, Status},
        language::say,
        text,
    },
    editor::{self, Candidate, Desk, shelf::Shelf},
    nlp::{Job, Models},
    render::FIRST_NEAR_MISS,
    select::voices::Publishers,
    store::Revision,
    verify::{Proposal, Verifier},
};

const LONGEST_TEXT: usize = 600;

pub(super) fn index(number: usize, first: usize, count: usize, what: &str) -> Result<usize> {
    match number.checked_sub(first).filter(|&index| index < count) {
        Some(index) => Ok(index),
        None if count == 0 => bail!(BadInput(format!("this draft has no {what}"))),
        None => bail!(BadInput(format!(
            "there is no {what} {number}; choose from {first} to {}",
            first + count - 1
        ))),
    }
}

fn owners_text(text: &str) -> Result<String> {
    let text = text::one_line(text);
    if text.chars().count() > LONGEST_TEXT {
        bail!(BadInput(format!("the text is longer than {LONGEST_TEXT} characters; shorten it")));
    }
    Ok(text)
}

impl Gate<'_> {
    /// Any change but a redo, which is a run.
    pub async fn change(&self, base: &Revision, change: &Change) -> Result<Revision> {
        let (mut draft, language) = (base.draft.clone(), base.draft.language);
        let entry_at = |number: &usize| index(*number, 1, base.draft.entries.len(), "entry");
        let done = match change {
            Change::Drop { entry, .. } => {
                draft.entries.remove(entry_at(entry)?);
                if draft.entries.is_empty() {
                    bail!(BadInput("that is the only entry; reject the draft instead".into()));
                }
                let taken = say!(language, "An entry was taken out in review.", "审阅时删去了条目。");
                draft.shortfall = Some(
                    [draft.shortfall.unwrap_or_default().replace(&taken, ""), taken]
                        .join(" ")
                        .trim()
                        .to_owned(),
                );
                say!(language, "Entry {entry} is dropped.", "已删除第 {entry} 条。")
            }
            Change::Swap { entry, near_miss } => {
                let (out, place) = (
                    entry_at(entry)?,
                    index(*near_miss, FIRST_NEAR_MISS, draft.review.near_misses.len(), "near miss")?,
                );
                let written = self.write_near_miss(base, place, &mut draft).await?;
                let old = std::mem::replace(&mut draft.entries[out], written);
                let (story, link) = (old.story(), old.links.into_iter().next().unwrap_or_default());
                draft.review.near_misses[place] = Aside { story, title: old.title, link, reason: old.why };
                say!(language, "Entry {entry} is swapped.", "已替换第 {entry} 条。")
            }
            Change::Headline { entry, text } => {
                let (target, text) = (&mut draft.entries[entry_at(entry)?], owners_text(text)?);
                if text.is_empty() {
                    bail!(BadInput("a headline cannot be empty".into()));
                }
                let checked = self.recheck(base, target, &text, &target.claims).await?;
                (target.title, target.title_by_owner) = (text, checked.is_none_or(|claim| !claim.stands()));
                say!(language, "The headline of entry {entry} is changed.", "已修改第 {entry} 条的标题。")
            }
            Change::Claim { entry, claim, text } => {
                let target = &mut draft.entries[entry_at(entry)?];
                self.reword(
                    base,
                    target,
                    index(*claim, 1, target.claims.len(), "sentence")?,
                    owners_text(text)?,
                )
                .await?;
                say!(language, "A sentence of entry {entry} is changed.", "已修改第 {entry} 条中的一句。")
            }
            Change::Note { text } => {
                draft.note = Some(owners_text(text)?).filter(|text| !text.is_empty());
                say!(language, "Your note is changed.", "已更新你的备注。")
            }
            Change::Redo { .. } => bail!("a redo is a run, not a change"),
        };
        self.store.atomically(|| {
            if let Change::Drop { entry, reason } = change {
                self.note_reason(base, reason, Some(&base.draft.entries[entry_at(entry)?].title))?;
            }
            self.revise(base, draft, done)
        })
    }

    async fn reword(&self, base: &Revision, entry: &mut Entry, place: usize, text: String) -> Result<()> {
        let old = entry.claims[place].clone();
        if text.is_empty() {
            entry.claims.remove(place);
        } else {
            let checked = self.recheck(base, entry, &text, std::slice::from_ref(&old)).await?;
            let owners = Claim {
                text,
                status: Status::Reported,
                caveat: None,
                role: old.role,
                evidence: Vec::new(),
                by_owner: true,
            };
            entry.claims[place] = checked.map_or(owners, |claim| Claim { role: old.role, ..claim });
        }
        if !entry.claims.iter().any(Claim::stands) {
            bail!(BadInput("that would leave the entry with nothing to say; drop it instead".into()));
        }
        entry.act_by = entry.act_by.filter(|&day| entry.claims.iter().any(|claim| claim.names_day(day)));
        Ok(())
    }

    /// The stored stories, with their documents.
    fn stories(&self, base: &Revision) -> Result<Vec<Candidate>> {
        let stored: Vec<(Candidate, Vec<i64>)> = self.store.stories(base.id)?;
        stored
            .into_iter()
            .map(|(story, ids)| Ok(Candidate { documents: self.store.documents(&ids)?, ..story }))
            .collect()
    }

    /// The owner's wording as a claim, if the evidence of `cited` carries it.
    async fn recheck(
        &self,
        base: &Revision,
        entry: &Entry,
        text: &str,
        cited: &[Claim],
    ) -> Result<Option<Claim>> {
        let own = self
            .stories(base)?
            .into_iter()
            .filter(|story| story.items.iter().any(|item| entry.items.contains(item)));
        let mut documents: Vec<Document> = own.flat_map(|story| story.documents).collect();
        // Wording that was the owner's has no evidence of its own, so the entry's stands in.
        let cited = if cited.iter().all(|claim| claim.by_owner) { &entry.claims } else { cited };
        let ids: Vec<_> = cited
            .iter()
            .flat_map(|claim| &claim.evidence)
            .filter(|evidence| !evidence.against)
            .map(|evidence| evidence.passage)
            .collect();
        let missing: Vec<i64> = ids
            .iter()
            .map(|id| id.document)
            .filter(|id| documents.iter().all(|known| known.id != *id))
            .collect();
        documents.extend(self.store.documents(&missing)?);
        let pool: Vec<Passage> = ids.iter().filter_map(|&id| Passage::find(&documents, id)).collect();
        let models = Models::prepare(&self.config.local_models, &[Job::Entailment]).await;
        let proposal = Proposal::finding(text, &pool);
        Ok(Verifier { models: &models, zone: base.draft.window.zone }
            .check(&[proposal], &documents)?
            .into_iter()
            .flatten()
            .next())
    }

    /// By the briefing's own editor, so that it is in the same language and passes the same checks.
    async fn write_near_miss(&self, base: &Revision, place: usize, draft: &mut Draft) -> Result<Entry> {
        let near_miss = &base.draft.review.near_misses[place];
        // A draft of an earlier release names its near misses by link alone.
        let is_meant = |story: &Candidate| match near_miss.story {
            Some(item) => story.items.contains(&item),
            None => story.links.contains(&near_miss.link),
        };
        let Some(story) = self.stories(base)?.into_iter().find(is_meant) else {
            bail!(BadInput(
                "that near miss did not reach the shortlist, so no evidence was stored for it".into()
            ));
        };
        let (window, models) =
            (base.draft.window, Models::prepare(&self.config.local_models, &[Job::Entailment]).await);
        let about = Some("The owner chose the one story on the shortlist, so write its entry.".to_owned());
        let configured = self.config.briefing(Some(&base.briefing))?;
        let briefing = Briefing {
            max_entries: 1,
            about: configured.about.iter().cloned().chain(about).reduce(|a, b| format!("{a} {b}")),
            ..configured.clone()
        };
        let desk = Desk {
            briefing: &briefing,
            window,
            shortlist: &[story],
            told: &[],
            question: None,
            verifier: Verifier { models: &models, zone: window.zone },
        };
        let shelf = Shelf {
            store: self.store,
            run: base.run,
            sources: &[],
            items: &[],
            publishers: &Publishers::of(&[]),
            reasons: &[],
            collector: None,
            tool_servers: &self.config.mcp,
            zone: window.zone,
        };
        let edited = editor::edit(&desk, &shelf, self.config.model.as_ref(), Default::default()).await?;
        draft.review.notes.extend(edited.warning.into_iter().chain(edited.notes));
        draft.review.usage = [draft.review.usage, edited.usage].into_iter().flatten().reduce(|a, b| a + b);
        Ok(edited.entries.into_iter().next().ok_or_else(|| {
            BadInput("that near miss has no text from which an entry could be written".into())
        })?)
    }
}
