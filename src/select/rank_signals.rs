//! The signals by which stories are ranked.
//!
//! To add one, give it a line in [`RankSignals::measure`], then run `bench/fit.py`, which writes its weight to
//! `fitted/weights.json`. `docs/fitting.md` has the steps.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    kinds, preferences::Verdict, profile::Profile, story::Story, vocabulary::BACKGROUND_ITEMS, week::Week,
};
use crate::{
    fitted::{Fitted, Signal},
    text::{cues, link},
};

pub static RANK: Fitted = Fitted::named("rank");

/// A lower fit counts as this one, which keeps its logarithm finite.
const LEAST_FIT: f32 = 0.02 / 10.0;
/// Each source starts from this count, so one with few stories is taken to be a usual one.
const USUAL_SOURCE: StoryCount = StoryCount { shared: 3.0, all: 10.0 };

/// Measures the stories of one week.
pub struct RankSignals<'a> {
    week: &'a Week<'a>,
    /// For each source, the share of its stories that other sources carry too.
    echo_shares: FxHashMap<&'a str, f32>,
}

impl<'a> RankSignals<'a> {
    pub fn new(week: &'a Week<'a>) -> Self {
        Self { week, echo_shares: echo_shares(week) }
    }

    /// Every signal, under the name of its weight. `fit` is the chance that the story is on an interest.
    pub fn measure(&self, story: &Story, fit: f32, coverage: &Coverage) -> Vec<Signal> {
        let like = |kind: &str| self.mean(story, |profile| kinds::closeness(profile, kind));
        let worded = |cue: fn(&str) -> bool| self.mean(story, |profile| f32::from(cue(profile.title())));
        vec![
            ("base", 1.0),
            ("fit", fit.max(LEAST_FIT).ln()),
            ("fitting_outlets", coverage.fitting_outlets.ln_1p()),
            ("fitting_reports", coverage.fitting_reports.ln_1p()),
            ("reports", (coverage.reports.max(1) as f32).ln()),
            ("forum_posts", (coverage.forum_posts as f32).ln_1p()),
            ("prominent_names", self.mean(story, |profile| self.prominence(profile))),
            ("often_echoed_source", self.highest_echo_share(story)),
            ("news_wording", worded(cues::news)),
            ("opinion_wording", worded(cues::opinion)),
            ("like_guides", like("how-to")),
            ("like_plugs", like("promotion").max(like("event-plug"))),
            ("like_routine_news", like("harmless-product-news")),
            ("like_harm", like("harm-to-users")),
        ]
    }

    /// The mean of a measure over the reports of the story's main event.
    fn mean(&self, story: &Story, measure: impl Fn(&Profile) -> f32) -> f32 {
        let profiles = &self.week.merged.profiles.all;
        let sum: f32 = story.core.iter().map(|&member| measure(&profiles[member])).sum();
        sum / story.core.len() as f32
    }

    /// How much of the week's news uses the best-known name in a headline.
    fn prominence(&self, profile: &Profile) -> f32 {
        let profiles = &self.week.merged.profiles;
        let users = profile.title_names.terms.iter().map(|term| profiles.names.users[term.id as usize]);
        let most_users = users.max().unwrap_or(0);
        (most_users as f32 / (profiles.all.len() as f32 + BACKGROUND_ITEMS)).sqrt()
    }

    fn highest_echo_share(&self, story: &Story) -> f32 {
        let sources = story.fresh().map(|member| self.week.pool[member].origin.name.as_str());
        sources.map(|source| self.echo_shares[source]).fold(0.0, f32::max)
    }
}

/// Who carried a story. Copies of one text count once, and forums are counted apart.
pub struct Coverage {
    pub outlets: usize,
    pub forum_posts: usize,
    reports: usize,
    /// The outlets, each counted by how well its best report fits.
    fitting_outlets: f32,
    /// The reports, each counted by how well it fits.
    fitting_reports: f32,
}

impl Coverage {
    pub fn count(story: &Story, verdict: &Verdict, week: &Week) -> Self {
        let mut texts = FxHashSet::default();
        let mut best_fit_by_outlet = FxHashMap::<String, f32>::default();
        let mut forum_posts = 0;
        let mut fitting_reports = 0.0;
        for (place, member) in story.fresh().enumerate() {
            let item = week.pool[member];
            if item.is_forum() {
                forum_posts += 1;
            }
            if !link::is_forum(&item.posting.link) && texts.insert(week.merged.originals[member]) {
                let fit = verdict.report_fits.get(place).copied().unwrap_or(1.0);
                let best = best_fit_by_outlet.entry(item.publisher()).or_default();
                *best = best.max(fit);
                fitting_reports += fit;
            }
        }
        // What an aggregator listed has no date, but it shows interest.
        for &member in &story.background {
            if week.merged.profiles.all[member].days.is_none() && week.pool[member].is_forum() {
                forum_posts += 1;
            }
        }
        Self {
            outlets: best_fit_by_outlet.len(),
            forum_posts,
            reports: texts.len(),
            fitting_outlets: best_fit_by_outlet.values().sum(),
            fitting_reports,
        }
    }
}

/// How many stories a source carried, and how many of those another source carried too.
#[derive(Default)]
struct StoryCount {
    shared: f32,
    all: f32,
}

fn echo_shares<'a>(week: &Week<'a>) -> FxHashMap<&'a str, f32> {
    let mut counts = FxHashMap::<&str, StoryCount>::default();
    for story in &week.stories {
        let sources: FxHashSet<&str> =
            story.fresh().map(|member| week.pool[member].origin.name.as_str()).collect();
        for source in &sources {
            let count = counts.entry(source).or_default();
            count.all += 1.0;
            if sources.len() > 1 {
                count.shared += 1.0;
            }
        }
    }
    let share = |count: StoryCount| (count.shared + USUAL_SOURCE.shared) / (count.all + USUAL_SOURCE.all);
    counts.into_iter().map(|(source, count)| (source, share(count))).collect()
}
