//! Says why an issue has fewer entries than places.

use crate::{
    config::Briefing,
    editor::Edited,
    model::draft::{Funnel, SourceReport},
    text::language::{Language, counted, say},
};

/// None for a full issue. Unread sources come first, as they may be the whole reason.
pub fn explain(
    briefing: &Briefing,
    sources: &[SourceReport],
    funnel: &Funnel,
    edited: &Edited,
) -> Option<String> {
    if edited.entries.len() >= briefing.max_entries {
        return None;
    }
    let language = briefing.language;
    let mut sentences = Vec::new();
    sentences.extend(unread_sources(sources, language));
    if edited.hit_limit {
        sentences.push(say!(language, "shortfall.limit_reached"));
    }
    sentences.push(what_was_found(funnel, language));
    sentences.extend(left_out(funnel, edited, language));
    Some(sentences.join(language.pick(" ", "")))
}

fn unread_sources(sources: &[SourceReport], language: Language) -> Option<String> {
    let failed: Vec<&str> =
        sources.iter().filter(|source| source.error.is_some()).map(|source| source.name.as_str()).collect();
    if failed.is_empty() {
        return None;
    }
    let count = failed.len();
    let all = sources.len();
    let of_all = counted(all, "source");
    let names = failed.join(language.pick(", ", "、"));
    Some(say!(language, "shortfall.could_not_read", count, of_all, names, all))
}

fn what_was_found(funnel: &Funnel, language: Language) -> String {
    let Funnel { items, in_window, events, .. } = *funnel;
    if items == 0 {
        return say!(language, "shortfall.sources_were_read");
    }
    if in_window == 0 {
        let found = counted(items, "item");
        return say!(language, "shortfall.none_first_published", found, items);
    }
    let held = counted(in_window, "item");
    let distinct = counted(events, "distinct event");
    say!(language, "shortfall.held_held_distinct", held, distinct, in_window, events)
}

fn left_out(funnel: &Funnel, edited: &Edited, language: Language) -> Option<String> {
    let unreadable = edited.unreadable.len();
    let passed_over = funnel.relevant.saturating_sub(edited.entries.len() + unreadable);
    let said = |count: usize, words: &dyn Fn(usize) -> String| (count > 0).then(|| words(count));
    let reasons = [
        said(unreadable, &|count| say!(language, "shortfall.unreadable", count)),
        said(funnel.off_topic, &|count| say!(language, "shortfall.story_outside_interests", count)),
        said(funnel.avoided, &|count| say!(language, "shortfall.story_on_avoided", count)),
        said(funnel.already_told, &|count| say!(language, "shortfall.story_already_told", count)),
        said(funnel.retold, &|count| say!(language, "shortfall.retelling_older_news", count)),
        said(funnel.roundups, &|count| say!(language, "shortfall.count_roundup", count)),
        said(passed_over, &|count| say!(language, "shortfall.story_passed_over", count)),
        said(funnel.old, &|count| say!(language, "shortfall.item_from_before", count)),
        said(funnel.future, &|count| say!(language, "shortfall.item_dated_future", count)),
        said(funnel.undated, &|count| say!(language, "shortfall.undated", count)),
    ];
    let list = reasons.into_iter().flatten().collect::<Vec<_>>().join(language.pick(", ", "，"));
    (!list.is_empty()).then(|| say!(language, "shortfall.left_out", list))
}
