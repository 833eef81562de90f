//! The fourth stage: makes the draft, with its outcome, the reason for a shortfall, and what became of every item.

use anyhow::Result;

use super::{
    Run, collecting::Collected, editing::Written, entry_notes, selecting::Selected, shortfall,
    shortlist::NEAR_MISSES,
};
use crate::{
    config::Source,
    editor::{Candidate, Edited},
    model::{
        document::Document,
        draft::{Aside, Draft, Funnel, Mention, Review, RunOutcome},
        ids::ItemId,
        item::Item,
        reason::{Reason, ReasonKind},
    },
    render::day_name,
    text::language::{Language, say},
};

const UNDATED_LISTED: usize = 8;

pub struct Drafted {
    pub outcome: RunOutcome,
    pub draft: Draft,
    /// Why each item is in or out, for `briefd why`.
    pub reasons: Vec<(ItemId, Reason)>,
}

impl Run<'_> {
    pub fn draft(&self, collected: &Collected, selected: &Selected, written: &Written) -> Result<Drafted> {
        let Written { shortlist, edited } = written;
        let briefing = &self.request.briefing;
        let summary =
            Summary { run: self, collected, selected, shortlist, edited, language: briefing.language };
        let draft = Draft {
            title: briefing.title().to_owned(),
            note: None,
            subject: None,
            signature: self.config.signature(),
            also: summary.also(),
            language: briefing.language,
            window: self.window,
            sample: self.request.sample,
            entries: edited.entries.clone(),
            shortfall: shortfall::explain(briefing, &collected.sources, &selected.selection.funnel, edited),
            review: summary.review()?,
        };
        Ok(Drafted { outcome: summary.outcome()?, draft, reasons: summary.reasons() })
    }
}

struct Summary<'a> {
    run: &'a Run<'a>,
    collected: &'a Collected,
    selected: &'a Selected,
    shortlist: &'a [Candidate],
    edited: &'a Edited,
    language: Language,
}

impl Summary<'_> {
    fn outcome(&self) -> Result<RunOutcome> {
        let mut unread = 0;
        for source in self.failed_sources() {
            if self.run.store.last_good_poll(source)?.is_none_or(|poll| poll < self.run.window.from) {
                unread += 1;
            }
        }
        Ok(match self.edited.entries.len() {
            _ if self.edited.failed => RunOutcome::Failed,
            _ if self.edited.hit_limit => RunOutcome::Limit,
            0 if unread * 2 > self.collected.sources.len() => RunOutcome::Failed,
            0 => RunOutcome::Empty,
            count if count < self.run.request.briefing.max_entries => RunOutcome::Short,
            _ => RunOutcome::Complete,
        })
    }

    fn review(&self) -> Result<Review> {
        let edited = self.edited;
        let model = self.run.config.model.as_ref().filter(|_| edited.usage.is_some());
        let unreadable = edited.unreadable.iter().map(|&place| self.unreadable(place));
        Ok(Review {
            run: self.run.id,
            editor: edited.editor.name().into(),
            model: model.map(|model| model.name.clone()),
            usage: edited.usage,
            currency: model.filter(|model| model.input_price.is_some()).map(|model| model.currency.clone()),
            warning: edited.warning.clone(),
            notes: self.notes()?,
            funnel: Funnel { unreadable: edited.unreadable.len(), ..self.selected.selection.funnel },
            near_misses: self.near_misses(),
            unreadable: unreadable.chain(edited.set_aside.clone()).collect(),
            undated: self.undated(),
            removed: edited.removed.clone(),
            sources: self.collected.sources.clone(),
            change: None,
        })
    }

    fn near_misses(&self) -> Vec<Aside> {
        let is_left = |(place, candidate): &(usize, &Candidate)| {
            !self.edited.unreadable.contains(place)
                && candidate.items.iter().all(|&item| self.entry_with(item).is_none())
        };
        let left = self.shortlist.iter().enumerate().filter(is_left);
        let near_miss = |(place, story): (usize, &Candidate)| {
            let mut aside = Aside { in_words: story.why_in_words.clone(), ..story.aside(story.why.clone()) };
            if self.edited.poorly_told.contains(&place) {
                aside.in_words = Some(say!(self.language, "run.poorly_told"));
            }
            aside
        };
        left.take(NEAR_MISSES).map(near_miss).collect()
    }

    /// The best of the other stories that pass the floor, and that no editor has set aside.
    fn also(&self) -> Vec<Mention> {
        let briefing = &self.run.request.briefing;
        let is_left = |story: &&Candidate| {
            !story.is_doubtful
                && story.items.iter().all(|&item| self.entry_with(item).is_none())
                && self.edited.set_aside.iter().all(|aside| aside.story != story.id())
                && !(briefing.only_my_language && Language::detect(&story.title) != self.language)
        };
        let count = if self.edited.entries.is_empty() { 0 } else { briefing.also };
        let mut left: Vec<Mention> =
            self.shortlist.iter().filter(is_left).filter_map(Candidate::mention).collect();
        // A headline is all that readers get, so one that they can read comes first.
        left.sort_by_key(|story| Language::detect(&story.title) != self.language);
        left.truncate(count);
        left
    }

    fn unreadable(&self, place: usize) -> Aside {
        let story = &self.shortlist[place];
        let reason = self.why_unreadable(place);
        let is_technical = story.problem.as_ref() == Some(&reason);
        let in_words = is_technical.then(|| say!(self.language, "run.page_unreadable"));
        Aside { in_words, ..story.aside(reason) }
    }

    fn undated(&self) -> Vec<Aside> {
        if self.run.request.allow_undated {
            return Vec::new();
        }
        let aside = |item: &Item| {
            let source = &item.origin.name;
            let reason = say!(self.language, "run.from_allow_undated", source);
            Aside {
                story: None,
                title: item.posting.title.clone(),
                link: item.public_link(),
                reason,
                in_words: None,
            }
        };
        let undated =
            self.collected.items.iter().filter(|item| item.published(self.run.window.zone).is_none());
        undated.take(UNDATED_LISTED).map(aside).collect()
    }

    fn notes(&self) -> Result<Vec<String>> {
        let window = self.run.window;
        let mut notes = [&self.run.request.notes[..], &self.edited.notes, &self.selected.notes].concat();
        notes.extend(self.note_on_local_models());
        notes.extend(entry_notes::notes(&self.edited.entries, &self.collected.items, self.language));
        for source in self.failed_sources() {
            if let Some(poll) = self.run.store.last_good_poll(source)?.filter(|poll| *poll > window.from) {
                let name = &source.name;
                let day = day_name(poll.with_timezone(&window.zone).date_naive(), self.language);
                notes.push(say!(self.language, "run.covered_only_up", name, day));
            }
        }
        Ok(notes)
    }

    fn note_on_local_models(&self) -> Option<String> {
        let language = self.language;
        if !self.run.config.local_models.enabled {
            return Some(say!(language, "run.merged_ranked_checked"));
        }
        let models = &self.selected.models;
        let problem = models.problem.as_ref()?;
        Some(match (models.can_embed(), models.can_entail()) {
            (true, _) => say!(language, "run.checked_by_words", problem),
            (false, true) => say!(language, "run.ranked_by_words", problem),
            (false, false) => say!(language, "run.all_by_words", problem),
        })
    }

    fn reasons(&self) -> Vec<(ItemId, Reason)> {
        let mut reasons = self.selected.selection.reasons.clone();
        reasons.retain(|&(item, _)| self.entry_with(item).is_none());
        let count = self.selected.selection.stories.len();
        for (place, story) in self.selected.selection.stories.iter().enumerate() {
            let standing = format!(
                "its story ranked {} of {count}: {}. {}",
                place + 1,
                story.why,
                story.score_explained()
            );
            for item in story.fresh().map(|index| self.collected.items[index].id) {
                let (kind, detail) = match (self.entry_with(item), self.shortlist.get(place)) {
                    (Some(entry), _) => {
                        (ReasonKind::Picked, format!("part of entry {}; {standing}", entry + 1))
                    }
                    // The selection has given its reason.
                    _ if story.is_doubtful => continue,
                    (_, Some(_)) if self.edited.unreadable.contains(&place) => {
                        (ReasonKind::Unreadable, self.why_unreadable(place))
                    }
                    (_, Some(_)) if self.edited.poorly_told.contains(&place) => {
                        let detail = format!("its sources' own words would make a poor entry; {standing}");
                        (ReasonKind::Shortlisted, detail)
                    }
                    (_, Some(_)) => {
                        (ReasonKind::Shortlisted, format!("offered to the editor and not picked; {standing}"))
                    }
                    (_, None) => (ReasonKind::Outranked, standing.clone()),
                };
                reasons.push((item, Reason { kind, detail }));
            }
            for item in story.background.iter().map(|&index| self.collected.items[index].id) {
                let detail = "an earlier report of a story that has moved on".to_owned();
                if reasons.iter().all(|(known, _)| *known != item) {
                    reasons.push((item, Reason { kind: ReasonKind::Retold, detail }));
                }
            }
        }
        reasons
    }

    fn failed_sources(&self) -> impl Iterator<Item = &Source> {
        let polled = self.run.request.sources.iter().zip(&self.collected.sources);
        polled.filter(|(_, report)| report.error.is_some()).map(|(source, _)| source)
    }

    fn entry_with(&self, item: ItemId) -> Option<usize> {
        self.edited.entries.iter().position(|entry| entry.items.contains(&item))
    }

    fn why_unreadable(&self, place: usize) -> String {
        let candidate = &self.shortlist[place];
        let is_foreign_text =
            |report: &Document| report.language() != self.language && report.passages.len() > 1;
        if self.run.request.briefing.only_my_language && candidate.documents.iter().any(is_foreign_text) {
            return say!(self.language, "run.has_no_text");
        }
        let only_headlines = || say!(self.language, "run.only_headlines");
        candidate.problem.clone().unwrap_or_else(only_headlines)
    }
}
