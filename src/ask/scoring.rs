//! Scores how well each passage of a place answers a question. A new signal goes in [`Reading::signals`].

use anyhow::Result;

use super::{
    places::{Place, Places, is_memory, rarity},
    question::{Asked, Fact},
    words::{Word, share_held},
};
use crate::{
    clients::local_models::{Vector, cosine_if_known},
    fitted::{Fitted, Signal},
    model::{document::Document, item::Item},
    select::embedder::Embedder,
    text::{self, language::Language, terms::stemmed},
};

/// Its log-odds are those of "this passage answers" against "nothing does".
pub static ANSWERS: Fitted = Fitted::named("answers");

/// How many characters of a body are read. The evidence that is stored holds no more.
const LONGEST_BODY: usize = 60_000;
/// How many characters of a body stand for it, with the title, when documents are chosen by meaning.
const OPENING: usize = 200;
/// The model's cosines crowd around this one.
const USUAL_COSINE: f32 = 0.8;
/// A cosine that is higher by this much says about as much as holding all of the question's words.
const COSINE_STEP: f32 = 0.1;

/// Bounds the passages that are embedded for one question.
struct Limits {
    items: usize,
    passages_of_an_item: usize,
}

/// The owner's documents are read closely: they are few, and their vectors serve every later question.
const OWN_LIMITS: Limits = Limits { items: 24, passages_of_an_item: 60 };
const NEWS_LIMITS: Limits = Limits { items: 12, passages_of_an_item: 5 };

/// One passage of an item, with its score.
#[derive(Clone)]
pub struct Scored {
    /// Which of [`Ranking::items`] holds it.
    pub item: usize,
    /// As in the item's [`Document`].
    pub number: usize,
    pub text: String,
    /// The title, and then the text.
    pub under_title: String,
    pub vector: Option<Vector>,
    pub signals: Vec<Signal>,
    pub log_odds: f32,
    /// As it stood before `rereading`, which only scores the best few. So any two passages can be compared by it.
    pub first_log_odds: f32,
}

pub struct Ranking {
    pub question: String,
    pub place: Place,
    pub items: Vec<Item>,
    /// Best first.
    pub passages: Vec<Scored>,
}

impl Ranking {
    pub fn best_log_odds(&self) -> f32 {
        self.passages.first().map_or(f32::NEG_INFINITY, |best| best.log_odds)
    }
}

pub fn rank(asked: &Asked, place: Place, places: &Places, embedder: &Embedder) -> Result<Ranking> {
    let limits = if place == Place::Own { OWN_LIMITS } else { NEWS_LIMITS };
    let mut readings: Vec<Reading> = places.items(place, asked)?.into_iter().map(Reading::new).collect();
    if readings.is_empty() || asked.words.is_empty() {
        return Ok(Ranking { question: asked.text.clone(), place, items: Vec::new(), passages: Vec::new() });
    }
    let words = weighed_words(asked, place, &readings, places)?;
    if readings.len() > limits.items {
        readings = most_promising(readings, asked, &words, limits.items, embedder)?;
    }

    let mut chosen = Vec::new();
    for (item, reading) in readings.iter().enumerate() {
        let numbers = reading.promising_passages(&words, limits.passages_of_an_item);
        chosen.extend(numbers.into_iter().map(|number| (item, number)));
    }
    let texts: Vec<[String; 3]> =
        chosen.iter().map(|&(item, number)| readings[item].embedded(number)).collect();
    let mut all_texts: Vec<&str> = texts.iter().flatten().map(String::as_str).collect();
    all_texts.push(&asked.text);
    let mut vectors = embedder.raw_vectors(&all_texts)?;
    let question = vectors.pop().flatten();

    let mut passages = Vec::new();
    for (((item, number), vectors), [_, under_title, _]) in
        chosen.into_iter().zip(vectors.as_chunks::<3>().0).zip(texts)
    {
        let meanings = vectors.each_ref().map(|vector| closeness(question.as_ref(), vector.as_ref()));
        let signals = readings[item].signals(number, asked, &words, place, meanings);
        let log_odds = ANSWERS.log_odds(&signals, question.is_some());
        passages.push(Scored {
            item,
            number,
            text: readings[item].passages[number].clone(),
            under_title,
            vector: vectors[0].clone(),
            log_odds,
            first_log_odds: log_odds,
            signals,
        });
    }
    passages.sort_by(|a, b| b.log_odds.total_cmp(&a.log_odds));
    Ok(Ranking {
        question: asked.text.clone(),
        place,
        items: readings.into_iter().map(|reading| reading.item).collect(),
        passages,
    })
}

/// The question's words, each weighed by how rare it is: among the owner's documents, or else in the news.
fn weighed_words(asked: &Asked, place: Place, readings: &[Reading], places: &Places) -> Result<Vec<Word>> {
    let rarities = if place == Place::Own {
        let holders =
            |word: &Word| readings.iter().filter(|reading| word.held_by(&reading.whole) > 0.0).count();
        asked.words.iter().map(|word| rarity(holders(word), readings.len())).collect()
    } else {
        places.rarities(&asked.words)?
    };
    let mut words = asked.words.clone();
    for (word, rarity) in words.iter_mut().zip(rarities) {
        word.weight *= rarity;
    }
    Ok(words)
}

/// The items whose words and openings are nearest to the question.
fn most_promising(
    readings: Vec<Reading>,
    asked: &Asked,
    words: &[Word],
    count: usize,
    embedder: &Embedder,
) -> Result<Vec<Reading>> {
    let openings: Vec<String> = readings.iter().map(Reading::opening).collect();
    let mut texts: Vec<&str> = openings.iter().map(String::as_str).collect();
    texts.push(&asked.text);
    let mut vectors = embedder.raw_vectors(&texts)?;
    let question = vectors.pop().flatten();
    let mut promising = Vec::new();
    for (reading, vector) in readings.into_iter().zip(vectors) {
        let by_passage = reading.stems.iter().map(|stems| share_held(words, stems)).fold(0.0, f32::max);
        let by_words = (share_held(words, &reading.whole) + by_passage) / 2.0;
        promising.push((by_words + closeness(question.as_ref(), vector.as_ref()), reading));
    }
    promising.sort_by(|a, b| b.0.total_cmp(&a.0));
    Ok(promising.into_iter().take(count).map(|(_, reading)| reading).collect())
}

/// About 0 for an unrelated text and 1 for an answer. Always 0 without the model.
pub fn closeness(a: Option<&Vector>, b: Option<&Vector>) -> f32 {
    if a.is_none() || b.is_none() { 0.0 } else { (cosine_if_known(a, b) - USUAL_COSINE) / COSINE_STEP }
}

/// An item, cut into passages.
struct Reading {
    item: Item,
    /// The first is the title. A memory's is empty, as it only names the memory.
    passages: Vec<String>,
    /// Each passage, [`stemmed`].
    stems: Vec<String>,
    /// All of the stems.
    whole: String,
    language: Language,
}

impl Reading {
    fn new(item: Item) -> Self {
        let title = if is_memory(&item.posting.link) { "" } else { &item.posting.title };
        let passages = Document::cut(title, text::head(item.body(), LONGEST_BODY));
        let stems: Vec<String> = passages.iter().map(|passage| stemmed(passage)).collect();
        let language = Language::detect(&passages.concat());
        Self { whole: stems.concat(), item, passages, stems, language }
    }

    fn opening(&self) -> String {
        format!("{}\n{}", self.passages[0], text::head(self.item.body(), OPENING))
    }

    /// The numbers of the passages that hold the most of the words. A question or a lead-in answers nothing.
    fn promising_passages(&self, words: &[Word], count: usize) -> Vec<usize> {
        let says_something =
            |passage: &str| !passage.is_empty() && !passage.ends_with(['?', '？', ':', '：']);
        let mut shares: Vec<(usize, f32)> = (0..self.passages.len())
            .filter(|&number| says_something(&self.passages[number]))
            .map(|number| (number, share_held(words, &self.stems[number])))
            .collect();
        shares.sort_by(|a, b| b.1.total_cmp(&a.1));
        shares.into_iter().take(count).map(|(number, _)| number).collect()
    }

    /// A passage, with the question, lead-in or heading that stands just before it, if one does.
    fn introduced(&self, number: usize) -> String {
        let passage = &self.passages[number];
        match self.passages[..number] {
            [_, .., ref before] if before.ends_with(['?', '？']) => format!("{before} {passage}"),
            _ => passage.clone(),
        }
    }

    /// The texts whose meaning is compared with the question: the passage, the same under its title, and the title.
    fn embedded(&self, number: usize) -> [String; 3] {
        let title = self.passages[0].clone();
        let alone = self.introduced(number);
        if number == 0 || title.is_empty() {
            return [alone.clone(), alone.clone(), alone];
        }
        [alone.clone(), format!("{title}\n{alone}"), title]
    }

    /// `meanings` has the [`closeness`] of the question to each text of [`Self::embedded`].
    fn signals(
        &self,
        number: usize,
        asked: &Asked,
        words: &[Word],
        place: Place,
        meanings: [f32; 3],
    ) -> Vec<Signal> {
        let [meaning_alone, meaning, meaning_of_title] = meanings;
        let passage = &self.passages[number];
        let own = stemmed(&self.introduced(number));
        let with_title = format!("{}{own}", self.stems[0]);
        let with_previous = format!("{}{with_title}", self.stems[number.saturating_sub(1)]);
        let whole_weight: f32 = words.iter().map(|word| word.weight).sum();
        let share = |part: &dyn Fn(&Word) -> f32| {
            words.iter().map(|word| word.weight * part(word)).sum::<f32>() / whole_weight
        };
        let is_missing = |word: &Word| word.is_known_in(self.language) && word.held_by(&self.whole) == 0.0;
        let lacks_fact = |has_fixed_form: bool| {
            let mut wanted =
                asked.facts.iter().filter(|fact| fact.has_fixed_form() == has_fixed_form).peekable();
            wanted.peek().is_some() && !wanted.any(|fact| fact.is_given_by(passage))
        };
        let gives_figure =
            asked.facts.iter().any(|fact: &Fact| fact.has_fixed_form() && fact.is_given_by(passage));
        let is_news = place != Place::Own;
        let words_held: f32 = asked.words.iter().map(|word| word.weight * word.held_by(&with_title)).sum();
        vec![
            ("base", 1.0),
            ("is_news", f32::from(is_news)),
            ("is_own_title", f32::from(number == 0 && !is_news)),
            ("other_language", f32::from(self.language != asked.language)),
            ("meaning", meaning),
            ("meaning_alone", meaning_alone),
            ("meaning_of_title", meaning_of_title),
            ("words_alone", share_held(words, &own)),
            ("words_with_title", share_held(words, &with_title)),
            ("words_with_previous", share_held(words, &with_previous)),
            ("words_in_document", share_held(words, &self.whole)),
            // The title names the subject, so these say what is asked about it.
            (
                "words_beyond_title",
                share(&|word| (word.held_by(&own) - word.held_by(&self.stems[0])).max(0.0)),
            ),
            ("words_held", words_held.ln_1p()),
            ("words_missing", share(&|word| f32::from(is_missing(word)))),
            ("name_missing", f32::from(words.iter().any(|word| word.is_name && is_missing(word)))),
            ("gives_figure", f32::from(gives_figure)),
            ("lacks_figure", f32::from(lacks_fact(true))),
            ("lacks_other_fact", f32::from(lacks_fact(false))),
        ]
    }
}
