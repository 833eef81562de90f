//! What a model may read beyond the shortlist. The permissions live here, not in the prompt.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use chrono_tz::Tz;
use url::Url;

use crate::{
    clients::mcp::ToolOutput,
    collect::Collector,
    config::{Config, McpServer, Source},
    model::{
        document::{Attribution, Document},
        ids::{ItemId, RunId},
        item::{Item, Origin},
        reason::{Reason, ReasonKind},
        trace::Step,
    },
    select::publishers::Publishers,
    store::Store,
    text::link,
};

pub struct SourceAccess<'a> {
    pub store: &'a Store,
    pub run: RunId,
    pub sources: &'a [Source],
    pub items: &'a [Item],
    pub publishers: Publishers,
    /// Why selection left items out.
    pub reasons: &'a [(ItemId, Reason)],
    /// None if links are not followed.
    pub collector: Option<&'a Collector<'a>>,
    pub tool_servers: &'a [McpServer],
    pub zone: Tz,
}

impl<'a> SourceAccess<'a> {
    /// Gives access to the tool servers, and to `items` of `sources`. It follows no link.
    pub fn new(
        config: &'a Config,
        store: &'a Store,
        run: RunId,
        sources: &'a [Source],
        items: &'a [Item],
    ) -> Self {
        Self {
            store,
            run,
            sources,
            items,
            publishers: Publishers::from_items(items),
            reasons: &[],
            collector: None,
            tool_servers: &config.mcp,
            zone: config.timezone,
        }
    }
    pub fn trace(&self, step: &Step) -> Result<()> {
        self.store.trace(self.run, step)
    }

    /// Stores the items as evidence.
    pub fn documents(&self, items: &[&Item]) -> Result<Vec<Document>> {
        self.stored(self.publishers.documents(items, self.zone))
    }

    /// Stores a tool's answer as evidence. It has no date, as the time of asking is not that of publication.
    pub fn tool_result(&self, ToolOutput { server, tool, text, links }: ToolOutput) -> Result<Document> {
        let document = Document {
            link: format!("mcp:{server}/{tool}"),
            passages: Document::cut(&format!("What {tool} gave"), &text),
            attribution: Attribution {
                publisher: server.clone(),
                witness: server,
                tool: true,
                ..Attribution::default()
            },
            links,
            ..Document::default()
        };
        Ok(self.stored(vec![document])?.remove(0))
    }

    fn stored(&self, mut documents: Vec<Document>) -> Result<Vec<Document>> {
        self.store.atomically(|| {
            for document in &mut documents {
                self.store.save_document(document)?;
                let (link, title) = (document.link.clone(), document.title().to_owned());
                self.trace(&Step::Read {
                    document: document.id,
                    link,
                    title,
                    passages: document.passages.len() - 1,
                })?;
            }
            Ok(())
        })?;
        Ok(documents)
    }

    /// Why the document cannot be the news of an entry, if it cannot.
    pub fn why_not_news(&self, document: &Document) -> Option<String> {
        let Some(item) = document.item.filter(|id| self.items.iter().any(|item| item.id == *id)) else {
            return Some("it is not one of this window's items".into());
        };
        let barred =
            self.reasons.iter().find(|(id, reason)| *id == item && reason.kind != ReasonKind::OffTopic);
        barred.map(|(_, reason)| reason.detail.clone())
    }

    /// Symbolic links and `..` are resolved first. Every refusal reads the same, so none tells what exists.
    pub fn file(&self, place: &str) -> Result<Document> {
        let asked =
            Url::parse(place).ok().and_then(|url| url.to_file_path().ok()).unwrap_or_else(|| place.into());
        let roots: Vec<PathBuf> =
            self.sources.iter().filter_map(|source| source.path.as_ref()?.canonicalize().ok()).collect();
        let inside = |root: &PathBuf| {
            let folder = if root.is_dir() { root } else { root.parent().unwrap_or(Path::new("/")) };
            folder.join(&asked).canonicalize().ok().filter(|real| real.starts_with(root))
        };
        let link = roots.iter().find_map(inside).and_then(|real| Url::from_file_path(real).ok());
        let item = link.and_then(|link| self.items.iter().find(|item| item.posting.link == link.as_str()));
        let item =
            item.context("refused: only readable documents inside the source folders can be opened")?;
        Ok(self.documents(&[item])?.remove(0))
    }

    /// `found_in` must hold the link. Its source's access applies, so a stranger's link stays guarded.
    pub async fn page(&self, address: &str, found_in: &Document) -> Result<Document> {
        let same = |item: &&Item| link::canonical(&item.posting.link) == link::canonical(address);
        if let Some(item) = self
            .items
            .iter()
            .find(|item| same(item) && item.article.as_ref().is_some_and(|page| page.problem.is_none()))
        {
            return Ok(self.documents(&[item])?.remove(0));
        }
        let Some(collector) = self.collector else { bail!("refused: following links is switched off") };
        let url = link::unwrapped(address).context("refused: it is not a web address")?;
        let origin =
            self.items.iter().find(|item| Some(item.id) == found_in.item).map(|item| &item.origin.name);
        let source =
            self.sources.iter().find(|source| Some(&source.name) == origin).cloned().unwrap_or_default();
        let page = collector.read_page(&url, &source).await?;
        if page.text.is_empty() {
            bail!("the page has no text");
        }
        let site = link::site(address);
        let of_site = self.sources.iter().find(|source| source.url.as_deref().and_then(link::site) == site);
        let item = Item {
            origin: of_site.map_or_else(Origin::default, Source::origin),
            posting: page.into_posting(url.into()),
            ..Item::default()
        };
        Ok(self.documents(&[&item])?.remove(0))
    }
}
