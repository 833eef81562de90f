//! The budgets for requests, tokens, money and time.

use std::{
    cell::Cell,
    time::{Duration, Instant},
};

use anyhow::{Result, bail};
use chrono_tz::Tz;

use super::{Fault, Purpose, output_room};
use crate::{
    clock,
    config::Model,
    model::{
        draft::Usage,
        ids::{ReservationId, RunId},
        time::month_start,
    },
    store::Store,
};

/// Editing leaves this share of each budget, so that what it wrote last can still be checked.
const CHECKING_SHARE: f64 = 0.15;
/// Stands in for an output price of zero, which cannot be divided by.
const LEAST_TOKEN_PRICE: f64 = 1e-15;

pub struct Meter<'a> {
    model: &'a Model,
    store: &'a Store,
    run: RunId,
    zone: Tz,
    started: Instant,
    earlier_time: Duration,
    used: Cell<Usage>,
}

/// What an earlier client of the same run took from the budgets.
#[derive(Clone, Copy, Default)]
pub struct Spent {
    pub usage: Usage,
    time: Duration,
}

pub struct Reservation {
    row: ReservationId,
    pub worst: Usage,
}

impl<'a> Meter<'a> {
    pub fn new(model: &'a Model, store: &'a Store, run: RunId, zone: Tz) -> Self {
        Self {
            model,
            store,
            run,
            zone,
            started: Instant::now(),
            earlier_time: Duration::ZERO,
            used: Cell::default(),
        }
    }

    pub fn used(&self) -> Usage {
        self.used.get()
    }

    pub fn spent(&self) -> Spent {
        Spent { usage: self.used(), time: self.earlier_time + self.started.elapsed() }
    }

    pub fn after(self, spent: Spent) -> Self {
        Self { earlier_time: spent.time, used: Cell::new(spent.usage), ..self }
    }

    pub fn time_left(&self) -> Duration {
        Duration::from_secs(self.model.max_seconds).saturating_sub(self.spent().time)
    }

    pub fn out_of_time(&self) -> Fault {
        Fault::Limit(format!("the limit of {} seconds was reached (max_seconds)", self.model.max_seconds))
    }

    /// The usage of one request of this size.
    pub fn priced(&self, input_tokens: usize, output_tokens: usize) -> Usage {
        let price =
            |tokens: usize, per_million: Option<f64>| tokens as f64 * per_million.unwrap_or(0.0) / 1e6;
        let cost =
            price(input_tokens, self.model.input_price) + price(output_tokens, self.model.output_price);
        Usage { requests: 1, input_tokens, output_tokens, cost }
    }

    /// Books the worst case. The answer is given less room rather than none, while any is left.
    pub fn reserve(&self, input: usize, mut output: usize, purpose: Purpose) -> Result<Reservation> {
        let model = self.model;
        let used = self.used();
        let now = clock::now();
        let share = if purpose == Purpose::Checking { 1.0 } else { 1.0 - CHECKING_SHARE };
        if self.spent().time.as_secs_f64() >= model.max_seconds as f64 * share {
            bail!(self.out_of_time());
        }
        let kept_for_checking = usize::from(purpose != Purpose::Checking && model.max_requests > 1);
        if used.requests + kept_for_checking >= model.max_requests {
            bail!(Fault::Limit(format!(
                "the limit of {} requests was reached (max_requests)",
                model.max_requests
            )));
        }
        let least = output_room::LEAST.min(output);
        // Shrinks the answer to the tokens that a budget has room for, or fails with that budget's message.
        let mut shrink_to = |room: f64, limit: String| {
            output = output.min(room.max(0.0) as usize);
            if output < least { Err(Fault::Limit(limit)) } else { Ok(()) }
        };
        let tokens_left =
            model.max_tokens_per_run as f64 * share - (used.input_tokens + used.output_tokens + input) as f64;
        shrink_to(
            tokens_left,
            format!("the limit of {} tokens was reached (max_tokens_per_run)", model.max_tokens_per_run),
        )?;
        let before_run = self.store.spent_since(month_start(now, self.zone))? - used.cost;
        for (cap, earlier, key) in [
            (model.max_cost_per_run, 0.0, "max_cost_per_run"),
            (model.max_cost_per_month, before_run, "max_cost_per_month"),
        ] {
            if let Some(cap) = cap {
                let money_left = (cap - earlier) * share - used.cost - self.priced(input, 0).cost;
                shrink_to(
                    money_left / self.priced(0, 1).cost.max(LEAST_TOKEN_PRICE),
                    format!("the limit of {cap} {} was reached ({key})", model.currency),
                )?;
            }
        }
        let worst = self.priced(input, output);
        Ok(Reservation { row: self.store.reserve(self.run, now, &worst)?, worst })
    }

    /// Replaces the worst case with what was really used.
    pub fn settle(&self, reservation: &Reservation, real: Usage) -> Result<()> {
        self.used.set(self.used() + real);
        self.store.settle(reservation.row, &real)
    }
}
