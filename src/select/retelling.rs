//! Tells a fresh report that retells older ones from one that resembles them and brings news, as a verdict
//! resembles the reports of its trial.

use super::{kinds, profile::Profile, similarity};
use crate::{
    clients::local_models::cosine_if_known,
    fitted::{Fitted, Signal},
    text::cues,
};

pub static RETELLS: Fitted = Fitted::named("retells");

/// `known` are the event's reports from before the window, or those that were told. `fresh_count` is the
/// number of the others.
pub fn signals(report: &Profile, known: &[&Profile], fresh_count: usize) -> [Signal; 9] {
    let highest =
        |measure: &dyn Fn(&Profile) -> f32| known.iter().map(|old| measure(old)).fold(0.0, f32::max);
    let meaning = |old: &Profile| cosine_if_known(report.vector.as_ref(), old.vector.as_ref());
    let gaps = known.iter().filter_map(|old| Some((report.days? - old.days?).max(0.0)));
    let same_site = highest(&|old| f32::from(!old.site.is_empty() && old.site == report.site));
    [
        ("base", 1.0),
        ("meaning", highest(&meaning)),
        ("strongest_link", highest(&|old| similarity::chance(report, old))),
        ("days_since", gaps.reduce(f32::min).unwrap_or(0.0).ln_1p()),
        ("known_reports", (known.len() as f32).ln()),
        ("fresh_reports", (fresh_count as f32).ln()),
        ("same_site", same_site),
        ("opinion_wording", f32::from(cues::opinion(report.title()))),
        ("after_previews", f32::from(known.iter().all(|old| kinds::is_preview(old)))),
    ]
}

pub fn chance(report: &Profile, known: &[&Profile], fresh_count: usize) -> f32 {
    RETELLS.chance(&signals(report, known, fresh_count), report.vector.is_some())
}
