//! The chance that two items report one event.

use rayon::prelude::*;

use super::{
    fitted::{Fitted, Signal},
    names::name_rival_products,
    profile::{Bag, Profile, Profiles},
};
use crate::{clients::local_models::cosine_if_known, text::pattern};

/// Each item is compared with this many others at most, which keeps the work linear.
const NEIGHBOURS: usize = 80;
/// A term finds neighbours only among the first this many items that use it, which keeps the work linear too.
const USERS_SEARCHED: usize = 400;

pub static SAME_EVENT: Fitted = Fitted::named("same_event");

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

pub fn signals(a: &Profile, b: &Profile) -> [Signal; 12] {
    let meaning = cosine_if_known(a.vector.as_ref(), b.vector.as_ref());
    let words = a.words.cosine(&b.words).sqrt();
    let days_apart = a.days.zip(b.days).map_or(0.3, |(a, b)| ((a - b).abs() / 3.0).min(1.0));
    // An outlet seldom reports one event twice, or days apart, unless it corrects itself.
    let unless_corrected = f32::from(!a.is_correction && !b.is_correction);
    [
        ("base", 1.0),
        ("meaning", meaning),
        ("words", words),
        (
            "other_names",
            f32::from(a.title_names.is_foreign_to(&b.names) && b.title_names.is_foreign_to(&a.names)),
        ),
        ("names", a.names.cosine(&b.names)),
        ("title_in_text", a.title_words.held_by(&b.words).max(b.title_words.held_by(&a.words))),
        ("words_across_languages", f32::from(a.language != b.language) * words),
        ("days_apart", unless_corrected * days_apart),
        ("rival_products", f32::from(name_rival_products(&a.title_keys, &b.title_keys))),
        ("same_site", unless_corrected * f32::from(!a.site.is_empty() && a.site == b.site)),
        ("crowded_words", (a.crowding[0] + b.crowding[0]) / 2.0),
        ("crowded_names", (a.crowding[1] + b.crowding[1]) / 2.0),
    ]
}

pub fn chance(a: &Profile, b: &Profile) -> f32 {
    let chance = SAME_EVENT.chance(&signals(a, b), a.vector.is_some() && b.vector.is_some());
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
            && (a == b || strsim::normalized_levenshtein(a, b) >= 0.9)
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
        for &(term, weight) in &bag(profile).0 {
            if users[term as usize] >= 2 && index[term as usize].len() < USERS_SEARCHED {
                index[term as usize].push((item, weight));
            }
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
