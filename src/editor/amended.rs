//! Tells an amended notice in its sources' words: the new fact, the one that it replaces, and what stands.

use chrono_tz::Tz;

use crate::{
    model::{
        document::{Document, Passage},
        draft::Role,
    },
    text::{
        amendments::{Amendment, cut},
        quantity::{Value, quantities},
        sentences,
    },
    verify::{
        Proposal,
        amendments::{Change, changes},
    },
};

/// More changes than this would make the entry a copy of the notices.
const MOST_CHANGES: usize = 4;

/// Adds both sides of each change to or by a quoted notice, and the day of the matter if that stands.
pub fn add_changes<'a>(proposals: &mut Vec<Proposal<'a>>, story: &'a [Document], zone: Tz) {
    let quoted: Vec<_> = proposals.iter().map(|proposal| proposal.cites[0].document.id).collect();
    let mut all: Vec<Change> = story.iter().flat_map(|notice| changes(notice, story, zone)).collect();
    all.retain(|change| quoted.contains(&change.old.document.id) || quoted.contains(&change.new.document.id));
    for change in all.iter().take(MOST_CHANGES) {
        let leads = quoted.first() == Some(&change.new.document.id);
        add(proposals, change.new, if leads { Role::Fact } else { Role::SinceThen });
        if let Some(passage) = untold_day(change.old.document, proposals) {
            add(proposals, passage, Role::Fact);
        }
        add(proposals, change.old, Role::Fact);
    }
}

/// Parts each sentence with a replaced fact in two, so that its other facts are not struck with it.
pub fn cut_replaced<'a>(proposals: &mut Vec<Proposal<'a>>, story: &'a [Document], zone: Tz) {
    for proposal in std::mem::take(proposals) {
        let changes = changes(proposal.cites[0].document, story, zone);
        let amendments: Vec<&Amendment> = changes
            .iter()
            .map(|change| &change.amendment)
            .filter(|amendment| amendment.outdates(&proposal.text))
            .collect();
        let Some(parts) = cut(&proposal.text, &amendments) else {
            proposals.push(proposal);
            continue;
        };
        for text in parts.standing.into_iter().chain([parts.replaced]) {
            proposals.push(Proposal { text, ..proposal.clone() });
        }
    }
}

/// The notice's first sentence with a day, unless the entry already gives that day.
fn untold_day<'a>(document: &'a Document, told: &[Proposal]) -> Option<Passage<'a>> {
    let days = |text: &str| {
        let values = quantities(text).into_iter().map(|figure| figure.value);
        values.filter(|value| matches!(value, Value::Day { day: Some(_), .. })).collect::<Vec<_>>()
    };
    let (number, day) = document
        .body()
        .filter(|(_, sentence)| sentences::is_prose(sentence))
        .find_map(|(number, sentence)| Some((number, days(sentence).into_iter().next()?)))?;
    let is_told = told.iter().any(|proposal| days(&proposal.text).contains(&day));
    (!is_told).then_some(Passage { document, number })
}

fn add<'a>(proposals: &mut Vec<Proposal<'a>>, passage: Passage<'a>, role: Role) {
    if proposals.iter().all(|known| known.cites[0].id() != passage.id()) {
        proposals.push(Proposal::quoting(passage, role));
    }
}
