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

/// The owner's names for the sites whose own feeds are sources.
pub struct Publishers(FxHashMap<String, (String, bool)>);

impl Publishers {
    pub fn from_items(items: &[Item]) -> Self {
        let mut sites = FxHashMap::<&str, Vec<String>>::default();
        for item in items {
            sites.entry(&item.origin.name).or_default().extend(link::site(&item.posting.link));
        }
        let mut names = FxHashMap::default();
        for (source, mut sites) in sites {
            sites.sort();
            let Some(site) = sites.get(sites.len() / 2) else { continue };
            let is_own_feed = sites.iter().filter(|other| *other == site).count() * 5 >= sites.len() * 4;
            // A name with a dot or a dash is a host, a file or a slug, and the site reads better.
            let is_a_name =
                !source.contains(['.', '-', '_']) && source.contains(|c: char| !c.is_ascii_lowercase());
            if is_own_feed {
                names.insert(source.to_owned(), (site.clone(), is_a_name));
            }
        }
        Self(names)
    }

    fn attribution(&self, item: &Item) -> Attribution {
        let site = link::site(&item.posting.link);
        let own = self.0.get(&item.origin.name);
        let is_own = site.is_none() || own.is_some_and(|(own, _)| Some(own) == site.as_ref());
        let file = url::Url::parse(&item.posting.link)
            .ok()
            .filter(|url| url.scheme() == "file")
            .and_then(|url| url.to_file_path().ok());
        let shown = match (&item.posting.publisher, &file) {
            (None, Some(file)) if !item.origin.primary => {
                file.file_name().unwrap_or_default().to_string_lossy().into_owned()
            }
            (None, None) if is_own && own.is_some_and(|&(_, is_a_name)| is_a_name) => {
                item.origin.name.clone()
            }
            _ => item.publisher(),
        };
        // A maker's feed also links to other sites, which do not speak for it.
        let primary = item.origin.primary && (is_own || own.is_none());
        let credited =
            cues::credit(&sentences::split(text::head(item.body(), 400)).join("\n")).filter(|_| !primary);
        // Files that name no publisher cannot be known to be independent.
        let unnamed_file =
            (file.is_some() && item.posting.publisher.is_none() && !primary).then(|| "file".to_owned());
        let witness = credited.or(unnamed_file).unwrap_or_else(|| item.publisher());
        let label = psl::suffix_str(&witness)
            .and_then(|suffix| witness.strip_suffix(suffix))
            .filter(|label| label.contains(char::is_alphabetic));
        Attribution {
            publisher: text::one_line(&shown),
            witness: text::letters(label.unwrap_or(&witness)).trim_start_matches("the").to_owned(),
            primary,
            speaks_for: item.origin.speaks_for.clone(),
            forum: link::is_forum(&item.posting.link),
            tool: false,
        }
    }

    /// The documents have no ids yet. An item that was never stored has the id 0.
    pub fn documents(&self, items: &[&Item], zone: Tz) -> Vec<Document> {
        let document = |item: &&Item| Document {
            id: DocumentId::default(),
            item: Some(item.id).filter(|&id| id != ItemId::default()),
            link: item.posting.link.clone(),
            published: item.published(zone),
            attribution: self.attribution(item),
            passages: Document::cut(&item.posting.title, text::head(item.body(), 60_000)),
            links: item.body_links().to_vec(),
        };
        let mut documents: Vec<Document> = items.iter().map(document).collect();
        let wording: Vec<_> = items.iter().map(|item| phrases(item.body())).collect();
        for later in 1..documents.len() {
            let is_copy = |&earlier: &usize| {
                let (a, b) = (&wording[earlier], &wording[later]);
                terms::coverage(a, b).max(terms::coverage(b, a)) >= 0.8 && a.len().min(b.len()) >= 6
            };
            if let Some(earlier) = (0..later).find(is_copy) {
                documents[later].attribution.witness = documents[earlier].attribution.witness.clone();
            }
        }
        documents
    }
}

/// Runs of four terms, which two writers do not share by chance.
fn phrases(body: &str) -> terms::TermSet {
    terms::terms(text::head_by_weight(body, 2000)).windows(4).map(|run| run.join(" ")).collect()
}
