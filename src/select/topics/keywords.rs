//! Finds the words and phrases that mark each topic's news.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use rayon::prelude::*;

use super::CATALOGUE;
use crate::select::spellings::stems;

/// A keyword in the opening says this much of one in the title.
const IN_OPENING: f32 = 0.5;

pub struct Keywords {
    finder: AhoCorasick,
    /// For each keyword, the topics that list it.
    topics: Vec<Vec<usize>>,
}

pub static KEYWORDS: LazyLock<Keywords> = LazyLock::new(|| {
    let mut listed: Vec<(String, usize)> = (CATALOGUE.topics().par_iter().enumerate())
        .flat_map_iter(|(place, topic)| topic.keywords().map(move |keyword| (stems(keyword), place)))
        // One letter or character is part of too many words.
        .filter(|(keyword, _)| keyword.trim().chars().count() > 1)
        .collect();
    listed.sort_unstable();
    listed.dedup();
    let keywords = || listed.chunk_by(|(a, _), (b, _)| a == b);
    Keywords {
        finder: AhoCorasick::new(keywords().map(|same| &same[0]).map(|(keyword, _)| keyword))
            .expect("a test reads the shipped keywords"),
        topics: keywords().map(|same| same.iter().map(|&(_, topic)| topic).collect()).collect(),
    }
});

impl Keywords {
    /// For each topic, from 0 to 1: how strongly its keywords show. Both texts are in the form of [`stems`].
    pub fn shown(&self, title: &str, opening: &str) -> Vec<f32> {
        let mut found: Vec<(usize, f32)> = Vec::new();
        for (text, weight) in [(title, 1.0), (opening, IN_OPENING)] {
            for keyword in self.finder.find_overlapping_iter(text).map(|found| found.pattern().as_usize()) {
                if found.iter().all(|&(known, _)| known != keyword) {
                    found.push((keyword, weight));
                }
            }
        }
        let mut sums = vec![0.0_f32; CATALOGUE.topics().len()];
        for (keyword, weight) in found {
            let topics = &self.topics[keyword];
            // A keyword that many topics list says less of each.
            for &topic in topics {
                sums[topic] += weight / (topics.len() as f32).sqrt();
            }
        }
        // Each keyword of the topic's own halves the doubt.
        sums.into_iter().map(|sum| 1.0 - 0.5_f32.powf(sum)).collect()
    }
}
