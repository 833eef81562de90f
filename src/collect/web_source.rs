//! Fetches a source that has a web address.

use anyhow::{Result, bail};
use url::Url;

use super::{
    collector::Collector,
    fatal_inputs::Input,
    formats::isolate::in_background,
    harvest::{Extent, Harvest},
    response::{Expect, Response, ResponseReader},
    source_state::SourceState,
};
use crate::{clients::http::Validators, config::Source};

/// Reads the source's address, and then the feed if that is a page which names one. None if it has not
/// changed since the last poll.
pub async fn read(
    collector: &Collector<'_>,
    source: &Source,
    mut url: Url,
    expect: Expect,
    state: &mut SourceState,
) -> Result<Option<Harvest>> {
    let access = collector.access(source);
    let mut is_wider = false;
    for is_own_address in [true, false] {
        let known = if is_own_address { state.validators.clone() } else { Validators::default() };
        let fetched = collector.web.get(&url, &access, &known).await?;
        let Some(validators) = fetched.validators.clone() else { return Ok(None) };
        let reader = ResponseReader {
            zone: collector.zone(source),
            now: collector.now,
            expect,
            was_feed: state.was_feed,
            selectors: source.selectors.clone(),
        };
        let input = Input::new(&source.name, &fetched.bytes);
        let mut harvest = match in_background(move || input.parse(|| reader.read(fetched))).await? {
            Response::Items(harvest) => harvest,
            Response::Listed(postings) => {
                collector.robots.check(&url, &collector.web, &access).await?;
                Harvest::from_list(postings)
            }
            Response::FeedAt(feed) => {
                url = feed.address;
                is_wider = feed.is_wider;
                continue;
            }
        };
        if is_wider {
            harvest
                .warnings
                .push("the page names only the whole site's feed; narrow it with `include`".into());
        }
        // Validators are kept only for a feed at the source's own address, as a page that has not changed
        // says nothing about the feed that it names.
        state.was_feed = harvest.extent == Extent::Feed && is_own_address;
        state.validators = if state.was_feed { validators } else { Validators::default() };
        return Ok(Some(harvest));
    }
    bail!("the feed that the page names is only another page; give the feed's own address")
}
