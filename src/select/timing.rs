//! Dates an event, and tells news from the retelling of something old.

use super::{kinds, merge::Merged, profile::Profile, retelling};
use crate::{
    model::{
        item::Item,
        reason::{Reason, ReasonKind},
        time::{Timing, Window},
    },
    text::{self, cues, published::Published, quantity::quantities, sentences},
};

/// A report is news when the chance that it only retells older ones is below this. It is well under a half, as old
/// news passed off as new breaks a promise.
const NEWS_BELOW: f32 = 0.28;
/// Likewise, if readers were sent the older ones. Telling a thing twice costs more than missing a sequel.
const NEWS_AFTER_TOLD_BELOW: f32 = 0.15;

/// This many characters of each earlier report are searched for what was already known.
const EARLIER_TEXT_SEARCHED: usize = 6000;
/// A change must be stated in a lead of this [`text::weight`].
const LEAD_SEARCHED: usize = 500;

pub struct Event {
    /// The members that count as news, most typical first.
    pub fresh: Vec<usize>,
    /// Members from before the window, and ones that readers were already sent.
    pub earlier: Vec<usize>,
    pub published: Option<Published>,
    /// It changes something that happened, or was told, before.
    pub is_update: bool,
    pub was_told: bool,
    /// Why it is no news, if it is not.
    pub out: Option<Reason>,
}

/// Dates the events of one week. Each list has a value for each item.
pub struct EventDater<'a> {
    pub items: &'a [&'a Item],
    pub merged: &'a Merged,
    pub is_fresh: &'a [bool],
    pub is_told: &'a [bool],
    pub window: &'a Window,
}

impl EventDater<'_> {
    /// Dates the event that these items report, and works out which of them are news.
    pub fn date(&self, members: &[usize]) -> Event {
        let centrality = &self.merged.centrality;
        let (mut fresh, earlier): (Vec<usize>, Vec<usize>) =
            members.iter().partition(|&&member| self.is_fresh[member]);
        fresh.sort_by(|&a, &b| centrality[b].total_cmp(&centrality[a]));
        let was_told = members.iter().any(|&member| self.is_told[member]);
        let mut event = Event { published: None, is_update: false, was_told, out: None, fresh, earlier };
        if event.fresh.is_empty() {
            return event;
        }
        // A rumour or a plan does not say that the thing happened, so it dates it only if nothing else does.
        let mut reports = members.to_vec();
        reports.retain(|&member| !kinds::is_preview(self.profile(member)));
        event.published = self.first_date(&reports).or(self.first_date(members));
        if members.iter().all(|&member| self.profile(member).is_roundup) {
            let detail = "a roundup of several stories cannot lead an entry".into();
            event.out = Some(Reason { kind: ReasonKind::Roundup, detail });
        } else if was_told || self.window.timing(event.published) == Timing::Old {
            self.keep_only_updates(&mut event, members);
        }
        event.is_update |= event.fresh.iter().any(|&member| self.amends(member, &event.earlier));
        event
    }

    /// Narrows an old or told event to the reports that bring something new. With none, the event is out.
    fn keep_only_updates(&self, event: &mut Event, members: &[usize]) {
        let mut known = members.to_vec();
        known.retain(|&member| !self.is_fresh[member] || self.is_told[member]);
        let known_items: Vec<&Item> = known.iter().map(|&member| self.items[member]).collect();
        let known_profiles: Vec<&Profile> = known.iter().map(|&member| self.profile(member)).collect();
        let fresh_count = members.len() - known.len();
        let news_below = if event.was_told { NEWS_AFTER_TOLD_BELOW } else { NEWS_BELOW };

        let mut updates = Vec::new();
        for &member in &event.fresh {
            let amends = self.amends(member, &known);
            if self.is_told[member] || (self.is_copy(member, &known) && !amends) {
                continue;
            }
            let retells = retelling::chance(self.profile(member), &known_profiles, fresh_count);
            if amends || retells < news_below || changes(self.items[member], &known_items) {
                updates.push(member);
            }
        }
        if updates.is_empty() {
            event.out = Some(self.why_no_news(event));
            return;
        }
        event.earlier = members.iter().copied().filter(|member| !updates.contains(member)).collect();
        event.is_update =
            event.was_told || updates.iter().any(|&member| changes(self.items[member], &known_items));
        event.published = self.first_date(&updates);
        event.fresh = updates;
    }

    fn why_no_news(&self, event: &Event) -> Reason {
        if event.was_told {
            let detail = "an approved entry told this, and nothing new was found".into();
            return Reason { kind: ReasonKind::AlreadyTold, detail };
        }
        let since = event.published.map(|date| date.in_zone(self.window.zone)).unwrap_or_default();
        let detail = format!("it retells an event that was first reported on {since}");
        Reason { kind: ReasonKind::Retold, detail }
    }

    /// Whether the member replaces a fact of one of the others.
    fn amends(&self, member: usize, others: &[usize]) -> bool {
        self.merged.amended.iter().any(|pair| pair.later == member && others.contains(&pair.first))
    }

    fn is_copy(&self, member: usize, others: &[usize]) -> bool {
        let originals = &self.merged.originals;
        others.iter().any(|&other| other != member && originals[other] == originals[member])
    }

    fn first_date(&self, members: &[usize]) -> Option<Published> {
        let zone = self.window.zone;
        let dates = members.iter().filter_map(|&member| self.items[member].published(zone));
        dates.min_by_key(|date| date.latest(zone))
    }

    fn profile(&self, member: usize) -> &Profile {
        &self.merged.profiles.all[member]
    }
}

/// The item corrects the earlier reports, or changes a figure that none of them gave.
fn changes(item: &Item, earlier: &[&Item]) -> bool {
    let whole =
        |item: &Item| format!("{}\n{}", item.posting.title, text::head(item.body(), EARLIER_TEXT_SEARCHED));
    let before: String = earlier.iter().map(|item| whole(item)).collect();
    let known = quantities(&before);
    let opening = format!("{}\n{}", item.posting.title, sentences::lead(item.body(), LEAD_SEARCHED));
    for sentence in sentences::split(&opening) {
        if before.contains(sentence) {
            continue;
        }
        if cues::correction(sentence) && !cues::correction(&before) {
            return true;
        }
        let has_new_figure = quantities(sentence)
            .iter()
            .any(|new| !new.spelled && !known.iter().any(|old| new.agrees_with(old)));
        if has_new_figure && (cues::change(sentence) || cues::development(sentence)) {
            return true;
        }
    }
    false
}

/// Why an item is not in the window.
pub fn why_outside(item: &Item, timing: Timing, window: &Window) -> Reason {
    let kind = match timing {
        Timing::Future => ReasonKind::Future,
        Timing::Undated => ReasonKind::Undated,
        Timing::Old | Timing::Inside => ReasonKind::Old,
    };
    Reason { kind, detail: dates_of(item, timing, window) }
}

fn dates_of(item: &Item, timing: Timing, window: &Window) -> String {
    let shown = |date: Published| date.in_zone(window.zone);
    let Some(published) = item.published(window.zone) else {
        let updated = item
            .posting
            .updated
            .map(|date| format!("; an update on {} is not a first publication", shown(date)));
        return format!("it has no publication date{}", updated.unwrap_or_default());
    };
    let dates = match item.posting.published.filter(|&by_feed| by_feed != published) {
        Some(by_feed) => {
            format!("the feed says {}, but the article says {}", shown(by_feed), shown(published))
        }
        None => format!("first published {}", shown(published)),
    };
    match timing {
        Timing::Future => format!("{dates}, after the window ends at {}", shown(Published::At(window.to))),
        _ => format!("{dates}, before the window starts at {}", shown(Published::At(window.from))),
    }
}
