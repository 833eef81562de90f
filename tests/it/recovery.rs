//! A database that is lost, a restore that is cut short, and inputs that kill.

use std::{fs, process::Stdio, time::Instant};

use crate::support::{office::*, *};

fn with_backup() -> Office {
    let office = Office::new();
    office.draft();
    office.approve("1@1").ok();
    office.briefd(&["backup"]).ok();
    office.briefd(&["backup", "newest.db"]).ok();
    office
}

#[test]
fn a_lost_database_names_the_latest_backup_and_is_restored_from_it() {
    type Loss = fn(Vec<u8>) -> Option<Vec<u8>>;
    let losses: [Loss; 4] = [
        |_| Some(Vec::new()),
        |_| None,
        |whole| Some(whole[..9000].to_vec()),
        |whole| Some(vec![0; whole.len()]),
    ];
    for lose in losses {
        let office = with_backup();
        let file = office.path("state/briefd.db");
        match lose(fs::read(&file).unwrap()) {
            Some(rest) => fs::write(&file, rest).unwrap(),
            None => fs::remove_file(&file).unwrap(),
        }
        for command in [&["status"][..], &["run", "--now", NOW], &["run", "--dry-run"]] {
            let finished = office.briefd(command);
            assert_eq!(finished.code, 1, "{}", finished.stdout);
            assert_has(finished.stderr, "newest.db`, which is the latest backup");
        }
        assert_has(office.briefd(&["restore", "newest.db"]).ok().stdout, "No newer database could be read");
        assert_eq!(office.shown()["state"], "approved");
    }
}

#[test]
fn a_database_that_is_emptied_under_the_service_is_told_once_and_so_is_its_restoring() {
    let office = with_backup();
    let service = office.serve();
    office.wait_for_health(200);
    office.write("state/briefd.db", "");
    assert_has(office.wait_for_notice("cannot work").text, "newest.db");
    assert_eq!(office.request("GET /health", "", "").0, 503);
    wait_until("it is noted as told", || {
        fs::read_to_string(office.path("state/database-fault.json")).unwrap().contains(r#""mail":true"#)
    });
    drop(service);
    office.briefd(&["restore", "newest.db"]).ok();
    let _service = office.serve();
    office.wait_for_notice("Mended: briefd cannot work");
    assert_eq!(office.smtp.to(OWNER).iter().filter(|mail| mail.subject.contains("cannot work")).count(), 2);
}

#[test]
fn damage_that_no_query_meets_is_found() {
    let office = with_backup();
    let sql = "SELECT rootpage FROM sqlite_schema WHERE name = 'rejections'";
    let page: u32 = office.database().query_row(sql, [], |row| row.get(0)).unwrap();
    let mut whole = fs::read(office.path("state/briefd.db")).unwrap();
    whole[(page as usize - 1) * 4096..][..4096].fill(7);
    office.write("state/briefd.db", whole);
    assert_has(office.briefd(&["check"]).stdout, "latest backup");
    assert_has(office.briefd(&["collect"]).stderr, "latest backup");
}

#[test]
fn killed_commands_lose_nothing_and_leave_nothing_to_pile_up() {
    let office = with_backup();
    office.briefd(&["outbox", "unsubscribe", "a@list.example"]).ok();
    let leftovers = || {
        let folders = ["", "state", "state/backups"].map(|folder| fs::read_dir(office.path(folder)).unwrap());
        let parts = folders
            .into_iter()
            .flatten()
            .flatten()
            .filter(|file| file.file_name().to_string_lossy().contains("part-"));
        parts.filter(|part| fs::read_dir(part.path()).is_ok_and(|mut inside| inside.next().is_some())).count()
    };
    let mut most_left = 0;
    for command in [&["restore", "newest.db"][..], &["run", "--dry-run", "--now", NOW]] {
        let started = Instant::now();
        office.briefd(command).ok();
        let whole = started.elapsed();
        for step in 0..30 {
            let killed = Background(
                office.command(command).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap(),
            );
            std::thread::sleep(whole * step / 30);
            drop(killed);
            most_left = most_left.max(leftovers());
            assert_has(office.briefd(&["outbox"]).ok().stdout, "a@list.example is unsubscribed");
        }
        office.briefd(command).ok();
    }
    assert_eq!((most_left, leftovers()), (1, 0));
}

#[test]
fn a_child_that_dies_on_one_file_goes_on_without_it_and_names_it() {
    let office = Office::new();
    office.set("[[briefing]]", "schedule = 'Mon 08:00'");
    office.add("[[source]]\npath = 'notes'");
    office.write("notes/good.md", "# Heron\n2026-06-12\n\nHeron has opened a station.");
    office.write(
        "notes/slow.html",
        format!("<html>{}", "<p>A line that takes a while to read.</p>".repeat(200_000)),
    );
    let log = fs::File::create(office.path("log")).unwrap();
    let service = Background::listening(
        office.command(&["serve"]).env("BRIEFD_LOG", "debug").stderr(log),
        office.web_port,
    );
    let logged = |words: &str| fs::read_to_string(office.path("log")).unwrap().contains(words);
    wait_until("the file is being parsed", || logged("slow.html"));
    service.kill_child();
    wait_until("the collection is done", || logged("Polled 5 sources"));
    assert!(logged("slow.html, and goes on without it"));
    assert_eq!((office.count("items"), office.faults().len()), (5, 0));
    assert_eq!(office.count("marks WHERE value LIKE '%slow.html: briefd died while reading it%'"), 1);
}

#[test]
fn a_page_that_the_parser_would_multiply_is_refused_as_a_file_a_feeds_text_and_a_mail() {
    let tags: String = (0..500).map(|number| format!("<font size={number}>")).collect();
    let page = format!("<html><body><p>{tags}{}", "<p>x".repeat(12_000));
    let home = Home::new();
    home.write("notes/page.html", &page);
    home.write("notes/mail.eml", format!("Subject: Hello\nContent-Type: text/html\n\n{page}"));
    home.write(
        "notes/feed.xml",
        rss(&[post("a.example/1", "12", "Hello", &page), story(0, "a.example/2", "12")]),
    );
    home.config("[[source]]\npath = 'notes'\n[fetch]\narticles = false");
    let run = home.command(&["run", "--json", "--now", NOW]);
    let mut limited = std::process::Command::new("sh");
    limited.args(["-c", "ulimit -d 200000; exec \"$@\"", "sh"]).arg(run.get_program()).args(run.get_args());
    let report = run_to_end(limited.current_dir(home.path(""))).ok().json();
    assert_eq!(report["sources"][0]["warnings"].to_string().matches("too many elements").count(), 2);
    assert_eq!(entries(&report).len(), 1);
}
