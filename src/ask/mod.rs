//! Answers one question from the archive, the memories and the allowed folders, with the loop, the
//! checks, the budgets and the trace of a briefing.

mod finding;
mod wording;

use anyhow::Result;
use chrono::{DateTime, Utc};
use serde::Serialize;

use crate::{
    clients::{
        llm::Spent,
        local_models::{Job, Models},
    },
    collect::{Collector, Expect},
    config::{Config, EditorKind, Source},
    editor::{self, Assignment, Candidate, Exchange, Question, Task, access::SourceAccess},
    model::{
        draft::{Evidence, Usage},
        ids::RunId,
        time::Window,
        trace::Step,
    },
    store::Store,
    text::language::Language,
    verify::Verifier,
};

/// Names a stored value.
const CONVERSATION: &str = "conversation";
/// Older turns are dropped, so that a conversation stays within the context window.
const TURNS_KEPT: usize = 4;

#[derive(Clone, Copy, PartialEq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum AskOutcome {
    Answered,
    NeedsInput,
    Limit,
    Failed,
}

pub struct Answer {
    pub run: RunId,
    pub outcome: AskOutcome,
    pub text: String,
    /// The lines of the text that will still hold on another day.
    lasting: Vec<String>,
    pub evidence: Vec<Evidence>,
    pub notes: Vec<String>,
    pub usage: Option<Usage>,
}

pub fn conversation(store: &Store) -> Result<Vec<Exchange>> {
    Ok(store.value(CONVERSATION)?.unwrap_or_default())
}

pub async fn ask(
    text: &str,
    mut earlier: Vec<Exchange>,
    now: DateTime<Utc>,
    config: &Config,
    store: &Store,
) -> Result<Answer> {
    let _lock = store.take_run_lock()?;
    let window = Window::ending(now, 7, config.timezone);
    let language = Language::detect(text);
    let run = store.begin_run("(question)", &window)?;
    let sources = config.sources_for_questions();
    let on_disk: Vec<Source> = sources.iter().filter(|source| source.path.is_some()).cloned().collect();
    let collector = Collector::new(config, store, now);
    let reports = collector.poll(&on_disk, Expect::Feed).await?;

    let topic = earlier.iter().map(|turn| turn.question.as_str()).chain([text]).collect::<Vec<_>>().join(" ");
    let found = finding::find(text, &topic, &sources, store, &window)?;
    let unread = finding::unread(&reports, &found, &topic);
    let (items, events) = finding::without_other_events(found, &topic);
    let access = SourceAccess {
        collector: config.fetch.articles.then_some(&collector),
        ..SourceAccess::new(config, store, run, &sources, &items)
    };
    for problem in &unread {
        access.trace(&Step::Unread { place: "a document".into(), problem: problem.clone() })?;
    }
    let story = as_candidate(text, &access)?;

    let mut answer = Answer::new(run);
    let model = config.model.as_ref().filter(|model| model.editor != EditorKind::Builtin);
    let has_outside_tools = model.is_some_and(|model| model.editor == EditorKind::Agent)
        && config.mcp.iter().any(|server| !server.tools.is_empty());
    if events.len() > 1 {
        answer.ask_which(&events, language);
    } else if items.is_empty() && !has_outside_tools {
        answer.say_nothing_matches(language);
    } else if model.is_some() {
        let models = Models::prepare(&config.local_models, &[Job::Entailment]).await;
        let assignment = Assignment {
            task: Task::Question(Question { text, earlier: &earlier }),
            language,
            max_entries: 1,
            window,
            verifier: Verifier { models: &models, zone: window.zone },
        };
        let edited =
            editor::edit(std::slice::from_ref(&story), &assignment, &access, model, Spent::default()).await?;
        answer.take_from(edited, &story, &topic, language, &window);
    } else {
        answer.give_passages(&story, &topic, language, &window);
    }
    answer.warn_of_unread(&unread, language);

    let lasting = Some(answer.lasting.join(" ")).filter(|lasting| !lasting.is_empty());
    earlier.push(Exchange { question: text.into(), answer: answer.text.clone(), lasting });
    store.set_value(CONVERSATION, &&earlier[earlier.len().saturating_sub(TURNS_KEPT)..])?;
    store.set_outcome(run, &answer.outcome.to_string())?;
    Ok(answer)
}

/// Stores the items that were found as evidence, and makes them the one story that an editor works on.
fn as_candidate(question: &str, access: &SourceAccess) -> Result<Candidate> {
    let items = access.items;
    let documents = access.documents(&items.iter().collect::<Vec<_>>())?;
    Ok(Candidate {
        title: question.into(),
        items: items.iter().map(|item| item.id).collect(),
        links: items.iter().map(|item| item.posting.link.clone()).collect(),
        core: documents.iter().map(|document| document.id).collect(),
        documents,
        ..Candidate::default()
    })
}
