//! Tells whether two notices are on one matter.

use super::{
    notice::Notice,
    siblings::name_siblings,
    words::{Overlap, Words},
};
use crate::text::{dates, word_list};

/// A notice that has this share of another's subject is on its matter. A later one often drops a word or two.
const MOST_OF_SUBJECT: f32 = 0.5;

/// What is known of two notices beyond their words.
#[derive(Clone, Copy, PartialEq)]
pub enum Closeness {
    Unknown,
    /// The embedding model finds them alike, or they are in one story.
    Close,
}

/// How the subjects of two notices stand to each other.
pub struct Matter {
    /// How much of the first's subject the later has, and the other way round.
    pub forward: Overlap,
    pub backward: Overlap,
    pub are_rivals: bool,
    pub are_contrasted: bool,
    /// Their titles name two of a series.
    pub are_siblings: bool,
    pub is_same: bool,
}

impl Matter {
    pub fn compare(first: &Notice, later: &Notice) -> Self {
        let forward = first.subject().overlap(&later.vocabulary);
        let (are_rivals, are_contrasted) = (are_rivals(first, later), are_contrasted(first, later));
        Self {
            forward,
            backward: later.subject().overlap(&first.vocabulary),
            are_rivals,
            are_contrasted,
            are_siblings: are_siblings(first, later),
            is_same: forward.share() >= MOST_OF_SUBJECT && !are_rivals && !are_contrasted,
        }
    }

    /// Notices that share no word of their subjects may still name one matter, if they are close in meaning.
    pub fn may_be_one(&self, closeness: Closeness) -> bool {
        closeness == Closeness::Close || self.forward.known >= 1.0 || self.backward.known >= 1.0
    }
}

/// Whether they are short notices of two like things on different days, such as a drill in each of two buildings.
pub fn are_look_alikes(first: &Notice, later: &Notice) -> bool {
    let have_days = first.days().next().is_some() && later.days().next().is_some();
    have_days
        && !(first.is_article || later.is_article || later.repeats_a_day_of(first))
        && (are_siblings(first, later) || are_rivals(first, later) || are_contrasted(first, later))
}

/// Their titles name two of a series, as 基础版 and 专业版 do. A numbered place may be what has changed, so the first
/// sentences are only read for it if the day is another too.
fn are_siblings(first: &Notice, later: &Notice) -> bool {
    let own_kinds = |notice: &Notice, other: &Notice| -> Vec<char> {
        let own = notice.kinds.iter().filter(|name| !other.text.contains(name.as_str()));
        own.filter_map(|name| name.chars().last()).collect()
    };
    let has_other_day = later.days().next().is_some() && !later.repeats_a_day_of(first);
    let naming = |notice: &Notice| {
        if has_other_day && !later.tells_of_change() { notice.head() } else { notice.title_words.join(" ") }
    };
    // In "Workshop moves to Building C", the building is the new value.
    let later_naming = naming(later);
    let later_naming = word_list!("amendments.words.toml", "new_value").replace(&later_naming, "");
    own_kinds(first, later).iter().any(|kind| own_kinds(later, first).contains(kind))
        || (has_other_day && differ_in_one_name(first, later))
        || name_siblings(&naming(first), first, &later_naming, later)
}

/// They qualify one word differently, as "poetry workshop" and "pottery workshop" do.
fn are_rivals(first: &Notice, later: &Notice) -> bool {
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
    is_own_name(ours, first, later) && is_own_name(theirs, later, first)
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
