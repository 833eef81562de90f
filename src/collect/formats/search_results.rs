//! Reads the JSON in which SearXNG answers a search.

use chrono_tz::Tz;
use serde_json::Value;

use crate::{
    model::item::Posting,
    text::{self, dates, link},
};

/// None if the content is not such an answer.
pub fn read(content: &str) -> Option<Vec<Posting>> {
    let answer: Value = serde_json::from_str(content).ok()?;
    Some(answer["results"].as_array()?.iter().filter_map(posting).collect())
}

/// None for a result without a title or a web address.
fn posting(result: &Value) -> Option<Posting> {
    let field = |name: &str| result[name].as_str().map(text::one_line);
    let stamp = field("publishedDate").and_then(|date| dates::parse(&date, Tz::UTC));
    Some(Posting {
        link: field("url").filter(|address| link::web_url(address).is_some())?,
        title: field("title")?,
        text: field("content").unwrap_or_default(),
        published: stamp.map(|stamp| stamp.published(Tz::UTC)),
        ..Posting::default()
    })
}
