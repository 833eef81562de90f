//! Tables of claims and what the verifier says of them, with no model.

use chrono::{TimeZone, Utc};
use chrono_tz::Tz;

use super::{Case, Proposal, Verifier, evidence, rules};
use crate::{
    clients::local_models::Models,
    model::{
        document::{Attribution, Document, Passage},
        draft::{Caveat, Role, Status},
        ids::DocumentId,
    },
    text::published::Published,
};

/// A report by `publisher` on this day of March. The day is also its id.
fn report(day: u32, publisher: &str, title: &str, body: &str) -> Document {
    Document {
        id: DocumentId(day.into()),
        published: Some(Published::At(Utc.with_ymd_and_hms(2026, 3, day, 9, 0, 0).unwrap())),
        attribution: Attribution {
            publisher: publisher.into(),
            witness: publisher.into(),
            ..Attribution::default()
        },
        passages: Document::cut(title, body),
        ..Document::default()
    }
}

fn primary(mut document: Document) -> Document {
    document.attribution.primary = true;
    document
}

fn objection(source: &str, claim: &str) -> Option<String> {
    rules::objection(&Case::in_document(claim, &report(2, "ledger", "", source)))
}

/// What becomes of the first sentence of the story's first report.
fn standing(story: &[Document]) -> (Status, Option<Caveat>) {
    let verifier = Verifier { models: &Models::default(), zone: Tz::UTC };
    let proposal = Proposal::quoting(Passage { document: &story[0], number: 1 }, Role::Fact);
    let claim = verifier.check(&[proposal], story).unwrap().remove(0).unwrap();
    (claim.status, claim.caveat)
}

#[test]
fn a_rule_names_what_a_claim_adds_or_drops() {
    for (source, claim, expected) in [
        ("Heron cut 140 jobs.", "Heron cut 1,400 jobs.", "do not give \"1,400\""),
        ("青鹭融资 1.2 亿元。", "青鹭融资 1.2 亿美元。", "do not give"),
        ("Heron opened a plant.", "Heron opened a plant with Plovertech.", "does not name \"plovertech\""),
        ("Heron opened a plant.", "Heron opened \"a plant for the ages\".", "quotation marks"),
        ("Heron opened a tidal plant.", "Heron opened the largest tidal plant.", "superlative"),
        ("Heron is reportedly buying Bolt.", "Heron is buying Bolt.", "hearsay"),
        ("The fine is up to 4% of sales.", "The fine is 4% of sales.", "upper bound"),
        ("Tern edits text. Offline export is planned.", "Tern has offline export.", "as a plan"),
    ] {
        let objection = objection(source, claim).unwrap_or_default();
        assert!(objection.contains(expected), "{claim}: {objection}");
    }
}

#[test]
fn no_rule_objects_to_an_honest_rewording() {
    for (source, claim) in [
        ("Heron cut 6,120 jobs.", "Heron cut about 6,000 jobs."),
        ("Heron raised $1.2 billion.", "Heron 融资 12 亿美元。"),
        ("Heron is reportedly buying Bolt.", "Heron is said to be buying Bolt."),
        ("The fine is up to 4% of sales.", "The fine is at most 4% of sales."),
        ("Offline export is planned.", "Offline export will come."),
    ] {
        assert_eq!(objection(source, claim), None, "{claim}");
    }
}

#[test]
fn a_claim_is_given_the_passages_that_hold_its_words_and_figures() {
    let source = "Heron opened a tidal plant. The mayor spoke. Building it cost 40 million euros.";
    let document = report(2, "ledger", "News", source);
    let pool: Vec<Passage> = evidence::passages(&document).collect();
    for (claim, expected) in [
        ("Heron opened a tidal plant.", vec![1]),
        ("Heron opened a tidal plant for €40 million.", vec![1, 3]),
        ("The mayor spoke.", vec![2]),
    ] {
        let mut found: Vec<usize> = evidence::completed(claim, &[], &pool).iter().map(|p| p.number).collect();
        found.sort();
        assert_eq!(found, expected, "{claim}");
    }
}

#[test]
fn a_claim_stands_by_who_says_it_and_who_says_otherwise() {
    let opened = "Heron has opened a tidal power station off the northern coast.";
    let reworded = "Off the northern coast, a tidal power station was opened by Heron.";
    let title = "Heron opens a station";
    let first = || report(2, "ledger", title, opened);
    let jobs = |day, publisher, count: &str| {
        report(day, publisher, title, &format!("Heron employs {count} workers at its tidal power station."))
    };
    for (why, story, expected) in [
        ("one outlet", vec![first()], (Status::Reported, Some(Caveat::OneSource))),
        ("two outlets", vec![first(), report(3, "post", title, reworded)], (Status::Confirmed, None)),
        (
            "one outlet twice",
            vec![first(), report(3, "ledger", title, reworded)],
            (Status::Reported, Some(Caveat::OneSource)),
        ),
        ("its own act", vec![primary(report(2, "Heron", title, opened))], (Status::Confirmed, None)),
        (
            "its own praise",
            vec![primary(report(2, "Heron", title, "Heron has built the best tidal station in the world."))],
            (Status::Reported, Some(Caveat::PartySays)),
        ),
        (
            "hearsay",
            vec![report(2, "ledger", title, "Heron is reportedly selling its tidal power station.")],
            (Status::Reported, Some(Caveat::Hearsay)),
        ),
        ("rival figures", vec![jobs(2, "ledger", "300"), jobs(3, "post", "500")], (Status::Disputed, None)),
        (
            "a correction",
            vec![
                jobs(2, "ledger", "300"),
                report(
                    3,
                    "ledger",
                    title,
                    "Correction: Heron employs 500 workers at its tidal power station.",
                ),
            ],
            (Status::Superseded, None),
        ),
    ] {
        assert_eq!(standing(&story), expected, "{why}");
    }
}
