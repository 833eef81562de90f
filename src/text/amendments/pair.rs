//! An old and a new value of one kind, and what tells whether they answer one question.

use chrono::{Datelike, NaiveDate};

use super::{
    facts::Value,
    matter::Matter,
    notice::{Notice, Statement},
    siblings::name_siblings,
    words::Words,
};
use crate::fitted::Signal;

/// A day with no year has passed if it lies up to this many days before a notice. Further back, it is next year's.
const RECENT_DAYS: i64 = 45;
/// A price or a count is often halved or doubled. Beyond that, it is likelier to be of something else.
const USUAL_FACTOR: f64 = 2.0;

pub struct Pair<'a> {
    pub first: &'a Notice,
    pub later: &'a Notice,
    pub matter: &'a Matter,
    pub old: &'a Statement,
    pub new: &'a Statement,
    /// The values that the later notice has and the first lacks.
    pub fresh: &'a [&'a Statement],
}

impl Pair<'_> {
    /// False where the notices themselves rule it out, whatever else speaks for it.
    pub fn is_possible(&self) -> bool {
        if self.old.fact.agrees_with(&self.new.fact) {
            return false;
        }
        if self.is_quoted() {
            return true;
        }
        // An article's many figures are on many things.
        let is_article = self.first.is_article || self.later.is_article;
        !(self.is_restated()
            || self.replaces_another()
            || self.matter.are_siblings
            || self.is_further_detail()
            || (is_article && !(self.matter.is_same && self.says_changed()))
            || (self.is_over() && !self.says_changed()))
    }

    pub fn is_announced(&self) -> bool {
        self.says_changed() || self.is_quoted()
    }

    pub fn is_of_days(&self) -> bool {
        matches!(self.new.fact.value, Value::Day { .. })
    }

    pub fn signals(&self) -> Vec<Signal> {
        let mut signals = vec![("base", 1.0)];
        signals.extend(self.of_matter());
        signals.extend(self.of_change());
        signals.extend(self.of_question());
        signals.extend(self.of_values());
        signals
    }

    /// Whether the two notices are on one matter.
    fn of_matter(&self) -> Vec<Signal> {
        let Self { first, later, matter, .. } = *self;
        vec![
            ("title_is_known", matter.backward.share()),
            ("no_subject_shared", f32::from(!matter.may_be_one(super::Closeness::Unknown))),
            ("first_is_retold", first.body.share_in(&later.vocabulary)),
            ("rival_subjects", f32::from(matter.are_rivals)),
            ("contrasted_titles", f32::from(matter.are_contrasted)),
            ("has_own_topic", f32::from(later.has_own_topic(first))),
            ("repeats_day", f32::from(later.repeats_a_day_of(first))),
            ("repeats_fact", f32::from(self.repeats_fact())),
        ]
    }

    /// Whether the later notice tells of a change, or of something more.
    fn of_change(&self) -> Vec<Signal> {
        let Self { first, later, new, .. } = *self;
        let unannounced = self.fresh.iter().filter(|other| !other.is_change).count();
        // A value of a kind that the first notice lacks is a further detail, and no sign of another event.
        let has_rival =
            |other: &&&Statement| first.statements.iter().any(|old| old.fact.same_kind(&other.fact));
        let mut kinds: Vec<&Statement> = Vec::new();
        for &other in self.fresh.iter().filter(has_rival) {
            if !kinds.iter().any(|known| known.fact.same_kind(&other.fact)) {
                kinds.push(other);
            }
        }
        let of_kind = self.fresh.iter().filter(|other| other.fact.same_kind(&new.fact));
        vec![
            ("announced", f32::from(self.is_announced())),
            ("sentence_says_changed", f32::from(new.is_change)),
            ("says_subject_changed", f32::from(self.says_changed()) * self.matter.forward.share()),
            ("gives_reason", f32::from(later.gives_reason)),
            ("says_rest_stands", f32::from(later.says_rest_stands)),
            ("offers_more", f32::from(later.offers_more)),
            ("tells_progress", f32::from(later.tells_progress && new.fact.is_amount() && !new.is_change)),
            ("many_kinds_differ", (kinds.len().max(1) as f32).ln()),
            ("many_facts_unannounced", (unannounced.max(1) as f32).ln()),
            ("many_new_of_kind", (of_kind.clone().count() as f32).ln()),
            (
                "another_is_announced",
                f32::from(of_kind.clone().any(|other| other.is_change && !new.is_change)),
            ),
        ]
    }

    /// Whether the two values answer one question.
    fn of_question(&self) -> Vec<Signal> {
        let Self { first, later, old, new, .. } = *self;
        let shared = new.about.overlap(&old.about.vocabulary());
        let is_rival =
            !new.about.qualified(&first.vocabulary).is_disjoint(&old.about.qualified(&later.vocabulary));
        let is_when = new.fact.is_when();
        let is_other = |other: &&Statement| other.fact.same_kind(&old.fact) && !other.is_former;
        let closest = first.statements.iter().filter(is_other).map(|other| self.likeness_to(other));
        vec![
            ("roles_fit", f32::from(self.roles_fit())),
            ("shared_roles", self.shared_roles(old)),
            ("paying_differs", f32::from(is_when && old.role.paying != new.role.paying)),
            ("signing_up_differs", f32::from(old.role.signing_up != new.role.signing_up)),
            ("ending_differs", f32::from(is_when && old.role.is_last_moment() != new.role.is_last_moment())),
            ("shared_words", shared.known.ln_1p()),
            ("clause_is_known", new.about.overlap(&first.vocabulary).share()),
            ("old_clause_is_retold", old.about.overlap(&later.vocabulary).share()),
            ("new_subject_words", self.new_words(&new.subject).ln_1p()),
            ("subject_of_own_topic", f32::from(later.is_on_own_topic(&new.subject, first))),
            ("clause_of_own_topic", f32::from(later.is_on_own_topic(&new.about, first))),
            ("rival_clauses", f32::from(is_rival)),
            ("sibling_clauses", f32::from(name_siblings(&old.sentence, first, &new.sentence, later))),
            ("another_fits_better", (closest.fold(0.0, f32::max) - self.likeness_to(old)).min(1.0)),
            ("many_old_of_kind", (first.statements.iter().filter(is_other).count() as f32).ln()),
        ]
    }

    fn of_values(&self) -> Vec<Signal> {
        let (old, new) = (&self.old.fact, &self.new.fact);
        let factor = match (&old.value, &new.value) {
            (Value::Amount { value: a, .. }, Value::Amount { value: b, .. }) if a.min(*b) > 0.0 => {
                a.max(*b) / a.min(*b)
            }
            _ => 1.0,
        };
        vec![
            ("is_amount", f32::from(new.is_amount())),
            ("is_place", f32::from(new.is_place())),
            ("is_time", f32::from(matches!(new.value, Value::Time(_)))),
            ("far_apart", (factor / USUAL_FACTOR).ln().clamp(0.0, 1.0) as f32),
            ("range_differs", f32::from(old.until.is_some() != new.until.is_some())),
            ("onset_differs", f32::from(self.is_of_days() && self.old.is_onset != self.new.is_onset)),
        ]
    }

    /// With no word of a change and no fact repeated, it speaks of a new thing: "Parking costs $3".
    fn is_further_detail(&self) -> bool {
        !self.says_changed()
            && !self.repeats_fact()
            && self.new_words(&self.new.subject) >= 1.0
            && self.specific_words(self.old) < 1.0
    }

    fn repeats_fact(&self) -> bool {
        let is_repeated =
            |old: &Statement| self.later.statements.iter().any(|one| one.fact.agrees_with(&old.fact));
        self.first.statements.iter().any(is_repeated)
    }

    /// The words and roles that the new value's clause shares with an old one's.
    fn likeness_to(&self, old: &Statement) -> f32 {
        let shared = self.new.about.overlap(&old.about.vocabulary()).known;
        self.specific_words(old)
            + self.shared_roles(old)
            + f32::from(old.role == self.new.role)
            + shared / 4.0
    }

    /// The shared words but those of the subject, which fit every fact of the notice.
    fn specific_words(&self, old: &Statement) -> f32 {
        let subject = self.first.subject().vocabulary();
        let of_subject = |statement: &Statement| statement.about.overlap(&subject).known;
        let shared = self.new.about.overlap(&old.about.vocabulary()).known;
        (shared - of_subject(old).min(of_subject(self.new))).max(0.0)
    }

    /// How many of the words were said neither of the old value nor of the matter as a whole.
    fn new_words(&self, words: &Words) -> f32 {
        let mut known = self.old.about.vocabulary();
        known.add_words(&self.first.subject());
        known.add_words(&self.first.opening);
        words.overlap(&known).foreign
    }

    fn says_changed(&self) -> bool {
        self.new.is_change || self.later.announces_change
    }

    fn shared_roles(&self, old: &Statement) -> f32 {
        let (ours, theirs) = (old.role, self.new.role);
        let fact = &self.new.fact;
        let is_count = matches!(fact.value, Value::Amount { unit: None, .. });
        let shared = [
            ours.signing_up && theirs.signing_up,
            ours.paying && theirs.paying,
            fact.is_when() && ours.is_last_moment() && theirs.is_last_moment(),
            fact.is_amount() && ours.capacity && theirs.capacity || is_count && old.fact.counts_as(fact),
        ];
        shared.into_iter().map(f32::from).sum()
    }

    /// Whether both could answer one question: a deadline does not replace the day of the event.
    pub fn roles_fit(&self) -> bool {
        let (old, new) = (self.old.role, self.new.role);
        match self.new.fact.value {
            Value::Amount { unit: None, .. } => {
                let is_unnamed = self.old.fact.counts.is_empty() || self.new.fact.counts.is_empty();
                let shares_words = self.new.about.overlap(&self.old.about.vocabulary()).known >= 1.0;
                self.old.fact.counts_as(&self.new.fact)
                    || (old.capacity && new.capacity)
                    || (is_unnamed && shares_words)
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

    /// The later notice gives the old value as the former one: in the new value's sentence, or in a role that fits.
    pub fn is_quoted(&self) -> bool {
        let is_withdrawn = |mention: &&Statement| {
            (mention.is_former || (mention.is_ruled_out && !self.old.is_ruled_out)) && !mention.is_kept
        };
        let mut quotes = self.mentions_of_old().filter(is_withdrawn);
        quotes.any(|quote| quote.passage == self.new.passage || self.roles_fit())
    }

    /// Its sentence names the value that it replaces, and that is not the old one.
    fn replaces_another(&self) -> bool {
        let Self { later, old, new, .. } = *self;
        let mut former =
            later.statements.iter().filter(|other| other.is_former && other.passage == new.passage);
        // One place has many names.
        !new.fact.is_place()
            && former.any(|other| other.fact.same_kind(&new.fact) && !other.fact.agrees_with(&old.fact))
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
        self.mentions_of_old().any(holds)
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
