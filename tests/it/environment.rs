//! `BRIEFD__SECTION__KEY` variables, layered over the config file.

use std::{ffi::OsStr, os::unix::ffi::OsStrExt};

use crate::support::*;

const RUN: &[&str] = &["run", "--json", "--dry-run", "--now", NOW];

/// Has one local feed, so that nothing is fetched.
fn home(tables: &str) -> Home {
    let home = Home::new();
    home.feeds(tables, &[story(0, "a.example/1", "12")]);
    home
}

fn briefd_with(home: &Home, variables: &[(&str, impl AsRef<OsStr>)], arguments: &[&str]) -> Finished {
    let mut command = home.command(arguments);
    for (name, value) in variables {
        command.env(name, value);
    }
    let output = command.output().unwrap();
    Finished {
        code: output.status.code().unwrap(),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

#[track_caller]
fn refusal(home: &Home, variables: &[(&str, impl AsRef<OsStr>)]) -> String {
    let finished = briefd_with(home, variables, RUN);
    assert_eq!(finished.code, 2, "{}\n{}", finished.stdout, finished.stderr);
    finished.stderr
}

#[test]
fn a_variable_outranks_the_file() {
    let home = home("");
    // The first time names no zone. It is in the window in the file's UTC, and before it in Shanghai.
    home.feeds("", &[story(0, "a.example/1", "2026-06-08 12:00:00"), story(1, "a.example/2", "12")]);
    assert_eq!(entries(&home.briefd(RUN).ok().json()).len(), 2);
    let in_shanghai = briefd_with(&home, &[("BRIEFD__TIMEZONE", "Asia/Shanghai")], RUN).ok().json();
    assert_eq!(entries(&in_shanghai).len(), 1);
}

#[test]
fn an_empty_variable_and_one_with_single_underscores_are_no_settings() {
    let variables = [("BRIEFD__WEB__ENABLED", ""), ("BRIEFD_TIMEZONE", "nowhere"), ("BRIEFD_LOG", "warn")];
    briefd_with(&home(""), &variables, RUN).ok();
}

#[test]
fn every_faulty_variable_is_named_with_a_remedy_and_without_its_value() {
    let faults = [
        ("BRIEFD__WEB__LISTN", "unknown key `listn`; did you mean BRIEFD__WEB__LISTEN?"),
        ("BRIEFD__WBE__LISTEN", "unknown key `wbe`; did you mean BRIEFD__WEB__…?"),
        ("BRIEFD__WEB__LISTEN", "`listen`: it must be an IP address and a port"),
        ("BRIEFD__WEB__ENABLED", "`enabled` must be true or false"),
        ("BRIEFD__SERVICE__KEEP_DAYS", "`keep_days` must be a whole number from 100 to 36500"),
        ("BRIEFD__ASK__FOLDERS", "`folders` must be a list of texts"),
        ("BRIEFD__FETCH", "it names a table; set one of its keys, as in BRIEFD__FETCH__ARTICLES"),
        ("BRIEFD__MODEL__EXTRA_BODY__SEED", "`extra_body` is set as a whole; use BRIEFD__MODEL__EXTRA_BODY"),
        ("BRIEFD__MAIL__PASSWORD", "a secret is not a setting"),
        ("BRIEFD__BRIEFING__NAME", "there can be several [[briefing]] tables"),
        ("BRIEFD__SOURCE__0__URL", "there can be several [[source]] tables"),
    ];
    let said = refusal(&home("[[briefing]]\nintrests = []"), &faults.map(|(name, _)| (name, "hunter2")));
    for (name, problem) in faults {
        assert_has(&said, &format!("{name}: {problem}"));
    }
    assert_has(&said, "briefd.toml:3: unknown key `intrests`");
    assert_lacks(&said, "hunter2");
}

#[test]
fn a_value_is_not_coerced() {
    let said =
        refusal(&home(""), &[("BRIEFD__FETCH__TIMEOUT_SECONDS", "2.7"), ("BRIEFD__WEB__ENABLED", "yes")]);
    assert_has(&said, "BRIEFD__FETCH__TIMEOUT_SECONDS: `timeout_seconds` must be a whole number");
    assert_has(&said, "BRIEFD__WEB__ENABLED: `enabled` must be true or false");
}

#[test]
fn a_value_that_is_not_unicode_is_refused_and_not_shown() {
    let said = refusal(&home(""), &[("BRIEFD__MODEL__NAME", OsStr::from_bytes(b"hunter2\xff"))]);
    assert_has(&said, "BRIEFD__MODEL__NAME: its value is not UTF-8");
    assert_lacks(&said, "hunter2");
}

#[test]
fn the_rules_between_keys_hold_for_the_file_and_the_variables_together() {
    let half_a_model = home("[model]\nname = 'm'\neditor = 'builtin'");
    assert_has(half_a_model.briefd(RUN).stderr, "briefd.toml:2: [model] needs `base_url` as well");
    let provider = format!("http://127.0.0.1:{}/v1", free_port());
    briefd_with(&half_a_model, &[("BRIEFD__MODEL__BASE_URL", provider)], &["sources", "list"]).ok();

    let said = refusal(&home(""), &[("BRIEFD__MAIL__PORT", "25")]);
    assert_has(said, "\n  BRIEFD__MAIL__PORT: [mail] needs `from` as well");

    let channel = home("[review.channel]\nkind = 'slack'\nurl_env = 'HOOK'");
    let said = refusal(&channel, &[("BRIEFD__REVIEW__CHANNEL__URL_FILE", "hook")]);
    assert_has(said, "briefd.toml:2, BRIEFD__REVIEW__CHANNEL__URL_FILE: a channel needs one of");
}
