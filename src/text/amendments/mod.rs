//! Finds the facts of a notice that a later notice replaces: the same matter, and a different day, time,
//! place or amount.
//!
//! 1. `facts` finds those values in a sentence, and `notice` reads what each is said of.
//! 2. `matter` tells whether two notices are on one matter, and `siblings` whether they are on two of a series.
//! 3. `pair` measures an old and a new value, and `pairing` takes those that likely answer the same question.
//! 4. `cutting` parts a sentence into what was replaced and what stands.

mod cutting;
mod facts;
mod matter;
mod notice;
mod pair;
mod pairing;
mod siblings;
#[cfg(test)]
mod tests;
mod words;

pub use self::{
    cutting::cut,
    matter::{Closeness, are_look_alikes},
    notice::Notice,
    pairing::{Amendment, amendments, measured_pairs},
};
