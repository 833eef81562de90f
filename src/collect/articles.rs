//! Reads the pages that items link to.

use anyhow::{Result, bail};
use chrono::Duration;
use chrono_tz::Tz;
use futures_util::{StreamExt, stream};
use url::Url;

use super::{
    collector::Collector,
    fatal_inputs::Input,
    files,
    formats::{isolate::in_background, page::Page, page_date::PageDate},
    pdf,
};
use crate::{
    clients::http::{Fetched, Validators},
    config::Source,
    model::item::{Article, Item},
    text::{self, link, platforms, terms},
};

/// Bounds the open connections, and the pages held in memory.
const PAGES_AT_ONCE: usize = 8;
/// Bounds the characters of a page that are searched for the terms of the item's title.
const SEARCHED_LENGTH: usize = 20_000;
/// A title with fewer terms says too little to tell a wrong page by.
const LEAST_TITLE_TERMS: usize = 2;
/// A page is about something else if it has no more than a third of the title's terms.
const LEAST_TITLE_COVERAGE: f32 = 0.34;
/// A byline overrules a feed's date when it is this much earlier. Less may be a matter of zones or of an embargo.
const REDATED_AFTER: Duration = Duration::days(2);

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
        let earlier = item.article.clone().unwrap_or_default();
        let read_at = Some(self.now);
        match self.read_page(url, source).await.and_then(|page| article_from_page(item, page)) {
            Ok(article) if !article.text.is_empty() || earlier.text.is_empty() => {
                let dates = [earlier.published, article.published].into_iter().flatten();
                Article { published: dates.min_by_key(|date| date.latest(Tz::UTC)), read_at, ..article }
            }
            Err(error) if earlier.text.is_empty() => {
                Article { problem: Some(text::one_line(&format!("{error:#}"))), read_at, ..earlier }
            }
            // A page that has since gone, or gone behind a wall, still said what it said.
            _ => Article { read_at, ..earlier },
        }
    }
}

fn parse_page(fetched: &Fetched, zone: Tz) -> Result<Page> {
    if pdf::is_pdf(&fetched.bytes) {
        let note = pdf::read(&fetched.bytes, String::new(), zone)?;
        return Ok(Page { cut: note.cut, ..Page::from_document(note.posting, zone) });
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
    let overrules = |date: &PageDate| {
        let Some(given) = item.posting.published else { return true };
        date.is_stated || (date.is_byline && given.day(Tz::UTC) - date.day > REDATED_AFTER)
    };
    let published = page.date.filter(overrules).map(|date| date.published);
    // A release's page adds only menus and downloads to its notes.
    if platforms::released_project(&item.posting.link).is_some() && !item.posting.text.is_empty() {
        return Ok(Article { published, ..Article::default() });
    }
    let problem = page.text.is_empty().then(|| "the page has no text; it may need JavaScript".to_owned());
    Ok(Article {
        text: page.text,
        links: page.links,
        published,
        problem: problem.or(page.cut),
        read_at: None,
    })
}
