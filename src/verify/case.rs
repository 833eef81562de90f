//! One claim together with the evidence that it is judged on.

use super::evidence;
use crate::{
    model::document::{Document, Passage},
    text::{
        language::Language,
        sentences,
        terms::{coverage, term_set},
    },
};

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

    /// For a claim that cites a document but no passage of it.
    pub fn in_document(claim: &'a str, document: &'a Document) -> Self {
        Self::new(claim, &[], &evidence::passages(document).collect::<Vec<_>>())
    }

    /// Whether it is a whole sentence of a body. A part of one could leave out its "not".
    pub fn is_verbatim(&self) -> bool {
        self.passages
            .iter()
            .any(|passage| passage.number > 0 && sentences::tidied(passage.text()) == self.claim)
    }

    pub fn is_translated(&self) -> bool {
        Language::detect(self.claim) != Language::detect(&self.context)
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

    /// The share of the claim's words that the cited documents hold.
    pub fn shared_words(&self) -> f32 {
        coverage(&term_set(self.claim), &term_set(&self.whole_text()))
    }
}
