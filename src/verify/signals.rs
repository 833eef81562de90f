//! What is measured on a claim that no rule objects to. The fitted weights make a chance of it.

use super::{case::Case, overlap::Overlap, restate};
use crate::{
    clients::local_models::Entailment,
    fitted::Signal,
    text::{
        cues,
        terms::{coverage, term_set},
        word_list::word_list,
    },
};

/// The entailment model's chances are held within this of 0 and 1, as it is surer than it is right.
const LEAST_CHANCE: f32 = 0.001;
/// A rewording seldom has more than this many words that its source lacks.
const MANY_WORDS: f32 = 8.0;
/// A passage is what a claim retells if the claim has this share of its words.
const RETOLD_SHARE: f32 = 0.3;

/// A claim, ready to be measured.
pub struct Reading<'a> {
    case: &'a Case<'a>,
    /// The claim, with its figures in the source's wording.
    restated: String,
    cited: String,
    /// None across languages, where few words can be shared.
    pub overlap: Option<Overlap>,
}

impl<'a> Reading<'a> {
    pub fn new(case: &'a Case<'a>) -> Self {
        let restated = restate::with_figures_of(&case.context, case.claim);
        let overlap = (!case.is_translated()).then(|| Overlap::between(&restated, &case.whole_text()));
        let mut passages = case.passages.clone();
        passages.sort_by_key(|passage| passage.id());
        let cited = passages.iter().map(|passage| passage.text()).collect::<Vec<_>>().join(" ");
        Self { case, restated, cited, overlap }
    }

    /// What the entailment model is asked: whether the claim follows from its passages among their
    /// neighbours, and from them alone.
    pub fn questions(&self) -> [(&str, &str); 2] {
        [(&self.case.context, &self.restated), (&self.cited, &self.restated)]
    }

    /// `opinions` are the answers to [`Self::questions`], or none without the model.
    pub fn signals(&self, opinions: &[Entailment]) -> Vec<Signal> {
        let log_odds = |opinion: &Entailment| {
            let chance = opinion.follows.clamp(LEAST_CHANCE, 1.0 - LEAST_CHANCE);
            (chance / (1.0 - chance)).ln()
        };
        let mut signals = vec![
            ("base", 1.0),
            ("translated", flag(self.overlap.is_none())),
            ("follows", opinions.first().map_or(0.0, log_odds)),
            ("follows_cited", opinions.get(1).map_or(0.0, log_odds)),
            ("contradicted", opinions.first().map_or(0.0, |opinion| opinion.contradicts)),
        ];
        signals.extend(self.word_signals());
        signals.extend(self.cue_signals());
        signals
    }

    /// What a signal that counts against the claim means, in its writer's terms.
    pub fn explain(&self, signal: &str) -> Option<String> {
        let reason = match signal {
            "contradicted" => "the passages say otherwise",
            "adds_cause" => "it gives a cause or a consequence that the passages do not",
            "adds_all" => "it says of all what the passages do not",
            "drops_negation" => "it drops a denial that the passage makes",
            "drops_plan" => "the source gives this as a plan",
            "drops_speaker" => "the source gives this as somebody's word, and the claim as fact",
            "much_missing" | "words_inserted" | "ending_missing" | "added_to_a_copy" => {
                let missing = self.overlap.as_ref()?.longest_missing()?;
                return Some(format!("the passages do not say \"{}\"", missing.text));
            }
            _ => return None,
        };
        Some(reason.into())
    }

    fn word_signals(&self) -> Vec<Signal> {
        let empty = Overlap { missing: Vec::new(), in_order: 0.0 };
        let overlap = self.overlap.as_ref().unwrap_or(&empty);
        let runs = || overlap.missing.iter();
        let missing: f32 = runs().map(|run| run.worth).sum();
        let inserted: f32 = runs().filter(|run| run.is_inserted).map(|run| run.worth).sum();
        let at_end: f32 = runs().filter(|run| run.ends_claim).map(|run| run.worth).sum();
        let longest = overlap.longest_missing().map_or(0.0, |run| run.worth);
        vec![
            ("much_missing", (missing / MANY_WORDS).max(1.0).ln()),
            ("words_inserted", inserted.ln_1p()),
            ("ending_missing", at_end.ln_1p()),
            ("in_order", overlap.in_order),
            ("added_to_a_copy", overlap.in_order.powi(4) * longest.ln_1p()),
        ]
    }

    fn cue_signals(&self) -> Vec<Signal> {
        let (claim, context) = (self.case.claim, self.case.context.as_str());
        let retold = self.retold();
        let is_hedged = |text: &str| {
            cues::rumour(text)
                || cues::doubt(text)
                || word_list!("signals.words.toml", "hedge").is_match(text)
        };
        let is_view = |text: &str| word_list!("signals.words.toml", "view").is_match(text);
        let is_attributed = |text: &str| cues::attribution(text) || is_view(text) || cues::rumour(text);
        let is_own_word = word_list!("signals.words.toml", "own_word").is_match(&retold) && !is_view(&retold);
        vec![
            ("adds_cause", flag(has_cause(claim) && !has_cause(&self.cited))),
            ("adds_all", flag(cues::universal(claim) && !cues::universal(context))),
            ("drops_negation", flag(cues::negation(&retold) && !cues::negation(claim))),
            ("drops_plan", flag(cues::plan(&retold) && !cues::plan(claim) && !is_hedged(claim))),
            ("drops_speaker", flag(is_attributed(&retold) && !is_own_word && !is_attributed(claim))),
            ("keeps_hedge", flag(is_hedged(claim) || is_attributed(claim))),
        ]
    }

    /// The closest passage, if the claim retells it.
    fn retold(&self) -> String {
        let closest = self.case.passages.first().map_or("", |passage| passage.text());
        let is_retold = self.overlap.is_none()
            || coverage(&term_set(closest), &term_set(self.case.claim)) >= RETOLD_SHARE;
        if is_retold { closest.to_owned() } else { String::new() }
    }
}

fn has_cause(text: &str) -> bool {
    word_list!("signals.words.toml", "cause").is_match(text)
}

fn flag(is_so: bool) -> f32 {
    f32::from(u8::from(is_so))
}
