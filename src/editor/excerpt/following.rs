//! Chooses the sentences after the opening. One good sentence beats three with a flaw, so a flaw bars one.

use super::{
    Gist, flaws,
    openings::{best_of, can_stand_alone, names_a_stranger},
    points_if,
    sentence::{Sentence, is_notice, quotable},
};
use crate::{
    model::document::{Document, Passage},
    text::{
        cues, is_cjk, pattern,
        quantity::{Quantity, Value, quantities},
        terms::{TermSet, coverage, term_set},
    },
};

const MOST_SENTENCES: usize = 3;
/// In weight: about a hundred English words.
const ENTRY_WEIGHT: usize = 640;
/// A lighter sentence is a turn of phrase, unless it gives a date or a limit.
const LIGHTEST_FACT: usize = 36;
/// A sentence with this share of its terms in the entry already repeats it.
const REPEATS: f32 = 0.65;
/// So does one with this share of its terms in the title.
const REPEATS_TITLE: f32 = 0.85;
/// Another writer says the same in other words, so a smaller share shows a repeat.
const REPEATS_IN_OTHER_WORDS: f32 = 0.35;
/// What a sentence must score to be worth the reader's time. Being next is just enough.
const LEAST_MERIT: f32 = 0.55;
/// An opening with fewer words beyond its title's says little more than that, so a plainer sentence will do after it.
const FEW_NEW_WORDS: f32 = 9.0;
const LEAST_MERIT_WHEN_THIN: f32 = 0.25;
/// Chinese terms are overlapping pairs of characters, of which about two make a word.
const WORDS_PER_CHINESE_TERM: f32 = 0.45;
/// Without this share of its title, an entry leaves the reader asking.
const MUCH_OF_TITLE: f32 = 0.4;
/// A limit further than this many passages from the opening is a limit to something else.
const REACH_OF_LIMIT: usize = 5;
/// The share of the gist that ties a sentence to the story, wherever it stands.
const ON_THE_STORY: f32 = 0.2;
/// How many of another report's first sentences may supplement the lead.
const SUPPLEMENTS_READ: usize = 3;

/// What happened, the facts that follow it most closely, and a limit if the source states one.
/// `others` are the story's other reports: a fact that they give too is preferred.
pub fn key_sentences<'a>(report: &'a Document, others: &[&Document], gist: &Gist) -> Vec<Passage<'a>> {
    let sentences = quotable(report);
    let Some((first, _)) = best_of(&sentences, gist) else { return Vec::new() };
    let shared = SharedFacts::new(report, others);
    let title = term_set(report.title());
    let mut chosen = vec![first];
    while chosen.len() < MOST_SENTENCES {
        let room = ENTRY_WEIGHT.saturating_sub(chosen.iter().map(|sentence| sentence.weight()).sum());
        let fitting = sentences.iter().filter(|next| next.weight() <= room && can_follow(next, &chosen));
        let merits = fitting
            .map(|next| (next, merit(next, &chosen, gist, &shared) + tells_title(next, &chosen, &title)));
        let is_thin = chosen.len() == 1 && words_beyond(&first.terms, &title) < FEW_NEW_WORDS;
        let least = if is_thin { LEAST_MERIT_WHEN_THIN } else { LEAST_MERIT };
        match merits.max_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((next, merit)) if merit >= least => chosen.push(next),
            _ => break,
        }
    }
    if !chosen.iter().any(|sentence| states_limit(sentence)) {
        chosen.extend(limit(&sentences, &chosen, gist));
    }
    chosen.sort_by_key(|sentence| (sentence.passage.number != first.passage.number, sentence.passage.number));
    chosen.into_iter().map(|sentence| sentence.passage).collect()
}

/// For a lead source that says little: a sentence from the next best reports that adds a figure
/// which another of the `reports` gives too.
pub fn supplement<'a>(
    chosen: &[Passage],
    others: &[&'a Document],
    reports: &[&Document],
    gist: &Gist,
) -> Option<Passage<'a>> {
    let &[first] = chosen else { return None };
    let first = Sentence::new(first);
    let told = amounts(&first.text);
    let adds = |next: &Sentence| {
        let figures = amounts(&next.text);
        // A figure of the same kind would repeat the lead's, or quarrel with it.
        let is_new = |figure: &Quantity| {
            !told.iter().any(|known| figure.same_kind(known) || figure.agrees_with(known))
        };
        !figures.is_empty()
            && figures.iter().all(is_new)
            && first.weight() + next.weight() <= ENTRY_WEIGHT
            && gist.share_of(&next.terms) > ON_THE_STORY
            && coverage(&next.terms, &first.terms) < REPEATS_IN_OTHER_WORDS
            && coverage(&first.terms, &next.terms) < REPEATS_IN_OTHER_WORDS
            && can_stand_alone(next.passage)
            && can_follow(next, &[&first])
            && !looks_back(&next.text)
            && !cues::rumour(&next.text)
            && SharedFacts::new(next.passage.document, reports).has_figure_of(&next.text)
    };
    let mut sentences = others.iter().flat_map(|report| quotable(report).into_iter().take(SUPPLEMENTS_READ));
    sentences.find(adds).map(|sentence| sentence.passage)
}

/// About how many words `terms` has that `known` lacks.
pub(super) fn words_beyond(terms: &TermSet, known: &TermSet) -> f32 {
    let words = |term: &String| if term.starts_with(is_cjk) { WORDS_PER_CHINESE_TERM } else { 1.0 };
    terms.difference(known).map(words).sum()
}

/// Whether the sentence adds to those that were chosen, and reads without a flaw after them.
fn can_follow(next: &Sentence, chosen: &[&Sentence]) -> bool {
    let text = &next.text;
    let report = next.passage.document;
    let known: TermSet = chosen.iter().flat_map(|sentence| sentence.terms.iter().cloned()).collect();
    let is_chosen = chosen.iter().any(|sentence| sentence.passage.id() == next.passage.id());
    // With a figure that the entry has already, fewer shared words show a repeat.
    let most_shared = if repeats_amount(next, chosen) { REPEATS_IN_OTHER_WORDS } else { REPEATS };
    let repeats =
        coverage(&next.terms, &known) >= most_shared && !adds_figure(next, chosen) && !states_limit(next);
    if is_chosen || repeats || coverage(&next.terms, &known) == 1.0 || flaws::has_run_in(text) {
        return false;
    }
    if is_notice(report) && calls_for_action(text) {
        return true;
    }
    if coverage(&next.terms, &term_set(report.title())) >= REPEATS_TITLE {
        return false;
    }
    let told: String = chosen.iter().map(|sentence| sentence.text.as_str()).collect();
    let has_its_context = chosen.iter().any(|sentence| next.comes_right_after(sentence));
    let needs_context = flaws::leans_back(text) || flaws::has_unnamed_subject(text);
    let is_personal =
        (flaws::is_chatty(text) && !is_notice(report)) || (flaws::says_we(text) && !speaks_as_we(chosen[0]));
    let is_aside = flaws::is_florid(text)
        || flaws::is_comment(text)
        || flaws::is_blurb(text)
        || flaws::is_remark(text)
        || flaws::is_market_talk(text);
    (has_its_context || !needs_context)
        && !is_personal
        && !is_aside
        && !flaws::has_stale_day(text)
        && !flaws::has_stale_week(text)
        && !names_a_stranger(next, &told)
}

fn merit(next: &Sentence, chosen: &[&Sentence], gist: &Gist, shared: &SharedFacts) -> f32 {
    let text = &next.text;
    let is_notice = is_notice(next.passage.document);
    let number = next.passage.number;
    let before = chosen.iter().map(|sentence| sentence.passage.number).filter(|&known| known < number).max();
    let nearness = match before {
        Some(known) if number > chosen[0].passage.number => 0.55 / (number - known) as f32,
        _ if is_notice => 0.0,
        _ => -1.0,
    };
    let gains = 0.4 * gist.share_of(&next.terms)
        + points_if(adds_figure(next, chosen), 0.15)
        + points_if(shared.has_figure_of(text), 0.25)
        + points_if(calls_for_action(text), 0.8)
        + points_if(is_notice, 0.3);
    let is_concrete = adds_figure(next, chosen) || cues::act(text) || states_limit(next) || is_notice;
    let losses = points_if(cues::superlative(text) || cues::praise(text), 0.15)
        + points_if(!is_concrete, 0.1)
        + points_if(next.weight() < LIGHTEST_FACT && !is_notice && !states_limit(next), 0.5)
        + points_if(looks_back(text) && !calls_for_action(text), 2.0)
        + points_if(chosen.len() > 1 && !is_notice, 0.15);
    nearness + gains - losses
}

/// What a sentence gains by telling the part of the title that the entry lacks, if that is much of it.
fn tells_title(next: &Sentence, chosen: &[&Sentence], title: &TermSet) -> f32 {
    let is_told = |term: &String| chosen.iter().any(|sentence| sentence.terms.contains(term));
    let untold: TermSet = title.iter().filter(|term| !is_told(term)).cloned().collect();
    let share_added = coverage(&untold, &next.terms);
    let lacks_much = untold.len() as f32 > MUCH_OF_TITLE * title.len() as f32;
    points_if(lacks_much && share_added >= MUCH_OF_TITLE, share_added)
}

/// The first limit near the opening, with the sentence before it if it cannot be read without.
fn limit<'s, 'a>(
    sentences: &'s [Sentence<'a>],
    chosen: &[&'s Sentence<'a>],
    gist: &Gist,
) -> Vec<&'s Sentence<'a>> {
    for (place, limit) in sentences.iter().enumerate().filter(|(_, sentence)| states_limit(sentence)) {
        let is_near = limit.passage.number.abs_diff(chosen[0].passage.number) <= REACH_OF_LIMIT;
        let is_notice = is_notice(limit.passage.document);
        if !(is_near || (is_notice && gist.share_of(&limit.terms) > ON_THE_STORY)) {
            continue;
        }
        // A notice has one subject, so its "it" is never in doubt.
        let is_plain = is_notice
            && !flaws::has_run_in(&limit.text)
            && chosen.iter().all(|known| known.text != limit.text);
        if is_plain || can_follow(limit, chosen) {
            return vec![limit];
        }
        if let Some(before) = sentences[..place].last().filter(|before| can_follow(before, chosen))
            && can_follow(limit, &[chosen, &[before]].concat())
        {
            return vec![before, limit];
        }
    }
    Vec::new()
}

/// A news report's "is not" and "only" are mostly argument, so it must speak of who can have or do something.
fn states_limit(sentence: &Sentence) -> bool {
    let is_of_use = pattern!(
        r"(?i)availab|support|access|limited to|requir|waitlist|except|exclud|licen[cs]e|permit|works|users|subscribers|disclos|publish|yet|支[持援]|开放|仅[限面对向]|可用|公布|披露|透露|除外|首批|暂|尚"
    );
    cues::limit(&sentence.text)
        && (is_notice(sentence.passage.document) || is_of_use.is_match(&sentence.text))
}

/// Whether "we" can be taken for the maker of a notice that opens so.
fn speaks_as_we(opening: &Sentence) -> bool {
    is_notice(opening.passage.document)
        && (flaws::says_we(&opening.text) || !opening.passage.document.link.starts_with("http"))
}

/// "In May 2019" is background, and "will start in May 2027" is not.
fn looks_back(sentence: &str) -> bool {
    let years_lie_ahead = pattern!(r"\bwill\b").is_match(sentence) && !flaws::opens_in_the_past(sentence);
    if years_lie_ahead {
        return cues::background(&pattern!(r"\b20[0-9]{2}\b").replace_all(sentence, ""));
    }
    cues::background(sentence)
}

/// It sets a deadline, or corrects what was said.
pub(super) fn calls_for_action(sentence: &str) -> bool {
    cues::correction(sentence) || (cues::deadline(sentence) && !quantities(sentence).is_empty())
}

fn adds_figure(next: &Sentence, chosen: &[&Sentence]) -> bool {
    let told: Vec<Quantity> = chosen.iter().flat_map(|sentence| quantities(&sentence.text)).collect();
    let is_new = |figure: &Quantity| !figure.spelled && !told.iter().any(|known| figure.agrees_with(known));
    quantities(&next.text).iter().any(is_new)
}

fn repeats_amount(next: &Sentence, chosen: &[&Sentence]) -> bool {
    let told: Vec<Quantity> = chosen.iter().flat_map(|sentence| amounts(&sentence.text)).collect();
    amounts(&next.text).iter().any(|figure| told.iter().any(|known| figure.agrees_with(known)))
}

pub(super) fn amounts(text: &str) -> Vec<Quantity> {
    // A small bare number is as often a time of day or a part of a name, and is shared by chance.
    let is_telling = |figure: &Quantity| {
        figure.is_amount()
            && matches!(figure.value, Value::Amount { value, unit, .. } if unit.is_some() || value >= 100.0)
    };
    quantities(text).into_iter().filter(is_telling).collect()
}

/// The amounts that a story's other publishers give near the top of their reports.
struct SharedFacts(Vec<Quantity>);

impl SharedFacts {
    const PASSAGES_READ: usize = 8;

    fn new(report: &Document, others: &[&Document]) -> Self {
        let others = others.iter().filter(|other| other.attribution.witness != report.attribution.witness);
        let passages = others.flat_map(|other| other.passages.iter().take(Self::PASSAGES_READ));
        Self(passages.flat_map(|passage| amounts(passage)).collect())
    }

    fn has_figure_of(&self, sentence: &str) -> bool {
        amounts(sentence).iter().any(|figure| self.0.iter().any(|other| figure.agrees_with(other)))
    }
}
