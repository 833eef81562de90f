//! Scores each story for a briefing, and decides which are out. The signals are in `rank_signals`.

use rayon::prelude::*;

use super::{
    criteria::Criteria,
    order,
    preferences::{Preferences, Verdict},
    rank_signals::{Coverage, RANK, RankSignals},
    selection::Selection,
    story::{PLAINLY, Story},
    week::Week,
};
use crate::{
    model::{
        item::Item,
        memory::MemoryKind,
        reason::{Reason, ReasonKind},
    },
    text::{self, cues, language::say},
};

/// The builtin editor leaves a story out, however thin the week, when the chance that it is on an interest is
/// below this.
pub const FLOOR: f32 = 0.2;
/// Below this, a story waits behind those that fit better. To a reader, a large story off their subject is worse
/// than a smaller one on it.
const LOOSE_BELOW: f32 = 0.4;
/// From this chance on, a story below the floor may still be on the shortlist, where a model or the owner can
/// see what the fit missed.
const DOUBTFUL: f32 = 0.02;
/// What "more like this" adds to the log-odds: about as much as being covered by three outlets instead of one.
const WISHED_FOR: f32 = 1.5;
/// What harm to something that the readers use adds: enough to pass all but the largest stories of a week.
const AFFECTS_READERS: f32 = 4.0;
/// A body of less than this [`text::weight`] has no sentence to quote.
const LEAST_TEXT: usize = 24;
/// A story that the owner asked for by feedback or `we_use` is taken to fit at least this well.
const FIT_IF_ASKED_FOR: f32 = 0.9;
/// This many characters of a body are searched for something to quote.
const BODY_SEARCHED: usize = 400;
/// A body is boilerplate if this many of its first characters say so.
const BOILERPLATE_SEARCHED: usize = 40;

/// Scores the week's stories, sets aside those that are out, and puts the rest in order.
pub fn rank(week: &Week, criteria: &Criteria, preferences: &Preferences) -> Selection {
    let ranker = Ranker { week, criteria, preferences, signals: RankSignals::new(week) };
    let scored: Vec<Scored> = week.stories.par_iter().map(|story| ranker.score(story.clone())).collect();
    let mut selection = week.left_out.clone();
    for Scored { mut story, out } in scored {
        let Some(reason) = out else {
            selection.stories.push(story);
            continue;
        };
        let is_off_topic = reason.kind == ReasonKind::OffTopic;
        // A model reads a headline better than the floor does. It cannot waive anything else.
        if is_off_topic && ranker.place_by_model(&story).is_some() {
            selection.stories.push(story);
            continue;
        }
        selection.leave_out(story.fresh().map(|member| week.pool[member]), &reason);
        story.is_doubtful = true;
        if is_off_topic && story.fit() >= DOUBTFUL {
            selection.stories.push(story);
        } else if is_off_topic {
            selection.off_topic.push(story);
        }
    }
    order::arrange(&mut selection.stories, &week.relatives, criteria.max_entries);
    selection.stories.sort_by_cached_key(|story| ranker.place_by_model(story).unwrap_or(usize::MAX));
    selection.off_topic.sort_by(|a, b| b.fit().total_cmp(&a.fit()));
    for story in selection.stories.iter_mut().chain(&mut selection.off_topic) {
        story.renumber(&week.numbers);
    }
    selection.funnel.relevant = selection.stories.iter().filter(|story| !story.is_doubtful).count();
    selection
}

struct Ranker<'a> {
    week: &'a Week<'a>,
    criteria: &'a Criteria<'a>,
    preferences: &'a Preferences<'a>,
    signals: RankSignals<'a>,
}

struct Scored {
    story: Story,
    /// Why the story is out, if it is.
    out: Option<Reason>,
}

impl Ranker<'_> {
    fn score(&self, mut story: Story) -> Scored {
        let items = &self.week.pool;
        let profiles = &self.week.merged.profiles;
        let verdict = self.preferences.judge(&story, items, profiles);
        story.fits = verdict.fits.clone();
        story.has_text = story.core.iter().any(|&member| has_text(items[member]));

        let is_wished_for = verdict.memory.is_some_and(|memory| memory.kind == MemoryKind::More);
        let affects_readers = verdict.harms.is_some();
        story.affects_readers = affects_readers;
        let mut fit = story.fit();
        if is_wished_for || affects_readers {
            fit = fit.max(FIT_IF_ASKED_FOR);
        }
        story.is_wanted = fit >= LOOSE_BELOW;

        let coverage = Coverage::count(&story, &verdict, self.week);
        story.signals = self.signals.measure(&story, fit, &coverage);
        let has_model = story.core.iter().any(|&member| profiles.all[member].vector.is_some());
        story.parts = RANK.parts(&story.signals, has_model).collect();
        // The owner sets these, so they have no fitted weights.
        let source_weights = story.fresh().map(|member| items[member].origin.weight.unwrap_or(1.0));
        let source_weight = source_weights.fold(f32::MIN_POSITIVE, f32::max);
        story.parts.extend([
            ("source_weight", source_weight.ln()),
            ("your_feedback", if is_wished_for { WISHED_FOR } else { 0.0 }),
            ("you_use_it", if affects_readers { AFFECTS_READERS } else { 0.0 }),
        ]);
        story.score = story.parts.iter().map(|(_, part)| part).sum();
        story.outlets = coverage.outlets;
        story.why = self.why(&story, &verdict, &coverage);
        story.why_in_words = self.why_in_words(&story, &verdict);
        Scored { out: self.why_out(&story, &verdict, fit), story }
    }

    /// The story's place among those that a model chose from the headlines.
    fn place_by_model(&self, story: &Story) -> Option<usize> {
        let holds = |chosen| story.fresh().any(|member| self.week.pool[member].id == chosen);
        self.criteria.chosen.iter().position(|&chosen| holds(chosen))
    }

    fn interest_of(&self, story: &Story) -> Option<&str> {
        story.interest().map(|interest| self.criteria.interests[interest].name.as_str())
    }

    /// Why the story is out, if it is. Harm to what the readers use is told whatever the topic.
    fn why_out(&self, story: &Story, verdict: &Verdict, fit: f32) -> Option<Reason> {
        if verdict.harms.is_some() {
            return None;
        }
        let wanted = if story.fits.is_empty() { FLOOR } else { fit.clamp(FLOOR, PLAINLY) };
        if let Some(avoided) = &verdict.avoided
            && avoided.fit >= wanted
        {
            let detail = format!("it is about \"{}\", which is to be avoided", avoided.name);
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

    /// Tells the owner why the story stands where it does.
    fn why(&self, story: &Story, verdict: &Verdict, coverage: &Coverage) -> String {
        let language = self.criteria.language;
        let fit = story.fit();
        let mut why = Vec::new();
        if let Some(id) = verdict.memory.map(|memory| memory.id) {
            why.push(say!(language, "reasons.raised_by_memory", id));
        }
        if let Some(name) = verdict.harms {
            why.push(say!(language, "reasons.affects_which_you", name));
        }
        if let Some(interest) = self.interest_of(story) {
            let shown = format!("{fit:.2}");
            if fit >= FLOOR {
                why.push(say!(language, "reasons.fits_interest_shown", interest, shown));
            } else if why.is_empty() {
                why.push(say!(language, "reasons.may_not_fit", interest, shown));
            }
        }
        for (count, words) in [
            (coverage.outlets, say!(language, "reasons.count_publisher", count = coverage.outlets)),
            (coverage.forum_posts, say!(language, "reasons.forum_post", count = coverage.forum_posts)),
            (story.follow_ups.len(), say!(language, "reasons.follow_up", count = story.follow_ups.len())),
        ] {
            if count > 0 {
                why.push(words);
            }
        }
        if story.core.iter().any(|&member| self.week.pool[member].origin.primary) {
            why.push(say!(language, "reasons.primary_source"));
        }
        why.join(language.pick("; ", "；"))
    }

    fn why_in_words(&self, story: &Story, verdict: &Verdict) -> String {
        let language = self.criteria.language;
        let mut why = Vec::new();
        if verdict.memory.is_some() {
            why.push(say!(language, "reasons.wished_for"));
        }
        if let Some(name) = verdict.harms {
            why.push(say!(language, "reasons.affects_which_you_use", name));
        }
        match self.interest_of(story) {
            Some(interest) if story.fit() >= FLOOR => {
                why.push(say!(language, "reasons.about_interest", interest))
            }
            Some(interest) if why.is_empty() => {
                why.push(say!(language, "reasons.perhaps_not_about", interest));
            }
            _ => {}
        }
        why.push(match story.outlets {
            0 => say!(language, "reasons.only_forums_far"),
            1 => say!(language, "reasons.one_outlet"),
            count => say!(language, "reasons.outlets_have", count),
        });
        if story.core.iter().any(|&member| self.week.pool[member].origin.primary) {
            why.push(say!(language, "reasons.first_hand"));
        }
        why.join(language.pick(" ", ""))
    }
}

/// The item has a sentence to quote beyond its headline.
fn has_text(item: &Item) -> bool {
    let body = text::head(item.body(), BODY_SEARCHED);
    let body = body.strip_prefix(&item.posting.title).unwrap_or(body);
    text::weight(body) >= LEAST_TEXT && !cues::boilerplate(text::head(body, BOILERPLATE_SEARCHED))
}
