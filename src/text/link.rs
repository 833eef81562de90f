//! What a link says about the identity and the publisher of a text.

use url::Url;

use super::word_list;

/// Bounds how many redirects, one inside another, are unwrapped.
const MOST_REDIRECTS: usize = 3;
/// A part of a path that is this long is taken for a key, even if it holds no digit.
const LONG_PATH_PART: usize = 20;
/// Anything shorter is not taken for a key: hiding it would blank ordinary words and numbers.
const SHORTEST_SECRET: usize = 8;

/// The link as an address, if it is an http or https one.
pub fn web_url(link: &str) -> Option<Url> {
    Url::parse(link).ok().filter(is_web)
}

pub fn is_web(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https") && url.has_host()
}

/// The article behind a click-counting redirect that carries its target in the query.
pub fn unwrapped(link: &str) -> Option<Url> {
    let mut url = web_url(link)?;
    for _ in 0..MOST_REDIRECTS {
        let Some(target) = redirect_target(&url) else { break };
        url = target;
    }
    Some(url)
}

fn redirect_target(url: &Url) -> Option<Url> {
    let redirect_key = word_list!("link.words.toml", "redirect_key");
    url.query_pairs().filter(|(key, _)| redirect_key.is_match(key)).find_map(|(_, value)| web_url(&value))
}

/// The same string for every spelling of one address.
pub fn canonical(link: &str) -> String {
    let Some(url) = unwrapped(link) else { return link.trim().to_owned() };
    let mut query: Vec<String> = url
        .query_pairs()
        .filter(|(key, value)| !is_tracking(key, value))
        .map(|(key, value)| format!("{key}={value}"))
        .collect();
    query.sort();
    let host = word_list!("link.words.toml", "mirror_prefix").replace(url.host_str().unwrap_or_default(), "");
    let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
    let path = url.path().trim_end_matches('/').trim_end_matches("/amp").trim_end_matches("/index.html");
    let separator = if query.is_empty() { "" } else { "?" };
    format!("{host}{port}{path}{separator}{}", query.join("&"))
}

fn is_tracking(key: &str, value: &str) -> bool {
    word_list!("link.words.toml", "tracking_key").is_match(key)
        || word_list!("link.words.toml", "tracking_value").is_match(value)
}

/// The registrable domain, such as `example.co.uk`.
pub fn site(link: &str) -> Option<String> {
    let url = unwrapped(link)?;
    match url.domain() {
        Some(host) => Some(psl::domain_str(host).unwrap_or(host).to_owned()),
        None => url.host_str().map(str::to_owned),
    }
}

/// Whether the link leads to a site where anyone can post, or to an aggregator.
pub fn is_forum(link: &str) -> bool {
    let forum_site = word_list!("link.words.toml", "forum_site");
    site(link).is_some_and(|site| forum_site.is_match(&site)) || is_google_news(link)
}

/// Whether the link leads to a site that sums up or reprints the reports of others.
pub fn is_digest(link: &str) -> bool {
    site(link).is_some_and(|site| word_list!("link.words.toml", "digest_site").is_match(&site))
}

pub fn is_google_news(link: &str) -> bool {
    link.contains("//news.google.com/")
        && unwrapped(link).is_some_and(|url| url.domain() == Some("news.google.com"))
}

/// A link that opens a new mail with this subject and body.
pub fn mailto(address: &str, subject: &str, body: &str) -> String {
    // Mail programs read a plus sign as itself.
    let encoded = |text: &str| {
        url::form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>().replace('+', "%20")
    };
    let body = if body.is_empty() { String::new() } else { format!("&body={}", encoded(body)) };
    format!("mailto:{}?subject={}{body}", encoded(address).replace("%40", "@"), encoded(subject))
}

/// An address fit for a log: its login and query may hold a secret.
pub fn without_secrets(link: &str) -> String {
    let Ok(mut url) = Url::parse(link) else { return link.to_owned() };
    let _ = url.set_username("");
    let _ = url.set_password(None);
    url.set_query(None);
    url.into()
}

/// The parts of an address that may be a key: the values in its query, and what is no word in its path.
pub fn possible_secrets(link: &str) -> impl Iterator<Item = &str> {
    let (front, query) = link.split_once('?').unwrap_or((link, ""));
    // The path follows the third slash of `scheme://host/`.
    let path = front.splitn(4, '/').nth(3).unwrap_or_default();
    let is_no_word =
        |part: &&str| part.len() >= LONG_PATH_PART || part.contains(|c: char| c.is_ascii_digit());
    let in_path = path.split(['/', ':']).filter(is_no_word);
    let in_query = query.split('&').filter_map(|pair| pair.split_once('=')).map(|(_, value)| value);
    in_path.chain(in_query).filter(|part| part.len() >= SHORTEST_SECRET)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_address_agree() {
        for link in [
            "https://www.news.example/a/?utm_source=x&id=2#top",
            "http://NEWS.example/a?id=2&f=rss",
            "https://click.example/go?url=https%3A%2F%2Fnews.example%2Fa%3Fid%3D2",
        ] {
            assert_eq!(canonical(link), "news.example/a?id=2", "{link}");
        }
        assert_ne!(canonical("https://news.example/a?id=3"), "news.example/a?id=2");
    }

    #[test]
    fn keys_are_told_from_the_words_of_an_address() {
        let found: Vec<&str> =
            possible_secrets("https://host1.example/knowledge/bot12:AAHk3y_value?sig=eyJ.abc.def&v=2")
                .collect();
        assert_eq!(found, ["AAHk3y_value", "eyJ.abc.def"]);
    }

    #[test]
    fn the_site_is_the_article_s_not_the_redirect_s() {
        let link = "https://click.example/go?url=https%3A%2F%2Ftech.paper.co.uk%2Fa";
        assert_eq!(site(link).as_deref(), Some("paper.co.uk"));
    }
}
