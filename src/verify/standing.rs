//! Gives a supported claim its status: who says it, who else does, and who says otherwise.

use anyhow::Result;
use chrono_tz::Tz;

use super::{
    agreement::{self, Agreement},
    case::Case,
    conflict, rules,
};
use crate::{
    clients::local_models::Models,
    model::{
        document::{Document, Passage},
        draft::{Caveat, Claim, Evidence, Role, Status},
    },
    text::{
        self, credits, cues, pattern,
        terms::{self, term_set},
    },
};

/// A primary source speaks for its own party, and not for others.
fn speaks_of_itself(passage: &Passage, claim: &str) -> bool {
    let (attribution, sentence) = (&passage.document.attribution, passage.text());
    if pattern!(r"(?i)rival|competitor|竞争对手|友商|竞品").is_match(sentence) || cues::rumour(sentence)
    {
        return false;
    }
    // The owner's own notices speak of rooms and lunches, which are no other parties.
    if passage.document.link.starts_with("file:") {
        return true;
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
    // Before a figure, 超过 is "more than", and not "surpasses".
    let claim = pattern!(r"超过\s?[0-9]").replace_all(claim, "");
    cues::superlative(&claim) || cues::praise(&claim)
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

/// The claim, or the passage that it rests on, is only hearsay.
fn is_hearsay(case: &Case) -> bool {
    cues::rumour(case.claim)
        || cues::rumour(case.passages[0].text())
        || case.passages[0].document.attribution.forum
}

/// Whether `other` may count as a second witness, if it says the same.
pub fn could_second(case: &Case, other: Passage) -> bool {
    let cited = case.passages[0];
    let attribution = &other.document.attribution;
    let alone = Case::new(case.claim, &[other], &[]);
    attribution.can_second(&cited.document.attribution)
        && (attribution.primary || !cited.document.attribution.second_hand)
        && (attribution.primary || !agreement::shares_wording(cited.text(), other.text()))
        && other.number > 0
        && !cues::rumour(other.text())
        && rules::objection(&alone).is_none()
}

/// For each case, a passage in which an independent publisher says the same.
pub fn second_witnesses<'a>(
    cases: &[&Case<'a>],
    story: &'a [Document],
    models: &Models,
) -> Result<Vec<Option<Passage<'a>>>> {
    let witnesses = |case: &Case| {
        let is_settled =
            is_own_word(case) || is_hearsay(case) || boasts(case.claim) || credits::hedges_itself(case.claim);
        let cited = &case.passages[0].document.attribution;
        story.iter().filter(|report| !is_settled && report.attribution.can_second(cited)).collect()
    };
    let agreements = agreement::agreeing(cases, witnesses, models)?;
    Ok(cases.iter().zip(&agreements).map(|(case, agreements)| deciding_passage(case, agreements)).collect())
}

/// The passage that makes the witnesses two. A second-hand report may be retelling the very one that
/// agrees with it, so it needs the party itself or two others.
fn deciding_passage<'a>(case: &Case, agreements: &[Agreement<'a>]) -> Option<Passage<'a>> {
    let decides = |agreement: &&Agreement| {
        let attribution = &agreement.report().attribution;
        if attribution.primary {
            return speaks_of_itself(&agreement.passages[0], agreement.passages[0].text());
        }
        !case.passages[0].document.attribution.second_hand
            || agreements.iter().any(|other| other.report().attribution.can_second(attribution))
    };
    agreements.iter().find(decides).map(|agreement| agreement.passages[0])
}

/// The passages to quote from a second witness: `second`, and any that carries the rest of the claim.
fn seconding_passages<'a>(case: &Case, second: Passage<'a>) -> Vec<Passage<'a>> {
    let agreement = Agreement::find(case.claim, second.document);
    let mut passages = match agreement {
        Some(agreement) if agreement.passages[0].id() == second.id() => agreement.passages,
        _ => vec![second],
    };
    passages.retain(|passage| case.passages.iter().all(|cited| cited.id() != passage.id()));
    passages.sort_by_key(Passage::id);
    passages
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
    } else if is_hearsay(case) {
        (Status::Reported, Some(Caveat::Hearsay))
    } else if let Some(second) = second.filter(|second| {
        !boasts(case.claim)
            && (!second.document.attribution.primary || speaks_of_itself(second, second.text()))
    }) {
        evidence.extend(seconding_passages(case, second).into_iter().map(Evidence::from));
        (Status::Confirmed, None)
    } else {
        (Status::Reported, Some(Caveat::OneSource))
    };
    Claim { text: text::one_line(case.claim), status, caveat, role, evidence, by_owner: false }
}
