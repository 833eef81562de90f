//! From an interest to a config with sources, and keeping those sources. No config that holds a pack is run.

use std::fs;

use crate::support::{
    http::{Reply, Server},
    *,
};

fn config(home: &Home) -> String {
    fs::read_to_string(home.path("briefd.toml")).unwrap()
}

fn init(arguments: &[&str]) -> (Finished, String) {
    let home = Home::new();
    home.write("feeds.opml", include_str!("../samples/feeds.opml"));
    (home.briefd(&[&["init", "--yes", "--force"], arguments].concat()), config(&home))
}

#[test]
fn init_takes_the_packs_that_fit_the_interests() {
    for (interest, packs) in
        [("climate policy", "climate"), ("芯片", "chips"), ("new cancer drugs", "medicine")]
    {
        let (finished, config) = init(&["--interest", interest, "--title", "Field Notes"]);
        assert_has(finished.ok().stdout, &format!("from the packs for: {packs}\n"));
        assert_has(&config, "title = \"Field Notes\"");
        assert!(config.matches("\n[[source]]").count() >= 12, "{config}");
    }
    assert_has(init(&["--interest", "knitting"]).0.ok().stdout, "the starter feeds of AI news are written");
}

#[test]
fn init_takes_the_owners_own_sources_and_no_pack_unless_asked() {
    let own = ["--interest", "space", "--source", "feeds.opml", "--source", "github:heron/tide"];
    let (finished, config) = init(&own);
    assert_lacks(finished.ok().stdout, "packs");
    assert_has(&config, "url = \"github:heron/tide\"");
    assert!(config.matches("\nurl = \"http").count() > 0 && !config.contains("opml"), "{config}");
    assert_has(init(&[&own[..], &["--topic", "space"]].concat()).1, "nasa.gov");
    let (refused, _) = init(&["--topic", "spaec"]);
    assert_eq!(refused.code, 2);
    assert_has(refused.stderr, "the packs are ai, ");
}

#[test]
fn a_pack_is_added_once_by_any_of_its_names() {
    let home = Home::new();
    home.feeds("", &[story(0, "site.example/a", "12")]);
    assert_has(home.briefd(&["sources", "packs"]).ok().stdout, "climate");
    assert_lacks(home.briefd(&["sources", "add", "--topic", "ai"]).ok().stdout, "Added 0");
    assert_has(config(&home), "speaks_for = [\"OpenAI\"]");
    assert_has(home.briefd(&["sources", "add", "--topic", "人工智能"]).ok().stdout, "Added 0");
}

#[test]
fn the_list_says_what_each_source_has_yielded() {
    let home = Home::new();
    let mut items: Vec<Post> =
        (0..4).map(|number| story(number, &format!("site.example/{number}"), "12")).collect();
    items.push(post("site.example/old", "01", "Godwit sells its ferry", "Godwit has sold its only ferry."));
    home.feeds("", &items);
    assert_has(home.briefd(&["sources", "list"]).ok().stdout, "0 items, 0 shortlisted, 0 in entries");
    home.run();
    home.run();
    assert_has(home.briefd(&["sources", "list"]).ok().stdout, "5 items, 4 shortlisted, 3 in entries");
}

#[test]
fn check_offers_to_remove_what_is_dead_and_not_what_is_down() {
    let (home, server) = (Home::new(), Server::start());
    server.serve("/down", Reply::status(503, ""));
    let source =
        |name: &str, url: &str| format!("# About {name}.\n[[source]]\nname = '{name}'\nurl = '{url}'\n");
    let sources =
        [("gone", server.url("/gone")), ("down", server.url("/down")), ("forum", "reddit:rust".into())];
    home.config(&sources.map(|(name, url)| source(name, &url)).concat());
    let checked = home.briefd(&["check"]).stdout;
    assert_has(&checked, "FAULT source forum: Reddit ended its feeds");
    assert_has(&checked, "briefd sources remove 'gone' 'forum'\n");

    home.briefd(&["sources", "remove", "gone", "forum"]).ok();
    assert_eq!(config(&home).matches("[[source]]").count(), 1);
    assert_has(config(&home), "# About down.\n[[source]]\nname = 'down'");
    assert_has(home.briefd(&["sources", "remove", "down"]).stderr, "no source would be left");
    assert_has(home.briefd(&["sources", "remove", "gone"]).stderr, "has no source \"gone\"");
}
