//! What a link says about the identity and the publisher of a text.

use url::Url;

use super::pattern;

/// Sites where anyone can post: they show interest in a story and confirm nothing.
const FORUMS: [&str; 12] = [
    "ycombinator.com",
    "hnrss.org",
    "reddit.com",
    "redd.it",
    "lobste.rs",
    "v2ex.com",
    "zhihu.com",
    "weibo.com",
    "x.com",
    "twitter.com",
    "bsky.app",
    "linux.do",
];

pub fn web_url(link: &str) -> Option<Url> {
    Url::parse(link).ok().filter(is_web)
}

pub fn is_web(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https") && url.has_host()
}

/// The article behind a click-counting redirect that carries its target in the query.
pub fn unwrapped(link: &str) -> Option<Url> {
    let mut url = web_url(link)?;
    for _ in 0..3 {
        let carries_target = |key: &str| matches!(key, "url" | "u" | "q" | "target" | "to" | "dest" | "link");
        match url.query_pairs().filter(|(key, _)| carries_target(key)).find_map(|(_, value)| web_url(&value))
        {
            Some(target) => url = target,
            None => break,
        }
    }
    Some(url)
}

/// The same string for every spelling of one address.
pub fn canonical(link: &str) -> String {
    let Some(url) = unwrapped(link) else { return link.trim().to_owned() };
    let tracking =
        pattern!(r"^(utm_.*|mc_.id|fbclid|gclid|igshid|spm|ref|ref_src|cmpid|ocid|smid|guccounter)$");
    let mut query: Vec<String> = url
        .query_pairs()
        .filter(|(key, value)| !tracking.is_match(key) && !matches!(&**value, "rss" | "RSS" | "feed"))
        .map(|(key, value)| format!("{key}={value}"))
        .collect();
    query.sort();
    let host = url.host_str().unwrap_or_default();
    let host = ["www.", "m.", "amp."].iter().find_map(|prefix| host.strip_prefix(prefix)).unwrap_or(host);
    let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
    let path = url.path().trim_end_matches('/').trim_end_matches("/amp").trim_end_matches("/index.html");
    let mark = if query.is_empty() { "" } else { "?" };
    format!("{host}{port}{path}{mark}{}", query.join("&"))
}

/// The registrable domain, such as `example.co.uk`.
pub fn site(link: &str) -> Option<String> {
    let url = unwrapped(link)?;
    match url.domain() {
        Some(host) => Some(psl::domain_str(host).unwrap_or(host).to_owned()),
        None => url.host_str().map(str::to_owned),
    }
}

pub fn is_forum(link: &str) -> bool {
    site(link).is_some_and(|site| FORUMS.contains(&site.as_str())) || is_google_news(link)
}

pub fn is_google_news(link: &str) -> bool {
    link.contains("//news.google.com/")
        && unwrapped(link).is_some_and(|url| url.domain() == Some("news.google.com"))
}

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
    let path = front.splitn(4, '/').nth(3).unwrap_or_default().split(['/', ':']);
    let in_path = path.filter(|part| part.len() >= 20 || part.contains(|c: char| c.is_ascii_digit()));
    in_path
        .chain(query.split('&').filter_map(|pair| Some(pair.split_once('=')?.1)))
        .filter(|part| part.len() >= 8)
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
