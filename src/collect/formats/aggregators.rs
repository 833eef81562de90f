//! Corrects the items of feeds that pass on what others published.

use url::Url;

use crate::{
    model::item::Posting,
    text::{link, pattern},
};

/// Takes the dates off what the feed at `address` only passes on, and its own additions off their text.
///
/// An aggregator's time says when it listed a link, so the article must give its own date.
pub fn drop_listing_dates(postings: &mut [Posting], address: &Url) {
    let is_arxiv = is_arxiv(address);
    let is_forum = link::is_forum(address.as_str());
    for posting in postings {
        let is_passed_on = if is_arxiv {
            // arXiv dates a new version, or a listing in another category, as it does a new paper.
            take_announce_type(posting).is_some_and(|announced| announced != "new")
        } else if is_forum {
            remove_forum_wrapping(posting);
            !link::is_forum(&posting.link) || link::is_google_news(&posting.link)
        } else {
            false
        };
        if is_passed_on {
            posting.published = None;
            posting.updated = None;
        }
    }
}

pub fn is_arxiv(address: &Url) -> bool {
    link::site(address.as_str()).as_deref() == Some("arxiv.org")
}

/// What the owner should know about the feed at `address`, if anything.
pub fn warning(address: &Url) -> Option<String> {
    let warning =
        "Google News hides its articles' addresses, so it only adds weight to stories from other sources";
    link::is_google_news(address.as_str()).then(|| warning.to_owned())
}

/// Removes arXiv's preamble from the text, and gives the type of announcement that it names.
fn take_announce_type(posting: &mut Posting) -> Option<String> {
    let preamble = pattern!(r"^arXiv:\S+\s+Announce Type: (\S+)\s*(?:Abstract: )?");
    let found = preamble.captures(&posting.text)?;
    let announce_type = found[1].to_owned();
    let length = found[0].len();
    posting.text.drain(..length);
    Some(announce_type)
}

/// Cuts off the footer that Reddit or hnrss adds, and links to the article in place of the thread.
fn remove_forum_wrapping(posting: &mut Posting) {
    let footer = pattern!(r"submitted by /u/\S+\s+(?:to r/\S+\s+)?\[link\]|(?m)^(?:Article|Comments) URL: ");
    let Some(found) = footer.find(&posting.text) else { return };
    posting.text.truncate(posting.text[..found.start()].trim_end().len());
    // In Reddit's footer, the article's link follows the poster's.
    let is_poster = |link: &String| link::is_forum(link) && link.contains("/user/");
    let Some(poster) = posting.links.iter().rposition(is_poster) else { return };
    if let Some(article) = posting.links[poster..].iter().find(|link| !link::is_forum(link)) {
        posting.link = article.clone();
    }
}
