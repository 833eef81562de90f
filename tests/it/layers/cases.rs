//! Small crates that show what each rule refuses, and what it lets pass.

use super::{faults, source::Crate};

/// Checks these files, beside a few that they can import or replace.
#[track_caller]
fn assert_faults(files: &[(&str, &str)], expected: &[&str]) {
    let others = [
        ("cli/mod.rs", "pub fn main() {}"),
        ("clients/mod.rs", "pub mod chat; pub mod smtp;"),
        ("clients/chat.rs", "pub struct Endpoint;"),
        ("clients/smtp.rs", "pub struct Connection;"),
        ("run/mod.rs", ""),
        ("store/mod.rs", "pub fn queue_mail_notice() {}"),
    ];
    assert_eq!(faults(&Crate::parse(&[&others, files].concat())), expected, "{files:#?}");
}

#[test]
fn an_import_that_points_up_is_found_however_it_is_written() {
    for text in [
        "use crate::cli;",
        "use crate::{store::{self, Store}, cli::{main as start,},};",
        "use super::super::cli::*;",
        "fn run() { crate::cli::main() }",
        "macro_rules! start { () => { $crate::cli::main() } }",
        "const QUOTE: char = '\"'; fn run<'a>(_: &'a str) { crate::cli::main(\"//\") }",
        "#[cfg(test)] mod tests { fn case() {} } use crate::cli;",
    ] {
        assert_faults(&[("run/steps.rs", text)], &["run/steps.rs imports cli, which is above it"]);
    }
}

#[test]
fn comments_strings_tests_and_imports_that_point_down_pass() {
    for text in [
        "use crate::{clients::chat, store::Store};",
        "// use crate::cli;\n/* crate::cli */",
        r##"const HELP: [&str; 2] = ["\" crate::cli", r#"" crate::cli"#];"##,
        "#[cfg(test)] mod tests { fn case() {} use crate::cli; }",
    ] {
        assert_faults(&[("run/steps.rs", text)], &[]);
    }
    assert_faults(&[("run/mod.rs", "#[cfg(test)] mod tests;"), ("run/tests.rs", "use crate::cli;")], &[]);
}

#[test]
fn a_new_folder_needs_a_layer() {
    assert_faults(&[("helpers/mod.rs", "")], &["helpers/mod.rs is in no layer"]);
}

#[test]
fn a_circle_is_found_between_files_subfolders_and_the_folders_of_a_row() {
    assert_faults(
        &[
            ("run/a.rs", "use super::b;"),
            ("run/b.rs", "use crate::run::c;"),
            ("run/c.rs", "use super::a::A;"),
        ],
        &["circle: run/a -> run/b -> run/c -> run/a"],
    );
    assert_faults(
        &[("run/a.rs", "use super::b;"), ("run/b/mod.rs", ""), ("run/b/inner.rs", "use crate::run::a;")],
        &["circle: run/a -> run/b -> run/a"],
    );
    assert_faults(
        &[("run/mod.rs", "use crate::ops;"), ("ops/mod.rs", "use crate::run;")],
        &["circle: ops -> run -> ops"],
    );
}

#[test]
fn a_child_may_use_its_parents_own_types_but_a_re_export_hides_no_circle() {
    let with_parent = |text| {
        [
            ("run/mod.rs", text),
            ("run/a.rs", "use super::b; pub struct Plan;"),
            ("run/b.rs", "use super::Plan;"),
        ]
    };
    assert_faults(&with_parent("pub struct Plan; fn run() { a::start(); b::finish() }"), &[]);
    for re_export in ["pub use self::a::Plan;", "pub use a::*;"] {
        assert_faults(&with_parent(re_export), &["circle: run/a -> run/b -> run/a"]);
    }
}

#[test]
fn a_reserved_job_passes_in_its_own_folder_alone() {
    for (text, job, folder) in [
        ("use crate::clients::smtp::Connection; fn go() { open.begin(from, to) }", "sends mail", "deliver"),
        ("use crate::clients::smtp; fn go() { smtp::Connection::begin(open) }", "sends mail", "deliver"),
        ("use crate::clients::chat::Endpoint; fn go() { room.post(text) }", "posts to a chat", "deliver"),
        ("use lettre::AsyncSmtpTransport;", "speaks SMTP", "clients"),
        ("fn go() { store.queue_chat_notice(letter) }", "queues a notice", "notify"),
        ("const ALL: &str = \"SELECT id\n FROM drafts\";", "holds SQL", "store"),
        ("use rusqlite::Connection;", "holds SQL", "store"),
    ] {
        assert_faults(&[("ops/job.rs", text)], &[&format!("ops/job.rs {job}, which only {folder}/ may")]);
        assert_faults(&[(&format!("{folder}/job.rs"), text)], &[]);
    }
    assert_faults(&[("ops/job.rs", "use crate::clients::smtp::Connection; fn go() { open.close() }")], &[]);
}

#[test]
fn plain_types_and_text_may_not_read_the_clock_or_do_io() {
    for (text, used) in [
        ("use chrono::Utc as Clock; fn age() { Clock::now() }", "chrono::Utc::now"),
        ("use std::{fmt, time::Instant};", "std::time::Instant"),
        ("fn load() { std::fs::read(path) }", "std::fs::read"),
        ("fn load() { path.exists() }", ".exists()"),
        ("fn show() { println!() }", "println!"),
    ] {
        for file in ["model/item.rs", "text/dates.rs"] {
            let fault = format!("{file} uses {used}, but may read no clock and do no I/O");
            assert_faults(&[(file, text)], &[&fault]);
        }
        assert_faults(&[("run/steps.rs", text)], &[]);
    }
    assert_faults(&[("model/item.rs", "use std::time::Duration; fn age(now: chrono::DateTime) {}")], &[]);
}
