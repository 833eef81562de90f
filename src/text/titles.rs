//! Takes from a title what belongs to its outlet, so that it can head an entry.

use super::{headline, is_cjk, pattern, tidy, weight, word_list};

/// What is left must have this [`weight`], or the part that was to go is the headline itself.
const LIGHTEST_HEADLINE: usize = 20;
/// A column's or a site's name is no heavier than this.
const HEAVIEST_LABEL: usize = 30;

/// A title without its outlet's labels, columns and names, and without a teaser before the news.
///
/// It takes more than [`headline`] does, which must stay as the ranking was fitted on it.
pub fn for_readers(title: &str) -> String {
    let steps = [without_columns, without_prefix, without_suffix, without_teaser];
    let mut title = headline(title);
    loop {
        let shorter = steps.iter().map(|step| step(title).trim());
        let mut shorter =
            shorter.filter(|rest| rest.len() < title.len() && weight(rest) >= LIGHTEST_HEADLINE);
        let Some(rest) = shorter.next() else { return tidy::without_gaps(title) };
        title = rest;
    }
}

/// "某网独家 | 青石完成融资", "Acme buys Bolt | Business | The Ledger".
fn without_columns(title: &str) -> &str {
    let parts = || title.split(['|', '｜', '丨']);
    let heaviest = parts().max_by_key(|part| weight(part)).unwrap_or(title);
    let are_labels = parts().all(|part| part == heaviest || weight(part.trim()) <= HEAVIEST_LABEL);
    if are_labels { heaviest } else { title }
}

fn without_prefix(title: &str) -> &str {
    word_list!("titles.words.toml", "prefix").find(title).map_or(title, |label| &title[label.end()..])
}

fn without_suffix(title: &str) -> &str {
    word_list!("titles.words.toml", "suffix").find(title).map_or(title, |label| &title[..label.start()])
}

/// "没戏了？青石推迟发布新品": a short cry or question, and then the news. A work's name in 《》 is
/// the news's subject, and stays.
fn without_teaser(title: &str) -> &str {
    match pattern!(r"^(?:[^！？!?“「《]|[“「][^！？!?”」]*[”」])+[！？!?]+").find(title) {
        Some(teaser) if title.contains(is_cjk) && teaser.len() < title.len() - teaser.len() => {
            &title[teaser.end()..]
        }
        _ => title,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_headline_loses_its_outlets_prefixes_and_suffixes() {
        for (title, expected) in [
            ("Exclusive: Acme buys Bolt for $2 billion", "Acme buys Bolt for $2 billion"),
            ("Scoop: Acme buys Bolt for $2 billion [pdf]", "Acme buys Bolt for $2 billion"),
            ("Acme buys Bolt for $2 billion | Business | The Ledger", "Acme buys Bolt for $2 billion"),
            ("晨星独家 | 青石科技完成新一轮融资", "青石科技完成新一轮融资"),
            ("【市场动态】青石科技完成新一轮融资丨晨星首发", "青石科技完成新一轮融资"),
            ("財經選讀》青石科技完成新一輪融資", "青石科技完成新一輪融資"),
            ("等不到了？青石科技推迟发布新款芯片", "青石科技推迟发布新款芯片"),
        ] {
            assert_eq!(for_readers(title), expected);
        }
    }

    #[test]
    fn a_speaker_a_hedge_and_a_works_name_stay() {
        for title in [
            "Judge: Acme cannot claim that Bolt stole its secrets",
            "Acme is in talks to buy Bolt: Report",
            "报道：青石科技洽谈新一轮融资",
            "《青石传》定档十月在全国上映",
            "《青石传》撤档！片方称将另择日期在全国各地上映",
            "Tern 2: a small model for phones",
        ] {
            assert_eq!(for_readers(title), title);
        }
    }
}
