//! Finds the facts of a notice that a later notice replaces: the same matter, and a different day, time,
//! place or amount.
//!
//! 1. `facts` finds those values in a sentence, and `notice` reads what each is said of.
//! 2. `matter` tells whether two notices are on one matter.
//! 3. `pairing` pairs each new value with the old one that answered the same question.
//! 4. `cutting` parts a sentence into what was replaced and what stands.

mod cutting;
mod facts;
mod matter;
mod notice;
mod pairing;
#[cfg(test)]
mod tests;
mod words;

pub use self::{
    cutting::cut,
    matter::{Closeness, are_look_alikes},
    notice::Notice,
    pairing::{Amendment, amendments},
};
