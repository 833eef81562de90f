//! Answers one question, with the loop, the checks, the budgets and the trace of a briefing.
//!
//! 1. `question` reads what is asked: its `words`, and the kinds of fact that it wants.
//! 2. `places` gives the items to read: the owner's documents and memories, the sent issues, the news.
//! 3. `scoring` scores their passages, and `rereading` the best of them again.
//! 4. `finding` takes the first place whose best passage reaches the floor, and `later` looks for a change to it.
//! 5. `answer` words the result for the owner, and `notice` for others.

mod answer;
mod deadline;
pub mod dump;
mod finding;
mod glossary;
mod later;
mod notice;
mod places;
mod question;
mod rereading;
pub mod saving;
mod scoring;
mod unread;
mod words;

use anyhow::Result;
use chrono::{DateTime, Utc};

use self::{finding::Finder, places::Places};
use crate::{
    clients::{
        llm::Spent,
        local_models::{Job, Models},
    },
    collect::{Collector, Expect},
    config::{Config, EditorKind, Source},
    editor::{self, Assignment, Candidate, Exchange, Question, Task, access::SourceAccess},
    model::{draft::SourceReport, time::Window, trace::Step},
    select::embedder::Embedder,
    store::Store,
    text::language::Language,
    verify::Verifier,
};

pub use self::answer::{Answer, AskOutcome};

/// The name under which the last turns are stored.
const CONVERSATION: &str = "conversation";
/// Older turns are dropped, so that a conversation stays within the context window.
const TURNS_KEPT: usize = 4;
/// A run needs a window. A question uses only its end, and may be answered from anything older.
const WINDOW_DAYS: u32 = 7;

/// Answers the question in `text`, which goes on from the `earlier` turns, and stores the new turn.
pub async fn ask(
    text: &str,
    mut earlier: Vec<Exchange>,
    now: DateTime<Utc>,
    config: &Config,
    store: &Store,
) -> Result<Answer> {
    // A download may take minutes, and no run should wait for it.
    let for_search = Models::prepare(&config.local_models, &[Job::Embedding, Job::Relevance]).await;
    let _lock = store.take_run_lock()?;
    let window = Window::ending(now, WINDOW_DAYS, config.timezone);
    let language = Language::detect(text);
    let run = store.begin_run("(question)", &window)?;
    let sources = config.sources_for_questions();
    let collector = Collector::new(config, store, now);
    let reports = read_folders(&sources, &collector).await?;
    let model = config.model.as_ref().filter(|model| model.editor != EditorKind::Builtin);

    let places = Places::new(config, &sources, store, window)?;
    let embedder = Embedder { models: &for_search, store: Some(store) };
    let finder = Finder { places: &places, embedder: &embedder, is_for_a_model: model.is_some() };
    let questions: Vec<&str> = earlier.iter().map(|turn| turn.question.as_str()).collect();
    let found = finder.find(text, &questions)?;
    let unread = unread::unread(&reports, &found.items, &format!("{} {text}", questions.join(" ")), &places);
    let access = SourceAccess {
        collector: config.fetch.articles.then_some(&collector),
        ..SourceAccess::new(config, store, run, &sources, &found.items)
    };
    for problem in &unread {
        access.trace(&Step::Unread { place: "a document".into(), problem: problem.clone() })?;
    }
    let story = as_candidate(text, &access)?;

    let mut answer = Answer::new(run, language, window);
    let has_outside_tools = model.is_some_and(|model| model.editor == EditorKind::Agent)
        && config.mcp.iter().any(|server| !server.tools.is_empty());
    if !found.rival_events.is_empty() {
        answer.ask_which(&found.rival_events);
    } else if found.items.is_empty() && !has_outside_tools {
        answer.say_nothing_matches(found.closest.as_deref());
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
        answer.take_from(edited, &story, &found);
    } else {
        answer.give_passages(&story, &found);
    }
    answer.warn_of_unread(&unread);
    if let Some(problem) = &for_search.problem {
        answer.note_missing_model(problem, for_search.can_embed());
    }

    earlier.push(Exchange {
        question: text.into(),
        answer: answer.text.clone(),
        lasting: Some(answer.lasting_text()),
    });
    let last_turns = &earlier[earlier.len().saturating_sub(TURNS_KEPT)..];
    store.set_value(CONVERSATION, &last_turns)?;
    store.set_outcome(run, &answer.outcome.to_string())?;
    Ok(answer)
}

/// The last turns, oldest first.
pub fn conversation(store: &Store) -> Result<Vec<Exchange>> {
    Ok(store.value(CONVERSATION)?.unwrap_or_default())
}

/// Reads the sources that are on this machine, so that a question sees them as they now stand.
async fn read_folders(sources: &[Source], collector: &Collector<'_>) -> Result<Vec<SourceReport>> {
    let on_disk: Vec<Source> = sources.iter().filter(|source| source.path.is_some()).cloned().collect();
    collector.poll(&on_disk, Expect::Feed).await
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
