//! Lets a model correct how reports were grouped: join stories, or split documents off as a new one.

use anyhow::{Context, Result, bail};
use chrono_tz::Tz;

use super::{
    candidate::{Candidate, FollowUp},
    material::Material,
    state::EditState,
};
use crate::{model::document::Document, text::language::say};

impl EditState<'_> {
    /// Makes the named stories one, in the place of the first.
    pub fn join(&mut self, names: &[String]) -> Result<Material> {
        let mut places: Vec<usize> = names.iter().map(|name| self.place(name)).collect::<Result<_>>()?;
        let first = *places.first().context("name at least two stories")?;
        places.retain(|&place| place != first);
        if places.is_empty() || self.accepted.iter().any(|accepted| places.contains(&accepted.place)) {
            bail!("name at least two stories; only the first may already have an entry");
        }
        let others: Vec<Candidate> =
            places.into_iter().filter_map(|place| self.stories[place].take()).collect();
        let story = self.stories[first].as_mut().context("the first story is gone")?;
        for other in others {
            add_as_follow_up(story, other, self.assignment.window.zone);
        }
        Ok(Material::plain(format!("They are now one story, s{}.", first + 1)))
    }

    /// Makes the named documents a new story, at the end of the shortlist.
    pub fn split(&mut self, names: &[String]) -> Result<Material> {
        let mut documents = Vec::new();
        for name in names {
            let document = self.document(name).with_context(|| format!("there is no document \"{name}\""))?;
            documents.push(document.clone());
        }
        let first = documents.first().context("name at least one document")?;
        for document in &documents {
            self.check_can_make_story(document)?;
        }
        let zone = self.assignment.window.zone;
        let dates = documents.iter().filter_map(|document| document.published);
        let story = Candidate {
            title: first.title().to_owned(),
            published: dates.min_by_key(|date| date.latest(zone)),
            is_update: self.story_holding(first).is_some_and(|story| story.is_update),
            why: say!(self.assignment.language, "run.set_apart"),
            items: documents.iter().filter_map(|document| document.item).collect(),
            links: documents.iter().map(|document| document.link.clone()).collect(),
            core: documents.iter().map(|document| document.id).collect(),
            documents,
            ..Candidate::default()
        };
        for other in self.stories.iter_mut().flatten() {
            // The documents stay behind as background, so that claims are still held against them.
            other.items.retain(|item| !story.items.contains(item));
            other.links.retain(|link| !story.links.contains(link));
            other.core.retain(|id| !story.core.contains(id));
        }
        self.stories.push(Some(story));
        Ok(Material::plain(format!("They are now story s{}.", self.stories.len())))
    }

    /// Fails unless the document is news of this window that no entry tells yet.
    fn check_can_make_story(&self, document: &Document) -> Result<()> {
        let id = document.id;
        if let Some(reason) = self.access.why_not_news(document) {
            bail!("d{id} cannot make a story: {reason}");
        }
        if self.story_holding(document).is_some_and(|story| !story.has_as_news(document)) {
            bail!("d{id} cannot make a story: it is background");
        }
        if let Some(item) = document.item
            && self.accepted.iter().any(|accepted| accepted.entry.items.contains(&item))
        {
            bail!("d{id} is part of a story that already has an entry");
        }
        Ok(())
    }

    fn story_holding(&self, document: &Document) -> Option<&Candidate> {
        self.stories[self.place_holding(document)?].as_ref()
    }
}

/// Moves all of `other` into `story`. Its main event becomes the first follow-up.
fn add_as_follow_up(story: &mut Candidate, other: Candidate, zone: Tz) {
    let dates = [story.published, other.published].into_iter().flatten();
    story.published = dates.min_by_key(|date| date.latest(zone));
    story.is_update |= other.is_update;
    story.follow_ups.insert(0, FollowUp { reports: other.core.len(), documents: other.core });
    story.follow_ups.extend(other.follow_ups);
    story.items.extend(other.items);
    story.links.extend(other.links);
    story.documents.extend(other.documents);
}
