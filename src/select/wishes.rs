//! Holds a story against all that the owner asked for: interests, `avoid`, `we_use` and feedback.

use anyhow::Result;

use super::{
    Criteria, Story, embedder::Embedder, fit::Subject, kinds, meaning::Meaning, profile::Profiles,
    spellings::stems,
};
use crate::{
    config::Interest,
    model::{
        item::Item,
        memory::{Memory, MemoryKind},
    },
    text,
};

/// A story plainly fits when it is more likely on the interest than not.
pub const PLAINLY: f32 = 0.5;
/// A memory of this many terms is a headline, and stands for stories like it. A shorter one names a topic.
const HEADLINE_TERMS: usize = 4;
/// `must` and `never` look at this many characters of a report, after its title.
const TEXT_SEARCHED: usize = 1500;

struct Feedback<'a> {
    memory: &'a Memory,
    meaning: Meaning,
    is_headline: bool,
}

pub struct Wishes<'a> {
    pub interests: Vec<Meaning>,
    avoided: Vec<Meaning>,
    we_use: &'a [String],
    /// The oldest first.
    feedback: Vec<Feedback<'a>>,
}

/// What the owner's wishes say of one story.
#[derive(Default)]
pub struct Verdict<'a> {
    /// For each interest, the chance that the story is on it.
    pub fits: Vec<f32>,
    /// For each of the story's fresh reports, its best fit.
    pub report_fits: Vec<f32>,
    /// The closest of the topics to be avoided.
    pub avoided: Option<(&'a str, f32)>,
    /// What the readers use, if the story is bad or costly news about it.
    pub harms: Option<&'a str>,
    /// The latest wish for more or less of such stories. Earlier ones add nothing to it.
    pub memory: Option<&'a Memory>,
}

impl<'a> Wishes<'a> {
    pub fn of(criteria: &Criteria<'a>, embedder: &Embedder) -> Result<Self> {
        let memories: Vec<&Memory> =
            criteria.memories.iter().filter(|memory| memory.kind != MemoryKind::Note).collect();
        let mut all = [criteria.interests, criteria.avoid].concat();
        all.extend(memories.iter().map(|memory| Interest {
            examples: vec![memory.text.clone()],
            ..Interest::from(memory.text.as_str())
        }));
        let mut meanings = Meaning::of_each(&all, embedder)?.into_iter();
        let interests = meanings.by_ref().take(criteria.interests.len()).collect();
        let avoided = meanings.by_ref().take(criteria.avoid.len()).collect();
        let feedback = |(memory, meaning): (&'a Memory, Meaning)| {
            let is_headline =
                meaning.examples.terms[0].len() >= HEADLINE_TERMS && text::weight(&memory.text) >= 30;
            Feedback { memory, meaning, is_headline }
        };
        let feedback = memories.into_iter().zip(meanings).map(feedback).collect();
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
            story.fresh().map(|member| Subject::of(&profiles.all[member], &profiles.words)).collect();
        let core = &reports[..story.core.len()];
        let fits_of = |meaning: &Meaning, reports: &[Subject]| -> Vec<f32> {
            match passes_words(&meaning.interest, story, items) {
                true => reports.iter().map(|report| report.fit(meaning)).collect(),
                false => vec![0.0; reports.len()],
            }
        };
        let mut verdict = Verdict::default();
        for meaning in &self.interests {
            let fits = fits_of(meaning, &reports);
            // Reports of a launch may take for granted what its follow-ups spell out.
            verdict.fits.push(typical(&fits[..core.len()]).max(typical(&fits)));
            verdict.report_fits.resize(fits.len(), 0.0);
            verdict.report_fits.iter_mut().zip(fits).for_each(|(best, fit)| *best = best.max(fit));
        }
        let avoided = self
            .avoided
            .iter()
            .map(|meaning| (meaning.interest.name.as_str(), typical(&fits_of(meaning, core))));
        verdict.avoided = avoided.max_by(|a, b| a.1.total_cmp(&b.1));

        let harm_to = |name: &str| {
            let name = stems(name);
            let naming = story.core.iter().zip(core).filter(|(_, report)| report.mentions(&name));
            let harms: Vec<f32> = naming.map(|(&member, _)| kinds::harm(&profiles.all[member])).collect();
            if 3 * harms.len() >= core.len() { typical(&harms) } else { 0.0 }
        };
        verdict.harms = self.we_use.iter().map(String::as_str).find(|name| harm_to(name) >= PLAINLY);

        let applies = |Feedback { meaning, is_headline, .. }: &&Feedback| {
            let likeness = |report: &Subject| {
                let alike = if *is_headline { report.alike(&meaning.examples) } else { 0.0 };
                alike.max(report.fit_without_examples(meaning))
            };
            typical(&core.iter().map(likeness).collect::<Vec<_>>()) >= PLAINLY
        };
        verdict.memory = self.feedback.iter().rev().find(applies).map(|feedback| feedback.memory);
        verdict
    }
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
        && (interest.never.is_empty() || 3 * reports_saying(&interest.never) < story.core.len())
}
