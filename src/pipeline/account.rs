//! Accounts for a run: its outcome, the reason for a shortfall, and what became of every item.

use anyhow::Result;

use super::{Request, shortlist::NEAR_MISSES};
use crate::{
    config::Config,
    domain::{
        draft::{Aside, Funnel, Outcome, Review, SourceReport},
        item::{Item, ItemId},
        language::{Language, counted, say},
        reason::{Fate, Reason},
        time::Window,
    },
    editor::{Candidate, Edited},
    nlp::Models,
    render::day_name,
    select::Selection,
    store::Store,
};

const UNDATED_LISTED: usize = 8;

pub struct Account<'a> {
    pub request: &'a Request,
    pub window: Window,
    pub items: &'a [Item],
    pub selection: &'a Selection,
    pub shortlist: &'a [Candidate],
    pub edited: &'a Edited,
    pub sources: &'a [SourceReport],
}

impl Account<'_> {
    fn language(&self) -> Language {
        self.request.briefing.language
    }

    pub fn outcome(&self, store: &Store) -> Result<Outcome> {
        let mut unread = 0;
        for (source, _) in
            self.request.sources.iter().zip(self.sources).filter(|(_, report)| report.error.is_some())
        {
            unread += usize::from(store.last_good_poll(source)?.is_none_or(|poll| poll < self.window.from));
        }
        Ok(match self.edited.entries.len() {
            _ if self.edited.failed => Outcome::Failed,
            _ if self.edited.hit_limit => Outcome::Limit,
            0 if unread * 2 > self.sources.len() => Outcome::Failed,
            0 => Outcome::Empty,
            count if count < self.request.briefing.max_entries => Outcome::Short,
            _ => Outcome::Complete,
        })
    }

    /// Unread sources come first: they may be the whole reason.
    pub fn shortfall(&self) -> Option<String> {
        let (language, written) = (self.language(), self.edited.entries.len());
        if written >= self.request.briefing.max_entries {
            return None;
        }
        let Funnel { items, in_window, events, old, future, undated, .. } = self.selection.funnel;
        let mut sentences = Vec::new();
        let failed: Vec<&str> = self
            .sources
            .iter()
            .filter(|source| source.error.is_some())
            .map(|source| source.name.as_str())
            .collect();
        if !failed.is_empty() {
            let (count, all, names) =
                (failed.len(), self.sources.len(), failed.join(language.pick(", ", "、")));
            let of_all = counted(all, "source");
            sentences.push(say!(
                language,
                "{count} of {of_all} could not be read: {names}.",
                "{all} 个来源中有 {count} 个未能读取：{names}。"
            ));
        }
        if self.edited.hit_limit {
            sentences.push(say!(
                language,
                "The work stopped at a limit before it was done.",
                "工作因达到限额而中止，尚未完成。"
            ));
        }
        let (held, distinct, found) =
            (counted(in_window, "item"), counted(events, "distinct event"), counted(items, "item"));
        sentences.push(match (items, in_window) {
            (0, _) => {
                say!(language, "The sources that were read held no items.", "已读取的来源中没有任何条目。")
            }
            (_, 0) => say!(
                language,
                "Of {found}, none was first published in this window.",
                "{items} 个条目中，没有一个首发于本期时间范围内。"
            ),
            _ => say!(language, "{held} held {distinct}.", "{in_window} 个条目共涉及 {events} 个不同事件。"),
        });
        let funnel = &self.selection.funnel;
        let passed_over = funnel.relevant.saturating_sub(written + self.edited.unreadable.len());
        let reasons = [
            (self.edited.unreadable.len(), "story", "with no text that could be read", "个事件未能读到正文"),
            (funnel.off_topic, "story", "outside the interests", "个事件与关注方向无关"),
            (funnel.avoided, "story", "on an avoided topic", "个事件属于回避话题"),
            (funnel.already_told, "story", "already told", "个事件此前已发过"),
            (funnel.retold, "retelling", "of older news", "个事件是旧闻重提"),
            (funnel.roundups, "roundup", "", "篇新闻汇总"),
            (passed_over, "story", "passed over", "个事件未被选用"),
            (old, "item", "from before the window", "个条目早于本期"),
            (future, "item", "dated in the future", "个条目的日期在未来"),
            (undated, "item", "with no date", "个条目日期不明"),
        ];
        let named = reasons.iter().filter(|reason| reason.0 > 0).map(|&(count, noun, english, chinese)| {
            language.pick(
                format!("{} {english}", counted(count, noun)).trim_end().to_owned(),
                format!("{count} {chinese}"),
            )
        });
        let list = named.collect::<Vec<_>>().join(language.pick(", ", "，"));
        sentences.extend((!list.is_empty()).then(|| say!(language, "Left out: {list}.", "未采用：{list}。")));
        Some(sentences.join(language.pick(" ", "")))
    }

    fn entry_with(&self, item: ItemId) -> Option<usize> {
        self.edited.entries.iter().position(|entry| entry.items.contains(&item))
    }

    fn why_unreadable(&self, candidate: &Candidate) -> String {
        let only_headlines = || {
            say!(
                self.language(),
                "its sources gave no whole sentence beyond a headline",
                "来源只有标题，没有完整的正文句子"
            )
        };
        candidate.problem.clone().unwrap_or_else(only_headlines)
    }

    pub fn review(&self, config: &Config, models: &Models, store: &Store) -> Result<Review> {
        let language = self.language();
        let is_left = |(place, candidate): &(usize, &Candidate)| {
            !self.edited.unreadable.contains(place)
                && candidate.items.iter().all(|&item| self.entry_with(item).is_none())
        };
        let outranked = self
            .shortlist
            .iter()
            .enumerate()
            .filter(is_left)
            .map(|(_, candidate)| candidate.aside(candidate.why.clone()));
        let is_undated =
            |item: &&Item| !self.request.allow_undated && item.published(self.window.zone).is_none();
        let undated = self.items.iter().filter(is_undated).take(UNDATED_LISTED).map(|item| {
            let source = &item.origin.name;
            let reason = say!(
                language,
                "from {source}; --allow-undated would let it in",
                "来自 {source}；加 --allow-undated 可纳入"
            );
            Aside { story: None, title: item.posting.title.clone(), link: item.posting.link.clone(), reason }
        });
        let unreadable = self.edited.unreadable.iter().map(|&place| &self.shortlist[place]);
        let model = config.model.as_ref().filter(|_| self.edited.usage.is_some());
        Ok(Review {
            run: 0,
            editor: self.edited.editor.name().into(),
            model: model.map(|model| model.name.clone()),
            usage: self.edited.usage,
            currency: model.filter(|model| model.input_price.is_some()).map(|model| model.currency.clone()),
            warning: self.edited.warning.clone(),
            notes: self.notes(config, models, store)?,
            funnel: Funnel { unreadable: self.edited.unreadable.len(), ..self.selection.funnel },
            near_misses: outranked.take(NEAR_MISSES).collect(),
            unreadable: unreadable
                .map(|candidate| candidate.aside(self.why_unreadable(candidate)))
                .chain(self.edited.set_aside.clone())
                .collect(),
            undated: undated.collect(),
            removed: self.edited.removed.clone(),
            sources: self.sources.to_vec(),
        })
    }

    fn notes(&self, config: &Config, models: &Models, store: &Store) -> Result<Vec<String>> {
        let (language, mut notes) =
            (self.language(), [self.request.notes.clone(), self.edited.notes.clone()].concat());
        if !config.local_models.enabled {
            notes.push(say!(
                language,
                "Merged, ranked and checked by words alone: the local models are switched off.",
                "本地模型已关闭，合并、排序和核对仅依据字面。"
            ));
        } else if let Some(problem) = &models.problem {
            notes.push(match (models.can_embed(), models.can_entail()) {
                (true, _) => {
                    say!(language, "Checked by words alone: {problem}.", "核对仅依据字面：{problem}。")
                }
                (false, true) => {
                    say!(
                        language,
                        "Merged and ranked by words alone: {problem}.",
                        "合并和排序仅依据字面：{problem}。"
                    )
                }
                (false, false) => say!(
                    language,
                    "Merged, ranked and checked by words alone: {problem}.",
                    "合并、排序和核对仅依据字面：{problem}。"
                ),
            });
        }
        for (source, _) in
            self.request.sources.iter().zip(self.sources).filter(|(_, report)| report.error.is_some())
        {
            if let Some(poll) = store.last_good_poll(source)?.filter(|poll| *poll > self.window.from) {
                let (name, day) =
                    (&source.name, day_name(poll.with_timezone(&self.window.zone).date_naive(), language));
                notes.push(say!(language, "{name} is covered only up to {day}.", "{name} 只覆盖到{day}。"));
            }
        }
        Ok(notes)
    }

    pub fn reasons(&self) -> Vec<(ItemId, Reason)> {
        let mut reasons = self.selection.reasons.clone();
        reasons.retain(|&(item, _)| self.entry_with(item).is_none());
        let count = self.selection.stories.len();
        for (place, story) in self.selection.stories.iter().enumerate() {
            let standing = format!(
                "its story ranked {} of {count}: {}. {}",
                place + 1,
                story.why,
                story.score_explained()
            );
            for item in story.fresh().map(|index| self.items[index].id) {
                let (kind, detail) = match (self.entry_with(item), self.shortlist.get(place)) {
                    (Some(entry), _) => (Fate::Picked, format!("part of entry {}; {standing}", entry + 1)),
                    // The selection has given its reason.
                    _ if story.is_doubtful => continue,
                    (_, Some(candidate)) if self.edited.unreadable.contains(&place) => {
                        (Fate::Unreadable, self.why_unreadable(candidate))
                    }
                    (_, Some(_)) => {
                        (Fate::Shortlisted, format!("offered to the editor and not picked; {standing}"))
                    }
                    (_, None) => (Fate::Outranked, standing.clone()),
                };
                reasons.push((item, Reason { kind, detail }));
            }
            for item in story.background.iter().map(|&index| self.items[index].id) {
                let detail = "an earlier report of a story that has moved on".to_owned();
                if reasons.iter().all(|(known, _)| *known != item) {
                    reasons.push((item, Reason { kind: Fate::Retold, detail }));
                }
            }
        }
        reasons
    }
}
