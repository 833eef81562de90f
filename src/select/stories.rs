//! Gathers each event and its follow-ups into one story.

use rustc_hash::FxHashMap;

use super::{
    merge::{Merged, SAME_EVENT, membership},
    names::name_rival_products,
    timing::Event,
};
use crate::domain::time::Published;

/// The average chance of being one event, above which two events are one story.
const SAME_STORY: f32 = 0.1;
/// A name belongs to an event that has this share of all the headlines that use it.
const OWN_NAME: f32 = 0.2;

#[derive(Clone, Debug, Default)]
pub struct Story {
    /// The reports of the main event, most typical first.
    pub core: Vec<usize>,
    /// The story's other events in the window, the most reported first.
    pub follow_ups: Vec<Vec<usize>>,
    /// What was published, or told, before.
    pub background: Vec<usize>,
    pub published: Option<Published>,
    pub is_update: bool,
    pub relevance: f32,
    pub score: f32,
    pub why: String,
}

impl Story {
    pub fn fresh(&self) -> impl Iterator<Item = usize> {
        self.core.iter().chain(self.follow_ups.iter().flatten()).copied()
    }

    pub(super) fn renumber(&mut self, numbers: &[usize]) {
        let members =
            self.core.iter_mut().chain(self.follow_ups.iter_mut().flatten()).chain(&mut self.background);
        members.for_each(|member| *member = numbers[*member]);
    }
}

/// The names in at least half of an event's headlines, with the number of those headlines.
fn subjects(members: &[usize], merged: &Merged) -> Vec<(String, usize)> {
    let mut counts: Vec<(String, usize)> =
        headline_counts(members.iter().copied(), merged).into_iter().collect();
    counts.retain(|(_, count)| count * 2 >= members.len());
    counts.sort();
    counts
}

fn headline_counts(members: impl Iterator<Item = usize>, merged: &Merged) -> FxHashMap<String, usize> {
    let mut counts = FxHashMap::default();
    for keys in members.map(|member| &merged.profiles.all[member].title_keys) {
        for (_, key) in keys.iter().enumerate().filter(|(index, key)| !keys[..*index].contains(key)) {
            *counts.entry(key.clone()).or_default() += 1;
        }
    }
    counts
}

/// For each event, the event that heads its story. Each attaches straight to a larger one, so nothing chains.
fn heads(merged: &Merged) -> Vec<usize> {
    let (events, count) = (&merged.events, merged.profiles.all.len());
    let event_of = membership(count, events.iter().map(Vec::as_slice));
    let mut affinity = vec![FxHashMap::<usize, f32>::default(); events.len()];
    for link in &merged.links {
        let (a, b) = (event_of[link.ends.0], event_of[link.ends.1]);
        let share = link.strength / (events[a].len() * events[b].len()) as f32;
        *affinity[a].entry(b).or_default() += share;
        *affinity[b].entry(a).or_default() += share;
    }
    let everywhere = headline_counts(0..count, merged);
    let subjects: Vec<_> = events.iter().map(|members| subjects(members, merged)).collect();
    let keys: Vec<Vec<String>> =
        subjects.iter().map(|subjects| subjects.iter().map(|(key, _)| key.clone()).collect()).collect();
    let owns_shared_name = |head: usize, event: usize| {
        let owned = |(key, count): &&(String, usize)| {
            *count >= 3 && *count as f32 >= OWN_NAME * everywhere[key] as f32
        };
        subjects[head].iter().filter(owned).any(|(key, _)| keys[event].contains(key))
    };
    let mut order: Vec<usize> = (0..events.len()).collect();
    order.sort_by_key(|&event| std::cmp::Reverse(events[event].len()));
    let mut heads = vec![usize::MAX; events.len()];
    for event in order {
        let related = affinity[event].iter().filter(|&(&head, &affinity)| {
            heads[head] == head
                && !name_rival_products(&keys[head], &keys[event])
                && (affinity >= SAME_EVENT
                    || affinity >= SAME_STORY && keys[head].iter().any(|key| keys[event].contains(key))
                    || (affinity >= SAME_STORY / 5.0 && owns_shared_name(head, event)))
        });
        heads[event] =
            related.max_by(|a, b| a.1.total_cmp(b.1).then(a.0.cmp(b.0))).map_or(event, |(&head, _)| head);
    }
    heads
}

pub fn gather(events: &[Event], merged: &Merged) -> Vec<Story> {
    let mut groups = vec![Vec::new(); events.len()];
    heads(merged).into_iter().zip(events).for_each(|(head, event)| groups[head].push(event));
    let story = |group: Vec<&Event>| {
        let (mut news, rest): (Vec<&Event>, Vec<&Event>) =
            group.iter().partition(|event| event.out.is_none() && !event.fresh.is_empty());
        // Forums and columns talk about an event; publishers report it.
        let reported = |event: &Event| {
            event.fresh.iter().filter(|&&member| !merged.profiles.all[member].is_talk).count()
        };
        news.sort_by_key(|event| std::cmp::Reverse((reported(event), event.fresh.len())));
        let (main, follow_ups) = news.split_first()?;
        let earlier = news.iter().flat_map(|event| &event.earlier);
        Some(Story {
            core: main.fresh.clone(),
            follow_ups: follow_ups.iter().map(|event| event.fresh.clone()).collect(),
            background: earlier
                .chain(rest.iter().flat_map(|event| event.earlier.iter().chain(&event.fresh)))
                .copied()
                .collect(),
            published: main.published,
            is_update: main.is_update || group.iter().any(|event| event.was_told),
            ..Story::default()
        })
    };
    groups.into_iter().filter_map(story).collect()
}
