//! The steps of a run, as `briefd trace` shows them. Stored as JSON.

use serde::{Deserialize, Serialize};

use super::{document::PassageId, ids::DocumentId};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "step", rename_all = "snake_case")]
pub enum Step {
    /// Stored as evidence, which is not yet shown to a model.
    Read {
        document: DocumentId,
        link: String,
        title: String,
        passages: usize,
    },
    Unread {
        place: String,
        problem: String,
    },
    /// `input` is what the request adds to its conversation.
    Request {
        purpose: String,
        tokens: usize,
        input: String,
    },
    Reply {
        text: String,
        calls: Vec<String>,
        input_tokens: usize,
        output_tokens: usize,
    },
    /// These passages reached the model that writes.
    Shown {
        passages: Vec<PassageId>,
    },
    Tool {
        call: String,
        failed: bool,
        result: String,
    },
    Check {
        claim: String,
        passages: Vec<PassageId>,
        kept: bool,
        reason: String,
    },
    Note {
        text: String,
    },
}
