//! Pairs each new value of a later notice with the old one that answered the same question.

use super::{
    facts::{Fact, facts},
    matter::{Closeness, Matter},
    notice::{Notice, Statement},
    pair::Pair,
};
use crate::fitted::{Fitted, Signal};

static AMENDS: Fitted = Fitted::named("amends");

/// The chance that it takes to strike a fact. The cases that were fitted on hold many more notices that announce
/// a change to something else than a real folder does, so less will do where one is announced.
const LEAST_CHANCE: f32 = 0.55;
const LEAST_CHANCE_IF_ANNOUNCED: f32 = 0.35;
/// This will do for the other facts of a notice that is known to amend.
const LEAST_FURTHER_CHANCE: f32 = 0.3;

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
    let matter = Matter::compare(first, later);
    if !matter.may_be_one(closeness) {
        return Vec::new();
    }
    let weighed = |pair| (chance(&pair), pair);
    let fresh = new_statements(first, later);
    let mut pairs: Vec<(f32, Pair)> =
        possible_pairs(first, later, &matter, &fresh).into_iter().map(weighed).collect();
    let least = |pair: &Pair| if pair.is_announced() { LEAST_CHANCE_IF_ANNOUNCED } else { LEAST_CHANCE };
    if !pairs.iter().any(|(chance, pair)| *chance >= least(pair)) {
        return Vec::new();
    }
    pairs.retain(|(chance, _)| *chance >= LEAST_FURTHER_CHANCE);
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
                is_announced: pair.is_announced(),
                old: old.clone(),
                new: new.clone(),
            });
        }
    }
    found.sort_by_key(|amendment| amendment.new_passage);
    found
}

/// For fitting: each old and new value that is weighed, as it is written, with what was measured on the two.
pub fn measured_pairs(first: &Notice, later: &Notice) -> Vec<([String; 2], Vec<Signal>)> {
    let matter = Matter::compare(first, later);
    let measured = |pair: &Pair| ([pair.old.written.clone(), pair.new.written.clone()], pair.signals());
    possible_pairs(first, later, &matter, &new_statements(first, later)).iter().map(measured).collect()
}

/// Words cannot be compared across languages, so there the later notice must say that the value has changed.
fn chance(pair: &Pair) -> f32 {
    if pair.first.language == pair.later.language {
        AMENDS.chance(&pair.signals(), false)
    } else {
        f32::from(pair.is_quoted() || (pair.new.is_change && pair.roles_fit()))
    }
}

fn possible_pairs<'a>(
    first: &'a Notice,
    later: &'a Notice,
    matter: &'a Matter,
    fresh: &'a [&'a Statement],
) -> Vec<Pair<'a>> {
    let mut pairs = Vec::new();
    for &new in fresh {
        for old in first.statements.iter().filter(|old| old.fact.same_kind(&new.fact) && !old.is_former) {
            pairs.push(Pair { first, later, matter, old, new, fresh });
        }
    }
    pairs.retain(Pair::is_possible);
    pairs
}

fn new_statements<'a>(first: &Notice, later: &'a Notice) -> Vec<&'a Statement> {
    later.statements.iter().filter(|new| is_new(new, first, later)).collect()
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
    // After one outage notice, the next gives its own day as one on which nothing can be had.
    let is_withdrawn =
        new.is_former || (new.is_ruled_out && !first.statements.iter().any(|old| old.is_ruled_out));
    is_comparable && !(is_withdrawn || is_addition || first.statements.iter().any(is_known))
}
