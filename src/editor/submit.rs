//! Takes an entry from a model. The window, the count and one entry per story are enforced here again.

use anyhow::{Result, bail};

use super::{
    checks::CheckedEntry,
    state::{Accepted, EditState},
    submission::Submission,
};
use crate::{
    clients::llm::Fault,
    model::{draft::Aside, time::Timing},
    text,
};

/// The first try and two repairs.
pub const MOST_SUBMISSIONS: usize = 3;
/// Bounds the length of an entry, and the cost of checking it.
const MOST_CLAIMS: usize = 6;
/// How many characters of a refused headline, and of any other refused text, the owner's notes show.
const NOTED_HEADLINE_LENGTH: usize = 160;
const NOTED_TEXT_LENGTH: usize = 300;

/// What the model is told about its entry.
pub struct Receipt {
    pub text: String,
    pub accepted: bool,
    pub can_repair: bool,
    /// A claim was refused for citing a passage that the model has not been shown.
    pub cites_unread: bool,
}

impl EditState<'_> {
    /// Checks the entry and keeps what passes. A plain error means that it was not even checked.
    pub async fn submit(&mut self, submission: &Submission) -> Result<Receipt> {
        let place = match self.admit(submission) {
            Ok(place) => place,
            Err(reason) => {
                let title = text::shortened(&text::one_line(&submission.headline), NOTED_HEADLINE_LENGTH);
                let link = String::new();
                self.removed.push(Aside {
                    story: None,
                    title,
                    link,
                    reason: reason.to_string(),
                    in_words: None,
                });
                return Err(reason);
            }
        };
        *self.submissions.entry(place).or_default() += 1;
        let checked = self.check(submission, place).await?;

        let link = self.story(place)?.links.first().cloned().unwrap_or_default();
        for refusal in &checked.refusals {
            self.removed.push(Aside {
                story: None,
                title: text::shortened(&refusal.text, NOTED_TEXT_LENGTH),
                link: link.clone(),
                reason: refusal.reason.clone(),
                in_words: None,
            });
        }
        let can_repair = !checked.refusals.is_empty() && self.has_tries_left(place);
        let earlier = self.accepted.iter().position(|accepted| accepted.place == place);
        let receipt = Receipt {
            text: receipt_text(&checked, earlier.is_some(), can_repair),
            accepted: checked.entry.is_some(),
            can_repair,
            cites_unread: checked.cites_unread,
        };
        match (checked.entry, earlier) {
            (Some(entry), Some(index)) => self.accepted[index] = Accepted { place, entry, can_repair },
            (Some(entry), None) => self.accepted.push(Accepted { place, entry, can_repair }),
            (None, Some(index)) => self.accepted[index].can_repair = can_repair,
            (None, None) => {}
        }
        Ok(receipt)
    }

    /// As [`Self::submit`], for an editor that goes on after moderation has refused the check.
    pub async fn submit_or_set_aside(&mut self, submission: &Submission) -> Result<Receipt> {
        match self.submit(submission).await {
            Err(refusal) if Fault::is_moderation(&refusal) => {
                self.put_aside(self.place(&submission.story)?)?;
                bail!("the provider's moderation refuses this story, so it is set aside")
            }
            other => other,
        }
    }

    /// The place of the submission's story, or why the submission is not worth checking.
    fn admit(&self, submission: &Submission) -> Result<usize> {
        let place = self.place(&submission.story)?;
        let earlier = self.accepted.iter().find(|accepted| accepted.place == place);
        if earlier.is_some_and(|earlier| !earlier.can_repair) {
            bail!("this story already has its entry; one story takes one place");
        }
        if earlier.is_none() && self.is_full() {
            bail!("all {} places are taken", self.assignment.max_entries);
        }
        if !self.has_tries_left(place) {
            bail!("no repairs are left for this story");
        }
        let timing = self.assignment.window.timing(self.story(place)?.published);
        if matches!(timing, Timing::Old | Timing::Future) {
            bail!("this story is outside the window");
        }
        if !(1..=MOST_CLAIMS).contains(&submission.claims.len()) {
            bail!("an entry needs 1 to {MOST_CLAIMS} claims");
        }
        Ok(place)
    }

    fn has_tries_left(&self, place: usize) -> bool {
        self.submissions.get(&place).is_none_or(|&tries| tries < MOST_SUBMISSIONS)
    }
}

fn receipt_text(checked: &CheckedEntry, has_earlier_version: bool, can_repair: bool) -> String {
    let mut text = match &checked.entry {
        Some(entry) if checked.refusals.is_empty() => {
            format!("Accepted, with {} claims.", entry.claims.len())
        }
        Some(entry) => format!("Accepted with {} claims, without what is refused below.", entry.claims.len()),
        None if has_earlier_version => "Refused. The earlier version stands.".to_owned(),
        None => "Refused.".to_owned(),
    };
    for refusal in &checked.refusals {
        text += &format!("\n- {} refused: {}", refusal.part, refusal.reason);
    }
    if can_repair {
        text += "\nYou may submit the whole entry again, repaired.";
    } else if !checked.refusals.is_empty() {
        text += "\nNo repairs are left for this story.";
    }
    text
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::{
        editor::fixture::{self, Fixture},
        model::draft::Entry,
    };

    fn submission(story: &str, claims: usize, passage: &str) -> Submission {
        let claim = json!({"text": "Kestrel Labs released a compiler.", "passages": [passage]});
        serde_json::from_value(json!({"story": story, "claims": vec![claim; claims]})).unwrap()
    }

    /// What has happened before a submission, or is so of story s1.
    #[derive(Debug)]
    enum Given {
        Entry { place: usize, can_repair: bool },
        Tries(usize),
        Published(&'static str),
        Undated,
        SetAside,
    }

    async fn check_admission(given: &[Given], story: &str, claims: usize, expected: Result<usize, &str>) {
        let work = async |state: &mut EditState<'_>| {
            for fact in given {
                match *fact {
                    Given::Entry { place, can_repair } => {
                        state.accepted.push(Accepted { place, entry: Entry::default(), can_repair });
                    }
                    Given::Tries(tries) => *state.submissions.entry(0).or_default() = tries,
                    Given::Published(date) => {
                        state.stories[0].as_mut().unwrap().published = Some(date.parse().unwrap());
                    }
                    Given::Undated => state.stories[0].as_mut().unwrap().published = None,
                    Given::SetAside => state.put_aside(0).unwrap(),
                }
            }
            state.admit(&submission(story, claims, "d101.1")).map_err(|reason| reason.to_string())
        };
        let admitted = Fixture::new().with_state(&fixture::shortlist(), work).await;
        assert_eq!(admitted, expected.map_err(str::to_owned), "{story}, given {given:?}");
    }

    #[tokio::test]
    async fn an_entry_needs_a_story_on_the_shortlist_and_one_to_six_claims() {
        for (story, claims, expected) in [
            ("s1", 1, Ok(0)),
            (" S3 ", 6, Ok(2)),
            ("s0", 1, Err("there is no story \"s0\" on the shortlist")),
            ("s4", 1, Err("there is no story \"s4\" on the shortlist")),
            ("s1", 0, Err("an entry needs 1 to 6 claims")),
            ("s1", 7, Err("an entry needs 1 to 6 claims")),
        ] {
            check_admission(&[], story, claims, expected).await;
        }
    }

    #[tokio::test]
    async fn a_story_takes_one_free_place_and_may_be_repaired_twice() {
        let settled = |place| Given::Entry { place, can_repair: false };
        let repairable = |place| Given::Entry { place, can_repair: true };
        for (given, expected) in [
            (vec![settled(1)], Ok(0)),
            (vec![settled(0)], Err("this story already has its entry; one story takes one place")),
            (vec![settled(1), settled(2)], Err("all 2 places are taken")),
            (vec![repairable(0), settled(1)], Ok(0)),
            (vec![Given::Tries(2)], Ok(0)),
            (vec![Given::Tries(3)], Err("no repairs are left for this story")),
            (vec![Given::SetAside], Err("there is no story \"s1\" on the shortlist")),
        ] {
            check_admission(&given, "s1", 1, expected).await;
        }
    }

    #[tokio::test]
    async fn a_story_from_outside_the_window_gets_no_entry() {
        for (given, expected) in [
            (Given::Published("2026-06-08"), Ok(0)),
            (Given::Published("2026-06-07"), Err("this story is outside the window")),
            (Given::Published("2026-06-16"), Err("this story is outside the window")),
            (Given::Undated, Ok(0)),
        ] {
            check_admission(&[given], "s1", 1, expected).await;
        }
    }

    #[tokio::test]
    async fn a_receipt_says_what_was_refused_and_whether_reading_or_repairing_can_help() {
        let unread = "Refused.\n- claim 1 refused: you were not shown d101.1; read it first";
        let malformed = "Refused.\n- claim 1 refused: \"read it first\" is not a passage id such as d12.3";
        let again = "You may submit the whole entry again, repaired.";
        let work = async |state: &mut EditState<'_>| {
            for (passage, refusal, advice, cites_unread) in [
                ("d101.1", unread, again, true),
                ("read it first", malformed, again, false),
                ("d101.1", unread, "No repairs are left for this story.", true),
            ] {
                let receipt = state.submit(&submission("s1", 1, passage)).await.unwrap();
                assert_eq!(receipt.text, format!("{refusal}\n{advice}"));
                assert_eq!(receipt.cites_unread, cites_unread, "{passage}");
                assert_eq!(receipt.can_repair, advice == again);
                assert!(!receipt.accepted);
            }
            assert_eq!(state.removed.len(), 3);
            assert_eq!(state.llm.used().requests, 0);
        };
        Fixture::new().with_state(&fixture::shortlist(), work).await;
    }
}
