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
        return Some(say!(
            language,
            "Readers get no link to {source}: its links hold the key in its address.",
            "读者不会收到 {source} 的链接：其链接含有该来源地址中的密钥。"
        ));
    }
    let host = url.host_str()?;
    (!hosts::has_public_host(&url)).then(|| {
        say!(
            language,
            "Readers get no link to {source}: it links to {host}, which is a private address.",
            "读者不会收到 {source} 的链接：它指向私有地址 {host}。"
        )
    })
}

fn cut_text(item: &Item, language: Language) -> Option<String> {
    let article = item.article.as_ref().filter(|article| !article.text.is_empty())?;
    let (title, problem) = (&item.posting.title, article.problem.as_ref()?);
    Some(say!(
        language,
        "The document behind “{title}” was cut: {problem}.",
        "“{title}”的文档未读完：{problem}。"
    ))
}
