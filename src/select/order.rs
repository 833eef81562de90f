//! Puts the stories in the order in which they are offered: by score, but without repeats or loose fits at
//! the top, and without one interest in every place.

use super::{
    stories::Relatives,
    story::{PLAINLY, Story},
};

/// Only the top of the list can reach an issue, so only this many places are checked.
const PLACES_CHECKED: usize = 10;
/// From this chance of being one story with an earlier one, a story waits behind those places.
const REPEATS: f32 = 0.3;

pub fn arrange(stories: &mut Vec<Story>, relatives: &Relatives, places: usize) {
    stories.sort_by(|a, b| b.score.total_cmp(&a.score));
    let mut top: Vec<Story> = Vec::new();
    let mut rest = Vec::new();
    for story in stories.drain(..) {
        let repeats =
            |earlier: &Story| earlier.can_take_a_place() && relatives.chance(earlier, &story) >= REPEATS;
        if top.len() < PLACES_CHECKED && story.is_wanted && !top.iter().any(repeats) {
            top.push(story);
        } else {
            rest.push(story);
        }
    }
    stories.extend(top.into_iter().chain(rest));
    share_places(stories, relatives, places);
}

/// If one interest would take every place, the last goes to the best story that plainly fits another.
fn share_places(stories: &mut [Story], relatives: &Relatives, places: usize) {
    let taken: Vec<usize> =
        (0..stories.len()).filter(|&place| stories[place].can_take_a_place()).take(places).collect();
    let [first, .., last] = taken[..] else { return };
    let busiest = stories[first].interest();
    let fits_another = |story: &Story| {
        (0..story.fits.len()).any(|interest| Some(interest) != busiest && story.fits[interest] >= PLAINLY)
    };
    if taken.iter().any(|&place| stories[place].interest() != busiest || fits_another(&stories[place])) {
        return;
    }
    let is_new =
        |story: &Story| taken.iter().all(|&place| relatives.chance(&stories[place], story) < REPEATS);
    let other = stories[last..]
        .iter()
        .position(|story| story.can_take_a_place() && fits_another(story) && is_new(story));
    if let Some(distance) = other {
        stories[last..=last + distance].rotate_right(1);
    }
}
