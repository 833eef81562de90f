//! Tells a paywall, a consent wall or a bot check from the text that it stands in place of.

use super::html::Layout;
use crate::{
    model::item::Posting,
    text::{self, cues, sentences, terms, word_list},
};

/// A text of this [`text::weight`] is an article, even if it has the words of a wall in it.
const ARTICLE_WEIGHT: usize = 700;
/// A text with this share of its title's terms is about its story, whatever words it uses.
const ON_ITS_TITLE: f32 = 0.34;

/// A longer title is a story's, although it names a wall.
const WALL_TITLE_WEIGHT: usize = 32;

/// Whether a page shows a wall, and `article` is all that it gave.
pub fn stands_on_page(layout: &Layout, title: &str, article: &str) -> bool {
    if article.is_empty() {
        // A wall's own words are often dropped as boilerplate, so the whole page is searched.
        return tells_of_wall(title) || layout.lines.iter().any(|line| tells_of_wall(&line.text));
    }
    is_short(article) && (tells_of_wall(article) || tells_of_wall(title))
}

/// Whether the tool that made a feed, a mail or a file met a wall, and passed its words on as the text.
pub fn stands_for_text(posting: &Posting) -> bool {
    let Posting { title, text, .. } = posting;
    if !is_short(text) || !tells_of_wall(text) {
        return false;
    }
    let opens_with_wall = sentences::split(text).iter().take(2).any(|sentence| tells_of_wall(sentence));
    let is_on_title = terms::coverage(&terms::term_set(title), &terms::term_set(text)) >= ON_ITS_TITLE;
    // A wall that was saved whole is headed by its own words.
    let heads_itself = tells_of_wall(title) && !cues::news(title) && text::weight(title) < WALL_TITLE_WEIGHT;
    heads_itself || (opens_with_wall && !is_on_title)
}

fn is_short(text: &str) -> bool {
    text::weight(text::head(text, ARTICLE_WEIGHT)) < ARTICLE_WEIGHT
}

fn tells_of_wall(text: &str) -> bool {
    word_list!("walls.words.toml", "wall").is_match(text)
}
