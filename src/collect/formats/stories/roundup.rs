//! Cuts a newsletter or a roundup into its stories. An article with subheadings stays whole.

use url::Url;

use super::heads::{self, Head};
use crate::{
    collect::formats::html::{self, Layout, Line},
    model::item::Posting,
    text::{self, cues, link, link_keys, pattern, sentences, terms, word_list},
};

/// Bounds the items that one text becomes.
const MOST_STORIES: usize = 60;
/// Text of this [`text::weight`] before the first story is a piece of its own, and not a greeting.
const LEAD_ARTICLE_WEIGHT: usize = 600;

/// In [`text::weight`], for a line that only says whose advertisement follows.
const LONGEST_LABEL: usize = 60;

/// Where a text comes from, which decides how much it takes to cut it.
#[derive(Clone, Copy, PartialEq)]
pub enum Medium {
    Mail,
    Feed,
}

struct Section<'a> {
    head: Head,
    lines: Vec<&'a Line>,
    is_advert: bool,
}

impl Section<'_> {
    fn text(&self) -> String {
        let lines = self.lines.iter().map(|line| line.text.as_str());
        let all: Vec<&str> = std::iter::once(self.head.text.as_str()).chain(lines).collect();
        text::paragraphs(&word_list!("stories.words.toml", "pointer").replace_all(&all.join("\n"), ""))
    }

    fn has_prose(&self) -> bool {
        sentences::split(&self.text()).into_iter().any(sentences::is_prose)
    }

    /// Whether a lesser head inside it only goes on with its story.
    fn is_continued_by(&self, head: &Head) -> bool {
        let starts_story = head.is_headline() && (head.link.is_some() || cues::news(&head.title));
        // The title of the whole text is followed by every story.
        head.rank > self.head.rank && self.head.rank > 1 && !starts_story && self.has_prose()
    }
}

/// Whether the title says that its text bundles several stories.
pub fn is_named_as_roundup(title: &str) -> bool {
    cues::roundup(title) || pattern!(r"[^；]{8}；[^；]{8}").is_match(title)
}

/// The stories in the lines of `layout` from `first_line` on, or else `whole` alone.
/// `writer` is credited with a story whose link leads to somebody else's page.
pub fn stories(
    whole: Posting,
    layout: &Layout,
    first_line: usize,
    writer: &str,
    medium: Medium,
) -> Vec<Posting> {
    let (opening, sections) = sections(layout, first_line);
    if !is_bundle(&whole, &sections, medium) {
        return vec![whole];
    }
    let base = link::web_url(&whole.link);
    let bare = Posting { text: String::new(), links: Vec::new(), ..whole };
    let mut stories: Vec<Posting> = sections
        .iter()
        .take(MOST_STORIES)
        .map(|section| story(section, &bare, base.as_ref(), writer))
        .collect();
    let opening = html::joined(&opening, None).text;
    if text::weight(&opening) >= LEAD_ARTICLE_WEIGHT {
        stories.insert(0, Posting { text: opening, ..bare }.into_part());
    }
    stories
}

/// The lines before the first head, and the sections that have a headline and something to say.
fn sections<'a>(layout: &'a Layout, first_line: usize) -> (Vec<&'a Line>, Vec<Section<'a>>) {
    let is_advert = |title: &str| word_list!("stories.words.toml", "advert").is_match(title);
    let mut opening = Vec::new();
    let mut sections: Vec<Section> = Vec::new();
    let mut is_closed = false;
    for (line, head) in layout.lines.iter().zip(heads::find(layout)).skip(first_line) {
        let current = sections.last().filter(|_| !is_closed);
        let is_pointer =
            word_list!("stories.words.toml", "pointer").replace_all(&line.text, "").trim().is_empty();
        let opens_advert = text::weight(&line.text) < LONGEST_LABEL && is_advert(&line.text);
        // A bold label, such as "Why it matters:", starts nothing.
        let head = head.filter(|head| {
            let is_label = head.rank == heads::INLINE && !head.is_headline() && !head.text.is_empty();
            let goes_on =
                is_label || is_pointer || current.is_some_and(|section| section.is_continued_by(head));
            !goes_on || is_advert(&head.title)
        });
        let label =
            || Head { title: line.text.clone(), text: String::new(), rank: heads::INLINE, link: None };
        if let Some(head) = head.or_else(|| opens_advert.then(label)) {
            let follows_advert_label =
                current.is_some_and(|section| section.is_advert && !section.has_prose());
            let is_advert = follows_advert_label || is_advert(&head.title);
            sections.push(Section { head, lines: Vec::new(), is_advert });
            is_closed = false;
        } else if word_list!("stories.words.toml", "footer").is_match(&line.text) {
            is_closed = true;
        } else if sections.is_empty() {
            opening.push(line);
        } else if let Some(section) = sections.last_mut().filter(|_| !is_closed) {
            section.is_advert |= word_list!("stories.words.toml", "advert_tag").is_match(&line.text);
            section.lines.push(line);
        }
    }
    if let Some(first) =
        sections.first().filter(|first| first.head.rank == 1 && !cues::news(&first.head.title))
    {
        opening.extend(&first.lines);
        sections.remove(0);
    }
    sections.retain(|section| !section.is_advert && section.head.is_headline() && section.has_prose());
    (opening, sections)
}

fn is_bundle(whole: &Posting, sections: &[Section], medium: Medium) -> bool {
    let most = |holds: &dyn Fn(&Section) -> bool| {
        2 * sections.iter().filter(|one| holds(one)).count() > sections.len()
    };
    if sections.len() < 2 {
        return false;
    }
    let are_linked = most(&|section| section.head.link.is_some());
    let tell_acts = most(&|section| {
        let text = section.text();
        let opens_with_news = sentences::split(&text).first().is_some_and(|first| cues::news(first));
        // The parts of an essay tell of acts too, in the first person.
        let is_personal = word_list!("stories.words.toml", "first_person").is_match(&text);
        (cues::act(&section.head.title) || opens_with_news) && !is_personal
    });
    let are_unrelated = !share_subject(whole, sections);
    match medium {
        _ if is_named_as_roundup(&whole.title) => are_linked || are_unrelated || tell_acts,
        Medium::Mail => are_linked || (tell_acts && are_unrelated),
        Medium::Feed => are_linked && tell_acts && are_unrelated,
    }
}

/// Whether a term of the title runs through two thirds of the sections, as it does in one article.
/// The publisher's name is not the subject: every story in "Harbour News" may be about a harbour.
fn share_subject(whole: &Posting, sections: &[Section]) -> bool {
    let said: Vec<terms::TermSet> =
        sections.iter().map(|one| terms::term_set(&format!("{}\n{}", one.head.title, one.text()))).collect();
    let runs_through =
        |term: &String| 3 * said.iter().filter(|terms| terms.contains(term)).count() >= 2 * said.len();
    let name = terms::term_set(whole.publisher.as_deref().unwrap_or_default());
    terms::term_set(&whole.title).difference(&name).any(runs_through)
}

fn story(section: &Section, whole: &Posting, base: Option<&Url>, writer: &str) -> Posting {
    let in_text = html::joined(&section.lines, base).links;
    let in_head = section.head.link.iter().filter_map(|target| html::web_address(target, base));
    // A link in the text is as often to the background, so it stands in only where there is no page at all.
    let own = in_head
        .chain(in_text.into_iter().filter(|_| base.is_none()))
        .find_map(|link| link_keys::plain_target(&link));
    let mut story = Posting { title: section.head.title.clone(), text: section.text(), ..whole.clone() };
    if let Some(own) = own {
        story.link = own;
        story.publisher.get_or_insert_with(|| writer.to_owned());
    }
    story.into_part()
}
