//! Measures a whole entry, as a subscriber who sees nothing else would read it.

use super::{
    Gist, flaws,
    following::{calls_for_action, words_beyond},
    headlines::is_plain,
    openings::{cost_of_flaws, opening},
    sentence::{Sentence, is_file, is_release},
};
use crate::{
    fitted::Signal,
    model::document::{Document, Passage},
    text::{
        cues, pattern,
        quantity::{Quantity, quantities},
        terms::{TermSet, coverage, term_set},
    },
};

/// In weight: about 45 English words. A reader loses the thread of a longer sentence.
const LONG_SENTENCE: f32 = 280.0;
/// With this many words beyond its headline's, a text has told the reader something.
const ENOUGH_NEW_WORDS: f32 = 15.0;
/// An opening's log-odds count up to this size, so that no one signal settles the matter.
const SUREST_OPENING: f32 = 3.0;
/// The signal of an opening that has half of its headline's terms.
const SAME_NEWS: f32 = 0.7;
/// In the points of an opening's flaws.
const PLAIN_FLAW: f32 = 1.2;

/// Whether the text is the owner's own, a release, or a party's word of a harm, of a change, or that readers
/// must act.
pub fn is_news_itself(lead: &Document, sentences: &[Passage]) -> bool {
    let heads_a_warning = cues::hazard(lead.title()) && !flaws::heads_an_opinion(lead.title());
    let concerns_readers = |sentence: &Passage| {
        let text = sentence.text();
        let warns = heads_a_warning && cues::hazard(text);
        warns || calls_for_action(text) || cues::calls_off(text) || cues::change(text)
    };
    is_file(lead) || is_release(lead) || (lead.attribution.primary && sentences.iter().any(concerns_readers))
}

/// Whether it has a plain headline, and an opening that says the same news with no flaw.
pub fn is_flawless(signals: &[Signal]) -> bool {
    let value = |name| value_of(signals, name);
    let has_fault = ["flaws", "market_talk", "title_of_opinion"].into_iter().any(|fault| value(fault) > 0.0);
    !has_fault
        && value("headline_is_plain") > 0.0
        && value("opens_well") > 0.0
        && value("headline_in_opening") > SAME_NEWS
}

/// Whether its opening has a heading or a label run into it, or several lesser flaws.
pub fn is_plainly_flawed(signals: &[Signal]) -> bool {
    value_of(signals, "flaws") >= PLAIN_FLAW
}

fn value_of(signals: &[Signal], wanted: &str) -> f32 {
    signals.iter().find(|(name, _)| *name == wanted).map_or(0.0, |&(_, value)| value)
}

/// What is measured on an entry. The first of `passages` is its opening, which heads it if nothing else does.
pub fn entry_signals(
    headline: Option<&str>,
    passages: &[Passage],
    reports: &[&Document],
    gist: &Gist,
) -> Vec<Signal> {
    let sentences: Vec<Sentence> = passages.iter().map(|&passage| Sentence::new(passage)).collect();
    let Some(first) = sentences.first() else { return Vec::new() };
    let lead = first.passage.document;
    let mut signals = vec![
        ("base", 1.0),
        ("reports", (reports.len() as f32).ln()),
        ("by_the_party", f32::from(lead.attribution.primary)),
        ("by_the_party_alone", f32::from(lead.attribution.primary && reports.len() == 1)),
        ("title_of_opinion", f32::from(flaws::heads_an_opinion(lead.title()))),
    ];
    signals.extend(of_headline(headline.unwrap_or(&first.text), &sentences));
    signals.extend(of_opening(first, gist));
    signals
}

fn of_headline(headline: &str, sentences: &[Sentence]) -> [Signal; 11] {
    let terms = term_set(headline);
    let told: TermSet = sentences.iter().flat_map(|sentence| sentence.terms.iter().cloned()).collect();
    let share_told = coverage(&terms, &told);
    [
        ("headline_is_plain", f32::from(is_plain(headline, share_told))),
        ("headline_tells_act", f32::from(cues::act(headline))),
        ("headline_has_amount", f32::from(has_amount(headline))),
        ("headline_is_told", share_told.sqrt()),
        ("headline_in_opening", coverage(&terms, &sentences[0].terms).sqrt()),
        ("headline_of_opinion", f32::from(flaws::heads_an_opinion(headline))),
        ("headline_shouts", f32::from(cues::clickbait(headline) || flaws::is_florid(headline))),
        ("headline_guesses", f32::from(cues::doubt(headline))),
        ("headline_in_parts", f32::from(pattern!(r"[:：，—–]").is_match(headline))),
        (
            "market_talk",
            f32::from(flaws::is_market_talk(headline) || flaws::is_market_talk(&sentences[0].text)),
        ),
        ("adds_to_headline", (words_beyond(&told, &terms) / ENOUGH_NEW_WORDS).min(1.0)),
    ]
}

fn of_opening(first: &Sentence, gist: &Gist) -> [Signal; 9] {
    let text = &first.text;
    let log_odds = opening(first.passage.document, gist).map_or(-SUREST_OPENING, |(_, log_odds)| log_odds);
    [
        ("opens_well", log_odds.clamp(-SUREST_OPENING, SUREST_OPENING) / SUREST_OPENING),
        ("flaws", cost_of_flaws(first)),
        ("depth", (first.passage.number as f32).max(1.0).ln()),
        ("too_long", (first.weight() as f32 / LONG_SENTENCE).ln().max(0.0)),
        ("tells_act", f32::from(cues::act(text))),
        ("names_speaker", f32::from(cues::attribution(text))),
        ("leans_back", f32::from(flaws::leans_back(text))),
        ("praises", f32::from(cues::praise(text) || cues::gain(text))),
        ("in_traditional", f32::from(flaws::is_traditional(text))),
    ]
}

fn has_amount(text: &str) -> bool {
    quantities(text).iter().any(Quantity::is_amount)
}
