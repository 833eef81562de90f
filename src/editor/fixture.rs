//! What the editor's tests share: three invented stories, and a state that has no model or server behind it.

use chrono_tz::Tz;
use tempfile::TempDir;

use super::{
    access::SourceAccess,
    assignment::{Assignment, Guidance, Task},
    candidate::Candidate,
    state::EditState,
};
use crate::{
    clients::{llm::Llm, local_models::Models},
    config::{Briefing, Model, Source},
    model::{
        document::{Attribution, Document, Passage},
        draft::{Claim, Role, Status},
        ids::{DocumentId, ItemId},
        item::Item,
        time::Window,
    },
    select::publishers::Publishers,
    store::Store,
    text::language::Language,
    verify::Verifier,
};

pub struct Fixture {
    pub folder: TempDir,
    pub sources: Vec<Source>,
    pub items: Vec<Item>,
}

impl Fixture {
    pub fn new() -> Self {
        Self { folder: tempfile::tempdir().unwrap(), sources: Vec::new(), items: Vec::new() }
    }

    /// Gives `work` the state of an English briefing with two places. It follows no link, and its
    /// model has no address.
    pub async fn with_state<T>(
        &self,
        shortlist: &[Candidate],
        work: impl AsyncFnOnce(&mut EditState<'_>) -> T,
    ) -> T {
        let window = window();
        let state_folder = tempfile::tempdir().unwrap();
        let store = Store::open(state_folder.path()).unwrap();
        let run = store.begin_run("test", &window).unwrap();
        let briefing = Briefing::default();
        let guidance = Guidance::new(&briefing);
        let models = Models::default();
        let assignment = Assignment {
            task: Task::Briefing(&guidance),
            language: Language::En,
            max_entries: 2,
            window,
            verifier: Verifier { models: &models, zone: window.zone },
        };
        let access = SourceAccess {
            store: &store,
            run,
            sources: &self.sources,
            items: &self.items,
            publishers: Publishers::from_items(&self.items),
            reasons: &[],
            collector: None,
            tool_servers: &[],
            zone: window.zone,
        };
        let model = Model::default();
        let llm = Llm::new(&model, &store, run, window.zone).unwrap();
        work(&mut EditState::new(shortlist, &assignment, &access, &llm)).await
    }
}

/// The week up to Monday 15 June 2026.
pub fn window() -> Window {
    Window::ending("2026-06-15T09:00:00Z".parse().unwrap(), 7, Tz::UTC)
}

/// Stories s1 to s3, whose only reports are d101 to d103.
pub fn shortlist() -> [Candidate; 3] {
    [
        report(
            1,
            "Kestrel Labs releases the Tern compiler",
            "Kestrel Labs released the Tern compiler on Tuesday under an open licence. \
             The Tern compiler builds large programs in half the time of its predecessor.",
        ),
        report(
            2,
            "Harbour Council opens a ferry line",
            "Harbour Council opened a ferry line between the two islands on Wednesday. \
             The ferry line carries 400 passengers on each crossing.",
        ),
        report(
            3,
            "Alder Foods recalls its oat biscuits",
            "Alder Foods recalled its oat biscuits after finding nuts in several packets. \
             Shops will refund the oat biscuits without a receipt.",
        ),
    ]
    .map(|report| story(vec![report]))
}

/// A report from inside the window, made from item `number`. Its id is 100 more, clear of the store's own.
pub fn report(number: i64, title: &str, body: &str) -> Document {
    let site = format!("site{number}.example");
    Document {
        id: DocumentId(100 + number),
        item: Some(ItemId(number)),
        link: format!("https://{site}/news"),
        published: Some("2026-06-12".parse().unwrap()),
        attribution: Attribution { publisher: site.clone(), witness: site, ..Attribution::default() },
        passages: Document::cut(title, body),
        links: Vec::new(),
    }
}

/// A story whose reports all tell its main event.
pub fn story(reports: Vec<Document>) -> Candidate {
    Candidate {
        title: reports[0].title().to_owned(),
        published: reports[0].published,
        items: reports.iter().filter_map(|report| report.item).collect(),
        links: reports.iter().map(|report| report.link.clone()).collect(),
        core: reports.iter().map(|report| report.id).collect(),
        documents: reports,
        ..Candidate::default()
    }
}

/// A standing claim that quotes one passage.
pub fn claim(document: &Document, number: usize) -> Claim {
    let passage = Passage { document, number };
    Claim {
        text: passage.text().to_owned(),
        status: Status::Reported,
        caveat: None,
        role: Role::Fact,
        evidence: vec![passage.into()],
        by_owner: false,
    }
}
