//! Turns a story's items into documents, and works out who really stands behind each.

use chrono_tz::Tz;
use rustc_hash::FxHashMap;

use crate::{
    model::{
        document::{Attribution, Document},
        ids::{DocumentId, ItemId},
        item::Item,
    },
    text::{self, cues, link, sentences, terms},
};

/// A source is a site's own feed when at least this many in five of its links lead to that site.
const OWN_LINKS_IN_FIVE: usize = 4;
/// A credit to an agency is looked for in this many characters at the start of a body.
const CREDIT_SEARCHED: usize = 400;
/// A document holds this many characters of a body at most.
const LONGEST_BODY: usize = 60_000;
/// Bodies are compared up to this [`text::weight`].
const WORDING_COMPARED: usize = 2000;
/// Two writers do not share runs of this many terms by chance.
const PHRASE_TERMS: usize = 4;
/// A body is a copy when another has this share of its phrases.
const COPIED_SHARE: f32 = 0.8;
/// A body with fewer phrases is too short to be called a copy.
const FEWEST_PHRASES: usize = 6;

/// Knows which sources are a site's own feed.
pub struct Publishers {
    /// By the source's name.
    own_feeds: FxHashMap<String, OwnFeed>,
}

struct OwnFeed {
    site: String,
    /// The source's name reads better than the site does.
    has_readable_name: bool,
}

impl Publishers {
    pub fn from_items(items: &[Item]) -> Self {
        let mut sites_by_source = FxHashMap::<&str, Vec<String>>::default();
        for item in items {
            sites_by_source.entry(&item.origin.name).or_default().extend(link::site(&item.posting.link));
        }
        let mut own_feeds = FxHashMap::default();
        for (source, mut sites) in sites_by_source {
            // A site that has most of the links is in the middle of the sorted list.
            sites.sort();
            let Some(site) = sites.get(sites.len() / 2) else { continue };
            let own_links = sites.iter().filter(|other| *other == site).count();
            if own_links * 5 >= sites.len() * OWN_LINKS_IN_FIVE {
                // A name with a dot or a dash is a host, a file or a slug.
                let has_readable_name =
                    !source.contains(['.', '-', '_']) && source.contains(|c: char| !c.is_ascii_lowercase());
                own_feeds.insert(source.to_owned(), OwnFeed { site: site.clone(), has_readable_name });
            }
        }
        Self { own_feeds }
    }

    /// Makes a document of each item, without an id yet. Copies of one text get one witness.
    pub fn documents(&self, items: &[&Item], zone: Tz) -> Vec<Document> {
        let document = |item: &&Item| Document {
            id: DocumentId::default(),
            item: Some(item.id).filter(|&id| id != ItemId::default()),
            link: item.posting.link.clone(),
            published: item.published(zone),
            attribution: self.attribution(item),
            passages: Document::cut(&item.posting.title, text::head(item.body(), LONGEST_BODY)),
            links: item.body_links().to_vec(),
        };
        let mut documents: Vec<Document> = items.iter().map(document).collect();
        let wording: Vec<_> = items.iter().map(|item| phrases(item.body())).collect();
        for later in 1..documents.len() {
            if let Some(earlier) = (0..later).find(|&earlier| is_copy(&wording[earlier], &wording[later])) {
                documents[later].attribution.witness = documents[earlier].attribution.witness.clone();
            }
        }
        documents
    }

    fn attribution(&self, item: &Item) -> Attribution {
        let site = link::site(&item.posting.link);
        let own_feed = self.own_feeds.get(&item.origin.name);
        let is_on_own_site = site.is_none() || own_feed.is_some_and(|feed| Some(&feed.site) == site.as_ref());
        let file = file_behind(&item.posting.link);
        let shown = match (&item.posting.publisher, &file) {
            (None, Some(file)) if !item.origin.primary => {
                file.file_name().unwrap_or_default().to_string_lossy().into_owned()
            }
            (None, None) if is_on_own_site && own_feed.is_some_and(|feed| feed.has_readable_name) => {
                item.origin.name.clone()
            }
            _ => item.publisher(),
        };
        // A maker's feed also links to other sites, which do not speak for it.
        let primary = item.origin.primary && (is_on_own_site || own_feed.is_none());
        let witness = if primary { item.publisher() } else { secondary_witness(item, file.is_some()) };
        Attribution {
            publisher: text::one_line(&shown),
            witness: witness_key(&witness),
            primary,
            speaks_for: item.origin.speaks_for.clone(),
            forum: link::is_forum(&item.posting.link),
            tool: false,
        }
    }
}

fn file_behind(link: &str) -> Option<std::path::PathBuf> {
    let url = url::Url::parse(link).ok()?;
    if url.scheme() == "file" { url.to_file_path().ok() } else { None }
}

/// Who stands behind a report that is not a primary source: whoever it credits, or else its publisher.
fn secondary_witness(item: &Item, is_file: bool) -> String {
    let opening = sentences::split(text::head(item.body(), CREDIT_SEARCHED)).join("\n");
    if let Some(credited) = cues::credit(&opening) {
        return credited;
    }
    // Files that name no publisher cannot be known to be independent.
    if is_file && item.posting.publisher.is_none() { "file".to_owned() } else { item.publisher() }
}

/// One form for a name and its site, so that "The Verge" and "theverge.com" are one witness.
fn witness_key(witness: &str) -> String {
    let without_suffix = psl::suffix_str(witness)
        .and_then(|suffix| witness.strip_suffix(suffix))
        .filter(|label| label.contains(char::is_alphabetic));
    text::letters(without_suffix.unwrap_or(witness)).trim_start_matches("the").to_owned()
}

fn phrases(body: &str) -> terms::TermSet {
    let terms = terms::terms(text::head_by_weight(body, WORDING_COMPARED));
    terms.windows(PHRASE_TERMS).map(|run| run.join(" ")).collect()
}

fn is_copy(a: &terms::TermSet, b: &terms::TermSet) -> bool {
    terms::coverage(a, b).max(terms::coverage(b, a)) >= COPIED_SHARE && a.len().min(b.len()) >= FEWEST_PHRASES
}
