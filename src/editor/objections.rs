//! What can be wrong with a claim that its passages support: it repeats, or it hides a conflict.

use super::submission::ClaimKind;
use crate::{
    model::draft::{Claim, Status},
    text::terms::{coverage, term_set},
};

/// A claim repeats another that holds this share of its terms.
const REPEATED_SHARE: f32 = 0.9;

/// The claims among which one is to stand.
#[derive(Default)]
pub struct OtherClaims<'a> {
    /// All of its submission that the verifier let through.
    pub supported: &'a [&'a Claim],
    /// Those of its submission that were kept before it.
    pub earlier: &'a [Claim],
    /// Those of the briefing's other entries.
    pub elsewhere: &'a [&'a Claim],
}

/// Why the claim may not stand as it was submitted, in words for the model.
pub fn objection(claim: &Claim, kind: ClaimKind, others: &OtherClaims) -> Option<String> {
    if is_repeat(claim, others) {
        return Some("it repeats what the briefing already says".into());
    }
    let against = claim.evidence.iter().find(|evidence| evidence.against)?;
    let id = against.passage;
    let quote = &against.quote;
    let admits_conflict = matches!(kind, ClaimKind::Disputed | ClaimKind::Superseded);
    if claim.status == Status::Superseded {
        let tells_replacement = |other: &&Claim| {
            other.stands() && other.evidence.iter().any(|evidence| evidence.passage.document == id.document)
        };
        if admits_conflict && others.supported.iter().any(tells_replacement) {
            return None;
        }
        return Some(format!(
            "{id} replaces it: \"{quote}\" Tell that instead; \
             this may stay beside it with kind \"superseded\""
        ));
    }
    if admits_conflict {
        return None;
    }
    Some(format!("{id} contradicts it: \"{quote}\" Drop it, or give it kind \"disputed\""))
}

/// Whether another claim says the same, or another entry rests on the same passage.
fn is_repeat(claim: &Claim, others: &OtherClaims) -> bool {
    let terms = term_set(&claim.text);
    let says_the_same = |other: &Claim| {
        coverage(&terms, &term_set(&other.text)) >= REPEATED_SHARE && other.status == claim.status
    };
    let cites_the_same = |other: &Claim| other.evidence[0].passage == claim.evidence[0].passage;
    others.earlier.iter().any(says_the_same)
        || others.elsewhere.iter().any(|other| says_the_same(other) || cites_the_same(other))
}

#[cfg(test)]
mod tests {
    use std::slice;

    use super::*;
    use crate::{editor::fixture, model::draft::Evidence};

    #[track_caller]
    fn check(claim: &Claim, kind: ClaimKind, others: &OtherClaims, expected_start: Option<&str>) {
        match (objection(claim, kind, others), expected_start) {
            (None, None) => {}
            (Some(found), Some(start)) if found.starts_with(start) => {}
            (found, expected) => panic!("found {found:?}, expected {expected:?}"),
        }
    }

    /// A claim from d101.1 with this status, and the standing claim from d102.1 that is against it.
    fn conflict(status: Status) -> (Claim, Claim) {
        let old = fixture::report(1, "Launch", "The launch is on 20 June.");
        let new = fixture::report(2, "Delay", "Engineers moved everything to 27 July.");
        let rival = fixture::claim(&new, 1);
        let mut claim = Claim { status, ..fixture::claim(&old, 1) };
        claim.evidence.push(Evidence { against: true, ..rival.evidence[0].clone() });
        (claim, rival)
    }

    #[test]
    fn a_briefing_says_nothing_twice() {
        let [story, ..] = fixture::shortlist();
        let claim = fixture::claim(&story.documents[0], 1);
        let unrelated = fixture::claim(&story.documents[0], 2);
        let same_words = Claim { text: claim.text.clone(), ..unrelated.clone() };
        let same_passage = Claim { text: unrelated.text.clone(), ..claim.clone() };
        let repeats = Some("it repeats");
        for (other, in_same_entry, in_other_entry) in
            [(&unrelated, None, None), (&same_words, repeats, repeats), (&same_passage, None, repeats)]
        {
            let earlier = OtherClaims { earlier: slice::from_ref(other), ..OtherClaims::default() };
            check(&claim, ClaimKind::Fact, &earlier, in_same_entry);
            let elsewhere = OtherClaims { elsewhere: &[other], ..OtherClaims::default() };
            check(&claim, ClaimKind::Fact, &elsewhere, in_other_entry);
        }
    }

    #[test]
    fn a_contradicted_claim_must_be_submitted_as_such() {
        let (claim, _) = conflict(Status::Disputed);
        for (kind, expected) in [
            (ClaimKind::Fact, Some("d102.1 contradicts it")),
            (ClaimKind::SinceThen, Some("d102.1 contradicts it")),
            (ClaimKind::Disputed, None),
            (ClaimKind::Superseded, None),
        ] {
            check(&claim, kind, &OtherClaims::default(), expected);
        }
    }

    #[test]
    fn a_replaced_claim_may_stay_only_beside_what_replaces_it() {
        let (claim, replacement) = conflict(Status::Superseded);
        let disputed_replacement = Claim { status: Status::Disputed, ..replacement.clone() };
        let unrelated = fixture::claim(&fixture::shortlist()[2].documents[0], 1);
        let replaced = Some("d102.1 replaces it");
        for (kind, beside, expected) in [
            (ClaimKind::Superseded, &replacement, None),
            (ClaimKind::Disputed, &replacement, None),
            (ClaimKind::Fact, &replacement, replaced),
            (ClaimKind::Superseded, &unrelated, replaced),
            (ClaimKind::Superseded, &disputed_replacement, replaced),
        ] {
            let others = OtherClaims { supported: &[&claim, beside], ..OtherClaims::default() };
            check(&claim, kind, &others, expected);
        }
    }
}
