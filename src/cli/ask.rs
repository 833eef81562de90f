//! `briefd ask`.

use anyhow::{Context as _, Result, bail};
use chrono::{DateTime, Utc};
use serde_json::json;

use super::{
    context::Context,
    exit::Exit,
    instant::instant,
    output::{print, print_json, remark},
};
use crate::{
    ask::{self, Answer, AskOutcome, saving::save},
    error::BadInput,
    text::{self, pattern},
};

/// Bounds a question, in characters.
const LONGEST_QUESTION: usize = 2000;

#[derive(clap::Args)]
pub struct Args {
    question: String,
    /// Take this as the present time
    #[arg(long, value_name = "RFC3339", value_parser = instant)]
    now: Option<DateTime<Utc>>,
    /// Go on from the last questions and answers
    #[arg(long = "continue")]
    goes_on: bool,
    /// Write the answer as a notice into the drafts folder; nothing is sent
    #[arg(long, value_name = "NAME")]
    save: Option<String>,
}

pub async fn ask(args: Args, context: &Context) -> Result<Exit> {
    let question = text::one_line(&args.question);
    if !(1..=LONGEST_QUESTION).contains(&question.chars().count()) {
        bail!(BadInput("a question must have 1 to 2,000 characters".into()));
    }
    if args.save.as_ref().is_some_and(|name| !pattern!(r"^\w[\w .-]{0,60}$").is_match(name)) {
        bail!(BadInput("--save takes a plain file name, with no folder".into()));
    }
    let store = context.store()?;
    let turns = if args.goes_on { ask::conversation(&store)? } else { Vec::new() };
    let mut answer =
        ask::ask(&question, turns, args.now.unwrap_or_else(Utc::now), &context.config, &store).await?;
    let mut file = None;
    if let Some(name) = args.save
        && answer.outcome == AskOutcome::Answered
    {
        let notice = answer.notice().context("the sources disagree, so there is nothing to post");
        match notice.and_then(|notice| save(&notice, &name, store.folder())) {
            Ok(saved) => file = Some(saved),
            Err(error) => {
                answer.outcome = AskOutcome::Failed;
                answer.notes.push(format!("The answer was not saved: {error:#}"));
            }
        }
    }
    let (code, heading) = match answer.outcome {
        AskOutcome::Answered => (Exit::Done, ""),
        AskOutcome::Failed => (Exit::Failed, "FAILED\n"),
        AskOutcome::Limit => (Exit::Limit, "STOPPED AT A LIMIT\n"),
        AskOutcome::NeedsInput => (Exit::NeedsInput, "NEEDS YOUR INPUT\n"),
    };
    let file = file.map(|file| file.display().to_string());
    if context.json {
        let evidence: Vec<_> = answer
            .evidence
            .iter()
            .map(|evidence| json!({"link": evidence.link, "quote": evidence.quote}))
            .collect();
        print_json(&json!({
            "outcome": answer.outcome,
            "answer": answer.text,
            "evidence": evidence,
            "notes": answer.notes,
            "file": file,
            "run": answer.run.to_string(),
            "usage": answer.usage,
        }))?;
    } else {
        let saved = file.map(|file| format!("\nSaved as {file}")).unwrap_or_default();
        print(&format!("{heading}{}{saved}", with_sources(&answer)))?;
        remark(&format!("`briefd trace {}` shows the steps.", answer.run));
    }
    Ok(code)
}

/// A quote that the answer already gives word for word is not printed again.
fn with_sources(answer: &Answer) -> String {
    let mut sources: Vec<String> = Vec::new();
    for evidence in &answer.evidence {
        let source = if answer.text.contains(&evidence.quote) {
            format!("- {}", evidence.link)
        } else {
            format!("- “{}” {}", evidence.quote, evidence.link)
        };
        if !sources.contains(&source) {
            sources.push(source);
        }
    }
    let mut parts = vec![answer.text.clone(), sources.join("\n"), answer.notes.join("\n")];
    parts.retain(|part| !part.is_empty());
    let whole = parts.join("\n\n");
    format!("{}\n", text::printable(&whole).trim())
}
