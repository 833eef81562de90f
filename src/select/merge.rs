//! Groups items into events.

use anyhow::Result;
use chrono_tz::Tz;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{
    amendments::{self, Relations, Succession},
    embedder::Embedder,
    kinds,
    linkage::{self, Link},
    neighbours::{measure_crowding, neighbours},
    profile::{Profile, Profiles},
    similarity::{chance, is_copy},
};
use crate::model::item::Item;

/// Two groups are one event from this average chance on.
const JOINS: f32 = 0.38;
/// Weaker links cannot change any result, and would fill the memory.
const FAINT: f32 = 0.02;

/// An old item is embedded only if, by words alone, it is this likely to be of one event with a fresh one.
const MAY_BE_RETOLD: f32 = 0.05;

/// Items, grouped into events.
pub struct Merged {
    pub profiles: Profiles,
    pub links: Vec<Link>,
    /// For each item, the first item with the same page or text.
    pub originals: Vec<usize>,
    /// The pairs of notices of which the later replaces a fact of the first.
    pub amended: Vec<Succession>,
    /// How strongly each item is linked to the rest of its event.
    pub centrality: Vec<f32>,
    /// The items of each event.
    pub events: Vec<Vec<usize>>,
}

impl Merged {
    /// For each item, the number of its event.
    pub fn event_numbers(&self) -> Vec<usize> {
        event_numbers(self.profiles.all.len(), &self.events)
    }
}

/// Groups the items that report one event. `fresh` says of each whether it is in the window.
pub fn cluster_events(items: &[&Item], fresh: &[bool], zone: Tz, embedder: &Embedder) -> Result<Merged> {
    let mut profiles = Profiles::build(items, zone);
    let pairs = neighbours(&profiles);
    measure_crowding(&mut profiles.all, &pairs);
    let Relations { successions: mut amended, look_alikes } = amendments::relate(items, &pairs, fresh, zone);
    embed(&mut profiles.all, &pairs, &amended, fresh, embedder)?;
    amended.retain(|pair| pair.holds(&profiles.all));
    profiles.all.par_iter_mut().zip(items).for_each(|(profile, item)| {
        profile.is_roundup = kinds::is_roundup(profile, &item.posting.title);
    });
    let originals = find_originals(&profiles.all, &pairs);
    let mut links = link(&profiles.all, &pairs);
    links.retain(|link| !look_alikes.contains(&link.ends));
    let copies = originals.iter().copied().enumerate();
    let bound = copies.chain(amended.iter().map(|pair| (pair.first, pair.later)));
    let events = linkage::cluster(&linkage::components(items.len(), bound), &links, fresh, JOINS);
    let centrality = centrality(items.len(), &events, &links);
    Ok(Merged { profiles, links, originals, amended, centrality, events })
}

/// Embeds the fresh items, and the old ones that a fresh one may retell or amend. The rest do not matter.
fn embed(
    profiles: &mut [Profile],
    pairs: &[(u32, u32)],
    amended: &[Succession],
    fresh: &[bool],
    embedder: &Embedder,
) -> Result<()> {
    let retold: Vec<(usize, usize)> = in_parallel(pairs)
        .filter(|&(a, b)| fresh[a] != fresh[b] && chance(&profiles[a], &profiles[b]) > MAY_BE_RETOLD)
        .collect();
    let mut is_wanted = fresh.to_vec();
    for (a, b) in retold {
        is_wanted[a] = true;
        is_wanted[b] = true;
    }
    for pair in amended {
        is_wanted[pair.first] = true;
    }
    let wanted: Vec<usize> = (0..profiles.len()).filter(|&item| is_wanted[item]).collect();
    let gists: Vec<&str> = wanted.iter().map(|&item| profiles[item].gist.as_str()).collect();
    let vectors = embedder.vectors(&gists)?;
    for (item, vector) in wanted.into_iter().zip(vectors) {
        profiles[item].vector = vector;
    }
    Ok(())
}

/// For each item, the first item with the same page or text.
fn find_originals(profiles: &[Profile], pairs: &[(u32, u32)]) -> Vec<usize> {
    let mut copies: Vec<(usize, usize)> =
        in_parallel(pairs).filter(|&(a, b)| is_copy(&profiles[a], &profiles[b])).collect();
    // Among hundreds of copies, not every one is a neighbour of another, so exact copies are looked up.
    let mut first_by_address = FxHashMap::default();
    let mut first_by_text = FxHashMap::default();
    for (item, profile) in profiles.iter().enumerate() {
        if !profile.address.is_empty() {
            let first = *first_by_address.entry(&profile.address).or_insert(item);
            copies.push((first, item));
        }
        if !profile.lead_letters.is_empty() {
            let text = (&profile.title_letters, &profile.lead_letters);
            let first = *first_by_text.entry(text).or_insert(item);
            copies.push((first, item));
        }
    }
    linkage::components(profiles.len(), copies.into_iter())
}

/// Links neighbours by the chance that they report one event. A roundup gets no links: it resembles each of its
/// stories, and would chain them into one.
fn link(profiles: &[Profile], pairs: &[(u32, u32)]) -> Vec<Link> {
    in_parallel(pairs)
        .filter(|&(a, b)| !profiles[a].is_roundup && !profiles[b].is_roundup)
        .map(|(a, b)| Link { ends: (a, b), strength: chance(&profiles[a], &profiles[b]) })
        .filter(|link| link.strength >= FAINT)
        .collect()
}

fn centrality(item_count: usize, events: &[Vec<usize>], links: &[Link]) -> Vec<f32> {
    let event_of = event_numbers(item_count, events);
    let mut centrality = vec![0.0; item_count];
    for &Link { ends: (a, b), strength } in links {
        if event_of[a] == event_of[b] {
            let share = strength / events[event_of[a]].len() as f32;
            centrality[a] += share;
            centrality[b] += share;
        }
    }
    centrality
}

fn event_numbers(item_count: usize, events: &[Vec<usize>]) -> Vec<usize> {
    let mut event_of = vec![0; item_count];
    for (event, members) in events.iter().enumerate() {
        for &member in members {
            event_of[member] = event;
        }
    }
    event_of
}

fn in_parallel(pairs: &[(u32, u32)]) -> impl ParallelIterator<Item = (usize, usize)> {
    pairs.par_iter().map(|&(a, b)| (a as usize, b as usize))
}
