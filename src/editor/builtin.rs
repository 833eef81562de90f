//! The editor that needs no hosted model: it takes the top stories and quotes their best source.

use anyhow::Result;

use super::{
    Assignment, Candidate, Edited,
    changes::{add_other_sides, development, later_change},
    excerpt::{self, Gist},
};
use crate::{
    model::{
        document::{Document, Passage},
        draft::{Claim, Entry, Role, Status},
    },
    text,
    verify::{Case, Proposal, conflict, support},
};

/// Fills the places that are still free.
pub fn fill(shortlist: &[Candidate], assignment: &Assignment, edited: &mut Edited) -> Result<()> {
    for (place, candidate) in shortlist.iter().enumerate() {
        let is_told =
            edited.entries.iter().any(|entry| entry.items.iter().any(|item| candidate.items.contains(item)));
        if edited.entries.len() < assignment.max_entries && !is_told && !candidate.is_doubtful {
            match write(candidate, assignment)? {
                Some(entry) => edited.entries.push(entry),
                None => edited.unreadable.push(place),
            }
        }
    }
    Ok(())
}

/// Gives the story the headline and the lead link that its entry would have, so that it is known again there.
/// False if it has no report to quote.
pub fn name_as_entry(candidate: &mut Candidate, assignment: &Assignment) -> bool {
    let reports = candidate.documents_of(&candidate.core);
    let gist = Gist::from_reports(&reports);
    let Some(&lead) = best_sources(&reports, &gist, candidate, assignment).first() else { return false };
    let title = headline(&reports, lead, &gist, candidate, assignment);
    let lead = lead.link.clone();
    if let Some(title) = title {
        candidate.title = title;
    }
    candidate.links.sort_by_key(|link| *link != lead);
    true
}

/// None if no report of the story has a sentence to quote.
pub fn write(candidate: &Candidate, assignment: &Assignment) -> Result<Option<Entry>> {
    let reports = candidate.documents_of(&candidate.core);
    let gist = Gist::from_reports(&reports);
    let sources = best_sources(&reports, &gist, candidate, assignment);
    let Some(&lead) = sources.first() else { return Ok(None) };
    let mut chosen = excerpt::key_sentences(lead, &gist);
    let others: Vec<&Document> = sources[1..]
        .iter()
        .copied()
        .filter(|other| other.language() == lead.language() && !other.attribution.forum)
        .collect();
    chosen.extend(excerpt::supplement(&chosen, &others, &gist));
    let mut proposals: Vec<Proposal> =
        chosen.into_iter().map(|passage| Proposal::quoting(passage, Role::Fact)).collect();
    let since = later_change(candidate, lead, &gist, assignment)
        .or_else(|| development(candidate, lead, &gist, &proposals, assignment));
    proposals.extend(since.map(|passage| Proposal::quoting(passage, Role::SinceThen)));
    add_other_sides(&mut proposals, &candidate.documents, assignment);
    let claims: Vec<Claim> =
        assignment.verifier.check(&proposals, &candidate.documents)?.into_iter().flatten().collect();
    let Some(first) = claims.iter().find(|claim| claim.status != Status::Superseded) else { return Ok(None) };
    let title = headline(&reports, lead, &gist, candidate, assignment)
        .unwrap_or_else(|| text::shortened(&first.text, 140));
    Ok(Some(candidate.entry(title, &lead.link, claims, &assignment.window)))
}

/// Best first. A source that others contradict or replace makes a poor lead, however well it reads.
fn best_sources<'a>(
    reports: &[&'a Document],
    gist: &Gist,
    candidate: &Candidate,
    assignment: &Assignment,
) -> Vec<&'a Document> {
    let zone = assignment.window.zone;
    // Days after the event, a piece comments on the news more than it tells it.
    let lateness = |report: &Document| {
        let hours = candidate
            .published
            .zip(report.published)
            .map(|(first, own)| (own.earliest(zone) - first.latest(zone)).num_hours());
        (hours.unwrap_or(0) - 18).clamp(0, 48) as f32 / 60.0
    };
    let merit = |report: &'a Document| {
        Some((report, excerpt::merit(report, gist, assignment.language)? - lateness(report)))
    };
    let mut merits: Vec<(&Document, f32)> = reports.iter().copied().filter_map(merit).collect();
    merits.sort_by(|a, b| b.1.total_cmp(&a.1));
    merits.truncate(4);
    for (report, merit) in &mut merits {
        let against =
            |passage: &Passage| conflict::against(passage.text(), report, &candidate.documents, zone);
        *merit -= match excerpt::key_sentences(report, gist).iter().find_map(against) {
            Some((Status::Superseded, _)) => 3.0,
            Some(_) => 1.4,
            None => 0.0,
        };
    }
    merits.sort_by(|a, b| b.1.total_cmp(&a.1));
    merits.into_iter().map(|(report, _)| report).collect()
}

/// A headline is a claim too: the plainest title that nothing in the story contradicts, and that the text bears out.
fn headline(
    reports: &[&Document],
    lead: &Document,
    gist: &Gist,
    candidate: &Candidate,
    assignment: &Assignment,
) -> Option<String> {
    let is_uncontested = |report: &&Document| {
        let title = text::headline(report.title());
        conflict::against(title, report, &candidate.documents, assignment.window.zone).is_none()
            && !report.body().any(|(_, sentence)| conflict::takes_back(sentence, title))
    };
    let titles = excerpt::headlines(reports, lead, gist).into_iter().filter(is_uncontested).enumerate();
    for (_, report) in titles.filter(|(place, report)| *place < 4 || report.id == lead.id) {
        let title = text::headline(report.title());
        let body: Vec<Passage> =
            lead.body().take(40).map(|(number, _)| Passage { document: lead, number }).collect();
        if report.id == lead.id || support::bears_out_title(&Case::new(title, &[], &body)) {
            return Some(title.to_owned());
        }
    }
    None
}
