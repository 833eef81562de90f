//! The part of a draft that only its owner sees.

use serde::Serialize;

use super::view::live;
use crate::{
    model::draft::{Aside, Draft, Funnel, Review, Usage},
    text::language::{Language, counted, say},
};

/// Near misses are numbered on from the entries, for `swap`.
pub const FIRST_NEAR_MISS: usize = 4;
/// Keeps the owner's mail small when hundreds of sources or files fail.
const MOST_LINES: usize = 20;

#[derive(Serialize)]
pub struct Section {
    heading: &'static str,
    lines: Vec<Line>,
}

#[derive(Serialize)]
struct Line {
    subject: Option<String>,
    link: Option<String>,
    text: String,
}

fn plain(text: String) -> Line {
    Line { subject: None, link: None, text }
}

fn asides(asides: &[Aside]) -> Vec<Line> {
    let line = |aside: &Aside| Line {
        subject: Some(aside.title.clone()),
        link: live(&aside.link),
        text: aside.reason.clone(),
    };
    asides.iter().map(line).collect()
}

pub fn sections(draft: &Draft) -> Vec<Section> {
    let (language, review) = (draft.language, &draft.review);
    let chosen = (1..)
        .zip(&draft.entries)
        .map(|(number, entry)| Line { subject: Some(format!("#{number}")), ..plain(entry.why.clone()) });
    let faults = review.sources.iter().flat_map(|source| {
        source
            .error
            .iter()
            .chain(&source.warnings)
            .map(|fault| Line { subject: Some(source.name.clone()), ..plain(fault.clone()) })
    });
    let near_misses = (FIRST_NEAR_MISS..).zip(asides(&review.near_misses)).map(|(number, line)| Line {
        subject: line.subject.map(|title| format!("#{number} {title}")),
        ..line
    });
    let about_run = std::iter::once(made_by(review, language)).chain(review.notes.iter().cloned());
    let all = [
        ("Why these", "入选理由", chosen.collect()),
        ("Funnel", "筛选过程", funnel(&review.funnel, language)),
        ("Near misses", "差一点入选", near_misses.collect()),
        ("Looked important, but could not be read", "看似重要，但未能读取", asides(&review.unreadable)),
        ("Removed by the checks", "未通过核对，已删除", asides(&review.removed)),
        ("Undated, so left out", "日期不明，未采用", asides(&review.undated)),
        ("Sources that could not be read in full", "未能完整读取的来源", faults.collect()),
        ("This run", "本次运行", about_run.map(plain).collect()),
    ];
    let sections = all.into_iter().map(|(english, chinese, mut lines): (_, _, Vec<Line>)| {
        let more = lines.len().saturating_sub(MOST_LINES);
        lines.truncate(MOST_LINES);
        lines.extend((more > 0).then(|| {
            plain(say!(
                language,
                "and {more} more, which `briefd show --json` lists",
                "另有 {more} 项，见 `briefd show --json`"
            ))
        }));
        Section { heading: language.pick(english, chinese), lines }
    });
    sections.filter(|section| !section.lines.is_empty()).collect()
}

fn made_by(review: &Review, language: Language) -> String {
    let Review { editor, run, .. } = review;
    let Some((model, Usage { requests, input_tokens, output_tokens, cost })) =
        review.model.as_ref().zip(review.usage)
    else {
        return say!(
            language,
            "Run {run}. Editor: {editor}, at no cost.",
            "第 {run} 次运行。编辑方式：{editor}，无费用。"
        );
    };
    let cost = review.currency.as_ref().map_or_else(
        || say!(language, "unknown, as no prices are set", "未知（未设置价格）"),
        |currency| format!("{cost:.4} {currency}"),
    );
    let asked = counted(requests, "request");
    say!(
        language,
        "Run {run}. Editor: {editor}. Model: {model}; {asked}, {input_tokens} tokens in and {output_tokens} out. Cost: {cost}.",
        "第 {run} 次运行。编辑方式：{editor}。模型：{model}；{requests} 次请求，输入 {input_tokens}、输出 {output_tokens} token。费用：{cost}。"
    )
}

fn funnel(funnel: &Funnel, language: Language) -> Vec<Line> {
    let less = |parts: &[(usize, &str, &str)]| {
        let named = parts
            .iter()
            .filter(|part| part.0 > 0)
            .map(|&(count, english, chinese)| say!(language, "{count} {english}", "{chinese} {count}"));
        let list = named.collect::<Vec<_>>().join(language.pick(", ", "，"));
        if list.is_empty() { list } else { say!(language, " (out: {list})", "（排除：{list}）") }
    };
    let by_date = less(&[
        (funnel.old, "old", "过期"),
        (funnel.future, "in the future", "日期在未来"),
        (funnel.undated, "undated", "日期不明"),
    ]);
    let by_content = less(&[
        (funnel.retold, "retold", "旧事重提"),
        (funnel.roundups, if funnel.roundups == 1 { "roundup" } else { "roundups" }, "新闻汇总"),
        (funnel.already_told, "already told", "已经发过"),
        (funnel.avoided, "to be avoided", "属于回避话题"),
        (funnel.off_topic, "off topic", "与兴趣无关"),
    ]);
    let Funnel { items, in_window, events, relevant, .. } = *funnel;
    let [all, distinct, stories] = [(items, "item"), (events, "event"), (relevant, "relevant story")]
        .map(|(count, noun)| counted(count, noun));
    vec![
        plain(say!(
            language,
            "{all}, {in_window} in the window{by_date}",
            "共 {items} 条，{in_window} 条在时间范围内{by_date}"
        )),
        plain(say!(
            language,
            "{distinct}, {stories}{by_content}",
            "合并为 {events} 个事件，{relevant} 个相关{by_content}"
        )),
    ]
}
