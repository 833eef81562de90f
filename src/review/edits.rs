//! Applies the owner's change to a draft. Each makes a new revision, which needs its own approval.

use anyhow::{Context, Result, bail};

use super::{
    Change, Gate,
    current::{List, entry_place, place_in_list},
    editing::Editing,
    feedback,
};
use crate::{
    config::Config,
    error::BadInput,
    model::{draft::Edit, review::Revision},
    store::Store,
    text::{self, language::say},
};

/// In characters. Mail programs show far less.
const LONGEST_SUBJECT: usize = 150;

/// Makes any change but a redo, which is a run.
pub async fn apply(change: &Change, base: &Revision, config: &Config, store: &Store) -> Result<Revision> {
    if let Change::Undo { revision } = change {
        return undo(base, *revision, config, store);
    }
    let mut editing = Editing { base, draft: base.draft.clone(), config, store };
    let mut edit = Edit::described(editing.make(change).await?);
    store.atomically(|| {
        if let Change::Drop { entry, reason } | Change::Swap { entry, reason, .. } = change {
            let dropped = &base.draft.entries[entry_place(&base.draft, *entry)?];
            edit.memory = feedback::remember_reason(base, reason, Some(&dropped.title), store)?;
        }
        Gate::new(config, store).offer_revision(base, editing.draft, edit)
    })
}

/// Offers an earlier revision's content anew. Undoing again goes further back, and does not undo the undo.
fn undo(base: &Revision, to: Option<u32>, config: &Config, store: &Store) -> Result<Revision> {
    let language = base.draft.language;
    let origin = |revision: &Revision| {
        revision.draft.review.change.as_ref().and_then(|change| change.restores).unwrap_or(revision.number)
    };
    let number = to.unwrap_or(origin(base) - 1);
    if to.is_none() && number == 0 {
        bail!(BadInput(say!(language, "review.there_nothing_undo")));
    }
    let place = place_in_list(number as usize, 1, base.number as usize - 1, List::Revisions, language)?;
    let revisions = store.revisions(base.id)?;
    let (earlier, undone) = revisions[place..].split_first().context("a revision is missing")?;
    let done = say!(language, "review.undone", number);
    store.atomically(|| {
        for memory in undone.iter().filter_map(|revision| revision.draft.review.change.as_ref()?.memory) {
            store.forget(memory)?;
        }
        let edit = Edit { restores: Some(origin(earlier)), ..Edit::described(done) };
        Gate::new(config, store).offer_revision(base, earlier.draft.clone(), edit)
    })
}

impl Editing<'_> {
    /// Returns what was done.
    async fn make(&mut self, change: &Change) -> Result<String> {
        let language = self.language();
        Ok(match change {
            Change::Add { story, instead_of } => {
                self.check_place(*instead_of)?;
                let entry = self.place(self.story_named(story.trim()).await?, *instead_of).await?;
                say!(language, "review.entry_added", entry)
            }
            Change::Drop { entry, .. } => {
                self.drop_entry(*entry)?;
                say!(language, "review.entry_dropped", entry)
            }
            Change::DropAlso { headline } => {
                self.draft.also.remove(place_in_list(
                    *headline,
                    1,
                    self.draft.also.len(),
                    List::Headlines,
                    language,
                )?);
                say!(language, "review.headline_taken_out")
            }
            Change::Swap { entry, near_miss, .. } => {
                self.check_place(Some(*entry))?;
                self.place(self.near_miss(*near_miss).await?, Some(*entry)).await?;
                say!(language, "review.entry_swapped", entry)
            }
            Change::Move { entry, to } => {
                let (from, place) = (entry_place(&self.draft, *entry)?, entry_place(&self.draft, *to)?);
                let moved = self.draft.entries.remove(from);
                self.draft.entries.insert(place, moved);
                say!(language, "review.entry_now_entry", entry, to)
            }
            Change::Lead { entry, report } => {
                self.set_lead(*entry, report).await?;
                say!(language, "review.lead_changed", entry)
            }
            Change::Headline { entry, text } => {
                self.set_headline(*entry, text).await?;
                say!(language, "review.headline_entry_changed", entry)
            }
            Change::Claim { entry, claim, text } => {
                self.set_sentence(*entry, *claim, text).await?;
                say!(language, "review.sentence_entry_changed", entry)
            }
            Change::Remove { entry, sentence } => {
                self.set_sentence(*entry, *sentence, "").await?;
                say!(language, "review.sentence_entry_taken", entry)
            }
            Change::Quote { entry, sentence } => {
                self.add_sentence(*entry, sentence).await?;
                say!(language, "review.sentence_added_entry", entry)
            }
            Change::Subject { text } => {
                self.set_subject(text)?;
                say!(language, "review.subject_changed")
            }
            Change::Note { text } => {
                self.draft.note =
                    Some(self.within_limit(text::paragraphs(text))?).filter(|text| !text.is_empty());
                say!(language, "review.your_note_changed")
            }
            Change::Undo { .. } | Change::Redo { .. } => bail!("it replaces the whole draft"),
        })
    }

    /// It becomes the last near miss, so that it can be put back.
    fn drop_entry(&mut self, number: usize) -> Result<()> {
        let draft = &mut self.draft;
        let dropped = draft.entries.remove(entry_place(draft, number)?);
        if draft.entries.is_empty() {
            bail!(BadInput(say!(draft.language, "review.only_entry_reject")));
        }
        draft.review.near_misses.push(dropped.into_aside());
        let taken = say!(draft.language, "review.entry_taken_out");
        let earlier = draft.shortfall.take().unwrap_or_default().replace(&taken, "");
        draft.shortfall = Some(format!("{earlier} {taken}").trim().to_owned());
        Ok(())
    }

    fn set_subject(&mut self, text: &str) -> Result<()> {
        let subject = text::one_line(text);
        if subject.chars().count() > LONGEST_SUBJECT {
            bail!(BadInput(say!(self.language(), "review.too_long", limit = LONGEST_SUBJECT)));
        }
        self.draft.subject = Some(subject).filter(|subject| !subject.is_empty());
        Ok(())
    }
}
