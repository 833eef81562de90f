//! Dates an event, and tells news from the retelling of something old.

use super::{kinds, merge::Merged, profile::Profile, retelling};
use crate::{
    model::{
        item::Item,
        reason::{Reason, ReasonKind},
        time::{Timing, Window},
    },
    text::{cues, published::Published, quantity::quantities, sentences},
};

/// A report is news when the chance that it only retells older ones is below this. It is well under a half, as old
/// news passed off as new breaks a promise.
const NEWS_BELOW: f32 = 0.28;
/// Likewise, if readers were sent the older ones. Telling a thing twice costs more than missing a sequel.
const NEWS_AFTER_TOLD_BELOW: f32 = 0.15;

pub struct Event {
    /// The members that count as news, most typical first.
    pub fresh: Vec<usize>,
    /// Members from before the window, and ones that readers were already sent.
    pub earlier: Vec<usize>,
    pub published: Option<Published>,
    /// It changes something that happened, or was told, before.
    pub is_update: bool,
    pub was_told: bool,
    pub out: Option<Reason>,
}

/// It corrects the earlier reports, or changes a figure that none of them gave.
fn changes(item: &Item, earlier: &[&Item]) -> bool {
    let whole = |item: &Item| format!("{}\n{}", item.posting.title, crate::text::head(item.body(), 6000));
    let before: String = earlier.iter().map(|item| whole(item)).collect();
    let known = quantities(&before);
    let opening = format!("{}\n{}", item.posting.title, sentences::lead(item.body(), 500));
    sentences::split(&opening).into_iter().filter(|sentence| !before.contains(sentence)).any(|sentence| {
        let has_new_figure = quantities(sentence)
            .iter()
            .any(|new| !new.spelled && !known.iter().any(|old| new.agrees_with(old)));
        (cues::correction(sentence) && !cues::correction(&before))
            || (has_new_figure && (cues::change(sentence) || cues::development(sentence)))
    })
}

impl Event {
    pub fn of(
        members: &[usize],
        items: &[&Item],
        merged: &Merged,
        is_fresh: &[bool],
        told: &[bool],
        window: &Window,
    ) -> Self {
        let zone = window.zone;
        let date = |member: usize| items[member].published(zone);
        let first = |members: &[usize]| {
            members.iter().filter_map(|&member| date(member)).min_by_key(|date| date.latest(zone))
        };
        let is_told = |member: usize| told[member];
        let (mut fresh, earlier): (Vec<usize>, Vec<usize>) =
            members.iter().partition(|&&member| is_fresh[member]);
        fresh.sort_by(|&a, &b| merged.centrality[b].total_cmp(&merged.centrality[a]));
        let was_told = members.iter().any(|&member| is_told(member));
        let mut event = Self { published: None, is_update: false, was_told, out: None, fresh, earlier };
        if event.fresh.is_empty() {
            return event;
        }
        // A rumour or a plan does not say that the thing happened, so it does not date it.
        let mut reports: Vec<usize> = members
            .iter()
            .copied()
            .filter(|&member| !kinds::is_preview(&merged.profiles.all[member]))
            .collect();
        if reports.is_empty() {
            reports = members.to_vec();
        }
        event.published = first(&reports).or(first(members));
        let is_old = window.timing(event.published) == Timing::Old;
        if members.iter().all(|&member| merged.profiles.all[member].is_roundup) {
            event.out = Some(Reason {
                kind: ReasonKind::Roundup,
                detail: "a roundup of several stories cannot lead an entry".into(),
            });
        } else if was_told || is_old {
            let known: Vec<usize> =
                members.iter().copied().filter(|&member| !is_fresh[member] || is_told(member)).collect();
            let known_items: Vec<&Item> = known.iter().map(|&member| items[member]).collect();
            let is_copy = |member: usize| {
                known
                    .iter()
                    .any(|&other| merged.originals[other] == merged.originals[member] && other != member)
            };
            let profiles = &merged.profiles.all;
            let known_profiles: Vec<&Profile> = known.iter().map(|&member| &profiles[member]).collect();
            let is_own_news = |member: usize| {
                let retells =
                    retelling::chance(&profiles[member], &known_profiles, members.len() - known.len());
                retells < if was_told { NEWS_AFTER_TOLD_BELOW } else { NEWS_BELOW }
            };
            let is_change = |&member: &usize| changes(items[member], &known_items);
            let mut updates = event.fresh.clone();
            updates.retain(|&member| {
                !is_told(member) && !is_copy(member) && (is_own_news(member) || is_change(&member))
            });
            if updates.is_empty() {
                let since = event.published.map(|date| date.in_zone(zone)).unwrap_or_default();
                event.out = Some(match was_told {
                    true => Reason {
                        kind: ReasonKind::AlreadyTold,
                        detail: "an approved entry told this, and nothing new was found".into(),
                    },
                    false => Reason {
                        kind: ReasonKind::Retold,
                        detail: format!("it retells an event that was first reported on {since}"),
                    },
                });
            } else {
                event.earlier = members.iter().copied().filter(|member| !updates.contains(member)).collect();
                event.is_update = was_told || updates.iter().any(is_change);
                (event.published, event.fresh) = (first(&updates), updates);
            }
        }
        event
    }
}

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
