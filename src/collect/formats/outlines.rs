//! Reads the feeds in an OPML file. The `opml` crate refuses the faults that readers' exports have, and
//! recurses without a limit.

use anyhow::{Result, bail};

use super::{
    html,
    xml_tags::{Tag, tags},
};
use crate::text::{self, pattern};

const MOST_FEEDS: usize = 5000;

#[derive(Debug, PartialEq)]
pub struct Listed {
    pub name: String,
    pub address: String,
}

pub fn read(content: &str) -> Result<Vec<Listed>> {
    let has_root =
        |closes| tags(content).any(|tag| tag.name.eq_ignore_ascii_case("opml") && tag.closes == closes);
    if !has_root(false) {
        bail!("it is not OPML; export the list of feeds from your reader as OPML");
    } else if !has_root(true) {
        bail!("it is cut off before its end; export it again");
    }
    let listed = |tag: Tag| {
        let value = |name: &str| {
            tag.pairs()
                .find(|(key, value)| key.eq_ignore_ascii_case(name) && !value.trim().is_empty())
                .map(|(_, value)| value)
        };
        let address =
            pattern!(r"&(?:amp|#0*38|#x26);").replace_all(value("xmlUrl")?.trim(), "&").into_owned();
        let name = html::flattened(value("text").or(value("title")).unwrap_or_default(), None).ok()?.text;
        Some(Listed { name: text::one_line(&name), address })
    };
    let feeds: Vec<Listed> =
        tags(content).filter(|tag| tag.name.eq_ignore_ascii_case("outline")).filter_map(listed).collect();
    if feeds.len() > MOST_FEEDS {
        bail!("it holds more than {MOST_FEEDS} feeds; split it");
    }
    Ok(feeds)
}
