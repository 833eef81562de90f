//! What a hosted model does before it edits: it writes examples for unknown interests, and triages the week.
//! Neither is needed for a draft, so a fault in either is only noted.

use anyhow::Result;

use super::shortlist;
use crate::{
    clients::llm::{Fault, Llm, Spent},
    config::{Briefing, EditorKind, Interest, Model},
    editor::{examples, triage::triage},
    model::{
        ids::{ItemId, RunId},
        item::Item,
        time::Window,
        trace::Step,
    },
    select::{Selection, Story, embedder::Embedder, meaning::Meaning},
    store::Store,
    text::{
        self,
        language::{Language, counted, say},
    },
};

const HEADLINES: usize = 150;
const HEADLINE_WEIGHT: usize = 150;
/// With fewer requests than this for a run, all are kept for editing.
const LEAST_REQUESTS: usize = 10;
/// The answer must fit one reply. Further interests get their examples in the next run.
const INTERESTS_AT_ONCE: usize = 5;

/// Gives each interest that has no examples of its own those that a model once wrote for it.
pub fn with_stored_examples(interests: &[Interest], store: &Store) -> Result<Vec<Interest>> {
    let mut interests = interests.to_vec();
    for interest in interests.iter_mut().filter(|interest| interest.examples.is_empty()) {
        interest.examples = store.examples_for(&interest.name)?.unwrap_or_default();
    }
    Ok(interests)
}

pub struct Preparation<'a> {
    /// None if there is no model to ask.
    llm: Option<Llm<'a>>,
    language: Language,
    pub notes: Vec<String>,
}

impl<'a> Preparation<'a> {
    pub fn new(
        model: Option<&'a Model>,
        store: &'a Store,
        run: RunId,
        window: &Window,
        language: Language,
    ) -> Self {
        let model =
            model.filter(|model| model.editor != EditorKind::Builtin && model.max_requests >= LEAST_REQUESTS);
        // Editing meets the same fault, and reports it.
        let llm = model.and_then(|model| Llm::new(model, store, run, window.zone).ok());
        Self { llm, language, notes: Vec::new() }
    }

    pub fn has_model(&self) -> bool {
        self.llm.is_some()
    }

    pub fn spent(&self) -> Spent {
        self.llm.as_ref().map(Llm::spent).unwrap_or_default()
    }

    pub async fn write_examples(
        &mut self,
        briefing: &Briefing,
        embedder: &Embedder<'_>,
        store: &Store,
    ) -> Result<()> {
        let Some(llm) = &self.llm else { return Ok(()) };
        let mut bare = with_stored_examples(&[&briefing.interests[..], &briefing.avoid].concat(), store)?;
        bare.retain(|interest| interest.examples.is_empty());
        let meanings = Meaning::interpret_each(&bare, embedder)?;
        let unknown = meanings.iter().filter(|meaning| meaning.is_outside_catalogue());
        let unknown: Vec<&Interest> =
            unknown.take(INTERESTS_AT_ONCE).map(|meaning| &meaning.interest).collect();
        if unknown.is_empty() {
            return Ok(());
        }
        match examples::write(&unknown, llm).await {
            Ok(written) => {
                for (interest, examples) in unknown.into_iter().zip(written) {
                    store.save_examples(&interest.name, &examples)?;
                }
            }
            Err(error) => {
                let fault: Fault = error.downcast()?;
                self.notes.push(say!(self.language, "run.no_examples_were", fault));
            }
        }
        Ok(())
    }

    /// One item of each story that the model chose, best first.
    pub async fn choose(&mut self, task: &str, selection: &Selection, items: &[Item]) -> Result<Vec<ItemId>> {
        let Some(llm) = &self.llm else { return Ok(Vec::new()) };
        let stories: Vec<&Story> =
            selection.stories.iter().chain(&selection.off_topic).take(HEADLINES).collect();
        let headline = |story: &&Story| {
            let (title, reports) =
                (shortlist::title_of(story, items), counted(story.fresh().count(), "report"));
            let update = if story.is_update { ", update" } else { "" };
            format!("{} ({reports}{update})", text::head_by_weight(&title, HEADLINE_WEIGHT))
        };
        let headlines: Vec<String> = stories.iter().map(headline).collect();
        match triage(task, &headlines, shortlist::LENGTH, llm).await {
            Ok(None) => Ok(Vec::new()),
            Ok(Some(triage)) => {
                let (seen, chosen) = (triage.seen, triage.chosen.len());
                llm.trace(&Step::Note { text: format!("Of {seen} headlines, the model chose {chosen}") })?;
                Ok(triage.chosen.into_iter().map(|place| items[stories[place].core[0]].id).collect())
            }
            Err(error) => {
                let fault: Fault = error.downcast()?;
                self.notes.push(say!(self.language, "run.headlines_unread", fault));
                Ok(Vec::new())
            }
        }
    }
}
