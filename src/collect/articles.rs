//! Reads the pages that items link to.

use anyhow::{Result, bail};
use futures_util::{StreamExt, stream};
use url::Url;

use super::{
    Collector, files,
    formats::{isolate::in_background, page::Page},
    pdf,
};
use crate::{
    config::Source,
    model::item::{Article, Item},
    text::{self, link, terms},
};

const AT_ONCE: usize = 8;

impl Collector<'_> {
    /// Gives each item its article, or the reason why there is none.
    pub async fn read_articles(&self, items: Vec<&mut Item>, sources: &[Source]) -> Result<()> {
        let reads = items.into_iter().filter_map(|item| {
            let source = sources.iter().find(|source| source.name == item.origin.name)?;
            let url = link::unwrapped(&item.posting.link)?;
            Some(async move {
                let read = self.read_page(&url, source).await.and_then(|page| article_of(item, page));
                let failed = |error| Article {
                    problem: Some(text::one_line(&format!("{error:#}"))),
                    ..Article::default()
                };
                (item, read.unwrap_or_else(failed))
            })
        });
        let mut reads = stream::iter(reads).buffer_unordered(AT_ONCE);
        while let Some((item, article)) = reads.next().await {
            self.store.save_article(item.id, &article)?;
            item.article = Some(article);
        }
        Ok(())
    }

    pub async fn read_page(&self, url: &Url, source: &Source) -> Result<Page> {
        let (access, zone) = (self.access(source), self.zone(source));
        self.robots.check(url, &self.web, &access).await?;
        let fetched = self.web.get(url, &access, &Default::default()).await?;
        let page = in_background(move || {
            if pdf::is_pdf(&fetched.bytes) {
                return pdf::read(&fetched.bytes, String::new(), zone)
                    .map(|note| Page::of_document(note.posting, zone));
            }
            Page::read(
                &files::as_text(&fetched.bytes, fetched.content_type.as_deref())?,
                Some(&fetched.url),
                zone,
            )
        })
        .await?;
        if page.is_walled {
            bail!("a paywall, a consent wall or a bot check stands before the page");
        }
        Ok(page)
    }
}

fn article_of(item: &Item, page: Page) -> Result<Article> {
    let expected = terms::term_set(&item.posting.title);
    let found = terms::term_set(&format!("{}\n{}", page.title, text::head(&page.text, 20_000)));
    if expected.len() >= 2 && terms::coverage(&expected, &found) < 0.34 {
        bail!("the link leads to a page about something else");
    }
    let published = page
        .date
        .filter(|date| date.is_stated || item.posting.published.is_none())
        .map(|date| date.published);
    let problem = page.text.is_empty().then(|| "the page has no text; it may need JavaScript".to_owned());
    Ok(Article { text: page.text, links: page.links, published, problem })
}
