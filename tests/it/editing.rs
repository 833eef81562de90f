//! The owner shapes the issue, in the terminal and by reply.

use serde_json::Value;

use crate::{
    replies::{reply, with_mailbox},
    support::{
        http::{Reply, Server},
        office::*,
        *,
    },
};

fn edit(office: &Office, change: &[&str]) -> Finished {
    office.briefd(&[&["edit", "1"], change].concat())
}

/// The first word of each headline.
pub fn order(office: &Office) -> String {
    let first_word = |entry: &Value| entry["title"].as_str().unwrap().split(' ').next().unwrap().to_owned();
    list(&office.shown()["entries"]).iter().map(first_word).collect::<Vec<_>>().join(" ")
}

fn sentences(office: &Office) -> Vec<String> {
    let shown = office.shown();
    list(&shown["entries"][0]["claims"])
        .iter()
        .map(|claim| claim["text"].as_str().unwrap().to_owned())
        .collect()
}

/// The tidal station, as three outlets tell it.
pub fn with_three_reports(office: &Office) {
    let texts = [
        "Heron has opened a tidal power station off the northern coast. The station cost 40 million euros. \
         Fishing boats may still cross the bay. A visitor centre is planned for the quay.",
        "The tidal power station that Heron built off the northern coast opened on Thursday after four years of work.",
        "Heron opened its first tidal power station, which stands off the northern coast, the company said.",
    ];
    for (number, text) in texts.into_iter().enumerate() {
        let site = format!("outlet{number}.example");
        office.write(
            &format!("{site}.xml"),
            rss(&[Post { text: text.into(), ..story(0, &format!("{site}/a"), "12") }]),
        );
        office.add(&format!(
            "[[source]]\nname = 'Outlet {}'\npath = '{site}.xml'",
            ["One", "Two", "Three"][number]
        ));
    }
    office.write("site0.example.xml", rss(&[]));
}

#[test]
fn a_dropped_entrys_place_is_refilled_and_entries_move() {
    let office = Office::new();
    office.run();
    assert_has(edit(&office, &["add", "4"]).stderr, "the issue has three entries");
    edit(&office, &["drop", "2"]).ok();
    assert_has(office.briefd(&["show", "1"]).ok().stdout, "A place is free");
    edit(&office, &["add", "4"]).ok();
    assert_null(&office.shown(), "shortfall");
    edit(&office, &["move", "3", "1"]).ok();
    assert_eq!(order(&office), "Avocet Heron Dunlin");
    edit(&office, &["add", "https://site1.example/a", "--instead-of", "3"]).ok();
    assert_eq!(order(&office), "Avocet Heron Plover");
    assert_has(
        edit(&office, &["add", "https://site0.example/a", "--instead-of", "1"]).stderr,
        "is entry 2 already",
    );
}

#[test]
fn a_story_is_found_by_its_words_and_added_with_what_speaks_against_it() {
    let office = Office::new();
    let old = post(
        "site0.example/old",
        "01",
        "Godwit sells its ferry",
        "Godwit has sold its only ferry to the council.",
    );
    office.write("site0.example.xml", rss(&[story(0, "site0.example/a", "12"), old]));
    office.run();
    let found = office.briefd(&["why", "ferry", "council"]).ok().stdout;
    assert_has(&found, "Godwit sells its ferry\nOut of run 1");
    let shown =
        edit(&office, &["add", between(&found, "edit ID add ", "\n"), "--instead-of", "3"]).ok().stdout;
    assert_has(shown, "Entry 3: It is old: it was first published on 2026-06-01.");
    assert_has(office.smtp.to(OWNER).pop().unwrap().text, "! Entry 3: It is old");
    office.approve("1@2").ok();
    assert_lacks(office.smtp.to("a@list").remove(0).text, "It is old");

    office.run();
    let shown = office.briefd(&["edit", "2", "add", "https://site0.example/a"]).ok().stdout;
    assert_has(shown, "Readers were told of it before.");
    assert_has(office.briefd(&["why", "zeppelin"]).stderr, "no stored item has these words");
}

#[test]
fn a_new_link_is_read_and_checked_and_then_counts_as_told() {
    let (office, server) = (Office::new(), Server::start());
    let sentence = "Godwit has sold its only ferry to the council, which will run it from August.";
    let page = format!("<h1>Godwit sells its ferry</h1><p>Published 13 June 2026</p><p>{sentence}</p>");
    server.serve("/ferry", Reply::ok(page));
    office.run();
    edit(&office, &["drop", "3"]).ok();
    assert_has(
        edit(&office, &["add", &server.url("/missing")]).stderr,
        "that page could not be read (HTTP 404",
    );
    edit(&office, &["add", &server.url("/ferry")]).ok();
    let entry = &office.shown()["entries"][2];
    assert_eq!([&entry["published"], &entry["claims"][0]["evidence"][0]["quote"]], ["2026-06-13", sentence]);
    assert_eq!(list(&entry["cautions"]).len(), 0);

    office.approve("1@3").ok();
    office.write(
        "site0.example.xml",
        rss(&[post("site0.example/b", "14", "Godwit sells its ferry", sentence)]),
    );
    office.run();
    assert_eq!(office.why("https://site0.example/b")["verdict"], "already-told");
}

#[test]
fn an_entry_takes_another_lead_and_other_sentences() {
    let office = Office::new();
    with_three_reports(&office);
    office.run();
    let reports = office.briefd(&["evidence", "1", "1", "--json"]).ok().json();
    let number = |outlet: &str| {
        list(&reports).iter().find(|report| report["publisher"] == outlet).unwrap()["number"].to_string()
    };

    edit(&office, &["lead", "1", &number("Outlet Two")]).ok();
    assert_has(&sentences(&office)[0], "after four years of work");
    assert_eq!(office.shown()["entries"][0]["links"][0], "https://outlet1.example/a");
    let boats = format!("{}.3", number("Outlet One"));
    edit(&office, &["quote", "1", &boats]).ok();
    assert_eq!(sentences(&office).pop().unwrap(), "Fishing boats may still cross the bay.");
    assert_has(edit(&office, &["quote", "1", &boats]).stderr, "has that sentence already");
    edit(&office, &["remove", "1", "1"]).ok();
    assert_lacks(sentences(&office).concat(), "four years");
    edit(&office, &["lead", "1", "https://outlet2.example/a"]).ok();
    assert_has(&sentences(&office)[0], "the company said");
    assert_has(edit(&office, &["lead", "1", "9"]).stderr, "there is no report 9; choose from 1 to 3");
}

#[test]
fn an_undo_is_a_new_revision_and_forgets_the_reason() {
    let office = Office::new();
    office.run();
    assert_has(edit(&office, &["undo"]).stderr, "nothing to undo");
    edit(&office, &["subject", "Tides and bicycles"]).ok();
    edit(&office, &["swap", "2", "4", "not for us"]).ok();
    assert_has(office.briefd(&["memory"]).ok().stdout, "less like “Plover");
    edit(&office, &["undo"]).ok();
    assert_eq!((order(&office), office.count("memories")), ("Heron Plover Dunlin".into(), 0));
    assert_eq!((office.approve("1@2").code, office.counts()), (5, [0; 3]));
    edit(&office, &["undo"]).ok();
    assert_has(&office.shown()["subject"], "Heron opens");

    let history = office.briefd(&["history", "1"]).ok().stdout;
    assert_has(&history, "1@2  The subject is changed.\n     Subject: (none) → Tides and bicycles\n");
    assert_has(&history, "Out: Plover recalls its folding bicycles\n     In: Avocet wins");
    edit(&office, &["undo", "2"]).ok();
    office.approve("1@6").ok();
    assert_eq!(office.smtp.to("a@list")[0].subject, "Tides and bicycles");
}

#[test]
fn several_edits_in_a_row_bring_one_mail_and_none_after_an_approval() {
    let office = Office::new();
    office.amend("quiet_seconds = 0", "");
    office.run();
    for change in [&["drop", "2"][..], &["add", "4"], &["move", "3", "1"], &["undo"], &["note", "Hello."]] {
        edit(&office, change).ok();
    }
    assert_eq!((office.smtp.to(OWNER).len(), office.count("outbox WHERE state = 'queued'")), (1, 1));
    office.sql("UPDATE outbox SET due = 0");
    let service = office.serve();
    office.wait_for_notice("Entry 2 is dropped. Entry 3 is added. Your note is changed.");
    drop(service);

    edit(&office, &["note", ""]).ok();
    office.approve("1@7").ok();
    assert_eq!(office.count("outbox WHERE state = 'queued'"), 0);
    assert_eq!(office.smtp.to(OWNER).iter().filter(|mail| mail.subject.starts_with("Draft")).count(), 2);
}

#[test]
fn a_reply_can_add_move_undo_and_ask_for_the_readers_copy() {
    let (office, imap) = with_mailbox(false);
    office.amend("quiet_seconds = 0", "");
    let mut draft = office.draft();
    let _service = office.serve();
    for (line, answer) in [
        ("drop 1", "Entry 1 is dropped"),
        ("add https://site3.example/a", "Entry 3 is added"),
        ("move 3 1", "Entry 3 is now entry 1"),
        ("subject: Chess first", "Subject: Chess first"),
        ("undo", "back as it was in revision 4"),
    ] {
        imap.put("INBOX", &reply(&draft, line));
        draft = office.wait_for_notice(answer);
    }
    assert_eq!(order(&office), "Avocet Plover Dunlin");
    imap.put("INBOX", &reply(&draft, "preview"));
    wait_until("the copy comes", || {
        office.smtp.to(OWNER).iter().any(|mail| mail.subject.starts_with("weekly: Avocet"))
    });
    assert_eq!(office.counts(), [0; 3]);
}

#[test]
fn a_chinese_draft_refuses_in_chinese() {
    let office = Office::new();
    office.set("[[briefing]]", "language = 'zh'");
    office.run();
    for change in
        [&["drop", "7"][..], &["add", "4"], &["undo"], &["quote", "1", "1.9"], &["headline", "1", ""]]
    {
        let refusal = edit(&office, change).stderr;
        assert!(
            !refusal.trim_start_matches("briefd").contains(|c: char| c.is_ascii_alphabetic()),
            "{refusal}"
        );
    }
}

#[test]
fn a_source_corrected_while_the_draft_waits_stops_one_approval() {
    let office = Office::new();
    let publish = |text: &str| {
        office.write(
            "site0.example.xml",
            rss(&[Post { text: text.into(), ..story(0, "site0.example/a", "13") }]),
        );
        office.briefd(&["collect"]).ok();
    };
    publish("Heron has opened a tidal power station that cost $120 million to build.");
    office.run();
    assert_has(office.shown(), "$120 million");
    publish("Heron has opened a tidal power station that cost $12 million to build.");

    let refused = office.approve("1@1");
    assert_eq!((refused.code, office.counts()), (5, [0; 3]));
    assert_has(refused.stderr, "has changed since it was written; read 1@2");
    office.wait_for_notice("now says: “Heron has opened");
    office.approve("1@2").ok();
    assert_eq!(office.counts(), [1; 3]);
}

#[test]
fn a_source_that_was_only_reworded_stops_no_approval() {
    let office = Office::new();
    office.run();
    assert_has(order(&office), "Heron");
    let text = "Heron has opened its tidal power station off the north coast, 3 km out.".into();
    office.write("site0.example.xml", rss(&[Post { text, ..story(0, "site0.example/a", "12") }]));
    office.briefd(&["collect"]).ok();
    office.approve("1@1").ok();
}

#[test]
fn a_redo_keeps_the_owners_subject_and_note() {
    let office = Office::new();
    office.run();
    for change in [&["subject", "Tides"][..], &["note", "Hello all."], &["redo"]] {
        edit(&office, change).ok();
    }
    let copy = office.briefd(&["preview", "1"]).ok().stdout;
    assert_has(&copy, "Subject: Tides");
    assert_has(&copy, "Hello all.");
}
