//! Holds a story against all that the owner asked for: interests, `avoid`, `we_use` and feedback.

use anyhow::Result;

use super::{
    criteria::Criteria,
    embedder::Embedder,
    fit::Subject,
    kinds,
    meaning::Meaning,
    profile::Profiles,
    spellings::stems,
    story::{PLAINLY, Story},
};
use crate::{
    config::Interest,
    model::{
        item::Item,
        memory::{Memory, MemoryKind},
    },
    text,
};

/// A memory of this many terms is a headline, and stands for stories like it. A shorter one names a topic.
const HEADLINE_TERMS: usize = 4;
/// A headline also has at least this [`text::weight`].
const HEADLINE_WEIGHT: usize = 30;
/// A word speaks for a story when at least one in this many of its reports says it.
const ONE_REPORT_IN: usize = 3;
/// `must` and `never` look at this many characters of a report, after its title.
const TEXT_SEARCHED: usize = 1500;

pub struct Preferences<'a> {
    pub interests: Vec<Meaning>,
    avoided: Vec<Meaning>,
    we_use: &'a [String],
    /// The oldest first.
    feedback: Vec<Feedback<'a>>,
}

/// What the owner's preferences say of one story.
#[derive(Default)]
pub struct Verdict<'a> {
    /// For each interest, the chance that the story is on it.
    pub fits: Vec<f32>,
    /// For each of the story's fresh reports, its best fit.
    pub report_fits: Vec<f32>,
    /// The closest of the topics to be avoided.
    pub avoided: Option<Avoided<'a>>,
    /// What the readers use, if the story is bad or costly news about it.
    pub harms: Option<&'a str>,
    /// The latest wish for more or less of such stories. Earlier ones add nothing to it.
    pub memory: Option<&'a Memory>,
}

pub struct Avoided<'a> {
    pub name: &'a str,
    /// The chance that the story is on it.
    pub fit: f32,
}

impl<'a> Preferences<'a> {
    /// Works out what each interest, avoided topic and piece of feedback means.
    pub fn interpret(criteria: &Criteria<'a>, embedder: &Embedder) -> Result<Self> {
        let memories: Vec<&Memory> =
            criteria.memories.iter().filter(|memory| memory.kind != MemoryKind::Note).collect();
        let mut all = [criteria.interests, criteria.avoid].concat();
        all.extend(memories.iter().map(|memory| Interest {
            examples: vec![memory.text.clone()],
            ..Interest::from(memory.text.as_str())
        }));
        let mut meanings = Meaning::interpret_each(&all, embedder)?.into_iter();
        let interests = meanings.by_ref().take(criteria.interests.len()).collect();
        let avoided = meanings.by_ref().take(criteria.avoid.len()).collect();
        let mut feedback = Vec::new();
        for (memory, meaning) in memories.into_iter().zip(meanings) {
            let is_headline = meaning.examples.terms[0].len() >= HEADLINE_TERMS
                && text::weight(&memory.text) >= HEADLINE_WEIGHT;
            feedback.push(Feedback { memory, meaning, is_headline });
        }
        Ok(Self { interests, avoided, we_use: criteria.we_use, feedback })
    }

    pub fn judge(&self, story: &Story, items: &[&Item], profiles: &Profiles) -> Verdict<'_> {
        if self.interests.is_empty()
            && self.avoided.is_empty()
            && self.we_use.is_empty()
            && self.feedback.is_empty()
        {
            return Verdict::default();
        }
        let reports: Vec<Subject> =
            story.fresh().map(|member| Subject::new(&profiles.all[member], &profiles.words)).collect();
        let core = &reports[..story.core.len()];
        let fits_of = |meaning: &Meaning, reports: &[Subject]| -> Vec<f32> {
            if passes_words(&meaning.interest, story, items) {
                reports.iter().map(|report| report.fit(meaning)).collect()
            } else {
                vec![0.0; reports.len()]
            }
        };
        let mut verdict = Verdict::default();
        for meaning in &self.interests {
            let fits = fits_of(meaning, &reports);
            // Reports of a launch may take for granted what its follow-ups spell out.
            verdict.fits.push(typical(&fits[..core.len()]).max(typical(&fits)));
            verdict.report_fits.resize(fits.len(), 0.0);
            for (best, fit) in verdict.report_fits.iter_mut().zip(fits) {
                *best = best.max(fit);
            }
        }
        verdict.avoided = self
            .avoided
            .iter()
            .map(|meaning| Avoided { name: &meaning.interest.name, fit: typical(&fits_of(meaning, core)) })
            .max_by(|a, b| a.fit.total_cmp(&b.fit));
        verdict.harms = self.we_use.iter().map(String::as_str).find(|name| harm_to(name, core) >= PLAINLY);
        let latest = self.feedback.iter().rev().find(|feedback| feedback.applies_to(core));
        verdict.memory = latest.map(|feedback| feedback.memory);
        verdict
    }
}

/// The chance that the reports are bad news for the users of this product.
fn harm_to(product: &str, reports: &[Subject]) -> f32 {
    let product = stems(product);
    let naming = reports.iter().filter(|report| report.mentions(&product));
    let harms: Vec<f32> = naming.map(|report| kinds::harm(report.profile)).collect();
    if ONE_REPORT_IN * harms.len() >= reports.len() { typical(&harms) } else { 0.0 }
}

/// The root of the mean square: the closer reports speak for a story, but never one stray report among many.
fn typical(chances: &[f32]) -> f32 {
    (chances.iter().map(|chance| chance * chance).sum::<f32>() / chances.len().max(1) as f32).sqrt()
}

/// One report must say one of the interest's `must` words, and fewer than a third may say a `never` word.
fn passes_words(interest: &Interest, story: &Story, items: &[&Item]) -> bool {
    let reports_saying = |words: &[String]| {
        let words: Vec<String> = words.iter().map(|word| stems(word)).collect();
        let says = |&&member: &&usize| {
            let item = items[member];
            let text = stems(&format!("{}\n{}", item.posting.title, text::head(item.body(), TEXT_SEARCHED)));
            words.iter().any(|word| text.contains(word))
        };
        story.core.iter().filter(says).count()
    };
    (interest.must.is_empty() || reports_saying(&interest.must) > 0)
        && (interest.never.is_empty() || ONE_REPORT_IN * reports_saying(&interest.never) < story.core.len())
}

struct Feedback<'a> {
    memory: &'a Memory,
    meaning: Meaning,
    is_headline: bool,
}

impl Feedback<'_> {
    fn applies_to(&self, reports: &[Subject]) -> bool {
        let likeness = |report: &Subject| {
            let alike = if self.is_headline { report.alike(&self.meaning.examples) } else { 0.0 };
            alike.max(report.fit_without_examples(&self.meaning))
        };
        let likenesses: Vec<f32> = reports.iter().map(likeness).collect();
        typical(&likenesses) >= PLAINLY
    }
}
