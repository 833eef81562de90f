//! The log's level and place, and streams that cannot be written.
//!
//! The journal's own socket has a fixed path on the host, so no test here writes to it.

use std::fs::File;

use crate::support::*;

const RUN: [&str; 4] = ["run", "--json", "--now", NOW];
const PROGRESS: &str = "Merging and ranking";
const WARNING: &str = "could not be read";

#[test]
fn briefd_log_sets_the_lowest_level_that_is_logged() {
    for (level, has_warning, has_progress) in [
        ("error", false, false),
        ("warn", true, false),
        ("info", true, true),
        ("DEBUG", true, true),
        ("", true, true),
    ] {
        let home = home_with_a_broken_source();
        let collected = run_to_end(home.command(&["collect"]).env("BRIEFD_LOG", level));
        assert_eq!(collected.stderr.contains(WARNING), has_warning, "{level}: {}", collected.stderr);
        let run = run_to_end(home.command(&RUN).env("BRIEFD_LOG", level)).ok();
        assert_eq!(run.stderr.contains(PROGRESS), has_progress, "{level}: {}", run.stderr);
        assert_eq!(entries(&run.json()).len(), 1);
    }
}

#[test]
fn an_unknown_level_is_named_and_the_default_is_used() {
    let run = run_to_end(home_with_a_broken_source().command(&RUN).env("BRIEFD_LOG", "loud")).ok();
    assert_has(&run.stderr, "BRIEFD_LOG is ignored; set it to error, warn, info or debug");
    assert_has(&run.stderr, PROGRESS);
}

#[test]
fn a_full_stderr_changes_no_result_and_no_exit_code() {
    let home = home_with_a_broken_source();
    let run = run_to_end(home.command(&RUN).stderr(full_device())).ok();
    assert_eq!(entries(&run.json()).len(), 1);
    for (command, code) in [
        ("show 7", 2),
        ("no-such-command", 2),
        ("approve 1", 1),
        ("approve 1@1 --yes", 0),
        ("approve 1@1 --yes", 0),
        ("edit 1 drop 1", 5),
    ] {
        let arguments: Vec<&str> = command.split(' ').collect();
        assert_eq!(run_to_end(home.command(&arguments).stderr(full_device())).code, code, "{command}");
    }
}

#[test]
fn a_full_stdout_is_a_failure_with_its_cause_and_no_panic() {
    let home = home_with_a_broken_source();
    for command in [
        &format!("run --now {NOW}"),
        "drafts",
        "show 1",
        "show 1 --json",
        "trace 1",
        "why a.example/1",
        "status",
        "outbox",
        "sources list",
        "sources export",
        "topics",
        "inspect feed a.example.xml",
        "approve 1@1 --yes",
    ] {
        let arguments: Vec<&str> = command.split(' ').collect();
        let finished = run_to_end(home.command(&arguments).stdout(full_device()));
        assert_eq!(finished.code, 1, "{command}: {}", finished.stderr);
        assert_lacks(&finished.stderr, "panicked");
        assert_has(&finished.stderr, "No space left");
    }
    let with_both_full = run_to_end(home.command(&["drafts"]).stdout(full_device()).stderr(full_device()));
    assert_eq!(with_both_full.code, 1);
}

fn home_with_a_broken_source() -> Home {
    let home = Home::new();
    home.feeds("", &[story(0, "a.example/1", "12"), story(1, "b.example/1", "12")]);
    home.write("b.example.xml", "broken");
    home
}

/// Every write to it fails, as on a full disk.
fn full_device() -> File {
    File::options().write(true).open("/dev/full").unwrap()
}
