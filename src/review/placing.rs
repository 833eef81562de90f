//! Writes a story that the owner chose as an entry, and gives it a place.

use anyhow::{Result, bail};
use chrono::DateTime;

use super::{
    current::{List, place_in_list},
    editing::{Editing, story_of},
};
use crate::{
    clients::{
        llm::Spent,
        local_models::{Job, Models},
    },
    editor::{self, Assignment, Candidate, Guidance, OwnerWish, Task, access::SourceAccess},
    error::BadInput,
    model::{
        draft::{Entry, MOST_ENTRIES},
        reason::ReasonKind,
        time::Timing,
    },
    text::{language::say, link},
    verify::Verifier,
};

impl Editing<'_> {
    /// Fails at once if the story would have no place, before anything is read for it.
    pub fn check_place(&self, instead_of: Option<usize>) -> Result<()> {
        match instead_of {
            Some(number) => self.entry(number).map(drop),
            None if self.draft.entries.len() < MOST_ENTRIES => Ok(()),
            None => bail!(BadInput(say!(self.language(), "review.issue_has_three"))),
        }
    }

    /// Returns the number of its entry. One that makes way for it becomes a near miss.
    pub async fn place(&mut self, story: Candidate, instead_of: Option<usize>) -> Result<usize> {
        let has_story = |items: &[_]| items.iter().any(|item| story.items.contains(item));
        if let Some(place) = self.draft.entries.iter().position(|entry| has_story(&entry.items)) {
            bail!(BadInput(say!(self.language(), "review.story_entry_already", number = place + 1)));
        }
        self.draft.also.retain(|mention| !has_story(&mention.items));
        let misses = &mut self.draft.review.near_misses;
        let was_at = misses.iter().position(|miss| match miss.story {
            Some(item) => story.items.contains(&item),
            None => story.links.contains(&miss.link),
        });
        if let Some(place) = was_at {
            misses.remove(place);
        }
        self.draft.review.unreadable.retain(|aside| aside.story != story.id());
        let entry = Entry { cautions: self.cautions(&story)?, ..self.write_entry(story).await? };
        let Some(number) = instead_of else {
            self.draft.entries.push(entry);
            // What it says of the missing entries no longer holds.
            self.draft.shortfall = None;
            return Ok(self.draft.entries.len());
        };
        let old = self.replace_entry(number, entry)?.into_aside();
        let misses = &mut self.draft.review.near_misses;
        misses.insert(was_at.unwrap_or(misses.len()), old);
        Ok(number)
    }

    /// `report` is its number among the story's documents, or its link.
    pub async fn set_lead(&mut self, number: usize, report: &str) -> Result<()> {
        let old = self.entry(number)?.clone();
        let story = story_of(&old, self.base, self.store)?;
        let reports = &story.documents;
        let by_link =
            reports.iter().position(|other| link::canonical(&other.link) == link::canonical(report));
        let own_number = by_link.map_or_else(|| report.parse().unwrap_or(0), |place| place + 1);
        let lead =
            reports[place_in_list(own_number, 1, reports.len(), List::Reports, self.language())?].clone();
        let alone = Candidate { core: vec![lead.id], follow_ups: Vec::new(), ..story.clone() };
        let written = self.write_entry(alone).await?;
        let linked = story.entry(String::new(), &lead.link, Vec::new(), &self.draft.window);
        let mut entry = Entry {
            links: linked.links,
            more_reports: linked.more_reports,
            cautions: old.cautions,
            ..written
        };
        if old.title_by_owner {
            (entry.title, entry.title_by_owner) = (old.title, true);
        }
        self.replace_entry(number, entry).map(drop)
    }

    /// Why a run would have left the story out, whatever its rank. The owner decides.
    fn cautions(&self, story: &Candidate) -> Result<Vec<String>> {
        let (language, window) = (self.language(), self.draft.window);
        let mut cautions = Vec::new();
        let day = story.published.map(|date| date.day(window.zone).to_string()).unwrap_or_default();
        match window.timing(story.published) {
            Timing::Old if !story.is_update => {
                cautions.push(say!(language, "review.old_first_published", day));
            }
            Timing::Undated => cautions.push(say!(language, "labels.has_no_date")),
            Timing::Old | Timing::Inside | Timing::Future => {}
        }
        let briefing = &self.base.briefing;
        let weighed =
            story.id().map(|item| self.store.last_reason(item, Some(briefing))).transpose()?.flatten();
        let verdict = weighed.map(|reason| reason.kind);
        let tells_it = |entry: &Entry| entry.items.iter().any(|item| story.items.contains(item));
        let was_told = self.store.told_since(briefing, DateTime::UNIX_EPOCH)?.iter().any(tells_it);
        if was_told || verdict == Some(ReasonKind::AlreadyTold) {
            cautions.push(say!(language, "labels.readers_were_told"));
        } else if verdict == Some(ReasonKind::Retold) {
            cautions.push(say!(language, "labels.retells_older_news"));
        }
        Ok(cautions)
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
            None => bail!(BadInput(say!(briefing.language, "review.no_text"))),
        }
    }
}
