//! The editor that needs no hosted model: it takes the top stories and quotes their best source.

use anyhow::Result;

use super::{
    Assignment, Candidate, Edited,
    excerpt::{self, Gist},
};
use crate::{
    model::{
        document::{Document, Passage},
        draft::{Claim, Entry, Role, Status},
    },
    text::{
        self, cues,
        quantity::{Quantity, quantities},
        sentences,
        terms::{coverage, term_set},
    },
    verify::{Case, Proposal, conflict, support},
};

/// More than this many rival statements would bury the news.
const MOST_RIVALS: usize = 2;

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

/// A later report that opens by changing a figure or a date of this story.
fn later_change<'a>(
    candidate: &'a Candidate,
    lead: &Document,
    gist: &Gist,
    assignment: &Assignment,
) -> Option<Passage<'a>> {
    let zone = assignment.window.zone;
    let later = candidate
        .documents
        .iter()
        .filter(|report| is_later(report, lead, assignment) && !report.attribution.forum);
    let openings = later
        .filter(|report| report.language() == lead.language())
        .filter_map(|report| excerpt::opening(report, gist));
    let known = quantities(&lead.passages.join("\n"));
    let changes = openings.map(|(passage, _)| passage).filter(|passage| {
        let sentence = passage.text();
        let is_new = |figure: &Quantity| !figure.spelled && !known.iter().any(|old| figure.agrees_with(old));
        cues::change(sentence) && gist.share_in(sentence) >= 0.3 && quantities(sentence).iter().any(is_new)
    });
    changes.max_by_key(|passage| passage.document.published.map(|date| date.latest(zone)))
}

fn is_later(report: &Document, lead: &Document, assignment: &Assignment) -> bool {
    lead.published
        .zip(report.published)
        .is_some_and(|(lead, report)| lead.is_before(report, assignment.window.zone))
}

/// The opening of the most reported later event, if several outlets found it worth telling.
fn development<'a>(
    candidate: &'a Candidate,
    lead: &Document,
    main: &Gist,
    told: &[Proposal],
    assignment: &Assignment,
) -> Option<Passage<'a>> {
    let known = told.iter().flat_map(|proposal| term_set(&proposal.text)).collect();
    candidate.follow_ups.iter().find_map(|follow_up| {
        let reports = candidate.documents_of(&follow_up.documents);
        let gist = Gist::from_reports(&reports);
        let usable = reports.iter().filter(|report| {
            is_later(report, lead, assignment)
                && report.language() == lead.language()
                && !report.attribution.forum
                && !cues::opinion(report.title())
        });
        let (passage, merit) =
            usable.filter_map(|report| excerpt::opening(report, &gist)).max_by(|a, b| a.1.total_cmp(&b.1))?;
        let sentence = passage.text();
        let matters = (follow_up.reports >= 2 || cues::change(sentence)) && main.share_in(sentence) >= 0.45;
        (matters
            && merit >= 1.0
            && !cues::continuation(sentence)
            && coverage(&term_set(sentence), &known) < 0.6)
            .then_some(passage)
    })
}

/// Adds what replaces a chosen sentence, and what the chosen sentences replace or contradict.
fn add_other_sides<'a>(proposals: &mut Vec<Proposal<'a>>, story: &'a [Document], assignment: &Assignment) {
    let zone = assignment.window.zone;
    let add = |proposals: &mut Vec<Proposal<'a>>, passage: Passage<'a>, role| {
        if proposals.iter().all(|known| known.cites[0].id() != passage.id()) {
            proposals.push(Proposal::quoting(passage, role));
        }
    };
    for own in proposals.clone() {
        if let Some((Status::Superseded, later)) =
            conflict::against(&own.text, own.cites[0].document, story, zone)
        {
            add(proposals, later, Role::SinceThen);
        }
    }
    let chosen: Vec<Passage> = proposals.iter().map(|proposal| proposal.cites[0]).collect();
    let is_rival = |other: &Passage| {
        let overrules = |own: &Passage| {
            own.document.id != other.document.id
                && conflict::effect(*own, other.text(), other.document, zone).is_some()
        };
        // Where the doubt runs both ways, the chosen sentence already shows both quotes.
        let doubts = |own: &Passage| conflict::effect(*other, own.text(), own.document, zone).is_some();
        sentences::is_prose(other.text()) && chosen.iter().any(|own| overrules(own) && !doubts(own))
    };
    let sources = story.iter().filter(|document| !document.attribution.forum);
    let rivals = sources.filter_map(|document| {
        document.body().take(8).map(|(number, _)| Passage { document, number }).find(is_rival)
    });
    let mut rivals: Vec<Passage> = rivals.collect();
    rivals.dedup_by(|a, b| coverage(&term_set(a.text()), &term_set(b.text())) >= 0.6);
    rivals.into_iter().take(MOST_RIVALS).for_each(|rival| add(proposals, rival, Role::Fact));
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
