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
        self.store_all(self.publishers.documents(items, self.zone))
    }

    /// Stores one item as evidence.
    pub fn document(&self, item: &Item) -> Result<Document> {
        Ok(self.documents(&[item])?.remove(0))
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
        Ok(self.store_all(vec![document])?.remove(0))
    }

    /// Why the document cannot be the news of an entry, if it cannot.
    pub fn why_not_news(&self, document: &Document) -> Option<String> {
        let Some(item) = self.item_behind(document) else {
            return Some("it is not one of this window's items".into());
        };
        // A model may overrule selection on what is off topic, and on nothing else.
        let (_, reason) =
            self.reasons.iter().find(|(id, reason)| *id == item.id && reason.kind != ReasonKind::OffTopic)?;
        Some(reason.detail.clone())
    }

    /// Stores a collected file inside a source folder as evidence, given its path or `file:` address.
    /// Every refusal reads the same, so none tells what exists.
    pub fn file(&self, address: &str) -> Result<Document> {
        let item = self
            .collected_file(address)
            .context("refused: only readable documents inside the source folders can be opened")?;
        self.document(item)
    }

    /// Stores a page as evidence, and fetches it unless it was read with an item. `found_in` must hold
    /// the link. The access of its source applies, so a stranger's link stays guarded.
    pub async fn page(&self, address: &str, found_in: &Document) -> Result<Document> {
        if let Some(item) = self.item_with_page(address) {
            return self.document(item);
        }
        let Some(collector) = self.collector else { bail!("refused: following links is switched off") };
        let url = link::unwrapped(address).context("refused: it is not a web address")?;
        let source = self.source_behind(found_in).cloned().unwrap_or_default();
        let page = collector.read_page(&url, &source).await?;
        if page.text.is_empty() {
            bail!("the page has no text");
        }
        let site = link::site(address);
        let source_on_site =
            self.sources.iter().find(|source| source.url.as_deref().and_then(link::site) == site);
        self.document(&Item {
            origin: source_on_site.map_or_else(Origin::default, Source::origin),
            posting: page.into_posting(url.into()),
            ..Item::default()
        })
    }

    /// Gives the documents their ids, and traces that they were read.
    fn store_all(&self, mut documents: Vec<Document>) -> Result<Vec<Document>> {
        self.store.atomically(|| {
            for document in &mut documents {
                self.store.save_document(document)?;
                self.trace(&Step::Read {
                    document: document.id,
                    link: document.link.clone(),
                    title: document.title().to_owned(),
                    passages: document.passages.len() - 1,
                })?;
            }
            Ok(())
        })?;
        Ok(documents)
    }

    fn collected_file(&self, address: &str) -> Option<&Item> {
        let from_url = Url::parse(address).ok().and_then(|url| url.to_file_path().ok());
        let asked = from_url.unwrap_or_else(|| address.into());
        let mut roots = self.sources.iter().filter_map(|source| source.path.as_deref());
        let file = roots.find_map(|root| resolve_inside(root, &asked))?;
        let link = Url::from_file_path(file).ok()?;
        self.items.iter().find(|item| item.posting.link == link.as_str())
    }

    /// The item at this address, if its page was read.
    fn item_with_page(&self, address: &str) -> Option<&Item> {
        let wanted = link::canonical(address);
        self.items.iter().find(|item| {
            link::canonical(&item.posting.link) == wanted
                && item.article.as_ref().is_some_and(|page| page.problem.is_none())
        })
    }

    fn item_behind(&self, document: &Document) -> Option<&Item> {
        let id = document.item?;
        self.items.iter().find(|item| item.id == id)
    }

    fn source_behind(&self, document: &Document) -> Option<&Source> {
        let item = self.item_behind(document)?;
        self.sources.iter().find(|source| source.name == item.origin.name)
    }
}

/// The real path of `asked`, with symbolic links and `..` resolved, if that is `root` or lies inside it.
fn resolve_inside(root: &Path, asked: &Path) -> Option<PathBuf> {
    let root = root.canonicalize().ok()?;
    let folder = if root.is_dir() { &root } else { root.parent().unwrap_or(Path::new("/")) };
    let real = folder.join(asked).canonicalize().ok()?;
    real.starts_with(&root).then_some(real)
}
