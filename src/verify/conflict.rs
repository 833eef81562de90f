//! Finds where one source contradicts or replaces another. A false alarm would put a dispute in
//! front of readers, so the rules ask for a close match.

use chrono_tz::Tz;

use super::amendments;
use crate::{
    model::{
        document::{Document, Passage},
        draft::Status,
    },
    text::{
        cues, pattern,
        quantity::{Quantity, Value, quantities},
        sentences,
        terms::{TermSet, coverage, term_set},
    },
};

/// The words of a sentence without its figures.
fn topic(sentence: &str) -> TermSet {
    let mut terms = term_set(sentence);
    terms.retain(|term| {
        !term.starts_with(|c: char| c.is_ascii_digit()) && crate::text::dates::month_number(term).is_none()
    });
    terms
}

/// `claim` says that something is covered which `source` says is not.
pub fn ignores_limit(claim: &str, source: &str) -> bool {
    let exclusion = pattern!(
        r"(?xi)(?:(?:is|are)(?:\ not|n['’]t)\ (?:yet\ |currently\ )?|(?:is|are)\ un|not\ (?:yet\ )?)(?:supported|included|available|covered|exported|moved)
        |(?:do|does)(?:\ not|n['’]t)\ (?:yet\ )?(?:support|include|cover|export|move|permit|allow)|can(?:not|['’]t)\ (?:yet\ )?(?:be\ \w+|export|import|move)|no\ support\ for
        |(?:暂时?|暫時?|尚|还|仍|目前)?(?:不支持|不支援|不包[括含]|未支持|无法|無法|不能|不得|禁止|不允许)"
    );
    if cues::negation(claim) || cues::limit(claim) {
        return false;
    }
    let is_sweeping = cues::universal(claim) || pattern!(r"(?i)support|支持|支援|可").is_match(claim);
    let claimed = topic(claim);
    sentences::clauses(source).any(|clause| {
        exclusion.find(clause).is_some_and(|found| {
            // What is excluded stands just before the words that exclude it, or else just after.
            let passive =
                !found.as_str().is_ascii() || pattern!(r"(?i)ed$|able$|\sbe\s").is_match(found.as_str());
            let active = !found.as_str().is_ascii() || !passive;
            let sides = [passive.then(|| &clause[..found.start()]), active.then(|| &clause[found.end()..])];
            sides
                .into_iter()
                .flatten()
                .flat_map(|side| pattern!(r" and | or |、|和|与|及|或").split(side))
                .map(topic)
                .any(|excluded| {
                    let share = coverage(&excluded, &claimed);
                    excluded.len() <= 4
                        && if is_sweeping {
                            share >= 0.5
                        } else {
                            share == 1.0 && excluded.len() >= 2 && !passive
                        }
                })
        })
    })
}

/// A figure in `one` and a different figure of the same kind in `other`.
fn rival_figures(one: &str, other: &str) -> Vec<(Quantity, Quantity)> {
    let written = |text| quantities(text).into_iter().filter(|figure| !figure.spelled).collect::<Vec<_>>();
    let (mine, theirs) = (written(one), written(other));
    let new = theirs.iter().filter(|figure| !mine.iter().any(|known| known.agrees_with(figure)));
    let pairs = new
        .flat_map(|new| mine.iter().filter(|old| old.same_kind(new)).map(|old| (old.clone(), new.clone())));
    pairs.collect()
}

fn counts_the_same(a: &Quantity, b: &Quantity) -> bool {
    !matches!(a.value, Value::Amount { unit: None, .. }) || a.of == b.of || a.of.is_empty() || b.of.is_empty()
}

/// `later` gives a new figure for what `claim` is about.
pub fn replaces_figure(later: &str, claim: &str) -> bool {
    let (mine, theirs) = (topic(claim), topic(later));
    let shared = mine.intersection(&theirs).count();
    let repeats = |old: &Quantity| quantities(later).iter().any(|known| old.agrees_with(known));
    // A new deadline leaves the day of the event standing.
    let is_other_day = |old: &Quantity| {
        matches!(old.value, Value::Day { .. }) && cues::deadline(later) && !cues::deadline(claim)
    };
    rival_figures(claim, later).iter().any(|(old, new)| {
        let close = coverage(&mine, &theirs).max(coverage(&theirs, &mine));
        let is_same_thing = shared >= 2 && close >= 0.4 && !is_other_day(old);
        counts_the_same(old, new) && (shared >= 1 && repeats(old) || is_same_thing)
    }) && !cues::change(claim)
}

/// Like [`replaces_figure`] within one document, where a correction need not repeat its subject.
pub fn corrects(later: &str, claim: &str) -> bool {
    let changes: Vec<&str> = sentences::clauses(later)
        .filter(|clause| cues::correction(later) && cues::change(clause) && !cues::voids(clause))
        .collect();
    let is_rival = |change: &&str| !rival_figures(claim, change).is_empty();
    let gives_figure = |change: &&&str| quantities(change).iter().any(|figure| !figure.spelled);
    changes.iter().any(is_rival)
        && changes.iter().filter(gives_figure).all(is_rival)
        && !topic(claim).is_disjoint(&topic(later))
        && !cues::change(claim)
}

/// Each gives one figure of a kind for the same thing, and they differ.
fn disputes_figure(other: &str, claim: &str) -> bool {
    let (mine, theirs) = (topic(claim), topic(other));
    let alone = |figure: &Quantity, text| {
        quantities(text).iter().filter(|known| !known.spelled && known.same_kind(figure)).count() == 1
    };
    coverage(&mine, &theirs).min(coverage(&theirs, &mine)) >= 0.6
        && mine.len() >= 3
        && rival_figures(claim, other).iter().any(|(a, b)| a.of == b.of && alone(a, claim) && alone(b, other))
}

/// One denies, in nearly the same words, what the other says.
fn denies(other: &str, claim: &str) -> bool {
    let mine = topic(claim);
    let denial = |clause: &str| cues::negation(clause) && coverage(&mine, &topic(clause)) >= 0.75;
    mine.len() >= 3 && !cues::negation(claim) && sentences::clauses(other).any(denial)
}

/// A notice on the same subject moves the deadline, in whatever words the first one gave it.
fn moves_deadline(later: Passage, claim: &str, source: &Document) -> bool {
    let text = later.text();
    cues::correction(text)
        && cues::deadline(text)
        && cues::deadline(claim)
        && !cues::change(claim)
        && rival_figures(claim, text).iter().any(|(old, _)| matches!(old.value, Value::Day { .. }))
        && coverage(&topic(source.title()), &topic(&format!("{} {text}", later.document.title()))) >= 0.6
}

/// `later` cancels the thing that `source` announced, and the claim gives one of its dates.
fn calls_off(later: &str, claim: &str, source: &Document) -> bool {
    let announced = source.passages.iter().take(2).map(String::as_str).collect::<Vec<_>>().join(" ");
    cues::calls_off(later)
        && !source.passages.iter().any(|passage| cues::calls_off(passage))
        && quantities(claim).iter().any(|figure| matches!(figure.value, Value::Day { day: Some(_), .. }))
        && coverage(&topic(later), &topic(&announced)) >= 0.4
}

/// A sentence of a body withdraws what its own title says.
pub fn takes_back(sentence: &str, title: &str) -> bool {
    let withdrawal = pattern!(
        r"(?i)not (?:to blame|at fault|the cause|responsible|caused)|nothing to do with|was mistaken|无关|無關|并非|並非|误报|辟谣"
    );
    let is_about_it = coverage(&topic(title), &topic(sentence)) >= 0.2;
    denies(sentence, title)
        || (is_about_it
            && withdrawal.is_match(sentence)
            && !cues::negation(title)
            && !withdrawal.is_match(title))
}

/// What `other` does to a claim that rests on `source`, short of amending it as a later notice.
pub fn effect(other: Passage, claim: &str, source: &Document, zone: Tz) -> Option<Status> {
    let (text, document) = (other.text(), other.document);
    let order = |a: &Document, b: &Document| {
        a.published.zip(b.published).is_some_and(|(a, b)| a.earliest(zone) < b.earliest(zone))
    };
    let corrects =
        |document: &Document| document.passages.iter().take(8).any(|passage| cues::correction(passage));
    let is_rumour = |text: &str, document: &Document| cues::rumour(text) || cues::rumour(document.title());
    let (is_later, is_earlier) = (order(source, document), order(document, source));
    let settles_rumour = is_rumour(claim, source)
        && !is_rumour(text, document)
        && !cues::plan(text)
        && (cues::done(text) || cues::news(text));
    // One party's notices are compared fact by fact, in `amendments`.
    let are_notices = amendments::are_successive(source, document, zone);
    let tells_change = !are_notices && (cues::change(text) || corrects(document));
    if is_later && (tells_change || settles_rumour) && replaces_figure(text, claim) {
        return Some(Status::Superseded);
    }
    if is_later && (calls_off(text, claim, source) || (!are_notices && moves_deadline(other, claim, source)))
    {
        return Some(Status::Superseded);
    }
    // A party knows its own figures better than those who retell them.
    let is_own_figure = source.attribution.primary && !document.attribution.primary;
    let is_outdated = is_earlier && (cues::change(claim) || corrects(source) || is_rumour(text, document));
    let has_rival_figure = !is_own_figure
        && disputes_figure(text, claim)
        && (!are_notices || amendments::leave_doubt(source, document, zone));
    let contradicts = ignores_limit(claim, text) || denies(text, claim) || has_rival_figure;
    (contradicts && !is_outdated).then_some(Status::Disputed)
}

/// The passage of the story that replaces the claim, or else one that contradicts it.
pub fn against<'a>(
    claim: &str,
    source: &Document,
    story: &'a [Document],
    zone: Tz,
) -> Option<(Status, Passage<'a>)> {
    if let Some(later) = amendments::replacement(claim, source, story, zone) {
        return Some((Status::Superseded, later));
    }
    let mine = topic(claim);
    let others = story.iter().filter(|document| document.id != source.id && !document.attribution.forum);
    let passages = others
        .flat_map(|document| document.body().take(60).map(move |(number, _)| Passage { document, number }));
    let related = passages.filter(|passage| {
        sentences::is_statement(passage.text())
            && (cues::correction(passage.text())
                || cues::calls_off(passage.text())
                || !topic(passage.text()).is_disjoint(&mine))
    });
    let effects = related.filter_map(|passage| Some((effect(passage, claim, source, zone)?, passage)));
    effects.min_by_key(|(status, passage)| {
        (*status != Status::Superseded, !passage.document.attribution.primary)
    })
}
