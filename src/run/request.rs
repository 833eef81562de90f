//! What a run is asked to do.

use std::collections::HashSet;

use anyhow::Result;
use chrono::{DateTime, Duration, Utc};

use crate::{
    collect::{Expect, read_file},
    config::{Briefing, Config, Source, name_sources, starter_interests},
    editor::{Guidance, OwnerWish},
    error::BadInput,
    model::{review::Revision, time::Window},
    render::time_name,
    store::Store,
    text::language::say,
};

/// A run that starts later than this after its slot says so. Retries end sooner.
const LATE: Duration = Duration::hours(3);

pub struct Request {
    pub briefing: Briefing,
    pub sources: Vec<Source>,
    pub expect: Expect,
    /// The end of the window.
    pub now: DateTime<Utc>,
    pub allow_undated: bool,
    pub cause: Cause,
    pub sample: bool,
    /// For the owner.
    pub notes: Vec<String>,
}

pub enum Cause {
    Asked,
    /// It has its own sources or interests, so it mails nobody, replaces nothing and cannot be approved.
    Standalone,
    /// It fills this scheduled time.
    Slot(DateTime<Utc>),
    /// Its draft becomes the next revision of `base`.
    Redo {
        base: Box<Revision>,
        wish: String,
    },
}

impl Request {
    /// A run of the briefing with its configured sources.
    pub fn as_configured(briefing: &Briefing, config: &Config, now: DateTime<Utc>, cause: Cause) -> Self {
        let language = briefing.language;
        let mut request = Self { expect: Expect::Feed, cause, ..Self::standalone(briefing, Vec::new(), now) };
        request.sources = config.sources_of(briefing);
        if config.uses_starter_feeds {
            request.notes.push(say!(language, "run.no_source_configured_starter"));
            if briefing.interests.is_empty() {
                request.briefing.interests = starter_interests();
            }
        }
        if let Cause::Slot(slot) = request.cause
            && now - slot > LATE
        {
            let due = time_name(slot, config.timezone, language);
            request.notes.push(say!(language, "run.run_late_due", due));
        }
        request
    }

    /// A run of the briefing with these sources, each once, in place of the configured ones.
    pub fn standalone(briefing: &Briefing, mut sources: Vec<Source>, now: DateTime<Utc>) -> Self {
        let mut seen = HashSet::new();
        sources.retain(|source| seen.insert(source.key()));
        name_sources(&mut sources);
        Self {
            briefing: briefing.clone(),
            sources,
            expect: Expect::FeedOrPage,
            now,
            allow_undated: false,
            cause: Cause::Standalone,
            sample: false,
            notes: Vec::new(),
        }
    }

    pub(super) fn redo(base: Revision, wish: &str, config: &Config) -> Result<Self> {
        let briefing = config.briefing(Some(&base.briefing))?;
        let now = base.draft.window.to;
        let cause = Cause::Redo { base: Box::new(base), wish: wish.to_owned() };
        let mut request = Self::as_configured(briefing, config, now, cause);
        if !wish.is_empty() && config.model.is_none() {
            request.notes.push(say!(briefing.language, "run.builtin_editor_cannot"));
        }
        Ok(request)
    }

    /// Gathers what the owner has asked for, and what readers were already told.
    pub(super) fn guidance(&self, window: &Window, store: &Store) -> Result<Guidance<'_>> {
        let briefing = &self.briefing;
        let mut guidance =
            Guidance { memories: store.memories(Some(&briefing.name))?, ..Guidance::new(briefing) };
        if let Some(file) = &briefing.rules {
            let unreadable = |error| {
                BadInput(format!(
                    "cannot read the house rules in {}: {error:#}; check `rules`",
                    file.display()
                ))
            };
            guidance.house_rules = Some(read_file(file).map_err(unreadable)?);
        }
        if !matches!(self.cause, Cause::Standalone) {
            guidance.told = store.told_since(&briefing.name, window.merge_from())?;
        }
        if let Cause::Redo { base, wish } = &self.cause {
            let old_titles = base.draft.entries.iter().map(|entry| entry.title.clone()).collect();
            guidance.wish = Some(OwnerWish::Redo { old_titles, wish: wish.clone() });
        }
        Ok(guidance)
    }
}
