//! Tells the owner what an entry lacks through its sources: a link, or the end of a document.

use crate::{
    model::{draft::Entry, item::Item},
    text::{
        hosts,
        language::{Language, say},
        link,
    },
};

pub fn notes(entries: &[Entry], items: &[Item], language: Language) -> Vec<String> {
    let mut notes = Vec::new();
    for item in items.iter().filter(|item| entries.iter().any(|entry| entry.items.contains(&item.id))) {
        for note in [withheld_link(item, language), cut_text(item, language)].into_iter().flatten() {
            if !notes.contains(&note) {
                notes.push(note);
            }
        }
    }
    notes
}

fn withheld_link(item: &Item, language: Language) -> Option<String> {
    let url = link::unwrapped(&item.posting.link)?;
    let source = &item.origin.name;
    if item.public_link().is_empty() {
        return Some(say!(language, "run.link_has_key", source));
    }
    let host = url.host_str()?;
    (!hosts::has_public_host(&url)).then(|| say!(language, "run.readers_get_no_link", source, host))
}

fn cut_text(item: &Item, language: Language) -> Option<String> {
    let article = item.article.as_ref().filter(|article| !article.text.is_empty())?;
    let (title, problem) = (&item.posting.title, article.problem.as_ref()?);
    Some(say!(language, "run.document_behind_cut", title, problem))
}
