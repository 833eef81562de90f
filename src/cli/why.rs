//! `briefd why`.

use anyhow::{Result, bail};
use chrono_tz::Tz;
use serde_json::{Value, json};

use super::{
    context::Context,
    output::{print, print_json},
};
use crate::{
    model::{item::Item, reason::ReasonKind},
    ops,
    review::ITEM,
    store::StoredReason,
    text::{self, published::Published},
};

pub fn why(place: &str, context: &Context) -> Result<()> {
    let store = context.store()?;
    let (zone, briefing) = (context.config.timezone, context.briefing.as_deref());
    if !ops::why::is_words(place) {
        let (item, reason) = ops::why::look_up(place, briefing, &store)?;
        if context.json {
            return print_json(&as_json(&item, reason.as_ref(), zone));
        }
        return print(&as_text(&item, reason.as_ref(), zone));
    }
    let found = ops::why::search(place, briefing, &context.config, &store)?;
    if found.is_empty() {
        bail!("no stored item has these words; try others, or give its link");
    }
    if context.json {
        let matches: Vec<Value> =
            found.iter().map(|(item, reason)| as_json(item, reason.as_ref(), zone)).collect();
        return print_json(&json!({"matches": matches}));
    }
    for (item, reason) in &found {
        let link = text::printable(&item.public_link());
        print(&format!("{ITEM}{}  {}\n{link}\n", item.id, as_text(item, reason.as_ref(), zone)))?;
    }
    print(&format!("To add one to a draft: briefd edit ID add {ITEM}{}", found[0].0.id))
}

fn as_json(item: &Item, reason: Option<&StoredReason>, zone: Tz) -> Value {
    let date = |date: Option<Published>| date.map(|date| date.in_zone(zone));
    json!({
        "item": item.id,
        "link": item.posting.link,
        "title": item.posting.title,
        "published": date(item.published(zone)),
        "source_date": date(item.posting.published),
        "article_date": date(item.article.as_ref().and_then(|page| page.published)),
        "article_problem": item.article.as_ref().and_then(|page| page.problem.as_ref()),
        "run": reason.map(|reason| reason.run.to_string()),
        "verdict": reason.map(|reason| &reason.kind),
        "reason": reason.map(|reason| &reason.detail),
    })
}

fn as_text(item: &Item, reason: Option<&StoredReason>, zone: Tz) -> String {
    let mut lines = vec![item.posting.title.clone()];
    lines.push(match reason {
        Some(reason) => {
            let side = if reason.kind == ReasonKind::Picked { "In" } else { "Out of" };
            let day = Published::At(reason.window_to).day(zone);
            format!("{side} run {} of {day} ({}): {}", reason.run, reason.kind, reason.detail)
        }
        None => "It was collected, but no run has weighed it yet.".to_owned(),
    });
    let by_source = item.posting.published.map(|date| date.in_zone(zone));
    lines.push(format!("Date by the source: {}", by_source.as_deref().unwrap_or("none")));
    if let Some(date) = item.article.as_ref().and_then(|page| page.published) {
        lines.push(format!("Date by the article: {}", date.in_zone(zone)));
    }
    if let Some(problem) = item.article.as_ref().and_then(|page| page.problem.as_ref()) {
        lines.push(format!("The article could not be read: {problem}"));
    }
    text::printable(&lines.join("\n"))
}
