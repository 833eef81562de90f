//! What a reader is told of a claim's standing, its outlet, its date and its language.

use std::fs;

use serde_json::Value;

use crate::support::{
    chat::{Chat, KINDS},
    office::Office,
    *,
};

const TITLE: &str = "Heron opens a tidal station";
const OPENED: &str = "Heron has opened a tidal power station off the northern coast.";
const REWORDED: &str = "Off the northern coast, a power station that is tidal has been opened by Heron.";
const IN_CHINESE: &str = "[[briefing]]\nlanguage = 'zh'";

fn brief(home: &Home, tables: &str, items: &[Post]) -> Value {
    home.feeds(tables, items);
    home.run()
}

/// The entries of the first draft as a reader gets them, on one line.
fn issue(home: &Home) -> String {
    let shown = home.briefd(&["show", "1"]).ok().stdout;
    let entries = shown.split("\nSources\n").next().unwrap().split("\n来源\n").next().unwrap();
    entries.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The status of the first sentence of a story that has these reports, each from its own feed.
fn first_status(home: &Home, reports: &[(&str, &str)]) -> String {
    let report_at = |(site, text): &(&str, &str)| post(&format!("{site}/a"), "12", TITLE, text);
    let report = brief(home, "", &reports.iter().map(report_at).collect::<Vec<_>>());
    assert_eq!(list(&entries(&report)[0]["links"]).len(), reports.len(), "{report:#}");
    entries(&report)[0]["claims"][0]["status"].as_str().unwrap().to_owned()
}

fn a_report_confirms_what_it_spreads_over_two_sentences(home: &Home) {
    let joined =
        "Heron has opened a tidal power station off the northern coast that cost €40 million to build.";
    let spread = format!("{REWORDED} Building the station cost €40 million.");
    let report = brief(
        home,
        "",
        &[post("one.example/a", "12", TITLE, joined), post("two.example/a", "12", TITLE, &spread)],
    );
    assert!(statuses(&report, "").iter().all(|status| *status == "confirmed"), "{report:#}");
    assert!(!statuses(&report, "€40 million").is_empty());
}

fn a_figure_that_only_one_report_gives_is_not_confirmed(home: &Home) {
    let with_figure = "Heron has opened a tidal power station off the northern coast with 14 turbines.";
    let report = brief(
        home,
        "",
        &[post("one.example/a", "12", TITLE, with_figure), post("two.example/a", "14", TITLE, REWORDED)],
    );
    assert_eq!(statuses(&report, "14 turbines"), ["reported"], "{report:#}");
}

fn reports_that_credit_one_outlet_are_one_witness(home: &Home) {
    let first = format!("{OPENED} The Ledger first reported the news.");
    let second = format!("{REWORDED} That is according to a report by the Ledger.");
    assert_eq!(first_status(home, &[("one.example", &first), ("two.example", &second)]), "reported");
}

fn an_outlet_does_not_confirm_a_report_that_credits_it(home: &Home) {
    let crediting = format!("{OPENED} The WSJ first reported the news.");
    assert_eq!(first_status(home, &[("one.example", &crediting), ("wsj.com", REWORDED)]), "reported");
}

fn a_digest_and_one_outlet_are_one_witness(home: &Home) {
    assert_eq!(first_status(home, &[("techmeme.com", OPENED), ("two.example", REWORDED)]), "reported");
}

fn a_wire_sentence_inside_two_different_texts_is_one_witness(home: &Home) {
    let wire =
        "Heron has opened a tidal power station off the northern coast after six years of building work.";
    let first = format!(
        "{wire} Fishing crews spent the morning arguing about nets, buoys, fuel and harbour dues. \
         Several cafes stayed shut while visitors crowded the quay looking for lunch."
    );
    let second = format!(
        "{wire} Investors barely moved the shares during a quiet afternoon session in the capital. \
         Analysts expect rivals to copy the design once insurers settle their premiums."
    );
    assert_eq!(first_status(home, &[("one.example", &first), ("two.example", &second)]), "reported");
}

both_ways!(
    a_report_confirms_what_it_spreads_over_two_sentences,
    a_figure_that_only_one_report_gives_is_not_confirmed,
    reports_that_credit_one_outlet_are_one_witness,
    an_outlet_does_not_confirm_a_report_that_credits_it,
    a_digest_and_one_outlet_are_one_witness,
    a_wire_sentence_inside_two_different_texts_is_one_witness
);

#[test]
#[ignore = "needs the local models"]
fn a_report_in_the_other_language_confirms_unless_it_says_less_or_credits_the_first() {
    let english = "Acme has bought Bolt, a maker of chargers, for $1.2 billion.";
    let chinese = "Acme 以 12 亿美元收购了充电器厂商 Bolt。";
    let crediting = format!("据路透社报道，{chinese}");
    for (tables, english, chinese, status) in [
        ("", english, chinese, "confirmed"),
        (IN_CHINESE, english, chinese, "confirmed"),
        ("", "Acme has bought Bolt for $1.2 billion, and has dismissed its founders.", chinese, "reported"),
        ("", english, &crediting, "reported"),
    ] {
        let report = brief(
            &Home::with_models(true),
            tables,
            &[
                post("reuters.com/a", "12", "Acme buys Bolt", english),
                post("two.example/a", "12", "Acme 收购 Bolt", chinese),
            ],
        );
        assert_eq!(statuses(&report, "Acme"), [status], "{report:#}");
    }
}

#[test]
fn one_feed_cannot_confirm_itself_through_links_that_were_never_read() {
    let items = [post("one.example/a", "12", TITLE, OPENED), post("two.example/a", "12", TITLE, REWORDED)];
    assert_eq!(statuses(&brief(&Home::new(), "", &items), "Heron"), ["confirmed"], "each from its own feed");
    let home = Home::new();
    home.write("links.xml", rss(&items));
    home.config("[fetch]\narticles = false\n[[source]]\npath = 'links.xml'");
    assert_eq!(statuses(&home.run(), "Heron"), ["reported"]);
}

#[test]
fn an_outlet_goes_by_its_name_and_not_its_host() {
    for (link, source, feed_title, expected) in [
        ("ledger.example/a", "name = 'The Ledger'", "Feed", "The Ledger reports:"),
        ("byteharbour.example/a", "name = 'byte-harbour'", "Feed", "Byte Harbour reports:"),
        ("sw.example/a", "", "Stackwatch", "Stackwatch reports:"),
        ("ledger.example/a", "", "Energy | The Ledger", "The Ledger reports:"),
        ("www.theverge.com/a", "", "Feed", "The Verge reports:"),
        ("ledger.example/a", "", "Latest news", "ledger.example reports:"),
    ] {
        let home = Home::new();
        let feed = rss(&[post(link, "12", TITLE, OPENED)]).replace(">Feed<", &format!(">{feed_title}<"));
        home.write("feed.xml", feed);
        home.config(&format!("[fetch]\narticles = false\n[[source]]\npath = 'feed.xml'\n{source}"));
        home.run();
        assert_has(issue(&home), expected);
    }
}

#[test]
fn news_is_attributed_to_the_outlet_that_its_report_credits() {
    let english = format!("OSLO (Northwire) - {OPENED}");
    for (tables, title, text, expected) in [
        ("", TITLE, english.as_str(), "Northwire reports (via The Verge): Heron has opened"),
        (
            IN_CHINESE,
            "青鹭潮汐电站投运",
            "青鹭在北部海岸的潮汐电站正式投入运行。（财联社）",
            "财联社报道（转引自 The Verge）：青鹭",
        ),
    ] {
        let home = Home::new();
        brief(&home, tables, &[post("theverge.com/a", "12", title, text)]);
        assert_has(issue(&home), expected);
    }
}

#[test]
fn a_sentence_that_hedges_or_credits_itself_gets_no_label() {
    for (tables, title, text) in [
        ("", "Heron may sell its tidal station", "Heron is reportedly selling its tidal power station."),
        ("", TITLE, "Heron has opened a tidal power station, according to The Ledger."),
        (IN_CHINESE, "青鹭或出售潮汐电站", "据知情人士透露，青鹭正在出售北部海岸的潮汐电站。"),
    ] {
        let home = Home::new();
        let report = brief(&home, tables, &[post("theverge.com/a", "12", title, text)]);
        assert_eq!(statuses(&report, ""), ["reported"]);
        assert_has(issue(&home), text);
        assert_lacks(issue(&home), "Verge");
    }
}

#[test]
fn an_entry_is_dated_as_its_text_and_its_sources_are() {
    let first_report = post("two.example/a", "09", TITLE, "");
    for (text, other, expected) in [
        (OPENED, None, "· 12 Jun"),
        ("Heron opened a tidal power station on 10 June.", None, "· 10 Jun"),
        ("Heron opened a tidal power station on Thursday.", None, "· 11 Jun"),
        ("Heron will open a tidal power station on Tuesday.", None, "· 12 Jun"),
        ("Heron opened a tidal power station that was approved on 2 May.", None, "· 12 Jun"),
        (OPENED, Some(first_report), "· first reported 9 Jun"),
    ] {
        let home = Home::new();
        let items: Vec<Post> = [post("one.example/a", "12", TITLE, text)].into_iter().chain(other).collect();
        brief(&home, "", &items);
        assert_has(issue(&home), &format!("{TITLE} {expected}"));
    }
}

#[test]
fn an_entry_in_the_other_language_is_marked_in_files_and_json() {
    let chinese =
        || post("one.example/a", "12", "青鹭潮汐电站投运", "青鹭在北部海岸的潮汐电站正式投入运行。");
    let english = || post("one.example/a", "12", TITLE, OPENED);
    for (tables, item, language, mark, is_marked) in [
        ("", chinese(), "zh", "IN CHINESE", true),
        (IN_CHINESE, english(), "en", "英文原文", true),
        ("", english(), "en", "IN CHINESE", false),
        (IN_CHINESE, chinese(), "zh", "英文原文", false),
    ] {
        let home = Home::new();
        let report = brief(&home, tables, &[item]);
        assert_eq!(entries(&report)[0]["language"], language);
        assert_eq!(issue(&home).contains(mark), is_marked);
        let files = list(&report["draft"]["files"]);
        assert!(!files.is_empty());
        for file in files {
            let content = fs::read_to_string(home.path(file.as_str().unwrap())).unwrap();
            assert_eq!(content.contains(mark), is_marked, "{file}");
        }
    }
}

#[test]
fn an_entry_in_the_other_language_is_marked_in_mail_on_the_page_and_in_each_chat() {
    let chats = KINDS.map(Chat::start);
    let office = Office::new();
    office.set("[[briefing]]", "language = 'zh'");
    office.add(&chats.iter().map(Chat::table).collect::<String>());
    let mail = office.draft();
    assert_has(&mail.text, "英文原文");
    office.approve("1@1").ok();
    for chat in &chats {
        assert_has(chat.shown().concat(), "英文原文");
    }
    let _service = office.serve();
    assert_has(office.request(&format!("GET {}", mail.view_path()), "", "").1, "英文原文");
}
