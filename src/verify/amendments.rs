//! Holds a notice against the later notices of the party that issued it.

use chrono_tz::Tz;

use crate::{
    model::document::{Document, Passage},
    text::amendments::{Amendment, Closeness, Notice, amendments},
};

/// An amendment, with the two passages that it lies between.
pub struct Change<'a> {
    pub amendment: Amendment,
    pub old: Passage<'a>,
    pub new: Passage<'a>,
}

/// The facts of `source` that later notices in the story replace, the latest notice first.
pub fn changes<'a>(source: &'a Document, story: &'a [Document], zone: Tz) -> Vec<Change<'a>> {
    let change = |(amendment, document): (Amendment, &'a Document)| Change {
        old: Passage { document: source, number: amendment.old_passage },
        new: Passage { document, number: amendment.new_passage },
        amendment,
    };
    amending(source, story, zone).into_iter().map(change).collect()
}

/// The passage of the latest notice that replaces a fact of the claim.
pub fn replacement<'a>(
    claim: &str,
    source: &Document,
    story: &'a [Document],
    zone: Tz,
) -> Option<Passage<'a>> {
    let (amendment, document) =
        amending(source, story, zone).into_iter().find(|(amendment, _)| amendment.outdates(claim))?;
    Some(Passage { document, number: amendment.new_passage })
}

/// Whether both are notices of one party, and one came after the other. Files that name no publisher count as
/// one party's.
pub fn are_successive(a: &Document, b: &Document, zone: Tz) -> bool {
    let is_notice = |document: &Document| document.attribution.primary || document.link.starts_with("file:");
    is_notice(a)
        && is_notice(b)
        && a.attribution.witness == b.attribution.witness
        && (is_later(a, b, zone) || is_later(b, a, zone))
}

/// Whether successive notices give two amounts for one thing, and it is not known which holds.
pub fn leave_doubt(a: &Document, b: &Document, zone: Tz) -> bool {
    let (first, later) = if is_later(a, b, zone) { (b, a) } else { (a, b) };
    between(first, later, zone).iter().any(|amendment| !amendment.holds(later.attribution.primary))
}

fn amending<'a>(source: &Document, story: &'a [Document], zone: Tz) -> Vec<(Amendment, &'a Document)> {
    let mut notices: Vec<&Document> = story.iter().collect();
    notices.retain(|other| are_successive(source, other, zone) && is_later(other, source, zone));
    notices.sort_by_key(|notice| std::cmp::Reverse(notice.published.map(|date| date.earliest(zone))));
    let mut found = Vec::new();
    for later in notices {
        let holding =
            between(source, later, zone).into_iter().filter(|one| one.holds(later.attribution.primary));
        found.extend(holding.map(|amendment| (amendment, later)));
    }
    found
}

fn between(first: &Document, later: &Document, zone: Tz) -> Vec<Amendment> {
    let read =
        |document: &Document| Notice::read(&document.passages, document.published.map(|date| date.day(zone)));
    amendments(&read(first), &read(later), Closeness::Close)
}

fn is_later(document: &Document, other: &Document, zone: Tz) -> bool {
    document
        .published
        .zip(other.published)
        .is_some_and(|(own, other)| other.earliest(zone) < own.earliest(zone))
}
