//! An aggregator's time says when it listed a link. The article must give its own date.

use url::Url;

use crate::{
    model::item::Posting,
    text::{link, pattern},
};

/// Takes the dates off what the feed at `address` only passes on. Gives a warning for the owner, if one is due.
pub fn pass_on(postings: &mut [Posting], address: &Url) -> Option<String> {
    let site = link::site(address.as_str()).unwrap_or_default();
    for posting in postings {
        let is_passed_on = match site.as_str() {
            "arxiv.org" => is_announced_again(posting),
            _ if link::is_forum(address.as_str()) => {
                without_forum_wrapping(posting);
                !link::is_forum(&posting.link) || link::is_google_news(&posting.link)
            }
            _ => false,
        };
        if is_passed_on {
            (posting.published, posting.updated) = (None, None);
        }
    }
    link::is_google_news(address.as_str()).then(|| {
        "Google News hides its articles' addresses, so it only adds weight to stories from other sources"
            .to_owned()
    })
}

/// arXiv dates a new version, or a listing in another category, as it does a new paper.
fn is_announced_again(posting: &mut Posting) -> bool {
    let preamble = pattern!(r"^arXiv:\S+\s+Announce Type: (\S+)\s*(?:Abstract: )?");
    let Some(found) = preamble.captures(&posting.text) else { return false };
    let (is_again, length) = (&found[1] != "new", found[0].len());
    posting.text.drain(..length);
    is_again
}

/// Reddit links to its own thread, and names the article after the poster. hnrss adds a tally.
fn without_forum_wrapping(posting: &mut Posting) {
    let wrapping =
        pattern!(r"submitted by /u/\S+\s+(?:to r/\S+\s+)?\[link\]|(?m)^(?:Article|Comments) URL: ");
    let Some(found) = wrapping.find(&posting.text) else { return };
    posting.text.truncate(posting.text[..found.start()].trim_end().len());
    let poster = posting.links.iter().rposition(|link| link::is_forum(link) && link.contains("/user/"));
    let article = poster.and_then(|poster| posting.links[poster..].iter().find(|link| !link::is_forum(link)));
    posting.link = article.unwrap_or(&posting.link).clone();
}
