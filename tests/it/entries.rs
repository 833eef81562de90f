//! The keyless entry, from a config and files to the draft.

use crate::support::{Home, assert_has, entries, post, story};

#[test]
fn only_my_language_passes_over_a_story_with_no_text_in_it() {
    let items = [
        story(0, "one.example/a", "12"),
        post(
            "two.example/a",
            "12",
            "青石科技完成新一轮融资",
            "机器人公司青石科技宣布完成2亿元融资，由白杨资本领投。",
        ),
    ];
    let home = Home::new();
    home.feeds("", &items);
    assert_eq!(entries(&home.run()).len(), 2);

    home.feeds("[[briefing]]\nonly_my_language = true", &items);
    let report = home.run();
    let [entry] = entries(&report) else { panic!("{report:#}") };
    assert_has(&entry["title"], "Heron");
    assert_has(&report["draft"]["review"]["unreadable"][0]["reason"], "only_my_language");
    assert_has(home.why("https://two.example/a"), "only_my_language");
}

#[test]
fn a_word_in_angle_brackets_in_a_note_reaches_the_reader() {
    for file in ["notes/a.md", "notes/a.txt"] {
        let home = Home::new();
        home.config("[[source]]\npath = 'notes'");
        home.write(
            file,
            "Poster session\n\nPublished: 2026-06-12\n\nSend your poster as <name>.pdf by 20 June.\n",
        );
        let report = home.run();
        assert_eq!(entries(&report)[0]["claims"][0]["text"], "Send your poster as <name>.pdf by 20 June.");
        let shown = home.briefd(&["show", report["draft"]["id"].to_string().trim_matches('"')]).ok();
        assert_has(shown.stdout, "<name>.pdf");
    }
}

#[test]
fn a_story_that_no_sentence_tells_gives_way_and_is_told_if_there_is_room() {
    let title = "Quillo confirms a breach of its customer records";
    let vague = |link| post(link, "12", title, "It was bound to happen sooner or later, some would argue.");
    let items = [vague("one.example/a"), vague("two.example/a"), story(0, "three.example/a", "12")];
    let home = Home::new();
    home.feeds("[[briefing]]\nmax_entries = 1", &items);
    let report = home.run();
    assert_has(&report["shortlist"][0]["title"], "Quillo");
    assert_has(&entries(&report)[0]["title"], "Heron");
    assert_has(home.why("https://one.example/a"), "would make a poor entry");
    assert_has(&report["draft"]["review"]["near_misses"][0]["title"], "Quillo");

    home.feeds("", &items);
    assert_has(&entries(&home.run())[0]["title"], "Quillo");
}

#[test]
fn inspect_tells_the_stories_that_got_no_place_too() {
    let home = Home::new();
    home.feeds(
        "[[briefing]]\nmax_entries = 1",
        &[story(0, "one.example/a", "12"), story(1, "two.example/a", "12")],
    );
    let report = home.run();
    let printed = home.briefd(&["inspect", "entries"]).ok().stdout;
    let rows: Vec<serde_json::Value> =
        printed.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let [first, second] = &rows[..] else { panic!("{printed}") };
    assert_eq!(first["entry"]["claims"][0]["text"], entries(&report)[0]["claims"][0]["text"]);
    assert_eq!(second["entry"]["title"], report["shortlist"][1]["title"]);
}
