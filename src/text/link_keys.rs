//! Finds the keys in links: those of a private feed, and those by which a newsletter knows its subscriber.

use url::Url;

use super::{link, pattern, platforms, word_list};

/// A run of this many letters and digits, with both among them, is no word.
const SHORTEST_RANDOM_RUN: usize = 16;
/// A shorter value would also turn up in links by chance.
const SHORTEST_KEY: usize = 8;

/// The parts of a source's address that open it to whoever knows them.
pub fn keys_in(address: &str) -> Vec<String> {
    let Some(url) = link::web_url(address) else { return Vec::new() };
    let mut keys: Vec<String> = url.password().map(str::to_owned).into_iter().collect();
    if platforms::account(address).is_none() {
        keys.extend(random_runs(url.path()).map(str::to_owned));
    }
    for (name, value) in url.query().unwrap_or_default().split('&').filter_map(|pair| pair.split_once('=')) {
        if word_list!("link.words.toml", "secret_key").is_match(name) {
            keys.push(value.to_owned());
        } else if !word_list!("link.words.toml", "page_key").is_match(name) {
            keys.extend(random_runs(value).map(str::to_owned));
        }
    }
    keys.retain(|key| key.len() >= SHORTEST_KEY);
    keys
}

/// The link without the parts of its query that hold one of the keys. None if a key stands elsewhere in it.
pub fn without_keys(address: &str, keys: &[String]) -> Option<String> {
    let holds_key = |text: &str| keys.iter().any(|key| text.contains(key.as_str()));
    if !holds_key(address) {
        return Some(address.to_owned());
    }
    let url = with_query_pairs(link::web_url(address)?, |pair| !holds_key(pair));
    Some(String::from(url)).filter(|rest| !holds_key(rest))
}

/// The page behind a newsletter's link, with nothing that names the subscriber. None if only a click
/// counter knows the page.
pub fn plain_target(address: &str) -> Option<String> {
    let url = link::unwrapped(address)?;
    let url = target_in_path(&url).unwrap_or(url);
    let is_platform = platforms::hosts_accounts(url.as_str());
    let is_counter = word_list!("link.words.toml", "click_counter").is_match(url.as_str());
    let has_key = random_runs(url.path()).next().is_some() && !is_platform;
    if is_counter || has_key || !url.username().is_empty() {
        return None;
    }
    let names_page = |pair: &str| {
        let (name, value) = pair.split_once('=').unwrap_or_default();
        word_list!("link.words.toml", "page_key").is_match(name)
            && (is_platform || random_runs(value).next().is_none())
    };
    let mut url = with_query_pairs(url, names_page);
    url.set_fragment(None);
    Some(url.into())
}

/// Some click counters carry the target, percent-encoded, as one part of their path.
fn target_in_path(url: &Url) -> Option<Url> {
    let part = url.path_segments()?.find(|part| part.starts_with("http"))?;
    let (_, decoded) = url::form_urlencoded::parse(format!("to={part}").as_bytes()).into_owned().next()?;
    link::web_url(&decoded)
}

fn with_query_pairs(mut url: Url, keeps: impl Fn(&str) -> bool) -> Url {
    let kept: Vec<&str> = url.query().unwrap_or_default().split('&').filter(|pair| keeps(pair)).collect();
    let query = kept.join("&");
    url.set_query(Some(query.as_str()).filter(|query| !query.is_empty()));
    url
}

fn random_runs(text: &str) -> impl Iterator<Item = &str> {
    let uuid_or_run = pattern!(r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}|[A-Za-z0-9]+");
    uuid_or_run.find_iter(text).map(|run| run.as_str()).filter(|run| {
        run.len() >= SHORTEST_RANDOM_RUN
            && run.contains(|c: char| c.is_ascii_digit())
            && run.contains(|c: char| c.is_ascii_alphabetic())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_taken_out_of_a_query_and_costs_the_link_elsewhere() {
        let keys = keys_in("https://a.example/feeds/k7q2x9inbox41zzpq.xml?token=opensesame&lang=en");
        let public = |address| without_keys(address, &keys);
        assert_eq!(
            public("https://a.example/1?p=2&t=opensesame").as_deref(),
            Some("https://a.example/1?p=2")
        );
        assert_eq!(public("https://a.example/feeds/k7q2x9inbox41zzpq/1.html"), None);
    }

    #[test]
    fn names_and_public_ids_are_no_keys() {
        for address in [
            "https://github.com/heron2024developers/tide/releases.atom",
            "https://www.youtube.com/feeds/videos.xml?channel_id=UCa1b2c3d4e5f6g7h8i9j0kl",
            "https://a.example/category/artificial-intelligence-2026/feed/",
        ] {
            assert_eq!(keys_in(address), [""; 0], "{address}");
        }
    }

    #[test]
    fn a_newsletters_link_keeps_only_what_names_the_page() {
        for (address, expected) in [
            ("https://a.example/news?id=7&s=READER77&utm_source=x", Some("https://a.example/news?id=7")),
            ("https://click.b.example/go?url=https%3A%2F%2Fa.example%2F1&u=9", Some("https://a.example/1")),
            ("https://t.b.example/CL0/https:%2F%2Fa.example%2F1%3Fe=x/1/0100", Some("https://a.example/1")),
            ("https://link.mail.b.example/c/1?s=READER77", None),
            ("https://b.example/view/8f3a9c0d1e2b4f6a7c5d", None),
        ] {
            assert_eq!(plain_target(address).as_deref(), expected, "{address}");
        }
    }
}
