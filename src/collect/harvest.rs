//! What one reading of a source gives.

use crate::model::item::Posting;

#[derive(Default)]
pub struct Harvest {
    pub postings: Vec<Posting>,
    /// Faults that cost only a part of the source.
    pub warnings: Vec<String>,
    pub extent: Extent,
}

/// How much of the source the postings are, which decides how they are stored.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Extent {
    /// All that there is: one that is missing was deleted.
    #[default]
    Documents,
    /// The newest items, in a steady flow.
    Feed,
    /// Some items, from a listing, a search or a mail folder.
    List,
}

impl Harvest {
    pub fn from_feed(postings: Vec<Posting>) -> Self {
        let has_dates = postings.iter().any(|item| item.published.is_some() || item.updated.is_some());
        let mut warnings = Vec::new();
        if !postings.is_empty() && !has_dates {
            warnings.push("the feed gives no dates, so its items count only if their pages do".to_owned());
        }
        Self { postings, warnings, extent: Extent::Feed }
    }

    pub fn from_list(postings: Vec<Posting>) -> Self {
        Self { postings, warnings: Vec::new(), extent: Extent::List }
    }

    pub fn from_documents(postings: Vec<Posting>) -> Self {
        Self { postings, warnings: Vec::new(), extent: Extent::Documents }
    }

    pub fn from_document(posting: Posting) -> Self {
        Self::from_documents(vec![posting])
    }
}
