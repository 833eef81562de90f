//! Turns the leading stories into candidates, with their evidence stored.

use anyhow::Result;
use rustc_hash::FxHashSet;

use crate::{
    editor::{Assignment, Candidate, FollowUp, access::SourceAccess, name_as_entry},
    model::item::Item,
    select::Story,
    text::{self, cues},
};

pub const LENGTH: usize = 30;
pub const NEAR_MISSES: usize = 5;
/// These bound the evidence of one story, which every claim is held against.
const MOST_REPORTS: usize = 24;
const MOST_FOLLOW_UPS: usize = 8;
const MOST_REPORTS_OF_OTHER_EVENT: usize = 4;
/// A text of less than this [`text::weight`] seldom holds a whole sentence beyond its headline.
const QUOTABLE_WEIGHT: usize = 160;

pub fn candidates(
    stories: &[Story],
    also: usize,
    assignment: &Assignment,
    access: &SourceAccess,
) -> Result<Vec<Candidate>> {
    let mut candidates: Vec<Candidate> = access
        .store
        .atomically(|| stories.iter().take(LENGTH).map(|story| candidate(story, access)).collect())?;
    // Naming is slow, so it stops after those that the owner will see: the entries and the near misses.
    let mut unnamed = assignment.max_entries + NEAR_MISSES.max(also);
    for candidate in &mut candidates {
        if unnamed > 0 && name_as_entry(candidate, assignment) {
            unnamed -= 1;
        }
    }
    Ok(candidates)
}

/// The first plain headline among the reports of the story's main event.
pub fn title_of(story: &Story, items: &[Item]) -> String {
    let titles = story.core.iter().map(|&index| text::titles::for_readers(&items[index].posting.title));
    titles.min_by_key(|title| cues::clickbait(title) || cues::opinion(title)).unwrap_or_default()
}

fn candidate(story: &Story, access: &SourceAccess) -> Result<Candidate> {
    let items = access.items;
    let core = fullest(&story.core, MOST_REPORTS, items);
    let follow_ups: Vec<Vec<usize>> = story
        .follow_ups
        .iter()
        .take(MOST_FOLLOW_UPS)
        .map(|event| fullest(event, MOST_REPORTS_OF_OTHER_EVENT, items))
        .collect();
    let background = fullest(&story.background, MOST_REPORTS_OF_OTHER_EVENT, items);
    let members = core.iter().chain(follow_ups.iter().flatten()).chain(&background);
    let documents = access.documents(&members.map(|&index| &items[index]).collect::<Vec<_>>())?;

    // The documents are in the order of the members.
    let mut ids = documents.iter().map(|document| document.id);
    let core = ids.by_ref().take(core.len()).collect();
    let follow_ups = (follow_ups.iter().zip(&story.follow_ups))
        .map(|(kept, all)| FollowUp {
            documents: ids.by_ref().take(kept.len()).collect(),
            reports: all.len(),
        })
        .collect();
    let mut seen = FxHashSet::default();
    let links = story.fresh().map(|index| items[index].public_link());
    Ok(Candidate {
        title: title_of(story, items),
        published: story.published,
        is_update: story.is_update,
        is_doubtful: story.is_doubtful,
        affects_readers: story.affects_readers,
        interests: story.interests(),
        outlets: story.outlets,
        score: story.score,
        why: story.why.clone(),
        why_in_words: Some(story.why_in_words.clone()),
        items: story.fresh().map(|index| items[index].id).collect(),
        links: links.filter(|link| !link.is_empty() && seen.insert(link.clone())).collect(),
        core,
        follow_ups,
        problem: story.core.iter().find_map(|&index| items[index].article.as_ref()?.problem.clone()),
        documents,
    })
}

/// Up to `count` of the items, those with something to quote first, and each page once.
fn fullest(members: &[usize], count: usize, items: &[Item]) -> Vec<usize> {
    let mut members = members.to_vec();
    members.sort_by_key(|&index| {
        (
            text::weight(text::head(items[index].body(), QUOTABLE_WEIGHT)) < QUOTABLE_WEIGHT,
            !items[index].origin.primary,
        )
    });
    let mut seen = FxHashSet::default();
    members.retain(|&index| seen.insert(items[index].posting.key()));
    members.truncate(count);
    members
}
