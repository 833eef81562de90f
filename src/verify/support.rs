//! Whether a claim follows from its evidence: by the rules first, and then by fitted weights.

use anyhow::Result;

use super::{case::Case, rules, signals::Reading};
use crate::{
    clients::local_models::{Entailment, Models},
    fitted::{Fitted, Signal},
    text::{cues, language::Language},
};

static SUPPORT: Fitted = Fitted::named("support");

/// A claim passes from this chance. It is above a half, as a refusal costs a rewrite and an invention costs trust.
const LEAST_CHANCE: f32 = 0.6;
/// Words alone can hardly tell a rewording from an invention, so they must be surer.
const LEAST_CHANCE_BY_WORDS: f32 = 0.65;
/// Below this chance, a hosted judge that passed the claim is asked again. It is the stronger of the two.
const DOUBTFUL_CHANCE: f32 = 0.2;
/// A signal that takes less than this from the log-odds is not given as the reason for a refusal.
const NOTICEABLE: f32 = 0.3;
/// The share of a title's words that a text must hold to bear it out.
const TITLE_WORDS: f32 = 0.8;

pub struct Finding {
    pub supported: bool,
    pub reason: String,
    /// None where the rules settled it.
    pub weighed: Option<Weighed>,
}

impl Finding {
    fn refusal(self) -> Option<String> {
        (!self.supported).then_some(self.reason)
    }
}

pub struct Weighed {
    pub signals: Vec<Signal>,
    pub chance: f32,
}

/// Gives one finding for each case.
pub fn judge(cases: &[Case], models: &Models) -> Result<Vec<Finding>> {
    judge_by(&cases.iter().collect::<Vec<_>>(), |questions| models.entail(questions))
}

/// As [`judge`], with `entail` in the place of the entailment model.
pub fn judge_by(
    cases: &[&Case],
    entail: impl FnOnce(&[(&str, &str)]) -> Result<Option<Vec<Entailment>>>,
) -> Result<Vec<Finding>> {
    let mut findings: Vec<Option<Finding>> = cases.iter().map(|case| settled_by_rules(case)).collect();
    let open: Vec<usize> = (0..cases.len()).filter(|&place| findings[place].is_none()).collect();
    let readings: Vec<Reading> = open.iter().map(|&place| Reading::new(cases[place])).collect();
    let questions: Vec<(&str, &str)> = readings.iter().flat_map(Reading::questions).collect();
    let mut opinions = entail(&questions)?.into_iter().flatten();
    for (place, reading) in open.into_iter().zip(&readings) {
        let own: Vec<Entailment> = opinions.by_ref().take(reading.questions().len()).collect();
        findings[place] = Some(weigh(reading, &own));
    }
    Ok(findings.into_iter().flatten().collect())
}

/// What to put to a hosted judge that passes these claims: a rule's objection, or a strong doubt.
pub fn objections(cases: &[&Case], models: &Models) -> Result<Vec<Option<String>>> {
    if !models.can_entail() {
        let by_words = |case: &&Case| settled_by_rules(case).map_or_else(|| strays(case), Finding::refusal);
        return Ok(cases.iter().map(by_words).collect());
    }
    let findings = judge_by(cases, |questions| models.entail(questions))?;
    let is_doubtful =
        |finding: &Finding| finding.weighed.as_ref().is_none_or(|weighed| weighed.chance < DOUBTFUL_CHANCE);
    Ok(findings
        .into_iter()
        .map(|finding| if is_doubtful(&finding) { finding.refusal() } else { None })
        .collect())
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

fn settled_by_rules(case: &Case) -> Option<Finding> {
    if case.is_verbatim() {
        return Some(Finding {
            supported: true,
            reason: "it is the source's own sentence".into(),
            weighed: None,
        });
    }
    rules::objection(case).map(|reason| Finding { supported: false, reason, weighed: None })
}

fn weigh(reading: &Reading, opinions: &[Entailment]) -> Finding {
    let has_model = !opinions.is_empty();
    if !has_model && reading.overlap.is_none() {
        let reason = "a translation cannot be checked without the local models; run `briefd models fetch`";
        return Finding { supported: false, reason: reason.into(), weighed: None };
    }
    let signals = reading.signals(opinions);
    let chance = SUPPORT.chance(&signals, has_model);
    let supported = chance >= if has_model { LEAST_CHANCE } else { LEAST_CHANCE_BY_WORDS };
    let reason = if supported {
        "it follows from the passages".into()
    } else {
        reason_to_refuse(reading, &signals, has_model)
    };
    Finding { supported, reason, weighed: Some(Weighed { signals, chance }) }
}

/// Says what counts most against the claim, so that its writer knows what to mend.
fn reason_to_refuse(reading: &Reading, signals: &[Signal], has_model: bool) -> String {
    let mut faults: Vec<Signal> =
        SUPPORT.parts(signals, has_model).filter(|(_, part)| *part < -NOTICEABLE).collect();
    faults.sort_by(|(_, a), (_, b)| a.total_cmp(b));
    let explained = faults.into_iter().find_map(|(signal, _)| reading.explain(signal));
    explained.unwrap_or_else(|| "the passages do not say this".into())
}
