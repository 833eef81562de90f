//! The chance that two items report one event.

use rayon::prelude::*;

use super::{
    names::name_rival_products,
    profile::{Bag, Profile, Profiles},
};
use crate::{domain::pattern, nlp::cosine};

/// Each item is compared with this many others at most, which keeps the work linear.
const NEIGHBOURS: usize = 80;
/// A term that more items use says too little to find neighbours by.
const COMMON: u32 = 400;

pub const SIGNALS: usize = 13;

/// Logistic weights for [`signals`], from `bench/fit_events.py`.
const WITH_MODEL: [f32; SIGNALS] =
    [-3.47, 4.44, 5.8, 0.31, -0.72, 4.35, 1.35, 2.67, -2.49, -0.69, -1.9, -2.62, -2.74];
const BY_WORDS: [f32; SIGNALS] =
    [-2.06, 0.0, 7.98, 1.12, -0.55, 5.35, 1.38, 3.24, -2.81, -0.49, -1.92, -3.26, -2.76];
/// Any item is taken to have neighbours at least this close, by words and by names.
const LEAST_CROWDING: [f32; 2] = [0.5, 0.45];

/// Notes how close each item's second-nearest neighbour is. Where many are close, closeness says less.
pub fn measure_crowding(profiles: &mut [Profile], pairs: &[(u32, u32)]) {
    let mut nearest = vec![LEAST_CROWDING.map(|least| [least; 2]); profiles.len()];
    for &(a, b) in pairs {
        let (one, other) = (&profiles[a as usize], &profiles[b as usize]);
        for (kind, closeness) in
            [one.words.cosine(&other.words).sqrt(), one.names.cosine(&other.names)].into_iter().enumerate()
        {
            for item in [a, b] {
                let [first, second] = nearest[item as usize][kind];
                nearest[item as usize][kind] = [first.max(closeness), second.max(first.min(closeness))];
            }
        }
    }
    profiles
        .iter_mut()
        .zip(nearest)
        .for_each(|(profile, nearest)| profile.crowding = nearest.map(|[_, second]| second));
}

pub fn signals(a: &Profile, b: &Profile) -> [f32; SIGNALS] {
    let meaning = a.vector.as_ref().zip(b.vector.as_ref()).map_or(0.0, |(a, b)| cosine(a, b));
    let words = a.words.cosine(&b.words).sqrt();
    let days_apart = a.days.zip(b.days).map_or(0.3, |(a, b)| ((a - b).abs() / 3.0).min(1.0));
    // An outlet seldom reports one event twice, or days apart, unless it corrects itself.
    let unless_corrected = f32::from(!a.is_correction && !b.is_correction);
    [
        1.0,
        meaning,
        words,
        a.title_words.cosine(&b.title_words),
        a.title_names.cosine(&b.title_names),
        a.names.cosine(&b.names),
        a.title_words.held_by(&b.words).max(b.title_words.held_by(&a.words)),
        f32::from(a.language != b.language) * words,
        unless_corrected * days_apart,
        f32::from(name_rival_products(&a.title_keys, &b.title_keys)),
        unless_corrected * f32::from(!a.site.is_empty() && a.site == b.site),
        (a.crowding[0] + b.crowding[0]) / 2.0,
        (a.crowding[1] + b.crowding[1]) / 2.0,
    ]
}

pub fn chance(a: &Profile, b: &Profile) -> f32 {
    let weights = if a.vector.is_some() && b.vector.is_some() { WITH_MODEL } else { BY_WORDS };
    let odds: f32 = signals(a, b).iter().zip(weights).map(|(signal, weight)| signal * weight).sum();
    let chance = 1.0 / (1.0 + (-odds).exp());
    // However alike the wording, two products of one line are two events.
    if name_rival_products(&a.title_keys, &b.title_keys) { chance.min(0.15) } else { chance }
}

/// One page, or one text under two addresses.
pub fn is_copy(a: &Profile, b: &Profile) -> bool {
    if !a.address.is_empty() && a.address == b.address {
        return true;
    }
    let digits = |text| pattern!("[0-9]+").find_iter(text).map(|found| found.as_str());
    let alike = |a, b, shortest| {
        str::len(a) >= shortest
            && str::len(b).abs_diff(str::len(a)) * 5 < str::len(a)
            && digits(a).eq(digits(b))
            && strsim::normalized_levenshtein(a, b) >= 0.9
    };
    let no_lead = a.lead_letters.is_empty() || b.lead_letters.is_empty();
    (a.words.cosine(&b.words) > 0.7
        && !name_rival_products(&a.title_keys, &b.title_keys)
        && alike(&a.lead_letters, &b.lead_letters, 60))
        || (no_lead
            && a.title_words.cosine(&b.title_words) > 0.9
            && alike(&a.title_letters, &b.title_letters, 24))
}

/// The items that use each term, with the term's weight in them.
fn index(profiles: &[Profile], users: &[u32], bag: fn(&Profile) -> &Bag) -> Vec<Vec<(u32, f32)>> {
    let mut index = vec![Vec::new(); users.len()];
    for (item, profile) in (0..).zip(profiles) {
        for &(term, weight) in
            bag(profile).0.iter().filter(|(term, _)| (2..=COMMON).contains(&users[*term as usize]))
        {
            index[term as usize].push((item, weight));
        }
    }
    index
}

/// The pairs worth comparing, lower index first: each item with those that share most of its words and names.
pub fn neighbours(profiles: &Profiles) -> Vec<(u32, u32)> {
    let by_word = index(&profiles.all, &profiles.words.users, |profile| &profile.words);
    let by_name = index(&profiles.all, &profiles.names.users, |profile| &profile.names);
    let nearest = |shared: &mut Vec<f32>, (item, profile): (usize, &Profile)| {
        let mut others = Vec::new();
        for (bag, index) in [(&profile.words, &by_word), (&profile.names, &by_name)] {
            for &(term, weight) in &bag.0 {
                for &(other, other_weight) in
                    index[term as usize].iter().filter(|(other, _)| *other as usize != item)
                {
                    others.extend((shared[other as usize] == 0.0).then_some(other));
                    shared[other as usize] += weight * other_weight;
                }
            }
        }
        let mut scored: Vec<(f32, u32)> =
            others.into_iter().map(|other| (std::mem::take(&mut shared[other as usize]), other)).collect();
        scored.retain(|&(shared, _)| shared >= 0.03);
        scored.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        scored
            .iter()
            .take(NEIGHBOURS)
            .map(|&(_, other)| (other.min(item as u32), other.max(item as u32)))
            .collect::<Vec<_>>()
    };
    let mut pairs: Vec<(u32, u32)> = profiles
        .all
        .par_iter()
        .enumerate()
        .map_init(|| vec![0.0; profiles.all.len()], nearest)
        .flatten_iter()
        .collect();
    pairs.par_sort_unstable();
    pairs.dedup();
    pairs
}
