//! `briefd trace`.

use anyhow::Result;
use serde_json::json;

use super::{
    Context,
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

fn indented(text: &str) -> String {
    text.trim_end().lines().map(|line| format!("\n    {line}")).collect()
}

fn listed(passages: &[PassageId]) -> String {
    passages.iter().map(PassageId::to_string).collect::<Vec<_>>().join(" ")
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

fn describe(step: &Step, steps: &[Step], used_model: bool) -> Option<String> {
    Some(match step {
        Step::Read { document, link, title, passages } => {
            let runs: Vec<String> = (shown_of(*document, steps).chunk_by(|a, b| a + 1 == *b))
                .map(|run| {
                    if run.len() == 1 {
                        run[0].to_string()
                    } else {
                        format!("{}-{}", run[0], run[run.len() - 1])
                    }
                })
                .collect();
            let fate = match () {
                () if !used_model => String::new(),
                () if runs.is_empty() => ", not shown to the model".to_owned(),
                () => format!(", shown to the model: {}", runs.join(",")),
            };
            format!("read d{document} ({passages} passages{fate}) {} {link}", text::shortened(title, 60))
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
