//! Finds the later notice that changes what a passage says.

use chrono_tz::Tz;

use super::{
    question::Asked,
    scoring::{Ranking, Scored, closeness},
    words::{Word, share_held, words_of},
};
use crate::{
    model::{document::Document, item::Item},
    text::{
        self,
        amendments::{Closeness, Notice, amendments},
        cues,
        terms::stemmed,
        word_list,
    },
};

/// How many characters of a notice are read to tell its matter, and whether it announces a change.
const OPENING_LENGTH: usize = 600;
/// Two notices are on one matter when one holds this share of the words in the other's title.
const SAME_MATTER: f32 = 0.35;
/// Two sentences are on one point when one holds this share of the other's words, or is this near in meaning.
const SAME_POINT_BY_WORDS: f32 = 0.4;
const SAME_POINT_BY_MEANING: f32 = 0.7;
/// A change is often worded briefly, so it may score this much below the passage that it replaces.
const MOST_BEHIND: f32 = 3.0;

/// The passage of the latest notice that changes the answer in `told`, if any does.
pub fn replacement<'r>(
    told: &'r Scored,
    ranking: &'r Ranking,
    asked: &Asked,
    zone: Tz,
) -> Option<&'r Scored> {
    let mut latest = told;
    // Each step goes to a later date, so this ends.
    while let Some(later) = next_version(latest, told, ranking, asked, zone) {
        latest = later;
    }
    (latest.item != told.item).then_some(latest)
}

/// Days, places and amounts are compared as in a briefing. Failing that, another sentence on the
/// same point will do, as a notice may change a name or a rule too.
fn next_version<'r>(
    current: &Scored,
    told: &Scored,
    ranking: &'r Ranking,
    asked: &Asked,
    zone: Tz,
) -> Option<&'r Scored> {
    let source = &ranking.items[current.item];
    let mut notices = ranking.items.iter().enumerate().filter(|(_, item)| amends(item, source, zone));
    notices.find_map(|(item, later)| {
        let changes = amendments(&as_notice(source, zone), &as_notice(later, zone), Closeness::Close);
        let mut passages = ranking.passages.iter().filter(|passage| passage.item == item);
        if let Some(change) = changes.iter().find(|change| change.outdates(&current.text)) {
            return passages.find(|passage| passage.number == change.new_passage);
        }
        let is_further_change = |other: &Scored| {
            announces_change(&other.text) && changes.iter().all(|change| change.new_passage != other.number)
        };
        passages.find(|other| {
            other.first_log_odds >= told.first_log_odds - MOST_BEHIND
                && (changes.is_empty() || is_further_change(other))
                && is_on_same_point(other, current, source, asked)
        })
    })
}

fn as_notice(item: &Item, zone: Tz) -> Notice {
    let day = item.published(zone).map(|date| date.day(zone));
    Notice::read(&Document::cut(&item.posting.title, item.body()), day)
}

/// Whether `later` came after `earlier`, is on the same matter, and announces a change.
pub fn amends(later: &Item, earlier: &Item, zone: Tz) -> bool {
    let dates = earlier.published(zone).zip(later.published(zone));
    let holds_title = |one: &Item, other: &Item| {
        share_held(&words_of(&other.posting.title), &stemmed(&opening(one))) >= SAME_MATTER
    };
    dates.is_some_and(|(earlier, later)| earlier.earliest(zone) < later.earliest(zone))
        && announces_change(&opening(later))
        && (holds_title(later, earlier) || holds_title(earlier, later))
}

fn announces_change(text: &str) -> bool {
    cues::correction(text) || cues::change(text) || word_list!("later.words.toml", "amendment").is_match(text)
}

fn is_on_same_point(later: &Scored, told: &Scored, source: &Item, asked: &Asked) -> bool {
    if later.number == 0
        || word_list!("later.words.toml", "unchanged").is_match(&later.text) && !announces_change(&later.text)
    {
        return false;
    }
    let mut facts_told = asked.facts.iter().filter(|fact| fact.is_given_by(&told.text)).peekable();
    if facts_told.peek().is_some() && !facts_told.any(|fact| fact.is_given_by(&later.text)) {
        return false;
    }
    let holds = |one: &Scored, other: &Scored| {
        share_held(&words_of(&other.text), &stemmed(&one.text)) >= SAME_POINT_BY_WORDS
    };
    cues::calls_off(&later.text)
        || changes_what_is_asked(later, told, source, asked)
        || holds(later, told)
        || holds(told, later)
        || closeness(later.vector.as_ref(), told.vector.as_ref()) >= SAME_POINT_BY_MEANING
}

/// It announces a change, and has the words by which the question points at `told` and not at its whole notice:
/// "teacher", in "Who is the teacher of the pottery workshop?".
fn changes_what_is_asked(later: &Scored, told: &Scored, source: &Item, asked: &Asked) -> bool {
    let holds = |text: &str, word: &Word| word.held_by(&stemmed(text)) > 0.0;
    let points_at_told = |word: &&Word| holds(&told.text, word) && !holds(&source.posting.title, word);
    let pointing: Vec<&Word> = asked.words.iter().filter(points_at_told).collect();
    announces_change(&later.text)
        && !pointing.is_empty()
        && pointing.iter().all(|word| holds(&later.text, word))
}

fn opening(item: &Item) -> String {
    format!("{}\n{}", item.posting.title, text::head(item.body(), OPENING_LENGTH))
}
