//! Finds the documents that bear on a question.
//!
//! The *topic* is the question together with the earlier ones of its conversation.

use std::cmp::Reverse;

use anyhow::Result;

use crate::{
    collect::calendar,
    config::Source,
    model::{
        draft::SourceReport,
        item::{Item, Origin, Posting},
        memory::{Memory, MemoryKind},
        time::{Timing, Window},
    },
    store::Store,
    text::{self, cues, published::Published, terms::term_set},
};

/// How many results of the full-text search are ranked, and how many of them an answer may draw on.
const SEARCHED: usize = 30;
const KEPT: usize = 6;
/// Bounds the corrections that are added to those.
const MOST_CORRECTIONS: usize = 2;
/// Bounds the list of unreadable files that an answer opens with.
const MOST_UNREAD: usize = 5;
/// How many characters of an item's body are compared with the question.
const OPENING_LENGTH: usize = 4000;

/// The best matches among the items and the remembered notes, and any notice that corrects the very best.
pub fn find(
    question: &str,
    topic: &str,
    sources: &[Source],
    store: &Store,
    window: &Window,
) -> Result<Vec<Item>> {
    let is_known_yet = |item: &Item| window.timing(item.published(window.zone)) != Timing::Future;
    let notes = store.memories(None)?.into_iter().filter(|memory| memory.kind == MemoryKind::Note);
    let mut found: Vec<Item> = notes.map(|note| note_as_item(note, window)).collect();
    found.extend(store.search(topic, sources, SEARCHED)?);
    found.retain(is_known_yet);
    let mut items = best_matches(found, question, topic);

    // A later notice need not use the question's words, but it repeats its subject.
    let subject = items.first().map_or("", |item| &item.posting.title);
    let mut corrections = store.search(subject, sources, KEPT)?;
    corrections.retain(|item| {
        is_known_yet(item)
            && cues::correction(&opening(item))
            && items.iter().all(|known| known.id != item.id)
    });
    corrections.truncate(MOST_CORRECTIONS);
    items.extend(corrections);
    Ok(items)
}

/// What could not be read and may matter: it lies beside a match, or its name fits the question.
/// With no match at all, anything may matter.
pub fn unread(reports: &[SourceReport], matches: &[Item], topic: &str) -> Vec<String> {
    let asked = term_set(topic);
    let mut unread = Vec::new();
    for report in reports {
        let is_beside_match = matches
            .iter()
            .any(|item| item.origin.name == report.name && item.posting.link.starts_with("file:"));
        for problem in report.error.iter().chain(&report.warnings) {
            if matches.is_empty() || is_beside_match || !term_set(file_name(problem)).is_disjoint(&asked) {
                unread.push(format!("{}/{problem}", report.name));
            }
        }
    }
    unread.truncate(MOST_UNREAD);
    unread
}

/// Keeps, of the calendar's events, only those whose titles fit the topic best. None stays if none fits.
pub fn drop_other_events(items: &mut Vec<Item>, topic: &str) {
    let asked = term_set(topic);
    let fit = |event: &Item| term_set(&event.posting.title).intersection(&asked).count();
    let best = items.iter().filter(|item| is_event(item)).map(fit).max().unwrap_or(0);
    items.retain(|item| !is_event(item) || (best > 0 && fit(item) == best));
}

pub fn event_titles(items: &[Item]) -> Vec<String> {
    items.iter().filter(|item| is_event(item)).map(|event| event.posting.title.clone()).collect()
}

struct Match {
    item: Item,
    /// How many terms it shares with the topic. Those of the latest question count twice.
    score: usize,
}

/// The items that score more than half of what the best one does, best first.
fn best_matches(items: Vec<Item>, question: &str, topic: &str) -> Vec<Item> {
    let question_terms = term_set(question);
    let topic_terms = term_set(topic);
    let mut matches = Vec::new();
    for item in items {
        let held = term_set(&opening(&item));
        let score = held.intersection(&topic_terms).count() + held.intersection(&question_terms).count();
        matches.push(Match { item, score });
    }
    matches.sort_by_key(|found| Reverse(found.score));
    let best = matches.first().map_or(0, |found| found.score);
    matches.retain(|found| found.score * 2 > best);
    matches.into_iter().take(KEPT).map(|found| found.item).collect()
}

fn note_as_item(note: Memory, window: &Window) -> Item {
    let posting = Posting {
        link: format!("memory:{}", note.id),
        title: format!("memory {}", note.id),
        text: note.text,
        published: Some(Published::At(note.at.min(window.to))),
        ..Posting::default()
    };
    Item { origin: Origin { name: "your note".into(), ..Origin::default() }, posting, ..Item::default() }
}

fn opening(item: &Item) -> String {
    format!("{}\n{}", item.posting.title, text::head(item.body(), OPENING_LENGTH))
}

fn is_event(item: &Item) -> bool {
    calendar::is_event(&item.posting.link)
}

/// The file that a source's problem is about, which is stored as "FILE: what went wrong".
fn file_name(problem: &str) -> &str {
    problem.split_once(": ").map_or(problem, |(name, _)| name)
}
