//! The part of a draft that only its owner sees.

use serde::Serialize;

use super::wording::live;
use crate::{
    model::draft::{Aside, Draft, Entry, Funnel, Review, SourceReport, Usage},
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

/// The sections that have anything to say.
pub fn sections(draft: &Draft) -> Vec<Section> {
    let language = draft.language;
    let review = &draft.review;
    let mut sections = Vec::new();
    for (english, chinese, lines) in [
        ("Why these", "入选理由", reasons_for_entries(&draft.entries)),
        ("Funnel", "筛选过程", funnel(&review.funnel, language)),
        ("Near misses", "差一点入选", near_misses(&review.near_misses)),
        ("Looked important, but could not be read", "看似重要，但未能读取", asides(&review.unreadable)),
        ("Removed by the checks", "未通过核对，已删除", asides(&review.removed)),
        ("Undated, so left out", "日期不明，未采用", asides(&review.undated)),
        ("Sources that could not be read in full", "未能完整读取的来源", source_faults(&review.sources)),
        ("This run", "本次运行", run_notes(review, language)),
    ] {
        if !lines.is_empty() {
            sections
                .push(Section { heading: language.pick(english, chinese), lines: capped(lines, language) });
        }
    }
    sections
}

impl Line {
    fn plain(text: String) -> Self {
        Self { subject: None, link: None, text }
    }

    fn with_subject(subject: String, text: &str) -> Self {
        Self { subject: Some(subject), link: None, text: text.to_owned() }
    }

    fn for_aside(subject: String, aside: &Aside) -> Self {
        Self { link: live(&aside.link), ..Self::with_subject(subject, &aside.reason) }
    }
}

/// The first [`MOST_LINES`], and then one that says how many more there are.
fn capped(mut lines: Vec<Line>, language: Language) -> Vec<Line> {
    if lines.len() > MOST_LINES {
        let more = lines.len() - MOST_LINES;
        lines.truncate(MOST_LINES);
        lines.push(Line::plain(say!(
            language,
            "and {more} more, which `briefd show --json` lists",
            "另有 {more} 项，见 `briefd show --json`"
        )));
    }
    lines
}

fn reasons_for_entries(entries: &[Entry]) -> Vec<Line> {
    (1..).zip(entries).map(|(number, entry)| Line::with_subject(format!("#{number}"), &entry.why)).collect()
}

fn near_misses(misses: &[Aside]) -> Vec<Line> {
    let numbered = (FIRST_NEAR_MISS..).zip(misses);
    numbered.map(|(number, miss)| Line::for_aside(format!("#{number} {}", miss.title), miss)).collect()
}

fn asides(asides: &[Aside]) -> Vec<Line> {
    asides.iter().map(|aside| Line::for_aside(aside.title.clone(), aside)).collect()
}

fn source_faults(sources: &[SourceReport]) -> Vec<Line> {
    let mut lines = Vec::new();
    for source in sources {
        for fault in source.error.iter().chain(&source.warnings) {
            lines.push(Line::with_subject(source.name.clone(), fault));
        }
    }
    lines
}

fn run_notes(review: &Review, language: Language) -> Vec<Line> {
    let mut lines = vec![Line::plain(editor_and_cost(review, language))];
    lines.extend(review.notes.iter().cloned().map(Line::plain));
    lines
}

fn editor_and_cost(review: &Review, language: Language) -> String {
    let Review { editor, run, .. } = review;
    let (Some(model), Some(usage)) = (&review.model, review.usage) else {
        return say!(
            language,
            "Run {run}. Editor: {editor}, at no cost.",
            "第 {run} 次运行。编辑方式：{editor}，无费用。"
        );
    };
    let Usage { requests, input_tokens, output_tokens, cost } = usage;
    let cost = match &review.currency {
        Some(currency) => format!("{cost:.4} {currency}"),
        None => say!(language, "unknown, as no prices are set", "未知（未设置价格）"),
    };
    let asked = counted(requests, "request");
    say!(
        language,
        "Run {run}. Editor: {editor}. Model: {model}; {asked}, \
         {input_tokens} tokens in and {output_tokens} out. Cost: {cost}.",
        "第 {run} 次运行。编辑方式：{editor}。模型：{model}；{requests} 次请求，\
         输入 {input_tokens}、输出 {output_tokens} token。费用：{cost}。"
    )
}

/// One line on the items and their dates, and one on the events and their content.
fn funnel(funnel: &Funnel, language: Language) -> Vec<Line> {
    let out_by_date = [
        (funnel.old, "old", "过期"),
        (funnel.future, "in the future", "日期在未来"),
        (funnel.undated, "undated", "日期不明"),
    ];
    let out_by_content = [
        (funnel.retold, "retold", "旧事重提"),
        (funnel.roundups, if funnel.roundups == 1 { "roundup" } else { "roundups" }, "新闻汇总"),
        (funnel.already_told, "already told", "已经发过"),
        (funnel.avoided, "to be avoided", "属于回避话题"),
        (funnel.off_topic, "off topic", "与兴趣无关"),
    ];
    let Funnel { items, in_window, events, relevant, .. } = *funnel;
    let item_counts = language.pick(
        format!("{}, {in_window} in the window", counted(items, "item")),
        format!("共 {items} 条，{in_window} 条在时间范围内"),
    );
    let event_counts = language.pick(
        format!("{}, {}", counted(events, "event"), counted(relevant, "relevant story")),
        format!("合并为 {events} 个事件，{relevant} 个相关"),
    );
    vec![
        Line::plain(item_counts + &left_out(&out_by_date, language)),
        Line::plain(event_counts + &left_out(&out_by_content, language)),
    ]
}

/// " (out: 2 old, 1 undated)", from counts with their English and Chinese names. Empty if all are zero.
fn left_out(counts: &[(usize, &str, &str)], language: Language) -> String {
    let mut parts = Vec::new();
    for &(count, english, chinese) in counts {
        if count > 0 {
            parts.push(say!(language, "{count} {english}", "{chinese} {count}"));
        }
    }
    if parts.is_empty() {
        return String::new();
    }
    let list = parts.join(language.pick(", ", "，"));
    say!(language, " (out: {list})", "（排除：{list}）")
}
