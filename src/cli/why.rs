//! `briefd why`.

use std::path::Path;

use anyhow::{Result, bail};
use serde_json::json;
use url::Url;

use super::{Context, print, print_json};
use crate::domain::{link, text, time::Published};

pub fn why(place: &str, context: &Context) -> Result<()> {
    let (store, zone) = (context.store()?, context.config.timezone);
    let file = Path::new(place).canonicalize().ok().and_then(|file| Url::from_file_path(file).ok());
    let address = match file {
        Some(file) => file.into(),
        None if place.contains("://") => place.to_owned(),
        None => format!("https://{place}"),
    };
    let mut answers = Vec::new();
    for item in store.items_at(&address)? {
        answers.push((store.last_reason(item.id, context.briefing.as_deref())?, item));
    }
    let Some((reason, item)) =
        answers.into_iter().max_by_key(|(reason, _)| reason.as_ref().map(|reason| reason.run))
    else {
        bail!(
            "no source has offered {}; check the link, or add it as a source. `briefd check` names the files that cannot be read",
            link::without_secrets(place)
        );
    };
    let date = |date: Option<Published>| date.map(|date| date.in_zone(zone));
    let (by_source, by_article) =
        (date(item.posting.published), date(item.article.as_ref().and_then(|page| page.published)));
    let problem = item.article.as_ref().and_then(|page| page.problem.as_ref());
    if context.json {
        return print_json(&json!({
            "link": item.posting.link, "title": item.posting.title, "published": date(item.published(zone)),
            "source_date": by_source, "article_date": by_article, "article_problem": problem,
            "run": reason.as_ref().map(|reason| reason.run.to_string()),
            "verdict": reason.as_ref().map(|reason| &reason.kind), "reason": reason.as_ref().map(|reason| &reason.detail),
        }));
    }
    let mut lines = vec![item.posting.title.clone()];
    lines.push(match reason {
        Some(reason) => {
            let side = if reason.kind == "picked" { "In" } else { "Out of" };
            let day = Published::At(reason.window_to).day(zone);
            format!("{side} run {} of {day} ({}): {}", reason.run, reason.kind, reason.detail)
        }
        None => "It was collected, but no run has weighed it yet.".to_owned(),
    });
    lines.push(format!("Date by the source: {}", by_source.as_deref().unwrap_or("none")));
    lines.extend(by_article.map(|date| format!("Date by the article: {date}")));
    lines.extend(problem.map(|problem| format!("The article could not be read: {problem}")));
    print(&text::printable(&lines.join("\n")))
}
