//! What an earlier release wrote, printed and accepted still holds. `tests/released/README.md` describes
//! the archive.

use std::{collections::BTreeMap, fs, process::Command};

use regex::Regex;
use serde_json::Value;

use crate::{
    interests::titles,
    support::{
        smtp::{Received, Smtp},
        *,
    },
};

/// Where the release kept the config and the state.
const RELEASE_FOLDER: &str = "/srv/briefd";

#[test]
fn the_state_opens_with_every_row_and_is_backed_up_first() {
    let home = format_5();
    let mut before = row_counts(&home);
    // A cache, which an upgrade may drop.
    before.remove("embeddings");
    assert_eq!([before["drafts"], before["revisions"], before["outbox"], before["memories"]], [2, 3, 3, 2]);

    home.briefd(&["drafts"]).ok();
    let after = row_counts(&home);
    for (table, rows) in &before {
        assert_eq!(after.get(table), Some(rows), "{table}");
    }
    let database = home.database();
    let integrity: String = database.query_row("PRAGMA integrity_check", [], |row| row.get(0)).unwrap();
    assert_eq!(integrity, "ok");
    assert!(!database.prepare("PRAGMA foreign_key_check").unwrap().exists([]).unwrap());
    assert!(home.path("state/before-upgrade-from-format-5.db").exists());
}

#[test]
fn every_json_field_is_still_printed_with_its_value() {
    let home = format_5();
    let commands = [
        ("drafts", "drafts"),
        ("show-1", "show 1"),
        ("show-2", "show 2"),
        ("outbox", "outbox list --all"),
        ("memory", "memory"),
        ("sources", "sources list"),
        ("trace", "trace 2"),
        ("why", "why https://wire.example/2"),
    ];
    let mut differences = Vec::new();
    for (file, command) in commands {
        let arguments: Vec<&str> = command.split(' ').chain(["--json"]).collect();
        let now = home.briefd(&arguments).ok().json();
        compare(file, &printed(&home, file), Some(&now), &mut differences);
    }
    assert_eq!(differences, [""; 0]);
}

/// A file's polls are stored under its full path, so the config names the old one. `status` does not open it.
#[test]
fn status_still_knows_the_last_run_and_when_each_source_was_read() {
    let home = format_5();
    let config = fs::read_to_string(home.path("briefd.toml")).unwrap();
    home.write("briefd.toml", config.replace("wire.xml", &format!("{RELEASE_FOLDER}/wire.xml")));
    let now = home.briefd(&["status", "--json"]).ok().json();
    let mut differences = Vec::new();
    compare("status", &printed(&home, "status"), Some(&now), &mut differences);
    assert_eq!(differences, [""; 0]);
}

#[test]
fn every_command_still_takes_its_flags() {
    let home = format_5();
    let commands: BTreeMap<String, Vec<String>> = serde_json::from_value(printed(&home, "commands")).unwrap();
    assert_eq!(commands.len(), 48);
    let option_line = Regex::new(r"(?m)^ {2,6}(?:-\w, )?(--[\w-]+)").unwrap();
    for (command, flags) in commands {
        let arguments: Vec<&str> = ["help"].into_iter().chain(command.split_whitespace()).collect();
        let help = home.briefd(&arguments).ok().stdout;
        let taken: Vec<String> = option_line.captures_iter(&help).map(|line| line[1].to_owned()).collect();
        for flag in flags {
            assert!(taken.contains(&flag), "`briefd {command}` has lost {flag}:\n{help}");
        }
    }
}

#[test]
fn the_open_draft_is_approved_and_goes_to_those_who_did_not_unsubscribe() {
    let home = format_5();
    let smtp = add_mail(&home);
    home.briefd(&["approve", "1@2", "--yes"]).ok();
    assert!(smtp.to("@").is_empty(), "the issue that was sent goes out again");

    home.briefd(&["approve", "2@1", "--yes"]).ok();
    let counts = ["a@example.org", "b@example.org", "gone@example.org"].map(|reader| smtp.to(reader).len());
    assert_eq!(counts, [1, 1, 0]);
    assert_has(&smtp.to("a@example.org")[0].text, "Pellam Mail launched shared inboxes for teams.");
    let feed = home.briefd(&["inspect", "feed", "state/archive/tools/feed.xml"]).ok().json();
    assert_eq!(list(&feed["entries"]).len(), 2);
}

/// Draft 2@1 was rendered by the release and stored. A note that is taken away again has the same draft
/// rendered by this build.
#[test]
fn the_templates_render_as_they_did() {
    const MARK: &str = "FROM THE OWNER'S TEMPLATE";
    let as_released = issue_after_approving(&format_5(), "2@1");

    let home = format_5();
    for template in ["templates/briefing.txt", "templates/briefing.html"] {
        home.write(template, MARK.to_owned() + &fs::read_to_string(home.path(template)).unwrap());
    }
    let smtp = add_mail(&home);
    let config = fs::read_to_string(home.path("briefd.toml")).unwrap();
    home.write("briefd.toml", config.replace("[review]\n", "[review]\nquiet_seconds = 0\n"));
    home.briefd(&["edit", "2", "note", "Read this first."]).ok();
    let for_owner = smtp.to("owner@example.org").remove(0);
    for body in [&for_owner.text, &for_owner.html] {
        for words in [MARK, "briefd approve", "Read this first.", "Pellam Mail", "This run"] {
            assert_has(body, words);
        }
    }

    home.briefd(&["edit", "2", "note", ""]).ok();
    home.briefd(&["approve", "2@3", "--yes"]).ok();
    let rendered = smtp.to("a@example.org").remove(0);
    // A new revision gains one flag, for its entry in the other language, and is signed only with a name.
    for (body, flag, as_released) in [
        (rendered.text, " · IN CHINESE", as_released.text),
        (rendered.html, r#" <span class="flag">IN CHINESE</span>"#, as_released.html),
    ] {
        let (before, after) = body.split_once(flag).unwrap();
        assert_eq!(
            [before, after].concat().strip_prefix(MARK),
            Some(&*as_released.replace(" Approved by the owner.", ""))
        );
    }
}

#[test]
fn what_the_release_told_stays_told_in_another_folder() {
    let report = format_5().run_at("2026-09-13T09:00:00Z", &[]);
    assert_eq!(titles(&report), [""; 0]);
    assert_eq!(report["draft"]["review"]["funnel"]["already_told"], 2);
}

/// A home that holds the release's config, templates and state, with the local models off.
fn format_5() -> Home {
    let home = Home::new();
    let archive = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/released/format-5.tar.xz");
    let unpacked = Command::new("tar").args(["-xf", archive]).current_dir(home.path("")).status().unwrap();
    assert!(unpacked.success());
    add_to_config(&home, "[local_models]\nenabled = false");
    home
}

fn add_to_config(home: &Home, tables: &str) {
    let config = fs::read_to_string(home.path("briefd.toml")).unwrap();
    home.write("briefd.toml", format!("{config}\n{tables}\n"));
}

fn add_mail(home: &Home) -> Smtp {
    let smtp = Smtp::start();
    let server = format!("host = '127.0.0.1'\nport = {}\ntls = 'none'", smtp.port);
    add_to_config(
        home,
        &format!("[mail]\nfrom = 'briefd@example.org'\npassword_env = 'MODEL_KEY'\n{server}"),
    );
    smtp
}

fn issue_after_approving(home: &Home, revision: &str) -> Received {
    let smtp = add_mail(home);
    home.briefd(&["approve", revision, "--yes"]).ok();
    smtp.to("a@example.org").remove(0)
}

/// What the release printed, with its paths moved to this home.
fn printed(home: &Home, name: &str) -> Value {
    let text = fs::read_to_string(home.path(&format!("printed/{name}.json"))).unwrap();
    let folder = home.path("").canonicalize().unwrap();
    serde_json::from_str(&text.replace(RELEASE_FOLDER, folder.to_str().unwrap())).unwrap()
}

fn row_counts(home: &Home) -> BTreeMap<String, i64> {
    let database = home.database();
    let sql = "SELECT name FROM pragma_table_list WHERE type = 'table' AND name NOT LIKE 'sqlite%'";
    let mut tables = database.prepare(sql).unwrap();
    let mut counts = BTreeMap::new();
    for table in tables.query_map([], |row| row.get::<_, String>(0)).unwrap() {
        let table = table.unwrap();
        let rows = database.query_row(&format!("SELECT count(*) FROM {table}"), [], |row| row.get(0));
        counts.insert(table, rows.unwrap());
    }
    counts
}

/// Notes each place where `now` lacks or changes what was `released`. New fields are free.
fn compare(place: &str, released: &Value, now: Option<&Value>, differences: &mut Vec<String>) {
    match (released, now) {
        (Value::Object(fields), Some(Value::Object(now))) => {
            for (name, field) in fields {
                compare(&format!("{place}.{name}"), field, now.get(name), differences);
            }
        }
        (Value::Array(items), Some(Value::Array(now))) if items.len() == now.len() => {
            for (index, item) in items.iter().enumerate() {
                compare(&format!("{place}[{index}]"), item, now.get(index), differences);
            }
        }
        (_, Some(now)) if now == released => {}
        (_, Some(now)) => differences.push(format!("{place} was {released}, and is {now}")),
        (_, None) => differences.push(format!("{place} is gone")),
    }
}
