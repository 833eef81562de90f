//! Finds the documents that bear on a question.

use anyhow::Result;

use crate::{
    collect::calendar,
    config::Source,
    model::{
        draft::SourceReport,
        item::{Item, Origin, Posting},
        memory::MemoryKind,
        time::{Timing, Window},
    },
    store::Store,
    text::{self, cues, published::Published, terms::term_set},
};

const SEARCHED: usize = 30;
const KEPT: usize = 6;

fn opening(item: &Item) -> String {
    format!("{}\n{}", item.posting.title, text::head(item.body(), 4000))
}

/// The best matches, the notes that were remembered, and any notice that corrects the best match.
pub fn find(
    question: &str,
    topic: &str,
    sources: &[Source],
    store: &Store,
    window: &Window,
) -> Result<Vec<Item>> {
    let notes =
        store.memories(None)?.into_iter().filter(|memory| memory.kind == MemoryKind::Note).map(|memory| {
            let posting = Posting {
                link: format!("memory:{}", memory.id),
                title: format!("memory {}", memory.id),
                text: memory.text,
                published: Some(Published::At(memory.at.min(window.to))),
                ..Posting::default()
            };
            Item {
                origin: Origin { name: "your note".into(), ..Origin::default() },
                posting,
                ..Item::default()
            }
        });
    let is_known_yet = |item: &Item| window.timing(item.published(window.zone)) != Timing::Future;
    let (asked, all) = (term_set(question), term_set(topic));
    let shared = |item: Item| {
        let held = term_set(&opening(&item));
        (held.intersection(&all).count() + held.intersection(&asked).count(), item)
    };
    let mut matches: Vec<(usize, Item)> =
        notes.chain(store.search(topic, sources, SEARCHED)?).filter(is_known_yet).map(shared).collect();
    matches.sort_by_key(|(shared, _)| std::cmp::Reverse(*shared));
    let best = matches.first().map_or(0, |(shared, _)| *shared);
    let mut items: Vec<Item> = matches
        .into_iter()
        .filter(|(shared, _)| *shared * 2 > best)
        .map(|(_, item)| item)
        .take(KEPT)
        .collect();
    // A later notice need not use the question's words, but it repeats its subject.
    let subject = items.first().map(|item| item.posting.title.clone()).unwrap_or_default();
    let is_correction = |item: &Item| {
        is_known_yet(item)
            && cues::correction(&opening(item))
            && items.iter().all(|known| known.id != item.id)
    };
    let corrections: Vec<Item> =
        store.search(&subject, sources, KEPT)?.into_iter().filter(is_correction).take(2).collect();
    items.extend(corrections);
    Ok(items)
}

/// What could not be read and may matter: it lies beside a match, or its name fits the question.
pub fn unread(reports: &[SourceReport], items: &[Item], topic: &str) -> Vec<String> {
    let asked = term_set(topic);
    let of_source = |report: &SourceReport| {
        let has_match = items.is_empty()
            || items
                .iter()
                .any(|item| item.origin.name == report.name && item.posting.link.starts_with("file:"));
        let problems = report.error.iter().chain(&report.warnings).filter(|problem| {
            has_match || !term_set(problem.split(": ").next().unwrap_or_default()).is_disjoint(&asked)
        });
        problems.map(|problem| format!("{}/{problem}", report.name)).collect::<Vec<_>>()
    };
    reports.iter().flat_map(of_source).take(5).collect()
}

/// Keeps, of the calendar's events, those whose titles fit best, and also gives those titles.
pub fn without_other_events(mut items: Vec<Item>, topic: &str) -> (Vec<Item>, Vec<String>) {
    let asked = term_set(topic);
    let fit = |item: &Item| {
        calendar::is_event(&item.posting.link)
            .then(|| term_set(&item.posting.title).intersection(&asked).count())
    };
    let best = items.iter().filter_map(fit).max().filter(|&shared| shared > 0);
    items.retain(|item| fit(item).is_none() || fit(item) == best);
    let titles =
        items.iter().filter(|item| fit(item).is_some()).map(|item| item.posting.title.clone()).collect();
    (items, titles)
}
