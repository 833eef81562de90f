//! Finds the story that the owner wants to add: on the shortlist, among the stored items, or at a new link.

use std::path::Path;

use anyhow::{Context, Result, bail};
use url::Url;

use super::{
    current::{List, place_in_list},
    editing::{Editing, find_story, stored_stories},
};
use crate::{
    clock,
    collect::Collector,
    config::Source,
    editor::{Candidate, access::SourceAccess},
    error::BadInput,
    model::{ids::ItemId, item::Item},
    render::FIRST_NEAR_MISS,
    text::{self, language::say, link, link_keys},
};

/// Names a stored item, before its id.
pub const ITEM: &str = "item:";
/// Bounds the stories that are named when a link has several.
const CHOICES_NAMED: usize = 5;

impl Editing<'_> {
    /// `name` is a near miss's number, [`ITEM`] and an id, a link or a path.
    pub async fn story_named(&self, name: &str) -> Result<Candidate> {
        if let Ok(number) = name.trim_start_matches('#').parse() {
            return self.near_miss(number).await;
        }
        let item = match name.strip_prefix(ITEM).and_then(|id| id.parse().ok()) {
            Some(id) => self.stored_item(id)?.ok_or_else(|| self.unknown(name))?,
            None => self.item_at(name).await?,
        };
        self.story_with(item).await
    }

    pub async fn near_miss(&self, number: usize) -> Result<Candidate> {
        let misses = &self.base.draft.review.near_misses;
        let miss =
            &misses[place_in_list(number, FIRST_NEAR_MISS, misses.len(), List::NearMisses, self.language())?];
        let is_meant = |story: &Candidate| match miss.story {
            Some(item) => story.items.contains(&item),
            // A draft of format 5 names its near misses by link alone.
            None => story.links.contains(&miss.link),
        };
        if let Some(story) = find_story(self.base, self.store, is_meant)? {
            return Ok(story);
        }
        let item = match miss.story {
            Some(id) => self.stored_item(id)?.ok_or_else(|| self.unknown(&miss.title))?,
            None => self.item_at(&miss.link).await?,
        };
        self.story_with(item).await
    }

    fn unknown(&self, name: &str) -> BadInput {
        let name = text::shortened(&text::one_line(&link::without_secrets(name)), 200);
        BadInput(say!(self.language(), "review.no_near_miss", name))
    }

    fn stored_item(&self, id: ItemId) -> Result<Option<Item>> {
        let sources = [self.config.sources.as_slice(), &[added_by_owner()]].concat();
        Ok(self.store.first_items_of([id].into_iter(), &sources, 1)?.pop())
    }

    async fn item_at(&self, place: &str) -> Result<Item> {
        let file = Path::new(place).canonicalize().ok().and_then(|file| Url::from_file_path(file).ok());
        let mut items = Vec::new();
        for found in self.store.items_at(file.as_ref().map_or(place, Url::as_str))? {
            items.extend(self.stored_item(found.id)?);
        }
        // Of a page's parts, a fragment names one.
        if items.iter().any(|item| item.posting.link == place) {
            items.retain(|item| item.posting.link == place);
        }
        if items.iter().filter(|item| !item.posting.part.is_empty()).count() > 1 {
            let named = |item: &Item| format!("{ITEM}{} ({})", item.id, item.posting.title);
            let choices: Vec<String> = items.iter().rev().take(CHOICES_NAMED).map(named).collect();
            bail!(BadInput(say!(self.language(), "review.page_has_several", choices = choices.join(", "))));
        }
        match (items.into_iter().max_by_key(|item| item.body().len()), link::unwrapped(place)) {
            (Some(item), _) => Ok(item),
            (None, Some(url)) => self.read_new_link(url).await,
            (None, None) => bail!(self.unknown(place)),
        }
    }

    /// The owner names the address, so it may be private, as a source's may.
    async fn read_new_link(&self, url: Url) -> Result<Item> {
        let is_on_site = |source: &&Source| source.address().is_some_and(|own| own.origin() == url.origin());
        let source =
            self.config.sources.iter().find(is_on_site).cloned().unwrap_or_else(|| Source::at(url.as_str()));
        let page = Collector::new(self.config, self.store, clock::now()).read_page(&url, &source).await;
        let page = page.map_err(|error| {
            let why = text::one_line(&format!("{error:#}"));
            BadInput(say!(self.language(), "review.link_unreadable", why))
        })?;
        let keys: Vec<String> = self.config.sources.iter().flat_map(|source| source.origin().keys).collect();
        let without_login = format!("{}://{}", url.scheme(), &url[url::Position::BeforeHost..]);
        let posting = page.into_posting(link_keys::without_keys(&without_login, &keys).unwrap_or_default());
        let owners = added_by_owner();
        self.store.save_feed(&owners, std::slice::from_ref(&posting), clock::now())?;
        self.store.item_with_key(&owners, &posting.key())?.context("the page could not be stored")
    }

    /// The shortlisted story that has the item, or else the item as a story of its own, which is stored.
    async fn story_with(&self, mut item: Item) -> Result<Candidate> {
        if let Some(story) = find_story(self.base, self.store, |story| story.items.contains(&item.id))? {
            return Ok(story);
        }
        if self.config.fetch.articles && item.article.is_none() && item.posting.part.is_empty() {
            let collector = Collector::new(self.config, self.store, clock::now());
            collector.read_articles(vec![&mut item], &self.config.sources).await?;
        }
        let items = [item];
        let [item] = &items;
        let document =
            SourceAccess::new(self.config, self.store, self.base.run, &[], &items).document(item)?;
        let story = Candidate {
            title: text::titles::for_readers(&item.posting.title),
            published: item.published(self.draft.window.zone),
            why: say!(self.language(), "review.you_added"),
            items: vec![item.id],
            links: [item.public_link()].into_iter().filter(|link| !link.is_empty()).collect(),
            core: vec![document.id],
            documents: vec![document],
            ..Candidate::default()
        };
        self.store.atomically(|| {
            let mut stories = stored_stories(self.base, self.store)?;
            stories.push((story.clone(), story.document_ids()));
            self.store.save_stories(self.base.id, &stories)
        })?;
        Ok(story)
    }
}

/// The links that the owner adds are stored as this source's items. It is never polled.
fn added_by_owner() -> Source {
    Source { url: Some("owner:added".into()), ..Source::default() }
}
