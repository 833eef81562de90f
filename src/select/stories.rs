//! Gathers each event and its follow-ups into one story.

use std::cmp::Reverse;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{
    merge::Merged, names::name_rival_products, story::Story, timing::Event, topics::vectors::mean,
    vocabulary::Bag,
};
use crate::{
    clients::local_models::{Vector, cosine_if_known, unit},
    fitted::{Fitted, Signal},
};

pub static SAME_STORY: Fitted = Fitted::named("same_story");

/// An event joins a larger one from this chance on. It is high, as a wrong join hides a story, while a missed
/// one only leaves a repeat, which the order holds back.
const JOINS: f32 = 0.65;
/// The signal `days_apart` counts in weeks, up to this many.
const MOST_WEEKS_APART: f32 = 2.0;
/// Its value when an event has no date.
const APART_IF_UNDATED: f32 = 0.3;

/// Makes a story of each group of related events that holds any news.
pub fn gather(events: &[Event], merged: &Merged, relatives: &Relatives) -> Vec<Story> {
    let mut groups = vec![Vec::new(); events.len()];
    for (event, head) in relatives.heads(merged).into_iter().enumerate() {
        groups[head].push(event);
    }
    groups.iter().filter_map(|group| story_from(group, events, merged)).collect()
}

fn story_from(group: &[usize], events: &[Event], merged: &Merged) -> Option<Story> {
    let (mut news, not_news): (Vec<usize>, Vec<usize>) =
        group.iter().partition(|&&event| events[event].out.is_none() && !events[event].fresh.is_empty());
    // The main event is the one that publishers report most. Forums and columns only talk about it.
    news.sort_by_key(|&event| {
        let fresh = &events[event].fresh;
        let reports = fresh.iter().filter(|&&member| !merged.profiles.all[member].is_talk).count();
        Reverse((reports, fresh.len()))
    });
    let (&main, follow_ups) = news.split_first()?;
    let mut background = Vec::new();
    for &event in &news {
        background.extend(&events[event].earlier);
    }
    for event in not_news {
        background.extend(&events[event].earlier);
        background.extend(&events[event].fresh);
    }
    Some(Story {
        core: events[main].fresh.clone(),
        follow_ups: follow_ups.iter().map(|&event| events[event].fresh.clone()).collect(),
        background,
        published: events[main].published,
        is_update: events[main].is_update || group.iter().any(|&event| events[event].was_told),
        events: news,
        ..Story::default()
    })
}

/// Which events may be one story.
pub struct Relatives {
    /// For each event, the larger events near it.
    larger: Vec<Vec<Relative>>,
}

#[derive(Clone)]
struct Relative {
    event: usize,
    /// The chance that the two are one story.
    chance: f32,
}

impl Relatives {
    pub fn find(merged: &Merged) -> Self {
        let mut larger = vec![Vec::new(); merged.events.len()];
        for pair in pairs(merged) {
            if !pair.are_rivals {
                let chance = SAME_STORY.chance(&pair.signals, pair.has_model);
                larger[pair.smaller].push(Relative { event: pair.larger, chance });
            }
        }
        Self { larger }
    }

    /// The chance that two stories are really one, by the main event of either and any event of the other.
    pub fn chance(&self, a: &Story, b: &Story) -> f32 {
        self.highest_chance(a.events[0], b).max(self.highest_chance(b.events[0], a))
    }

    fn highest_chance(&self, main: usize, story: &Story) -> f32 {
        let mut highest = 0.0_f32;
        for &event in &story.events {
            for (smaller, larger) in [(main, event), (event, main)] {
                if let Some(relative) = self.larger[smaller].iter().find(|relative| relative.event == larger)
                {
                    highest = highest.max(relative.chance);
                }
            }
        }
        highest
    }

    /// For each event, the event that heads its story. Each attaches straight to a head, so nothing chains.
    fn heads(&self, merged: &Merged) -> Vec<usize> {
        let mut largest_first: Vec<usize> = (0..merged.events.len()).collect();
        largest_first.sort_by_key(|&event| Reverse(merged.events[event].len()));
        let mut heads = vec![usize::MAX; largest_first.len()];
        for event in largest_first {
            let closest_head = self.larger[event]
                .iter()
                .filter(|relative| heads[relative.event] == relative.event && relative.chance >= JOINS)
                .max_by(|a, b| a.chance.total_cmp(&b.chance).then(a.event.cmp(&b.event)));
            heads[event] = closest_head.map_or(event, |head| head.event);
        }
        heads
    }
}

/// Two events that some link joins, and what was measured on them.
pub struct Pair {
    pub larger: usize,
    pub smaller: usize,
    pub signals: [Signal; 9],
    has_model: bool,
    /// They are about two products of one line, which are two stories however alike the wording.
    are_rivals: bool,
}

/// The strengths of the links between two events.
#[derive(Default)]
struct Links {
    sum: f32,
    strongest: f32,
}

pub fn pairs(merged: &Merged) -> Vec<Pair> {
    let event_of = merged.event_numbers();
    let mut links_by_pair = FxHashMap::<(usize, usize), Links>::default();
    for link in &merged.links {
        let (a, b) = link.ends;
        let mut events = [event_of[a], event_of[b]];
        events.sort_by_key(|&event| (Reverse(merged.events[event].len()), event));
        let [larger, smaller] = events;
        if larger != smaller {
            let links = links_by_pair.entry((larger, smaller)).or_default();
            links.sum += link.strength;
            links.strongest = links.strongest.max(link.strength);
        }
    }
    let outlines: Vec<Outline> =
        merged.events.par_iter().map(|members| Outline::new(members, merged)).collect();
    let measure = |((larger, smaller), links): ((usize, usize), Links)| {
        let (a, b) = (&outlines[larger], &outlines[smaller]);
        Pair {
            larger,
            smaller,
            signals: signals(a, b, &links),
            has_model: a.vector.is_some() && b.vector.is_some(),
            are_rivals: name_rival_products(&a.subjects, &b.subjects),
        }
    };
    links_by_pair.into_par_iter().map(measure).collect()
}

fn signals(larger: &Outline, smaller: &Outline, links: &Links) -> [Signal; 9] {
    let words = larger.words.cosine(&smaller.words).sqrt();
    let weeks_apart = match (larger.day, smaller.day) {
        (Some(a), Some(b)) => ((a - b).abs() / 7.0).min(MOST_WEEKS_APART),
        _ => APART_IF_UNDATED,
    };
    [
        ("base", 1.0),
        ("meaning", cosine_if_known(larger.vector.as_ref(), smaller.vector.as_ref())),
        ("words", words),
        ("words_across_languages", words * (larger.chinese_share - smaller.chinese_share).abs()),
        ("title_names", larger.title_names.cosine(&smaller.title_names)),
        ("mean_link", (links.sum / (larger.size * smaller.size) as f32).sqrt()),
        ("strongest_link", links.strongest),
        ("days_apart", weeks_apart),
        ("smaller_size", (smaller.size as f32).ln()),
    ]
}

/// What the reports of one event have in common.
struct Outline {
    size: usize,
    vector: Option<Vector>,
    words: Bag,
    title_names: Bag,
    /// The names in at least half of the headlines.
    subjects: Vec<String>,
    /// The median of their dates.
    day: Option<f32>,
    chinese_share: f32,
}

impl Outline {
    fn new(members: &[usize], merged: &Merged) -> Self {
        let profiles = || members.iter().map(|&member| &merged.profiles.all[member]);
        let vectors = || profiles().filter_map(|profile| profile.vector.as_ref());
        let mut subjects = headline_counts(members, merged);
        subjects.retain(|_, count| *count * 2 >= members.len());
        let mut days: Vec<f32> = profiles().filter_map(|profile| profile.days).collect();
        days.sort_by(f32::total_cmp);
        Self {
            size: members.len(),
            vector: vectors().next().map(|_| unit(mean(vectors()))),
            words: Bag::mean(profiles().map(|profile| &profile.words)),
            title_names: Bag::mean(profiles().map(|profile| &profile.title_names)),
            subjects: subjects.into_keys().map(str::to_owned).collect(),
            day: days.get(days.len() / 2).copied(),
            chinese_share: profiles().map(|profile| profile.language.pick(0.0, 1.0)).sum::<f32>()
                / members.len() as f32,
        }
    }
}

/// How many of the members' headlines use each name.
fn headline_counts<'a>(members: &[usize], merged: &'a Merged) -> FxHashMap<&'a str, usize> {
    let mut counts = FxHashMap::default();
    for &member in members {
        let keys = &merged.profiles.all[member].title_keys;
        for (index, key) in keys.iter().enumerate() {
            if !keys[..index].contains(key) {
                *counts.entry(key.as_str()).or_default() += 1;
            }
        }
    }
    counts
}
