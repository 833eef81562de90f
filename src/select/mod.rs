//! From items to a ranked list of stories: merge, window, fit, rank.

pub mod embedder;
mod fit;
mod fitted;
mod kinds;
mod linkage;
pub mod meaning;
pub mod merge;
mod names;
mod order;
pub mod profile;
pub mod publishers;
mod rank;
mod retelling;
pub mod signals;
pub mod similarity;
mod spellings;
mod standing;
mod stories;
mod timing;
pub mod topics;
mod week;
mod wishes;

use anyhow::Result;
use rayon::prelude::*;

use self::{
    embedder::Embedder,
    rank::{DOUBTFUL, Ranker},
    week::Week,
    wishes::Wishes,
};
use crate::{
    config::{Briefing, Interest},
    model::{
        draft::Funnel,
        ids::ItemId,
        item::Item,
        memory::Memory,
        reason::{Reason, ReasonKind},
        time::Window,
    },
    text::language::Language,
};

pub use self::{rank::FLOOR, stories::Story};

#[derive(Clone, Copy)]
pub struct Criteria<'a> {
    pub interests: &'a [Interest],
    pub avoid: &'a [Interest],
    pub we_use: &'a [String],
    pub max_entries: usize,
    /// That of the reasons which are given.
    pub language: Language,
    pub window: Window,
    pub allow_undated: bool,
    /// The reports behind what readers were already sent, whether or not a source still offers them.
    pub told: &'a [Item],
    pub memories: &'a [Memory],
    /// One item of each story that a model chose from the headlines, best first.
    pub chosen: &'a [ItemId],
}

impl<'a> Criteria<'a> {
    /// The briefing's own criteria, with nothing told, remembered or chosen.
    pub fn for_briefing(briefing: &'a Briefing, window: Window) -> Self {
        Self {
            interests: &briefing.interests,
            avoid: &briefing.avoid,
            we_use: &briefing.we_use,
            max_entries: briefing.max_entries,
            language: briefing.language,
            window,
            allow_undated: false,
            told: &[],
            memories: &[],
            chosen: &[],
        }
    }
}

#[derive(Clone, Default)]
pub struct Selection {
    /// The stories that qualify and the doubtful ones, best first. They point into the items that were given.
    pub stories: Vec<Story>,
    /// The stories that are further from the interests, closest first.
    pub off_topic: Vec<Story>,
    /// Why each of the other items is out.
    pub reasons: Vec<(ItemId, Reason)>,
    pub funnel: Funnel,
}

pub fn select(items: &[Item], criteria: &Criteria, embedder: &Embedder) -> Result<Selection> {
    let wishes = Wishes::of(criteria, embedder)?;
    Ok(rank(&Week::of(items, criteria, embedder)?, criteria, &wishes))
}

fn rank(week: &Week, criteria: &Criteria, wishes: &Wishes) -> Selection {
    let ranker = Ranker::new(&week.stories, &week.pool, &week.merged, criteria);
    let weigh = |story: &Story| {
        let mut story = story.clone();
        let verdict = wishes.judge(&story, &week.pool, &week.merged.profiles);
        let out = ranker.weigh(&mut story, &verdict);
        (story, out)
    };
    let weighed: Vec<(Story, Option<Reason>)> = week.stories.par_iter().map(weigh).collect();
    let place_by_model = |story: &Story| {
        criteria.chosen.iter().position(|&chosen| story.fresh().any(|member| week.pool[member].id == chosen))
    };
    let mut selection = week.left_out.clone();
    for (mut story, out) in weighed {
        // A model reads a headline better than the floor does. It cannot waive anything else.
        let out =
            out.filter(|reason| reason.kind != ReasonKind::OffTopic || place_by_model(&story).is_none());
        let Some(reason) = out else {
            selection.stories.push(story);
            continue;
        };
        selection.leave_out(story.fresh().map(|member| week.pool[member]), &reason);
        story.is_doubtful = true;
        match reason.kind {
            ReasonKind::OffTopic if story.fit() >= DOUBTFUL => selection.stories.push(story),
            ReasonKind::OffTopic => selection.off_topic.push(story),
            _ => {}
        }
    }
    order::arrange(&mut selection.stories, &week.relatives, criteria.max_entries);
    selection.stories.sort_by_cached_key(|story| place_by_model(story).unwrap_or(usize::MAX));
    selection.off_topic.sort_by(|a, b| b.fit().total_cmp(&a.fit()));
    for story in selection.stories.iter_mut().chain(&mut selection.off_topic) {
        story.renumber(&week.numbers);
    }
    selection.funnel.relevant = selection.stories.iter().filter(|story| !story.is_doubtful).count();
    selection
}

impl Selection {
    fn leave_out<'a>(&mut self, items: impl Iterator<Item = &'a Item>, reason: &Reason) {
        *match reason.kind {
            ReasonKind::Future => &mut self.funnel.future,
            ReasonKind::Undated => &mut self.funnel.undated,
            ReasonKind::Old => &mut self.funnel.old,
            ReasonKind::Retold => &mut self.funnel.retold,
            ReasonKind::Roundup => &mut self.funnel.roundups,
            ReasonKind::AlreadyTold => &mut self.funnel.already_told,
            ReasonKind::Avoided => &mut self.funnel.avoided,
            _ => &mut self.funnel.off_topic,
        } += 1;
        self.reasons.extend(items.map(|item| (item.id, reason.clone())));
    }
}
