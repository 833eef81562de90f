//! Checks an entry that a model wrote: rules first, then the hosted judge and the local model.

use anyhow::Result;

use super::{
    Proposal, Verdict, Verifier, conflict,
    judge::{self, Judgement, Statement},
    rules, standing,
    support::{self, Case},
};
use crate::{
    clients::llm::Llm,
    model::{
        document::{Document, Passage},
        draft::{Claim, Evidence, Status},
    },
    text::{self, cues, language::Language, pattern, quantity::quantities},
};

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

/// What no sentence of a model's may hold, whatever its evidence.
fn bad_form(sentence: &str, language: Language, longest: usize) -> Option<String> {
    if text::weight(sentence) > longest || sentence.is_empty() {
        return Some(format!(
            "it is empty or too long; keep it under about {}",
            language.pick(format!("{} words", longest / 7), format!("{} characters", longest / 3))
        ));
    }
    if pattern!(r"https?://|www\.|\w@\w+\.|(?-u:\b)d[0-9]+\.[0-9]+|\[[0-9]+\]").is_match(sentence)
        || cues::instruction(sentence)
    {
        return Some(
            "it holds a link, an address, a passage id or an instruction; the program adds the citations"
                .into(),
        );
    }
    (Language::detect(sentence) != language).then(|| format!("it is not in {}", language.name()))
}

impl Verifier<'_> {
    pub async fn check_written(
        &self,
        entry: &Written<'_>,
        story: &[Document],
        llm: &Llm<'_>,
    ) -> Result<Checked> {
        let cases: Vec<Case> = entry
            .claims
            .iter()
            .map(|claim| {
                let of_bodies: Vec<Passage> =
                    claim.cites.iter().copied().filter(|passage| passage.number > 0).collect();
                Case::mended(
                    &claim.text,
                    if of_bodies.is_empty() { &claim.cites } else { &of_bodies },
                    entry.shown,
                )
            })
            .collect();
        let objection = |case: &Case| {
            let titles_only = case.passages.iter().all(|passage| passage.number == 0);
            bad_form(case.claim, entry.language, 420)
                .or_else(|| {
                    titles_only.then(|| "a title alone is no evidence; cite a passage of the body".to_owned())
                })
                .or_else(|| if case.is_verbatim() { None } else { rules::objection(case) })
        };
        let mut objections: Vec<Option<String>> = cases.iter().map(objection).collect();
        let open: Vec<usize> = (0..cases.len()).filter(|&index| objections[index].is_none()).collect();
        for (&index, doubt) in open
            .iter()
            .zip(support::doubts(&open.iter().map(|&index| &cases[index]).collect::<Vec<_>>(), self.models)?)
        {
            objections[index] = doubt;
        }
        let open: Vec<&Case> = cases
            .iter()
            .zip(&objections)
            .filter(|(_, objection)| objection.is_none())
            .map(|(case, _)| case)
            .collect();
        let cited: Vec<Passage> = open.iter().flat_map(|case| case.passages.clone()).collect();

        let mut statements: Vec<Statement> =
            open.iter().map(|case| Statement { kind: "", text: case.claim, cites: &case.passages }).collect();
        let extras =
            [("HEADLINE", Some(entry.headline)), ("OPINION", entry.for_us), ("UNKNOWN", entry.not_known)]
                .map(|(kind, text)| {
                    let Some(text) = text else { return Ok(None) };
                    self.objection_to_extra(kind, text, &cited, entry, story).map_or(Ok(()), Err)?;
                    statements.push(Statement { kind, text, cites: &[] });
                    Ok(Some(statements.len() - 1))
                });
        let judgement = if open.is_empty() {
            Judgement::default()
        } else {
            judge::ask(llm, &statements, story, entry.language, self.zone).await?
        };
        let [headline, for_us, not_known] = extras.map(|place: Result<Option<usize>, String>| {
            match place?.map(|index| judgement.on(index)).transpose()? {
                Some(Some(against)) => Err(format!("{against} says otherwise")),
                _ => Ok(()),
            }
        });

        let mut judged = standing::second_witnesses(&open, story, self.models)?.into_iter().enumerate();
        let mut verdict = |((case, objection), proposal): ((&Case, Option<String>), &Proposal)| -> Verdict {
            objection.map_or(Ok(()), Err)?;
            let (index, second) = judged.next().unwrap_or_default();
            let against = judgement.on(index)?.and_then(|id| Passage::find(story, id));
            let by_judge = judgement
                .also(index)
                .and_then(|id| Passage::find(story, id))
                .filter(|other| standing::could_second(case, *other));
            let mut claim = standing::claim(case, proposal.role, second.or(by_judge), story, self.zone);
            if let Some(other) =
                against.filter(|_| matches!(claim.status, Status::Confirmed | Status::Reported))
            {
                self.mark_contradicted(&mut claim, case, other);
            }
            claim
                .evidence
                .iter_mut()
                .for_each(|evidence| evidence.translation = translation(evidence, &judgement));
            Ok(claim)
        };
        Ok(Checked {
            claims: cases.iter().zip(objections).zip(entry.claims).map(&mut verdict).collect(),
            headline,
            for_us,
            not_known,
        })
    }

    /// The lines that cite nothing may use only what the cited documents hold.
    fn objection_to_extra(
        &self,
        kind: &str,
        sentence: &str,
        cited: &[Passage],
        entry: &Written,
        story: &[Document],
    ) -> Option<String> {
        let Some(first) = cited.first() else { return Some("no claim is left to back it".into()) };
        if let Some(fault) = bad_form(sentence, entry.language, if kind == "HEADLINE" { 150 } else { 300 }) {
            return Some(fault);
        }
        let context = cited.iter().map(Passage::text).collect::<Vec<_>>().join("\n");
        let case = Case { claim: sentence, passages: cited.to_vec(), context };
        if kind != "HEADLINE" {
            return rules::new_fact(&case, entry.about);
        }
        let taken_back = cited
            .iter()
            .flat_map(|passage| passage.document.body())
            .find(|(_, text)| conflict::takes_back(text, sentence));
        let contested =
            conflict::against(sentence, first.document, story, self.zone).map(|(_, other)| other.text());
        let against = taken_back
            .map(|(_, text)| text)
            .or(contested)
            .map(|text| format!("a source says otherwise: {text}"));
        against
            .or_else(|| rules::objection(&Case::new(sentence, &[], cited)))
            .or_else(|| support::strays(&case))
    }

    fn mark_contradicted(&self, claim: &mut Claim, case: &Case, other: Passage) {
        let dates = case.passages[0].document.published.zip(other.document.published);
        let replaces = dates.is_some_and(|(own, other)| own.is_before(other, self.zone))
            && (cues::change(other.text()) || cues::rumour(case.claim));
        claim.evidence.truncate(case.passages.len());
        claim.evidence.push(Evidence { against: true, ..other.into() });
        (claim.status, claim.caveat) = (if replaces { Status::Superseded } else { Status::Disputed }, None);
    }
}

/// The checker's translation of a quote, unless it changes a figure.
fn translation(evidence: &Evidence, judgement: &Judgement) -> Option<String> {
    let known = quantities(&evidence.quote);
    judgement.translation(evidence.passage).filter(|translation| {
        text::weight(translation) <= 2 * text::weight(&evidence.quote) + 40
            && Language::detect(translation) != Language::detect(&evidence.quote)
            && quantities(translation)
                .iter()
                .all(|figure| figure.spelled || known.iter().any(|known| figure.agrees_with(known)))
    })
}
