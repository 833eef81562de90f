//! Reads the JSON in which SearXNG answers a search.

use chrono_tz::Tz;
use serde_json::Value;

use crate::{
    model::item::Posting,
    text::{self, dates, link},
};

/// In characters.
const LONGEST_ENGINE_LIST: usize = 200;

pub struct SearchResults {
    pub postings: Vec<Posting>,
    /// Names the engines that were blocked or timed out.
    pub warning: Option<String>,
}

/// None if the content is not such an answer.
pub fn read(content: &str) -> Option<SearchResults> {
    let answer: Value = serde_json::from_str(content).ok()?;
    let postings = answer["results"].as_array()?.iter().filter_map(posting).collect();
    let described = |engine: &Value| Some(format!("{} ({})", engine[0].as_str()?, engine[1].as_str()?));
    let silent: Vec<String> =
        answer["unresponsive_engines"].as_array().into_iter().flatten().filter_map(described).collect();
    let names = text::shortened(&text::one_line(&silent.join(", ")), LONGEST_ENGINE_LIST);
    let warning = format!("these engines did not answer, so results may be missing: {names}");
    Some(SearchResults { postings, warning: (!silent.is_empty()).then_some(warning) })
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
