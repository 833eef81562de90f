//! Gathers each event and its follow-ups into one story.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{
    fitted::{Fitted, Signal},
    merge::{Merged, membership},
    names::name_rival_products,
    profile::Bag,
    timing::Event,
    topics::vectors::mean,
};
use crate::{
    clients::local_models::{Vector, cosine_if_known, unit},
    text::published::Published,
};

pub static SAME_STORY: Fitted = Fitted::named("same_story");

/// An event joins a larger one from this chance on. It is high, as a wrong join hides a story, while a missed
/// one only leaves a repeat, which the order holds back.
const JOINS: f32 = 0.65;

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
    /// The numbers of its events, the main one first.
    pub events: Vec<usize>,
    /// For each interest, the chance that the story is on it.
    pub fits: Vec<f32>,
    /// It is plainly what the owner asked for.
    pub is_wanted: bool,
    /// It is below the floor, so only a model or the owner may pick it.
    pub is_doubtful: bool,
    /// Some report has more than a headline.
    pub has_text: bool,
    /// The log-odds that an editor would send it.
    pub score: f32,
    pub signals: Vec<Signal>,
    /// What each signal added to the score.
    pub parts: Vec<Signal>,
    pub why: String,
}

impl Story {
    pub fn fresh(&self) -> impl Iterator<Item = usize> {
        self.core.iter().chain(self.follow_ups.iter().flatten()).copied()
    }

    /// The builtin editor would give it a place.
    pub fn can_take_a_place(&self) -> bool {
        self.has_text && !self.is_doubtful
    }

    /// The number of the interest that it fits best.
    pub fn interest(&self) -> Option<usize> {
        (0..self.fits.len()).rev().max_by(|&a, &b| self.fits[a].total_cmp(&self.fits[b]))
    }

    /// A briefing without interests takes any story.
    pub fn fit(&self) -> f32 {
        self.interest().map_or(1.0, |interest| self.fits[interest])
    }

    /// The score and its parts, the largest first.
    pub fn score_explained(&self) -> String {
        let mut parts: Vec<Signal> =
            self.parts.iter().copied().filter(|(_, part)| part.abs() >= 0.05).collect();
        parts.sort_by(|a, b| (a.0 == "base").cmp(&(b.0 == "base")).then(b.1.abs().total_cmp(&a.1.abs())));
        let parts: Vec<String> =
            parts.iter().map(|(name, part)| format!("{} {part:+.1}", name.replace('_', " "))).collect();
        format!("Its score of {:.1} is the sum of: {}", self.score, parts.join(", "))
    }

    /// Background that has no number is left out.
    pub(super) fn renumber(&mut self, numbers: &[usize]) {
        self.background.retain(|&member| member < numbers.len());
        let members =
            self.core.iter_mut().chain(self.follow_ups.iter_mut().flatten()).chain(&mut self.background);
        members.for_each(|member| *member = numbers[*member]);
    }
}

/// What the reports of one event have in common.
struct Outline {
    size: usize,
    vector: Option<Vector>,
    words: Bag,
    title_names: Bag,
    /// The names in at least half of the headlines.
    subjects: Vec<String>,
    day: Option<f32>,
    chinese_share: f32,
}

impl Outline {
    fn of(members: &[usize], merged: &Merged) -> Self {
        let profiles = || members.iter().map(|&member| &merged.profiles.all[member]);
        let vectors = || profiles().filter_map(|profile| profile.vector.as_ref());
        let mut subjects = headline_counts(members.iter().copied(), merged);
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
fn headline_counts(members: impl Iterator<Item = usize>, merged: &Merged) -> FxHashMap<&str, usize> {
    let mut counts = FxHashMap::default();
    for keys in members.map(|member| &merged.profiles.all[member].title_keys) {
        for (_, key) in keys.iter().enumerate().filter(|(index, key)| !keys[..*index].contains(key)) {
            *counts.entry(key.as_str()).or_default() += 1;
        }
    }
    counts
}

/// Two events that some link joins, the larger first, and what was measured on them.
pub struct Pair {
    pub events: (usize, usize),
    pub signals: [Signal; 9],
    has_model: bool,
    /// They are about two products of one line, which are two stories however alike the wording.
    are_rivals: bool,
}

pub fn pairs(merged: &Merged) -> Vec<Pair> {
    let (events, count) = (&merged.events, merged.profiles.all.len());
    let event_of = membership(count, events.iter().map(Vec::as_slice));
    // For each pair, the sum of its links and the strongest of them.
    let mut links = FxHashMap::<(usize, usize), (f32, f32)>::default();
    for link in &merged.links {
        let mut ends = [event_of[link.ends.0], event_of[link.ends.1]];
        ends.sort_by_key(|&event| (std::cmp::Reverse(events[event].len()), event));
        if ends[0] != ends[1] {
            let (sum, strongest) = links.entry((ends[0], ends[1])).or_default();
            (*sum, *strongest) = (*sum + link.strength, strongest.max(link.strength));
        }
    }
    let outlines: Vec<Outline> = events.par_iter().map(|members| Outline::of(members, merged)).collect();
    let pair = |((larger, smaller), (sum, strongest)): ((usize, usize), (f32, f32))| {
        let (a, b) = (&outlines[larger], &outlines[smaller]);
        let words = a.words.cosine(&b.words).sqrt();
        let signals = [
            ("base", 1.0),
            ("meaning", cosine_if_known(a.vector.as_ref(), b.vector.as_ref())),
            ("words", words),
            ("words_across_languages", words * (a.chinese_share - b.chinese_share).abs()),
            ("title_names", a.title_names.cosine(&b.title_names)),
            ("mean_link", (sum / (a.size * b.size) as f32).sqrt()),
            ("strongest_link", strongest),
            ("days_apart", a.day.zip(b.day).map_or(0.3, |(a, b)| ((a - b).abs() / 7.0).min(2.0))),
            ("smaller_size", (b.size as f32).ln()),
        ];
        let are_rivals = name_rival_products(&a.subjects, &b.subjects);
        let has_model = a.vector.is_some() && b.vector.is_some();
        Pair { events: (larger, smaller), signals, has_model, are_rivals }
    };
    links.into_par_iter().map(pair).collect()
}

/// For each event, the larger events near it, with the chance that the two are one story.
pub struct Relatives(Vec<Vec<(usize, f32)>>);

impl Relatives {
    pub fn of(merged: &Merged) -> Self {
        let mut relatives = vec![Vec::new(); merged.events.len()];
        for Pair { events: (larger, smaller), signals, has_model, are_rivals } in pairs(merged) {
            if !are_rivals {
                relatives[smaller].push((larger, SAME_STORY.chance(&signals, has_model)));
            }
        }
        Self(relatives)
    }

    /// The chance that two stories are really one, by the main event of either and any event of the other.
    pub fn chance(&self, a: &Story, b: &Story) -> f32 {
        let between = |one: usize, other: usize| {
            let known = self.0[one].iter().filter(move |&&(larger, _)| larger == other);
            known
                .chain(self.0[other].iter().filter(move |&&(larger, _)| larger == one))
                .map(|&(_, chance)| chance)
        };
        let from = |main: usize, story: &Story| {
            story.events.iter().flat_map(|&event| between(main, event)).fold(0.0, f32::max)
        };
        from(a.events[0], b).max(from(b.events[0], a))
    }

    /// For each event, the event that heads its story. Each attaches straight to a head, so nothing chains.
    fn heads(&self, merged: &Merged) -> Vec<usize> {
        let mut order: Vec<usize> = (0..merged.events.len()).collect();
        order.sort_by_key(|&event| std::cmp::Reverse(merged.events[event].len()));
        let mut heads = vec![usize::MAX; order.len()];
        for event in order {
            let near = self.0[event].iter().filter(|&&(head, chance)| heads[head] == head && chance >= JOINS);
            let closest = near.max_by(|a, b| a.1.total_cmp(&b.1).then(a.0.cmp(&b.0)));
            heads[event] = closest.map_or(event, |&(head, _)| head);
        }
        heads
    }
}

pub fn gather(events: &[Event], merged: &Merged, relatives: &Relatives) -> Vec<Story> {
    let mut groups = vec![Vec::new(); events.len()];
    relatives.heads(merged).into_iter().enumerate().for_each(|(event, head)| groups[head].push(event));
    let story = |group: Vec<usize>| {
        let (mut news, rest): (Vec<usize>, Vec<usize>) =
            group.iter().partition(|&&event| events[event].out.is_none() && !events[event].fresh.is_empty());
        // Forums and columns talk about an event; publishers report it.
        let reported = |event: &Event| {
            event.fresh.iter().filter(|&&member| !merged.profiles.all[member].is_talk).count()
        };
        news.sort_by_key(|&event| std::cmp::Reverse((reported(&events[event]), events[event].fresh.len())));
        let (&main, follow_ups) = news.split_first()?;
        let earlier = news.iter().flat_map(|&event| &events[event].earlier);
        let not_news =
            rest.iter().flat_map(|&event| events[event].earlier.iter().chain(&events[event].fresh));
        Some(Story {
            core: events[main].fresh.clone(),
            follow_ups: follow_ups.iter().map(|&event| events[event].fresh.clone()).collect(),
            background: earlier.chain(not_news).copied().collect(),
            published: events[main].published,
            is_update: events[main].is_update || group.iter().any(|&event| events[event].was_told),
            events: news,
            ..Story::default()
        })
    };
    groups.into_iter().filter_map(story).collect()
}
