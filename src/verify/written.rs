//! Checks an entry that a model wrote: by its form, by the rules and the local model, and by the hosted judge.

use anyhow::Result;

use super::{
    case::Case,
    conflict,
    judge::{self, Judgement, Statement, StatementKind},
    proposal::{Proposal, Verdict},
    rules, standing, support,
    verifier::Verifier,
};
use crate::{
    clients::llm::Llm,
    model::{
        document::{Document, Passage},
        draft::{Claim, Evidence, Status},
    },
    text::{self, cues, language::Language, pattern, quantity::quantities},
};

/// The longest that each line may be, in [`text::weight`], so that an entry stays a short read.
const LONGEST_CLAIM: usize = 420;
const LONGEST_HEADLINE: usize = 150;
const LONGEST_REMARK: usize = 300;

pub struct Written<'a> {
    pub headline: &'a str,
    pub claims: &'a [Proposal<'a>],
    pub for_us: Option<&'a str>,
    pub not_known: Option<&'a str>,
    /// What the config says of the readers, which an opinion may draw on.
    pub about: &'a str,
    pub language: Language,
    /// The body passages that the writer was shown, from which a citation may be mended.
    pub shown: &'a [Passage<'a>],
}

pub struct Checked {
    pub claims: Vec<Verdict>,
    pub headline: Result<(), String>,
    pub for_us: Result<(), String>,
    pub not_known: Result<(), String>,
}

/// Where a line that cites nothing stands before the judge is asked.
enum Line {
    Absent,
    Refused(String),
    /// Its place among the statements.
    Asked(usize),
}

impl Verifier<'_> {
    pub async fn check_written(
        &self,
        entry: &Written<'_>,
        story: &[Document],
        llm: &Llm<'_>,
    ) -> Result<Checked> {
        let cases: Vec<Case> = entry.claims.iter().map(|claim| mended_case(claim, entry.shown)).collect();
        let faults: Vec<_> = cases.iter().map(|case| fault_of_form(case, entry.language)).collect();
        let open = without_fault(&cases, &faults);
        let cited: Vec<Passage> = open.iter().flat_map(|case| case.passages.clone()).collect();

        let mut statements = Vec::new();
        for (case, objection) in open.iter().zip(support::objections(&open, self.models)?) {
            let kind = StatementKind::Claim;
            statements.push(Statement { kind, text: case.claim, cites: &case.passages, objection });
        }
        let mut add_line = |kind, text| {
            let Some(text) = text else { return Line::Absent };
            if let Some(fault) = self.fault_of_line(kind, text, &cited, entry.language, story) {
                return Line::Refused(fault);
            }
            let objection = objection_to_line(kind, text, &cited, entry.about);
            statements.push(Statement { kind, text, cites: &[], objection });
            Line::Asked(statements.len() - 1)
        };
        let headline = add_line(StatementKind::Headline, Some(entry.headline));
        let for_us = add_line(StatementKind::Opinion, entry.for_us);
        let not_known = add_line(StatementKind::Unknown, entry.not_known);
        let judgement = if open.is_empty() {
            Judgement::default()
        } else {
            judge::ask(llm, &statements, story, entry.language, self.zone).await?
        };

        let mut judged = standing::second_witnesses(&open, story, self.models)?.into_iter().enumerate();
        let mut claims = Vec::new();
        for ((case, fault), proposal) in cases.iter().zip(&faults).zip(entry.claims) {
            if let Some(fault) = fault {
                claims.push(Err(fault.clone()));
                continue;
            }
            let (place, second) = judged.next().unwrap_or_default();
            claims.push(self.verdict(case, proposal, second, story, &judgement, place));
        }
        Ok(Checked {
            claims,
            headline: headline.verdict(&judgement),
            for_us: for_us.verdict(&judgement),
            not_known: not_known.verdict(&judgement),
        })
    }

    /// The verdict on the claim that had `place` among the judge's statements.
    fn verdict(
        &self,
        case: &Case,
        proposal: &Proposal,
        second: Option<Passage>,
        story: &[Document],
        judgement: &Judgement,
        place: usize,
    ) -> Verdict {
        let against = judgement.on(place)?.and_then(|id| Passage::find(story, id));
        let second_by_judge = judgement
            .also(place)
            .and_then(|id| Passage::find(story, id))
            .filter(|other| standing::could_second(case, *other));
        let mut claim = standing::claim(case, proposal.role, second.or(second_by_judge), story, self.zone);
        if let Some(other) = against
            && matches!(claim.status, Status::Confirmed | Status::Reported)
        {
            self.mark_contradicted(&mut claim, case, other);
        }
        for evidence in &mut claim.evidence {
            evidence.translation = translation(evidence, judgement);
        }
        Ok(claim)
    }

    /// What rules out a line that cites nothing, whatever the judge would say.
    fn fault_of_line(
        &self,
        kind: StatementKind,
        line: &str,
        cited: &[Passage],
        language: Language,
        story: &[Document],
    ) -> Option<String> {
        let Some(first) = cited.first() else { return Some("no claim is left to back it".into()) };
        if kind != StatementKind::Headline {
            return bad_form(line, language, LONGEST_REMARK);
        }
        if let Some(fault) = bad_form(line, language, LONGEST_HEADLINE) {
            return Some(fault);
        }
        // The judge is not shown every passage of the story, so it cannot weigh these.
        let mut bodies = cited.iter().flat_map(|passage| passage.document.body());
        if let Some((_, text)) = bodies.find(|(_, text)| conflict::takes_back(text, line)) {
            return Some(format!("a source says otherwise: {text}"));
        }
        let (_, other) = conflict::against(line, first.document, story, self.zone)?;
        Some(format!("a source says otherwise: {}", other.text()))
    }

    fn mark_contradicted(&self, claim: &mut Claim, case: &Case, other: Passage) {
        let dates = case.passages[0].document.published.zip(other.document.published);
        let is_later = dates.is_some_and(|(own, other)| own.is_before(other, self.zone));
        let replaces = is_later && (cues::change(other.text()) || cues::rumour(case.claim));
        claim.evidence.truncate(case.passages.len());
        claim.evidence.push(Evidence { against: true, ..other.into() });
        claim.status = if replaces { Status::Superseded } else { Status::Disputed };
        claim.caveat = None;
    }
}

impl Line {
    fn verdict(self, judgement: &Judgement) -> Result<(), String> {
        match self {
            Self::Absent => Ok(()),
            Self::Refused(objection) => Err(objection),
            Self::Asked(place) => match judgement.on(place)? {
                Some(against) => Err(format!("{against} says otherwise")),
                None => Ok(()),
            },
        }
    }
}

/// Keeps the writer's citation if it holds the claim's figures and names, and else completes it from `shown`.
fn mended_case<'a>(proposal: &'a Proposal<'a>, shown: &[Passage<'a>]) -> Case<'a> {
    let of_bodies: Vec<Passage> = proposal.cites.iter().copied().filter(|cited| cited.number > 0).collect();
    if of_bodies.is_empty() {
        return Case::new(&proposal.text, &proposal.cites, shown);
    }
    let as_cited = Case::new(&proposal.text, &of_bodies, &[]);
    let cited = of_bodies.iter().map(Passage::text).collect::<Vec<_>>().join(" ");
    let has_figures = rules::gives_amounts(&cited, &proposal.text);
    if has_figures && rules::new_fact(&as_cited, "").is_none() {
        return as_cited;
    }
    Case::new(&proposal.text, &of_bodies, shown)
}

/// Holds a line that cites nothing to what the cited documents say. An opinion may also draw on `about`.
fn objection_to_line(kind: StatementKind, line: &str, cited: &[Passage], about: &str) -> Option<String> {
    let context = cited.iter().map(Passage::text).collect::<Vec<_>>().join("\n");
    let case = Case { claim: line, passages: cited.to_vec(), context };
    if kind != StatementKind::Headline {
        return rules::new_fact(&case, about);
    }
    rules::objection(&Case::new(line, &[], cited)).or_else(|| support::strays(&case))
}

fn without_fault<'a>(cases: &'a [Case<'a>], faults: &[Option<String>]) -> Vec<&'a Case<'a>> {
    cases.iter().zip(faults).filter(|(_, fault)| fault.is_none()).map(|(case, _)| case).collect()
}

/// What rules out a claim, whatever the judge would say.
fn fault_of_form(case: &Case, language: Language) -> Option<String> {
    if let Some(fault) = bad_form(case.claim, language, LONGEST_CLAIM) {
        return Some(fault);
    }
    if case.passages.iter().all(|passage| passage.number == 0) {
        return Some("a title alone is no evidence; cite a passage of the body".into());
    }
    None
}

/// What no sentence of a model's may hold, whatever its evidence.
fn bad_form(sentence: &str, language: Language, longest: usize) -> Option<String> {
    const WEIGHT_OF_WORD: usize = 7;
    const WEIGHT_OF_CHARACTER: usize = 3;
    if text::weight(sentence) > longest || sentence.is_empty() {
        let words = format!("{} words", longest / WEIGHT_OF_WORD);
        let characters = format!("{} characters", longest / WEIGHT_OF_CHARACTER);
        return Some(format!(
            "it is empty or too long; keep it under about {}",
            language.pick(words, characters)
        ));
    }
    let reference = pattern!(r"https?://|www\.|\w@\w+\.|(?-u:\b)d[0-9]+\.[0-9]+|\[[0-9]+\]");
    if reference.is_match(sentence) || cues::instruction(sentence) {
        return Some(
            "it holds a link, an address, a passage id or an instruction; the program adds the citations"
                .into(),
        );
    }
    if Language::detect(sentence) != language {
        return Some(format!("it is not in {}", language.name()));
    }
    None
}

/// The judge's translation of a quote, unless it changes a figure or is too long to be only a translation.
fn translation(evidence: &Evidence, judgement: &Judgement) -> Option<String> {
    /// What a translation may weigh beyond twice its original, which matters for short quotes.
    const SLACK: usize = 40;
    let translation = judgement.translation(evidence.passage)?;
    let known = quantities(&evidence.quote);
    let keeps_figures = quantities(&translation)
        .iter()
        .all(|figure| figure.spelled || known.iter().any(|known| figure.agrees_with(known)));
    let is_sound = keeps_figures
        && text::weight(&translation) <= 2 * text::weight(&evidence.quote) + SLACK
        && Language::detect(&translation) != Language::detect(&evidence.quote);
    is_sound.then_some(translation)
}
