//! Has a model write example headlines for interests that the catalogue does not hold.

use anyhow::{Result, bail};
use serde::Deserialize;
use serde_json::json;

use crate::{
    clients::llm::{Fault, Llm, Prompt, Purpose},
    config::Interest,
    text,
};

/// Bound what is kept for one interest: how many headlines, and how many characters of each.
const MOST_EXAMPLES: usize = 16;
const LONGEST_EXAMPLE: usize = 200;

/// The model's answer.
#[derive(Deserialize)]
struct ExampleLists {
    examples: Vec<Vec<String>>,
}

/// One list of headlines for each interest.
pub async fn write(interests: &[&Interest], llm: &Llm<'_>) -> Result<Vec<Vec<String>>> {
    let listed: Vec<String> =
        (1..).zip(interests).map(|(number, interest)| format!("{number}. {interest}")).collect();
    let lists = json!({"type": "array", "items": {"type": "array", "items": {"type": "string"}}});
    let mut prompt = Prompt {
        schema: Some(json!({"type": "object", "required": ["examples"], "properties": {"examples": lists}})),
        ..Prompt::new(include_str!("prompts/examples.txt").into(), listed.join("\n"))
    };
    let answer: ExampleLists = llm.ask_for_json(&mut prompt, Purpose::Editing).await?;
    let examples: Vec<Vec<String>> = answer.examples.iter().map(|headlines| tidied(headlines)).collect();
    if examples.len() != interests.len() || examples.iter().any(Vec::is_empty) {
        bail!(Fault::Unusable("the model did not give one list of headlines for each interest".into()));
    }
    Ok(examples)
}

fn tidied(headlines: &[String]) -> Vec<String> {
    headlines
        .iter()
        .map(|headline| text::shortened(&text::one_line(headline), LONGEST_EXAMPLE))
        .filter(|line| !line.is_empty())
        .take(MOST_EXAMPLES)
        .collect()
}
