//! Puts a claim's figures into the source's own wording, since the entailment model does no arithmetic.

use crate::text::{
    quantity::{Quantity, quantities},
    terms::narrowed,
    word_list::word_list,
};

/// Amounts that differ by less than this share are equal.
const FLOAT_ERROR: f64 = 1e-9;

/// The claim, with each amount that follows from one in `source` written as it is there.
pub fn with_figures_of(source: &str, claim: &str) -> String {
    let known = quantities(source);
    let mut restated = narrowed(claim);
    for figure in quantities(claim).iter().rev().filter(|figure| !figure.named && !figure.is_year()) {
        let Some((original, own, theirs)) = closest(figure, &known) else { continue };
        let is_equal = (own - theirs).abs() <= theirs * FLOAT_ERROR;
        let start = if is_equal {
            Some(figure.start)
        } else {
            start_of_rounding(&restated[..figure.start], own < theirs)
        };
        if let Some(start) = start {
            restated.replace_range(start..figure.start + figure.written.len(), &original.written);
        }
    }
    restated
}

/// The source's figure that this one follows from, and both amounts in its unit. None if they are written alike.
fn closest<'a>(figure: &Quantity, known: &'a [Quantity]) -> Option<(&'a Quantity, f64, f64)> {
    if known.iter().any(|known| known.written == figure.written) {
        return None;
    }
    let mut matches = Vec::new();
    for original in known.iter().filter(|known| !known.named && figure.follows_from(known)) {
        if let Some((own, theirs)) = figure.amounts_beside(original) {
            // A small count needs no arithmetic, and 一 or "one" is often no count at all.
            let is_small_count = own < 10.0 && !figure.has_unit();
            if !is_small_count {
                matches.push((original, own, theirs));
            }
        }
    }
    let gap = |(_, own, theirs): &(&Quantity, f64, f64)| (own / theirs - 1.0).abs();
    matches.into_iter().min_by(|a, b| gap(a).total_cmp(&gap(b)))
}

/// Where a rounded figure starts, with the word that marks it as rounded. None if that word points the wrong way.
fn start_of_rounding(before: &str, was_rounded_down: bool) -> Option<usize> {
    if let Some(word) = word_list!("restate.words.toml", "more_than").find(before) {
        return was_rounded_down.then_some(word.start());
    }
    if let Some(word) = word_list!("restate.words.toml", "less_than").find(before) {
        return (!was_rounded_down).then_some(word.start());
    }
    Some(word_list!("restate.words.toml", "about").find(before).map_or(before.len(), |word| word.start()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_figure_takes_the_wording_of_its_source_only_if_it_follows_from_it() {
        for (source, claim, expected) in [
            ("It has 900 million users.", "It has 0.9 billion users.", "It has 900 million users."),
            ("It took 18 months.", "It took 1.5 years.", "It took 18 months."),
            ("收入 15.92亿元。", "收入约16亿元。", "收入15.92亿元。"),
            ("It cut 6,120 jobs.", "It cut more than 6,000 jobs.", "It cut 6,120 jobs."),
            ("It cut 5,900 jobs.", "It cut more than 6,000 jobs.", "It cut more than 6,000 jobs."),
            ("It cut 6,120 jobs.", "It cut nearly 6,000 jobs.", "It cut nearly 6,000 jobs."),
            ("Sales rose 20%.", "Sales rose by a fifth.", "Sales rose by 20%."),
            ("Sales rose 20%.", "Sales rose by a third.", "Sales rose by a third."),
            ("Sales rose 50%.", "Sales rose in the first half.", "Sales rose in the first half."),
            ("Sales rose 33%.", "A third party sold it.", "A third party sold it."),
            ("Sales rose 5%.", "It has 5 shops.", "It has 5 shops."),
        ] {
            assert_eq!(with_figures_of(source, claim), expected);
        }
    }
}
