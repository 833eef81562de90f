//! One record of faults, which `/health`, `status`, the page and the owner's notices all read.

use std::{fs, os::unix::net::UnixDatagram, process::Command, time::Duration};

use crate::{
    page::sign_in,
    support::{chat::Chat, office::*, *},
};

fn with_owners_channel() -> (Office, Chat) {
    let (office, chat) = (Office::new(), Chat::start("webhook"));
    office.add(&format!("[review.channel]\n{}", chat.keys()));
    (office, chat)
}

fn times_shown(chat: &Chat, words: &str) -> usize {
    chat.shown().iter().filter(|text| text.contains(words)).count()
}

#[test]
fn a_server_that_refuses_everything_shows_everywhere_is_told_once_and_ends() {
    for (verb, kind) in [("EHLO", "mail_server"), ("RCPT", "owner_mail"), (".", "owner_mail")] {
        let (office, chat) = with_owners_channel();
        office.smtp.outage(Some((verb, b"554 5.7.1 no service")));
        office.run();
        office.run();
        let _service = office.serve();
        assert_eq!((office.request("GET /health", "", "").0, office.faults()), (503, vec![kind.into()]));
        let (cookie, _) = sign_in(&office, &office.briefd(&["signin"]).ok().stdout);
        for shown in [office.briefd(&["status"]).ok().stdout, office.request("GET /drafts/2", &cookie, "").1]
        {
            [", since ", "no service", "briefd outbox"].iter().for_each(|words| assert_has(&shown, words));
        }
        assert_eq!(times_shown(&chat, "no service"), 1);

        office.smtp.outage(None);
        office.briefd(&["outbox", "retry"]).ok();
        office.wait_for_health(200);
        wait_until("the end is told", || times_shown(&chat, "Mended: ") == 1);
    }
}

#[test]
fn an_outage_is_still_a_fault_on_its_sixth_day_and_is_told_once_mail_works() {
    let office = Office::new();
    office.smtp.outage(Some(("MAIL", b"451 4.3.0 down")));
    office.run();
    office.sql("UPDATE faults SET since = since - 6 * 86400; UPDATE outbox SET since = since - 6 * 86400, attempts = 40");
    office.briefd(&["outbox", "retry"]).ok();
    assert_eq!(office.faults(), ["mail_server"]);
    office.smtp.outage(None);
    office.briefd(&["outbox", "retry"]).ok();
    office.wait_for_notice("Draft: ");
    assert_has(office.wait_for_notice("Mended: briefd cannot send mail").text, "4.3.0 down");
}

#[test]
fn a_missing_secret_is_a_fault_before_anything_needs_it() {
    let office = Office::new();
    office.amend("[review]", "[[briefing.channel]]\nkind = 'slack'\nurl_file = 'hook'\n[review]");
    let _service = office.serve();
    assert_has(office.wait_for_notice("The channel slack (weekly) lacks its secret").text, "hook");
    assert_eq!(office.request("GET /health", "", "").0, 503);
    office.write("hook", "http://127.0.0.1:9/hook");
    office.wait_for_notice("Mended: The channel slack");
    assert_eq!((office.request("GET /health", "", "").0, office.smtp.to(OWNER).len()), (200, 2));
}

#[test]
fn a_failed_run_is_a_fault_until_one_works() {
    let office = Office::new();
    let feeds: Vec<_> = (0..4).map(|number| office.path(&format!("site{number}.example.xml"))).collect();
    feeds.iter().for_each(|feed| fs::rename(feed, feed.with_extension("away")).unwrap());
    assert_eq!((office.briefd(&["run", "--now", NOW]).code, office.faults()), (1, vec!["run".into()]));
    office.briefd(&["collect"]).ok();
    assert!(office.faults().contains(&"sources".into()));
    feeds.iter().for_each(|feed| fs::rename(feed.with_extension("away"), feed).unwrap());
    office.briefd(&["collect"]).ok();
    office.run();
    office.wait_for_notice("Mended: The last run of weekly failed");
    assert_eq!(office.faults(), [""; 0]);
}

#[test]
fn a_collection_that_dies_is_a_fault() {
    let office = Office::new();
    let slow =
        http::Server::answering(|_| http::Reply { delay: Duration::from_secs(25), ..http::Reply::ok("") });
    office.set("[[briefing]]", "schedule = 'Mon 08:00'");
    office.add(&format!("[[source]]\nurl = '{}'", slow.url("/feed")));
    let service = office.serve();
    wait_until("only the slow source is left", || !slow.requests().is_empty() && office.count("polls") == 4);
    service.kill_child();
    assert_has(office.wait_for_notice("not being collected").text, "lack of memory");
    assert_eq!(office.request("GET /health", "", "").0, 503);
}

#[test]
fn a_disk_that_takes_no_more_is_a_fault_that_is_told_without_it() {
    let office = Office::new();
    office.draft();
    let serve = office.command(&["serve"]);
    // No file may grow past 512 bytes.
    let mut limited = Command::new("sh");
    limited.args(["-c", "trap '' XFSZ; ulimit -f 1; exec \"$@\" 2>/dev/null", "sh"]).arg(serve.get_program());
    limited.args(serve.get_args()).current_dir(office.path("")).env("MODEL_KEY", provider::KEY);
    let service = Background::listening(&mut limited, office.web_port);
    assert_has(office.wait_for_notice("cannot work").text, "disk space");
    assert_eq!(office.request("GET /health", "", "").0, 503);
    drop(service);
    let _service = office.serve();
    office.wait_for_notice("Mended: briefd cannot work");
}

#[test]
fn a_write_that_waits_stalls_neither_the_page_nor_the_watchdog() {
    let office = Office::new();
    office.draft();
    let holder = office.database();
    holder.execute_batch("BEGIN IMMEDIATE").unwrap();
    let socket = UnixDatagram::bind(office.path("notify")).unwrap();
    // The service's first write waits for 30 s.
    socket.set_read_timeout(Some(Duration::from_secs(20))).unwrap();
    let serve = office.command(&["serve"]);
    let mut command = Command::new("sh");
    command.args(["-c", "WATCHDOG_PID=$$ exec \"$@\"", "sh"]).arg(serve.get_program()).args(serve.get_args());
    command.current_dir(office.path("")).env("MODEL_KEY", provider::KEY);
    command.env("NOTIFY_SOCKET", office.path("notify")).env("WATCHDOG_USEC", "1000000");
    let _service = Background::listening(&mut command, office.web_port);
    for _ in 0..6 {
        socket.recv(&mut [0; 100]).unwrap();
    }
    assert_eq!(["GET /", "GET /health"].map(|line| office.request(line, "", "").0), [200; 2]);
    assert_eq!(office.count("marks WHERE name = 'clock'"), 0, "the write is still waiting");
}

/// Every kind of fault is put into the record, and its two notices are read.
#[test]
fn each_fault_is_told_and_ended_in_the_owners_language() {
    let manual = include_str!("../../docs/service.md");
    let table = between(manual, "| `kind` |", "\n\n");
    let kinds = table.lines().filter_map(|row| row.strip_prefix("| `")?.split('`').next());
    let kinds: Vec<&str> = kinds.filter(|kind| !["mail_missing", "delivery"].contains(kind)).collect();
    assert_eq!(kinds.len(), 16);
    for (language, mended) in [("en", "Mended: "), ("zh", "已恢复：")] {
        let (office, chat) = with_owners_channel();
        office.set("[[briefing]]", &format!("language = '{language}'"));
        office.run();
        for kind in &kinds {
            let before = (office.smtp.to(OWNER).len(), chat.shown().len());
            office.sql(&format!(
                "INSERT INTO faults (kind, subject, detail, since) VALUES ('{kind}', '', '…', 0)"
            ));
            office.briefd(&["outbox", "retry"]).ok();
            office.sql("UPDATE faults SET ended = 60");
            office.briefd(&["outbox", "retry"]).ok();
            let mails =
                office.smtp.to(OWNER).split_off(before.0).into_iter().map(|mail| mail.subject + &mail.text);
            let posts = chat.shown().split_off(before.1);
            let told: Vec<String> = if posts.is_empty() { mails.collect() } else { posts };
            let [began, ended] = &told[..] else { panic!("{kind}: {told:?}") };
            assert_has(ended, mended);
            assert_has(began, "1970");
            assert_eq!(began.contains('。'), language == "zh", "{began}");
        }
    }
}
