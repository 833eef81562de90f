//! The stories of a window, before any interest is held against them.

use anyhow::Result;
use rustc_hash::FxHashSet;

use super::{
    criteria::Criteria,
    embedder::Embedder,
    merge::{Merged, cluster_events},
    selection::Selection,
    stories::{self, Relatives},
    story::Story,
    timing::{self, Event, EventDater},
};
use crate::model::{
    ids::ItemId,
    item::Item,
    reason::{Reason, ReasonKind},
    time::{Timing, Window},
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
    /// Sorts out the items that are outside the window, and merges the others into stories.
    pub fn gather(items: &'a [Item], criteria: &Criteria<'a>, embedder: &Embedder) -> Result<Self> {
        let window = &criteria.window;
        let mut left_out = Selection::default();
        left_out.funnel.items = items.len();
        let mut numbers = Vec::new();
        let mut fresh = Vec::new();
        for (index, item) in items.iter().enumerate() {
            if let Some(detail) = item.filtered_out() {
                left_out.leave_out(std::iter::once(item), &Reason { kind: ReasonKind::Avoided, detail });
                continue;
            }
            let timing = window.timing(item.published(window.zone));
            let is_fresh = timing == Timing::Inside || (timing == Timing::Undated && criteria.allow_undated);
            if is_fresh {
                left_out.funnel.in_window += 1;
            } else {
                left_out.leave_out(std::iter::once(item), &timing::why_outside(item, timing, window));
            }
            if is_fresh || is_background(item, timing, window) {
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

        let merged = cluster_events(&pool, &fresh, window.zone, embedder)?;
        let dater = EventDater { items: &pool, merged: &merged, is_fresh: &fresh, is_told: &told, window };
        let events: Vec<Event> = merged.events.iter().map(|members| dater.date(members)).collect();
        for event in events.iter().filter(|event| !event.fresh.is_empty()) {
            left_out.funnel.events += 1;
            if let Some(reason) = &event.out {
                left_out.leave_out(event.fresh.iter().map(|&member| pool[member]), reason);
            }
        }
        let relatives = Relatives::find(&merged);
        let stories = stories::gather(&events, &merged, &relatives);
        Ok(Self { pool, numbers, fresh, merged, relatives, stories, left_out })
    }
}

/// An item outside the window is still merged if it says something about a story inside it.
fn is_background(item: &Item, timing: Timing, window: &Window) -> bool {
    match timing {
        // An old page that a feed passed off as new still ages whatever retells it.
        Timing::Old => {
            let date = item.posting.published.or(item.published(window.zone));
            date.is_some_and(|date| date.latest(window.zone) >= window.merge_from())
        }
        // What an aggregator listed has no date until its article is read, but it shows interest in a story.
        Timing::Undated => item.is_forum() && item.first_seen >= window.from,
        Timing::Inside | Timing::Future => false,
    }
}
