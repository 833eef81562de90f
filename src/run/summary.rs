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
        draft::{Aside, Draft, Funnel, Review, RunOutcome},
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
        let unreadable =
            edited.unreadable.iter().map(|&place| self.shortlist[place].aside(self.why_unreadable(place)));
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
        })
    }

    fn near_misses(&self) -> Vec<Aside> {
        let is_left = |(place, candidate): &(usize, &Candidate)| {
            !self.edited.unreadable.contains(place)
                && candidate.items.iter().all(|&item| self.entry_with(item).is_none())
        };
        let left = self.shortlist.iter().enumerate().filter(is_left);
        left.take(NEAR_MISSES).map(|(_, candidate)| candidate.aside(candidate.why.clone())).collect()
    }

    fn undated(&self) -> Vec<Aside> {
        if self.run.request.allow_undated {
            return Vec::new();
        }
        let aside = |item: &Item| {
            let source = &item.origin.name;
            let reason = say!(
                self.language,
                "from {source}; --allow-undated would let it in",
                "来自 {source}；加 --allow-undated 可纳入"
            );
            Aside { story: None, title: item.posting.title.clone(), link: item.public_link(), reason }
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
                notes.push(say!(
                    self.language,
                    "{name} is covered only up to {day}.",
                    "{name} 只覆盖到{day}。"
                ));
            }
        }
        Ok(notes)
    }

    fn note_on_local_models(&self) -> Option<String> {
        let language = self.language;
        if !self.run.config.local_models.enabled {
            return Some(say!(
                language,
                "Merged, ranked and checked by words alone: the local models are switched off.",
                "本地模型已关闭，合并、排序和核对仅依据字面。"
            ));
        }
        let models = &self.selected.models;
        let problem = models.problem.as_ref()?;
        Some(match (models.can_embed(), models.can_entail()) {
            (true, _) => say!(language, "Checked by words alone: {problem}.", "核对仅依据字面：{problem}。"),
            (false, true) => say!(
                language,
                "Merged and ranked by words alone: {problem}.",
                "合并和排序仅依据字面：{problem}。"
            ),
            (false, false) => say!(
                language,
                "Merged, ranked and checked by words alone: {problem}.",
                "合并、排序和核对仅依据字面：{problem}。"
            ),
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
        if self.edited.poorly_told.contains(&place) {
            return say!(
                self.language,
                "no sentence of its sources says plainly what happened",
                "来源中没有一句话能说清发生了什么"
            );
        }
        let is_foreign_text =
            |report: &Document| report.language() != self.language && report.passages.len() > 1;
        if self.run.request.briefing.only_my_language && candidate.documents.iter().any(is_foreign_text) {
            return say!(
                self.language,
                "it has no text in English, and only_my_language is set",
                "没有中文正文，且已设置 only_my_language"
            );
        }
        let only_headlines = || {
            say!(
                self.language,
                "its sources gave no whole sentence beyond a headline",
                "来源只有标题，没有完整的正文句子"
            )
        };
        candidate.problem.clone().unwrap_or_else(only_headlines)
    }
}
