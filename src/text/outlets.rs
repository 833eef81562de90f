//! Well-known outlets, by their sites and by their names in both languages. The table is `outlets.txt`.

use std::{cmp::Reverse, ops::Range, sync::LazyLock};

use regex::Regex;
use rustc_hash::FxHashMap;

use super::{language::Language, letters, link, word_list::data_lines};

#[derive(Clone, Copy)]
pub struct Outlet {
    english: &'static str,
    /// Empty if Chinese writes the English name.
    chinese: &'static str,
}

impl Outlet {
    pub fn name(self, language: Language) -> &'static str {
        if self.chinese.is_empty() { self.english } else { language.pick(self.english, self.chinese) }
    }
}

/// The outlet whose site the link leads to.
pub fn at_link(link: &str) -> Option<Outlet> {
    let url = link::unwrapped(link)?;
    let mut host = url.domain()?;
    loop {
        if let Some(outlet) = TABLE.by_site.get(host) {
            return Some(*outlet);
        }
        host = host.split_once('.')?.1;
    }
}

/// The outlet that goes by this name, in any of its spellings.
pub fn named(name: &str) -> Option<Outlet> {
    TABLE.by_name.get(&bare(name)).copied()
}

/// An outlet's name as a reader of `language` knows it. A name that is not in the table stays as it is.
pub fn name_in(name: &str, language: Language) -> &str {
    named(name).map_or(name, |outlet| outlet.name(language))
}

/// One form for a publisher's names and its site, so that "The Verge" and "theverge.com" compare equal.
pub fn key(name_or_site: &str) -> String {
    if let Some(outlet) = TABLE.by_site.get(name_or_site).copied().or_else(|| named(name_or_site)) {
        return bare(outlet.english);
    }
    let without_suffix = psl::suffix_str(name_or_site)
        .and_then(|suffix| name_or_site.strip_suffix(suffix))
        .filter(|label| label.contains(char::is_alphabetic));
    bare(without_suffix.unwrap_or(name_or_site))
}

/// Where `text` names an outlet, in order. Many names are also plain words, so the caller must look at
/// what stands around them.
pub fn mentions(text: &str) -> impl Iterator<Item = (Range<usize>, Outlet)> {
    TABLE.any_name.find_iter(text).filter_map(|found| Some((found.range(), named(found.as_str())?)))
}

fn bare(name: &str) -> String {
    letters(name).trim_start_matches("the").to_owned()
}

struct Table {
    by_site: FxHashMap<&'static str, Outlet>,
    by_name: FxHashMap<String, Outlet>,
    any_name: Regex,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut by_site = FxHashMap::default();
    let mut by_name = FxHashMap::default();
    let mut names = Vec::new();
    for line in data_lines(include_str!("outlets.txt")) {
        let fields: Vec<&str> = line.split('|').map(str::trim).collect();
        let &[english, chinese, sites, spellings] = fields.as_slice() else { continue };
        let outlet = Outlet { english, chinese };
        by_site.extend(sites.split(", ").map(|site| (site, outlet)));
        for name in [english, chinese].into_iter().chain(spellings.split(", ")) {
            if !name.is_empty() {
                by_name.insert(bare(name), outlet);
                names.push(name);
            }
        }
    }
    // The longest comes first, as it may start with a shorter one.
    names.sort_by_key(|name| Reverse(name.len()));
    let choices: Vec<String> = names.into_iter().map(name_pattern).collect();
    let any_name = Regex::new(&choices.join("|")).expect("escaped names make a valid pattern");
    Table { by_site, by_name, any_name }
});

/// Matches a name in Latin letters only as whole words, and its "The" in either case.
fn name_pattern(name: &str) -> String {
    let escaped = regex::escape(name);
    if name.is_ascii() { format!(r"(?-u:\b){}(?-u:\b)", escaped.replace("The ", "[Tt]he ")) } else { escaped }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_site_and_the_names_in_both_languages_are_one_outlet() {
        for spelling in ["wsj.com", "WSJ", "Wall Street Journal", "华尔街日报", "華爾街日報"] {
            assert_eq!(key(spelling), key("The Wall Street Journal"), "{spelling}");
        }
        assert_eq!(key("theledger.example"), key("The Ledger"));
        assert_ne!(key("ithome.com"), key("ithome.com.tw"));
        assert_eq!(at_link("https://cn.wsj.com/a").map(|found| found.name(Language::Zh)), Some("华尔街日报"));
        assert_eq!([name_in("路透社", Language::En), name_in("晨星报", Language::En)], ["Reuters", "晨星报"]);
    }

    #[test]
    fn each_line_of_the_table_is_read_and_keeps_its_name() {
        for line in data_lines(include_str!("outlets.txt")) {
            let english = line.split(" |").next().unwrap();
            assert_eq!(named(english).map(|outlet| outlet.english), Some(english), "{line}");
        }
    }
}
