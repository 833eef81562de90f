//! One thing that a source published.

use chrono::{DateTime, Utc};
use chrono_tz::Tz;

use super::ids::ItemId;
use crate::text::{self, link, link_keys, platforms, published::Published, terms};

/// How much of its text identifies an item that has no link. Keys are stored, so this cannot change.
const KEY_CHARACTERS: usize = 200;

/// A posting as it is stored, with its source and the page that it links to.
#[derive(Clone, Debug, Default)]
pub struct Item {
    pub id: ItemId,
    pub origin: Origin,
    pub posting: Posting,
    pub article: Option<Article>,
    pub first_seen: DateTime<Utc>,
}

impl Item {
    /// The earlier of the source's date and the article's.
    pub fn published(&self, zone: Tz) -> Option<Published> {
        match (self.posting.published, self.article.as_ref().and_then(|article| article.published)) {
            (Some(source), Some(page)) if page.is_before(source, zone) => Some(page),
            (source, page) => source.or(page),
        }
    }

    fn fuller_article(&self) -> Option<&Article> {
        self.article.as_ref().filter(|article| article.text.len() > self.posting.text.len())
    }

    /// The fullest text that was read.
    pub fn body(&self) -> &str {
        self.fuller_article().map_or(&self.posting.text, |article| &article.text)
    }

    pub fn body_links(&self) -> &[String] {
        self.fuller_article().map_or(&self.posting.links, |article| &article.links)
    }

    /// Who published the article, which need not be who ran the feed.
    pub fn publisher(&self) -> String {
        if let Some(named) = &self.posting.publisher {
            return named.clone();
        }
        self.account_or_site().unwrap_or_else(|| self.origin.name.clone())
    }

    /// On a platform the account, and elsewhere the site. None where only its source can say whose it is.
    pub fn account_or_site(&self) -> Option<String> {
        let address = &self.posting.link;
        if !platforms::hosts_accounts(address) {
            return link::site(address);
        }
        platforms::account(address).or_else(|| link::site(address).filter(|_| self.is_forum()))
    }

    /// The link without any key of its source's address. Empty if the key cannot be taken out.
    pub fn public_link(&self) -> String {
        link_keys::without_keys(&self.posting.link, &self.origin.keys).unwrap_or_default()
    }

    /// Why the source's settings leave it out, if they do.
    /// A keyword must be a whole word, in any of its forms, and in either Chinese script.
    pub fn filtered_out(&self) -> Option<String> {
        let Origin { include, exclude, muted, name, .. } = &self.origin;
        if *muted {
            return Some(format!("its source, {name}, is muted"));
        }
        if include.is_empty() && exclude.is_empty() {
            return None;
        }
        let stemmed = |text: &str| terms::stemmed(&terms::simplified(text));
        let words = stemmed(&format!("{}\n{}", self.posting.title, self.posting.text));
        let holds = |keyword: &str| words.contains(&stemmed(keyword));
        if let Some(keyword) = exclude.iter().find(|keyword| holds(keyword)) {
            return Some(format!("it holds \"{keyword}\", which its source excludes"));
        }
        if !include.is_empty() && !include.iter().any(|keyword| holds(keyword)) {
            return Some("it holds none of its source's `include` keywords".to_owned());
        }
        None
    }

    pub fn is_forum(&self) -> bool {
        self.posting.forum || link::is_forum(&self.posting.link)
    }
}

/// An item as its source gave it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Posting {
    pub link: String,
    /// Tells it from other items at the same link, as in a changelog or a newsletter. Empty if the page is
    /// all its own.
    pub part: String,
    pub title: String,
    /// Plain text, a paragraph to a line.
    pub text: String,
    /// The addresses that the text links to.
    pub links: Vec<String>,
    pub published: Option<Published>,
    pub updated: Option<Published>,
    /// The publisher, where the item names one.
    pub publisher: Option<String>,
    /// Posted to a forum, whoever wrote the page that it links to.
    pub forum: bool,
    /// What its feed calls itself. It is stored once for the source, and read back as [`Origin::title`].
    pub feed_title: Option<String>,
}

impl Posting {
    /// Identifies the item within its source. GUIDs are not used: feeds reuse and change them.
    pub fn key(&self) -> String {
        if self.part.is_empty() { self.page_key() } else { format!("{} {}", self.page_key(), self.part) }
    }

    /// Marks it as one of several items at its link, known by its title.
    pub fn into_part(self) -> Self {
        Self { part: part_named(&self.title), ..self }
    }

    /// Its words are a newsletter's or a blogger's, about the page that it links to.
    pub fn is_about_its_link(&self) -> bool {
        !self.part.is_empty() && self.publisher.is_some() && link::web_url(&self.link).is_some()
    }

    fn page_key(&self) -> String {
        if self.link.is_empty() {
            return text::fingerprint(&format!("{}\n{}", self.title, text::head(&self.text, KEY_CHARACTERS)));
        }
        let fragment = self.link.split_once('#').map_or("", |(_, fragment)| fragment);
        // A changelog gives each release an anchor on one page.
        if fragment.contains(|c: char| c.is_ascii_digit()) && !fragment.contains('=') {
            return format!("{}#{fragment}", link::canonical(&self.link));
        }
        link::canonical(&self.link)
    }
}

/// The value of [`Posting::part`] for a title. Parts are stored, so this cannot change.
pub fn part_named(title: &str) -> String {
    text::fingerprint(&text::letters(title))
}

/// The page that an item links to.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Article {
    pub text: String,
    pub links: Vec<String>,
    pub published: Option<Published>,
    /// Why the page gave no text, or only some of it.
    pub problem: Option<String>,
    pub read_at: Option<DateTime<Utc>>,
}

/// Where an item came from, and what the owner's config says about that source.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Origin {
    pub name: String,
    /// What the source's feed calls itself.
    pub title: Option<String>,
    pub primary: bool,
    pub speaks_for: Vec<String>,
    pub include: Vec<String>,
    pub exclude: Vec<String>,
    pub weight: Option<f32>,
    pub muted: bool,
    /// The secret parts of the source's address.
    pub keys: Vec<String>,
}

/// Counts of one source's items.
#[derive(Clone, Copy, Default)]
pub struct SourceYield {
    pub items: u32,
    /// Those in a story that was offered to the editor, whether or not it was picked.
    pub shortlisted: u32,
    pub in_entries: u32,
}

/// Where a listing page keeps its items. The other three count from an item.
#[derive(Clone, Debug, serde::Deserialize)]
pub struct Selectors {
    pub item: String,
    pub title: Option<String>,
    pub link: Option<String>,
    pub date: Option<String>,
}
