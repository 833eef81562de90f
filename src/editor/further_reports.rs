//! Chooses the reports that a widely told entry links to beside its lead.

use rustc_hash::FxHashSet;

use crate::{
    model::document::Document,
    select::spellings::terms_in_latin,
    text::{
        is_cjk,
        language::Language,
        link,
        terms::{TermSet, coverage},
        titles,
    },
};

const MOST_LINKS: usize = 2;
/// A report has told its news within this many sentences.
const OPENING_SENTENCES: usize = 3;
/// The share of one report's title that the other must tell.
const SAME_NEWS: f32 = 0.4;
/// The same across languages. Mostly names can be compared there, which a firm's other news has too.
const SAME_NEWS_TRANSLATED: f32 = 0.6;

/// One report of each other outlet: first-hand ones first, and then those in the lead's language. Merging sometimes
/// takes in other news of the same firm, and a link to that would mislead, so each must tell the lead's news.
pub fn further_reports<'a>(lead: &Document, mut reports: Vec<&'a Document>) -> Vec<&'a Document> {
    reports.retain(|report| {
        !report.attribution.forum && link::web_url(&report.link).is_some() && tell_same_news(lead, report)
    });
    reports.sort_by_key(|report| {
        (report.attribution.second_hand, report.language() != lead.language(), !report.attribution.primary)
    });
    let mut named = FxHashSet::from_iter([&lead.attribution.witness]);
    reports.retain(|report| named.insert(&report.attribution.witness));
    reports.truncate(MOST_LINKS);
    reports
}

fn tell_same_news(one: &Document, other: &Document) -> bool {
    if one.language() == other.language() {
        let tells = |report, titled| coverage(&title_terms(titled), &opening_terms(report)) >= SAME_NEWS;
        return tells(one, other) || tells(other, one);
    }
    let (chinese, english) = if one.language() == Language::Zh { (one, other) } else { (other, one) };
    let mut comparable = title_terms(chinese);
    comparable.retain(|term| !term.starts_with(is_cjk));
    comparable.len() > 1 && coverage(&comparable, &opening_terms(english)) >= SAME_NEWS_TRANSLATED
}

fn title_terms(report: &Document) -> TermSet {
    terms_in_latin(&titles::for_readers(report.title()))
}

/// With the title's.
fn opening_terms(report: &Document) -> TermSet {
    let mut terms = title_terms(report);
    for (_, sentence) in report.body().take(OPENING_SENTENCES) {
        terms.extend(terms_in_latin(sentence));
    }
    terms
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::editor::fixture::report;

    #[test]
    fn other_news_of_the_same_firm_is_not_linked() {
        let lead =
            report(1, "Alder Foods recalls its oat biscuits over glass", "Alder Foods has recalled them.");
        for (title, body, is_linked) in [
            ("Glass found in Alder oat biscuits", "The biscuits have been recalled.", true),
            ("Alder Foods 召回饼干", "Alder Foods 宣布召回一批燕麦饼干。", true),
            (
                "Alder Foods raises $30 million for a bakery in Leeds",
                "The money comes from two funds.",
                false,
            ),
            ("Alder 收购 Birch Mills", "Alder 宣布收购 Birch Mills。", false),
        ] {
            let other = report(2, title, body);
            assert_eq!(further_reports(&lead, vec![&other]).len(), usize::from(is_linked), "{title}");
        }
    }
}
