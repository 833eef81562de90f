//! Numbers the terms of a week's items, and weighs them by how rare they are.

use std::sync::Arc;

use rustc_hash::FxHashMap;

/// Rarity is measured as if at least this many items had been read. Among three items, a shared
/// word is not a common one.
pub const BACKGROUND_ITEMS: f32 = 300.0;
/// Each term is taken to have this many more users, so that one use and two differ little.
const BACKGROUND_USERS: f32 = 2.0;

/// Numbers the terms, and counts the items that use each.
#[derive(Default)]
pub struct Vocabulary {
    ids: FxHashMap<Arc<str>, u32>,
    terms: Vec<Arc<str>>,
    /// For each term, the number of items that use it.
    pub users: Vec<u32>,
    items: usize,
}

/// The terms of one item.
pub struct TermIds {
    title: Vec<u32>,
    lead: Vec<u32>,
}

impl Vocabulary {
    /// Counts one item.
    pub fn add(&mut self, title: Vec<String>, lead: Vec<String>) -> TermIds {
        let title: Vec<u32> = title.into_iter().map(|term| self.intern(term)).collect();
        let lead: Vec<u32> = lead.into_iter().map(|term| self.intern(term)).collect();
        let mut distinct = [&title[..], &lead].concat();
        distinct.sort_unstable();
        distinct.dedup();
        self.users.resize(self.ids.len(), 0);
        for id in distinct {
            self.users[id as usize] += 1;
        }
        self.items += 1;
        TermIds { title, lead }
    }

    pub fn id(&self, term: &str) -> Option<u32> {
        self.ids.get(term).copied()
    }

    pub fn term(&self, id: u32) -> &str {
        &self.terms[id as usize]
    }

    pub fn title_bag(&self, ids: &TermIds) -> Bag {
        self.bag(&[&ids.title])
    }

    /// The title counts twice, and the lead once.
    pub fn whole_bag(&self, ids: &TermIds) -> Bag {
        self.bag(&[&ids.title, &ids.title, &ids.lead])
    }

    fn intern(&mut self, term: String) -> u32 {
        if let Some(id) = self.id(&term) {
            return id;
        }
        let id = self.terms.len() as u32;
        let term = Arc::<str>::from(term);
        self.ids.insert(term.clone(), id);
        self.terms.push(term);
        id
    }

    /// Weighs each term by TF-IDF.
    fn bag(&self, parts: &[&[u32]]) -> Bag {
        let mut ids = parts.concat();
        ids.sort_unstable();
        let weighed = |same: &[u32]| {
            let frequency = 1.0 + (same.len() as f32).ln();
            Term { id: same[0], weight: frequency * self.rarity(same[0]) }
        };
        Bag::normalised(ids.chunk_by(u32::eq).map(weighed).collect())
    }

    fn rarity(&self, id: u32) -> f32 {
        ((self.items as f32 + BACKGROUND_ITEMS) / (self.users[id as usize] as f32 + BACKGROUND_USERS)).ln()
    }
}

/// A sparse vector of length one.
#[derive(Default)]
pub struct Bag {
    /// Sorted by id.
    pub terms: Vec<Term>,
}

#[derive(Clone, Copy)]
pub struct Term {
    pub id: u32,
    pub weight: f32,
}

impl Bag {
    pub fn mean<'a>(bags: impl Iterator<Item = &'a Self>) -> Self {
        let mut all: Vec<Term> = bags.flat_map(|bag| &bag.terms).copied().collect();
        all.sort_by_key(|term| term.id);
        let summed =
            |same: &[Term]| Term { id: same[0].id, weight: same.iter().map(|term| term.weight).sum() };
        Self::normalised(all.chunk_by(|a, b| a.id == b.id).map(summed).collect())
    }

    pub fn cosine(&self, other: &Self) -> f32 {
        let mut mine = 0;
        let mut theirs = 0;
        let mut sum = 0.0;
        // This runs for every pair of neighbours, so it steps through both lists without branching.
        while let (Some(a), Some(b)) = (self.terms.get(mine), other.terms.get(theirs)) {
            sum += if a.id == b.id { a.weight * b.weight } else { 0.0 };
            mine += usize::from(a.id <= b.id);
            theirs += usize::from(b.id <= a.id);
        }
        sum
    }

    /// The share of this bag's weight whose terms `other` has too.
    pub fn held_by(&self, other: &Self) -> f32 {
        self.terms.iter().filter(|term| other.holds(term.id)).map(|term| term.weight * term.weight).sum()
    }

    /// This bag has terms, and `other` has none of them.
    pub fn is_foreign_to(&self, other: &Self) -> bool {
        !self.terms.is_empty() && self.held_by(other) == 0.0
    }

    pub fn holds(&self, id: u32) -> bool {
        self.terms.binary_search_by_key(&id, |term| term.id).is_ok()
    }

    fn normalised(mut terms: Vec<Term>) -> Self {
        let length = terms.iter().map(|term| term.weight * term.weight).sum::<f32>().sqrt();
        for term in &mut terms {
            term.weight /= length;
        }
        Self { terms }
    }
}
