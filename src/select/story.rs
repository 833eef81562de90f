//! An event with its follow-ups, and what the ranking made of it.

use crate::{fitted::Signal, text::published::Published};

/// A story plainly fits when it is more likely on the interest than not.
pub const PLAINLY: f32 = 0.5;
/// A smaller part of a score would be shown as zero, so it is left out.
const LEAST_PART_SHOWN: f32 = 0.05;

/// Reports are given by their places in a list of items.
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
    /// It tells of harm to something that the readers use.
    pub affects_readers: bool,
    /// Some report has more than a headline.
    pub has_text: bool,
    /// The log-odds that an editor would send it.
    pub score: f32,
    pub signals: Vec<Signal>,
    /// What each signal added to the score.
    pub parts: Vec<Signal>,
    pub outlets: usize,
    /// Why it stands where it does: with the figures, and in plain words.
    pub why: String,
    pub why_in_words: String,
}

impl Story {
    /// The reports that are news: the core, then the follow-ups.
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

    /// The numbers of that interest and of the others that it plainly fits.
    pub fn interests(&self) -> Vec<usize> {
        let fits = |&interest: &usize| Some(interest) == self.interest() || self.fits[interest] >= PLAINLY;
        (0..self.fits.len()).filter(fits).collect()
    }

    /// A briefing without interests takes any story.
    pub fn fit(&self) -> f32 {
        self.interest().map_or(1.0, |interest| self.fits[interest])
    }

    /// The score and its parts, the largest first.
    pub fn score_explained(&self) -> String {
        let mut parts: Vec<Signal> =
            self.parts.iter().copied().filter(|(_, part)| part.abs() >= LEAST_PART_SHOWN).collect();
        parts.sort_by(|(_, a), (_, b)| b.abs().total_cmp(&a.abs()));
        // The base is the same for every story, so it goes last.
        parts.sort_by_key(|&(name, _)| name == "base");
        let parts: Vec<String> =
            parts.iter().map(|(name, part)| format!("{} {part:+.1}", name.replace('_', " "))).collect();
        format!("Its score of {:.1} is the sum of: {}", self.score, parts.join(", "))
    }

    /// Replaces each report's place by its entry in `numbers`. Background that has no entry is left out.
    pub(super) fn renumber(&mut self, numbers: &[usize]) {
        self.background.retain(|&member| member < numbers.len());
        let members =
            self.core.iter_mut().chain(self.follow_ups.iter_mut().flatten()).chain(&mut self.background);
        for member in members {
            *member = numbers[*member];
        }
    }
}
