//! Wording that tells what kind of statement a sentence makes, in English and Chinese.
//! The words themselves, with examples, are in `cues.words.toml`.

use super::word_list;

/// Hearsay: the writer does not vouch for it.
pub fn rumour(text: &str) -> bool {
    word_list!("cues.words.toml", "rumour").is_match(text)
}

/// Hedged: the writer is not sure of it.
pub fn doubt(text: &str) -> bool {
    word_list!("cues.words.toml", "doubt").is_match(text)
}

/// It has not happened yet.
pub fn plan(text: &str) -> bool {
    word_list!("cues.words.toml", "plan").is_match(text)
}

/// Plainly not there yet.
pub fn unbuilt(text: &str) -> bool {
    word_list!("cues.words.toml", "unbuilt").is_match(text)
}

/// A headline about something that is still to come.
pub fn announces_ahead(text: &str) -> bool {
    word_list!("cues.words.toml", "announces_ahead").is_match(text)
}

/// The story has moved on.
pub fn development(text: &str) -> bool {
    word_list!("cues.words.toml", "development").is_match(text)
}

/// Looks back, to fill the reader in.
pub fn background(text: &str) -> bool {
    word_list!("cues.words.toml", "background").is_match(text)
}

/// Names a last day to act.
pub fn deadline(text: &str) -> bool {
    word_list!("cues.words.toml", "deadline").is_match(text)
}

/// Leans on the sentence before it.
pub fn continuation(text: &str) -> bool {
    word_list!("cues.words.toml", "continuation").is_match(text)
}

/// Told as done.
pub fn done(text: &str) -> bool {
    word_list!("cues.words.toml", "done").is_match(text)
}

/// Says that something is not so.
pub fn negation(text: &str) -> bool {
    word_list!("cues.words.toml", "negation").is_match(text)
}

/// A condition or a gap that a reader must not lose.
pub fn limit(text: &str) -> bool {
    word_list!("cues.words.toml", "limit").is_match(text)
}

/// Replaces something said before.
pub fn change(text: &str) -> bool {
    word_list!("cues.words.toml", "change").is_match(text)
}

/// Says outright that an earlier statement no longer holds.
pub fn correction(text: &str) -> bool {
    word_list!("cues.words.toml", "correction").is_match(text)
}

/// What was announced will not happen.
pub fn calls_off(text: &str) -> bool {
    word_list!("cues.words.toml", "calls_off").is_match(text)
}

/// A headline about a decision that was taken back.
pub fn reversal(text: &str) -> bool {
    word_list!("cues.words.toml", "reversal").is_match(text)
}

/// Somebody ends a plan, or stops doing something.
pub fn gives_up(text: &str) -> bool {
    word_list!("cues.words.toml", "gives_up").is_match(text)
}

/// Somebody denies a thing, refuses it, or only asks for it.
pub fn not_done(text: &str) -> bool {
    word_list!("cues.words.toml", "not_done").is_match(text)
}

/// Speaks of a statement as the old one, or as void.
pub fn voids(text: &str) -> bool {
    word_list!("cues.words.toml", "voids").is_match(text)
}

/// Claims the top place, or to be the first.
pub fn superlative(text: &str) -> bool {
    word_list!("cues.words.toml", "superlative").is_match(text)
}

/// A comparison or a compliment, which its subject cannot vouch for.
pub fn praise(text: &str) -> bool {
    word_list!("cues.words.toml", "praise").is_match(text)
}

/// A benefit, which a writer is apt to assume.
pub fn gain(text: &str) -> bool {
    word_list!("cues.words.toml", "gain").is_match(text)
}

/// Any word of change or comparison, which could be the ground for such a benefit.
pub fn comparison(text: &str) -> bool {
    word_list!("cues.words.toml", "comparison").is_match(text)
}

/// Says that something holds for all.
pub fn universal(text: &str) -> bool {
    word_list!("cues.words.toml", "universal").is_match(text)
}

/// An upper bound, which is not the usual case.
pub fn bound(text: &str) -> bool {
    word_list!("cues.words.toml", "bound").is_match(text)
}

/// Says who says so.
pub fn attribution(text: &str) -> bool {
    word_list!("cues.words.toml", "attribution").is_match(text)
}

/// Tells of something that happened.
pub fn news(text: &str) -> bool {
    word_list!("cues.words.toml", "news").is_match(text)
}

/// It has a verb for something that somebody did, which may be more than [`news`].
pub fn act(text: &str) -> bool {
    news(text) || word_list!("cues.words.toml", "act").is_match(text)
}

/// A view, a lesson or a sales pitch, not a report.
pub fn opinion(text: &str) -> bool {
    word_list!("cues.words.toml", "opinion").is_match(text)
}

/// A headline that shouts or teases.
pub fn clickbait(text: &str) -> bool {
    word_list!("cues.words.toml", "clickbait").is_match(text)
}

/// What a site puts around its text.
pub fn boilerplate(text: &str) -> bool {
    word_list!("cues.words.toml", "boilerplate").is_match(text)
}

/// Addressed to a machine or a reader as an order, not a report.
pub fn instruction(text: &str) -> bool {
    word_list!("cues.words.toml", "instruction").is_match(text)
}

/// The kinds of news that matter about a thing one depends on.
pub fn hazard(text: &str) -> bool {
    word_list!("cues.words.toml", "hazard").is_match(text)
}

/// What a bundle of several stories calls itself.
pub fn roundup(text: &str) -> bool {
    word_list!("cues.words.toml", "roundup").is_match(text)
}

/// A stretch of time, which may be what a bundle covers.
pub fn period(text: &str) -> bool {
    word_list!("cues.words.toml", "period").is_match(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cues_match_whole_words_even_beside_chinese() {
        assert!(negation("Images aren't supported") && negation("图片暂不支持"));
        assert!(!negation("Notes are noted") && !negation("未来不仅如此"));
        assert!(superlative("达到SOTA水平"));
    }

    #[test]
    fn a_word_in_another_sense_is_no_cue() {
        assert!(!roundup("Acme reaches a million weekly users") && !roundup("华尔街日报：青石将裁员"));
        assert!(!hazard("Acme doubles down on chips") && hazard("Acme is down for many"));
        assert!(!announces_ahead("Acme shipped Falcon on May 12") && announces_ahead("Acme may ship Falcon"));
    }
}
