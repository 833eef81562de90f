//! The first stage: from sources to items.

use anyhow::Result;

use super::{Request, Run};
use crate::{
    model::{
        draft::SourceReport,
        item::{Article, Item},
        trace::Step,
    },
    text::language::counted,
};

pub struct Collected {
    /// In the order of the request's sources.
    pub sources: Vec<SourceReport>,
    pub items: Vec<Item>,
}

impl Run<'_> {
    pub async fn collect(&self) -> Result<Collected> {
        let Request { sources, expect, .. } = self.request;
        tracing::info!("Reading {}", counted(sources.len(), "source"));
        let reports = self.collector.poll(sources, *expect).await?;
        Ok(Collected { sources: reports, items: self.store.items_of_all(sources, &self.window)? })
    }
}

impl Collected {
    /// A step of the trace for each source, file and article that gave no text.
    pub fn unread(&self) -> Vec<Step> {
        let unread =
            |place: &str, problem: &str| Step::Unread { place: place.into(), problem: problem.into() };
        let mut steps = Vec::new();
        for source in &self.sources {
            steps.extend(
                source.error.iter().chain(&source.warnings).map(|problem| unread(&source.name, problem)),
            );
        }
        for item in &self.items {
            if let Some(Article { problem: Some(problem), .. }) = &item.article {
                steps.push(unread(&item.posting.link, problem));
            }
        }
        steps
    }
}
