//! Groups items into events.

use anyhow::Result;
use chrono_tz::Tz;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{
    embedder::Embedder,
    fitted, kinds,
    linkage::{self, Link},
    profile::Profiles,
    similarity::{chance, is_copy, measure_crowding, neighbours},
};
use crate::model::item::Item;

/// Two groups are one event from this average chance on.
const JOINS: f32 = 0.38;
/// Weaker links cannot change any result, and would fill the memory.
const FAINT: f32 = 0.02;

pub struct Merged {
    pub profiles: Profiles,
    pub links: Vec<Link>,
    /// For each item, the first item with the same page or text.
    pub originals: Vec<usize>,
    /// How strongly each item is linked to the rest of its event.
    pub centrality: Vec<f32>,
    pub events: Vec<Vec<usize>>,
}

impl Merged {
    /// An item that is not `fresh` matters only if a fresh one may retell it, so the rest are not embedded.
    pub fn of(items: &[&Item], fresh: &[bool], zone: Tz, embedder: &Embedder) -> Result<Self> {
        fitted::check()?;
        let mut profiles = Profiles::of(items, zone);
        let pairs = neighbours(&profiles);
        measure_crowding(&mut profiles.all, &pairs);
        let pairs = || pairs.par_iter().map(|&(a, b)| (a as usize, b as usize));
        let all = &mut profiles.all;
        let retold: Vec<(usize, usize)> =
            pairs().filter(|&(a, b)| fresh[a] != fresh[b] && chance(&all[a], &all[b]) > 0.05).collect();
        let mut wanted = fresh.to_vec();
        retold.into_iter().for_each(|(a, b)| (wanted[a], wanted[b]) = (true, true));
        let wanted: Vec<usize> = (0..all.len()).filter(|&item| wanted[item]).collect();
        let vectors =
            embedder.vectors(&wanted.iter().map(|&item| all[item].gist.as_str()).collect::<Vec<_>>())?;
        wanted.into_iter().zip(vectors).for_each(|(item, vector)| all[item].vector = vector);
        all.par_iter_mut().zip(items).for_each(|(profile, item)| {
            profile.is_roundup = kinds::is_roundup(profile, &item.posting.title);
        });

        let mut copies: Vec<(usize, usize)> = pairs().filter(|&(a, b)| is_copy(&all[a], &all[b])).collect();
        let mut first_at = FxHashMap::default();
        for (item, profile) in all.iter().enumerate().filter(|(_, profile)| !profile.address.is_empty()) {
            copies.push((*first_at.entry(&profile.address).or_insert(item), item));
        }
        // Among hundreds of copies, not every one is a neighbour of another.
        let mut first_with = FxHashMap::default();
        for (item, profile) in all.iter().enumerate().filter(|(_, profile)| !profile.lead_letters.is_empty())
        {
            let text = (&profile.title_letters, &profile.lead_letters);
            copies.push((*first_with.entry(text).or_insert(item), item));
        }
        let originals = linkage::components(all.len(), copies.into_iter());
        // A roundup resembles each of its stories, and would chain them into one.
        let single = pairs().filter(|&(a, b)| !all[a].is_roundup && !all[b].is_roundup);
        let links = single.map(|(a, b)| Link { ends: (a, b), strength: chance(&all[a], &all[b]) });
        let links: Vec<Link> = links.filter(|link| link.strength >= FAINT).collect();
        let events = linkage::cluster(&originals, &links, fresh, JOINS);
        let event_of = membership(all.len(), events.iter().map(Vec::as_slice));
        let mut centrality = vec![0.0; all.len()];
        for &Link { ends: (a, b), strength } in
            links.iter().filter(|link| event_of[link.ends.0] == event_of[link.ends.1])
        {
            let share = strength / events[event_of[a]].len() as f32;
            centrality[a] += share;
            centrality[b] += share;
        }
        Ok(Self { profiles, links, originals, centrality, events })
    }
}

/// For each of `count` items, the number of the group that holds it.
pub fn membership<'a>(count: usize, groups: impl Iterator<Item = &'a [usize]>) -> Vec<usize> {
    let mut group_of = vec![0; count];
    for (group, members) in groups.enumerate() {
        members.iter().for_each(|&member| group_of[member] = group);
    }
    group_of
}
