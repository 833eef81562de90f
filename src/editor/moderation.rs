//! Finds the text that the provider's moderation refuses, and sets its story aside.

use anyhow::Result;

use super::state::EditState;
use crate::{
    clients::llm::{Fault, Prompt, Purpose},
    model::trace::Step,
};

/// With this many stories set aside, a shortlist that is still refused is given up.
const MOST_SET_ASIDE: usize = 3;

impl EditState<'_> {
    /// Takes one story out of a shortlist that moderation refused. Fails with `refusal` if that cannot help.
    pub async fn set_aside_refused_story(&mut self, refusal: anyhow::Error) -> Result<()> {
        let blurbs = self.blurbs();
        if self.set_aside.len() >= MOST_SET_ASIDE || blurbs.len() < 2 {
            return Err(refusal);
        }
        let texts: Vec<&str> = blurbs.iter().map(|blurb| blurb.text.as_str()).collect();
        if let Some(index) = self.find_refused_text(&texts).await? {
            self.put_aside(blurbs[index].place)?;
        }
        Ok(())
    }

    /// Finds, by halving, one of `texts` that moderation refuses, given that it refuses them all together.
    /// A second one shows when the rest is refused again.
    pub async fn find_refused_text(&self, texts: &[&str]) -> Result<Option<usize>> {
        let mut suspects = 0..texts.len();
        while suspects.len() > 1 {
            let middle = (suspects.start + suspects.end) / 2;
            let first_half = texts[suspects.start..middle].join("\n");
            let probe = Prompt::new("Answer with the word OK.".into(), first_half);
            match self.llm.ask(&probe, Purpose::Probing).await {
                Ok(_) => suspects.start = middle,
                Err(error) if Fault::is_moderation(&error) => suspects.end = middle,
                Err(error) => return Err(error),
            }
        }
        Ok(suspects.next())
    }

    pub fn put_aside(&mut self, place: usize) -> Result<()> {
        self.access.trace(&Step::Note {
            text: format!("s{} is set aside: the provider's moderation refuses it", place + 1),
        })?;
        if let Some(story) = self.stories[place].take() {
            self.set_aside.push(story);
        }
        Ok(())
    }
}
