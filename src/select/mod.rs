//! From items to a ranked list of stories: merge, window, relevance, weight.

mod linkage;
pub mod merge;
mod names;
pub mod profile;
mod rank;
mod relevance;
pub mod similarity;
mod stories;
mod timing;
pub mod voices;

use anyhow::Result;

pub use self::stories::Story;
use self::{merge::Merged, profile::Embedder, relevance::Interests, timing::Event};
use crate::{
    config::Briefing,
    domain::{
        draft::{Entry, Funnel},
        item::{Item, ItemId},
        memory::Memory,
        reason::{Fate, Reason},
        time::{Timing, Window},
    },
};

pub struct Criteria<'a> {
    pub briefing: &'a Briefing,
    pub window: Window,
    pub allow_undated: bool,
    /// What readers were already sent.
    pub told: &'a [Entry],
    pub memories: &'a [Memory],
}

pub struct Selection {
    /// The stories that qualify, best first. They point into the items that were given.
    pub stories: Vec<Story>,
    /// The closest stories below the floor.
    pub off_topic: Vec<Story>,
    /// Why each of the other items is out.
    pub reasons: Vec<(ItemId, Reason)>,
    pub funnel: Funnel,
}

pub fn select(items: &[Item], criteria: &Criteria, embedder: &Embedder) -> Result<Selection> {
    let window = &criteria.window;
    let mut selection =
        Selection { stories: vec![], off_topic: vec![], reasons: vec![], funnel: Funnel::default() };
    let (mut mergeable, mut fresh) = (Vec::new(), Vec::new());
    for (index, item) in items.iter().enumerate() {
        if let Some(detail) = item.filtered_out() {
            selection.leave_out(std::iter::once(item), &Reason { kind: Fate::Avoided, detail });
            continue;
        }
        let published = item.published(window.zone);
        let timing = window.timing(published);
        let is_fresh = timing == Timing::Inside || (timing == Timing::Undated && criteria.allow_undated);
        if is_fresh {
            selection.funnel.in_window += 1;
        } else {
            selection.leave_out_by_date(item, timing, window);
        }
        // An old page that a feed passed off as new still ages whatever retells it.
        let is_recent = item
            .posting
            .published
            .or(published)
            .is_some_and(|date| date.latest(window.zone) >= window.merge_from());
        // What an aggregator listed has no date until its article is read, but it shows interest in a story.
        let was_listed = timing == Timing::Undated && item.is_forum() && item.first_seen >= window.from;
        if is_fresh || was_listed || (timing == Timing::Old && is_recent) {
            mergeable.push(index);
            fresh.push(is_fresh);
        }
    }
    selection.funnel.items = items.len();
    let pool: Vec<&Item> = mergeable.iter().map(|&index| &items[index]).collect();
    let merged = Merged::of(&pool, &fresh, window.zone, embedder)?;
    let events: Vec<Event> =
        merged.events.iter().map(|members| Event::of(members, &pool, &merged, &fresh, criteria)).collect();
    for event in events.iter().filter(|event| !event.fresh.is_empty()) {
        selection.funnel.events += 1;
        if let Some(reason) = &event.out {
            selection.leave_out(event.fresh.iter().map(|&member| pool[member]), reason);
        }
    }
    let interests = Interests::of(criteria, &merged.profiles, embedder)?;
    for mut story in stories::gather(&events, &merged) {
        let out = rank::weigh(&mut story, &pool, &merged, &interests, criteria);
        if let Some(reason) = &out {
            selection.leave_out(story.fresh().map(|member| pool[member]), reason);
        }
        story.renumber(&mergeable);
        match out.map(|reason| reason.kind) {
            None => selection.stories.push(story),
            Some(Fate::OffTopic) => selection.off_topic.push(story),
            Some(_) => {}
        }
    }
    selection.stories.sort_by(|a, b| b.score.total_cmp(&a.score));
    selection.off_topic.sort_by(|a, b| b.relevance.total_cmp(&a.relevance));
    selection.off_topic.truncate(3);
    selection.funnel.relevant = selection.stories.len();
    Ok(selection)
}

impl Selection {
    fn leave_out_by_date(&mut self, item: &Item, timing: Timing, window: &Window) {
        let (kind, count) = match timing {
            Timing::Future => (Fate::Future, &mut self.funnel.future),
            Timing::Undated => (Fate::Undated, &mut self.funnel.undated),
            _ => (Fate::Old, &mut self.funnel.old),
        };
        *count += 1;
        self.reasons.push((item.id, Reason { kind, detail: timing::why_outside(item, timing, window) }));
    }

    fn leave_out<'a>(&mut self, items: impl Iterator<Item = &'a Item>, reason: &Reason) {
        *match reason.kind {
            Fate::Retold => &mut self.funnel.retold,
            Fate::Roundup => &mut self.funnel.roundups,
            Fate::AlreadyTold => &mut self.funnel.already_told,
            Fate::Avoided => &mut self.funnel.avoided,
            _ => &mut self.funnel.off_topic,
        } += 1;
        self.reasons.extend(items.map(|item| (item.id, reason.clone())));
    }
}
