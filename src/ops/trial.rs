//! Tries an interest on the stored items. It reads no source, and writes no draft.

use anyhow::Result;
use chrono::{DateTime, Utc};

use crate::{
    clients::local_models::{Job, Models},
    config::{Briefing, Config, Interest},
    model::{item::Item, time::Window},
    run::{title_of, with_stored_examples},
    select::{Criteria, Story, embedder::Embedder, meaning::Meaning, select},
    store::Store,
};

const TAKEN_LISTED: usize = 15;
const LEFT_LISTED: usize = 5;

#[derive(serde::Serialize)]
pub struct Listed {
    pub title: String,
    pub link: String,
    pub fit: f32,
    pub reports: usize,
}

pub struct Trial {
    pub meaning: Meaning,
    /// Why the embedding model was not used, if it was not.
    pub problem: Option<String>,
    pub window: Window,
    pub items_in_window: usize,
    pub stories_taken: usize,
    /// The first of them, in the order of a shortlist.
    pub taken: Vec<Listed>,
    /// The closest of those below the floor.
    pub left: Vec<Listed>,
}

/// An interest that the briefing already has is tried with its examples, `must` and `never`.
pub async fn try_interest(
    name: &str,
    briefing: &Briefing,
    now: DateTime<Utc>,
    config: &Config,
    store: &Store,
) -> Result<Trial> {
    let configured = briefing.interests.iter().chain(&briefing.avoid).find(|interest| interest.name == name);
    let interest = configured.cloned().unwrap_or_else(|| Interest::from(name));
    let alone = with_stored_examples(&[interest], store)?;
    let window = Window::ending(now, briefing.window_days, config.timezone);
    let items = store.items_of_all(&config.sources_of(briefing), &window)?;
    let models = Models::prepare(&config.local_models, &[Job::Embedding]).await;
    let embedder = Embedder { models: &models, store: Some(store) };
    let selection = select(
        &items,
        &Criteria { interests: &alone, avoid: &[], we_use: &[], ..Criteria::for_briefing(briefing, window) },
        &embedder,
    )?;
    let (mut left, taken): (Vec<&Story>, Vec<&Story>) =
        selection.stories.iter().chain(&selection.off_topic).partition(|story| story.is_doubtful);
    left.sort_by(|a, b| b.fit().total_cmp(&a.fit()));
    Ok(Trial {
        meaning: Meaning::interpret_each(&alone, &embedder)?.remove(0),
        problem: models.problem.clone(),
        window,
        items_in_window: selection.funnel.in_window,
        stories_taken: taken.len(),
        taken: taken.iter().take(TAKEN_LISTED).map(|story| listed(story, &items)).collect(),
        left: left.iter().take(LEFT_LISTED).map(|story| listed(story, &items)).collect(),
    })
}

fn listed(story: &Story, items: &[Item]) -> Listed {
    Listed {
        title: title_of(story, items),
        link: items[story.core[0]].posting.link.clone(),
        fit: story.fit(),
        reports: story.fresh().count(),
    }
}
