//! Small logistic models over named signals. `bench/fit.py` fits them, and writes `weights.json`.

use std::{collections::HashMap, sync::OnceLock};

use serde::Deserialize;

/// Something that was measured, under the name that its weight has.
pub type Signal = (&'static str, f32);

#[derive(Deserialize)]
struct Weights {
    with_model: HashMap<String, f32>,
    by_words: HashMap<String, f32>,
}

static WEIGHTS: OnceLock<HashMap<String, Weights>> = OnceLock::new();

/// Uses these weights in place of the shipped ones, so that a trial needs no build. Call it before any is used.
pub fn use_for_trial(json: &str) -> serde_json::Result<()> {
    let weights = serde_json::from_str(json)?;
    WEIGHTS.get_or_init(|| weights);
    Ok(())
}

fn shipped_weights() -> HashMap<String, Weights> {
    serde_json::from_str(include_str!("weights.json")).expect("every test of a decision reads them")
}

/// One model, under its name in `weights.json`.
pub struct Fitted {
    pub name: &'static str,
    /// The weights for items that have vectors, in the order of the signals.
    with_model: OnceLock<Vec<f32>>,
    /// The weights for items that have none.
    by_words: OnceLock<Vec<f32>>,
}

impl Fitted {
    pub const fn named(name: &'static str) -> Self {
        Self { name, with_model: OnceLock::new(), by_words: OnceLock::new() }
    }

    /// What each signal adds to the log-odds. Every call must give the same signals in the same order.
    pub fn parts<'a>(&'a self, signals: &'a [Signal], has_model: bool) -> impl Iterator<Item = Signal> + 'a {
        let weights = if has_model { &self.with_model } else { &self.by_words };
        let weights = weights.get_or_init(|| self.look_up_weights(signals, has_model));
        signals.iter().zip(weights).map(|(&(name, value), weight)| (name, value * weight))
    }

    pub fn log_odds(&self, signals: &[Signal], has_model: bool) -> f32 {
        self.parts(signals, has_model).map(|(_, part)| part).sum()
    }

    /// A signal that has no weight counts for nothing.
    fn look_up_weights(&self, signals: &[Signal], has_model: bool) -> Vec<f32> {
        let own = WEIGHTS.get_or_init(shipped_weights).get(self.name);
        let own = own.map(|own| if has_model { &own.with_model } else { &own.by_words });
        let weight = |name: &str| own.and_then(|own| own.get(name)).copied();
        debug_assert!(
            signals.iter().all(|(name, _)| weight(name).is_some()),
            "the signals of {} have changed; run bench/fit.py",
            self.name
        );
        signals.iter().map(|(name, _)| weight(name).unwrap_or(0.0)).collect()
    }

    pub fn chance(&self, signals: &[Signal], has_model: bool) -> f32 {
        chance_of(self.log_odds(signals, has_model))
    }
}

pub fn chance_of(log_odds: f32) -> f32 {
    1.0 / (1.0 + (-log_odds).exp())
}
