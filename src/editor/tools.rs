//! The tools that the agent may call. None of briefd's own sends, approves or writes anything but the draft.

use anyhow::{Context, Result, anyhow, bail};
use serde::Deserialize;
use serde_json::Value;

use super::{material::Material, state::EditState, submission::Submission};
use crate::{
    clients::llm::{Call, Tool, tokens},
    model::{
        document::{Document, Passage},
        item::Item,
        time::Timing,
    },
    text::{
        self, link,
        terms::{coverage, term_set},
    },
};

const SEARCH_RESULTS: usize = 8;

#[derive(Deserialize)]
#[serde(tag = "tool", rename_all = "lowercase")]
enum Order {
    Read { id: String, from: Option<usize> },
    Search { query: String },
    Open { link: String },
    Join { stories: Vec<String> },
    Split { documents: Vec<String> },
    Submit(Submission),
    Finish { reason: Option<String> },
}

pub fn definitions() -> Vec<Tool> {
    serde_json::from_str(include_str!("prompts/tools.json")).expect("the bundled tools are valid JSON")
}

fn arguments(call: &Call) -> Result<serde_json::Map<String, Value>> {
    let text = if call.arguments.trim().is_empty() { "{}" } else { &call.arguments };
    serde_json::from_str(text).context("the arguments are not a JSON object")
}

fn order(call: &Call) -> Result<Order> {
    let mut fields = arguments(call)?;
    fields.insert("tool".into(), call.name.clone().into());
    serde_json::from_value(fields.into())
        .map_err(|error| anyhow!(text::shortened(&error.to_string().replace("variant", "name"), 300)))
}

/// What one call gave.
#[derive(Default)]
pub struct CallResult {
    pub material: Material,
    /// The story whose text it shows or holds, if one does.
    pub story: Option<usize>,
    pub refused: bool,
    pub wants_repair: bool,
    pub finished: bool,
}

impl EditState<'_> {
    pub fn tools(&self) -> Vec<Tool> {
        let outside = self.outside_tools.allowed.iter().map(|tool| Tool {
            name: tool.name.clone(),
            description: tool.description.clone(),
            parameters: tool.parameters.clone(),
        });
        definitions().into_iter().chain(outside).collect()
    }

    pub async fn execute(&mut self, call: &Call) -> Result<CallResult> {
        if definitions().iter().all(|tool| tool.name != call.name) {
            return self.ask_outside(call).await;
        }
        let plain = |material| CallResult { material, ..CallResult::default() };
        Ok(match order(call)? {
            Order::Read { id, from } => self.read(&id, from.unwrap_or(1)).await?,
            Order::Search { query } => plain(self.search(&query)?),
            Order::Open { link } => self.open(&link).await?,
            Order::Join { stories } => plain(self.join(&stories)?),
            Order::Split { documents } => plain(self.split(&documents)?),
            Order::Submit(submission) => {
                let receipt = self.submit_or_set_aside(&submission).await?;
                CallResult {
                    refused: !receipt.accepted,
                    wants_repair: receipt.can_repair,
                    ..plain(Material::plain(receipt.text))
                }
            }
            Order::Finish { reason } => {
                self.last_word = reason;
                CallResult { finished: true, ..plain(Material::plain("Noted.".into())) }
            }
        })
    }

    async fn ask_outside(&mut self, call: &Call) -> Result<CallResult> {
        let document =
            self.access.tool_result(self.outside_tools.call(&call.name, arguments(call)?).await?)?;
        // An answer may rest on a tool alone. An entry may not, as only a dated report is news.
        let place = self.assignment.is_question().then_some(0);
        if let Some(story) = place.and_then(|place| self.stories[place].as_mut()) {
            story.links.push(document.link.clone());
        }
        self.keep(&document, place);
        Ok(self.page_of(&document, 1))
    }

    async fn read(&mut self, id: &str, from: usize) -> Result<CallResult> {
        if let Some(document) = self.document(id) {
            return Ok(self.page_of(document, from));
        }
        if id.contains(['/', '\\']) || crate::text::pattern!(r"\.[A-Za-z]+$").is_match(id) {
            return self.open(id).await;
        }
        let place = self
            .place(id)
            .map_err(|_| anyhow!("there is no story or document \"{}\"", text::shortened(id, 40)))?;
        let material =
            Material::of_story(place + 1, self.story(place)?, self.room(), self.assignment.window.zone);
        Ok(CallResult { material, story: Some(place), ..CallResult::default() })
    }

    fn page_of(&self, document: &Document, from: usize) -> CallResult {
        let material = Material::of_document(document, from, self.room(), self.assignment.window.zone);
        CallResult { material, story: self.story_with(document), ..CallResult::default() }
    }

    fn is_set_aside(&self, item: &Item) -> bool {
        self.set_aside.iter().any(|story| story.items.contains(&item.id))
    }

    /// Files a document with its story, or with the loose ones.
    fn keep(&mut self, document: &Document, story: Option<usize>) {
        if self.documents().all(|known| known.id != document.id) {
            let home = self.story_with(document).or(story).and_then(|place| self.stories[place].as_mut());
            home.map_or(&mut self.loose, |story| &mut story.documents).push(document.clone());
        }
    }

    fn search(&mut self, query: &str) -> Result<Material> {
        let (window, wanted) = (self.assignment.window, term_set(query));
        let mut items = self.access.store.search(query, self.access.sources, 2 * SEARCH_RESULTS)?;
        items.retain(|item| {
            !self.is_set_aside(item) && window.timing(item.published(window.zone)) != Timing::Future
        });
        let mut material = Material::plain(if items.is_empty() {
            "Nothing was found. Try other words, or the other language.".into()
        } else {
            String::new()
        });
        for (count, item) in items.iter().enumerate() {
            if count == SEARCH_RESULTS || tokens(&material.text) > self.room() {
                material.line("[cut: there are more results; narrow the search]");
                break;
            }
            let known = self.documents().find(|document| document.item == Some(item.id)).cloned();
            let document =
                known.map_or_else(|| self.access.documents(&[item]).map(|mut one| one.remove(0)), Ok)?;
            self.keep(&document, None);
            let remark = match self.story_with(&document) {
                Some(place) => format!(" (in s{})", place + 1),
                None if self.access.why_not_news(&document).is_some() => " (background, not news)".to_owned(),
                None => " (not on the shortlist)".to_owned(),
            };
            material.heading(&document, &remark, window.zone);
            let fit = |sentence: &str| (coverage(&wanted, &term_set(sentence)) * 100.0) as usize;
            let best = document.body().take(200).min_by_key(|(_, sentence)| std::cmp::Reverse(fit(sentence)));
            best.into_iter()
                .for_each(|(number, _)| material.passage(Passage { document: &document, number }));
        }
        Ok(material)
    }

    async fn open(&mut self, address: &str) -> Result<CallResult> {
        let address = address.trim();
        if link::web_url(address).is_none() {
            let document = self.access.file(address)?;
            self.keep(&document, None);
            return Ok(self.page_of(&document, 1));
        }
        // The document's own spelling is fetched, so the model cannot add anything to the address.
        let was_read =
            |document: &&Document| self.shown.iter().any(|passage| passage.document == document.id);
        let holds = |document: &Document| {
            let found = document
                .links
                .iter()
                .chain([&document.link])
                .find(|known| link::canonical(known) == link::canonical(address))?;
            Some((found.clone(), document.clone()))
        };
        let Some((found, origin)) = self.documents().filter(was_read).find_map(holds) else {
            bail!("refused: only a link from a document that you have read can be opened");
        };
        let page = self.access.page(&found, &origin).await?;
        // A tool's result has no subject of its own, but it says what its links are about.
        let (titled, other) = if origin.attribution.tool { (&page, &origin) } else { (&origin, &page) };
        let shared = coverage(
            &term_set(text::headline(titled.title())),
            &term_set(&other.passages.iter().take(80).cloned().collect::<Vec<_>>().join(" ")),
        );
        if shared < if page.language() == origin.language() { 0.3 } else { 0.1 } {
            bail!("that page is about something else, so it is no evidence");
        }
        self.keep(&page, self.story_with(&origin));
        Ok(self.page_of(&page, 1))
    }
}
