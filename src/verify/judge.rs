//! Asks the hosted model, in a request that sees nothing of the writing, whether statements follow.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt::Write,
};

use anyhow::Result;
use chrono_tz::Tz;
use serde::Deserialize;
use serde_json::{Value, json};

use super::evidence;
use crate::{
    clients::llm::{Llm, Prompt, Purpose},
    model::document::{Document, Passage, PassageId},
    text::{
        self, cues,
        language::Language,
        sentences,
        terms::{coverage, term_set},
    },
};

/// Passages of other reports that are shown beside each claim.
const OTHER_PASSAGES: usize = 2;
/// How far into another report such a passage is looked for. News stands at the top.
const PASSAGES_SEARCHED: usize = 30;
/// The share of the cited words that such a passage must hold to be on the same matter.
const LEAST_CLOSENESS: f32 = 0.2;
/// Added for a passage that tells of a change, since it may replace the claim.
const CHANGE_BONUS: f32 = 0.1;
/// In characters. The reason is shown to the owner and the writer.
const LONGEST_REASON: usize = 300;
/// Bounds each list in the answer, so that a small model cannot loop.
const MOST_ANSWERS: usize = 12;

#[derive(Clone, Copy, PartialEq, strum::Display)]
#[strum(serialize_all = "UPPERCASE")]
pub enum StatementKind {
    Claim,
    Headline,
    Opinion,
    Unknown,
}

#[derive(Clone)]
pub struct Statement<'a> {
    pub kind: StatementKind,
    pub text: &'a str,
    pub cites: &'a [Passage<'a>],
    /// What a rule or the local model holds against it.
    pub objection: Option<String>,
}

/// Puts the statements to the judge, with their passages. It also translates those in another language.
///
/// The judge first sees no objection, so that its verdict is its own. A statement that it passes in spite of
/// one goes back to it, and stands only if the judge says why the objection is mistaken.
pub async fn ask(
    llm: &Llm<'_>,
    statements: &[Statement<'_>],
    story: &[Document],
    language: Language,
    zone: Tz,
) -> Result<Judgement> {
    let shown = passages_to_show(statements, story);
    let passages = passage_list(&shown, zone)?;
    let lines: Vec<String> = statements.iter().map(Statement::line).collect();
    let input = [numbered(&lines), passages.clone(), translation_request(statements, language)];
    let instructions = include_str!("judge.txt").into();
    let mut prompt = Prompt { schema: Some(answer_schema()), ..Prompt::new(instructions, input.concat()) };
    let mut judgement: Judgement = llm.ask_for_json(&mut prompt, Purpose::Checking).await?;
    judgement.shown = shown.into_keys().collect();

    let mut disputed = Vec::new();
    for (index, statement) in statements.iter().enumerate() {
        let Some(objection) = &statement.objection else { continue };
        if judgement.on(index).is_ok() {
            disputed.push((index, statement));
        }
        judgement.objections.insert(index, objection.clone());
    }
    if !disputed.is_empty() {
        for index in dismissed_objections(llm, &disputed, &passages).await? {
            judgement.objections.remove(&index);
        }
    }
    Ok(judgement)
}

/// Asks about each objection, and gives the indexes of the statements whose objection the judge finds mistaken.
async fn dismissed_objections(
    llm: &Llm<'_>,
    disputed: &[(usize, &Statement<'_>)],
    passages: &str,
) -> Result<Vec<usize>> {
    let mut with_objections = Vec::new();
    for (_, statement) in disputed {
        let objection = text::one_line(statement.objection.as_deref().unwrap_or_default());
        with_objections.push(format!("{} OBJECTION: {objection}", statement.line()));
    }
    let input = numbered(&with_objections) + passages;
    let instructions = include_str!("objections.txt").into();
    let mut prompt = Prompt { schema: Some(objections_schema()), ..Prompt::new(instructions, input) };
    let answer: Judgement = llm.ask_for_json(&mut prompt, Purpose::Checking).await?;
    let mut dismissed = Vec::new();
    for (place, (index, _)) in disputed.iter().enumerate() {
        if answer.opinion(place).is_some_and(Opinion::dismisses_objection) {
            dismissed.push(*index);
        }
    }
    Ok(dismissed)
}

impl Statement<'_> {
    fn line(&self) -> String {
        if self.kind != StatementKind::Claim {
            return format!("{}: {}", self.kind, self.text);
        }
        let ids: Vec<String> = self.cites.iter().map(|passage| passage.id().to_string()).collect();
        format!("{} (cites {})", self.text, ids.join(", "))
    }
}

#[derive(Deserialize)]
struct Opinion {
    n: usize,
    verdict: String,
    reason: Option<String>,
    against: Option<String>,
    also: Option<String>,
}

impl Opinion {
    fn dismisses_objection(&self) -> bool {
        let has_reason = self.reason.as_deref().is_some_and(|reason| !reason.trim().is_empty());
        self.verdict.eq_ignore_ascii_case("objection_mistaken") && has_reason
    }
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
    /// The objections that stand, by the index of their statement.
    #[serde(skip)]
    objections: BTreeMap<usize, String>,
}

impl Judgement {
    /// Ok with the passage that contradicts the statement, if one does. Silence is no approval.
    pub fn on(&self, index: usize) -> Result<Option<PassageId>, String> {
        if let Some(objection) = self.objections.get(&index) {
            return Err(objection.clone());
        }
        let opinion = self.opinion(index).ok_or("the checker gave no verdict on it")?;
        match (opinion.verdict.to_lowercase().as_str(), self.known(&opinion.against)) {
            ("supported", _) => Ok(None),
            ("contradicted", Some(against)) => Ok(Some(against)),
            _ => {
                let reason = opinion.reason.as_deref().unwrap_or("the passages do not say this");
                Err(text::shortened(&text::one_line(reason), LONGEST_REASON))
            }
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

/// Each cited passage with its title and neighbours, and what other reports say of the same.
fn passages_to_show<'a>(
    statements: &[Statement<'a>],
    story: &'a [Document],
) -> BTreeMap<PassageId, Passage<'a>> {
    let mut shown = Vec::new();
    for statement in statements.iter().filter(|statement| statement.kind == StatementKind::Claim) {
        for cited in statement.cites {
            for number in [0, cited.number.saturating_sub(1), cited.number, cited.number + 1] {
                if number < cited.document.passages.len() {
                    shown.push(Passage { number, ..*cited });
                }
            }
        }
        shown.extend(other_reports(statement, story));
    }
    shown.into_iter().map(|passage| (passage.id(), passage)).collect()
}

/// The passages of the story's other reports that come closest to what the claim cites.
fn other_reports<'a>(statement: &Statement, story: &'a [Document]) -> Vec<Passage<'a>> {
    let cited_words = term_set(&statement.cites.iter().map(Passage::text).collect::<Vec<_>>().join(" "));
    let closeness = |passage: &Passage| {
        let bonus = if cues::change(passage.text()) { CHANGE_BONUS } else { 0.0 };
        coverage(&cited_words, &term_set(passage.text())) + bonus
    };
    let mut found = Vec::new();
    for report in story {
        if report.attribution.forum || statement.cites.iter().any(|cited| cited.document.id == report.id) {
            continue;
        }
        let closest = evidence::passages(report)
            .skip(1)
            .take(PASSAGES_SEARCHED)
            .filter(|passage| sentences::is_statement(passage.text()))
            .map(|passage| (closeness(&passage), passage))
            .max_by(|(a, _), (b, _)| a.total_cmp(b));
        found.extend(closest.filter(|(closeness, _)| *closeness >= LEAST_CLOSENESS));
    }
    found.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    found.into_iter().take(OTHER_PASSAGES).map(|(_, passage)| passage).collect()
}

fn numbered(statements: &[String]) -> String {
    let lines = (1..).zip(statements).map(|(number, line)| format!("{number}. {line}\n"));
    format!("STATEMENTS\n{}", lines.collect::<String>())
}

fn passage_list(shown: &BTreeMap<PassageId, Passage>, zone: Tz) -> Result<String> {
    let mut list = String::from("\nPASSAGES\n");
    let mut last_document = None;
    for (id, passage) in shown {
        if last_document != Some(id.document) {
            writeln!(list, "-- {}", passage.document.byline(zone))?;
            last_document = Some(id.document);
        }
        let note = if id.number == 0 { " (title)" } else { "" };
        writeln!(list, "{id}{note} {}", passage.text())?;
    }
    Ok(list)
}

/// Empty if every cited passage is in the language.
fn translation_request(statements: &[Statement], language: Language) -> String {
    let cited = statements.iter().flat_map(|statement| statement.cites);
    let foreign: BTreeSet<PassageId> =
        cited.filter(|passage| Language::detect(passage.text()) != language).map(Passage::id).collect();
    if foreign.is_empty() {
        return String::new();
    }
    let ids = foreign.iter().map(PassageId::to_string).collect::<Vec<_>>().join(", ");
    format!("\nTranslate these passages faithfully into {}: {ids}\n", language.name())
}

fn answer_schema() -> Value {
    let text = json!({"type": "string"});
    let list = |properties: Value, required: [&str; 2]| {
        let item = json!({"type": "object", "properties": properties, "required": required});
        json!({"type": "array", "maxItems": MOST_ANSWERS, "items": item})
    };
    let verdict = json!({
        "n": {"type": "integer"},
        "verdict": {"enum": ["supported", "unsupported", "contradicted"]},
        "reason": text,
        "against": text,
        "also": text,
    });
    let verdicts = list(verdict, ["n", "verdict"]);
    let translations = list(json!({"passage": text, "text": text}), ["passage", "text"]);
    json!({
        "type": "object",
        "required": ["verdicts"],
        "properties": {"verdicts": verdicts, "translations": translations},
    })
}

fn objections_schema() -> Value {
    let properties = json!({
        "n": {"type": "integer"},
        "reason": {"type": "string"},
        "verdict": {"enum": ["objection_stands", "objection_mistaken"]},
    });
    let item = json!({"type": "object", "properties": properties, "required": ["n", "reason", "verdict"]});
    let verdicts = json!({"type": "array", "maxItems": MOST_ANSWERS, "items": item});
    json!({"type": "object", "required": ["verdicts"], "properties": {"verdicts": verdicts}})
}
