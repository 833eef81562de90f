//! `briefd why`.

use anyhow::Result;
use serde_json::json;

use super::{
    context::Context,
    output::{print, print_json},
};
use crate::{
    model::reason::ReasonKind,
    ops,
    text::{self, published::Published},
};

pub fn why(place: &str, context: &Context) -> Result<()> {
    let store = context.store()?;
    let zone = context.config.timezone;
    let (item, reason) = ops::why::look_up(place, context.briefing.as_deref(), &store)?;
    let date = |date: Option<Published>| date.map(|date| date.in_zone(zone));
    let by_source = date(item.posting.published);
    let by_article = date(item.article.as_ref().and_then(|page| page.published));
    let problem = item.article.as_ref().and_then(|page| page.problem.as_ref());
    if context.json {
        return print_json(&json!({
            "link": item.posting.link,
            "title": item.posting.title,
            "published": date(item.published(zone)),
            "source_date": by_source,
            "article_date": by_article,
            "article_problem": problem,
            "run": reason.as_ref().map(|reason| reason.run.to_string()),
            "verdict": reason.as_ref().map(|reason| &reason.kind),
            "reason": reason.as_ref().map(|reason| &reason.detail),
        }));
    }
    let mut lines = vec![item.posting.title.clone()];
    lines.push(match reason {
        Some(reason) => {
            let side = if reason.kind == ReasonKind::Picked { "In" } else { "Out of" };
            let day = Published::At(reason.window_to).day(zone);
            format!("{side} run {} of {day} ({}): {}", reason.run, reason.kind, reason.detail)
        }
        None => "It was collected, but no run has weighed it yet.".to_owned(),
    });
    lines.push(format!("Date by the source: {}", by_source.as_deref().unwrap_or("none")));
    if let Some(date) = by_article {
        lines.push(format!("Date by the article: {date}"));
    }
    if let Some(problem) = problem {
        lines.push(format!("The article could not be read: {problem}"));
    }
    print(&text::printable(&lines.join("\n")))
}
