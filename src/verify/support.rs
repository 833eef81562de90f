//! Whether a claim follows from its evidence: by rules, by shared words and by the entailment model.

use anyhow::Result;

use super::{evidence, rules};
use crate::{
    clients::local_models::{Entailment, Models},
    model::document::{Document, Passage},
    text::{
        self, cues,
        language::Language,
        quantity::quantities,
        sentences,
        terms::{coverage, term_set},
    },
};

/// In [`text::weight`].
const LONG_CLAIM: usize = 110;

pub struct Case<'a> {
    pub claim: &'a str,
    pub passages: Vec<Passage<'a>>,
    /// The passages with the sentences around them.
    pub context: String,
}

impl<'a> Case<'a> {
    /// A citation that falls short is mended from `pool`.
    pub fn new(claim: &'a str, cited: &[Passage<'a>], pool: &[Passage<'a>]) -> Self {
        let passages = evidence::completed(claim, cited, pool);
        Self { claim, context: evidence::in_context(&passages), passages }
    }

    /// A citation is left as it is if it holds the claim's figures and names.
    pub fn mended(claim: &'a str, cited: &[Passage<'a>], pool: &[Passage<'a>]) -> Self {
        let case = Self::new(claim, cited, &[]);
        let quoted = case
            .passages
            .iter()
            .filter(|passage| passage.number > 0)
            .map(Passage::text)
            .collect::<Vec<_>>()
            .join(" ");
        let known = quantities(&quoted);
        let has_figures = quantities(claim)
            .iter()
            .all(|figure| !figure.is_amount() || known.iter().any(|known| figure.follows_from(known)));
        if has_figures && !quoted.is_empty() && rules::new_fact(&case, "").is_none() {
            case
        } else {
            Self::new(claim, cited, pool)
        }
    }

    /// For a claim that cites a document but no passage of it.
    pub fn in_document(claim: &'a str, document: &'a Document) -> Self {
        Self::new(claim, &[], &evidence::passages(document).collect::<Vec<_>>())
    }

    /// A whole sentence of a body. A part of one could leave out its "not".
    pub fn is_verbatim(&self) -> bool {
        self.passages
            .iter()
            .any(|passage| passage.number > 0 && sentences::tidied(passage.text()) == self.claim)
    }

    /// Everything that the cited documents say.
    pub fn whole_text(&self) -> String {
        let mut documents: Vec<&Document> = self.passages.iter().map(|passage| passage.document).collect();
        documents.sort_by_key(|document| document.id);
        documents.dedup_by_key(|document| document.id);
        documents
            .iter()
            .map(|document| format!("{}\n{}\n", document.attribution.publisher, document.passages.join("\n")))
            .collect()
    }

    pub fn is_translated(&self) -> bool {
        Language::detect(self.claim) != Language::detect(&self.context)
    }
}

pub struct Finding {
    pub supported: bool,
    pub reason: String,
}

pub fn judge(cases: &[Case], models: &Models) -> Result<Vec<Finding>> {
    let settled = |case: &Case| match case.is_verbatim() {
        true => Some(Finding { supported: true, reason: "it is the source's own sentence".into() }),
        false => rules::objection(case).map(|reason| Finding { supported: false, reason }),
    };
    let findings: Vec<Option<Finding>> = cases.iter().map(settled).collect();
    let open = cases.iter().zip(&findings).filter(|(_, finding)| finding.is_none());
    let pairs: Vec<(&str, &str)> = open.map(|(case, _)| (case.context.as_str(), case.claim)).collect();
    let mut opinions = models.entail(&pairs)?.into_iter().flatten();
    Ok(cases
        .iter()
        .zip(findings)
        .map(|(case, finding)| finding.unwrap_or_else(|| weighed(case, opinions.next())))
        .collect())
}

/// Whether another report's title says no more than this text does. It goes by words and rules, as titles
/// are too clipped for the entailment model.
pub fn bears_out_title(case: &Case) -> bool {
    coverage(&term_set(case.claim), &term_set(&case.whole_text())) >= 0.8
        && !cues::negation(case.claim)
        && rules::objection(case).is_none()
}

/// Too few of its words are in the source for it to be a rewording.
pub fn strays(case: &Case) -> Option<String> {
    let shared = coverage(&term_set(case.claim), &term_set(&case.whole_text()));
    (!case.is_translated() && shared < Language::detect(case.claim).pick(0.35, 0.2))
        .then(|| "little of it is in the cited sources".into())
}

/// The local second opinion on claims that a hosted model will judge. It objects only when it is sure.
pub fn doubts(cases: &[&Case], models: &Models) -> Result<Vec<Option<String>>> {
    let pairs: Vec<(&str, &str)> = cases.iter().map(|case| (case.context.as_str(), case.claim)).collect();
    let mut opinions = models.entail(&pairs)?.into_iter().flatten();
    let mut doubt = |case: &&Case| {
        let is_close = coverage(&term_set(case.claim), &term_set(&case.context))
            >= if case.is_translated() { 0.25 } else { 0.5 };
        match opinions.next().filter(|_| !case.is_verbatim()) {
            Some(opinion) if opinion.contradicts >= 0.97 => {
                Some("a second model finds that the passages say otherwise; stay closer to them".into())
            }
            Some(opinion) if opinion.follows < 0.05 && !is_close => {
                Some("a second model does not find it in the passages; stay closer to them".into())
            }
            _ => strays(case),
        }
    };
    Ok(cases.iter().map(&mut doubt).collect())
}

fn weighed(case: &Case, opinion: Option<Entailment>) -> Finding {
    let shared = coverage(&term_set(case.claim), &term_set(&case.whole_text()));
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
