//! Turns a story's items into documents, and works out who really stands behind each.

use chrono_tz::Tz;
use rustc_hash::FxHashMap;

use super::publisher_names;
use crate::{
    model::{
        document::{Attribution, Document},
        ids::{DocumentId, ItemId},
        item::Item,
    },
    text::{self, credits, language::Language, link, link_keys::without_keys, outlets, sentences, terms},
};

/// A source is a site's own feed when at least this many in five of its links lead to that site.
const OWN_LINKS_IN_FIVE: usize = 4;
/// A credit in the first this many sentences covers the whole report.
const OPENING_SENTENCES: usize = 2;
/// A credit in the first this many may still be for the news. Further down it is for background.
const CREDITING_SENTENCES: usize = 8;
/// A notice of reprinting stands within this many passages of either end.
const NOTICE_PASSAGES: usize = 4;
/// A document holds this many characters of a body at most.
const LONGEST_BODY: usize = 60_000;
/// Bodies are compared up to this [`text::weight`].
const WORDING_COMPARED: usize = 2000;
/// Two writers do not share runs of this many terms by chance.
const PHRASE_TERMS: usize = 4;
/// A body is a copy when another has this share of its phrases. It allows for a wire text that was edited.
const COPIED_SHARE: f32 = 0.5;
/// A body with fewer phrases is too short to be called a copy.
const FEWEST_PHRASES: usize = 6;

/// Knows which sources are a site's own feed.
pub struct Publishers {
    /// The site, by the source's name.
    own_sites: FxHashMap<String, String>,
}

impl Publishers {
    pub fn from_items(items: &[Item]) -> Self {
        let mut sites_by_source = FxHashMap::<&str, Vec<String>>::default();
        for item in items {
            sites_by_source.entry(&item.origin.name).or_default().extend(home(item));
        }
        let mut own_sites = FxHashMap::default();
        for (source, mut sites) in sites_by_source {
            // A site that has most of the links is in the middle of the sorted list.
            sites.sort();
            let Some(site) = sites.get(sites.len() / 2) else { continue };
            let own_links = sites.iter().filter(|other| *other == site).count();
            if own_links * 5 >= sites.len() * OWN_LINKS_IN_FIVE {
                own_sites.insert(source.to_owned(), site.clone());
            }
        }
        Self { own_sites }
    }

    /// Makes a document of each item, without an id yet. Copies of one text share their witnesses.
    pub fn documents(&self, items: &[&Item], zone: Tz) -> Vec<Document> {
        let mut documents: Vec<Document> = items.iter().map(|item| self.document(item, zone)).collect();
        let wording: Vec<_> = items.iter().map(|item| phrases(item.body())).collect();
        for later in 1..documents.len() {
            for earlier in (0..later).filter(|&earlier| is_copy(&wording[earlier], &wording[later])) {
                let original = documents[earlier].attribution.clone();
                let copy = documents[later].attribution.clone();
                add_witnesses(&mut documents[later].attribution, original.witnesses().cloned());
                add_witnesses(&mut documents[earlier].attribution, copy.witnesses().cloned());
            }
        }
        documents
    }

    fn document(&self, item: &Item, zone: Tz) -> Document {
        let passages = Document::cut(&item.posting.title, text::head(item.body(), LONGEST_BODY));
        let mut attribution = self.attribution(item);
        if !attribution.primary {
            add_credits(&mut attribution, &passages);
        }
        Document {
            id: DocumentId::default(),
            item: Some(item.id).filter(|&id| id != ItemId::default()),
            link: item.public_link(),
            published: item.published(zone),
            attribution,
            passages,
            links: item
                .body_links()
                .iter()
                .filter_map(|link| without_keys(link, &item.origin.keys))
                .collect(),
        }
    }

    /// Who printed the item, whatever its text says.
    fn attribution(&self, item: &Item) -> Attribution {
        let posting = &item.posting;
        let site = home(item);
        let own_site = self.own_sites.get(&item.origin.name);
        let is_on_own_site = site.is_none() || own_site == site.as_ref() || posting.is_about_its_link();
        // A maker's feed also links to other sites, which do not speak for it.
        let primary = item.origin.primary && (is_on_own_site || own_site.is_none());
        let is_page = site.is_some() && posting.publisher.is_none();
        let unread = is_page && item.article.as_ref().is_none_or(|article| article.text != item.body());
        // What a forum's feed says of a link is the poster's word, and not the linked site's.
        let is_posters_word = posting.forum && unread && !link::is_forum(&posting.link);
        let file = file_behind(&posting.link).filter(|_| posting.publisher.is_none() && !primary);
        let publisher = match (&site, &file) {
            _ if is_posters_word => publisher_names::of_source(item),
            (Some(site), _) if is_page => publisher_names::of_site(item, site, is_on_own_site),
            (_, Some(file)) => file.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            _ => item.publisher(),
        };
        let witness = match publisher_names::outlet(item).filter(|_| is_page) {
            Some(outlet) => outlet.name(Language::En).to_owned(),
            // Files that name no publisher cannot be known to be independent.
            None if file.is_some() => "file".to_owned(),
            None => item.publisher(),
        };
        let mut attribution = Attribution {
            publisher: text::one_line(&publisher),
            witness: outlets::key(&witness),
            second_hand: !primary && (link::is_digest(&posting.link) || posting.is_about_its_link()),
            feed: is_page.then(|| item.origin.name.clone()),
            unread,
            primary,
            speaks_for: item.origin.speaks_for.clone(),
            forum: is_posters_word || link::is_forum(&posting.link),
            ..Attribution::default()
        };
        // Others credit it by its name, which need not resemble its site.
        add_witnesses(&mut attribution, [outlets::key(&publisher)]);
        attribution
    }
}

/// The account or the site that the item's link leads to.
fn home(item: &Item) -> Option<String> {
    item.account_or_site().or_else(|| link::site(&item.posting.link))
}

fn file_behind(link: &str) -> Option<std::path::PathBuf> {
    let url = url::Url::parse(link).ok()?;
    if url.scheme() == "file" { url.to_file_path().ok() } else { None }
}

/// Notes whom the text credits, and whether it is hearsay from nobody that it names.
fn add_credits(attribution: &mut Attribution, passages: &[String]) {
    let own: Vec<String> = attribution.witnesses().cloned().collect();
    let is_another = |name: &String| !own.contains(&outlets::key(name));
    let title = passages.iter().take(1);
    let prose = passages.iter().skip(1).filter(|passage| sentences::is_statement(passage));
    let opening: Vec<&String> = title.clone().chain(prose.clone().take(OPENING_SENTENCES)).collect();
    let ending = &passages[passages.len().saturating_sub(NOTICE_PASSAGES)..];

    let ends = passages.iter().take(NOTICE_PASSAGES).chain(ending);
    let reprinted = ends.filter_map(|line| credits::reprinted_from(line)).find(is_another);
    let signed =
        ending.last().filter(|line| line.starts_with(['（', '('])).and_then(|line| credits::reporter(line));
    let credited = opening.iter().flat_map(|sentence| credits::reporters(sentence)).find(is_another);
    let is_hearsay = opening.iter().any(|sentence| credits::hedges_itself(sentence));
    attribution.second_hand |= is_hearsay && credited.is_none();

    let mut names: Vec<String> = reprinted.iter().chain(&signed).cloned().collect();
    for sentence in title.chain(prose.take(CREDITING_SENTENCES)) {
        names.extend(credits::reporters(sentence));
    }
    names.extend(opening.iter().filter_map(|sentence| credits::informant(sentence)));
    add_witnesses(attribution, names.iter().map(|name| outlets::key(name)));
    attribution.origin = credited.or(reprinted).or(signed.filter(is_another));
}

fn add_witnesses(attribution: &mut Attribution, witnesses: impl IntoIterator<Item = String>) {
    for witness in witnesses {
        if attribution.witnesses().all(|known| *known != witness) {
            attribution.relies_on.push(witness);
        }
    }
}

fn phrases(body: &str) -> terms::TermSet {
    let terms = terms::terms(text::head_by_weight(body, WORDING_COMPARED));
    terms.windows(PHRASE_TERMS).map(|run| run.join(" ")).collect()
}

fn is_copy(a: &terms::TermSet, b: &terms::TermSet) -> bool {
    terms::coverage(a, b).max(terms::coverage(b, a)) >= COPIED_SHARE && a.len().min(b.len()) >= FEWEST_PHRASES
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::item::{Article, Origin, Posting};

    /// An item of the one feed "Links".
    fn linking_to(site: &str, page: Option<&str>) -> Item {
        Item {
            origin: Origin { name: "Links".into(), ..Origin::default() },
            posting: Posting {
                link: format!("https://{site}/a"),
                text: "A note.".into(),
                ..Posting::default()
            },
            article: page.map(|text| Article { text: text.into(), ..Article::default() }),
            ..Item::default()
        }
    }

    fn attributions(items: [Item; 2]) -> Vec<Attribution> {
        let documents = Publishers::from_items(&items).documents(&items.each_ref(), Tz::UTC);
        documents.into_iter().map(|document| document.attribution).collect()
    }

    #[test]
    fn two_links_of_one_feed_are_two_witnesses_only_if_both_pages_were_read() {
        let read = Some("Heron opened a station.");
        for (first, second, are_two) in [(read, read, true), (read, None, false), (read, Some(""), false)] {
            let both = attributions([linking_to("one.example", first), linking_to("two.example", second)]);
            assert_eq!([both[0].can_second(&both[1]), both[1].can_second(&both[0])], [are_two; 2]);
        }
    }

    #[test]
    fn what_a_forum_says_of_an_unread_link_is_not_the_linked_sites_word() {
        let mut items =
            [linking_to("one.example", None), linking_to("two.example", Some("Heron opened it."))];
        items.iter_mut().for_each(|item| item.posting.forum = true);
        let both = attributions(items);
        assert_eq!((both[0].publisher.as_str(), both[0].forum), ("Links", true));
        assert_eq!((both[1].publisher.as_str(), both[1].forum), ("two.example", false));
    }
}
