//! Joins an entry's claims into labelled paragraphs, in the order in which they were written.

use super::wording::{Speaker, label, later_label};
use crate::{
    model::draft::{Caveat, Claim, Role, Status},
    text::language::{Language, say},
};

/// Claims that follow each other under one label.
pub struct ClaimRun<'a> {
    pub label: Option<String>,
    pub claims: Vec<&'a Claim>,
    /// On whose word the paragraph rests, if it is only reported.
    speaker: Option<Speaker<'a>>,
}

/// An outlet is named once: its label covers the sentences after it, until another speaker or standing.
pub fn claim_runs(claims: &[Claim], language: Language) -> Vec<ClaimRun<'_>> {
    let mut runs: Vec<ClaimRun> = Vec::new();
    for (place, claim) in claims.iter().enumerate() {
        let previous = claims[..place].last();
        let turns_to_later =
            claim.role == Role::SinceThen && previous.is_none_or(|previous| previous.role != Role::SinceThen);
        let next = ClaimRun::start(claim, turns_to_later, runs.last(), language);
        match runs.last_mut() {
            Some(run) if run.takes(&next, &claims[place + 1..]) => run.claims.push(claim),
            _ => runs.push(next),
        }
    }
    runs
}

impl<'a> ClaimRun<'a> {
    /// The paragraph that the claim would open after `before`.
    fn start(claim: &'a Claim, turns_to_later: bool, before: Option<&Self>, language: Language) -> Self {
        let speaker = Speaker::for_claim(claim);
        let is_named = speaker.is_some() && before.is_some_and(|before| before.speaker == speaker);
        let own_label = label(claim, turns_to_later, language);
        let label = match claim.caveat {
            Some(Caveat::Hearsay) if is_named && label(claim, false, language).is_some() => {
                Some(later_label(say!(language, "labels.unconfirmed"), turns_to_later, language))
            }
            _ if is_named && turns_to_later => Some(say!(language, "labels.since_then")),
            _ => own_label,
        };
        // A sentence that only hedges itself names nobody, so the next one still needs its label.
        let names_speaker =
            |speaker: &Speaker| is_named || speaker.is_in(claim) || is_attributed(claim, language);
        Self { label, claims: vec![claim], speaker: speaker.filter(names_speaker) }
    }

    /// Whether the one claim of `next` belongs in this paragraph. `later` are the claims after it.
    fn takes(&self, next: &Self, later: &[Claim]) -> bool {
        let first = self.claims[0];
        let claim = next.claims[0];
        if claim.role != first.role || claim.by_owner != first.by_owner {
            return false;
        }
        if self.speaker.is_none() {
            return next.speaker.is_none() && next.label == self.label;
        }
        if claim.status == Status::Confirmed {
            // Between two sentences of its outlet it is told on that outlet's word, to spare a second label.
            let resumes = later.iter().find(|claim| claim.status != Status::Confirmed);
            return Speaker::behind(claim).is_some_and(|speaker| Some(speaker) == self.speaker)
                && resumes.is_some_and(|resumes| {
                    resumes.role == first.role && Speaker::for_claim(resumes) == self.speaker
                });
        }
        let needs_warning = claim.caveat == Some(Caveat::Hearsay) && next.label.is_some();
        next.speaker == self.speaker && (!needs_warning || first.caveat == Some(Caveat::Hearsay))
    }
}

fn is_attributed(claim: &Claim, language: Language) -> bool {
    label(claim, false, language).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::document::{Attribution, Document, Passage};

    fn claim(text: &str, publisher: &str, status: Status, caveat: Option<Caveat>) -> Claim {
        let document = Document {
            attribution: Attribution { publisher: publisher.into(), ..Attribution::default() },
            passages: Document::cut("", text),
            ..Document::default()
        };
        let evidence = vec![Passage { document: &document, number: 1 }.into()];
        Claim { text: text.into(), status, caveat, role: Role::Fact, evidence, by_owner: false }
    }

    fn reported(text: &str, publisher: &str) -> Claim {
        claim(text, publisher, Status::Reported, Some(Caveat::OneSource))
    }

    fn confirmed(text: &str) -> Claim {
        claim(text, "Ledger", Status::Confirmed, None)
    }

    fn told(claims: &[Claim]) -> String {
        let paragraph = |run: ClaimRun| {
            let texts = run.claims.iter().map(|claim| claim.text.clone());
            run.label.into_iter().chain(texts).collect::<Vec<_>>().join(" ")
        };
        claim_runs(claims, Language::En).into_iter().map(paragraph).collect::<Vec<_>>().join(" / ")
    }

    #[test]
    fn an_outlet_is_named_once_and_another_outlet_is_never_put_under_its_name() {
        let first = || reported("One.", "Ledger");
        let hearsay = |text| claim(text, "Ledger", Status::Reported, Some(Caveat::Hearsay));
        let later = Claim { role: Role::SinceThen, ..reported("Two.", "Ledger") };
        for (claims, expected) in [
            (
                vec![first(), confirmed("Two."), reported("Three.", "Ledger")],
                "Ledger reports: One. Two. Three.",
            ),
            (vec![first(), confirmed("Two.")], "Ledger reports: One. / Two."),
            (vec![first(), reported("Two.", "Post")], "Ledger reports: One. / Post reports: Two."),
            (
                vec![first(), hearsay("It is in talks.")],
                "Ledger reports: One. / Unconfirmed: It is in talks.",
            ),
            (vec![first(), hearsay("It is reportedly sold.")], "Ledger reports: One. It is reportedly sold."),
            (
                vec![hearsay("It is reportedly sold."), first()],
                "It is reportedly sold. / Ledger reports: One.",
            ),
            (vec![first(), later], "Ledger reports: One. / Since then: Two."),
        ] {
            assert_eq!(told(&claims), expected);
        }
    }

    #[test]
    fn sentences_keep_the_order_in_which_they_were_written() {
        let claims = [
            confirmed("One."),
            claim("Two.", "Post", Status::Superseded, None),
            Claim { role: Role::SinceThen, ..confirmed("Three.") },
            confirmed("Four."),
        ];
        assert_eq!(told(&claims), "One. / No longer holds: Two. / Since then: Three. / Four.");
    }
}
