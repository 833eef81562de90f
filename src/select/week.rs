//! The stories of a window, before any interest is held against them.

use anyhow::Result;
use rustc_hash::FxHashSet;

use super::{
    Criteria, Selection, Story,
    embedder::Embedder,
    merge::Merged,
    stories::{self, Relatives},
    timing::{self, Event},
};
use crate::model::{
    ids::ItemId,
    item::Item,
    reason::{Reason, ReasonKind},
    time::Timing,
};

pub struct Week<'a> {
    /// The items that were merged. Stories point into this.
    pub pool: Vec<&'a Item>,
    /// For each of the pool's first items, its place among those that were given. The rest were only told.
    pub numbers: Vec<usize>,
    /// For each item of the pool, whether it is in the window.
    pub fresh: Vec<bool>,
    pub merged: Merged,
    pub relatives: Relatives,
    pub stories: Vec<Story>,
    /// What is no news, and why.
    pub left_out: Selection,
}

impl<'a> Week<'a> {
    pub fn of(items: &'a [Item], criteria: &Criteria<'a>, embedder: &Embedder) -> Result<Self> {
        let window = &criteria.window;
        let mut left_out = Selection::default();
        left_out.funnel.items = items.len();
        let (mut numbers, mut fresh) = (Vec::new(), Vec::new());
        for (index, item) in items.iter().enumerate() {
            if let Some(detail) = item.filtered_out() {
                left_out.leave_out(std::iter::once(item), &Reason { kind: ReasonKind::Avoided, detail });
                continue;
            }
            let published = item.published(window.zone);
            let timing = window.timing(published);
            let is_fresh = timing == Timing::Inside || (timing == Timing::Undated && criteria.allow_undated);
            if is_fresh {
                left_out.funnel.in_window += 1;
            } else {
                left_out.leave_out(std::iter::once(item), &timing::why_outside(item, timing, window));
            }
            // An old page that a feed passed off as new still ages whatever retells it.
            let is_recent = (item.posting.published.or(published))
                .is_some_and(|date| date.latest(window.zone) >= window.merge_from());
            // What an aggregator listed has no date until its article is read, but it shows interest in a story.
            let was_listed = timing == Timing::Undated && item.is_forum() && item.first_seen >= window.from;
            if is_fresh || was_listed || (timing == Timing::Old && is_recent) {
                numbers.push(index);
                fresh.push(is_fresh);
            }
        }
        let mut pool: Vec<&Item> = numbers.iter().map(|&index| &items[index]).collect();
        let offered: FxHashSet<ItemId> = pool.iter().map(|item| item.id).collect();
        pool.extend(criteria.told.iter().filter(|item| !offered.contains(&item.id)));
        fresh.resize(pool.len(), false);
        let told: FxHashSet<ItemId> = criteria.told.iter().map(|item| item.id).collect();
        let told: Vec<bool> = pool.iter().map(|item| told.contains(&item.id)).collect();

        let merged = Merged::of(&pool, &fresh, window.zone, embedder)?;
        let events: Vec<Event> = merged
            .events
            .iter()
            .map(|members| Event::of(members, &pool, &merged, &fresh, &told, window))
            .collect();
        for event in events.iter().filter(|event| !event.fresh.is_empty()) {
            left_out.funnel.events += 1;
            if let Some(reason) = &event.out {
                left_out.leave_out(event.fresh.iter().map(|&member| pool[member]), reason);
            }
        }
        let relatives = Relatives::of(&merged);
        let stories = stories::gather(&events, &merged, &relatives);
        Ok(Self { pool, numbers, fresh, merged, relatives, stories, left_out })
    }
}
