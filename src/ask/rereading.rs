//! Has the relevance model read the best passages beside the question, which finds an answer in other words and
//! tells it from a sentence that is only on the same subject.

use anyhow::Result;

use super::scoring::Ranking;
use crate::{clients::local_models::Models, fitted::Fitted};

/// Weighs the signals of `scoring` and the model's verdicts together.
static REREAD_ANSWERS: Fitted = Fitted::named("reread_answers");

/// How many passages of one place are read. Each costs about a twentieth of a second.
const PASSAGES_READ: usize = 10;
/// The model's log-odds spread about this far, and so are brought to the size of the other signals.
const SPREAD: f32 = 4.0;

/// Scores the first passages of each ranking anew and sorts them again. The rest can then be no answer.
/// Without both models, nothing changes. All are read in one batch, as loading the model takes a while.
pub fn reread(rankings: &mut [Ranking], models: &Models) -> Result<()> {
    if !models.can_embed() {
        return Ok(());
    }
    let mut pairs = Vec::new();
    for ranking in rankings.iter() {
        let question = ranking.question.as_str();
        for passage in ranking.passages.iter().take(PASSAGES_READ) {
            pairs.extend([(question, passage.text.as_str()), (question, passage.under_title.as_str())]);
        }
    }
    let Some(verdicts) = models.relevance(&pairs)? else { return Ok(()) };
    let mut verdicts = verdicts.as_chunks().0.iter();
    for Ranking { passages, .. } in rankings {
        passages.iter_mut().for_each(|passage| passage.log_odds = f32::NEG_INFINITY);
        for (passage, &[alone, under_title]) in passages.iter_mut().take(PASSAGES_READ).zip(&mut verdicts) {
            passage
                .signals
                .extend([("relevance", under_title / SPREAD), ("relevance_alone", alone / SPREAD)]);
            passage.log_odds = REREAD_ANSWERS.log_odds(&passage.signals, true);
        }
        passages.sort_by(|a, b| b.log_odds.total_cmp(&a.log_odds));
    }
    Ok(())
}
