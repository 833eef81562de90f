//! The real daemon: schedule, systemd's protocol, reload and faults.

use std::{os::unix::net::UnixDatagram, process::Command, time::Duration};

use chrono::{Timelike, Utc};

use crate::{
    replies::{reply, with_mailbox},
    support::{
        http::{Reply, Server},
        office::*,
        *,
    },
};

/// Schedules one slot a few seconds from now, with a story from this hour.
fn schedule_soon(office: &Office) {
    let soon = Utc::now() + Duration::from_secs(6);
    office.set(
        "[[briefing]]",
        &format!("schedule = '{} {} {} * * *'", soon.second(), soon.minute(), soon.hour()),
    );
    office.write("site0.example.xml", rss(&[story(0, "site0.example/now", &Utc::now().to_rfc3339())]));
}

#[test]
fn a_scheduled_tick_leads_through_draft_and_reply_to_delivery() {
    let ((office, imap), monitor) = (with_mailbox(false), Server::answering(|_| Reply::ok("")));
    office.add(&format!("[service]\nping_url = '{}'", monitor.url("/ping")));
    schedule_soon(&office);
    let socket = UnixDatagram::bind(office.path("notify")).unwrap();
    socket.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    let hears = |word: &str| {
        let mut buffer = [0; 200];
        while !socket.recv(&mut buffer).map(|length| buffer[..length].starts_with(word.as_bytes())).unwrap() {
        }
    };
    let mut command = Command::new("sh");
    let serve = office.command(&["serve"]);
    command
        .args(["-c", "WATCHDOG_PID=$$ exec \"$@\"", "sh"])
        .arg(serve.get_program())
        .args(serve.get_args())
        .current_dir(office.path(""));
    command
        .env("MODEL_KEY", provider::KEY)
        .env("NOTIFY_SOCKET", office.path("notify"))
        .env("WATCHDOG_USEC", "20000000");
    let mut service = Background(command.spawn().unwrap());
    hears("READY=1");
    hears("WATCHDOG=1");
    assert_has(office.briefd(&["serve"]).stderr, "already serves");

    imap.put("INBOX", &reply(&office.wait_for_notice("Draft: "), "approve"));
    office.wait_for_notice("3 of 3 sent");
    assert_eq!((office.counts(), monitor.requests().len()), ([1; 3], 1));
    assert_eq!(office.request("GET /health", "Host: monitor\r\n", "").0, 200);
    let status = office.briefd(&["status", "--json"]).ok().json();
    assert!(status["serving"] == true && status["briefings"][0]["last_run"]["run"] == "1", "{status:#}");

    signal(service.0.id(), "-TERM");
    hears("STOPPING=1");
    assert!(service.0.wait().unwrap().success());
}

#[test]
fn a_child_that_is_killed_leaves_the_service_up_and_the_retry_goes_by_words() {
    let (office, slow) =
        (Office::new(), Server::answering(|_| Reply { delay: Duration::from_secs(60), ..Reply::ok("") }));
    office.add(&format!("[model]\nbase_url = '{}'\nname = 'slow'", slow.url("")));
    schedule_soon(&office);
    let service = office.serve();
    wait_until("the run is under way", || !slow.requests().is_empty());
    slow.serve("/chat/completions", Reply::status(401, ""));
    service.kill_child();
    assert_has(office.wait_for_notice("Draft: ").text, "ran out of memory");
}

#[test]
fn a_bad_edit_keeps_the_old_config_and_a_good_one_is_taken() {
    let office = Office::new();
    office.draft();
    let service = office.serve();
    wait_until("it is healthy", || office.request("GET /health", "", "").0 == 200);
    office.set("[web]", "public_ur1 = 'https://brief.example'");
    signal(service.0.id(), "-HUP");
    assert_has(office.wait_for_notice("was not taken").text, "did you mean `public_url`");
    assert_eq!(office.request("GET /health", "", "").0, 503);
    office.amend("public_ur1", "public_url");
    wait_until("the file's change is noticed", || {
        office.request("GET /", "Host: brief.example\r\n", "").0 == 200
    });
    assert_eq!(office.request("GET /health", "", "").0, 200);
}

#[test]
fn an_unanswered_draft_gets_one_reminder_and_stays_open() {
    let office = Office::new();
    office.draft();
    office.database().execute("UPDATE offers SET offered = offered - 90000", []).unwrap();
    let service = office.serve();
    office.wait_for_notice("Reminder");
    drop(service);
    let _service = office.serve();
    std::thread::sleep(Duration::from_secs(3));
    assert_eq!((office.smtp.to(OWNER).len(), office.shown()["state"].as_str()), (2, Some("open")));
}

#[test]
fn a_damaged_database_is_named_and_the_owner_hears_without_it() {
    let office = Office::new();
    office.write("state/briefd.db", "not a database, though it is long enough to have been one".repeat(40));
    let finished = office.briefd(&["drafts"]);
    assert_eq!(finished.code, 1);
    assert_has(finished.stderr, "briefd restore");
    let _service = office.serve();
    assert_has(office.wait_for_notice("cannot work").text, "damaged");
}
