//! Ranks, reads the leading stories' articles and ranks again, then lays the best before the editor.

use anyhow::Result;
use rustc_hash::FxHashSet;

use crate::{
    collect::Collector,
    config::Source,
    domain::{
        cues,
        item::{Item, ItemId},
        language::counted,
        link, text,
    },
    editor::{Candidate, Desk, FollowUp, name_as_entry, shelf::Shelf},
    select::{Criteria, Selection, Story, embedder::Embedder, select},
};

pub const LENGTH: usize = 30;
pub const NEAR_MISSES: usize = 5;
/// The stories at the top get more of their articles read.
const FAVOURITES: usize = 8;
const MOST_ROUNDS: usize = 8;
const MOST_UNDATED_READ: usize = 60;

/// An article's own date can put its story out, and then the next one moves up and is read in turn.
pub async fn select_and_read(
    items: &mut [Item],
    criteria: &Criteria<'_>,
    embedder: &Embedder<'_>,
    reader: Option<(&Collector<'_>, &[Source])>,
) -> Result<Selection> {
    let mut selection = select(items, criteria, embedder)?;
    let Some((collector, sources)) = reader else { return Ok(selection) };
    let mut tried = FxHashSet::<ItemId>::default();
    for round in 0..MOST_ROUNDS {
        let is_unread = |item: &Item| {
            let is_own_source = sources.iter().any(|source| source.url.as_ref() == Some(&item.posting.link));
            item.article.as_ref().is_none_or(|article| article.problem.is_some())
                && link::web_url(&item.posting.link).is_some()
                && !(tried.contains(&item.id) || is_own_source || link::is_forum(&item.posting.link))
        };
        let stories = selection.stories.iter().take(if round < 2 { LENGTH } else { FAVOURITES }).enumerate();
        let mut wanted: FxHashSet<usize> =
            stories.flat_map(|(place, story)| to_read(story, place < FAVOURITES, items)).collect();
        if round == 0 {
            let mut undated: Vec<usize> = (0..items.len())
                .filter(|&index| {
                    items[index].published(criteria.window.zone).is_none() && is_unread(&items[index])
                })
                .collect();
            undated.sort_by_key(|&index| {
                (items[index].article.is_some(), std::cmp::Reverse(items[index].first_seen))
            });
            wanted.extend(undated.into_iter().take(MOST_UNDATED_READ));
        }
        wanted.retain(|&index| is_unread(&items[index]));
        if wanted.is_empty() {
            break;
        }
        eprintln!("Reading {}", counted(wanted.len(), "article"));
        tried.extend(wanted.iter().map(|&index| items[index].id));
        let batch = items
            .iter_mut()
            .enumerate()
            .filter(|(index, _)| wanted.contains(index))
            .map(|(_, item)| item)
            .collect();
        collector.read_articles(batch, sources).await?;
        selection = select(items, criteria, embedder)?;
    }
    Ok(selection)
}

fn to_read(story: &Story, is_favourite: bool, items: &[Item]) -> Vec<usize> {
    let mut core = story.core.clone();
    core.sort_by_key(|&index| !items[index].origin.primary);
    core.truncate(if is_favourite { 6 } else { 2 });
    core.extend(story.follow_ups.iter().take(if is_favourite { 2 } else { 0 }).map(|event| event[0]));
    core
}

/// Up to `count` of the items, those with something to quote first, and each page once.
fn fullest(members: &[usize], count: usize, items: &[Item]) -> Vec<usize> {
    let mut members = members.to_vec();
    members.sort_by_key(|&index| {
        (text::weight(text::head(items[index].body(), 400)) < 160, !items[index].origin.primary)
    });
    let mut seen = FxHashSet::default();
    members.retain(|&index| seen.insert(items[index].posting.key()));
    members.truncate(count);
    members
}

pub fn title_of(story: &Story, items: &[Item]) -> String {
    let titles = story.core.iter().map(|&index| text::headline(&items[index].posting.title));
    titles.min_by_key(|title| cues::clickbait(title) || cues::opinion(title)).unwrap_or_default().to_owned()
}

/// Stores the evidence of the leading stories.
pub fn candidates(stories: &[Story], desk: &Desk, shelf: &Shelf) -> Result<Vec<Candidate>> {
    let items = shelf.items;
    let candidate = |story: &Story| {
        let core = fullest(&story.core, 24, items);
        let follow_ups: Vec<Vec<usize>> =
            story.follow_ups.iter().take(8).map(|event| fullest(event, 4, items)).collect();
        let background = fullest(&story.background, 4, items);
        let members = core.iter().chain(follow_ups.iter().flatten()).chain(&background);
        let documents = shelf.documents(&members.map(|&index| &items[index]).collect::<Vec<_>>())?;
        let mut ids = documents.iter().map(|document| document.id);
        let mut seen = FxHashSet::default();
        Ok(Candidate {
            title: title_of(story, items),
            published: story.published,
            is_update: story.is_update,
            is_doubtful: story.is_doubtful,
            why: story.why.clone(),
            items: story.fresh().map(|index| items[index].id).collect(),
            links: story
                .fresh()
                .map(|index| &items[index].posting.link)
                .filter(|link| !link.is_empty() && seen.insert(*link))
                .cloned()
                .collect(),
            core: ids.by_ref().take(core.len()).collect(),
            follow_ups: (follow_ups.iter().zip(&story.follow_ups))
                .map(|(kept, all)| FollowUp {
                    documents: ids.by_ref().take(kept.len()).collect(),
                    reports: all.len(),
                })
                .collect(),
            problem: story.core.iter().find_map(|&index| items[index].article.as_ref()?.problem.clone()),
            documents,
        })
    };
    let mut candidates: Vec<Candidate> =
        shelf.store.atomically(|| stories.iter().take(LENGTH).map(candidate).collect())?;
    // Naming is slow, so it stops after those that the owner will see: the entries and the near misses.
    let mut unnamed = desk.briefing.max_entries + NEAR_MISSES;
    for candidate in &mut candidates {
        if unnamed > 0 && name_as_entry(candidate, desk) {
            unnamed -= 1;
        }
    }
    Ok(candidates)
}
