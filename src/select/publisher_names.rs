//! The name by which readers are told of an item's publisher. A host is the last resort.

use crate::{
    model::item::Item,
    text::{
        self, hosts,
        language::Language,
        link,
        outlets::{self, Outlet},
        pattern, platforms, terms, word_list,
    },
};

/// A feed's title of more [`text::weight`] than this is a slogan or a description.
const LONGEST_NAME: usize = 32;
/// A name and a site that share fewer letters than this may do so by chance.
const FEWEST_SHARED_LETTERS: usize = 3;

/// The name of whoever published a web page. `is_own_feed` says that the item's source is that site's own.
pub fn of_site(item: &Item, site: &str, is_own_feed: bool) -> String {
    let source = &item.origin.name;
    if is_own_feed && is_readable(source) {
        return source.clone();
    }
    if let Some(outlet) = outlet(item) {
        return outlet.name(Language::En).to_owned();
    }
    if link::unwrapped(&item.posting.link).is_some_and(|url| !hosts::has_public_host(&url))
        && !source.is_empty()
    {
        return of_source(item);
    }
    // The feed of a project's releases is named after its contents.
    if let Some(project) = platforms::released_project(&item.posting.link) {
        return project.to_owned();
    }
    let given_by_feed = || name_in_feed_title(item, site).or_else(|| name_in_slug(item, site));
    let signed_in_title = || title_parts(&item.posting.title).skip(1).find(|part| spells_site(part, site));
    let name = if is_own_feed { given_by_feed() } else { None };
    name.or_else(|| signed_in_title().map(str::to_owned)).unwrap_or_else(|| site.to_owned())
}

/// The well-known outlet whose site it is. An account on that site does not speak for the outlet.
pub fn outlet(item: &Item) -> Option<Outlet> {
    outlets::at_link(&item.posting.link).filter(|_| !platforms::hosts_accounts(&item.posting.link))
}

/// The name of the source itself, for words that are its own and not those of the page that they link to.
pub fn of_source(item: &Item) -> String {
    let source = &item.origin.name;
    if is_readable(source) {
        return source.clone();
    }
    name_in_feed_title(item, "").unwrap_or_else(|| source.clone())
}

/// A name with a dot or a dash, or all in lower case, is a host, a file or a slug.
fn is_readable(name: &str) -> bool {
    !name.contains(['.', '-', '_']) && name.contains(|c: char| c.is_alphabetic() && !c.is_ascii_lowercase())
}

/// The part of the feed's title that spells the site, or else the whole title if it reads as a name.
fn name_in_feed_title(item: &Item, site: &str) -> Option<String> {
    let title = item.origin.title.as_deref()?;
    let title = word_list!("publisher_names.words.toml", "title_ending").replace(title, "");
    let parts: Vec<&str> = title_parts(&title).collect();
    let name = match parts.as_slice() {
        [whole] => whole,
        several => several.iter().find(|part| spells_site(part, site))?,
    };
    let is_name = is_readable(name)
        && text::weight(name) <= LONGEST_NAME
        && !word_list!("publisher_names.words.toml", "generic_title").is_match(name);
    is_name.then(|| (*name).to_owned())
}

/// The source's name "byte-harbour" as "Byte Harbour", if the link bears it out or the site hosts many
/// publishers.
fn name_in_slug(item: &Item, site: &str) -> Option<String> {
    let slug = &item.origin.name;
    let words: Vec<&str> = slug.split(['-', '_']).collect();
    let url = link::unwrapped(&item.posting.link)?;
    let is_in_host =
        url.domain()?.split('.').any(|label| label == words[0]) || text::letters(site) == words[0];
    if slug.contains('.')
        || !(is_in_host || spells_site(slug, site) || platforms::hosts_accounts(url.as_str()))
    {
        return None;
    }
    Some(words.into_iter().map(|word| capitalised(word, item)).collect::<Vec<_>>().join(" "))
}

/// A word with the inner capitals that the item gives it, as in "OpenLedger", or else with a first capital.
fn capitalised(word: &str, item: &Item) -> String {
    let mut written =
        [&item.posting.title, &item.posting.text].into_iter().flat_map(|text| terms::words(text));
    let has_inner_capital = |spelling: &str| spelling.chars().skip(1).any(char::is_uppercase);
    match written.find(|found| found.as_str().eq_ignore_ascii_case(word) && has_inner_capital(found.as_str()))
    {
        Some(found) => found.as_str().to_owned(),
        None => {
            let first = text::head(word, 1);
            format!("{}{}", first.to_uppercase(), &word[first.len()..])
        }
    }
}

fn title_parts(title: &str) -> impl Iterator<Item = &str> {
    pattern!(r"\s[-–—»·>]\s|[|｜]|:\s").split(title).map(str::trim)
}

/// Whether the name and the site's label start alike, as "Byte Harbour News" and `byteharbour.example` do.
fn spells_site(name: &str, site: &str) -> bool {
    let label = outlets::key(site);
    let letters = outlets::key(name);
    label.len().min(letters.len()) >= FEWEST_SHARED_LETTERS
        && text::weight(name) <= LONGEST_NAME
        && (letters.starts_with(&label) || label.starts_with(&letters))
}
