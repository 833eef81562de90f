//! Short ways to name well-known sources, such as `github:owner/repo`.

use url::Url;

use crate::text::{language::Language, link, pattern};

pub const MAIL_FOLDER: &str = "imap:";

/// The feed that a web address or a short form stands for.
pub fn address(place: &str) -> Option<Url> {
    let (kind, name) = place.split_once(':')?;
    let is_path = |shape: &regex::Regex| shape.is_match(name);
    match kind {
        "hn" if name.is_empty() => link::web_url("https://news.ycombinator.com/rss"),
        "hn" => Url::parse_with_params("https://hnrss.org/newest", [("q", name), ("points", "20")]).ok(),
        "reddit" if is_path(pattern!(r"^\w+$")) => {
            link::web_url(&format!("https://www.reddit.com/r/{name}/top/.rss?t=day"))
        }
        "github" if is_path(pattern!(r"^[\w.-]+/[\w.-]+$")) => {
            link::web_url(&format!("https://github.com/{name}/releases.atom"))
        }
        "arxiv" if is_path(pattern!(r"^[\w.+-]+$")) => {
            link::web_url(&format!("https://rss.arxiv.org/rss/{name}"))
        }
        "googlenews" if !name.trim().is_empty() => {
            let [hl, gl, ceid] =
                Language::detect(name).pick(["en-US", "US", "US:en"], ["zh-CN", "CN", "CN:zh-Hans"]);
            let query = [("q", &*format!("{name} when:7d")), ("hl", hl), ("gl", gl), ("ceid", ceid)];
            Url::parse_with_params("https://news.google.com/rss/search", query).ok()
        }
        _ => link::web_url(place),
    }
}

pub fn is_address(place: &str) -> bool {
    address(place).is_some() || place.strip_prefix(MAIL_FOLDER).is_some_and(|folder| !folder.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_stays_inside_its_own_part_of_the_address() {
        assert_eq!(address("github:a/b").unwrap().as_str(), "https://github.com/a/b/releases.atom");
        assert_eq!(address("hn:C++ &x=1").unwrap().query(), Some("q=C%2B%2B+%26x%3D1&points=20"));
        assert!(
            address("googlenews:芯片")
                .unwrap()
                .as_str()
                .ends_with("+when%3A7d&hl=zh-CN&gl=CN&ceid=CN%3Azh-Hans")
        );
        assert_eq!(["github:a", "reddit:../x", "gopher:a"].map(address), [None, None, None]);
    }
}
