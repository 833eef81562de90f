//! Who a draft is laid out for, and what they get with it.

use std::path::Path;

use serde::Serialize;

pub struct Layout<'a> {
    pub audience: Audience,
    pub actions: Option<Actions>,
    /// A folder whose templates replace the built-in ones of the same name.
    pub templates: Option<&'a Path>,
    /// In characters.
    pub longest_quote: usize,
}

impl Layout<'_> {
    /// With the built-in templates, whole quotes and no actions.
    pub fn new(audience: Audience) -> Self {
        Self { audience, actions: None, templates: None, longest_quote: usize::MAX }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Audience {
    Readers,
    /// Readers by mail, who also get a link to unsubscribe.
    Recipients,
    /// Also gets the review notes.
    Owner,
    /// Gets the actions, what recipients will see, and the notes.
    OwnerByMail,
}

impl Audience {
    pub(super) fn is_owner(self) -> bool {
        matches!(self, Self::Owner | Self::OwnerByMail)
    }

    pub(super) fn is_by_mail(self) -> bool {
        matches!(self, Self::Recipients | Self::OwnerByMail)
    }
}

/// What the owner can do about the draft.
#[derive(Clone, Serialize)]
pub struct Actions {
    /// Why this mail was sent, if it is not a first draft.
    pub preface: Option<String>,
    /// What the owner should look at before approving.
    pub decisions: Vec<String>,
    pub buttons: Vec<Button>,
    /// The first says who would get the issue.
    pub lines: Vec<String>,
}

#[derive(Clone, Serialize)]
pub struct Button {
    pub label: String,
    pub link: String,
    /// It stands above the issue, and not under it.
    pub is_on_top: bool,
}
