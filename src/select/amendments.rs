//! Finds the fresh notices that amend an earlier one. Such a pair is one event, however little wording it shares.

use chrono_tz::Tz;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::profile::Profile;
use crate::{
    clients::local_models::cosine_if_known,
    model::{document::Document, item::Item},
    text::{
        self,
        amendments::{Closeness, Notice, amendments, are_look_alikes},
    },
};

/// From this cosine on, two notices are close in meaning.
const CLOSE: f32 = 0.55;
/// This many characters of a body are read, which is more than any notice has.
const BODY_READ: usize = 4000;

/// Two notices of one party, of which the later replaces a fact of the first if they are on one matter.
pub struct Succession {
    pub first: usize,
    pub later: usize,
    /// Their words alone show that they are on one matter.
    is_plain: bool,
}

impl Succession {
    /// Whether they are on one matter, by their words or else by their vectors.
    pub fn holds(&self, profiles: &[Profile]) -> bool {
        let (first, later) = (&profiles[self.first], &profiles[self.later]);
        self.is_plain || cosine_if_known(first.vector.as_ref(), later.vector.as_ref()) >= CLOSE
    }
}

/// What the neighbours among the notices are to each other.
#[derive(Default)]
pub struct Relations {
    pub successions: Vec<Succession>,
    /// Notices of two like things, which are two events however alike the wording. The lower index is first.
    pub look_alikes: FxHashSet<(usize, usize)>,
}

/// Looks among the `pairs` of neighbours. `fresh` says of each item whether it is in the window.
pub fn relate(items: &[&Item], pairs: &[(u32, u32)], fresh: &[bool], zone: Tz) -> Relations {
    let notices: Vec<Option<Issued>> = items.par_iter().map(|item| Issued::read(item, zone)).collect();
    let mut relations = Relations::default();
    for (a, b) in pairs.iter().map(|&(a, b)| (a as usize, b as usize)) {
        let (Some(one), Some(other)) = (&notices[a], &notices[b]) else { continue };
        let ((first, old), (later, new)) =
            if one.at <= other.at { ((a, one), (b, other)) } else { ((b, other), (a, one)) };
        if !fresh[later] || old.party != new.party {
            continue;
        }
        let amends = |closeness| {
            let found = amendments(&old.notice, &new.notice, closeness);
            found.iter().any(|amendment| amendment.holds(items[later].origin.primary))
        };
        if old.at < new.at && amends(Closeness::Close) {
            relations.successions.push(Succession { first, later, is_plain: amends(Closeness::Unknown) });
        } else if are_look_alikes(&old.notice, &new.notice) {
            relations.look_alikes.insert((a, b));
        }
    }
    relations
}

/// A dated text in which a party speaks for itself: a file, or an item of a primary source.
struct Issued {
    notice: Notice,
    party: String,
    at: chrono::DateTime<chrono::Utc>,
}

impl Issued {
    fn read(item: &Item, zone: Tz) -> Option<Self> {
        if !(item.origin.primary || item.posting.link.starts_with("file:")) || item.is_forum() {
            return None;
        }
        let published = item.published(zone)?;
        let passages = Document::cut(&item.posting.title, text::head(item.body(), BODY_READ));
        let notice = Notice::read(&passages, Some(published.day(zone)));
        Some(Self { notice, party: item.publisher(), at: published.earliest(zone) })
    }
}
