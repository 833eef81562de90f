//! Finds the packs of feeds that cover an interest, by the topics that the two share.

use anyhow::Result;

use super::{
    embedder::Embedder,
    meaning::{Meaning, Reading},
    spellings::stems,
    topic_match::TopicMatch,
    topics::CATALOGUE,
};
use crate::config::{Interest, Pack};

/// Each pack is some 15 feeds to read, so one phrase brings no more than this.
const MOST_FOR_PHRASE: usize = 2;
/// A pack must cover this much of a phrase, and half as much as the best pack does.
const LEAST_COVER: f32 = 0.2;

/// The packs for each interest in turn, each once. Empty if none fits.
pub fn fitting(interests: &[Interest], embedder: &Embedder) -> Result<Vec<&'static Pack>> {
    let mut chosen: Vec<&Pack> = Vec::new();
    for meaning in Meaning::interpret_each(interests, embedder)? {
        for pack in meaning.readings.iter().flat_map(packs_for) {
            if chosen.iter().all(|known| known.id != pack.id) {
                chosen.push(pack);
            }
        }
    }
    Ok(chosen)
}

fn packs_for(reading: &Reading) -> Vec<&'static Pack> {
    if let Some(named) = Pack::all().iter().find(|pack| pack.is_called(&reading.phrase)) {
        return vec![named];
    }
    let shares = topic_shares(reading);
    let cover = |pack: &Pack| -> f32 {
        let topics = CATALOGUE.topics().iter().zip(&shares);
        topics.filter(|(topic, _)| pack.topics.contains(&topic.id)).map(|(_, share)| share).sum()
    };
    // A pack on one company serves only those who name it.
    let general = Pack::all().iter().filter(|pack| !pack.topics.is_empty());
    let mut covers: Vec<(&Pack, f32)> = general.map(|pack| (pack, cover(pack))).collect();
    covers.sort_by(|(_, a), (_, b)| b.total_cmp(a));
    let least = LEAST_COVER.max(covers[0].1 / 2.0);
    let fitting = covers.into_iter().filter(|&(_, cover)| cover >= least).map(|(pack, _)| pack);
    let is_mentioned =
        |pack: &&Pack| [&pack.en, &pack.zh].into_iter().any(|name| reading.stems.contains(&stems(name)));
    let mentioned = Pack::all().iter().filter(|pack| pack.topics.is_empty()).filter(is_mentioned);
    mentioned.chain(fitting).take(MOST_FOR_PHRASE).collect()
}

/// For each topic, its share of the phrase: by the topics' names as far as they cover it, and for the rest
/// as if it were a headline.
fn topic_shares(reading: &Reading) -> Vec<f32> {
    let as_headline = TopicMatch::measure_headline(&reading.phrase, reading.vector.as_ref());
    let mut shares: Vec<f32> =
        as_headline.chances.iter().map(|chance| chance * (1.0 - reading.cover)).collect();
    for &(topic, share) in &reading.topics {
        for &member in &topic.members {
            shares[member] += reading.cover * share / topic.members.len() as f32;
        }
    }
    shares
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pack_names_topics_that_exist() {
        for id in Pack::all().iter().flat_map(|pack| &pack.topics) {
            assert!(CATALOGUE.topics().iter().any(|topic| topic.id == *id), "{id}");
        }
    }
}
