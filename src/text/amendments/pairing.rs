//! Pairs each new value of a later notice with the old one that answered the same question.

use chrono::{Datelike, NaiveDate};

use super::{
    facts::{Fact, Value, facts},
    matter::{Closeness, Proof, proof_needed},
    notice::{Notice, Statement},
    words::Words,
};

/// A day with no year has passed if it lies up to this many days before a notice. Further back, it is next year's.
const RECENT_DAYS: i64 = 45;
/// What a pair gains if the later notice quotes the old value: more than any shared words can give.
const QUOTED: f32 = 10.0;
/// What it gains if both are said of the matter as a whole. This only settles ties.
const OF_THE_MATTER: f32 = 0.25;

/// The words that a new value may be said of and the old one was not: in a clause that shares nothing with the old
/// one, and in one that does. A writer rewords freely, but many new words tell of something else.
const NEW_WORDS_ALONE: f32 = 1.5;
const NEW_WORDS_BESIDE_SHARED: f32 = 2.5;
/// A clause that tells of a change may have this many more.
const NEW_WORDS_IN_CHANGE: f32 = 2.0;

/// One fact of a notice that a later one replaces.
#[derive(Clone, Debug)]
pub struct Amendment {
    /// The numbers of the passages that give the old value and the new.
    pub old_passage: usize,
    pub new_passage: usize,
    /// The later notice says that something has changed, and does not only give another value.
    is_announced: bool,
    old: Fact,
    new: Fact,
}

impl Amendment {
    /// Whether the claim gives the old value, and not the new one beside it.
    pub fn outdates(&self, claim: &str) -> bool {
        let facts = facts(claim);
        let gives_new = |fact: &Fact| fact.agrees_with(&self.new) && !self.replaces(fact);
        facts.iter().any(|fact| self.replaces(fact)) && !facts.iter().any(gives_new)
    }

    /// Whether to go by it. Unless the later text is the party's own, another amount with no word of a change may
    /// be a retelling's mistake.
    pub fn holds(&self, is_primary: bool) -> bool {
        is_primary || self.is_announced || !self.old.is_amount()
    }

    pub(super) fn replaces(&self, fact: &Fact) -> bool {
        fact.agrees_with(&self.old) && fact.until.is_some() == self.old.until.is_some()
    }
}

/// The facts of `first` that `later` replaces. The caller knows that one party issued both, in this order.
pub fn amendments(first: &Notice, later: &Notice, closeness: Closeness) -> Vec<Amendment> {
    let Some(needed) = proof_needed(first, later, closeness) else { return Vec::new() };
    let mut pairs = Vec::new();
    for new in later.statements.iter().filter(|new| is_new(new, first, later)) {
        for old in first.statements.iter().filter(|old| old.fact.same_kind(&new.fact) && !old.is_former) {
            let pair = Pair { first, later, old, new };
            pairs.extend(pair.merit().map(|merit| (merit, pair)));
        }
    }
    // One quoted day or place shows that the notices are on one matter, for their other facts too.
    let is_proven = |pair: &Pair| pair.proof() >= needed && (needed < Proof::QuotesOld || pair.is_telling());
    if !pairs.iter().any(|(_, pair)| is_proven(pair)) {
        return Vec::new();
    }
    // "From 1 June the fee is $12" changes the fee, and no day.
    let changed_passages: Vec<usize> =
        pairs.iter().filter(|(_, pair)| !pair.is_of_days()).map(|(_, pair)| pair.new.passage).collect();
    pairs.retain(|(_, pair)| {
        !(pair.is_of_days() && pair.new.is_onset && changed_passages.contains(&pair.new.passage))
    });
    // The sort is stable, so of equal pairs the one with the earlier facts wins.
    pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut found: Vec<Amendment> = Vec::new();
    for (_, pair) in pairs {
        let (old, new) = (&pair.old.fact, &pair.new.fact);
        if !found.iter().any(|known| known.old.agrees_with(old) || known.new.agrees_with(new)) {
            found.push(Amendment {
                old_passage: pair.old.passage,
                new_passage: pair.new.passage,
                is_announced: pair.proof() >= Proof::SaysChanged,
                old: old.clone(),
                new: new.clone(),
            });
        }
    }
    found.sort_by_key(|amendment| amendment.new_passage);
    found
}

/// The later notice gives it as what holds now, and the first did not give it.
fn is_new(new: &Statement, first: &Notice, later: &Notice) -> bool {
    let is_known = |old: &Statement| {
        old.fact.agrees_with(&new.fact)
            && !old.is_former
            && !(new.is_change && new.role.is_errand() != old.role.is_errand() && new.role.is_errand())
    };
    let is_addition = new.is_addition || (later.announces_addition && !new.is_change);
    // One place has two names in two languages.
    let is_comparable = !new.fact.is_place() || first.language == later.language;
    is_comparable && !(new.is_former || is_addition || first.statements.iter().any(is_known))
}

/// An old and a new value of one kind.
struct Pair<'a> {
    first: &'a Notice,
    later: &'a Notice,
    old: &'a Statement,
    new: &'a Statement,
}

impl Pair<'_> {
    /// How well the two fit as answers to one question. None if they answer different ones.
    fn merit(&self) -> Option<f32> {
        let Self { first, later, old, new } = *self;
        if old.fact.agrees_with(&new.fact) || self.is_restated() {
            return None;
        }
        let subject = first.subject().vocabulary();
        let of_subject = |statement: &Statement| statement.about.overlap(&subject).known;
        let shared = new.about.overlap(&old.about.vocabulary()).known;
        // Words of the subject fit every fact of the notice, so they say little of which is meant.
        let specific = (shared - of_subject(old).min(of_subject(new))).max(0.0);
        let merit = specific + self.shared_roles() + OF_THE_MATTER * (shared + of_subject(old).min(1.0));
        let fits = self.roles_fit();
        if let Some(quote) = self.quote() {
            return (fits || quote.passage == new.passage).then_some(merit + QUOTED + f32::from(fits));
        }
        if !fits || (!self.says_changed() && self.is_over()) {
            return None;
        }
        if first.language != later.language {
            return new.is_change.then_some(merit);
        }
        let is_rival =
            !new.about.qualified(&first.vocabulary).is_disjoint(&old.about.qualified(&later.vocabulary));
        let in_common = specific + self.shared_roles();
        let is_anchored = in_common >= 1.0 || shared >= 1.0 || of_subject(new) >= 1.0;
        let allowed = if is_anchored { NEW_WORDS_BESIDE_SHARED + in_common } else { NEW_WORDS_ALONE };
        let is_reworded =
            self.new_words(&new.about) <= allowed + NEW_WORDS_IN_CHANGE * f32::from(new.is_change);
        (is_reworded && !is_rival && !self.has_other_subject(in_common)).then_some(merit)
    }

    /// How many of the words were said neither of the old value nor of the matter as a whole.
    fn new_words(&self, words: &Words) -> f32 {
        let mut known = self.old.about.vocabulary();
        known.add_words(&self.first.subject());
        known.add_words(&self.first.opening);
        words.overlap(&known).foreign
    }

    /// Whether the new value is said of another thing, as in "the parking fee is $4" or "slides follow on 3 May".
    fn has_other_subject(&self, in_common: f32) -> bool {
        if self.later.is_on_own_topic(self.new, self.first) {
            return true;
        }
        // One new word may be another name for the same thing, if something else ties the two clauses.
        let may_be_renamed = if self.new.fact.is_amount() {
            self.says_changed() && in_common >= 2.0
        } else {
            self.says_changed() || in_common >= 1.0
        };
        self.new_words(&self.new.subject) >= if may_be_renamed { 2.0 } else { 1.0 }
    }

    fn says_changed(&self) -> bool {
        self.new.is_change || self.later.announces_change
    }

    fn shared_roles(&self) -> f32 {
        let (old, new) = (self.old.role, self.new.role);
        let is_when = self.new.fact.is_when();
        let is_count = matches!(self.new.fact.value, Value::Amount { unit: None, .. });
        let shared = [
            old.signing_up && new.signing_up,
            old.paying && new.paying,
            is_when && old.is_last_moment() && new.is_last_moment(),
            self.new.fact.is_amount() && old.capacity && new.capacity || is_count && self.counts_the_same(),
        ];
        shared.into_iter().map(f32::from).sum()
    }

    fn counts_the_same(&self) -> bool {
        !self.old.fact.counts.is_empty() && self.old.fact.counts == self.new.fact.counts
    }

    /// Whether both could answer one question: a deadline does not replace the day of the event.
    fn roles_fit(&self) -> bool {
        let (old, new) = (self.old.role, self.new.role);
        match self.new.fact.value {
            Value::Amount { unit: None, .. } => {
                let is_unnamed = self.old.fact.counts.is_empty() || self.new.fact.counts.is_empty();
                let shares_words = self.new.about.overlap(&self.old.about.vocabulary()).known >= 1.0;
                self.counts_the_same() || (old.capacity && new.capacity) || (is_unnamed && shares_words)
            }
            Value::Amount { .. } => true,
            Value::Place(_) => old.signing_up == new.signing_up || self.is_only_choice(),
            _ => {
                let is_range = self.old.fact.until.is_some() || self.new.fact.until.is_some();
                let ends_fit = is_range || old.is_last_moment() == new.is_last_moment();
                let errands_fit = old.is_errand() == new.is_errand()
                    || (old.is_last_moment() && new.is_last_moment() && !old.signing_up && !new.signing_up);
                let is_other_errand = old.signing_up != new.signing_up && old.paying != new.paying;
                (ends_fit && errands_fit && !is_other_errand) || self.is_only_choice()
            }
        }
    }

    /// The notice tells of a change, the clause asks nothing of readers, and the first notice has one fact of the kind.
    fn is_only_choice(&self) -> bool {
        let is_other = |other: &Statement| {
            other.fact.same_kind(&self.old.fact) && !other.fact.agrees_with(&self.old.fact)
        };
        self.says_changed() && !self.new.role.is_errand() && !self.first.statements.iter().any(is_other)
    }

    fn mentions_of_old(&self) -> impl Iterator<Item = &Statement> {
        self.later.statements.iter().filter(|statement| statement.fact.agrees_with(&self.old.fact))
    }

    /// Where the later notice gives the old value as the former one.
    fn quote(&self) -> Option<&Statement> {
        self.mentions_of_old().find(|mention| mention.is_former && !mention.is_kept)
    }

    /// The later notice gives the old value as one that holds.
    fn is_restated(&self) -> bool {
        let holds = |mention: &Statement| {
            // One end of a range may stay while the other moves.
            let is_whole = mention.fact.until.is_some() == self.old.fact.until.is_some();
            // "We are busy on 3 May, so the talk moves to 10 May" names the old value as the reason.
            let is_reason =
                self.new.is_change && mention.passage <= self.new.passage && self.is_only_choice();
            let is_discussed = mention.fact.is_place() && mention.opens_clause;
            is_whole && (mention.is_kept || !(is_reason || is_discussed))
        };
        self.quote().is_none() && self.mentions_of_old().any(holds)
    }

    fn proof(&self) -> Proof {
        let repeats_a_day = self.later.repeats_a_day_of(self.first);
        let shared = self.new.about.overlap(&self.old.about.vocabulary()).known;
        let names_matter = self.new.subject.overlap(&self.first.subject().vocabulary()).known >= 1.0;
        let echoes =
            (shared + self.shared_roles() >= 2.0 || names_matter) && self.new_words(&self.new.subject) < 1.0;
        if self.quote().is_some() || (self.says_changed() && repeats_a_day) {
            Proof::QuotesOld
        } else if self.says_changed() {
            Proof::SaysChanged
        } else if echoes || repeats_a_day {
            Proof::SameWords
        } else {
            Proof::OtherValue
        }
    }

    /// Whether the quoted value is one that two matters would seldom share, as they would an hour or a weekday,
    /// or is said of the first notice's own subject.
    fn is_telling(&self) -> bool {
        !matches!(self.old.fact.value, Value::Time(_) | Value::Weekday(_))
            || self.later.repeats_a_day_of(self.first)
            || self.new.subject.overlap(&self.first.subject().vocabulary()).known >= 1.0
    }

    fn is_of_days(&self) -> bool {
        matches!(self.new.fact.value, Value::Day { .. })
    }

    /// All that the first notice announced had happened before the later one, which so announces the next of a series.
    fn is_over(&self) -> bool {
        let Some(today) = self.later.day else { return false };
        let days = self.first.statements.iter().filter(|statement| !statement.is_onset);
        let last_days = days.map(|statement| statement.fact.until.as_ref().unwrap_or(&statement.fact.value));
        let passed: Vec<bool> = last_days.filter_map(|value| has_passed(value, today)).collect();
        !passed.is_empty() && !passed.contains(&false)
    }
}

/// None if the value is no day of a known month.
fn has_passed(value: &Value, today: NaiveDate) -> Option<bool> {
    let &Value::Day { month: Some(month), day } = value else { return None };
    let mut dates = [today.year(), today.year() - 1]
        .into_iter()
        .filter_map(|year| NaiveDate::from_ymd_opt(year, month, day));
    Some(dates.any(|date| (1..=RECENT_DAYS).contains(&(today - date).num_days())))
}
