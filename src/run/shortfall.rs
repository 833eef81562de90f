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
        sentences.push(say!(
            language,
            "The work stopped at a limit before it was done.",
            "工作因达到限额而中止，尚未完成。"
        ));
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
    Some(say!(
        language,
        "{count} of {of_all} could not be read: {names}.",
        "{all} 个来源中有 {count} 个未能读取：{names}。"
    ))
}

fn what_was_found(funnel: &Funnel, language: Language) -> String {
    let Funnel { items, in_window, events, .. } = *funnel;
    if items == 0 {
        return say!(language, "The sources that were read held no items.", "已读取的来源中没有任何条目。");
    }
    if in_window == 0 {
        let found = counted(items, "item");
        return say!(
            language,
            "Of {found}, none was first published in this window.",
            "{items} 个条目中，没有一个首发于本期时间范围内。"
        );
    }
    let held = counted(in_window, "item");
    let distinct = counted(events, "distinct event");
    say!(language, "{held} held {distinct}.", "{in_window} 个条目共涉及 {events} 个不同事件。")
}

fn left_out(funnel: &Funnel, edited: &Edited, language: Language) -> Option<String> {
    let unreadable = edited.unreadable.len();
    let passed_over = funnel.relevant.saturating_sub(edited.entries.len() + unreadable);
    let reasons = [
        (unreadable, "story", "with no text that could be read", "个事件未能读到正文"),
        (funnel.off_topic, "story", "outside the interests", "个事件与关注方向无关"),
        (funnel.avoided, "story", "on an avoided topic", "个事件属于回避话题"),
        (funnel.already_told, "story", "already told", "个事件此前已发过"),
        (funnel.retold, "retelling", "of older news", "个事件是旧闻重提"),
        (funnel.roundups, "roundup", "", "篇新闻汇总"),
        (passed_over, "story", "passed over", "个事件未被选用"),
        (funnel.old, "item", "from before the window", "个条目早于本期"),
        (funnel.future, "item", "dated in the future", "个条目的日期在未来"),
        (funnel.undated, "item", "with no date", "个条目日期不明"),
    ];
    let named = reasons.iter().filter(|reason| reason.0 > 0).map(|&(count, noun, english, chinese)| {
        language.pick(
            format!("{} {english}", counted(count, noun)).trim_end().to_owned(),
            format!("{count} {chinese}"),
        )
    });
    let list = named.collect::<Vec<_>>().join(language.pick(", ", "，"));
    (!list.is_empty()).then(|| say!(language, "Left out: {list}.", "未采用：{list}。"))
}
