//! The tools that the agent may call. None of briefd's own sends, approves or writes anything but the draft.

use std::cmp::Reverse;

use anyhow::{Context, Result, anyhow, bail};
use serde::Deserialize;
use serde_json::Value;

use super::{material::Material, state::EditState, submission::Submission};
use crate::{
    clients::llm::{Call, Tool, portable_schema, tokens},
    model::{
        document::{Document, Passage},
        item::Item,
        time::Timing,
    },
    text::{
        self, link, pattern,
        terms::{TermSet, coverage, term_set},
    },
};

/// How many results a search lists. Twice as many are fetched, as some are then left out.
const SEARCH_RESULTS: usize = 8;
/// How far into a search result its best passage is looked for.
const PASSAGES_SEARCHED: usize = 200;
/// How far into a text the terms of another's headline are looked for.
const PASSAGES_COMPARED: usize = 80;
/// The share of those terms that puts both on one subject. Two languages share little but names.
const SAME_SUBJECT: f32 = 0.3;
const SAME_SUBJECT_ACROSS_LANGUAGES: f32 = 0.1;
/// How many characters of an unknown id, and of a complaint about arguments, the model is told.
const ECHOED_ID_LENGTH: usize = 40;
const COMPLAINT_LENGTH: usize = 300;

/// A call of one of briefd's own tools, as `prompts/tools.json` defines them.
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

/// What one call gave.
#[derive(Default)]
pub struct CallResult {
    pub material: Material,
    /// The place of the story whose text it shows, if it shows one's.
    pub place: Option<usize>,
    pub refused: bool,
    pub wants_repair: bool,
    /// The very same call may succeed later.
    pub may_be_repeated: bool,
    pub finished: bool,
}

impl EditState<'_> {
    /// briefd's own tools, then the outside ones that the owner allows.
    pub fn tools(&self) -> Vec<Tool> {
        let outside = self.outside_tools.allowed.iter().map(|tool| Tool {
            name: tool.name.clone(),
            description: tool.description.clone(),
            parameters: portable_schema(&tool.parameters),
        });
        definitions().into_iter().chain(outside).collect()
    }

    pub async fn execute(&mut self, call: &Call) -> Result<CallResult> {
        if definitions().iter().all(|tool| tool.name != call.name) {
            return self.call_outside_tool(call).await;
        }
        match parse_order(call)? {
            Order::Read { id, from } => self.read(&id, from.unwrap_or(1)).await,
            Order::Search { query } => self.search(&query).map(CallResult::showing),
            Order::Open { link } => self.open(&link).await,
            Order::Join { stories } => self.join(&stories).map(CallResult::showing),
            Order::Split { documents } => self.split(&documents).map(CallResult::showing),
            Order::Submit(submission) => {
                let receipt = self.submit_or_set_aside(&submission).await?;
                Ok(CallResult {
                    refused: !receipt.accepted,
                    wants_repair: receipt.can_repair,
                    // The same entry may pass once its passages have been read.
                    may_be_repeated: !receipt.accepted && receipt.cites_unread,
                    ..CallResult::showing(Material::plain(receipt.text))
                })
            }
            Order::Finish { reason } => {
                self.last_word = reason;
                Ok(CallResult { finished: true, ..CallResult::showing(Material::plain("Noted.".into())) })
            }
        }
    }

    async fn call_outside_tool(&mut self, call: &Call) -> Result<CallResult> {
        let output = self.outside_tools.call(&call.name, parse_arguments(call)?).await?;
        let document = self.access.tool_result(output)?;
        // An answer may rest on a tool alone. An entry may not, as only a dated report is news.
        if self.assignment.is_question() {
            if let Some(story) = &mut self.stories[0] {
                story.links.push(document.link.clone());
            }
            self.keep(&document, Some(0));
        } else {
            self.keep(&document, None);
        }
        Ok(self.show_document(&document, 1))
    }

    /// Shows a story, or a document from passage `from` on. A path or a link is opened instead.
    async fn read(&mut self, id: &str, from: usize) -> Result<CallResult> {
        if let Some(document) = self.document(id) {
            return Ok(self.show_document(document, from));
        }
        let file_extension = pattern!(r"\.[A-Za-z]+$");
        if id.contains(['/', '\\']) || file_extension.is_match(id) {
            return self.open(id).await;
        }
        let Ok(place) = self.place(id) else {
            bail!("there is no story or document \"{}\"", text::shortened(id, ECHOED_ID_LENGTH));
        };
        let zone = self.assignment.window.zone;
        let material = Material::from_story(place + 1, self.story(place)?, self.room(), zone);
        Ok(CallResult { place: Some(place), ..CallResult::showing(material) })
    }

    /// Lists the stored items that match, each with its best passage.
    fn search(&mut self, query: &str) -> Result<Material> {
        let window = self.assignment.window;
        let mut items = self.access.store.search(query, self.access.sources, 2 * SEARCH_RESULTS)?;
        items.retain(|item| {
            !self.is_set_aside(item) && window.timing(item.published(window.zone)) != Timing::Future
        });
        if items.is_empty() {
            return Ok(Material::plain("Nothing was found. Try other words, or the other language.".into()));
        }
        let wanted = term_set(query);
        let mut material = Material::default();
        for (listed, item) in items.iter().enumerate() {
            if listed == SEARCH_RESULTS || tokens(&material.text) > self.room() {
                material.add_line("[cut: there are more results; narrow the search]");
                break;
            }
            let document = match self.documents().find(|document| document.item == Some(item.id)) {
                Some(known) => known.clone(),
                None => self.access.document(item)?,
            };
            self.keep(&document, None);
            let remark = match self.place_holding(&document) {
                Some(place) => format!(" (in s{})", place + 1),
                None if self.access.why_not_news(&document).is_some() => " (background, not news)".to_owned(),
                None => " (not on the shortlist)".to_owned(),
            };
            material.add_heading(&document, &remark, window.zone);
            if let Some(passage) = best_passage(&document, &wanted) {
                material.add_passage(passage);
            }
        }
        Ok(material)
    }

    /// Shows a file in a source folder, or a page that a document which the model has read links to.
    async fn open(&mut self, address: &str) -> Result<CallResult> {
        let address = address.trim();
        if link::web_url(address).is_none() {
            let document = self.access.file(address)?;
            self.keep(&document, None);
            return Ok(self.show_document(&document, 1));
        }
        // The document's own spelling is fetched, so the model cannot add anything to the address.
        let Some((own_spelling, origin)) = self.find_link_in_read_documents(address) else {
            bail!("refused: only a link from a document that you have read can be opened");
        };
        let page = self.access.page(own_spelling, origin).await?;
        if !shares_subject(&page, origin) {
            bail!("that page is about something else, so it is no evidence");
        }
        self.keep(&page, self.place_holding(origin));
        Ok(self.show_document(&page, 1))
    }

    /// The link as the first document to hold it spells it, and that document.
    fn find_link_in_read_documents(&self, address: &str) -> Option<(&String, &Document)> {
        let wanted = link::canonical(address);
        for document in self.documents() {
            if !self.shown.iter().any(|passage| passage.document == document.id) {
                continue;
            }
            let mut links = document.links.iter().chain([&document.link]);
            if let Some(found) = links.find(|known| link::canonical(known) == wanted) {
                return Some((found, document));
            }
        }
        None
    }

    fn show_document(&self, document: &Document, from: usize) -> CallResult {
        let material = Material::from_document(document, from, self.room(), self.assignment.window.zone);
        CallResult { place: self.place_holding(document), ..CallResult::showing(material) }
    }

    fn is_set_aside(&self, item: &Item) -> bool {
        self.set_aside.iter().any(|story| story.items.contains(&item.id))
    }

    /// Files a new document with its own story, else with the one in `place`, else with the loose ones.
    fn keep(&mut self, document: &Document, place: Option<usize>) {
        if self.documents().any(|known| known.id == document.id) {
            return;
        }
        let place = self.place_holding(document).or(place);
        match place.and_then(|place| self.stories[place].as_mut()) {
            Some(story) => story.documents.push(document.clone()),
            None => self.loose.push(document.clone()),
        }
    }
}

impl CallResult {
    pub fn refusal(reason: String) -> Self {
        Self { refused: true, ..Self::showing(Material::plain(reason)) }
    }

    fn showing(material: Material) -> Self {
        Self { material, ..Self::default() }
    }
}

/// briefd's own tools.
pub fn definitions() -> Vec<Tool> {
    serde_json::from_str(include_str!("prompts/tools.json")).expect("the bundled tools are valid JSON")
}

fn parse_order(call: &Call) -> Result<Order> {
    let mut fields = parse_arguments(call)?;
    fields.insert("tool".into(), call.name.clone().into());
    serde_json::from_value(fields.into()).map_err(|error| {
        // "Variant" is Rust's word, which the tools' definitions never use.
        anyhow!(text::shortened(&error.to_string().replace("variant", "name"), COMPLAINT_LENGTH))
    })
}

fn parse_arguments(call: &Call) -> Result<serde_json::Map<String, Value>> {
    let text = if call.arguments.trim().is_empty() { "{}" } else { &call.arguments };
    serde_json::from_str(text).context("the arguments are not a JSON object")
}

/// The first of the passages that hold the most of the wanted terms.
fn best_passage<'d>(document: &'d Document, wanted: &TermSet) -> Option<Passage<'d>> {
    let percent_held = |sentence: &str| (coverage(wanted, &term_set(sentence)) * 100.0) as usize;
    let searched = document.body().take(PASSAGES_SEARCHED);
    let (number, _) = searched.min_by_key(|(_, sentence)| Reverse(percent_held(sentence)))?;
    Some(Passage { document, number })
}

/// Whether a page is about the same thing as the document that links to it.
fn shares_subject(page: &Document, origin: &Document) -> bool {
    // A tool's result has no subject of its own, but it says what its links are about.
    let shared =
        if origin.attribution.tool { headline_share(page, origin) } else { headline_share(origin, page) };
    let needed =
        if page.language() == origin.language() { SAME_SUBJECT } else { SAME_SUBJECT_ACROSS_LANGUAGES };
    shared >= needed
}

/// The share of the terms in the headline of `titled` that the opening of `other` holds.
fn headline_share(titled: &Document, other: &Document) -> f32 {
    let opening = &other.passages[..other.passages.len().min(PASSAGES_COMPARED)];
    coverage(&term_set(text::headline(titled.title())), &term_set(&opening.join(" ")))
}

#[cfg(test)]
mod tests {
    use std::{fs, os::unix::fs::symlink};

    use serde_json::json;
    use url::Url;

    use super::*;
    use crate::{
        config::Source,
        editor::fixture::{self, Fixture},
        model::item::{Article, Posting},
    };

    const MANUAL: &str = "https://site1.example/manual";
    const RECIPE: &str = "https://site1.example/recipe";
    const UNFETCHED: &str = "https://site1.example/unfetched";

    /// Reads story `read_before` and then `id`. The result, or the refusal, must hold the expected words.
    async fn check(fixture: &Fixture, read_before: &str, id: &str, expected: Result<&str, &str>) {
        let reading =
            |id: &str| Call { id: "1".into(), name: "read".into(), arguments: json!({"id": id}).to_string() };
        let mut shortlist = fixture::shortlist();
        shortlist[0].documents[0].links = [MANUAL, RECIPE, UNFETCHED].map(String::from).into();
        let work = async |state: &mut EditState<'_>| {
            let before = state.execute(&reading(read_before)).await.unwrap();
            state.mark_shown(before.material.passages).unwrap();
            let result = state.execute(&reading(id)).await;
            result.map(|result| result.material.text).map_err(|error| error.to_string())
        };
        match (fixture.with_state(&shortlist, work).await, expected) {
            (Ok(text), Ok(words)) | (Err(text), Err(words)) if text.contains(words) => {}
            (found, _) => panic!("{id} gave {found:?}, expected {expected:?}"),
        }
    }

    fn item(link: &str, title: &str, text: &str) -> Item {
        Item {
            posting: Posting { link: link.into(), title: title.into(), ..Posting::default() },
            article: Some(Article { text: text.into(), ..Article::default() }),
            ..Item::default()
        }
    }

    #[tokio::test]
    async fn stories_and_their_documents_are_read_by_name() {
        for (id, expected) in [
            ("s2", Ok("d102.1 Harbour Council opened")),
            ("d103", Ok("d103.1 Alder Foods recalled")),
            ("d103.2", Ok("d103.2 Shops will refund")),
            ("s4", Err("there is no story or document \"s4\"")),
            ("d104", Err("there is no story or document \"d104\"")),
        ] {
            check(&Fixture::new(), "s1", id, expected).await;
        }
    }

    #[tokio::test]
    async fn only_collected_files_inside_a_source_folder_are_opened() {
        let mut fixture = Fixture::new();
        let root = fixture.folder.path().canonicalize().unwrap();
        let notes = root.join("notes");
        let outside = root.join("outside.md");
        fs::create_dir(&notes).unwrap();
        fs::write(notes.join("uncollected.md"), "").unwrap();
        symlink(&outside, notes.join("shortcut.md")).unwrap();
        for file in [notes.join("plan.md"), outside.clone()] {
            fs::write(&file, "").unwrap();
            let link = Url::from_file_path(file).unwrap();
            fixture.items.push(item(link.as_str(), "Plan", "We move in July."));
        }
        fixture.sources.push(Source { path: Some(notes), ..Source::default() });

        let refused = Err("refused: only readable documents inside the source folders can be opened");
        for (id, expected) in [
            ("plan.md", Ok("We move in July.")),
            (fixture.items[0].posting.link.as_str(), Ok("We move in July.")),
            ("uncollected.md", refused),
            ("missing.md", refused),
            ("../outside.md", refused),
            ("shortcut.md", refused),
            (outside.to_str().unwrap(), refused),
        ] {
            check(&fixture, "s1", id, expected).await;
        }
    }

    #[tokio::test]
    async fn only_a_link_from_a_read_document_is_opened_and_only_on_its_subject() {
        let mut fixture = Fixture::new();
        fixture.items = vec![
            item(MANUAL, "Manual", "Kestrel Labs explains how the Tern compiler is installed."),
            item(RECIPE, "Soup", "Boil the leeks for ten minutes."),
        ];
        let not_linked = Err("only a link from a document that you have read");
        for (read_before, link, expected) in [
            ("s1", MANUAL, Ok("how the Tern compiler is installed")),
            ("s2", MANUAL, not_linked),
            ("s1", "https://site1.example/manual?note=added", not_linked),
            ("s1", RECIPE, Err("about something else")),
            ("s1", UNFETCHED, Err("following links is switched off")),
        ] {
            check(&fixture, read_before, link, expected).await;
        }
    }
}
