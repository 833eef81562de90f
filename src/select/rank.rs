//! How much a story matters to this briefing.

use rustc_hash::FxHashSet;

use super::{
    Criteria, Story,
    merge::Merged,
    relevance::{AVOIDED, FLOOR, Interests, closest},
};
use crate::domain::{
    cues,
    item::Item,
    language::{Language, counted, say},
    memory::MemoryKind,
    reason::{Fate, Reason},
    text,
};

/// From this fit on, a story is like one that the owner wants more or less of.
const ALIKE: f32 = 0.42;

/// Who carried some reports. Copies of one text count once, and forums are counted apart.
struct Coverage {
    outlets: usize,
    forum_posts: usize,
    /// Further pieces from outlets that were already counted.
    repeats: usize,
}

impl Coverage {
    fn of(members: impl Iterator<Item = usize>, items: &[&Item], merged: &Merged) -> Self {
        let (mut texts, mut outlets) = (FxHashSet::default(), FxHashSet::default());
        let mut coverage = Self { outlets: 0, forum_posts: 0, repeats: 0 };
        for member in members {
            coverage.forum_posts += usize::from(items[member].is_forum());
            if !crate::domain::link::is_forum(&items[member].posting.link)
                && texts.insert(merged.originals[member])
            {
                let is_first = outlets.insert(items[member].publisher());
                *if is_first { &mut coverage.outlets } else { &mut coverage.repeats } += 1;
            }
        }
        coverage
    }

    fn weight(&self) -> f32 {
        self.outlets as f32 + 0.6 * self.forum_posts as f32 + 0.3 * self.repeats as f32
    }
}

/// The thing that the readers use, if the story is bad or costly news about it.
fn hazard_to<'a>(we_use: &'a [String], story: &Story, merged: &Merged) -> Option<&'a String> {
    we_use.iter().find(|name| {
        let name = crate::domain::terms::term_set(name);
        story.core.iter().map(|&member| text::head_by_weight(&merged.profiles.all[member].gist, 220)).any(
            |gist| {
                !name.is_empty()
                    && cues::hazard(gist)
                    && name.is_subset(&crate::domain::terms::term_set(gist))
            },
        )
    })
}

/// Scores the story, or gives the reason why it is out.
pub fn weigh(
    story: &mut Story,
    items: &[&Item],
    merged: &Merged,
    interests: &Interests,
    criteria: &Criteria,
) -> Option<Reason> {
    let profiles = &merged.profiles;
    // Reports of a launch may take for granted what its follow-ups spell out.
    let fits = [story.core.clone(), story.fresh().collect()]
        .map(|members| closest(&interests.wanted, &members, profiles));
    let wanted = fits.into_iter().flatten().max_by(|a, b| a.1.total_cmp(&b.1));
    let hazard = hazard_to(&criteria.briefing.we_use, story, merged);
    story.relevance = wanted.map_or(1.0, |(_, fit)| fit);
    let avoided = closest(&interests.avoided, &story.core, profiles);
    let is_avoided = |fit: f32| {
        fit >= AVOIDED || (fit >= 0.75 * AVOIDED && (wanted.is_none() || fit > story.relevance - 0.15))
    };
    if let Some((topic, _)) = avoided.filter(|&(_, fit)| is_avoided(fit) && hazard.is_none()) {
        return Some(Reason {
            kind: Fate::Avoided,
            detail: format!("it is about \"{}\", which is to be avoided", topic.phrase),
        });
    }
    if let Some((topic, fit)) = wanted.filter(|&(_, fit)| fit < FLOOR && hazard.is_none()) {
        let detail =
            format!("the closest interest, \"{}\", fits {fit:.2}; the floor is {FLOOR:.2}", topic.phrase);
        return Some(Reason { kind: Fate::OffTopic, detail });
    }
    let (core, mut whole) =
        (Coverage::of(story.core.iter().copied(), items, merged), Coverage::of(story.fresh(), items, merged));
    let undated =
        story.background.iter().filter(|&&member| items[member].published(criteria.window.zone).is_none());
    whole.forum_posts += undated.filter(|&&member| items[member].is_forum()).count();
    let share = |holds: fn(&str) -> bool| {
        story.core.iter().filter(|&&member| holds(&items[member].posting.title)).count() as f32
            / story.core.len() as f32
    };
    let primary = story.core.iter().any(|&member| items[member].origin.primary);
    let attention = (0.5 * (core.weight() + whole.weight()) + f32::from(primary)).max(0.3).powf(0.7);
    let kind = 1.0 + 0.3 * share(cues::news) - 0.4 * share(cues::opinion) - 0.3 * share(cues::rumour);
    let fit = ((story.relevance - FLOOR) / 0.45).clamp(0.05, 1.0).powf(1.4);
    story.score = attention * kind * fit + if hazard.is_some() { 100.0 } else { 0.0 };

    let language = criteria.briefing.language;
    let mut why = Vec::new();
    for (memory, topic) in criteria.memories.iter().zip(&interests.remembered) {
        let is_alike =
            closest(std::slice::from_ref(topic), &story.core, profiles).is_some_and(|(_, fit)| fit >= ALIKE);
        if is_alike && memory.kind != MemoryKind::Note {
            let (id, is_more) = (memory.id, memory.kind == MemoryKind::More);
            story.score *= if is_more { 2.0 } else { 0.3 };
            why.push(if is_more {
                say!(language, "raised by memory {id}", "因记忆 {id} 而提前")
            } else {
                say!(language, "lowered by memory {id}", "因记忆 {id} 而靠后")
            });
        }
    }
    why.extend(
        hazard.map(|name| say!(language, "it affects {name}, which you use", "涉及你们在用的 {name}")),
    );
    why.extend(wanted.filter(|&(_, fit)| fit >= FLOOR).map(|(topic, fit)| {
        let phrase = &topic.phrase;
        say!(language, "fits “{phrase}” ({fit:.2})", "符合“{phrase}”（{fit:.2}）")
    }));
    let tallies = [
        (whole.outlets, "publisher", "个发布方"),
        (whole.forum_posts, "forum post", "个论坛帖子"),
        (story.follow_ups.len(), "follow-up", "项后续"),
    ];
    why.extend(tallies.into_iter().filter(|tally| tally.0 > 0).map(
        |(count, english, chinese)| match language {
            Language::En => counted(count, english),
            Language::Zh => format!("{count} {chinese}"),
        },
    ));
    why.extend(primary.then(|| say!(language, "a primary source", "有一手来源")));
    story.why = why.join(language.pick("; ", "；"));
    None
}
