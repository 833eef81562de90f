//! Finds the sentence that says who did what, and the report that has the best one.

use super::{
    Gist, flaws, points_if,
    sentence::{Sentence, is_notice, is_release, quotable},
};
use crate::{
    fitted::{Fitted, Signal},
    model::document::{Document, Passage},
    text::{
        cues,
        language::Language,
        pattern,
        quantity::{Quantity, quantities},
        terms::{coverage, proper_names, term_set},
        titles,
    },
};

static OPENING: Fitted = Fitted::named("opening");

/// What the opening's log-odds count for among a report's points.
const POINTS_PER_LOG_ODDS: f32 = 0.5;
/// In weight. Less can hardly say who did what.
const FULL_SENTENCE: f32 = 100.0;
/// What a fault that no entry should have takes from the log-odds, beside the fitted weights.
const BARRED: f32 = 1.5;
/// With fewer terms beyond its title's, a sentence only says the title again.
pub(super) const FEWEST_NEW_TERMS: usize = 3;
/// Flaws of this many points are ones that a reader would notice.
const NOTICED: f32 = 0.7;

/// The sentence that best says what happened, and the log-odds that it does so well.
pub fn opening<'a>(report: &'a Document, gist: &Gist) -> Option<(Passage<'a>, f32)> {
    best_of(&quotable(report), gist).map(|(sentence, merit)| (sentence.passage, merit))
}

/// Whether a reader who sees nothing before it would find no flaw in the sentence.
pub fn can_stand_alone(passage: Passage) -> bool {
    cost_of_flaws(&Sentence::new(passage)) < NOTICED
}

/// How good a lead source the report would be.
pub fn merit(report: &Document, gist: &Gist, language: Language) -> Option<f32> {
    let sentences = quotable(report);
    let (first, log_odds) = best_of(&sentences, gist)?;
    let title = &titles::for_readers(report.title());

    let gains = 0.08 * sentences.len().min(3) as f32
        + 0.8 * gist.share_in(title)
        + points_if(report.language() == language, 1.5)
        + points_if(cues::act(title), 0.2)
        + points_if(report.attribution.primary, 0.5)
        + points_if(cues::correction(title) || cues::correction(&first.text), 1.0);
    let losses = points_if(report.attribution.forum, 3.0)
        + points_if(cues::roundup(report.title()), 1.5)
        + points_if(flaws::heads_an_opinion(title), 0.6)
        + points_if(cues::clickbait(title) || flaws::is_florid(title), 0.4)
        + points_if(flaws::is_market_talk(title) || flaws::is_market_talk(&first.text), 0.5)
        + points_if(flaws::is_traditional(&first.text), 0.3)
        + points_if(cues::rumour(title) || cues::rumour(&first.text), 0.5);
    Some(POINTS_PER_LOG_ODDS * log_odds + gains - losses)
}

/// The sentence that is likeliest to be a good opening, with the log-odds that it is one.
pub(super) fn best_of<'s, 'a>(sentences: &'s [Sentence<'a>], gist: &Gist) -> Option<(&'s Sentence<'a>, f32)> {
    let title = term_set(&titles::for_readers(sentences.first()?.passage.document.title()));
    let candidates = if is_release(sentences[0].passage.document) { 1 } else { sentences.len() };
    let log_odds = |(sentence, signals): (&'s Sentence<'a>, Vec<Signal>)| {
        let repeats_title = sentence.terms.difference(&title).count() < FEWEST_NEW_TERMS;
        let barred = points_if(repeats_title, BARRED)
            + points_if(flaws::has_stale_day(&sentence.text), BARRED)
            + points_if(flaws::has_run_in(&sentence.text), BARRED);
        (sentence, OPENING.log_odds(&signals, false) - barred)
    };
    sentences
        .iter()
        .zip(signals(sentences, gist))
        .take(candidates)
        .map(log_odds)
        .max_by(|a, b| a.1.total_cmp(&b.1))
}

/// For fitting: each sentence of the report that could open an entry, with what was measured on it.
pub fn measured_openings(report: &Document, gist: &Gist) -> Vec<(String, Vec<Signal>)> {
    let sentences = quotable(report);
    let signals = signals(&sentences, gist);
    sentences.into_iter().map(|sentence| sentence.text).zip(signals).collect()
}

/// What is measured on each sentence of one report.
fn signals(sentences: &[Sentence], gist: &Gist) -> Vec<Vec<Signal>> {
    let Some(first) = sentences.first() else { return Vec::new() };
    let title = titles::for_readers(first.passage.document.title());
    let title_terms = term_set(&title);
    let title_names = term_set(&proper_names(&title).join(" "));
    let of_title: Vec<f32> =
        sentences.iter().map(|sentence| coverage(&title_terms, &sentence.terms)).collect();
    let mut all = Vec::new();
    for (place, sentence) in sentences.iter().enumerate() {
        let best_before = of_title[..place].iter().copied().fold(0.0, f32::max);
        let mut signals = vec![
            ("base", 1.0),
            ("comes_first", f32::from(place == 0)),
            ("depth", (place as f32).ln_1p()),
            ("holds_gist", gist.share_of(&sentence.terms).sqrt()),
            ("holds_title", of_title[place].sqrt()),
            ("holds_titles_names", coverage(&title_names, &sentence.terms)),
            ("told_before", (best_before - of_title[place]).max(0.0)),
            ("title_of_opinion", f32::from(flaws::heads_an_opinion(&title))),
            ("long_report", (sentences.len() as f32).ln()),
        ];
        signals.extend(signals_of_wording(sentence));
        all.push(signals);
    }
    all
}

fn signals_of_wording(sentence: &Sentence) -> [Signal; 13] {
    let text = &sentence.text;
    let weight = sentence.weight().max(1) as f32;
    [
        ("in_chinese", f32::from(Language::detect(text) == Language::Zh)),
        ("too_short", (FULL_SENTENCE / weight).ln().max(0.0)),
        ("tells_act", f32::from(cues::act(text))),
        ("tells_news", f32::from(cues::news(text))),
        ("names_speaker", f32::from(cues::attribution(text))),
        ("names_day", f32::from(names_its_day(text))),
        ("has_name", f32::from(!proper_names(text).is_empty())),
        ("has_amount", f32::from(quantities(text).iter().any(Quantity::is_amount))),
        ("flaws", cost_of_flaws(sentence)),
        ("leans_back", f32::from(flaws::leans_back(text))),
        ("comments", f32::from(flaws::is_comment(text))),
        ("opens_in_the_past", f32::from(flaws::opens_in_the_past(text))),
        ("gives_background", f32::from(cues::background(text))),
    ]
}

/// What a reader would hold against the sentence, with nothing before it.
pub(super) fn cost_of_flaws(sentence: &Sentence) -> f32 {
    let text = &sentence.text;
    let is_notice = is_notice(sentence.passage.document);
    let is_first = sentence.passage.number == 1;
    points_if(flaws::leans_back(text), 1.0)
        // The first sentence of a report leans on its title, and a headline stands in for that.
        + points_if(flaws::has_unnamed_subject(text), if is_first { 0.7 } else { 1.0 })
        + points_if(!is_first && pattern!(r"^The [a-z]+ ").is_match(text), 0.3)
        + points_if(names_a_stranger(sentence, ""), 0.5)
        + points_if(flaws::has_run_in(text), 1.2)
        + points_if(flaws::has_stale_day(text), 1.3)
        + points_if(flaws::has_stale_week(text), 0.3)
        + points_if(flaws::is_chatty(text), if is_notice { 0.5 } else { 1.0 })
        + points_if(flaws::says_we(text), if is_notice { 0.6 } else { 1.0 })
        + points_if(flaws::is_blurb(text), 1.0)
        + points_if(flaws::is_remark(text), 0.8)
        + points_if(flaws::is_florid(text), 0.7)
        + points_if(flaws::is_comment(text), 0.6)
}

/// It opens with a surname or a short name that only an earlier sentence gives in full, and `known` does not.
pub(super) fn names_a_stranger(sentence: &Sentence, known: &str) -> bool {
    let Some(found) = pattern!(r"^([A-Z][a-z]+)(?:['’]s)? [a-z]").captures(&sentence.text) else {
        return false;
    };
    let name = &found[1];
    let Passage { document, number } = sentence.passage;
    let introduces = |earlier: &str| proper_names(earlier).contains(&name.to_lowercase());
    let is_named_by_title = known.is_empty() && document.title().contains(name);
    !known.contains(name)
        && !is_named_by_title
        && document.body().take(number - 1).any(|(_, earlier)| introduces(earlier))
}

/// News reports date the event in their first sentence.
fn names_its_day(sentence: &str) -> bool {
    pattern!(r"(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day|^[^，]{0,12}[0-9]\s?日|[周週][一二三四五六日]")
        .is_match(sentence)
}
