//! The faults that rules find more surely than a model: figures, names, quotes and dropped hedges.

use super::{case::Case, conflict, evidence};
use crate::text::{
    self, cues, pattern,
    quantity::{Quantity, Value, quantities},
    sentences,
    terms::{self, TermSet, coverage, term_set},
};

pub fn objection(case: &Case) -> Option<String> {
    if case.passages.is_empty() {
        return Some("it cites no passage".into());
    }
    let whole = case.whole_text();
    figures(case, &whole)
        .or_else(|| names(case, &whole))
        .or_else(|| quotes(case, &whole))
        .or_else(|| additions(case, &whole))
        .or_else(|| omissions(case))
        .or_else(|| plan_as_fact(case))
        .or_else(|| withdrawn(case))
}

/// A figure or a name that neither the cited documents nor `known` hold.
pub fn new_fact(case: &Case, known: &str) -> Option<String> {
    let whole = format!("{}\n{known}", case.whole_text());
    let widened = Case { claim: case.claim, passages: case.passages.clone(), context: whole.clone() };
    figures(&widened, &whole).or_else(|| names(case, &whole))
}

/// Whether each amount of the claim follows from one in `text`.
pub fn gives_amounts(text: &str, claim: &str) -> bool {
    let known = quantities(text);
    let mut amounts = quantities(claim).into_iter().filter(Quantity::is_amount);
    amounts.all(|figure| known.iter().any(|known| figure.follows_from(known)))
}

fn figures(case: &Case, whole: &str) -> Option<String> {
    let (near, anywhere) = (quantities(&case.context), quantities(whole));
    let dated = |figure: &Quantity| {
        let days = case.passages.iter().filter_map(|passage| passage.document.published);
        days.flat_map(|day| quantities(&day.day(chrono_tz::Tz::UTC).format("%-d %B, %Y").to_string()))
            .any(|day| figure.follows_from(&day))
    };
    let is_given = |figure: &Quantity| {
        // A version or a year is often named once, at the top.
        let known = if figure.named || figure.is_year() || !matches!(figure.value, Value::Amount { .. }) {
            &anywhere
        } else {
            &near
        };
        let is_quarter =
            pattern!("Q[1-4]").find_iter(case.claim).any(|quarter| quarter.as_str()[1..] == figure.written);
        known.iter().any(|known| figure.follows_from(known)) || dated(figure) || is_quarter
    };
    let missing = quantities(case.claim).into_iter().find(|figure| !figure.spelled && !is_given(figure))?;
    Some(format!("the passages do not give \"{}\"", missing.written.trim()))
}

fn names(case: &Case, whole: &str) -> Option<String> {
    // A translation may spell out a name that its source gives in other letters.
    if case.is_translated() && !case.claim.contains(text::is_cjk) {
        return None;
    }
    let (letters, known, figures) = (text::letters(whole), term_set(whole), quantities(case.claim));
    let is_known = |name: &String| {
        letters.contains(text::head(name, name.chars().count().saturating_sub(2).max(4)))
            || term_set(name).is_subset(&known)
            || terms::is_common_word(name)
            || name.len() <= 3
            || figures.iter().any(|figure| figure.written.to_lowercase().ends_with(name))
            || pattern!(r"day$").is_match(name)
            || crate::text::dates::month_number(name).is_some()
    };
    let missing = terms::proper_names(case.claim).into_iter().find(|name| !is_known(name))?;
    Some(format!("the source does not name \"{missing}\""))
}

fn quotes(case: &Case, whole: &str) -> Option<String> {
    let source = text::letters(whole);
    let quoted =
        pattern!(r#"“([^”]+)”|"([^"]+)"|「([^」]+)」"#).find_iter(case.claim).map(|quote| quote.as_str());
    let invented = quoted
        .filter(|quote| text::weight(quote) > 14)
        .find(|quote| !source.contains(&text::letters(quote)))?;
    Some(format!("{invented} is in quotation marks, but those are not the source's words"))
}

fn additions(case: &Case, whole: &str) -> Option<String> {
    if cues::superlative(case.claim) && !cues::superlative(whole) {
        return Some("it adds a superlative that the source does not use".into());
    }
    let grounds = |text| cues::gain(text) || cues::comparison(text) || cues::praise(text);
    if cues::gain(case.claim) && !cues::negation(case.claim) && !grounds(whole) {
        return Some("it claims a benefit that the source does not state".into());
    }
    let limit = sentences::split(&case.context)
        .into_iter()
        .find(|sentence| conflict::ignores_limit(case.claim, sentence))?;
    Some(format!("it goes beyond the source, which says: {limit}"))
}

/// What the closest passage hedges, bounds or denies, the claim must too.
fn omissions(case: &Case) -> Option<String> {
    let (claim, closest) = (case.claim, case.passages.first()?.text());
    let about_the_same = coverage(&term_set(claim), &term_set(closest)) >= 0.4 || case.is_translated();
    if !about_the_same {
        return None;
    }
    let hedged = cues::rumour(claim) || cues::attribution(claim) || cues::doubt(claim);
    if cues::rumour(closest) && !hedged {
        return Some("the source gives this as hearsay, and the claim as fact".into());
    }
    let figures = quantities(claim);
    let bounded = |clause: &str| {
        cues::bound(clause)
            && quantities(clause).iter().any(|known| {
                !known.spelled && figures.iter().any(|figure| figure.follows_from(known) && !figure.named)
            })
    };
    (sentences::clauses(closest).any(bounded) && !cues::bound(claim))
        .then(|| "the source gives an upper bound, and the claim drops it".into())
}

/// Part of what the claim tells as fact appears in the source only as a plan.
fn plan_as_fact(case: &Case) -> Option<String> {
    if cues::plan(case.claim) || cues::doubt(case.claim) {
        return None;
    }
    let is_planned = |sentence: &&str| {
        cues::unbuilt(sentence) || (pattern!(r" will |将|將").is_match(sentence) && cues::done(case.claim))
    };
    let (plans, facts): (Vec<&str>, Vec<&str>) =
        sentences::split(&case.context).into_iter().partition(is_planned);
    let settled = term_set(&format!("{}\n{}", facts.join("\n"), terms::proper_names(case.claim).join(", ")));
    let unsettled: TermSet = term_set(case.claim).difference(&settled).cloned().collect();
    let only_planned = |plan: &&str| {
        let shared = term_set(plan).intersection(&unsettled).count();
        // Across languages only the glossary's few words can be shared.
        if case.is_translated() {
            shared >= 1 && cues::unbuilt(plan)
        } else {
            shared >= 2 && shared * 2 >= unsettled.len()
        }
    };
    let plan = plans.into_iter().filter(|plan| !cues::done(plan)).find(only_planned)?;
    Some(format!("the source gives this as a plan: {plan}"))
}

/// A later part of the same document takes the claim back.
fn withdrawn(case: &Case) -> Option<String> {
    let closest = case.passages.first()?;
    let mut later = evidence::passages(closest.document).skip(closest.number + 1);
    let replacement = later.find(|passage| {
        conflict::corrects(passage.text(), case.claim)
            || (closest.number == 0 && conflict::takes_back(passage.text(), case.claim))
    })?;
    Some(format!("the source takes it back further on: {}", replacement.text()))
}
