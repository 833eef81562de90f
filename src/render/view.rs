//! A draft as its readers see it, in their language, ready for any template.
//!
//! The fields' names are the variables of the templates, which owners may have copied and changed.

use chrono::{Datelike, NaiveDate};
use serde::Serialize;

use super::{
    layout::{Actions, Audience, Layout},
    notes::{self, Section},
    paragraphs::claim_runs,
    wording::{day_name, entry_date, language_mark, public},
};
use crate::{
    model::{
        draft::{Claim, Draft, Entry, Evidence, Mention},
        entry_date::EntryDate,
        ids::DocumentId,
        letter::UNSUBSCRIBE_PLACEHOLDER,
    },
    text::{
        self,
        language::{Language, counted, say},
        outlets,
        published::Published,
        sentences,
    },
};

/// How much [`text::weight`] is taken to be read in a minute: about 200 English words.
const WEIGHT_PER_MINUTE: usize = 1200;
/// A date this many days back is shown with its year, so that it is not taken for a recent or coming one.
const DAYS_UNTIL_YEAR_IS_SHOWN: i64 = 300;
/// From this many outlets on, an entry says how many there were.
const WIDELY_TOLD: usize = 3;

#[derive(Serialize)]
pub struct View {
    language: &'static str,
    /// Between a label and its text.
    pub gap: &'static str,
    pub title: String,
    pub dateline: String,
    warning: Option<String>,
    actions: Option<Actions>,
    pub note: Option<String>,
    pub entries: Vec<EntryView>,
    pub also_heading: &'static str,
    pub also: Vec<LinkView>,
    pub shortfall: Option<String>,
    sources_heading: &'static str,
    pub sources: Vec<SourceView>,
    pub footer: String,
    /// The word, and where it leads.
    unsubscribe: Option<(&'static str, String)>,
    notes_heading: &'static str,
    notes: Vec<Section>,
}

#[derive(Serialize)]
pub struct EntryView {
    pub title: String,
    pub link: Option<String>,
    pub date: String,
    pub flags: Vec<String>,
    pub paragraphs: Vec<Paragraph>,
    /// "Covered by 12 outlets", if it is widely told.
    pub coverage: Option<String>,
    pub more_links: Vec<LinkView>,
}

#[derive(Serialize)]
pub struct LinkView {
    pub title: String,
    pub outlet: String,
    pub link: String,
}

#[derive(Serialize)]
pub struct Paragraph {
    pub label: Option<String>,
    pub text: String,
    /// Numbers in the list of sources.
    pub sources: Vec<usize>,
}

#[derive(Serialize)]
pub struct SourceView {
    #[serde(skip)]
    document: DocumentId,
    pub name: String,
    pub link: Option<String>,
    quotes: Vec<Quote>,
    /// Those that the entry does not give word for word.
    pub differing_quotes: Vec<Quote>,
}

#[derive(Clone, Serialize)]
pub struct Quote {
    pub text: String,
    pub translation: Option<String>,
}

impl View {
    pub fn new(draft: &Draft, layout: &Layout) -> Self {
        let language = draft.language;
        let audience = layout.audience;
        let mut sources = Vec::new();
        let entries = draft.entries.iter().map(|entry| entry_view(entry, draft, &mut sources)).collect();
        shorten_quotes(&mut sources, layout.longest_quote);
        let mut view = Self {
            language: language.pick("en", "zh-CN"),
            gap: language.pick(" ", ""),
            title: draft.title.clone(),
            dateline: dateline(draft),
            warning: None,
            actions: layout.actions.clone(),
            note: None,
            entries,
            also_heading: language.words("issue.also_week"),
            also: link_views(&draft.also, language),
            shortfall: draft.shortfall.clone(),
            sources_heading: language.words("issue.sources"),
            sources,
            footer: footer(draft),
            unsubscribe: None,
            notes_heading: language.words("issue.for_owner_only"),
            notes: Vec::new(),
        };
        if let Some(note) = &draft.note {
            view.note = Some(match &draft.signature {
                Some(name) => say!(language, "issue.from_name_note", name, note),
                None => say!(language, "issue.from_editor", note),
            });
        }
        if audience.is_owner() {
            view.warning = draft.review.warning.clone();
            view.notes = if audience.is_by_mail() { notes::in_brief(draft) } else { notes::sections(draft) };
        }
        if audience == Audience::Recipients {
            view.unsubscribe = Some((language.words("issue.unsubscribe"), unsubscribe_mark(draft)));
        }
        view
    }
}

/// Stands for the unsubscribe link while a template is filled. No text in the draft can hold it, as it is made
/// from all of them.
pub fn unsubscribe_mark(draft: &Draft) -> String {
    let content = serde_json::to_string(draft).unwrap_or_default();
    format!("{UNSUBSCRIBE_PLACEHOLDER}{}", text::fingerprint(&content))
}

/// "8 Jun to 15 Jun (UTC) · 3 stories · 2 min".
fn dateline(draft: &Draft) -> String {
    let language = draft.language;
    let zone = draft.window.zone;
    let from = day_name(Published::At(draft.window.from).day(zone), language);
    let to = day_name(Published::At(draft.window.to).day(zone), language);
    let city = zone.name().rsplit('/').next().unwrap_or_default().replace('_', " ");
    let place = match (language, city.as_str()) {
        (_, "UTC") => city,
        (Language::Zh, "Shanghai") => "北京时间".to_owned(),
        _ => say!(language, "issue.city_time", city),
    };
    let mut parts = vec![say!(language, "issue.window", from, to, place)];
    let count = draft.entries.len();
    if count > 0 {
        let claims = draft.entries.iter().flat_map(|entry| &entry.claims);
        let weight: usize = claims.map(|claim| text::weight(&claim.text)).sum();
        let minutes = weight.div_ceil(WEIGHT_PER_MINUTE);
        parts.push(say!(language, "issue.count_story", count));
        parts.push(say!(language, "issue.minutes_min", minutes));
    }
    if draft.sample {
        parts.push(say!(language, "issue.sample_all_names"));
    }
    parts.join(" · ")
}

fn footer(draft: &Draft) -> String {
    let language = draft.language;
    let mut sentences = Vec::new();
    if !draft.entries.is_empty() {
        sentences.push(say!(language, "issue.checked_against_these"));
    }
    let failed = draft.review.sources.iter().filter(|source| source.error.is_some()).count();
    if failed > 0 {
        let all = draft.review.sources.len();
        let all_sources = counted(all, "source");
        sentences.push(say!(language, "issue.could_not_read", failed, all_sources, all));
    }
    if let Some(name) = &draft.signature {
        sentences.push(say!(language, "issue.edited_by", name));
    }
    sentences.join(language.pick(" ", ""))
}

fn link_views(mentions: &[Mention], language: Language) -> Vec<LinkView> {
    let view = |mention: &Mention| {
        let outlet = outlets::name_in(&mention.publisher, language).to_owned();
        Some(LinkView { title: mention.title.clone(), outlet, link: public(&mention.link)? })
    };
    mentions.iter().filter_map(view).collect()
}

/// Also adds what the entry cites to `sources`.
fn entry_view(entry: &Entry, draft: &Draft, sources: &mut Vec<SourceView>) -> EntryView {
    let language = draft.language;
    let mut paragraphs = claim_paragraphs(entry, draft, sources);
    for (text, label) in [
        (&entry.for_us, language.words("issue.for_us_our")),
        (&entry.not_known, language.words("issue.not_known")),
    ] {
        if let Some(text) = text {
            paragraphs.push(Paragraph { label: Some(label.into()), text: text.clone(), sources: Vec::new() });
        }
    }
    let is_widely_told = entry.outlets >= WIDELY_TOLD;
    EntryView {
        coverage: is_widely_told.then(|| say!(language, "issue.covered_by_outlets", count = entry.outlets)),
        more_links: if is_widely_told { link_views(&entry.more_reports, language) } else { Vec::new() },
        title: entry.title.clone(),
        link: entry.links.first().and_then(|link| public(link)),
        date: entry_dates(entry, draft),
        flags: flags(entry, language),
        paragraphs,
    }
}

/// "31 Mar", or "31 Mar, updated 2 Apr".
fn entry_dates(entry: &Entry, draft: &Draft) -> String {
    let language = draft.language;
    let zone = draft.window.zone;
    let Some(first) = EntryDate::for_entry(entry, zone) else { return date_name(None, draft) };
    let date = entry_date(first, language, |day| day_in_issue(day, draft));
    if entry.updated.is_none_or(|updated| updated.day(zone) <= first.day()) {
        return date;
    }
    let latest = date_name(entry.updated, draft);
    say!(language, "issue.date_updated_latest", date, latest)
}

fn claim_paragraphs(entry: &Entry, draft: &Draft, sources: &mut Vec<SourceView>) -> Vec<Paragraph> {
    let first_source = sources.len();
    let mut paragraphs = Vec::new();
    for run in claim_runs(&entry.claims, draft.language) {
        let mut text = String::new();
        let mut numbers = Vec::new();
        for claim in run.claims {
            if !text.is_empty() && !text.ends_with(['。', '！', '？']) {
                text.push(' ');
            }
            text += &claim.text;
            for evidence in &claim.evidence {
                let number = cite(evidence, first_source, sources, draft);
                if !is_given(evidence, claim, entry) {
                    add_quote(evidence, &mut sources[number - 1].differing_quotes, draft.language);
                }
                numbers.push(number);
            }
        }
        numbers.sort_unstable();
        numbers.dedup();
        paragraphs.push(Paragraph { label: run.label, text, sources: numbers });
    }
    paragraphs
}

fn flags(entry: &Entry, language: Language) -> Vec<String> {
    let mut flags = Vec::new();
    if entry.is_update {
        flags.push(say!(language, "issue.update"));
    }
    if let Some(deadline) = entry.act_by {
        let day = day_name(deadline, language).to_uppercase();
        flags.push(say!(language, "issue.act_by_flag", day));
    }
    if entry.title_by_owner {
        flags.push(say!(language, "issue.editors_headline"));
    }
    flags.extend(language_mark(entry, language));
    flags
}

/// Adds the quote to the entry's sources, which start at `first`, and returns its source's number.
fn cite(evidence: &Evidence, first: usize, sources: &mut Vec<SourceView>, draft: &Draft) -> usize {
    let known = (first..sources.len()).find(|&index| sources[index].document == evidence.passage.document);
    let index = known.unwrap_or(sources.len());
    if known.is_none() {
        sources.push(source_view(evidence, draft));
    }
    add_quote(evidence, &mut sources[index].quotes, draft.language);
    index + 1
}

fn add_quote(evidence: &Evidence, quotes: &mut Vec<Quote>, language: Language) {
    if quotes.iter().all(|quote| quote.text != evidence.quote) {
        let labelled = |text| say!(language, "issue.machine_translation", text);
        let translation = evidence.translation.as_ref().map(labelled);
        quotes.push(Quote { text: evidence.quote.clone(), translation });
    }
}

/// Whether the entry says already what the quote would. A source's own sentence needs no second wording.
fn is_given(evidence: &Evidence, claim: &Claim, entry: &Entry) -> bool {
    let said: String = entry.claims.iter().map(|claim| text::letters(&claim.text)).collect();
    let is_said = |evidence: &Evidence| said.contains(&text::letters(&sentences::tidied(&evidence.quote)));
    is_said(evidence) || (!evidence.against && claim.evidence.first().is_some_and(is_said))
}

/// The source of the evidence, with no quote yet.
fn source_view(evidence: &Evidence, draft: &Draft) -> SourceView {
    let who = outlets::name_in(&evidence.publisher, draft.language);
    let when = date_name(evidence.published, draft);
    let name = if evidence.primary {
        say!(draft.language, "issue.primary_source", who, when)
    } else {
        say!(draft.language, "issue.who_when", who, when)
    };
    SourceView {
        document: evidence.passage.document,
        name,
        link: public(&evidence.link),
        quotes: Vec::new(),
        differing_quotes: Vec::new(),
    }
}

fn shorten_quotes(sources: &mut [SourceView], longest: usize) {
    for quote in
        sources.iter_mut().flat_map(|source| source.quotes.iter_mut().chain(&mut source.differing_quotes))
    {
        quote.text = text::shortened(&quote.text, longest);
        if let Some(translation) = &mut quote.translation {
            *translation = text::shortened(translation, longest);
        }
    }
}

fn date_name(date: Option<Published>, draft: &Draft) -> String {
    match date {
        Some(date) => day_in_issue(date.day(draft.window.zone), draft),
        None => say!(draft.language, "notes.undated"),
    }
}

fn day_in_issue(day: NaiveDate, draft: &Draft) -> String {
    let name = day_name(day, draft.language);
    if (draft.window.today() - day).num_days() < DAYS_UNTIL_YEAR_IS_SHOWN {
        return name;
    }
    let year = day.year();
    say!(draft.language, "issue.name_year", name, year)
}
