//! Reads the pages that items link to.

use anyhow::{Result, bail};
use chrono_tz::Tz;
use futures_util::{StreamExt, stream};
use url::Url;

use super::{
    collector::Collector,
    fatal_inputs::Input,
    files,
    formats::{isolate::in_background, page::Page},
    pdf,
};
use crate::{
    clients::http::{Fetched, Validators},
    config::Source,
    model::item::{Article, Item},
    text::{self, link, terms},
};

/// Bounds the open connections, and the pages held in memory.
const PAGES_AT_ONCE: usize = 8;
/// Bounds the characters of a page that are searched for the terms of the item's title.
const SEARCHED_LENGTH: usize = 20_000;
/// A title with fewer terms says too little to tell a wrong page by.
const LEAST_TITLE_TERMS: usize = 2;
/// A page is about something else if it has no more than a third of the title's terms.
const LEAST_TITLE_COVERAGE: f32 = 0.34;

impl Collector<'_> {
    /// Gives each item its article, or the reason why there is none.
    pub async fn read_articles(&self, items: Vec<&mut Item>, sources: &[Source]) -> Result<()> {
        let mut reads = Vec::new();
        for item in items {
            let Some(source) = sources.iter().find(|source| source.name == item.origin.name) else {
                continue;
            };
            let Some(url) = link::unwrapped(&item.posting.link) else { continue };
            reads.push(async move {
                let article = self.read_article(item, &url, source).await;
                (item, article)
            });
        }
        let mut reads = stream::iter(reads).buffer_unordered(PAGES_AT_ONCE);
        while let Some((item, article)) = reads.next().await {
            self.store.save_article(item.id, &article)?;
            item.article = Some(article);
        }
        Ok(())
    }

    /// Fetches a web page or a PDF, if robots.txt allows it.
    pub async fn read_page(&self, url: &Url, source: &Source) -> Result<Page> {
        let access = self.access(source);
        let zone = self.zone(source);
        self.robots.check(url, &self.web, &access).await?;
        let fetched = self.web.get(url, &access, &Validators::default()).await?;
        let input = Input::new(link::without_secrets(url.as_str()), &fetched.bytes);
        let page = in_background(move || input.parse(|| parse_page(&fetched, zone))).await?;
        if page.is_walled {
            bail!("a paywall, a consent wall or a bot check stands before the page");
        }
        Ok(page)
    }

    async fn read_article(&self, item: &Item, url: &Url, source: &Source) -> Article {
        match self.read_page(url, source).await.and_then(|page| article_from_page(item, page)) {
            Ok(article) => article,
            Err(error) => {
                Article { problem: Some(text::one_line(&format!("{error:#}"))), ..Article::default() }
            }
        }
    }
}

fn parse_page(fetched: &Fetched, zone: Tz) -> Result<Page> {
    if pdf::is_pdf(&fetched.bytes) {
        let note = pdf::read(&fetched.bytes, String::new(), zone)?;
        return Ok(Page::from_document(note.posting, zone));
    }
    let markup = files::as_text(&fetched.bytes, fetched.content_type.as_deref())?;
    Page::read(&markup, Some(&fetched.url), zone)
}

fn article_from_page(item: &Item, page: Page) -> Result<Article> {
    let expected = terms::term_set(&item.posting.title);
    let found = terms::term_set(&format!("{}\n{}", page.title, text::head(&page.text, SEARCHED_LENGTH)));
    if expected.len() >= LEAST_TITLE_TERMS && terms::coverage(&expected, &found) < LEAST_TITLE_COVERAGE {
        bail!("the link leads to a page about something else");
    }
    // Only a date that the page calls its date of publication may overrule the source's.
    let published = match page.date {
        Some(date) if date.is_stated || item.posting.published.is_none() => Some(date.published),
        _ => None,
    };
    let problem = page.text.is_empty().then(|| "the page has no text; it may need JavaScript".to_owned());
    Ok(Article { text: page.text, links: page.links, published, problem })
}
