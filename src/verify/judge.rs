//! Asks the hosted model, in a request that sees nothing of the writing, whether statements follow.

use std::{collections::BTreeMap, fmt::Write};

use anyhow::Result;
use serde::Deserialize;
use serde_json::json;

use super::evidence;
use crate::{
    clients::llm::{Llm, Prompt, Purpose},
    model::document::{Document, Passage, PassageId},
    text::{
        self,
        language::Language,
        sentences,
        terms::{coverage, term_set},
    },
};

/// Passages of other reports that are shown beside each claim.
const OTHER_PASSAGES: usize = 2;

pub struct Statement<'a> {
    /// "HEADLINE", "OPINION", "UNKNOWN", or empty for a claim.
    pub kind: &'static str,
    pub text: &'a str,
    pub cites: &'a [Passage<'a>],
}

#[derive(Deserialize)]
pub struct Opinion {
    n: usize,
    verdict: String,
    pub reason: Option<String>,
    against: Option<String>,
    also: Option<String>,
}

#[derive(Deserialize)]
struct Translation {
    passage: String,
    text: String,
}

#[derive(Default, Deserialize)]
pub struct Judgement {
    verdicts: Vec<Opinion>,
    #[serde(default)]
    translations: Vec<Translation>,
    #[serde(skip)]
    shown: Vec<PassageId>,
}

impl Judgement {
    /// Ok with the passage that contradicts the statement, if one does. Silence is no approval.
    pub fn on(&self, index: usize) -> Result<Option<PassageId>, String> {
        let opinion = self.opinion(index).ok_or("the checker gave no verdict on it")?;
        match (opinion.verdict.to_lowercase().as_str(), self.known(&opinion.against)) {
            ("supported", _) => Ok(None),
            ("contradicted", Some(against)) => Ok(Some(against)),
            _ => Err(text::shortened(
                &text::one_line(opinion.reason.as_deref().unwrap_or("the passages do not say this")),
                300,
            )),
        }
    }

    /// A passage that the checker found to say the same.
    pub fn also(&self, index: usize) -> Option<PassageId> {
        self.known(&self.opinion(index)?.also)
    }

    pub fn translation(&self, passage: PassageId) -> Option<String> {
        self.translations
            .iter()
            .find(|known| known.passage.parse() == Ok(passage))
            .map(|known| text::one_line(&known.text))
    }

    fn opinion(&self, index: usize) -> Option<&Opinion> {
        self.verdicts.iter().find(|opinion| opinion.n == index + 1)
    }

    fn known(&self, id: &Option<String>) -> Option<PassageId> {
        id.as_ref()?.parse().ok().filter(|id| self.shown.contains(id))
    }
}

/// The passages of the story's other reports that come closest to what the claim cites.
fn other_reports<'a>(statement: &Statement, story: &'a [Document]) -> Vec<Passage<'a>> {
    let own = term_set(&statement.cites.iter().map(Passage::text).collect::<Vec<_>>().join(" "));
    let others = story.iter().filter(|other| {
        !other.attribution.forum && statement.cites.iter().all(|cited| cited.document.id != other.id)
    });
    let closest = |document: &'a Document| {
        let body = evidence::passages(document)
            .skip(1)
            .take(30)
            .filter(|passage| sentences::is_statement(passage.text()));
        let closeness = |passage: &Passage| {
            coverage(&own, &term_set(passage.text()))
                + if crate::text::cues::change(passage.text()) { 0.1 } else { 0.0 }
        };
        body.map(|passage| (closeness(&passage), passage)).max_by(|a, b| a.0.total_cmp(&b.0))
    };
    let mut found: Vec<(f32, Passage)> =
        others.filter_map(closest).filter(|(share, _)| *share >= 0.2).collect();
    found.sort_by(|a, b| b.0.total_cmp(&a.0));
    found.into_iter().take(OTHER_PASSAGES).map(|(_, passage)| passage).collect()
}

pub async fn ask(
    llm: &Llm<'_>,
    statements: &[Statement<'_>],
    story: &[Document],
    language: Language,
    zone: chrono_tz::Tz,
) -> Result<Judgement> {
    let mut shown = BTreeMap::new();
    let mut foreign = Vec::new();
    let mut input = String::from("STATEMENTS\n");
    for (number, statement) in (1..).zip(statements) {
        if !statement.kind.is_empty() {
            writeln!(input, "{number}. {}: {}", statement.kind, statement.text)?;
            continue;
        }
        let ids: Vec<String> = statement.cites.iter().map(|passage| passage.id().to_string()).collect();
        writeln!(input, "{number}. {} (cites {})", statement.text, ids.join(", "))?;
        foreign.extend(
            statement
                .cites
                .iter()
                .filter(|passage| Language::detect(passage.text()) != language)
                .map(Passage::id),
        );
        let context = statement.cites.iter().flat_map(|passage| {
            let around = [0, passage.number.saturating_sub(1), passage.number, passage.number + 1];
            around
                .into_iter()
                .filter(|&number| number < passage.document.passages.len())
                .map(|number| Passage { number, ..*passage })
        });
        shown.extend(context.chain(other_reports(statement, story)).map(|passage| (passage.id(), passage)));
    }
    input += "\nPASSAGES\n";
    let mut last = None;
    for (id, passage) in &shown {
        if last.replace(id.document) != Some(id.document) {
            writeln!(input, "-- {}", passage.document.byline(zone))?;
        }
        writeln!(input, "{id}{} {}", if id.number == 0 { " (title)" } else { "" }, passage.text())?;
    }
    foreign.sort();
    foreign.dedup();
    if !foreign.is_empty() {
        let ids = foreign.iter().map(PassageId::to_string).collect::<Vec<_>>().join(", ");
        writeln!(input, "\nTranslate these passages faithfully into {}: {ids}", language.name())?;
    }
    let text = json!({"type": "string"});
    let list = |properties, required: [&str; 2]| json!({"type": "array", "maxItems": 12, "items": {"type": "object", "properties": properties, "required": required}});
    let verdict = json!({"n": {"type": "integer"}, "verdict": {"enum": ["supported", "unsupported", "contradicted"]}, "reason": text, "against": text, "also": text});
    let schema = json!({"type": "object", "required": ["verdicts"], "properties": {
        "verdicts": list(verdict, ["n", "verdict"]), "translations": list(json!({"passage": text, "text": text}), ["passage", "text"]),
    }});
    let mut prompt = Prompt { schema: Some(schema), ..Prompt::new(include_str!("judge.txt").into(), input) };
    let judgement: Judgement = llm.ask_for_json(&mut prompt, Purpose::Checking).await?;
    Ok(Judgement { shown: shown.into_keys().collect(), ..judgement })
}
