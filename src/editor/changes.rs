//! Finds what later reports change or add, for an entry that quotes its sources.

use chrono_tz::Tz;

use super::{
    Assignment, Candidate, amended,
    excerpt::{self, Gist},
};
use crate::{
    model::{
        document::{Document, Passage},
        draft::{Role, Status},
    },
    text::{
        cues,
        quantity::{Quantity, quantities},
        sentences,
        terms::{coverage, term_set},
    },
    verify::{Proposal, conflict},
};

/// More than this many rival statements would bury the news.
const MOST_RIVALS: usize = 2;
/// A later opening with this share of its terms in the entry tells the same news again.
const MOST_TOLD_ALREADY: f32 = 0.4;
/// So does one whose title has this share of the lead's, unless it says that something has changed.
const RETELLS_TITLE: f32 = 0.6;
/// A development holds this share of the story's gist, and this share of what is left without the main name.
/// With less it is other news of the same firm.
const ON_THE_STORY: f32 = 0.45;
const BESIDE_THE_NAME: f32 = 0.25;
/// A reversal's title has this share of the terms in the title that it reverses.
const SAME_DECISION: f32 = 0.4;

/// A later report whose title says that what `report` announced was taken back. Its title is enough, as many
/// a report has nothing else.
pub fn reversal<'a>(report: &Document, story: &'a [Document], zone: Tz) -> Option<&'a Document> {
    if cues::reversal(report.title()) {
        return None;
    }
    story.iter().find(|other| {
        // "Acme scraps plans for a yard" tells "Acme cancels its yard" again.
        let is_same_news = || cues::gives_up(report.title()) && cues::gives_up(other.title());
        states_reversal(other.title())
            && !other.attribution.forum
            && !is_same_news()
            && other.language() == report.language()
            && is_later(other, report, zone)
            && coverage(&term_set(report.title()), &term_set(other.title())) >= SAME_DECISION
    })
}

/// It tells of a reversal as a fact, and does not guess at one, call for one or deny one.
fn states_reversal(title: &str) -> bool {
    cues::reversal(title)
        && !(cues::rumour(title) || cues::doubt(title) || title.contains(['?', '？']))
        && !(cues::not_done(title) || cues::instruction(title))
}

/// A later report that opens by changing a figure or a date of this story.
pub fn later_change<'a>(
    candidate: &'a Candidate,
    lead: &Document,
    gist: &Gist,
    assignment: &Assignment,
) -> Option<Passage<'a>> {
    let zone = assignment.window.zone;
    let later =
        candidate.documents.iter().filter(|report| is_later(report, lead, zone) && !report.attribution.forum);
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

fn is_later(report: &Document, lead: &Document, zone: Tz) -> bool {
    lead.published.zip(report.published).is_some_and(|(lead, report)| lead.is_before(report, zone))
}

/// The opening of the most reported later event, if several outlets found it worth telling.
pub fn development<'a>(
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
            is_later(report, lead, assignment.window.zone)
                && report.language() == lead.language()
                && !report.attribution.forum
                && !cues::opinion(report.title())
        });
        let (passage, log_odds) =
            usable.filter_map(|report| excerpt::opening(report, &gist)).max_by(|a, b| a.1.total_cmp(&b.1))?;
        let sentence = passage.text();
        let matters = follow_up.reports >= 2 || cues::change(sentence);
        let is_on_the_story =
            main.share_in(sentence) >= ON_THE_STORY && main.share_beside_name(sentence) >= BESIDE_THE_NAME;
        let retells = coverage(&term_set(lead.title()), &term_set(passage.document.title())) >= RETELLS_TITLE
            && !(cues::change(sentence) || cues::development(sentence));
        (matters
            && is_on_the_story
            && !retells
            && log_odds >= 0.0
            && !cues::continuation(sentence)
            && coverage(&term_set(sentence), &known) < MOST_TOLD_ALREADY)
            .then_some(passage)
    })
}

/// Adds what replaces a chosen sentence, and what the chosen sentences replace or contradict.
pub fn add_other_sides<'a>(
    proposals: &mut Vec<Proposal<'a>>,
    story: &'a [Document],
    assignment: &Assignment,
) {
    let zone = assignment.window.zone;
    let add = |proposals: &mut Vec<Proposal<'a>>, passage: Passage<'a>, role| {
        if proposals.iter().all(|known| known.cites[0].id() != passage.id()) {
            proposals.push(Proposal::quoting(passage, role));
        }
    };
    amended::add_changes(proposals, story, zone);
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
    amended::cut_replaced(proposals, story, zone);
}
