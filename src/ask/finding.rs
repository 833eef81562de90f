//! Decides where the answer is: which place has one, and which of its passages make it up.

use anyhow::Result;

use super::{
    later,
    places::{Place, Places},
    question::Asked,
    rereading::reread,
    scoring::{Ranking, Scored, rank},
    words::share_held,
};
use crate::{
    collect::calendar,
    model::item::Item,
    select::embedder::Embedder,
    text::{cues, terms::stemmed},
};

/// A passage with lower log-odds is no answer. `bench/fit_ask.py` sets the weight of `base` so that this is 0.
const FLOOR: f32 = 0.0;
/// A hosted model reads the documents and can say itself that they hold no answer, so it is given weaker ones.
const FLOOR_FOR_A_MODEL: f32 = FLOOR - 3.0;
/// The lead that a report needs over a sent issue, or a question alone over the same in its conversation.
const CLEARLY_BETTER: f32 = 2.0;
/// A passage that scores this little below the best may be the answer too.
const NEARLY_AS_GOOD: f32 = 1.0;
/// Bounds those passages.
const MOST_RUNNERS_UP: usize = 2;
/// Bounds the documents of each place that a hosted model is given, and the later notices that are added.
const MOST_DOCUMENTS: usize = 6;
const MOST_AMENDMENTS: usize = 2;
/// A question with fewer words of its own leans on the one before.
const FEWEST_WORDS_ALONE: usize = 2;

#[derive(Default)]
pub struct Found {
    /// The documents to read, best first.
    pub items: Vec<Item>,
    /// The passages that answer, best first. Empty if none reaches the floor.
    pub quotes: Vec<Quote>,
    /// The titles of the calendar's events that fit equally well, if several do.
    pub rival_events: Vec<String>,
    /// Whether the answer comes from the owner's documents or memories.
    pub is_own: bool,
    /// With no answer: the title of the owner's document that came closest.
    pub closest: Option<String>,
    /// Of the best passage, if it reaches the floor.
    log_odds: Option<f32>,
}

pub struct Quote {
    /// Which of [`Found::items`] holds it.
    pub item: usize,
    pub number: usize,
    pub part: Part,
}

/// What a passage is to the answer.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Answer,
    /// It fits nearly as well, and is shown in case the best is not what was meant.
    RunnerUp,
    /// A later notice has changed it.
    Replaced,
}

pub struct Finder<'a> {
    pub places: &'a Places<'a>,
    pub embedder: &'a Embedder<'a>,
    pub is_for_a_model: bool,
}

impl Finder<'_> {
    /// `earlier` has the conversation's questions, oldest first. They count unless `question` can stand alone.
    pub fn find(&self, question: &str, earlier: &[&str]) -> Result<Found> {
        let alone = Asked::new(question);
        if earlier.is_empty() {
            return self.find_answer(&alone);
        }
        let follow_up = earlier.iter().rev().fold(Asked::new(question), |asked, before| asked.after(before));
        let in_context = self.find_answer(&follow_up)?;
        if alone.words.len() < FEWEST_WORDS_ALONE {
            return Ok(in_context);
        }
        let by_itself = self.find_answer(&alone)?;
        let changes_subject = match (by_itself.log_odds, in_context.log_odds) {
            (Some(by_itself), Some(in_context)) => by_itself > in_context + CLEARLY_BETTER,
            (by_itself, _) => by_itself.is_some(),
        };
        Ok(if changes_subject { by_itself } else { in_context })
    }

    fn find_answer(&self, asked: &Asked) -> Result<Found> {
        let rankings = self.rankings(asked)?;
        let mut found = Found::default();
        if let Some(ranking) = rankings.first().filter(|ranking| ranking.best_log_odds() >= FLOOR) {
            found.is_own = ranking.place == Place::Own;
            found.log_odds = Some(ranking.best_log_odds());
            if is_event(&ranking.items[ranking.passages[0].item]) {
                found.take_event(ranking, asked);
                return Ok(found);
            }
            self.take_passages(ranking, asked, &mut found);
            self.add_amendments(ranking, &mut found);
        }
        let own = rankings
            .iter()
            .filter(|ranking| ranking.place == Place::Own && ranking.best_log_odds() >= FLOOR_FOR_A_MODEL);
        found.closest =
            own.map(|ranking| ranking.items[ranking.passages[0].item].posting.title.clone()).next();
        if self.is_for_a_model {
            for ranking in &rankings {
                let known = found.items.len();
                let may_answer =
                    |passage: &&Scored| passage.log_odds.max(passage.first_log_odds) >= FLOOR_FOR_A_MODEL;
                for passage in ranking.passages.iter().filter(may_answer) {
                    if found.items.len() < known + MOST_DOCUMENTS {
                        found.add_item(&ranking.items[passage.item]);
                    }
                }
                self.add_amendments(ranking, &mut found);
            }
        }
        Ok(found)
    }

    /// The places that were searched. If any has an answer, it comes first.
    fn rankings(&self, asked: &Asked) -> Result<Vec<Ranking>> {
        let search = |place| rank(asked, place, self.places, self.embedder);
        let mut first = [search(Place::Own)?];
        reread(&mut first, self.embedder.models)?;
        let [own] = first;
        if own.best_log_odds() >= FLOOR {
            return Ok(vec![own]);
        }
        let mut others = [search(Place::SentIssues)?, search(Place::News)?];
        reread(&mut others, self.embedder.models)?;
        let [sent, news] = others;
        Ok(if sent.best_log_odds() >= FLOOR.max(news.best_log_odds() - CLEARLY_BETTER) {
            vec![sent, own, news]
        } else if news.best_log_odds() >= FLOOR {
            vec![news, own, sent]
        } else {
            vec![own, sent, news]
        })
    }

    /// Takes the best passage, what completes it, and the runners-up. A later notice goes before what it changes.
    fn take_passages(&self, ranking: &Ranking, asked: &Asked, found: &mut Found) {
        let best = &ranking.passages[0];
        let mut answering = vec![best];
        for fact in asked.facts.iter().filter(|fact| asked.facts.len() > 1 && !fact.is_given_by(&best.text)) {
            let mut beside =
                ranking.passages.iter().filter(|other| other.item == best.item && other.number > 0);
            answering.extend(beside.find(|other| fact.is_given_by(&other.text)));
        }
        let zone = self.places.window.zone;
        let replacement = |passage| {
            later::replacement(passage, ranking, asked, zone).filter(|_| ranking.place == Place::Own)
        };
        let mut replaced = Vec::new();
        for passage in answering {
            let later = replacement(passage);
            replaced.extend(later.map(|_| passage));
            let current = later.unwrap_or(passage);
            found.add_quote(ranking, current, Part::Answer);
            if current.number > 1 && cues::continuation(&current.text) {
                found.add_passage(&ranking.items[current.item], current.number - 1, Part::Answer);
            }
        }
        for passage in replaced {
            found.add_quote(ranking, passage, Part::Replaced);
        }
        let is_close = |other: &&Scored| other.log_odds >= FLOOR.max(best.log_odds - NEARLY_AS_GOOD);
        for other in ranking.passages[1..].iter().filter(is_close).take(MOST_RUNNERS_UP) {
            let part = if replacement(other).is_some() { Part::Replaced } else { Part::RunnerUp };
            found.add_quote(ranking, other, part);
        }
    }

    /// Adds the later notices on the best document's matter, so that what is quoted is checked against them.
    fn add_amendments(&self, ranking: &Ranking, found: &mut Found) {
        let Some(best) = found.items.first().cloned() else { return };
        let amendments =
            ranking.items.iter().filter(|item| later::amends(item, &best, self.places.window.zone));
        for item in amendments.take(MOST_AMENDMENTS) {
            found.add_item(item);
        }
    }
}

impl Found {
    /// Takes all that the calendar says of the event whose title fits best, or names those that fit equally.
    fn take_event(&mut self, ranking: &Ranking, asked: &Asked) {
        let fit = |event: &Item| share_held(&asked.words, &stemmed(&event.posting.title));
        let events = || ranking.items.iter().enumerate().filter(|(_, item)| is_event(item));
        let best_fit = events().map(|(_, event)| fit(event)).fold(0.0, f32::max);
        // With no word in common, the event was found by its meaning.
        let fitting: Vec<(usize, &Item)> =
            events()
                .filter(|&(index, event)| {
                    if best_fit > 0.0 { fit(event) == best_fit } else { index == ranking.passages[0].item }
                })
                .collect();
        if let [(index, event)] = fitting[..] {
            let passages =
                ranking.passages.iter().filter(|passage| passage.item == index && passage.number > 0);
            let mut numbers: Vec<usize> = passages.map(|passage| passage.number).collect();
            numbers.sort_unstable();
            for number in numbers {
                self.add_passage(event, number, Part::Answer);
            }
        } else {
            for (_, event) in fitting {
                self.add_item(event);
                self.rival_events.push(event.posting.title.clone());
            }
        }
    }

    fn add_quote(&mut self, ranking: &Ranking, passage: &Scored, part: Part) {
        self.add_passage(&ranking.items[passage.item], passage.number, part);
    }

    fn add_passage(&mut self, item: &Item, number: usize, part: Part) {
        let item = self.add_item(item);
        if !self.quotes.iter().any(|quote| quote.item == item && quote.number == number) {
            self.quotes.push(Quote { item, number, part });
        }
    }

    /// Gives the item's place in `items`, and adds it if it is not there.
    fn add_item(&mut self, item: &Item) -> usize {
        self.items.iter().position(|known| known.posting == item.posting).unwrap_or_else(|| {
            self.items.push(item.clone());
            self.items.len() - 1
        })
    }
}

fn is_event(item: &Item) -> bool {
    calendar::is_event(&item.posting.link)
}
