//! The forms of a draft's pages. Each needs a choice that a scanner, posting the defaults, does not make.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde::{Deserialize, Serialize};

use crate::{
    model::{ids::DraftId, memory::MemoryKind},
    review::Change,
};

/// Browsers drop a cookie of more than 4,096 bytes.
const LARGEST_COOKIE: usize = 3800;

/// The fields of all forms. Each form sends those that it needs.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Fields {
    #[serde(skip_serializing)]
    pub csrf: String,
    #[serde(skip_serializing)]
    confirm: String,
    /// The page to go on to after signing in.
    #[serde(skip_serializing)]
    pub next: String,
    action: String,
    pub revision: u32,
    entry: usize,
    claim: usize,
    near_miss: usize,
    /// A place, a revision or a headline.
    number: usize,
    /// What was chosen and not typed: a story, a report or a sentence.
    choice: String,
    text: String,
}

/// What a form on a draft's page asks for.
pub enum Action {
    Approve,
    Reject { reason: String },
    Wish { kind: MemoryKind, entry: usize },
    MailCopy,
    Change(Change),
}

impl Fields {
    /// The form's box was ticked.
    pub fn is_confirmed(&self) -> bool {
        self.confirm == "yes"
    }

    /// None for an unknown action, or a decision whose box is not ticked.
    pub fn action(&self) -> Option<Action> {
        let Self { entry, claim, near_miss, number, choice, text, .. } = self.clone();
        let change = match self.action.as_str() {
            "approve" if self.is_confirmed() => return Some(Action::Approve),
            "reject" if self.is_confirmed() => return Some(Action::Reject { reason: text }),
            "more" => return Some(Action::Wish { kind: MemoryKind::More, entry }),
            "less" => return Some(Action::Wish { kind: MemoryKind::Less, entry }),
            "copy" => return Some(Action::MailCopy),
            "add" => Change::Add {
                story: if choice.is_empty() { text } else { choice },
                instead_of: Some(entry).filter(|&entry| entry > 0),
            },
            "drop" => Change::Drop { entry, reason: text },
            "drop_also" => Change::DropAlso { headline: number },
            "swap" => Change::Swap { entry, near_miss, reason: text },
            "move" => Change::Move { entry, to: number },
            "lead" => Change::Lead { entry, report: choice },
            "headline" => Change::Headline { entry, text },
            "claim" => Change::Claim { entry, claim, text },
            "remove" => Change::Remove { entry, sentence: claim },
            "quote" => Change::Quote { entry, sentence: choice },
            "subject" => Change::Subject { text },
            "note" => Change::Note { text },
            "undo" => Change::Undo { revision: u32::try_from(number).ok().filter(|&number| number > 0) },
            "redo" => Change::Redo { wish: text },
            _ => return None,
        };
        Some(Action::Change(change))
    }
}

/// A form whose text was not saved. The draft's page offers it again.
#[derive(Clone, Serialize, Deserialize)]
pub struct Unsaved {
    pub draft: DraftId,
    fields: Fields,
}

impl Unsaved {
    /// None if nothing was typed.
    pub fn new(draft: DraftId, fields: Fields) -> Option<Self> {
        (!fields.text.trim().is_empty()).then_some(Self { draft, fields })
    }

    /// None if it is too long for one.
    pub fn to_cookie(&self) -> Option<String> {
        let encoded = BASE64_URL_SAFE_NO_PAD.encode(serde_json::to_vec(self).ok()?);
        Some(encoded).filter(|encoded| encoded.len() <= LARGEST_COOKIE)
    }

    pub fn from_cookie(cookie: &str) -> Option<Self> {
        serde_json::from_slice(&BASE64_URL_SAFE_NO_PAD.decode(cookie).ok()?).ok()
    }
}
