//! `briefd inspect`: each stage of a run, alone, on the user's files.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use chrono::{DateTime, Utc};
use chrono_tz::Tz;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};

use super::{Context, output::print, run::instant};
use crate::{
    clients::local_models::{Job, Models},
    collect::{feed, page::Page, read_file},
    config::Config,
    error::BadInput,
    model::{
        document::Document,
        item::{Item, Posting},
        time::Window,
    },
    select::{
        Criteria,
        embedder::Embedder,
        merge::{Merged, membership},
        signals::{Stage, dump},
        similarity::{neighbours, signals},
        topics::vectors,
    },
    text::{self, dates, published::Published},
    verify::support::{Case, judge},
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Parse feeds: {id, entries: [{title, link, published, updated}]}
    Feed {
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
    },
    /// Read saved web pages: {id, title, date, text}
    Page {
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
    },
    /// Merge JSON lines of {id, title, text, published?, outlet?} into {id, event}
    Events {
        file: PathBuf,
        /// Print what was measured on each pair of items instead
        #[arg(long)]
        signals: bool,
    },
    /// Check JSON lines of {id, document, claim}: {id, supported, reason}
    Claims { file: PathBuf },
    /// Embed JSON lines of {id, text}: {id, vector}
    Vectors { file: PathBuf },
    /// Ask the entailment model alone about JSON lines of {id, document, claim}: {id, follows, contradicts}
    Entailment { file: PathBuf },
    /// Print what a stage of the ranking measures on the stored items: {model, signals, …}
    Signals {
        stage: Stage,
        /// End the window at this time
        #[arg(long, value_name = "RFC3339", value_parser = instant)]
        now: Option<DateTime<Utc>>,
    },
    /// Print the vectors that are shipped with the catalogue of topics
    #[command(hide = true)]
    TopicVectors,
}

pub async fn inspect(command: Command, context: &Context) -> Result<()> {
    let config = &context.config;
    match command {
        Command::Feed { files } => {
            files.iter().try_for_each(|file| print(&of_feed(file, config.timezone).to_string()))
        }
        Command::Page { files } => {
            files.iter().try_for_each(|file| print(&of_page(file, config.timezone).to_string()))
        }
        Command::Events { file, signals } => events(&file, signals, config).await,
        Command::Claims { file } => claims(&file, config).await,
        Command::Vectors { file } => embeddings(&file, config).await,
        Command::Entailment { file } => entailment(&file, config).await,
        Command::Signals { stage, now } => stage_signals(stage, now.unwrap_or_else(Utc::now), context).await,
        Command::TopicVectors => {
            let models = models_for(Job::Embedding, config).await;
            print(&vectors::compute(&Embedder { models: &models, store: Some(&context.store()?) })?)
        }
    }
}

/// All briefings are held against the same window, that of the first.
async fn stage_signals(stage: Stage, now: DateTime<Utc>, context: &Context) -> Result<()> {
    let (config, store) = (&context.config, context.store()?);
    let window = Window::ending(now, config.briefings[0].window_days, config.timezone);
    let items = store.items_of_all(&config.sources, &window)?;
    let embedder = Embedder { models: &models_for(Job::Embedding, config).await, store: Some(&store) };
    let criteria = Criteria::for_briefing(&config.briefings[0], window);
    dump(stage, &items, &config.briefings, &criteria, &embedder, &mut |row| print(&row.to_string()))
}

fn of_feed(file: &Path, zone: Tz) -> Value {
    let instant = |date: Option<Published>| date.map(|date| date.earliest(Tz::UTC).to_rfc3339());
    let entry = |posting: &Posting| json!({"title": posting.title, "link": posting.link, "published": instant(posting.published), "updated": instant(posting.updated)});
    match read_file(file).and_then(|content| feed::parse(&content, None, zone, Utc::now())) {
        Ok(postings) => {
            json!({"id": file.to_string_lossy(), "entries": postings.iter().map(entry).collect::<Vec<_>>()})
        }
        Err(error) => json!({"id": file.to_string_lossy(), "entries": null, "error": format!("{error:#}")}),
    }
}

fn of_page(file: &Path, zone: Tz) -> Value {
    let id = file.to_string_lossy();
    match read_file(file).and_then(|content| Page::read(&content, None, zone)) {
        Ok(page) => {
            json!({"id": id, "title": page.title, "date": page.date.map(|date| date.day), "text": page.text})
        }
        Err(error) => json!({"id": id, "title": "", "date": null, "text": "", "error": format!("{error:#}")}),
    }
}

fn json_lines<T: DeserializeOwned>(file: &Path, shape: &str) -> Result<Vec<T>> {
    let bytes =
        std::fs::read(file).map_err(|error| BadInput(format!("cannot read {}: {error}", file.display())))?;
    let content = crate::text::charset::decode(&bytes, None);
    let row = |(number, line): (usize, &str)| {
        let fault = |error| {
            BadInput(format!("{}:{number}: {error}; each line must be a JSON object {shape}", file.display()))
        };
        Ok(serde_json::from_str(line).map_err(fault)?)
    };
    (1..)
        .zip(content.split(['\r', '\n']).filter(|line| !line.is_empty()))
        .filter(|(_, line)| !line.trim().is_empty())
        .map(row)
        .collect()
}

async fn models_for(job: Job, config: &Config) -> Models {
    let models = Models::prepare(&config.local_models, &[job]).await;
    if let Some(problem) = &models.problem {
        tracing::warn!("Going by words alone: {problem}");
    }
    models
}

#[derive(Deserialize)]
struct Report {
    id: Value,
    title: String,
    text: Option<String>,
    published: Option<String>,
    outlet: Option<String>,
}

async fn events(file: &Path, print_signals: bool, config: &Config) -> Result<()> {
    let (reports, zone): (Vec<Report>, _) = (json_lines(file, "{id, title, text}")?, config.timezone);
    let item = |report: &Report| {
        let posting = Posting {
            title: text::one_line(&report.title),
            text: text::paragraphs(report.text.as_deref().unwrap_or_default()),
            published: report
                .published
                .as_deref()
                .and_then(|date| dates::parse(date, zone))
                .map(|stamp| stamp.published(zone)),
            publisher: report.outlet.clone(),
            ..Posting::default()
        };
        Item { posting, ..Item::default() }
    };
    let items: Vec<Item> = reports.iter().map(item).collect();
    let embedder = Embedder { models: &models_for(Job::Embedding, config).await, store: None };
    let merged = Merged::of(&items.iter().collect::<Vec<_>>(), &vec![true; items.len()], zone, &embedder)?;
    if print_signals {
        let profiles = &merged.profiles.all;
        let pairs = neighbours(&merged.profiles).into_iter().map(|(a, b)| (a as usize, b as usize));
        return pairs.filter(|&(a, b)| !profiles[a].is_roundup && !profiles[b].is_roundup).try_for_each(
            |(a, b)| {
                let (names, signals): (Vec<&str>, Vec<f32>) =
                    signals(&profiles[a], &profiles[b]).into_iter().unzip();
                print(
                    &json!({"a": reports[a].id, "b": reports[b].id, "signals": signals, "names": names})
                        .to_string(),
                )
            },
        );
    }
    let events = membership(items.len(), merged.events.iter().map(Vec::as_slice));
    reports.iter().zip(events).try_for_each(|(report, event)| {
        print(&json!({"id": report.id, "event": format!("e{event}")}).to_string())
    })
}

#[derive(Deserialize)]
struct Question {
    id: Value,
    document: String,
    claim: String,
}

async fn claims(file: &Path, config: &Config) -> Result<()> {
    let questions: Vec<Question> = json_lines(file, "{id, document, claim}")?;
    let models = models_for(Job::Entailment, config).await;
    let document = |question: &Question| Document {
        passages: Document::cut("", &text::paragraphs(&question.document)),
        ..Document::default()
    };
    let documents: Vec<Document> = questions.iter().map(document).collect();
    let cases: Vec<Case> = questions
        .iter()
        .zip(&documents)
        .map(|(question, document)| Case::in_document(question.claim.trim(), document))
        .collect();
    questions.iter().zip(judge(&cases, &models)?).try_for_each(|(question, finding)| {
        print(
            &json!({"id": question.id, "supported": finding.supported, "reason": finding.reason}).to_string(),
        )
    })
}

fn lacking(models: &Models) -> anyhow::Error {
    let problem =
        models.problem.as_deref().unwrap_or("it is switched off; set [local_models] enabled = true");
    anyhow!("this needs a local model: {problem}")
}

async fn embeddings(file: &Path, config: &Config) -> Result<()> {
    #[derive(Deserialize)]
    struct Row {
        id: Value,
        text: String,
    }
    let rows: Vec<Row> = json_lines(file, "{id, text}")?;
    let models = Models::prepare(&config.local_models, &[Job::Embedding]).await;
    let texts: Vec<&str> = rows.iter().map(|row| row.text.as_str()).collect();
    let vectors = models.embed(&texts)?.ok_or_else(|| lacking(&models))?;
    rows.iter()
        .zip(vectors)
        .try_for_each(|(row, vector)| print(&json!({"id": row.id, "vector": vector}).to_string()))
}

async fn entailment(file: &Path, config: &Config) -> Result<()> {
    let questions: Vec<Question> = json_lines(file, "{id, document, claim}")?;
    let models = Models::prepare(&config.local_models, &[Job::Entailment]).await;
    let pairs: Vec<(&str, &str)> =
        questions.iter().map(|question| (question.document.as_str(), question.claim.as_str())).collect();
    let answers = models.entail(&pairs)?.ok_or_else(|| lacking(&models))?;
    questions.iter().zip(answers).try_for_each(|(question, answer)| {
        print(
            &json!({"id": question.id, "follows": answer.follows, "contradicts": answer.contradicts})
                .to_string(),
        )
    })
}
