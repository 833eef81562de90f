//! The words that each topic's names, keywords and examples use.

use std::sync::LazyLock;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{CATALOGUE, Topic};
use crate::{select::spellings::terms_in_latin, text::terms::TermSet};

/// How a topic uses a term.
pub struct Use {
    pub topic: usize,
    /// Higher for a term that the topic uses often and others seldom. A topic's weights have length one.
    pub weight: f32,
    /// From 0 to 1: how far news on the topic is about this term, even where it does not say it.
    pub implied: f32,
}

pub struct TopicWords {
    uses: FxHashMap<String, Vec<Use>>,
    /// For each topic, field and group, the terms of each of its names.
    pub names: Vec<Vec<TermSet>>,
}

/// A term counts as implied in full once this many of a topic's names and examples use it.
const USED_THROUGHOUT: f32 = 8.0;
/// A name says as much as this many examples.
const NAME_COUNTS: f32 = 2.0;
/// The power to which a term's count is raised, so that a topic's few commonest terms do not drown the rest.
const REPEATS_COUNT: f32 = 0.7;

/// A term that nearly every topic uses still weighs this much.
const LEAST_RARITY: f32 = 0.1;
/// A term of an interest counts as used by at least this many topics, which bounds its importance.
const FEWEST_USERS: usize = 3;

pub static TOPIC_WORDS: LazyLock<TopicWords> = LazyLock::new(|| {
    let names: Vec<Vec<TermSet>> =
        CATALOGUE.all.par_iter().map(|topic| topic.names().map(terms_in_latin).collect()).collect();
    let topics = CATALOGUE.topics().par_iter().zip(&names);
    let counts: Vec<_> = topics.map(|(topic, names)| count_terms(topic, names)).collect();
    let mut uses = FxHashMap::<String, Vec<Use>>::default();
    for (topic, counts) in counts.into_iter().enumerate() {
        for (term, count) in counts {
            uses.entry(term).or_default().push(Use {
                topic,
                weight: count.powf(REPEATS_COUNT),
                implied: (count / USED_THROUGHOUT).min(1.0),
            });
        }
    }
    let mut lengths = vec![0.0; CATALOGUE.topics().len()];
    for uses in uses.values_mut() {
        let rarity = rarity_among_topics(uses.len());
        for one in uses {
            one.weight *= rarity;
            lengths[one.topic] += one.weight * one.weight;
        }
    }
    for one in uses.values_mut().flatten() {
        one.weight /= f32::sqrt(lengths[one.topic]);
    }
    TopicWords { uses, names }
});

impl TopicWords {
    pub fn uses(&self, term: &str) -> &[Use] {
        self.uses.get(term).map_or(&[], Vec::as_slice)
    }

    /// How much a term of an interest says. An unknown pair of Chinese characters is often the seam of two words.
    pub fn importance(&self, term: &str) -> f32 {
        match self.uses(term).len() {
            0 if !term.is_ascii() => 1.0,
            users => rarity_among_topics(users.max(FEWEST_USERS)).max(1.0),
        }
    }
}

/// How often the topic's examples, names and keywords use each term.
fn count_terms(topic: &Topic, names: &[TermSet]) -> FxHashMap<String, f32> {
    let mut counts = FxHashMap::<String, f32>::default();
    for term in topic.examples.iter().flat_map(|example| terms_in_latin(example)) {
        *counts.entry(term).or_default() += 1.0;
    }
    for term in names.iter().flatten() {
        *counts.entry(term.clone()).or_default() += NAME_COUNTS;
    }
    for terms in topic.keywords().map(terms_in_latin) {
        let share = (terms.len() as f32).sqrt().recip();
        for term in terms {
            *counts.entry(term).or_default() += share;
        }
    }
    counts
}

fn rarity_among_topics(users: usize) -> f32 {
    (CATALOGUE.topics().len() as f32 / (users as f32 + 1.0)).ln().max(LEAST_RARITY)
}
