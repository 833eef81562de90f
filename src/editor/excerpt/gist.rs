//! What the reports of one event have in common.

use rustc_hash::FxHashMap;

use crate::{
    model::document::Document,
    text::{
        language::Language,
        sentences,
        terms::{TermSet, term_set},
        titles,
    },
};

/// A title says what a report is about more surely than its first sentences do.
const TITLE_SHARE: f32 = 0.75;
const OPENING_SENTENCES: usize = 3;

/// For each term, the share of the reports that use it up front.
pub struct Gist(FxHashMap<String, f32>);

impl Gist {
    pub fn from_reports(reports: &[&Document]) -> Self {
        let mut shares = FxHashMap::default();
        for report in reports {
            for (terms, share) in
                [(title_terms(report), TITLE_SHARE), (opening_terms(report), 1.0 - TITLE_SHARE)]
            {
                for term in terms {
                    *shares.entry(term).or_default() += share / reports.len() as f32;
                }
            }
        }
        Self(shares)
    }

    /// Only the terms that reports in this language use, as a sentence in it can hold no others.
    pub fn in_language(reports: &[&Document], language: Language) -> Self {
        let mut used = TermSet::default();
        for report in reports.iter().filter(|report| report.language() == language) {
            used.extend(title_terms(report));
            used.extend(opening_terms(report));
        }
        let mut gist = Self::from_reports(reports);
        gist.0.retain(|term, _| used.contains(term));
        gist
    }

    /// How much of the common ground a text covers, from 0 to 1.
    pub fn share_in(&self, text: &str) -> f32 {
        self.share_of(&term_set(text))
    }

    /// The same without the text's weightiest term, which is mostly the name that all of a firm's news has.
    pub fn share_beside_name(&self, text: &str) -> f32 {
        let mut terms = term_set(text);
        let share = |term: &&String| self.0.get(*term).copied().unwrap_or_default();
        let Some(name) = terms.iter().max_by(|a, b| share(a).total_cmp(&share(b))).cloned() else {
            return 0.0;
        };
        terms.remove(&name);
        let mut rest = self.0.clone();
        rest.remove(&name);
        Self(rest).share_of(&terms)
    }

    pub(super) fn share_of(&self, terms: &TermSet) -> f32 {
        let held: f32 = terms.iter().filter_map(|term| self.0.get(term)).map(|share| share * share).sum();
        held / self.0.values().map(|share| share * share).sum::<f32>().max(f32::EPSILON)
    }
}

fn title_terms(report: &Document) -> TermSet {
    term_set(&titles::for_readers(report.title()))
}

fn opening_terms(report: &Document) -> TermSet {
    let opening = report.body().take(OPENING_SENTENCES);
    opening.flat_map(|(_, sentence)| term_set(sentences::without_dateline(sentence))).collect()
}
