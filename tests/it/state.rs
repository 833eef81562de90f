//! The database outlasts kills, rivals and newer versions.

use std::{process::Stdio, time::Instant};

use crate::support::*;

fn home_with_stories() -> Home {
    let home = Home::new();
    home.feeds(
        "",
        &(0..4).map(|number| story(number, &format!("site{number}.example/a"), "12")).collect::<Vec<_>>(),
    );
    home
}

fn start_run(home: &Home) -> std::process::Child {
    home.command(&["run", "--now", NOW]).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

#[test]
fn a_run_killed_at_any_point_leaves_a_usable_database() {
    let started = Instant::now();
    home_with_stories().run();
    let (whole, home) = (started.elapsed(), home_with_stories());
    for step in 0..16 {
        let mut run = start_run(&home);
        std::thread::sleep(whole.mul_f32((step as f32 / 15.0).powi(2)));
        run.kill().unwrap();
        run.wait().unwrap();
    }
    assert_eq!(home.run()["outcome"], "complete");
    let check: String = home.database().query_row("PRAGMA integrity_check", [], |row| row.get(0)).unwrap();
    assert_eq!(
        (check.as_str(), home.count("items"), home.count("runs WHERE outcome = 'running'")),
        ("ok", 4, 0)
    );
    assert!(home.count("runs WHERE outcome = 'interrupted'") > 0);
}

#[test]
fn runs_at_once_take_turns_and_leave_one_open_draft() {
    let home = home_with_stories();
    let runs: Vec<_> = (0..3).map(|_| start_run(&home)).collect();
    runs.into_iter().for_each(|mut run| assert!(run.wait().unwrap().success()));
    assert_eq!(["items", "drafts", "drafts WHERE state = 'open'"].map(|rows| home.count(rows)), [4, 3, 1]);
}

#[test]
fn a_newer_database_is_refused_untouched() {
    let home = home_with_stories();
    home.run();
    home.database().pragma_update(None, "user_version", 999).unwrap();
    let before = std::fs::read(home.path("state/briefd.db")).unwrap();
    let finished = home.briefd(&["run"]);
    assert_eq!(finished.code, 1);
    assert_has(finished.stderr, "newer briefd");
    assert!(std::fs::read(home.path("state/briefd.db")).unwrap() == before);
}

#[test]
fn a_dry_run_stores_nothing_and_a_standalone_run_replaces_nothing() {
    let home = home_with_stories();
    assert_eq!(entries(&home.run_at(NOW, &["--dry-run"])).len(), 3);
    assert!(!home.path("state").exists());
    home.run();
    home.run_at(NOW, &["--dry-run"]);
    home.run_at(NOW, &["--interest", "tidal power"]);
    let drafts = home.briefd(&["drafts", "--json"]).ok().json();
    assert_eq!(list(&drafts).iter().map(|draft| &draft["state"]).collect::<Vec<_>>(), ["standalone", "open"]);
}
