//! Parts a sentence into what a later notice replaced and what stands. It only takes words out.

use std::ops::Range;

use super::{
    facts::{Fact, facts, masked},
    notice::clauses,
    pairing::Amendment,
};
use crate::text::{cues, is_cjk, pattern, word_list};

#[derive(Debug, PartialEq)]
pub struct Parts {
    /// Gives the replaced facts, and no others.
    pub replaced: String,
    /// Gives the other facts. None if there are none, or if they make no sentence alone.
    pub standing: Option<String>,
}

/// None if the amendments replace nothing in the sentence.
pub fn cut(sentence: &str, amendments: &[&Amendment]) -> Option<Parts> {
    let all = facts(sentence);
    let (gone, mut kept): (Vec<&Fact>, Vec<&Fact>) =
        all.iter().partition(|fact| amendments.iter().any(|amendment| amendment.replaces(fact)));
    // A number in words is seldom worth a sentence of its own.
    kept.retain(|fact| {
        !fact.is_amount() || sentence[fact.span.clone()].contains(|c: char| c.is_ascii_digit())
    });
    if gone.is_empty() {
        return None;
    }
    let body = sentence.trim_end_matches(['.', '。', '!', '！', '；', ';']);
    // The stop of "3 p.m." belongs to the fact.
    let body = if all.iter().any(|fact| fact.span.end > body.len()) { sentence } else { body };
    let cutter = Cutter { body, clauses: whole_clauses(&masked(body, &all), &all), facts: &all };
    let bare_values = || gone.iter().map(|fact| &body[fact.span.clone()]).collect::<Vec<_>>().join("; ");
    let replaced = cutter.only(&gone, &kept, false).map_or_else(bare_values, without_manner);
    // Without its day or its place, a denial would say more than the source did.
    let may_stand = !kept.is_empty() && !cues::negation(sentence);
    let standing = cutter.only(&kept, &gone, true).filter(|rest| may_stand && cutter.opens_well(rest));
    let replaced =
        if kept.is_empty() && replaced == body { sentence.to_owned() } else { finished(&replaced) };
    Some(Parts { replaced, standing: standing.as_deref().map(finished) })
}

/// The clauses, with those before the first fact joined to it, as they may hold its subject.
fn whole_clauses(masked: &str, facts: &[Fact]) -> Vec<Range<usize>> {
    let mut clauses = clauses(masked);
    clauses.retain(|clause| facts.first().is_none_or(|first| first.span.start < clause.end));
    if let Some(first) = clauses.first_mut() {
        first.start = 0;
    }
    clauses
}

struct Cutter<'a> {
    body: &'a str,
    clauses: Vec<Range<usize>>,
    facts: &'a [Fact],
}

impl Cutter<'_> {
    /// The clauses that hold a wanted fact, without the unwanted ones. None if one of those cannot be taken out.
    fn only(&self, wanted: &[&Fact], unwanted: &[&Fact], keeps_asides: bool) -> Option<String> {
        let mut text = String::new();
        let mut kept_until = None;
        for (place, clause) in self.clauses.iter().enumerate() {
            let is_inside = |fact: &&&Fact| clause.contains(&fact.span.start);
            let previous_end = self.clauses[..place].last().map(|previous| previous.end);
            let goes_on = kept_until.is_some() && kept_until == previous_end;
            // A clause with no fact may limit the one before it.
            let is_aside = goes_on && !unwanted.iter().any(|fact| is_inside(&fact));
            if !(wanted.iter().any(|fact| is_inside(&fact)) || (keeps_asides && is_aside)) {
                continue;
            }
            // After a gap, a clause would seem to speak of what the one before the gap does.
            if kept_until.is_some() && !goes_on {
                return None;
            }
            let mut from = kept_until.unwrap_or(clause.start);
            for fact in unwanted.iter().filter(is_inside) {
                let phrase = self.phrase(fact, wanted)?;
                text += self.body.get(from..phrase.start.max(from))?;
                from = phrase.end;
            }
            text += self.body.get(from..clause.end)?;
            kept_until = Some(clause.end);
        }
        let is_closed = text.matches(['(', '（']).count() == text.matches([')', '）']).count();
        is_closed.then(|| text.trim().to_owned())
    }

    /// The fact with the words that tie it to its sentence. None if the sentence needs it, as it needs a price.
    fn phrase(&self, fact: &Fact, staying: &[&Fact]) -> Option<Range<usize>> {
        let (before, after) = (self.body.get(..fact.span.start)?, self.body.get(fact.span.end..)?);
        let touches =
            |end: usize, start: usize| self.body.get(end..start).is_some_and(|gap| gap.trim().is_empty());
        // A day and its hour share the words that lead to them.
        if staying.iter().any(|next| touches(fact.span.end, next.span.start)) {
            return Some(fact.span.clone());
        }
        let end = fact.span.end + pattern!("^(?:[之以]?前|起)").find(after).map_or(0, |found| found.len());
        if let Some(previous) = self.facts.iter().find(|previous| touches(previous.span.end, fact.span.start))
        {
            let stays = staying.iter().any(|known| known.span == previous.span);
            return Some(previous.span.end..if stays { fact.span.end } else { end });
        }
        let lead = word_list!("amendments.words.toml", "leads_to_fact").find(before)?;
        Some(lead.start()..end)
    }

    /// Whether what is left starts as the sentence did, or as a sentence can.
    fn opens_well(&self, rest: &str) -> bool {
        let first_word = rest.split(' ').next().unwrap_or_default();
        rest.contains(is_cjk)
            || self.body.split(' ').next() == Some(first_word)
            || word_list!("amendments.words.toml", "opens_sentence").is_match(rest)
    }
}

/// Without how a thing is done, which is not what changed: "by writing to the front desk".
fn without_manner(mut text: String) -> String {
    let last_end = facts(&text).last().map_or(text.len(), |fact| fact.span.end);
    if pattern!(r"^ (?:by [a-z]+ing|using|via|through) ").is_match(&text[last_end..]) {
        text.truncate(last_end);
    }
    text
}

/// With a capital and a full stop.
fn finished(text: &str) -> String {
    let mut characters = text.trim_end_matches('.').chars();
    let first: String = characters.next().into_iter().flat_map(char::to_uppercase).collect();
    format!("{first}{}{}", characters.as_str(), if text.contains(is_cjk) { "。" } else { "." })
}
