//! `briefd trace`.

use anyhow::Result;
use serde_json::json;

use super::{
    context::Context,
    output::{print, print_json},
};
use crate::{
    error::BadInput,
    model::{
        document::PassageId,
        ids::{DocumentId, RunId},
        trace::Step,
    },
    text,
};

/// A document's title is cut to this width.
const TITLE_WIDTH: usize = 60;

pub fn trace(run: RunId, context: &Context) -> Result<()> {
    let missing = || BadInput(format!("there is no run {run}; a draft names its run under \"This run\""));
    let (outcome, steps) = context.store()?.steps(run)?.ok_or_else(missing)?;
    if context.json {
        return print_json(&json!({"run": run.to_string(), "outcome": outcome, "steps": steps}));
    }
    let used_model = steps.iter().any(|step| matches!(step, Step::Request { .. }));
    let lines: Vec<String> = steps.iter().filter_map(|step| describe(step, &steps, used_model)).collect();
    let hint = "An item that is not listed was never read as evidence; `briefd why URL` says why.";
    print(&text::printable(&format!("Run {run}: {outcome}. {hint}\n{}", lines.join("\n"))))
}

fn describe(step: &Step, steps: &[Step], used_model: bool) -> Option<String> {
    Some(match step {
        Step::Read { document, link, title, passages } => {
            let numbers = shown_of(*document, steps);
            let shown = if !used_model {
                String::new()
            } else if numbers.is_empty() {
                ", not shown to the model".to_owned()
            } else {
                format!(", shown to the model: {}", as_ranges(&numbers))
            };
            let title = text::shortened(title, TITLE_WIDTH);
            format!("read d{document} ({passages} passages{shown}) {title} {link}")
        }
        Step::Unread { place, problem } => format!("never read: {place}: {problem}"),
        Step::Request { purpose, tokens, input } => {
            format!("\nrequest for {purpose}, about {tokens} tokens{}", indented(input))
        }
        Step::Reply { text, calls, input_tokens, output_tokens } => {
            format!(
                "reply, {input_tokens} tokens in and {output_tokens} out{}{}",
                indented(text),
                indented(&calls.join("\n"))
            )
        }
        Step::Shown { .. } => return None,
        Step::Tool { call, failed, result } => {
            format!("tool {}{call}{}", if *failed { "FAILED " } else { "" }, indented(result))
        }
        Step::Check { claim, passages, kept, reason } => {
            format!(
                "check {}: {claim} [{}]{}",
                if *kept { "kept" } else { "REFUSED" },
                listed(passages),
                indented(reason)
            )
        }
        Step::Note { text } => format!("note: {text}"),
    })
}

/// The numbers of the document's body passages that reached the writing model.
fn shown_of(document: DocumentId, steps: &[Step]) -> Vec<usize> {
    let shown = steps.iter().flat_map(|step| match step {
        Step::Shown { passages } => passages.as_slice(),
        _ => &[],
    });
    let mut numbers: Vec<usize> =
        shown.filter(|id| id.document == document && id.number > 0).map(|id| id.number).collect();
    numbers.sort_unstable();
    numbers
}

fn listed(passages: &[PassageId]) -> String {
    passages.iter().map(PassageId::to_string).collect::<Vec<_>>().join(" ")
}

fn indented(text: &str) -> String {
    text.trim_end().lines().map(|line| format!("\n    {line}")).collect()
}

/// Writes sorted numbers such as 1, 2, 3 and 7 as "1-3,7".
fn as_ranges(numbers: &[usize]) -> String {
    let mut ranges = Vec::new();
    for run in numbers.chunk_by(|a, b| a + 1 == *b) {
        ranges.push(match run {
            [first, .., last] => format!("{first}-{last}"),
            _ => run[0].to_string(),
        });
    }
    ranges.join(",")
}
