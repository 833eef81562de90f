//! Tells whether two notices are on one matter.

use super::{
    notice::Notice,
    words::{Overlap, Words},
};
use crate::text::dates;

/// A notice that has this share of another's subject is on its matter. A later one often drops a word or two.
const MOST_OF_SUBJECT: f32 = 0.6;
/// This share will do if the two are close in meaning.
const HALF_OF_SUBJECT: f32 = 0.5;
/// This share will do if the later title has no word of its own.
const SOME_OF_SUBJECT: f32 = 0.3;

/// What is known of two notices beyond their words.
#[derive(Clone, Copy, PartialEq)]
pub enum Closeness {
    Unknown,
    /// The embedding model finds them alike, or they are in one story.
    Close,
}

/// What it takes for a later notice to replace a fact, from the least to the most.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Proof {
    /// It gives another value.
    OtherValue,
    /// It says that value of the very thing that the old one was said of.
    SameWords,
    /// It says that something has changed.
    SaysChanged,
    /// It quotes the old value.
    QuotesOld,
}

/// The less sure it is that the two are on one matter, the more it takes. None if they have nothing in common.
pub fn proof_needed(first: &Notice, later: &Notice, closeness: Closeness) -> Option<Proof> {
    let forward = first.subject().overlap(&later.vocabulary);
    let backward = later.subject().overlap(&first.vocabulary);
    let is_close = closeness == Closeness::Close;
    if forward.known < 1.0 && backward.known < 1.0 {
        // Close notices may name one matter in other words, unless the later plainly has a matter of its own.
        let may_be_same =
            first.language != later.language || !(later.has_own_topic(first) || are_rivals(first, later));
        return is_close.then_some(if may_be_same { Proof::SaysChanged } else { Proof::QuotesOld });
    }
    let is_same = is_same_subject(forward, backward, is_close);
    let proof = if are_rivals(first, later) {
        Proof::QuotesOld
    } else if first.is_article || later.is_article || are_contrasted(first, later) {
        if is_same { Proof::SaysChanged } else { Proof::QuotesOld }
    } else if later.has_own_topic(first) {
        Proof::SaysChanged
    } else if is_same {
        Proof::OtherValue
    } else {
        Proof::SameWords
    };
    Some(proof)
}

/// Whether they are short notices of two like things on different days, such as a drill in each of two buildings.
pub fn are_look_alikes(first: &Notice, later: &Notice) -> bool {
    let have_days = first.days().next().is_some() && later.days().next().is_some();
    have_days
        && !(first.is_article || later.is_article || later.repeats_a_day_of(first))
        && (are_rivals(first, later) || are_contrasted(first, later))
}

fn is_same_subject(forward: Overlap, backward: Overlap, is_close: bool) -> bool {
    let least = if backward.foreign == 0.0 {
        SOME_OF_SUBJECT
    } else if is_close {
        HALF_OF_SUBJECT
    } else {
        MOST_OF_SUBJECT
    };
    forward.share() >= least
}

/// They qualify one word differently, as "spring workshop" and "autumn workshop" do, or 基础版 and 专业版.
fn are_rivals(first: &Notice, later: &Notice) -> bool {
    let own_kinds = |notice: &Notice, other: &Notice| -> Vec<char> {
        let own = notice.kinds.iter().filter(|name| !other.text.contains(name.as_str()));
        own.filter_map(|name| name.chars().last()).collect()
    };
    if own_kinds(first, later).iter().any(|kind| own_kinds(later, first).contains(kind))
        || differ_in_one_name(first, later)
    {
        return true;
    }
    let ours = first.subject().qualified(&later.vocabulary);
    let mut naming = later.subject();
    if naming.overlap(&first.vocabulary).known == 0.0 {
        naming.extend(&later.opening);
    }
    !ours.is_disjoint(&naming.qualified(&first.vocabulary))
}

/// The titles run alike but for one name or label that the other notice never uses, as in "Drill at Elm Court" and
/// "Drill at Elm Mews".
fn differ_in_one_name(first: &Notice, later: &Notice) -> bool {
    let pairs = first.title_words.iter().zip(&later.title_words).enumerate();
    let differing: Vec<_> = pairs.filter(|(_, (a, b))| a != b).collect();
    let &[(place, (ours, theirs))] = differing.as_slice() else { return false };
    let is_own_name = |word: &str, notice: &Notice, other: &Notice| {
        let is_in_title_case = notice.title_words.iter().all(|word| !word.starts_with(char::is_lowercase));
        let is_name =
            place > 0 && !is_in_title_case && word.starts_with(char::is_uppercase) && !names_a_time(word);
        let is_label = word.starts_with(char::is_alphabetic) && word.contains(char::is_numeric);
        (is_name || is_label) && !other.text.contains(word)
    };
    // With no other day, it may be one event that has moved.
    let has_other_day = later.days().next().is_some() && !later.repeats_a_day_of(first);
    has_other_day && is_own_name(ours, first, later) && is_own_name(theirs, later, first)
}

fn names_a_time(word: &str) -> bool {
    dates::month_number(word).is_some() || word.parse::<chrono::Weekday>().is_ok()
}

/// Beside a word that the titles share, each has one that its own text repeats and the other notice lacks, as in
/// "Trip to the zoo" and "Trip to the castle".
fn are_contrasted(first: &Notice, later: &Notice) -> bool {
    [(first, later), (later, first)].into_iter().all(|(notice, other)| {
        let other_subject = other.subject().vocabulary();
        let has_own_word = |part: &Words| {
            part.overlap(&other_subject).known > 0.0 && part.only_in(&notice.body, &other.vocabulary) >= 1.0
        };
        notice.title.iter().any(has_own_word)
    })
}
