//! The command line's contract.

use serde_json::json;

use crate::support::*;

pub fn sample(home: &Home) {
    let report = home.briefd(&["run", "--sample", "--json"]).ok().json();
    assert_eq!(report["outcome"], "complete", "{report:#}");
    assert_eq!(statuses(&report, "Audio input works only"), ["confirmed"]);
    assert_eq!(statuses(&report, "to 70"), ["reported"], "{report:#}");
    assert_has(std::fs::read_to_string(report["draft"]["files"][1].as_str().unwrap()).unwrap(), "SAMPLE");
    assert!(!home.path("state").exists());
}

#[test]
fn the_sample_is_a_full_briefing_and_touches_no_state() {
    sample(&Home::new());
}

#[test]
fn a_misspelt_key_is_named_with_file_line_and_the_nearest_key() {
    let home = Home::new();
    home.config("[[briefing]]\nintrests = ['a']");
    let finished = home.briefd(&["run", "--sample"]);
    assert_eq!(finished.code, 2);
    assert_has(finished.stderr, "briefd.toml:3: unknown key `intrests`; did you mean `interests`?");
}

#[test]
fn a_chinese_briefing_has_chinese_labels_and_prefers_chinese_sources() {
    let home = Home::new();
    home.config("[[briefing]]\nlanguage = 'zh'");
    let shown = home.briefd(&["run", "--sample"]).ok().stdout;
    ["仅供审阅人查看", "Northlake 开源 Tern 2", "示例"].iter().for_each(|words| assert_has(&shown, words));
}

#[test]
fn show_gives_the_owner_notes_that_readers_do_not_get() {
    let home = Home::new();
    home.feeds("", &[story(0, "a.example/1?utm_source=x", "12")]);
    home.run();
    assert_has(home.briefd(&["show", "1@1"]).ok().stdout, "by words alone");
    assert_lacks(home.briefd(&["show", "1", "--as-reader"]).ok().stdout, "Funnel");
    assert_eq!(home.briefd(&["show", "7"]).code, 2);
    assert_has(home.briefd(&["why", "http://www.a.example/1/"]).ok().stdout, "part of entry 1");
}

#[test]
fn inspect_prints_a_line_for_each_input() {
    let home = Home::new();
    let lines = |arguments: &[&str]| -> Vec<serde_json::Value> {
        home.briefd(arguments).ok().stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    };
    home.write("f.xml", rss(&[story(0, "a.example/1", "12")]));
    let feeds = lines(&["inspect", "feed", "f.xml", "missing"]);
    assert_eq!(feeds[0]["entries"][0]["published"], "2026-06-12T10:00:00+00:00");
    assert_eq!(feeds[1]["id"], "missing");
    assert_null(&feeds[1], "entries");

    home.write("p.html", "<title>Tides</title><time datetime='2026-06-12'></time><nav>Menu</nav><p>The tide came in twice today, as it always does.</p>");
    assert_eq!(
        lines(&["inspect", "page", "p.html"]),
        [
            json!({"id": "p.html", "title": "Tides", "date": "2026-06-12", "text": "The tide came in twice today, as it always does."})
        ]
    );

    let rows = [0, 1, 0]
        .map(|number| story(number, "a.example/", "12"))
        .map(|item| json!({"id": 1, "title": item.title, "text": item.text}).to_string());
    home.write("e.jsonl", rows.join("\n"));
    let events = lines(&["inspect", "events", "e.jsonl"]);
    assert!(events[0]["event"] == events[2]["event"] && events[0]["event"] != events[1]["event"]);

    let claims = ["Heron will cut 140 jobs.", "Heron will cut 1,400 jobs."];
    home.write(
        "c.jsonl",
        claims
            .map(|claim| {
                json!({"id": "c", "document": "Heron said it will cut 140 jobs.", "claim": claim}).to_string()
            })
            .join("\n"),
    );
    assert_eq!(
        lines(&["inspect", "claims", "c.jsonl"]).iter().map(|row| &row["supported"]).collect::<Vec<_>>(),
        [true, false]
    );
}
