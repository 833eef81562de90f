//! Turns the entries of a feed into items, by what each is: an article, a release, a post, a recording, a
//! remark on a link, or a roundup.

use anyhow::Result;
use chrono::{DateTime, Utc};
use chrono_tz::Tz;
use rustc_hash::{FxHashMap, FxHashSet};
use url::Url;

use super::{
    feed::{self, Extras, Written},
    html::{self, Layout},
    shared_links,
    stories::{
        release_notes,
        roundup::{self, Medium},
    },
};
use crate::{
    model::item::Posting,
    text::{self, link, outlets, pattern, platforms, sentences, word_list},
};

/// In characters, for a post's first sentence.
const LONGEST_HEADLINE: usize = 320;
/// A sentence that this many recordings share is the channel's, and not the episode's.
const SHARED_BY: usize = 3;
/// An article with fewer linked headlines than this is not looked into for stories.
const FEWEST_LINKED_HEADS: usize = 3;

pub fn read(content: &str, base: Option<&Url>, zone: Tz, now: DateTime<Utc>) -> Result<Vec<Posting>> {
    let written = feed::parse_written(content, base, zone, now)?;
    let feed = Feed::survey(&written);
    let mut postings = Vec::new();
    for (mut posting, extras) in written.entries {
        if let Some(project) = platforms::released_project(&posting.link) {
            posting.title = release_notes::headline(project, &posting.title);
            posting.text = changes(&extras.markup).unwrap_or(posting.text);
        } else if !extras.has_title {
            head_with_first_sentence(&mut posting);
        } else if is_recording(&posting, &extras) {
            feed.keep_own_words(&mut posting);
        }
        if posting.link.is_empty() {
            posting.link = extras.recording.clone().unwrap_or_default();
        }
        feed.credit(&mut posting, &extras);
        postings.extend(feed.stories(posting, &extras));
    }
    shared_links::tell_apart(&mut postings);
    Ok(postings)
}

/// What only the feed as a whole shows.
struct Feed {
    /// Its own site, as [`owner`] gives it.
    home: Option<String>,
    name: String,
    /// Half of its entries or more are pages of its own site.
    is_blog: bool,
    channel_sentences: FxHashSet<String>,
}

impl Feed {
    fn survey(written: &Written) -> Self {
        let home = written.home.as_deref().and_then(owner);
        let entries = &written.entries;
        let at_home =
            entries.iter().filter(|(posting, _)| home.is_some() && owner(&posting.link) == home).count();
        let mut uses = FxHashMap::<&str, usize>::default();
        for (posting, _) in entries.iter().filter(|(posting, extras)| is_recording(posting, extras)) {
            for sentence in sentences::split(&posting.text).into_iter().collect::<FxHashSet<_>>() {
                *uses.entry(sentence).or_default() += 1;
            }
        }
        let title = entries.first().and_then(|(posting, _)| posting.feed_title.clone());
        let site = || written.home.as_deref().and_then(link::site);
        Self {
            is_blog: 2 * at_home >= entries.len(),
            name: title.filter(|title| !title.is_empty()).or_else(site).unwrap_or_else(|| "feed".to_owned()),
            home,
            channel_sentences: uses
                .into_iter()
                .filter(|&(_, count)| count >= SHARED_BY)
                .map(|(sentence, _)| sentence.into())
                .collect(),
        }
    }

    /// Drops the offers, chapters and pleas from a description.
    fn keep_own_words(&self, posting: &mut Posting) {
        let mut kept = Vec::new();
        for line in posting.text.lines() {
            let is_plug = |sentence: &&str| word_list!("feed_stories.words.toml", "plug").is_match(sentence);
            // What follows a plug in its paragraph goes on with it.
            let own = sentences::split(line).into_iter().take_while(|sentence| !is_plug(sentence));
            kept.extend(own.filter(|&sentence| !self.channel_sentences.contains(sentence)));
        }
        posting.text = kept.join("\n");
    }

    /// Says whose words they are, where the link would name another.
    fn credit(&self, posting: &mut Posting, extras: &Extras) {
        if posting.forum {
            return;
        }
        if platforms::hosts_accounts(&posting.link) && platforms::account(&posting.link).is_none() {
            posting.publisher.clone_from(&extras.author);
            return;
        }
        let Some(linked) = owner(&posting.link).filter(|linked| Some(linked) != self.home.as_ref()) else {
            return;
        };
        if posting.text.is_empty() || extras.recording.is_some() {
            return;
        }
        let is_own = |other: &&String| match (owner(other), &self.home) {
            (Some(site), Some(home)) => site == *home,
            (Some(site), None) => site != linked && site == outlets::key(&self.name),
            (None, _) => false,
        };
        let signed = pattern!(r#"(?i)<a [^>]*href=["']([^"']+)["'][^>]*>[^<]{0,4}(?:permalink|∞|★)"#)
            .captures(&extras.markup);
        let signed = signed.and_then(|found| link::web_url(&found[1])).map(String::from);
        if let Some(permalink) = extras.other_links.iter().chain(&signed).find(is_own) {
            posting.links.insert(0, link::unwrapped(&posting.link).map(String::from).unwrap_or_default());
            posting.link.clone_from(permalink);
        } else if self.is_blog {
            posting.publisher = Some(self.name.clone());
            *posting = std::mem::take(posting).into_part();
        }
    }

    fn stories(&self, posting: Posting, extras: &Extras) -> Vec<Posting> {
        let linked_heads = pattern!(r"<(?:h[1-5]|strong|b)(?: [^>]*)?>\s*<a |<a [^>]*>\s*<(?:strong|b)>");
        let may_be_bundle = roundup::is_named_as_roundup(&posting.title)
            || linked_heads.find_iter(&extras.markup).count() >= FEWEST_LINKED_HEADS;
        if !may_be_bundle || posting.forum || posting.text.is_empty() || is_recording(&posting, extras) {
            return vec![posting];
        }
        let markup =
            if extras.markup.contains("</") { &extras.markup } else { &extras.markup.replace('\n', "<br>") };
        match html::parse(markup) {
            Ok(html) => roundup::stories(posting, &Layout::from_html(&html), 0, &self.name, Medium::Feed),
            Err(_) => vec![posting],
        }
    }
}

/// The same for all the addresses of one publisher.
fn owner(address: &str) -> Option<String> {
    platforms::account(address).or_else(|| link::site(address)).map(|name| outlets::key(&name))
}

fn is_recording(posting: &Posting, extras: &Extras) -> bool {
    extras.recording.is_some() || platforms::is_media_or_post(&posting.link)
}

fn changes(markup: &str) -> Option<String> {
    let html = html::parse(markup).ok()?;
    let layout = Layout::from_html(&html);
    Some(release_notes::changes(&layout, 0..layout.lines.len()))
}

/// A short post has no title. Its tags and bare links say nothing.
fn head_with_first_sentence(posting: &mut Posting) {
    let trimmings = word_list!("feed_stories.words.toml", "post_trimmings");
    posting.text = text::paragraphs(&trimmings.replace_all(&posting.text, ""));
    if let Some(first) = sentences::split(&posting.text).first() {
        posting.title = text::shortened(first, LONGEST_HEADLINE);
    }
}
