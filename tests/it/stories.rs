//! What counts as one story, and that a story stays the same one.

use std::fs;

use serde_json::json;

use crate::{
    interests::posts,
    support::{provider::*, *},
};

fn a_word_in_another_sense_trips_no_rule(home: &Home) {
    let week = posts(&[
        [
            "Sprocket reaches a million weekly users",
            "Sprocket said on Friday that it has a million weekly users.",
        ],
        ["华尔街日报：青石科技完成裁员", "青石科技已完成一轮裁员，涉及三百名员工。"],
        [
            "Heron's tidal station has run since May 12",
            "Heron said that its tidal station has run since May 12.",
        ],
    ]);
    home.feeds("", &week);
    assert_eq!(entries(&home.run()).len(), 3);
}

/// If "May" in the older report's title made it a preview, its retelling would pass as news.
fn a_date_in_may_is_no_preview(home: &Home) {
    let old = "Heron opened its tidal power station off the northern coast on May 28.";
    let week = [
        post("one.example/a", "01", "Heron opened a tidal power station on May 28", old),
        story(0, "two.example/a", "12"),
    ];
    home.feeds("", &week);
    assert_eq!(home.run()["outcome"], "empty");
    assert_eq!(home.why("two.example/a")["verdict"], "retold");
}

fn a_preview_does_not_age_the_launch(home: &Home) {
    let ahead = "Northlake will release its Tern 2 model next week, the company said.";
    let done = "Northlake released its Tern 2 model on Friday.";
    let week = [
        post("one.example/a", "05", "Northlake to release Tern 2 model next week", ahead),
        post("two.example/a", "12", "Northlake releases Tern 2 model", done),
    ];
    home.feeds("", &week);
    assert_has(&entries(&home.run())[0]["published"], "2026-06-12");
}

fn a_large_story_does_not_swallow_its_neighbour(home: &Home) {
    let mut week: Vec<Post> =
        ["releases", "launches", "unveils", "ships", "introduces", "debuts", "rolls out"]
            .iter()
            .enumerate()
            .map(|(site, verb)| {
                let text = format!(
                    "Northlake {verb} Tern 2, a language model that leads {} coding tests.",
                    site + 2
                );
                post(
                    &format!("site{site}.example/a"),
                    "11",
                    &format!("Northlake {verb} its Tern 2 model"),
                    &text,
                )
            })
            .collect();
    let sued = "A group of novelists has sued Northlake in a federal court for copying their books.";
    week.push(post("court.example/a", "12", "Novelists sue Northlake over copied books", sued));
    home.feeds("", &week);
    let report = home.run();
    assert_eq!(entries(&report).iter().map(|entry| list(&entry["links"]).len()).collect::<Vec<_>>(), [7, 1]);
}

fn four_hundred_copies_are_one_story(home: &Home) {
    let copies: Vec<Post> = (0..400).map(|site| story(0, &format!("site{site}.example/a"), "12")).collect();
    home.write("wire.xml", rss(&copies));
    home.config("[fetch]\narticles = false\n[[source]]\npath = 'wire.xml'");
    let report = home.run();
    assert_eq!((entries(&report).len(), list(&report["shortlist"]).len()), (1, 1));
}

both_ways!(
    a_word_in_another_sense_trips_no_rule,
    a_date_in_may_is_no_preview,
    a_preview_does_not_age_the_launch,
    a_large_story_does_not_swallow_its_neighbour,
    four_hundred_copies_are_one_story
);

#[test]
fn a_near_miss_keeps_its_title_and_link_as_an_entry() {
    let home = Home::new();
    let retold = "Plover has recalled folding bicycles, as a hinge can crack. Owners get a refund.";
    let week = [
        story(0, "one.example/a", "12"),
        story(1, "two.example/a", "12"),
        post("three.example/a", "12", "Cracking hinge makes Plover recall folding bicycles", retold),
    ];
    home.feeds(
        "[[briefing]]\nmax_entries = 1\n[[source]]\npath = 'one.example.xml'\nname = 'own'\nweight = 100",
        &week,
    );
    let near_miss = home.run()["draft"]["review"]["near_misses"][0].clone();
    assert_has(&near_miss["title"], "Plover");
    home.briefd(&["edit", "1", "swap", "1", "4"]).ok();
    let entry = &home.briefd(&["show", "1", "--json"]).ok().json()["entries"][0];
    assert_eq!([&entry["title"], &entry["links"][0]], [&near_miss["title"], &near_miss["link"]]);
}

#[test]
fn what_was_told_stays_told_when_its_source_is_renamed_and_moved() {
    let home = Home::new();
    let config = |name: &str| home.config(&format!("[[source]]\nname = '{name}'\npath = '{name}'"));
    home.write("old/a.md", crate::founding::NOTICES[0][0]);
    config("old");
    assert_eq!(entries(&home.run()).len(), 1);
    home.briefd(&["approve", "1@1", "--yes"]).ok();
    fs::rename(home.path("old"), home.path("new")).unwrap();
    config("new");
    assert_eq!(home.run()["draft"]["review"]["funnel"]["already_told"], 1);
}

/// More stories than the shortlist holds, with no word in common.
fn crowded_week() -> Vec<Post> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut word = || -> String { (0..8).map(|_| random.lowercase()).collect() };
    let invented = |number| {
        let [who, what, place] = [word(), word(), word()];
        let text = format!("The {who} opened its {what} at {place} with {} and {}.", word(), word());
        post(&format!("wire.example/{number}"), "12", &format!("{who} opens {what} at {place}"), &text)
    };
    (0..60).map(invented).collect()
}

#[test]
fn a_model_goes_through_the_headlines_and_its_choice_leads_the_shortlist() {
    let provider = Provider::start(|asked| match asked.text.contains("HEADLINES") {
        true => Say::Text(json!({"best": [55, 9999]}).to_string()),
        false => finish(),
    });
    let home = Home::new();
    home.feeds(&provider.table(""), &crowded_week());
    let first = home.run()["shortlist"][0]["title"].as_str().unwrap().to_owned();
    assert_has(&provider.heard()[0], &format!("\n55. {first} "));
}

#[test]
fn a_failed_look_at_the_headlines_is_said_and_the_work_goes_on() {
    let provider = Provider::start(|asked| match asked.text.contains("HEADLINES") {
        true => Say::Text("I cannot".into()),
        false => finish(),
    });
    let home = Home::new();
    home.feeds(&provider.table(""), &crowded_week());
    let report = home.run();
    assert_has(&report["notes"], "did not go through the week's headlines");
    assert_eq!(list(&report["shortlist"]).len(), 30);
}
