//! Gives a supported claim its status: who says it, who else does, and who says otherwise.

use anyhow::Result;
use chrono_tz::Tz;

use super::{case::Case, conflict, evidence, rules};
use crate::{
    clients::local_models::Models,
    model::{
        document::{Document, Passage},
        draft::{Caveat, Claim, Evidence, Role, Status},
    },
    text::{
        self, cues, pattern, sentences,
        terms::{self, coverage, term_set},
    },
};

/// A primary source speaks for its own party, and not for others.
fn speaks_of_itself(passage: &Passage, claim: &str) -> bool {
    let (attribution, sentence) = (&passage.document.attribution, passage.text());
    if pattern!(r"(?i)rival|competitor|竞争对手|友商|竞品").is_match(sentence) || cues::rumour(sentence)
    {
        return false;
    }
    let subject = pattern!(r"^[A-Z][\w-]+").find(claim).map(|word| word.as_str().to_lowercase());
    let is_actor =
        pattern!(r"^(?:[A-Z][\w-]+ ){1,3}(?:is|has|was|will|said|says|plans|announced) ").is_match(claim);
    let own = text::letters(&format!(
        "{} {} {}",
        attribution.speaks_for.join(" "),
        attribution.publisher,
        passage.document.title()
    ));
    subject.is_none_or(|subject| {
        !is_actor || terms::is_common_word(&subject) || own.contains(&text::letters(&subject))
    })
}

fn boasts(claim: &str) -> bool {
    cues::superlative(claim) || cues::praise(claim)
}

fn is_own_word(case: &Case) -> bool {
    let (own, other): (Vec<Passage>, Vec<Passage>) =
        case.passages.iter().partition(|passage| passage.document.attribution.primary);
    // A second citation takes nothing away, as long as the party's own words carry the claim.
    let is_enough = || {
        rules::objection(&Case::new(case.claim, &own, &[])).is_none()
            && case.passages[0].document.attribution.primary
    };
    !boasts(case.claim)
        && own.iter().all(|passage| speaks_of_itself(passage, case.claim))
        && (other.is_empty() || is_enough())
}

/// The passages of other, independent publishers that come closest to the claim.
fn candidates<'a>(case: &Case<'a>, story: &'a [Document]) -> Vec<(f32, Case<'a>)> {
    let claimed = term_set(case.claim);
    let is_independent =
        |document: &&Document| document.attribution.can_second(&case.passages[0].document.attribution);
    let closest = |document: &'a Document| {
        let body = evidence::passages(document)
            .skip(1)
            .take(40)
            .filter(|passage| sentences::is_statement(passage.text()));
        let shares = body.map(|passage| (coverage(&claimed, &term_set(passage.text())), passage));
        let (share, passage) = shares.max_by(|a, b| a.0.total_cmp(&b.0))?;
        let other = Case {
            claim: case.claim,
            passages: vec![passage],
            context: format!("{} {}", document.title(), passage.text()),
        };
        let enough = if other.is_translated() { 0.25 } else { 0.4 };
        (share >= enough && !cues::rumour(passage.text()) && rules::objection(&other).is_none())
            .then_some((share, other))
    };
    let mut candidates: Vec<_> = story.iter().filter(is_independent).filter_map(closest).collect();
    candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
    candidates.truncate(2);
    candidates
}

/// Whether `other` may count as a second witness, if it says the same.
pub fn could_second(case: &Case, other: Passage) -> bool {
    let (attribution, cited) = (&other.document.attribution, &case.passages[0].document.attribution);
    let alone = Case::new(case.claim, &[other], &[]);
    attribution.can_second(cited)
        && other.number > 0
        && !cues::rumour(other.text())
        && rules::objection(&alone).is_none()
}

/// For each case, a passage in which another publisher says the same.
pub fn second_witnesses<'a>(
    cases: &[&Case<'a>],
    story: &'a [Document],
    models: &Models,
) -> Result<Vec<Option<Passage<'a>>>> {
    let needs_one = |case: &Case| !is_own_word(case) && !cues::rumour(case.claim);
    let found: Vec<Vec<_>> =
        cases.iter().map(|case| if needs_one(case) { candidates(case, story) } else { Vec::new() }).collect();
    let pairs: Vec<(&str, &str)> =
        found.iter().flatten().map(|(_, other)| (other.context.as_str(), other.claim)).collect();
    let mut opinions = models.entail(&pairs)?.into_iter().flatten();
    let mut agrees = |(share, other): &&(f32, Case)| match opinions.next() {
        Some(opinion) => opinion.follows >= 0.8,
        None => *share >= 0.8 && cues::negation(other.claim) == cues::negation(other.passages[0].text()),
    };
    let mut agreeing = |candidates: &Vec<(f32, Case<'a>)>| {
        candidates.iter().filter(&mut agrees).map(|(_, other)| other.passages[0]).collect::<Vec<_>>()
    };
    Ok(found.iter().map(|candidates| agreeing(candidates).first().copied()).collect())
}

/// The case with a tool's passage first, if the publishers that it also cites do not say all of it themselves.
fn resting_on_tool<'a>(case: &Case<'a>) -> Option<Case<'a>> {
    let (tools, others): (Vec<Passage>, Vec<Passage>) =
        case.passages.iter().partition(|passage| passage.document.attribution.tool);
    let is_carried = || {
        let said = term_set(&others.iter().map(Passage::text).collect::<Vec<_>>().join(" "));
        term_set(case.claim).is_subset(&said)
            && rules::objection(&Case::new(case.claim, &others, &[])).is_none()
    };
    (!tools.is_empty() && !is_carried()).then(|| Case {
        claim: case.claim,
        passages: [tools, others].concat(),
        context: case.context.clone(),
    })
}

pub fn claim(case: &Case, role: Role, second: Option<Passage>, story: &[Document], zone: Tz) -> Claim {
    let of_tool = resting_on_tool(case);
    let (case, second) = of_tool.as_ref().map_or((case, second), |case| (case, None));
    let source = case.passages[0].document;
    let mut evidence: Vec<Evidence> = case.passages.iter().copied().map(Evidence::from).collect();
    let from_party = source.attribution.primary;
    let (status, caveat) = if let Some((status, other)) = conflict::against(case.claim, source, story, zone) {
        evidence.push(Evidence { against: true, ..other.into() });
        (status, None)
    } else if is_own_word(case) {
        (Status::Confirmed, None)
    } else if from_party && (boasts(case.claim) || second.is_none()) {
        (Status::Reported, Some(Caveat::PartySays))
    } else if cues::rumour(case.claim) || cues::rumour(case.passages[0].text()) || source.attribution.forum {
        (Status::Reported, Some(Caveat::Hearsay))
    } else if let Some(second) = second.filter(|second| {
        !boasts(case.claim)
            && (!second.document.attribution.primary || speaks_of_itself(second, second.text()))
    }) {
        evidence.extend(case.passages.iter().all(|cited| cited.id() != second.id()).then(|| second.into()));
        (Status::Confirmed, None)
    } else {
        (Status::Reported, Some(Caveat::OneSource))
    };
    Claim { text: text::one_line(case.claim), status, caveat, role, evidence, by_owner: false }
}
