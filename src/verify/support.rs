//! Whether a claim follows from its evidence: by rules, by shared words and by the entailment model.

use anyhow::Result;

use super::{case::Case, rules};
use crate::{
    clients::local_models::{Entailment, Models},
    text::{
        self, cues,
        language::Language,
        terms::{coverage, term_set},
    },
};

/// In [`text::weight`].
const LONG_CLAIM: usize = 110;
/// The share of a title's words that a text must hold to bear it out.
const TITLE_WORDS: f32 = 0.8;
/// The local model objects to a hosted judge's claims only beyond these chances, as it is the weaker of the two.
const SURELY_CONTRADICTED: f32 = 0.97;
const SURELY_NOT_STATED: f32 = 0.05;

pub struct Finding {
    pub supported: bool,
    pub reason: String,
}

/// Gives one finding for each case.
pub fn judge(cases: &[Case], models: &Models) -> Result<Vec<Finding>> {
    let settled: Vec<Option<Finding>> = cases.iter().map(settled_by_rules).collect();
    let mut pairs = Vec::new();
    for (case, finding) in cases.iter().zip(&settled) {
        if finding.is_none() {
            pairs.push((case.context.as_str(), case.claim));
        }
    }
    let mut opinions = models.entail(&pairs)?.into_iter().flatten();
    let findings = cases.iter().zip(settled);
    Ok(findings.map(|(case, finding)| finding.unwrap_or_else(|| weighed(case, opinions.next()))).collect())
}

/// Whether another report's title says no more than this text does. It goes by words and rules, as titles
/// are too clipped for the entailment model.
pub fn bears_out_title(case: &Case) -> bool {
    case.shared_words() >= TITLE_WORDS && !cues::negation(case.claim) && rules::objection(case).is_none()
}

/// Objects if too few of the claim's words are in the source for it to be a rewording.
pub fn strays(case: &Case) -> Option<String> {
    let least = Language::detect(case.claim).pick(0.35, 0.2);
    if case.is_translated() || case.shared_words() >= least {
        return None;
    }
    Some("little of it is in the cited sources".into())
}

/// The local second opinion on claims that a hosted model will judge. It objects only when it is sure.
pub fn doubts(cases: &[&Case], models: &Models) -> Result<Vec<Option<String>>> {
    let pairs: Vec<(&str, &str)> = cases.iter().map(|case| (case.context.as_str(), case.claim)).collect();
    let mut opinions = models.entail(&pairs)?.into_iter().flatten();
    Ok(cases.iter().map(|case| doubt(case, opinions.next())).collect())
}

fn doubt(case: &Case, opinion: Option<Entailment>) -> Option<String> {
    let least = if case.is_translated() { 0.25 } else { 0.5 };
    let is_close = coverage(&term_set(case.claim), &term_set(&case.context)) >= least;
    match opinion.filter(|_| !case.is_verbatim()) {
        Some(opinion) if opinion.contradicts >= SURELY_CONTRADICTED => {
            Some("a second model finds that the passages say otherwise; stay closer to them".into())
        }
        Some(opinion) if opinion.follows < SURELY_NOT_STATED && !is_close => {
            Some("a second model does not find it in the passages; stay closer to them".into())
        }
        _ => strays(case),
    }
}

fn settled_by_rules(case: &Case) -> Option<Finding> {
    if case.is_verbatim() {
        return Some(Finding { supported: true, reason: "it is the source's own sentence".into() });
    }
    rules::objection(case).map(|reason| Finding { supported: false, reason })
}

fn weighed(case: &Case, opinion: Option<Entailment>) -> Finding {
    let shared = case.shared_words();
    let Some(Entailment { follows, contradicts }) = opinion else {
        let supported = !case.is_translated() && shared >= Language::detect(case.claim).pick(0.8, 0.56);
        return Finding { supported, reason: format!("the source has {:.0}% of its words", shared * 100.0) };
    };
    // The model is sure of too much in Chinese, and loses track of a long claim that joins several sentences.
    let is_foreign = shared < 0.25
        && Language::detect(case.claim) == Language::Zh
        && text::weight(case.claim) >= LONG_CLAIM
        && !case.is_translated();
    let restates = text::weight(case.claim) >= LONG_CLAIM && shared >= 0.7 && contradicts < 0.5;
    let supported = (follows >= 0.5 && !is_foreign) || restates;
    let verdict = match (supported, contradicts > 0.5) {
        (true, _) => "it follows from the passages",
        (_, true) => "the passages say otherwise",
        _ => "the passages do not say this",
    };
    Finding {
        supported,
        reason: format!(
            "{verdict} (follows {follows:.3}, contradicts {contradicts:.3}, shared words {shared:.2})"
        ),
    }
}
