//! Answers one question from the archive, the memories and the allowed folders, with the loop, the
//! checks, the budgets and the trace of a briefing.

mod answer;
mod deadline;
mod finding;
pub mod saving;

use anyhow::Result;
use chrono::{DateTime, Utc};

use crate::{
    clients::{
        llm::Spent,
        local_models::{Job, Models},
    },
    collect::{Collector, Expect},
    config::{Config, EditorKind, Source},
    editor::{self, Assignment, Candidate, Exchange, Question, Task, access::SourceAccess},
    model::{time::Window, trace::Step},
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
    let _lock = store.take_run_lock()?;
    let window = Window::ending(now, WINDOW_DAYS, config.timezone);
    let language = Language::detect(text);
    let run = store.begin_run("(question)", &window)?;
    let sources = config.sources_for_questions();
    let on_disk: Vec<Source> = sources.iter().filter(|source| source.path.is_some()).cloned().collect();
    let collector = Collector::new(config, store, now);
    let reports = collector.poll(&on_disk, Expect::Feed).await?;

    let topic = all_questions(&earlier, text);
    let mut items = finding::find(text, &topic, &sources, store, &window)?;
    let unread = finding::unread(&reports, &items, &topic);
    finding::drop_other_events(&mut items, &topic);
    let events = finding::event_titles(&items);
    let access = SourceAccess {
        collector: config.fetch.articles.then_some(&collector),
        ..SourceAccess::new(config, store, run, &sources, &items)
    };
    for problem in &unread {
        access.trace(&Step::Unread { place: "a document".into(), problem: problem.clone() })?;
    }
    let story = as_candidate(text, &access)?;

    let mut answer = Answer::new(run, language, window);
    let model = config.model.as_ref().filter(|model| model.editor != EditorKind::Builtin);
    let has_outside_tools = model.is_some_and(|model| model.editor == EditorKind::Agent)
        && config.mcp.iter().any(|server| !server.tools.is_empty());
    if events.len() > 1 {
        answer.ask_which(&events);
    } else if items.is_empty() && !has_outside_tools {
        answer.say_nothing_matches();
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
        answer.take_from(edited, &story, &topic);
    } else {
        answer.give_passages(&story, &topic);
    }
    answer.warn_of_unread(&unread);

    earlier.push(Exchange {
        question: text.into(),
        answer: answer.text.clone(),
        lasting: answer.lasting_text(),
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

/// The conversation's questions as one text, since a follow-up need not name its subject again.
fn all_questions(earlier: &[Exchange], latest: &str) -> String {
    let mut questions: Vec<&str> = earlier.iter().map(|turn| turn.question.as_str()).collect();
    questions.push(latest);
    questions.join(" ")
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
