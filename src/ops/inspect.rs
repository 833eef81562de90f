//! Runs one stage alone, on the user's files or the stored items, and gives its results as JSON rows.

use std::{collections::BTreeMap, path::Path};

use anyhow::{Context, Result, anyhow};
use chrono::{DateTime, Utc};
use chrono_tz::Tz;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};

use crate::{
    clients::local_models::{Entailment, Job, Models},
    clock,
    collect::{feed, page::Page, read_file},
    config::Config,
    editor::{self, Assignment, Candidate, Gist, Guidance, Task, Telling, measured_openings},
    error::BadInput,
    model::{
        document::Document,
        item::{Item, Posting},
        time::Window,
    },
    review::stored_stories,
    select::{
        Criteria,
        dump::{Stage, dump, dump_item_pairs},
        embedder::Embedder,
        merge::cluster_events,
        topics::vectors,
    },
    store::Store,
    text::{
        self,
        amendments::{Notice, measured_pairs},
        dates,
        published::Published,
    },
    verify::{Case, Verifier, support::judge_by},
};

/// Takes each row as soon as it is made.
type WriteRow<'a> = &'a mut dyn FnMut(Value) -> Result<()>;

pub fn feed_row(file: &Path, zone: Tz) -> Value {
    let id = file.to_string_lossy();
    let instant = |date: Option<Published>| date.map(|date| date.earliest(Tz::UTC).to_rfc3339());
    let entry = |posting: &Posting| {
        json!({
            "title": posting.title,
            "link": posting.link,
            "published": instant(posting.published),
            "updated": instant(posting.updated),
        })
    };
    match read_file(file).and_then(|content| feed::parse(&content, None, zone, clock::now())) {
        Ok(postings) => json!({"id": id, "entries": postings.iter().map(entry).collect::<Vec<_>>()}),
        Err(error) => json!({"id": id, "entries": null, "error": format!("{error:#}")}),
    }
}

pub fn page_row(file: &Path, zone: Tz) -> Value {
    let id = file.to_string_lossy();
    match read_file(file).and_then(|content| Page::read(&content, None, zone)) {
        Ok(page) => {
            json!({"id": id, "title": page.title, "date": page.date.map(|date| date.day), "text": page.text})
        }
        Err(error) => json!({"id": id, "title": "", "date": null, "text": "", "error": format!("{error:#}")}),
    }
}

/// Merges reports into events. With `as_signals`, it writes what was measured on each pair instead.
pub async fn events(file: &Path, as_signals: bool, config: &Config, write: WriteRow<'_>) -> Result<()> {
    let reports: Vec<Report> = json_lines(file, "{id, title, text}")?;
    let items: Vec<Item> = reports.iter().map(|report| report.to_item(config.timezone)).collect();
    let items: Vec<&Item> = items.iter().collect();
    let embedder = Embedder { models: &models_for(Job::Embedding, config).await, store: None };
    let merged = cluster_events(&items, &vec![true; items.len()], config.timezone, &embedder)?;
    let ids: Vec<&Value> = reports.iter().map(|report| &report.id).collect();
    if as_signals {
        return dump_item_pairs(&merged, &ids, write);
    }
    for (id, event) in ids.into_iter().zip(merged.event_numbers()) {
        write(json!({"id": id, "event": format!("e{event}")}))?;
    }
    Ok(())
}

/// Checks claims. With `as_signals`, it adds what was measured, and keeps the entailment model's answers in that file.
pub async fn claims(
    file: &Path,
    as_signals: Option<&Path>,
    config: &Config,
    write: WriteRow<'_>,
) -> Result<()> {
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
    let findings = judge_by(&cases.iter().collect::<Vec<_>>(), |pairs| match as_signals {
        Some(kept) => kept_opinions(pairs, kept, &models),
        None => models.entail(pairs),
    })?;
    for (question, finding) in questions.iter().zip(findings) {
        let mut row = json!({"id": question.id, "supported": finding.supported, "reason": finding.reason});
        if let (Some(_), Some(weighed)) = (as_signals, finding.weighed) {
            row["signals"] = json!(weighed.signals);
        }
        write(row)?;
    }
    Ok(())
}

/// Asks the entailment model only what `file` has no answer to, and adds its answers there.
fn kept_opinions(pairs: &[(&str, &str)], file: &Path, models: &Models) -> Result<Option<Vec<Entailment>>> {
    let key = |(text, claim): &(&str, &str)| text::fingerprint(&format!("{text}\n{claim}"));
    let mut kept: BTreeMap<String, Entailment> = BTreeMap::new();
    if file.exists() {
        kept = serde_json::from_str(&read_file(file)?).map_err(|error| {
            BadInput(format!("{} holds no kept answers: {error}; name another file", file.display()))
        })?;
    }
    let new: BTreeMap<String, (&str, &str)> =
        pairs.iter().map(|pair| (key(pair), *pair)).filter(|(key, _)| !kept.contains_key(key)).collect();
    let Some(opinions) = models.entail(&new.values().copied().collect::<Vec<_>>())? else { return Ok(None) };
    kept.extend(new.into_keys().zip(opinions));
    std::fs::write(file, serde_json::to_vec(&kept)?)
        .with_context(|| format!("cannot write {}", file.display()))?;
    Ok(Some(pairs.iter().map(|pair| kept[&key(pair)]).collect()))
}

/// Writes what the builtin editor measures on each sentence. The reports of one event must follow each other.
pub fn openings(file: &Path, write: WriteRow<'_>) -> Result<()> {
    #[derive(Deserialize)]
    struct Row {
        id: Value,
        event: Value,
        title: String,
        text: String,
    }
    let rows: Vec<Row> = json_lines(file, "{id, event, title, text}")?;
    for event in rows.chunk_by(|a, b| a.event == b.event) {
        let document =
            |row: &Row| Document { passages: Document::cut(&row.title, &row.text), ..Document::default() };
        let reports: Vec<Document> = event.iter().map(document).collect();
        for (row, report) in event.iter().zip(&reports) {
            let gist = Gist::in_language(&reports.iter().collect::<Vec<_>>(), report.language());
            for (text, signals) in measured_openings(report, &gist) {
                write(json!({"id": row.id, "text": text, "signals": signals}))?;
            }
        }
    }
    Ok(())
}

/// Writes the first `count` stories of each stored draft's shortlist as the builtin editor would tell them.
pub async fn entries(count: usize, config: &Config, store: &Store, write: WriteRow<'_>) -> Result<()> {
    let models = models_for(Job::Entailment, config).await;
    for revision in store.drafts(None)? {
        let Ok(briefing) = config.briefing(Some(&revision.briefing)) else { continue };
        let window = revision.draft.window;
        let assignment = Assignment {
            task: Task::Briefing(&Guidance::new(briefing)),
            language: briefing.language,
            max_entries: 1,
            window,
            verifier: Verifier { models: &models, zone: window.zone },
        };
        for (place, (story, documents)) in (1..).zip(stored_stories(&revision, store)?).take(count) {
            let story = Candidate { documents: store.documents(&documents)?, ..story };
            let tellings: Vec<Value> = Telling::all(&story, &assignment).iter().map(telling_row).collect();
            write(json!({
                "draft": revision.id,
                "briefing": briefing.name,
                "week": window.today(),
                "place": place,
                "is_doubtful": story.is_doubtful,
                "entry": editor::write_by_quoting(&story, &assignment)?,
                "tellings": tellings,
            }))?;
        }
    }
    Ok(())
}

fn telling_row(telling: &Telling) -> Value {
    let sentences = telling.sentences.iter().map(|passage| text::sentences::tidied(passage.text()));
    json!({
        "headline": telling.headline,
        "sentences": sentences.collect::<Vec<_>>(),
        "points": telling.points,
        "chance": telling.chance(),
        "signals": telling.signals,
    })
}

/// Writes what is measured on each value of a notice and each that a later notice may put in its place.
pub fn notices(file: &Path, write: WriteRow<'_>) -> Result<()> {
    #[derive(Deserialize)]
    struct Row {
        id: Value,
        first_title: String,
        first: String,
        later_title: String,
        later: String,
    }
    for row in json_lines::<Row>(file, "{id, first_title, first, later_title, later}")? {
        let first = Notice::read(&Document::cut(&row.first_title, &row.first), None);
        let later = Notice::read(&Document::cut(&row.later_title, &row.later), None);
        for ([old, new], signals) in measured_pairs(&first, &later) {
            write(json!({"id": row.id, "old": old, "new": new, "signals": signals}))?;
        }
    }
    Ok(())
}

pub async fn embeddings(file: &Path, config: &Config, write: WriteRow<'_>) -> Result<()> {
    #[derive(Deserialize)]
    struct Row {
        id: Value,
        text: String,
    }
    let rows: Vec<Row> = json_lines(file, "{id, text}")?;
    let models = Models::prepare(&config.local_models, &[Job::Embedding]).await;
    let texts: Vec<&str> = rows.iter().map(|row| row.text.as_str()).collect();
    let vectors = models.embed(&texts)?.ok_or_else(|| lacking(&models))?;
    for (row, vector) in rows.iter().zip(vectors) {
        write(json!({"id": row.id, "vector": vector}))?;
    }
    Ok(())
}

pub async fn entailment(file: &Path, config: &Config, write: WriteRow<'_>) -> Result<()> {
    let questions: Vec<Question> = json_lines(file, "{id, document, claim}")?;
    let models = Models::prepare(&config.local_models, &[Job::Entailment]).await;
    let pairs: Vec<(&str, &str)> =
        questions.iter().map(|question| (question.document.as_str(), question.claim.as_str())).collect();
    let answers = models.entail(&pairs)?.ok_or_else(|| lacking(&models))?;
    for (question, answer) in questions.iter().zip(answers) {
        write(json!({"id": question.id, "follows": answer.follows, "contradicts": answer.contradicts}))?;
    }
    Ok(())
}

pub async fn relevance(file: &Path, config: &Config, write: WriteRow<'_>) -> Result<()> {
    #[derive(Deserialize)]
    struct Row {
        id: Value,
        question: String,
        passage: String,
    }
    let rows: Vec<Row> = json_lines(file, "{id, question, passage}")?;
    let models = Models::prepare(&config.local_models, &[Job::Relevance]).await;
    let pairs: Vec<(&str, &str)> =
        rows.iter().map(|row| (row.question.as_str(), row.passage.as_str())).collect();
    let answers = models.relevance(&pairs)?.ok_or_else(|| lacking(&models))?;
    for (row, log_odds) in rows.iter().zip(answers) {
        write(json!({"id": row.id, "log_odds": log_odds}))?;
    }
    Ok(())
}

/// Writes what a stage measures on the stored items. All briefings are held against the first one's window.
pub async fn signals(
    stage: Stage,
    now: DateTime<Utc>,
    config: &Config,
    store: &Store,
    write: WriteRow<'_>,
) -> Result<()> {
    let window = Window::ending(now, config.briefings[0].window_days, config.timezone);
    let items = store.items_of_all(&config.sources, &window)?;
    let embedder = Embedder { models: &models_for(Job::Embedding, config).await, store: Some(store) };
    let criteria = Criteria::for_briefing(&config.briefings[0], window);
    dump(stage, &items, &config.briefings, &criteria, &embedder, write)
}

/// The content of `select/topics/vectors.txt`.
pub async fn topic_vectors(config: &Config, store: &Store) -> Result<String> {
    let embedder = Embedder { models: &models_for(Job::Embedding, config).await, store: Some(store) };
    vectors::compute(|texts| embedder.raw_vectors(texts))
}

#[derive(Deserialize)]
struct Report {
    id: Value,
    title: String,
    text: Option<String>,
    published: Option<String>,
    outlet: Option<String>,
}

impl Report {
    fn to_item(&self, zone: Tz) -> Item {
        let stamp = self.published.as_deref().and_then(|date| dates::parse(date, zone));
        let posting = Posting {
            title: text::one_line(&self.title),
            text: text::paragraphs(self.text.as_deref().unwrap_or_default()),
            published: stamp.map(|stamp| stamp.published(zone)),
            publisher: self.outlet.clone(),
            ..Posting::default()
        };
        Item { posting, ..Item::default() }
    }
}

#[derive(Deserialize)]
struct Question {
    id: Value,
    document: String,
    claim: String,
}

fn json_lines<T: DeserializeOwned>(file: &Path, shape: &str) -> Result<Vec<T>> {
    let bytes =
        std::fs::read(file).map_err(|error| BadInput(format!("cannot read {}: {error}", file.display())))?;
    let content = text::charset::decode(&bytes, None);
    let mut rows = Vec::new();
    for (number, line) in (1..).zip(content.split(['\r', '\n']).filter(|line| !line.is_empty())) {
        if line.trim().is_empty() {
            continue;
        }
        let fault = |error| {
            BadInput(format!("{}:{number}: {error}; each line must be a JSON object {shape}", file.display()))
        };
        rows.push(serde_json::from_str(line).map_err(fault)?);
    }
    Ok(rows)
}

async fn models_for(job: Job, config: &Config) -> Models {
    let models = Models::prepare(&config.local_models, &[job]).await;
    if let Some(problem) = &models.problem {
        tracing::warn!("Going by words alone: {problem}");
    }
    models
}

fn lacking(models: &Models) -> anyhow::Error {
    let problem =
        models.problem.as_deref().unwrap_or("it is switched off; set [local_models] enabled = true");
    anyhow!("this needs a local model: {problem}")
}
