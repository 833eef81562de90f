//! Answers one question from the archive, the memories and the allowed folders, with the loop, the
//! checks, the budgets and the trace of a briefing.

mod finding;
mod wording;

use anyhow::Result;
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::{
    collect::{Collector, Expect},
    config::{Briefing, Config, EditorKind},
    domain::{
        draft::{Evidence, Usage},
        language::{Language, say},
        text,
        time::Window,
        trace::Step,
    },
    editor::{self, Candidate, Desk, shelf::Shelf},
    nlp::{Job, Models},
    select::voices::Publishers,
    store::{RunId, Store},
    verify::Verifier,
};

const CONVERSATION: &str = "conversation";
/// Older turns are dropped, so that a conversation stays within the context window.
const TURNS_KEPT: usize = 4;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Answered,
    NeedsInput,
    Limit,
    Failed,
}

pub struct Answer {
    pub run: RunId,
    pub outcome: Outcome,
    pub text: String,
    pub evidence: Vec<Evidence>,
    pub notes: Vec<String>,
    pub usage: Option<Usage>,
}

#[derive(Serialize, Deserialize)]
pub struct Turn {
    pub question: String,
    pub answer: String,
}

pub fn conversation(store: &Store) -> Result<Vec<Turn>> {
    Ok(store.mark(CONVERSATION)?.unwrap_or_default())
}

pub async fn ask(
    question: &str,
    mut turns: Vec<Turn>,
    now: DateTime<Utc>,
    config: &Config,
    store: &Store,
) -> Result<Answer> {
    let _lock = store.take_run_lock()?;
    let (window, language) = (Window::ending(now, 7, config.timezone), Language::of(question));
    let run = store.begin_run("(question)", &window)?;
    let sources = config.sources_for_questions();
    let local: Vec<_> = sources.iter().filter(|source| source.path.is_some()).cloned().collect();
    let collector = Collector::new(config, store, now);
    let reports = collector.poll(&local, Expect::Feed).await?;
    let topic =
        turns.iter().map(|turn| turn.question.as_str()).chain([question]).collect::<Vec<_>>().join(" ");
    let found = finding::find(question, &topic, &sources, store, &window)?;
    let unread = finding::unread(&reports, &found, &topic);
    let (items, rivals) = finding::without_other_events(found, &topic);

    let publishers = Publishers::of(&items);
    let collector = config.fetch.articles.then_some(&collector);
    let shelf = Shelf {
        store,
        run,
        sources: &sources,
        items: &items,
        publishers: &publishers,
        reasons: &[],
        collector,
        tool_servers: &config.mcp,
        zone: window.zone,
    };
    unread.iter().try_for_each(|problem| {
        shelf.trace(&Step::Unread { place: "a document".into(), problem: problem.clone() })
    })?;
    let documents = shelf.documents(&items.iter().collect::<Vec<_>>())?;
    let story = Candidate {
        title: question.into(),
        items: items.iter().map(|item| item.id).collect(),
        links: items.iter().map(|item| item.posting.link.clone()).collect(),
        core: documents.iter().map(|document| document.id).collect(),
        documents,
        ..Candidate::default()
    };
    let mut answer = Answer {
        run,
        outcome: Outcome::Answered,
        text: String::new(),
        evidence: Vec::new(),
        notes: Vec::new(),
        usage: None,
    };
    let model = config.model.as_ref().filter(|model| model.editor != EditorKind::Builtin);
    let has_outside_tools = model.is_some_and(|model| model.editor == EditorKind::Agent)
        && config.mcp.iter().any(|server| !server.tools.is_empty());
    if rivals.len() > 1 {
        let names = rivals.join(language.pick("; ", "；"));
        (answer.outcome, answer.text) = (
            Outcome::NeedsInput,
            say!(
                language,
                "Several events fit: {names}. Which do you mean?",
                "有多个日程符合：{names}。你指的是哪一个？"
            ),
        );
    } else if items.is_empty() && !has_outside_tools {
        (answer.outcome, answer.text) = (
            Outcome::NeedsInput,
            say!(
                language,
                "Nothing that was read matches. Try other words, or add the document to an [ask] folder.",
                "已读取的资料中没有相关内容。请换个说法，或把文件放入 [ask] 的文件夹。"
            ),
        );
    } else if model.is_some() {
        let earlier: String = turns
            .iter()
            .map(|turn| {
                format!(
                    "Earlier question: {}\nIts answer: {}\n",
                    turn.question,
                    text::shortened(&turn.answer, 500)
                )
            })
            .collect();
        let task = format!(
            "Today is {}. Write in {}.\n{earlier}Question: {question}",
            window.today().format("%A %Y-%m-%d"),
            language.name()
        );
        let briefing = Briefing { language, max_entries: 1, ..Briefing::default() };
        let models = Models::prepare(&config.local_models, &[Job::Entailment]).await;
        let verifier = Verifier { models: &models, zone: window.zone };
        let desk = Desk {
            briefing: &briefing,
            window,
            shortlist: std::slice::from_ref(&story),
            told: &[],
            question: Some(&task),
            verifier,
        };
        answer.take_from(
            editor::edit(&desk, &shelf, model, Default::default()).await?,
            &story,
            &topic,
            language,
            &window,
        );
    } else {
        answer.give_passages(&story, &topic, language, &window);
    }
    if !unread.is_empty() && answer.outcome != Outcome::Failed {
        let names = unread.join("; ");
        let request = say!(
            language,
            "Unverified, because this could not be read: {names}. It may change the answer; please provide a readable copy.",
            "未经核实，因为以下文件无法读取：{names}。它可能改变答案，请提供可读的副本。"
        );
        answer.text = format!("{request}\n{}", answer.text);
        answer.outcome = if answer.outcome == Outcome::Limit { Outcome::Limit } else { Outcome::NeedsInput };
    }
    turns.push(Turn { question: question.into(), answer: answer.text.clone() });
    store.set_mark(CONVERSATION, &&turns[turns.len().saturating_sub(TURNS_KEPT)..])?;
    store.set_outcome(run, serde_json::to_value(answer.outcome)?.as_str().unwrap_or_default())?;
    Ok(answer)
}
