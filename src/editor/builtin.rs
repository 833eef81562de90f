//! The editor that needs no hosted model: it takes the top stories and quotes their best source.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::{
    Assignment, Candidate, Edited, OwnerWish, Task,
    changes::{add_other_sides, development, later_change, reversal},
    excerpt::{self, Gist},
    telling::Telling,
};
use crate::{
    model::{
        document::Passage,
        draft::{Claim, Entry, Role, Status},
    },
    text::{self, titles},
    verify::Proposal,
};

/// This many stories at the top of the shortlist are close enough in rank for their text to decide.
const LEADING_STORIES: usize = 12;
/// An entry that is this likely to need no edit is as good as any, so its rank alone decides.
const WELL_TOLD: f32 = 0.7;
/// What the logarithm of that chance counts for beside the ranking's score. At even odds, a story loses one point.
const WEIGHT_OF_TELLING: f32 = 3.0;
/// In characters, for a sentence that must serve as the headline.
const LONGEST_HEADLINE: usize = 140;

/// Fills the places that are still free. A leading story that its sources tell poorly gives way to one that
/// scores less and that they tell well.
pub fn fill(shortlist: &[Candidate], assignment: &Assignment, edited: &mut Edited) -> Result<()> {
    let places: Vec<usize> = (0..shortlist.len()).filter(|&place| !shortlist[place].is_doubtful).collect();
    let (leading, rest) = places.split_at(places.len().min(LEADING_STORIES));
    let mut by_worth = Vec::new();
    // The order may differ from the scores', for variety or by a model's choice, and it holds.
    let mut score = f32::INFINITY;
    for &place in leading {
        score = score.min(shortlist[place].score);
        by_worth.push((place, score - cost_of_telling(&shortlist[place], assignment)));
    }
    by_worth.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut by_worth: Vec<usize> = by_worth.into_iter().map(|(place, _)| place).collect();
    let free_places = assignment.max_entries.saturating_sub(edited.entries.len());
    keep_interests_mixed(&mut by_worth, leading, shortlist, free_places);

    let mut written: BTreeMap<usize, Entry> = BTreeMap::new();
    for &place in by_worth.iter().chain(rest) {
        if edited.entries.len() + written.len() >= assignment.max_entries {
            break;
        }
        if is_told(&shortlist[place], edited.entries.iter().chain(written.values())) {
            continue;
        }
        match write(&shortlist[place], assignment)? {
            Some(entry) => {
                written.insert(place, entry);
            }
            None => edited.unreadable.push(place),
        }
    }

    let last_taken = written.keys().last().copied().unwrap_or_default();
    edited.entries.extend(written.into_values());
    for &place in leading.iter().filter(|&&place| place < last_taken) {
        if !is_told(&shortlist[place], edited.entries.iter()) && !edited.unreadable.contains(&place) {
            edited.poorly_told.push(place);
        }
    }
    edited.unreadable.sort_unstable();
    Ok(())
}

/// If the ranking shared the free places among interests and one would now take them all, the last goes to the
/// best story on another.
fn keep_interests_mixed(
    by_worth: &mut [usize],
    by_rank: &[usize],
    shortlist: &[Candidate],
    free_places: usize,
) {
    let interests_in = |order: &[usize]| -> BTreeSet<usize> {
        order.iter().take(free_places).flat_map(|&place| shortlist[place].interests.clone()).collect()
    };
    let taken = interests_in(by_worth);
    if free_places < 2 || taken.len() > 1 || interests_in(by_rank).len() < 2 {
        return;
    }
    let is_on_another = |&place: &usize| shortlist[place].interests.iter().any(|one| !taken.contains(one));
    let from_last = &mut by_worth[free_places - 1..];
    if let Some(distance) = from_last.iter().position(is_on_another) {
        from_last[..=distance].rotate_right(1);
    }
}

fn is_told<'a>(candidate: &Candidate, mut entries: impl Iterator<Item = &'a Entry>) -> bool {
    entries.any(|entry| entry.items.iter().any(|item| candidate.items.contains(item)))
}

/// The points that a story loses for how it would be told. Harm to what the readers use is told however poorly.
/// A story with nothing to quote keeps its turn, and is then passed over.
fn cost_of_telling(candidate: &Candidate, assignment: &Assignment) -> f32 {
    let telling = if candidate.affects_readers { None } else { Telling::choose(candidate, assignment) };
    let chance = telling.map_or(WELL_TOLD, |telling| telling.chance().min(WELL_TOLD));
    WEIGHT_OF_TELLING * (WELL_TOLD / chance).ln()
}

/// Gives the story the headline and the lead link that its entry would have, so that it is known again there.
/// False if it has no report to quote.
pub fn name_as_entry(candidate: &mut Candidate, assignment: &Assignment) -> bool {
    let Some(telling) = Telling::choose(candidate, assignment) else { return false };
    let lead = telling.lead.link.clone();
    if let Some(title) = telling.headline {
        candidate.title = title;
    }
    candidate.links.sort_by_key(|link| *link != lead);
    true
}

/// None if no report of the story has a sentence to quote, in a language that the readers take.
pub fn write(candidate: &Candidate, assignment: &Assignment) -> Result<Option<Entry>> {
    let Some(telling) = Telling::choose(candidate, assignment) else { return Ok(None) };
    let lead = telling.lead;
    if lead.language() != assignment.language && wants_only_own_language(assignment) {
        return Ok(None);
    }
    let mut proposals: Vec<Proposal> =
        telling.sentences.iter().map(|&passage| Proposal::quoting(passage, Role::Fact)).collect();
    let gist = Gist::from_reports(&telling.reports);
    let reversed = reversal(lead, &candidate.documents, assignment.window.zone);
    let reversed = reversed.map(|document| Passage { document, number: 0 });
    let since = reversed.or_else(|| later_change(candidate, lead, &gist, assignment)).or_else(|| {
        development(candidate, lead, &gist, &proposals, assignment)
            .filter(|&later| excerpt::can_stand_alone(later))
    });
    let is_untold = |later: &Passage| telling.sentences.iter().all(|told| told.id() != later.id());
    proposals.extend(since.filter(is_untold).map(|passage| Proposal::quoting(passage, Role::SinceThen)));
    add_other_sides(&mut proposals, &candidate.documents, assignment);
    let claims: Vec<Claim> =
        assignment.verifier.check(&proposals, &candidate.documents)?.into_iter().flatten().collect();
    let Some(first) = claims.iter().find(|claim| claim.status != Status::Superseded) else { return Ok(None) };
    let title = reversed
        .map(|later| titles::for_readers(later.text()))
        .or(telling.headline)
        .or_else(|| excerpt::headline_from(&first.text))
        .unwrap_or_else(|| text::shortened(&first.text, LONGEST_HEADLINE));
    Ok(Some(candidate.entry(title, &lead.link, claims, &assignment.window)))
}

/// A story that the owner picks is told in whatever language it has.
fn wants_only_own_language(assignment: &Assignment) -> bool {
    let Task::Briefing(guidance) = assignment.task else { return false };
    guidance.briefing.only_my_language && !matches!(guidance.wish, Some(OwnerWish::ThisStory))
}
