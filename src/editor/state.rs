//! What a model editor has before it and has done so far. Both model editors work through this.

use anyhow::{Context, Result, bail};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Assignment, Candidate, FollowUp,
    access::SourceAccess,
    material::{self, Material},
};
use crate::{
    clients::{
        llm::{Fault, Llm, Prompt, Purpose, tokens},
        mcp::Toolbox,
    },
    model::{
        document::{Document, PassageId},
        draft::{Aside, Entry},
        ids::DocumentId,
        trace::Step,
    },
    text::language::say,
};

pub struct Accepted {
    pub story: usize,
    pub entry: Entry,
    /// Part of it was refused, so it may be submitted again.
    pub can_repair: bool,
}

pub struct EditState<'a> {
    pub assignment: &'a Assignment<'a>,
    pub access: &'a SourceAccess<'a>,
    pub llm: &'a Llm<'a>,
    pub outside_tools: Toolbox<'a>,
    /// Story "s1" comes first. None where a story was joined to another, or set aside.
    pub stories: Vec<Option<Candidate>>,
    /// Documents that were found or opened, and belong to no story.
    pub loose: Vec<Document>,
    pub shown: FxHashSet<PassageId>,
    pub accepted: Vec<Accepted>,
    pub submissions: FxHashMap<usize, usize>,
    pub removed: Vec<Aside>,
    pub set_aside: Vec<Candidate>,
    pub notes: Vec<String>,
    pub last_word: Option<String>,
}

impl<'a> EditState<'a> {
    pub fn new(
        shortlist: &[Candidate],
        assignment: &'a Assignment<'a>,
        access: &'a SourceAccess<'a>,
        llm: &'a Llm<'a>,
    ) -> Self {
        Self {
            assignment,
            access,
            llm,
            outside_tools: Toolbox::default(),
            stories: shortlist.iter().cloned().map(Some).collect(),
            loose: Vec::new(),
            shown: FxHashSet::default(),
            accepted: Vec::new(),
            submissions: FxHashMap::default(),
            removed: Vec::new(),
            set_aside: Vec::new(),
            notes: Vec::new(),
            last_word: None,
        }
    }

    /// The size of one tool result, in tokens: small where the context or the budget is.
    pub fn room(&self) -> usize {
        (self.llm.input_room() / 10).min(self.llm.model.max_tokens_per_run / 25).clamp(300, 2000)
    }

    /// Takes "s3" to its place.
    pub fn place(&self, name: &str) -> Result<usize> {
        let place = name
            .trim()
            .trim_start_matches(['s', 'S'])
            .parse::<usize>()
            .ok()
            .and_then(|number| number.checked_sub(1));
        place
            .filter(|&place| self.stories.get(place).is_some_and(Option::is_some))
            .with_context(|| format!("there is no story \"{name}\" on the shortlist"))
    }

    pub fn story(&self, place: usize) -> Result<&Candidate> {
        self.stories[place].as_ref().context("that story is no longer on the shortlist")
    }

    pub fn documents(&self) -> impl Iterator<Item = &Document> {
        self.stories.iter().flatten().flat_map(|story| &story.documents).chain(&self.loose)
    }

    pub fn document(&self, name: &str) -> Option<&Document> {
        let id: DocumentId = name.trim().strip_prefix('d')?.split('.').next()?.parse().ok()?;
        self.documents().find(|document| document.id == id)
    }

    pub fn story_with(&self, document: &Document) -> Option<usize> {
        let holds = |story: &Candidate| {
            story.documents.iter().any(|own| own.id == document.id)
                || document.item.is_some_and(|item| story.items.contains(&item))
        };
        self.stories.iter().position(|story| story.as_ref().is_some_and(holds))
    }

    /// Call this once the model has answered a request that held the passages.
    pub fn mark_shown(&mut self, passages: Vec<PassageId>) -> Result<()> {
        let passages: Vec<PassageId> =
            passages.into_iter().filter(|&passage| self.shown.insert(passage)).collect();
        if passages.is_empty() { Ok(()) } else { self.access.trace(&Step::Shown { passages }) }
    }

    fn blurbs(&self) -> Vec<(usize, String)> {
        let stories =
            self.stories.iter().enumerate().filter_map(|(place, story)| Some((place, story.as_ref()?)));
        stories.map(|(place, story)| (place, material::blurb(place + 1, story, self.assignment))).collect()
    }

    /// Drops the tail of the shortlist if the context or the budget cannot carry it, and says so.
    pub fn trim_shortlist(&mut self) {
        let (room, mut used) = (self.room() * 9 / 4, 0);
        let fits = |(_, blurb): &(usize, String)| {
            used += tokens(blurb);
            used <= room
        };
        let (kept, all) = (self.blurbs().into_iter().take_while(fits).count().max(1), self.stories.len());
        if kept < all {
            self.stories.truncate(kept);
            self.notes.push(say!(
                self.assignment.language,
                "To stay within the token limits, the model saw only the first {kept} of {all} shortlisted stories; the rest were left out.",
                "为了不超出 token 限额，模型只看到 {all} 个候选事件中的前 {kept} 个，其余未提供。"
            ));
        }
    }

    pub fn task_with_shortlist(&self) -> String {
        if self.assignment.is_question() {
            let start = match self.documents().next() {
                Some(_) => "Story s1 holds the documents that match best. Read it first.",
                None => "No document matches. Ask the outside tools, and submit your answer as story s1.",
            };
            return format!("{}\n\n{start}", self.assignment.describe());
        }
        let blurbs: Vec<String> = self.blurbs().into_iter().map(|(_, blurb)| blurb).collect();
        format!(
            "{}\n\nSHORTLIST, ranked by a program that cannot read well\n{}",
            self.assignment.describe(),
            blurbs.join("\n")
        )
    }

    pub fn put_aside(&mut self, place: usize) -> Result<()> {
        self.access.trace(&Step::Note {
            text: format!("s{} is set aside: the provider's moderation refuses it", place + 1),
        })?;
        self.set_aside.extend(self.stories[place].take());
        Ok(())
    }

    /// Which of `texts` the provider's moderation refuses, given that it refuses them all together.
    pub async fn offenders(&self, texts: &[&str]) -> Result<Vec<usize>> {
        let (mut offenders, mut suspects) = (Vec::new(), vec![(0, texts.len())]);
        while let Some((start, end)) = suspects.pop() {
            if end - start <= 1 {
                offenders.extend(start..end);
                continue;
            }
            let middle = (start + end) / 2;
            let probe = Prompt::new("Answer with the word OK.".into(), texts[start..middle].join("\n"));
            // A second offender in the other half shows when the whole is refused again.
            suspects.push(match self.llm.ask(&probe, Purpose::Probing).await {
                Ok(_) => (middle, end),
                Err(error) if Fault::is_moderation(&error) => (start, middle),
                Err(error) => return Err(error),
            });
        }
        Ok(offenders)
    }

    /// After moderation refused the shortlist. Fails with `refusal` if taking stories out does not help.
    pub async fn weed_shortlist(&mut self, refusal: anyhow::Error) -> Result<()> {
        let blurbs = self.blurbs();
        if self.set_aside.len() >= 3 || blurbs.len() < 2 {
            return Err(refusal);
        }
        let offenders =
            self.offenders(&blurbs.iter().map(|(_, blurb)| blurb.as_str()).collect::<Vec<_>>()).await?;
        offenders.into_iter().try_for_each(|index| self.put_aside(blurbs[index].0))
    }

    pub fn join(&mut self, names: &[String]) -> Result<Material> {
        let mut places: Vec<usize> = names.iter().map(|name| self.place(name)).collect::<Result<_>>()?;
        let first = *places.first().context("name at least two stories")?;
        places.retain(|&place| place != first);
        if places.is_empty() || self.accepted.iter().any(|accepted| places.contains(&accepted.story)) {
            bail!("name at least two stories; only the first may already have an entry");
        }
        let others: Vec<Candidate> =
            places.into_iter().filter_map(|place| self.stories[place].take()).collect();
        let zone = self.assignment.window.zone;
        let story = self.stories[first].as_mut().context("the first story is gone")?;
        for other in others {
            story.published =
                [story.published, other.published].into_iter().flatten().min_by_key(|date| date.latest(zone));
            story.is_update |= other.is_update;
            story.follow_ups.insert(0, FollowUp { reports: other.core.len(), documents: other.core });
            story.follow_ups.extend(other.follow_ups);
            story.items.extend(other.items);
            story.links.extend(other.links);
            story.documents.extend(other.documents);
        }
        Ok(Material::plain(format!("They are now one story, s{}.", first + 1)))
    }

    pub fn split(&mut self, names: &[String]) -> Result<Material> {
        let find = |name: &String| {
            self.document(name).cloned().with_context(|| format!("there is no document \"{name}\""))
        };
        let documents: Vec<Document> = names.iter().map(find).collect::<Result<_>>()?;
        let first = documents.first().context("name at least one document")?;
        let home = self.story_with(first).and_then(|place| self.stories[place].as_ref());
        for document in &documents {
            let is_background = self
                .story_with(document)
                .and_then(|place| self.stories[place].as_ref())
                .is_some_and(|story| document.item.is_none_or(|item| !story.items.contains(&item)));
            if let Some(reason) =
                self.access.why_not_news(document).or(is_background.then(|| "it is background".to_owned()))
            {
                bail!("d{} cannot make a story: {reason}", document.id);
            }
            if self
                .accepted
                .iter()
                .any(|accepted| document.item.is_some_and(|item| accepted.entry.items.contains(&item)))
            {
                bail!("d{} is part of a story that already has an entry", document.id);
            }
        }
        let zone = self.assignment.window.zone;
        let story = Candidate {
            title: first.title().to_owned(),
            published: documents
                .iter()
                .filter_map(|document| document.published)
                .min_by_key(|date| date.latest(zone)),
            is_update: home.is_some_and(|home| home.is_update),
            why: say!(self.assignment.language, "set apart by the model", "由模型单独列出"),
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
}
