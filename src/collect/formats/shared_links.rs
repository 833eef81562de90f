//! Keeps apart the items of one feed that lead to one page.

use rustc_hash::FxHashMap;

use crate::{
    model::item::{Posting, part_named},
    text::{self, link, terms},
};

/// Two titles are of different stories when neither has this share of its terms in the other.
const RELATED_TITLES: f32 = 0.34;
/// In characters: enough of a text to tell two items with one title apart.
const TEXT_COMPARED: usize = 200;

/// Makes a part of each posting whose page holds another story too. A story that is only listed twice stays one.
pub fn tell_apart(postings: &mut [Posting]) {
    let mut by_page = FxHashMap::<String, Vec<usize>>::default();
    for (index, posting) in postings.iter().enumerate() {
        if posting.part.is_empty() && !posting.link.is_empty() {
            by_page.entry(link::canonical(&posting.link)).or_default().push(index);
        }
    }
    for sharing in by_page.into_values() {
        if !sharing[1..].iter().any(|&other| are_two_stories(&postings[sharing[0]], &postings[other])) {
            continue;
        }
        let mut uses = FxHashMap::<String, usize>::default();
        for &index in &sharing {
            *uses.entry(part_named(&postings[index].title)).or_default() += 1;
        }
        for index in sharing {
            let posting = &mut postings[index];
            posting.part = part_named(&posting.title);
            if uses[&posting.part] > 1 {
                posting.part =
                    part_named(&format!("{} {}", posting.title, text::head(&posting.text, TEXT_COMPARED)));
            }
        }
    }
}

pub fn are_unrelated(title: &str, other: &str) -> bool {
    let (a, b) = (terms::term_set(title), terms::term_set(other));
    title != other && terms::coverage(&a, &b).max(terms::coverage(&b, &a)) < RELATED_TITLES
}

fn are_two_stories(a: &Posting, b: &Posting) -> bool {
    let fragment = |posting: &Posting| posting.link.split_once('#').map(|(_, fragment)| fragment.to_owned());
    let is_listed_apart =
        a.published.or(a.updated) != b.published.or(b.updated) || fragment(a) != fragment(b);
    let figures = |posting: &Posting| posting.title.matches(char::is_numeric).collect::<String>();
    are_unrelated(&a.title, &b.title) || ((is_listed_apart || figures(a) != figures(b)) && a.text != b.text)
}
