//! The second stage: from items to ranked stories. The leading stories' articles are read on the way.

use anyhow::Result;
use chrono::Duration;
use rustc_hash::FxHashSet;

use super::{
    Run,
    collecting::Collected,
    preparation::{Preparation, with_stored_examples},
    shortlist, told,
};
use crate::{
    clients::{
        llm::Spent,
        local_models::{Job, Models},
    },
    model::{
        ids::ItemId,
        item::{Article, Item},
    },
    select::{Criteria, Selection, Story, embedder::Embedder, select},
    text::{language::counted, link, platforms},
};

/// The stories at the top, which get more of their articles read.
const FAVOURITES: usize = 8;
/// How many reports of its main event are read, for a favourite and for any other shortlisted story.
const REPORTS_OF_FAVOURITE: usize = 6;
const REPORTS_OF_OTHER: usize = 2;
const FOLLOW_UPS_OF_FAVOURITE: usize = 2;
/// After this many rounds of reading and ranking again, only the favourites are read.
const WIDE_ROUNDS: usize = 2;
/// These two bound the requests that one run makes to other people's sites.
const MOST_ROUNDS: usize = 8;
const MOST_UNDATED_READ: usize = 60;
/// An article that was read longer ago may have been corrected since.
const READ_AGAIN_AFTER: Duration = Duration::hours(12);

pub struct Selected {
    pub selection: Selection,
    pub models: Models,
    /// What a hosted model has used so far.
    pub spent: Spent,
    /// For the owner.
    pub notes: Vec<String>,
}

impl Run<'_> {
    pub async fn select(&self, collected: &mut Collected) -> Result<Selected> {
        let items = &mut collected.items;
        let briefing = &self.request.briefing;
        let jobs: &[Job] = if items.is_empty() { &[] } else { &[Job::Embedding, Job::Entailment] };
        let models = Models::prepare(&self.config.local_models, jobs).await;
        let embedder = Embedder { models: &models, store: Some(self.store) };
        tracing::info!("Merging and ranking {}", counted(items.len(), "item"));

        let model = self.config.model.as_ref().filter(|_| !items.is_empty());
        let mut preparation = Preparation::new(model, self.store, self.id, &self.window, briefing.language);
        preparation.write_examples(briefing, &embedder, self.store).await?;
        let criteria = Criteria {
            interests: &with_stored_examples(&briefing.interests, self.store)?,
            avoid: &with_stored_examples(&briefing.avoid, self.store)?,
            allow_undated: self.request.allow_undated,
            told: &told::reports(&self.guidance.told, items, self.store)?,
            memories: &self.guidance.memories,
            ..Criteria::for_briefing(briefing, self.window)
        };
        let mut chosen = Vec::new();
        if preparation.has_model() {
            let task = self.guidance.describe(&self.window, briefing.max_entries);
            chosen = preparation.choose(&task, &select(items, &criteria, &embedder)?, items).await?;
        }
        let selection =
            self.select_and_read(items, &Criteria { chosen: &chosen, ..criteria }, &embedder).await?;
        Ok(Selected { selection, models, spent: preparation.spent(), notes: preparation.notes })
    }

    /// Ranks, reads the leading stories' articles and ranks again. An article's own date can put its story out, and
    /// then the next one moves up and is read in turn.
    async fn select_and_read(
        &self,
        items: &mut [Item],
        criteria: &Criteria<'_>,
        embedder: &Embedder<'_>,
    ) -> Result<Selection> {
        let mut selection = select(items, criteria, embedder)?;
        let Some(reader) = self.article_reader() else { return Ok(selection) };
        let mut tried = FxHashSet::<ItemId>::default();
        for round in 0..MOST_ROUNDS {
            let mut wanted = FxHashSet::default();
            let stories_read = if round < WIDE_ROUNDS { shortlist::LENGTH } else { FAVOURITES };
            for (place, story) in selection.stories.iter().take(stories_read).enumerate() {
                wanted.extend(reports_to_read(story, place < FAVOURITES, items));
            }
            if round == 0 {
                wanted.extend(self.undated_to_read(items));
            }
            wanted.retain(|&index| self.has_unread_page(&items[index]) && tried.insert(items[index].id));
            if wanted.is_empty() {
                break;
            }
            tracing::info!("Reading {}", counted(wanted.len(), "article"));
            let batch = items.iter_mut().enumerate().filter(|(index, _)| wanted.contains(index));
            reader.read_articles(batch.map(|(_, item)| item).collect(), &self.request.sources).await?;
            selection = select(items, criteria, embedder)?;
        }
        Ok(selection)
    }

    /// The items that may get a date from their pages: those never tried first, and then the newest.
    fn undated_to_read(&self, items: &[Item]) -> Vec<usize> {
        let is_wanted = |item: &Item| {
            item.published(self.window.zone).is_none()
                && self.has_unread_page(item)
                && item.article.as_ref().is_none_or(|article| article.problem.is_some())
        };
        let mut undated: Vec<usize> = (0..items.len()).filter(|&index| is_wanted(&items[index])).collect();
        undated.sort_by_key(|&index| {
            (items[index].article.is_some(), std::cmp::Reverse(items[index].first_seen))
        });
        undated.truncate(MOST_UNDATED_READ);
        undated
    }

    fn has_unread_page(&self, item: &Item) -> bool {
        let address = &item.posting.link;
        let is_a_source = self.request.sources.iter().any(|source| source.url.as_ref() == Some(address));
        let is_current = |article: &Article| {
            let was_read = article.problem.is_none() || !article.text.is_empty();
            was_read && article.read_at.is_some_and(|at| (self.request.now - at).abs() < READ_AGAIN_AFTER)
        };
        // The page of a part tells other stories too, or is somebody else's.
        let has_own_page = item.posting.part.is_empty() && !platforms::is_media_or_post(address);
        link::web_url(address).is_some()
            && has_own_page
            && !link::is_forum(address)
            && !is_a_source
            && !item.article.as_ref().is_some_and(is_current)
    }
}

fn reports_to_read(story: &Story, is_favourite: bool, items: &[Item]) -> Vec<usize> {
    let mut reports = story.core.clone();
    reports.sort_by_key(|&index| !items[index].origin.primary);
    if is_favourite {
        reports.truncate(REPORTS_OF_FAVOURITE);
        reports.extend(story.follow_ups.iter().take(FOLLOW_UPS_OF_FAVOURITE).map(|event| event[0]));
    } else {
        reports.truncate(REPORTS_OF_OTHER);
    }
    reports
}
