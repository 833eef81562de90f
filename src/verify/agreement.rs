//! Finds another report that says all that a claim does, in the same language or the other.

use std::borrow::Cow;

use anyhow::Result;

use super::{case::Case, evidence, rules};
use crate::{
    clients::local_models::Models,
    model::document::{Document, Passage},
    select::spellings::{in_latin, terms_in_latin},
    text::{
        self, cues,
        language::Language,
        sentences,
        terms::{self, TermSet, coverage},
        word_list,
    },
};

/// News is told from the top, so only this many passages of a report are searched.
const PASSAGES_SEARCHED: usize = 40;
/// Another writer may spread one sentence over this many.
const MOST_PASSAGES: usize = 2;
/// A further passage must bring this many of the claim's terms; one alone is often chance.
const LEAST_GAIN: usize = 2;
/// How many reports the entailment model reads for one claim. Each costs about a third of a second.
const MOST_TRIED: usize = 3;
/// The share of the claim's terms that the passages must hold for the model to be asked.
const LEAST_SHARE: f32 = 0.3;
/// The same across languages, where only names, figures and the glossary's words can be shared.
const LEAST_SHARE_TRANSLATED: f32 = 0.12;
/// The same with no model to ask.
const LEAST_SHARE_BY_WORDS: f32 = 0.8;
/// How sure the model must be that the claim follows.
const LEAST_CHANCE: f32 = 0.8;
/// Two writers do not share a run of this [`text::weight`] by chance: about 14 words.
const COPIED_RUN: usize = 70;

/// What one report says on a claim.
pub struct Agreement<'a> {
    /// The closest first. There is at least one.
    pub passages: Vec<Passage<'a>>,
    /// The share of the claim's terms that the passages and the report's title hold.
    share: f32,
}

/// For each case, the agreements that bear out all of its claim, the closest first. `witnesses` gives the
/// reports that may.
pub fn agreeing<'a>(
    cases: &[&Case<'a>],
    witnesses: impl Fn(&Case) -> Vec<&'a Document>,
    models: &Models,
) -> Result<Vec<Vec<Agreement<'a>>>> {
    let mut found: Vec<Vec<Agreement>> =
        cases.iter().map(|case| closest_agreements(case, &witnesses(case))).collect();
    let mut questions = Vec::new();
    for (case, agreements) in cases.iter().zip(&found) {
        questions.extend(
            agreements.iter().map(|agreement| (agreement.premise(), without_day_of_news(case.claim))),
        );
    }
    let questions: Vec<(&str, &str)> =
        questions.iter().map(|(premise, claim)| (premise.as_str(), claim.as_ref())).collect();
    let mut opinions = models.entail(&questions)?.into_iter().flatten();
    for (case, agreements) in cases.iter().zip(&mut found) {
        agreements.retain(|agreement| match opinions.next() {
            Some(opinion) => opinion.follows >= LEAST_CHANCE,
            None => agreement.agrees_by_words(case.claim),
        });
    }
    Ok(found)
}

/// Whether an independent report has the sentence's names and figures and most of its terms, so that it may well
/// be confirmed. No model is asked.
pub fn may_be_confirmed(sentence: Passage, story: &[Document]) -> bool {
    let own = &sentence.document.attribution;
    let witnesses: Vec<&Document> =
        story.iter().filter(|report| report.attribution.can_second(own)).collect();
    let claim = sentences::tidied(sentence.text());
    let agreements = closest_agreements(&Case::new(&claim, &[sentence], &[]), &witnesses);
    agreements.iter().any(|agreement| agreement.share >= 2.0 * agreement.least_share(&claim))
}

fn closest_agreements<'a>(case: &Case, witnesses: &[&'a Document]) -> Vec<Agreement<'a>> {
    let is_close = |agreement: &Agreement| agreement.share >= agreement.least_share(case.claim);
    let mut agreements: Vec<Agreement> =
        witnesses.iter().filter_map(|report| Agreement::find(case.claim, report)).filter(is_close).collect();
    agreements.retain(|agreement| agreement.could_bear_out(case));
    agreements.sort_by(|a, b| {
        let closeness = |agreement: &Agreement| agreement.share / agreement.least_share(case.claim);
        closeness(b).total_cmp(&closeness(a))
    });
    agreements.truncate(MOST_TRIED);
    agreements
}

impl<'a> Agreement<'a> {
    /// The passages of the report's body that hold the most of the claim.
    pub fn find(claim: &str, report: &'a Document) -> Option<Self> {
        let claimed = terms_in_latin(claim);
        let body = evidence::passages(report).skip(1).take(PASSAGES_SEARCHED);
        let pool: Vec<(Passage, TermSet)> = body
            .filter(|passage| sentences::is_statement(passage.text()))
            .map(|passage| (passage, terms_in_latin(passage.text())))
            .collect();
        let mut lacking = claimed.clone();
        let mut passages = Vec::new();
        while passages.len() < MOST_PASSAGES {
            // Of equal passages the last is taken, so reversing prefers the earliest.
            let gains =
                pool.iter().rev().map(|(passage, held)| (lacking.intersection(held).count(), passage, held));
            let Some((LEAST_GAIN.., passage, held)) = gains.max_by_key(|(gain, ..)| *gain) else { break };
            passages.push(*passage);
            lacking.retain(|term| !held.contains(term));
        }
        let in_title = terms_in_latin(report.title());
        lacking.retain(|term| !in_title.contains(term));
        (!passages.is_empty()).then(|| Self { passages, share: 1.0 - coverage(&claimed, &lacking) })
    }

    pub fn report(&self) -> &'a Document {
        self.passages[0].document
    }

    /// What the model reads: the title, which says who "it" is, and the passages in their order.
    fn premise(&self) -> String {
        let mut passages = self.passages.clone();
        passages.sort_by_key(Passage::id);
        let said: Vec<&str> =
            passages.iter().map(|passage| sentences::without_dateline(passage.text())).collect();
        format!("{}. {}", text::headline(self.report().title()), said.join(" "))
    }

    fn least_share(&self, claim: &str) -> f32 {
        if Language::detect(claim) == self.report().language() { LEAST_SHARE } else { LEAST_SHARE_TRANSLATED }
    }

    fn agrees_by_words(&self, claim: &str) -> bool {
        self.share >= LEAST_SHARE_BY_WORDS && cues::negation(claim) == cues::negation(self.passages[0].text())
    }

    /// Whether it is its own writer's word, and has the claim's figures and names.
    fn could_bear_out(&self, case: &Case) -> bool {
        let is_own_word = |passage: &Passage| {
            !cues::rumour(passage.text())
                && !case.passages.iter().any(|cited| shares_wording(cited.text(), passage.text()))
        };
        let claim = without_day_of_news(case.claim);
        let alone = Case { claim: &claim, passages: self.passages.clone(), context: self.premise() };
        self.passages.iter().all(is_own_word)
            && rules::gives_amounts(&alone.context, &claim)
            && rules::objection(&alone).is_none()
            && (!alone.is_translated() || has_names(&alone))
    }
}

/// For a translation, whose names the rules do not check.
fn has_names(case: &Case) -> bool {
    let held = terms_in_latin(&case.whole_text());
    terms::proper_names(&in_latin(case.claim)).iter().all(|name| terms_in_latin(name).is_subset(&held))
}

/// Whether two sentences share so long a run that one was copied from the other, or both from a third.
pub fn shares_wording(a: &str, b: &str) -> bool {
    let a = text::letters(a);
    let b = text::letters(b);
    let runs = a.char_indices().map(|(at, _)| (text::head_by_weight(&a[at..], COPIED_RUN), a.len() - at));
    runs.take_while(|(run, left)| run.len() < *left).any(|(run, _)| b.contains(run))
}

/// A claim without the day that only dates its news. Reports seldom word that alike, and the entry gives it.
fn without_day_of_news(claim: &str) -> Cow<'_, str> {
    if cues::plan(claim) || cues::deadline(claim) {
        return claim.into();
    }
    word_list!("agreement.words.toml", "day_of_news").replace(claim, "")
}
