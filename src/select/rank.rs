//! How much a story matters to this briefing.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Criteria, Story,
    fitted::{Fitted, Signal},
    kinds,
    merge::Merged,
    profile::{BACKGROUND_ITEMS, Profile},
    wishes::{PLAINLY, Verdict},
};
use crate::{
    model::{
        item::Item,
        memory::MemoryKind,
        reason::{Reason, ReasonKind},
    },
    text::{
        self, cues,
        language::{counted, say},
        link,
    },
};

pub static RANK: Fitted = Fitted::named("rank");

/// The builtin editor leaves a story out, however thin the week, when the chance that it is on an interest is
/// below this.
pub const FLOOR: f32 = 0.2;
/// Below this, a story waits behind those that fit better. To a reader, a large story off their subject is worse
/// than a smaller one on it.
const LOOSE_BELOW: f32 = 0.4;
/// From this chance on, a story below the floor may still be on the shortlist, where a model or the owner can
/// see what the fit missed.
pub const DOUBTFUL: f32 = 0.02;
/// What "more like this" adds to the log-odds: about as much as being covered by three outlets instead of one.
const WISHED_FOR: f32 = 1.5;
/// What harm to something that the readers use adds: enough to pass all but the largest stories of a week.
const AFFECTS_READERS: f32 = 4.0;
/// A body of less than this [`text::weight`] has no sentence to quote.
const LEAST_TEXT: usize = 24;

/// Who carried some reports. Copies of one text count once, and forums are counted apart.
#[derive(Default)]
struct Coverage {
    outlets: usize,
    forum_posts: usize,
    reports: usize,
    /// The outlets, each counted by how well its best report fits.
    fitting_outlets: f32,
    /// Likewise the reports.
    fitting_reports: f32,
}

impl Coverage {
    fn of(story: &Story, verdict: &Verdict, items: &[&Item], merged: &Merged) -> Self {
        let (mut texts, mut outlets) = (FxHashSet::default(), FxHashMap::<String, f32>::default());
        let mut coverage = Self::default();
        for (place, member) in story.fresh().enumerate() {
            let item = items[member];
            coverage.forum_posts += usize::from(item.is_forum());
            if !link::is_forum(&item.posting.link) && texts.insert(merged.originals[member]) {
                let best = outlets.entry(item.publisher()).or_default();
                let fit = verdict.report_fits.get(place).copied().unwrap_or(1.0);
                *best = best.max(fit);
                coverage.fitting_reports += fit;
            }
        }
        // What an aggregator listed has no date, but it shows interest.
        let listed = story.background.iter().filter(|&&member| merged.profiles.all[member].days.is_none());
        coverage.forum_posts += listed.filter(|&&member| items[member].is_forum()).count();
        Self {
            outlets: outlets.len(),
            reports: texts.len(),
            fitting_outlets: outlets.values().sum(),
            ..coverage
        }
    }
}

fn has_text(item: &Item) -> bool {
    let body = text::head(item.body(), 400);
    let body = body.strip_prefix(&item.posting.title).unwrap_or(body);
    text::weight(body) >= LEAST_TEXT && !cues::boilerplate(text::head(body, 40))
}

/// Ranks the stories of one week.
pub struct Ranker<'a> {
    items: &'a [&'a Item],
    merged: &'a Merged,
    criteria: &'a Criteria<'a>,
    /// For each source, the share of its stories that other outlets carry too.
    echoes: FxHashMap<&'a str, f32>,
}

impl<'a> Ranker<'a> {
    pub fn new(stories: &[Story], items: &'a [&'a Item], merged: &'a Merged, criteria: &'a Criteria) -> Self {
        let mut counts = FxHashMap::<&str, (f32, f32)>::default();
        for story in stories {
            let sources: FxHashSet<&str> =
                story.fresh().map(|member| items[member].origin.name.as_str()).collect();
            for source in &sources {
                let (shared, all) = counts.entry(source).or_default();
                (*shared, *all) = (*shared + f32::from(sources.len() > 1), *all + 1.0);
            }
        }
        // A source with few stories is taken to be a usual one, of which three in ten are echoed.
        let echoes =
            counts.into_iter().map(|(source, (shared, all))| (source, (shared + 3.0) / (all + 10.0)));
        Self { items, merged, criteria, echoes: echoes.collect() }
    }

    fn signals(&self, story: &Story, fit: f32, coverage: &Coverage) -> [Signal; 14] {
        let profiles = &self.merged.profiles;
        let mean = |measure: &dyn Fn(&Profile) -> f32| {
            story.core.iter().map(|&member| measure(&profiles.all[member])).sum::<f32>()
                / story.core.len() as f32
        };
        let like = |kind: &str| mean(&|profile| kinds::closeness(profile, kind));
        let worded = |cue: fn(&str) -> bool| mean(&|profile| f32::from(cue(profile.title())));
        // How much of the week's news uses the best-known name in a headline.
        let prominence = |profile: &Profile| {
            let users = profile.title_names.0.iter().map(|&(name, _)| profiles.names.users[name as usize]);
            (users.max().unwrap_or(0) as f32 / (profiles.all.len() as f32 + BACKGROUND_ITEMS)).sqrt()
        };
        let echoes = story.fresh().map(|member| self.echoes[self.items[member].origin.name.as_str()]);
        [
            ("base", 1.0),
            ("fit", fit.max(DOUBTFUL / 10.0).ln()),
            ("fitting_outlets", coverage.fitting_outlets.ln_1p()),
            ("fitting_reports", coverage.fitting_reports.ln_1p()),
            ("reports", (coverage.reports.max(1) as f32).ln()),
            ("forum_posts", (coverage.forum_posts as f32).ln_1p()),
            ("prominent_names", mean(&prominence)),
            ("often_echoed_source", echoes.fold(0.0, f32::max)),
            ("news_wording", worded(cues::news)),
            ("opinion_wording", worded(cues::opinion)),
            ("like_guides", like("how-to")),
            ("like_plugs", like("promotion").max(like("event-plug"))),
            ("like_routine_news", like("harmless-product-news")),
            ("like_harm", like("harm-to-users")),
        ]
    }

    /// Scores the story, and gives the reason why it is out, if it is.
    pub fn weigh(&self, story: &mut Story, verdict: &Verdict) -> Option<Reason> {
        story.fits = verdict.fits.clone();
        story.has_text = story.core.iter().any(|&member| has_text(self.items[member]));
        let wish = verdict.memory.map(|memory| memory.kind);
        // What the owner asked for in another way is on an interest, too.
        let is_asked_for = verdict.harms.is_some() || wish == Some(MemoryKind::More);
        let fit = if is_asked_for { story.fit().max(0.9) } else { story.fit() };
        story.is_wanted = fit >= LOOSE_BELOW;
        let coverage = Coverage::of(story, verdict, self.items, self.merged);
        story.signals = self.signals(story, fit, &coverage).to_vec();
        let has_model = story.core.iter().any(|&member| self.merged.profiles.all[member].vector.is_some());
        story.parts = RANK.parts(&story.signals, has_model).collect();
        let weights = story.fresh().map(|member| self.items[member].origin.weight.unwrap_or(1.0));
        story.parts.extend([
            ("source_weight", weights.fold(f32::MIN_POSITIVE, f32::max).ln()),
            ("your_feedback", if wish == Some(MemoryKind::More) { WISHED_FOR } else { 0.0 }),
            ("you_use_it", if verdict.harms.is_some() { AFFECTS_READERS } else { 0.0 }),
        ]);
        story.score = story.parts.iter().map(|(_, part)| part).sum();
        story.why = self.why(story, verdict, &coverage);
        self.why_out(story, verdict, fit)
    }

    fn interest_of(&self, story: &Story) -> Option<&str> {
        story.interest().map(|interest| self.criteria.interests[interest].name.as_str())
    }

    /// Harm to what the readers use is told whatever the topic.
    fn why_out(&self, story: &Story, verdict: &Verdict, fit: f32) -> Option<Reason> {
        if verdict.harms.is_some() {
            return None;
        }
        let wanted = if story.fits.is_empty() { FLOOR } else { fit.clamp(FLOOR, PLAINLY) };
        if let Some((topic, _)) = verdict.avoided.filter(|&(_, avoided)| avoided >= wanted) {
            let detail = format!("it is about \"{topic}\", which is to be avoided");
            return Some(Reason { kind: ReasonKind::Avoided, detail });
        }
        if let Some(memory) = verdict.memory.filter(|memory| memory.kind == MemoryKind::Less) {
            let detail =
                format!("you asked for {memory} (memory {0}; `briefd forget {0}` undoes it)", memory.id);
            return Some(Reason { kind: ReasonKind::Avoided, detail });
        }
        let interest = self.interest_of(story).filter(|_| fit < FLOOR)?;
        let detail = format!("the closest interest, \"{interest}\", fits {fit:.2}; the floor is {FLOOR:.2}");
        Some(Reason { kind: ReasonKind::OffTopic, detail })
    }

    fn why(&self, story: &Story, verdict: &Verdict, coverage: &Coverage) -> String {
        let (language, fit) = (self.criteria.language, story.fit());
        let mut why = Vec::new();
        if let Some(id) = verdict.memory.map(|memory| memory.id) {
            why.push(say!(language, "raised by memory {id}", "因记忆 {id} 而提前"));
        }
        if let Some(name) = verdict.harms {
            why.push(say!(language, "it affects {name}, which you use", "涉及你们在用的 {name}"));
        }
        if let Some(interest) = self.interest_of(story).filter(|_| fit >= FLOOR) {
            why.push(say!(language, "fits “{interest}” ({fit:.2})", "符合“{interest}”（{fit:.2}）"));
        } else if let Some(interest) = self.interest_of(story).filter(|_| why.is_empty()) {
            why.push(say!(
                language,
                "may not fit “{interest}” ({fit:.2})",
                "未必符合“{interest}”（{fit:.2}）"
            ));
        }
        for (count, english, chinese) in [
            (coverage.outlets, "publisher", "个发布方"),
            (coverage.forum_posts, "forum post", "个论坛帖子"),
            (story.follow_ups.len(), "follow-up", "项后续"),
        ] {
            if count > 0 {
                why.push(language.pick(counted(count, english), format!("{count} {chinese}")));
            }
        }
        if story.core.iter().any(|&member| self.items[member].origin.primary) {
            why.push(say!(language, "a primary source", "有一手来源"));
        }
        why.join(language.pick("; ", "；"))
    }
}
