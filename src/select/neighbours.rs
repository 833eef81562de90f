//! Finds the pairs of items that are worth comparing, so that not every pair has to be.

use rayon::prelude::*;

use super::{
    profile::{Crowding, Profile, Profiles},
    vocabulary::Bag,
};

/// Each item is compared with this many others at most, which keeps the work linear.
const NEIGHBOURS: usize = 80;
/// A term finds neighbours only among the first this many items that use it, which keeps the work linear too.
const USERS_SEARCHED: usize = 400;
/// Items whose cosines by words and by names add up to less are no neighbours.
const LEAST_SHARED: f32 = 0.03;
/// Any item is taken to have neighbours at least this close.
const LEAST_CROWDING: Crowding = Crowding { by_words: 0.5, by_names: 0.45 };

/// Pairs each item with those that share most of its words and names. A pair has its lower index first.
pub fn neighbours(profiles: &Profiles) -> Vec<(u32, u32)> {
    let by_word = Index::build(&profiles.all, &profiles.words.users, |profile| &profile.words);
    let by_name = Index::build(&profiles.all, &profiles.names.users, |profile| &profile.names);
    let pairs_with = |overlaps: &mut Overlaps, (item, profile): (usize, &Profile)| {
        let item = item as u32;
        overlaps.add(item, &profile.words, &by_word);
        overlaps.add(item, &profile.names, &by_name);
        overlaps.take_closest_pairs(item)
    };
    let per_thread = || Overlaps { sums: vec![0.0; profiles.all.len()], others: Vec::new() };
    let items = profiles.all.par_iter().enumerate();
    let mut pairs: Vec<(u32, u32)> = items.map_init(per_thread, pairs_with).flatten_iter().collect();
    pairs.par_sort_unstable();
    pairs.dedup();
    pairs
}

/// Fills in each profile's [`Crowding`].
pub fn measure_crowding(profiles: &mut [Profile], pairs: &[(u32, u32)]) {
    let mut by_words = vec![TwoHighest::at_least(LEAST_CROWDING.by_words); profiles.len()];
    let mut by_names = vec![TwoHighest::at_least(LEAST_CROWDING.by_names); profiles.len()];
    for &(a, b) in pairs {
        let (a, b) = (a as usize, b as usize);
        let words = profiles[a].words.cosine(&profiles[b].words).sqrt();
        let names = profiles[a].names.cosine(&profiles[b].names);
        for item in [a, b] {
            by_words[item].add(words);
            by_names[item].add(names);
        }
    }
    for (item, profile) in profiles.iter_mut().enumerate() {
        profile.crowding = Crowding { by_words: by_words[item].second, by_names: by_names[item].second };
    }
}

/// An inverted index.
struct Index {
    /// For each term, the items that use it, with its weight in them. A term of one item alone has none.
    users: Vec<Vec<(u32, f32)>>,
}

impl Index {
    fn build(profiles: &[Profile], user_counts: &[u32], bag: fn(&Profile) -> &Bag) -> Self {
        let mut users = vec![Vec::new(); user_counts.len()];
        for (item, profile) in (0..).zip(profiles) {
            for term in &bag(profile).terms {
                let id = term.id as usize;
                if user_counts[id] > 1 && users[id].len() < USERS_SEARCHED {
                    users[id].push((item, term.weight));
                }
            }
        }
        Self { users }
    }
}

/// Adds up what one item shares with each of the others. It is reused from item to item.
struct Overlaps {
    sums: Vec<f32>,
    /// The items whose sum is not zero.
    others: Vec<u32>,
}

impl Overlaps {
    fn add(&mut self, item: u32, bag: &Bag, index: &Index) {
        for term in &bag.terms {
            for &(other, other_weight) in &index.users[term.id as usize] {
                if other == item {
                    continue;
                }
                let sum = &mut self.sums[other as usize];
                if *sum == 0.0 {
                    self.others.push(other);
                }
                *sum += term.weight * other_weight;
            }
        }
    }

    /// Pairs the item with its closest others, and sets all sums back to zero.
    fn take_closest_pairs(&mut self, item: u32) -> Vec<(u32, u32)> {
        let mut scored: Vec<(f32, u32)> = Vec::with_capacity(self.others.len());
        for other in self.others.drain(..) {
            let shared = std::mem::take(&mut self.sums[other as usize]);
            if shared >= LEAST_SHARED {
                scored.push((shared, other));
            }
        }
        scored.sort_unstable_by(|(a, _), (b, _)| b.total_cmp(a));
        scored.iter().take(NEIGHBOURS).map(|&(_, other)| (other.min(item), other.max(item))).collect()
    }
}

#[derive(Clone)]
struct TwoHighest {
    first: f32,
    second: f32,
}

impl TwoHighest {
    fn at_least(least: f32) -> Self {
        Self { first: least, second: least }
    }

    fn add(&mut self, value: f32) {
        self.second = self.second.max(self.first.min(value));
        self.first = self.first.max(value);
    }
}
