//! Gives out what each fitted model is shown, so that `bench/fit.py` can fit it to labels.

use anyhow::Result;
use serde_json::{Value, json};

use super::{
    criteria::Criteria,
    embedder::Embedder,
    fit::{ALIKE, FIT, FIT_BY_EXAMPLES, Subject},
    kinds,
    merge::Merged,
    neighbours::neighbours,
    preferences::Preferences,
    rank::rank,
    rank_signals::RANK,
    retelling::{self, RETELLS},
    similarity,
    stories::{self, SAME_STORY},
    week::Week,
};
use crate::{
    config::Briefing,
    fitted::{Fitted, Signal},
    model::item::Item,
};

/// Signals are written to four decimal places.
const PRECISION: f64 = 1e4;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Stage {
    /// Each item: roundup, preview, harm
    Kinds,
    /// Each pair of linked events: one story or two
    Stories,
    /// Each fresh item against the older ones of its event: retold or new
    Retellings,
    /// Each item against each briefing's first interest
    Fit,
    /// Each story for each briefing, in the order of the shortlist
    Rank,
}

/// Writes a row for each thing that the stage measures.
pub fn dump(
    stage: Stage,
    items: &[Item],
    briefings: &[Briefing],
    criteria: &Criteria,
    embedder: &Embedder,
    write: &mut dyn FnMut(Value) -> Result<()>,
) -> Result<()> {
    let week = Week::gather(items, criteria, embedder)?;
    let mut rows = Rows { write, named: Vec::new() };
    match stage {
        Stage::Kinds => write_kinds(&week, &mut rows),
        Stage::Stories => write_stories(&week, &mut rows),
        Stage::Retellings => write_retellings(&week, &mut rows),
        Stage::Fit | Stage::Rank => briefings.iter().try_for_each(|briefing| {
            let criteria = Criteria::for_briefing(briefing, criteria.window);
            let preferences = Preferences::interpret(&criteria, embedder)?;
            match stage {
                Stage::Fit => write_fit(&week, &preferences, &briefing.name, &mut rows),
                _ => write_rank(&week, items, &criteria, &preferences, &briefing.name, &mut rows),
            }
        }),
    }
}

/// Writes a row for each pair of items that merging weighs. `ids` names the items.
pub fn dump_item_pairs(
    merged: &Merged,
    ids: &[&Value],
    write: &mut dyn FnMut(Value) -> Result<()>,
) -> Result<()> {
    let profiles = &merged.profiles.all;
    for (a, b) in neighbours(&merged.profiles) {
        let (a, b) = (a as usize, b as usize);
        if profiles[a].is_roundup || profiles[b].is_roundup {
            continue;
        }
        let (names, signals): (Vec<&str>, Vec<f32>) =
            similarity::signals(&profiles[a], &profiles[b]).into_iter().unzip();
        write(json!({"a": ids[a], "b": ids[b], "signals": signals, "names": names}))?;
    }
    Ok(())
}

fn write_kinds(week: &Week, rows: &mut Rows) -> Result<()> {
    for ((item, profile), fresh) in week.pool.iter().zip(&week.merged.profiles.all).zip(&week.fresh) {
        let row = || json!({"link": item.posting.link, "in_window": fresh});
        rows.add(&kinds::ROUNDUP, &kinds::roundup_signals(profile, &item.posting.title), row())?;
        rows.add(&kinds::PREVIEW, &kinds::preview_signals(profile), row())?;
        rows.add(&kinds::HARM, &kinds::harm_signals(profile), row())?;
    }
    Ok(())
}

fn write_stories(week: &Week, rows: &mut Rows) -> Result<()> {
    let links = |event: usize| -> Vec<&str> {
        week.merged.events[event]
            .iter()
            .filter(|&&member| week.fresh[member])
            .map(|&member| week.pool[member].posting.link.as_str())
            .collect()
    };
    for pair in stories::pairs(&week.merged) {
        let (a, b) = (links(pair.larger), links(pair.smaller));
        let in_window = !a.is_empty() && !b.is_empty();
        rows.add(&SAME_STORY, &pair.signals, json!({"a": a, "b": b, "in_window": in_window}))?;
    }
    Ok(())
}

fn write_retellings(week: &Week, rows: &mut Rows) -> Result<()> {
    let profiles = &week.merged.profiles.all;
    let link = |member: usize| &week.pool[member].posting.link;
    for members in &week.merged.events {
        let (fresh, known): (Vec<usize>, Vec<usize>) =
            members.iter().partition(|&&member| week.fresh[member]);
        if known.iter().all(|&member| profiles[member].days.is_none()) {
            continue;
        }
        let known_profiles: Vec<_> = known.iter().map(|&member| &profiles[member]).collect();
        let known_links: Vec<_> = known.into_iter().map(link).collect();
        for &member in &fresh {
            let signals = retelling::signals(&profiles[member], &known_profiles, fresh.len());
            rows.add(&RETELLS, &signals, json!({"link": link(member), "known": known_links}))?;
        }
    }
    Ok(())
}

fn write_fit(week: &Week, preferences: &Preferences, briefing: &str, rows: &mut Rows) -> Result<()> {
    let Some(meaning) = preferences.interests.first() else { return Ok(()) };
    let profiles = &week.merged.profiles;
    let examples = &meaning.examples;
    for member in week.stories.iter().flat_map(|story| story.fresh()) {
        let subject = Subject::new(&profiles.all[member], &profiles.words);
        let row = || json!({"briefing": briefing, "link": week.pool[member].posting.link});
        if examples.texts.is_empty() {
            for reading in &meaning.readings {
                rows.add(&FIT, &subject.fit_signals(reading), row())?;
            }
        } else {
            rows.add(&FIT_BY_EXAMPLES, &subject.example_signals(examples), row())?;
        }
        if examples.texts.len() == 1 {
            rows.add(&ALIKE, &subject.alike_signals(examples), row())?;
        }
    }
    Ok(())
}

fn write_rank(
    week: &Week,
    items: &[Item],
    criteria: &Criteria,
    preferences: &Preferences,
    briefing: &str,
    rows: &mut Rows,
) -> Result<()> {
    let selection = rank(week, criteria, preferences);
    for story in &selection.stories {
        let links: Vec<&str> = story.fresh().map(|index| items[index].posting.link.as_str()).collect();
        let row = json!({
            "briefing": briefing, "title": items[story.core[0]].posting.title, "links": links,
            "fits": story.fits, "can_take_a_place": story.can_take_a_place(),
        });
        rows.add(&RANK, &story.signals, row)?;
    }
    Ok(())
}

/// Writes rows of `{model, signals, …}`. The first row of each model also has the signals' `names`.
struct Rows<'a> {
    write: &'a mut dyn FnMut(Value) -> Result<()>,
    named: Vec<&'static str>,
}

impl Rows<'_> {
    fn add(&mut self, model: &Fitted, signals: &[Signal], mut row: Value) -> Result<()> {
        if !self.named.contains(&model.name) {
            self.named.push(model.name);
            row["names"] = signals.iter().map(|&(name, _)| name).collect();
        }
        row["model"] = model.name.into();
        row["signals"] =
            signals.iter().map(|&(_, value)| (f64::from(value) * PRECISION).round() / PRECISION).collect();
        (self.write)(row)
    }
}
