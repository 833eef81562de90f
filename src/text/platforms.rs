//! Links to sites that host many publishers: whose page it is, and what kind of page.

use url::Url;

use super::{link, pattern, word_list};

/// Whether the publisher of this page is an account, and not the site.
pub fn hosts_accounts(address: &str) -> bool {
    link::unwrapped(address).is_some_and(|url| is_shared_host(&url) || fediverse_user(&url).is_some())
}

/// The account that the link names, such as `heron.substack.com` or `heron (github.com)`.
/// A link to a WeChat article or a YouTube video names none.
pub fn account(address: &str) -> Option<String> {
    let url = link::unwrapped(address)?;
    let host = url.domain()?.trim_start_matches("www.");
    let names_account_in_path = word_list!("platforms.words.toml", "account_in_path").is_match(host);
    let name = if names_account_in_path {
        url.path_segments()?.find(|part| !matches!(*part, "" | "profile" | "pub" | "s" | "u"))?
    } else if word_list!("platforms.words.toml", "account_in_host").is_match(host) {
        let on_medium = host.strip_suffix(".medium.com").map(|name| format!("{name} (medium.com)"));
        return on_medium.or_else(|| Some(host.to_owned()));
    } else {
        fediverse_user(&url)?
    };
    let name = name.trim_start_matches('@').to_lowercase();
    Some(if host == "open.substack.com" {
        format!("{name}.substack.com")
    } else {
        format!("{name} ({host})")
    })
}

/// The project whose release the link shows, on GitHub, GitLab, Gitea and their like.
pub fn released_project(address: &str) -> Option<&str> {
    let release = pattern!(r"^https?://[^/]+/(?:[^/]+/)+?([^/]+)/(?:releases/tag|-/releases|-/tags)/.*[0-9]");
    Some(release.captures(address)?.get(1)?.as_str())
}

/// Whether the link leads to a player or a short post, whose page adds nothing to its feed's text.
pub fn is_media_or_post(address: &str) -> bool {
    word_list!("platforms.words.toml", "media_or_post").is_match(address)
}

fn is_shared_host(url: &Url) -> bool {
    let host = url.domain().unwrap_or_default().trim_start_matches("www.");
    word_list!("platforms.words.toml", "account_in_host").is_match(host)
        || word_list!("platforms.words.toml", "account_in_path").is_match(host)
        || word_list!("platforms.words.toml", "account_unnamed").is_match(host)
}

/// Mastodon and its like run on any host, and start a path with `@name`.
fn fediverse_user(url: &Url) -> Option<&str> {
    url.path_segments()?.next().filter(|first| first.len() > 1 && first.starts_with('@'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_account_is_found_where_the_link_names_it() {
        for (address, expected) in [
            ("https://heron.substack.com/p/a", Some("heron.substack.com")),
            ("https://open.substack.com/pub/heron/p/a", Some("heron.substack.com")),
            ("https://heron.medium.com/a-1f", Some("heron (medium.com)")),
            ("https://medium.com/@heron/a-1f", Some("heron (medium.com)")),
            ("https://github.com/Heron/tide/releases/tag/v1", Some("heron (github.com)")),
            ("https://social.example/@heron/114", Some("heron (social.example)")),
            ("https://bsky.app/profile/heron.example/post/3", Some("heron.example (bsky.app)")),
            ("https://mp.weixin.qq.com/s/a", None),
        ] {
            assert_eq!(account(address).as_deref(), expected);
            assert!(hosts_accounts(address), "{address}");
        }
        assert!(!hosts_accounts("https://news.qq.com/a") && !hosts_accounts("https://github.blog/a"));
    }

    #[test]
    fn a_release_names_its_project() {
        assert_eq!(released_project("https://github.com/heron/tide/releases/tag/cli/v1"), Some("tide"));
        assert_eq!(released_project("https://gitlab.com/heron/sea/tide/-/releases/v1"), Some("tide"));
        assert_eq!(released_project("https://news.example/press/releases/tag/energy/"), None);
    }
}
