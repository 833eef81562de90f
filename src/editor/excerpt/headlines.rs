//! Chooses the title that says most plainly what the entry tells.

use super::{Gist, flaws, following::amounts, openings::FEWEST_NEW_TERMS, points_if};
use crate::{
    model::document::Document,
    text::{
        self, cues,
        language::Language,
        pattern, sentences,
        terms::{TermSet, coverage, term_set},
        titles, word_list,
    },
};

/// In weight. Less names a topic; more is a summary.
const PLAIN_LENGTH: std::ops::RangeInclusive<usize> = 28..=130;
/// Another report's title must have this share of its terms in the entry, or it heads another angle.
const LEAST_TOLD: f32 = 0.4;

/// A report's title as it would be printed.
pub struct Headline<'a> {
    pub report: &'a Document,
    pub text: String,
    /// It states its news, and neither shouts nor teases.
    pub is_plain: bool,
}

/// The titles that could head an entry of these sentences, best first.
pub fn headlines<'a>(
    reports: &[&'a Document],
    lead: &Document,
    sentences: &[&str],
    gist: &Gist,
) -> Vec<Headline<'a>> {
    let told = term_set(&sentences.join(" "));
    let first = sentences.first().copied().unwrap_or_default();
    let is_hearsay = cues::rumour(lead.title()) || cues::rumour(first);
    let mut ranked = Vec::new();
    for &report in reports.iter().filter(|report| !cues::instruction(report.title())) {
        let mut text = without_flourish(titles::for_readers(report.title()), &told);
        // A post is headed by its first sentence.
        if sentences::is_prose(&text) {
            text = sentences::tidied(&text);
        }
        let terms = term_set(&text);
        let share_told = coverage(&terms, &told);
        let is_lead = report.id == lead.id;
        let is_plain = is_plain(&text, share_told) && !cues::roundup(report.title());
        let suits = Language::detect(&text) == lead.language()
            && !report.attribution.forum
            && share_told >= LEAST_TOLD
            && !has_other_amount(&text, lead.title(), sentences);
        if !(is_lead || (is_plain && suits)) {
            continue;
        }
        let gains = 0.6 * gist.share_of(&terms)
            + share_told
            + points_if(is_lead, 0.25)
            + points_if(cues::act(&text) && !flaws::is_blurb(&text), 0.6);
        let losses = points_if(!is_plain, 1.0)
            + points_if(cues::superlative(&text) || cues::praise(&text), 0.3)
            + points_if(cues::rumour(&text) != is_hearsay, 0.4)
            + points_if(cues::done(&text) && !cues::done(first) && cues::plan(first), 0.6)
            + points_if(!PLAIN_LENGTH.contains(&text::weight(&text)), 0.3)
            + points_if(flaws::is_market_talk(&text), 0.4)
            + points_if(flaws::is_traditional(&text) != flaws::is_traditional(first), 0.3)
            + points_if(term_set(first).difference(&terms).count() < FEWEST_NEW_TERMS, 0.6);
        ranked.push((Headline { report, text, is_plain }, gains - losses));
    }
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
    ranked.into_iter().map(|(headline, _)| headline).collect()
}

/// It gives an amount that the entry does not, where the lead's title gives another: so it heads a sister product.
fn has_other_amount(title: &str, lead_title: &str, sentences: &[&str]) -> bool {
    let of_lead = amounts(lead_title);
    let told = amounts(&sentences.join("\n"));
    amounts(title).iter().any(|amount| {
        of_lead.iter().any(|own| own.same_kind(amount))
            && !of_lead.iter().chain(&told).any(|own| own.agrees_with(amount))
    })
}

/// "青石收购白杨，对手慌了", "Acme buys Bolt, but there's a catch": the news, and then phrases of which the
/// entry says nothing.
fn without_flourish(title: String, told: &TermSet) -> String {
    let Some(pause) = pattern!(r"[，！]|(?:,| ?[—–]| -) ?(?:but|and) |[a-z]{3}(?<stop>\. )").captures(&title)
    else {
        return title;
    };
    let gap = pause.name("stop").unwrap_or(pause.get_match());
    let (news, rest) = (&title[..gap.start()], &title[gap.end()..]);
    let hints = word_list!("flaws.words.toml", "hint").is_match(rest);
    let is_flourish = coverage(&term_set(rest), told) < LEAST_TOLD && (hints || !is_plain(rest, 1.0));
    let is_qualified = cues::rumour(rest) || cues::doubt(rest) || cues::negation(rest) || cues::limit(rest);
    let is_told = hints || coverage(&term_set(news), told) >= LEAST_TOLD;
    if is_flourish && !is_qualified && is_told && can_head(news) {
        return news.to_owned();
    }
    title
}

/// Whether a clause is a plain statement by itself.
fn can_head(clause: &str) -> bool {
    cues::act(clause)
        && PLAIN_LENGTH.contains(&text::weight(clause))
        && !clause.starts_with(char::is_lowercase)
        && !word_list!("flaws.words.toml", "open_clause").is_match(clause)
        && !flaws::is_broken(clause)
        && !flaws::leans_back(clause)
        && !flaws::has_unnamed_subject(clause)
        && is_plain(clause, 1.0)
}

pub(super) fn is_plain(title: &str, share_told: f32) -> bool {
    // "Just" shouts in "Acme just changed everything", and not where the rest is a plain act.
    let shouts = cues::clickbait(&title.replace(" just ", " ")) || flaws::is_florid(title);
    // A string of short phrases is a play on words, unless the text says the same.
    let is_slogan =
        Language::detect(title) == Language::Zh && title.contains('，') && share_told < LEAST_TOLD;
    !shouts
        && !is_slogan
        && !flaws::heads_an_opinion(title)
        && !flaws::is_blurb(title)
        && !flaws::has_stale_day(title)
        && !word_list!("flaws.words.toml", "teasing_title").is_match(title)
}

/// The opening's main clause, if it can head the entry. It is taken only from the start of the sentence,
/// after a date at most, so that no hedge or speaker before it is lost.
pub fn headline_from(opening: &str) -> Option<String> {
    let date = pattern!(r"^(?:On \w+day, |(?:[^，]{0,12}[0-9]\s?日[^，]{0,3}|近日|日前|近期|最近)，)");
    let undated = date.find(opening).map_or(opening, |date| &opening[date.end()..]);
    let undated = undated.trim_end_matches(['.', '。']);
    let (clause, rest) =
        undated.split_once('，').or_else(|| undated.split_once(", ")).unwrap_or((undated, ""));
    let is_qualified = cues::rumour(rest) || cues::doubt(rest) || cues::negation(rest);
    (can_head(clause) && !is_qualified).then(|| clause.to_owned())
}
