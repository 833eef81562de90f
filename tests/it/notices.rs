//! `email_draft = false` stops every notice to the owner. Each case also runs with the setting on, to show
//! that its steps do cause notices.

use std::{fs, time::Duration};

use crate::support::{chat::Chat, office::*, *};

#[test]
fn each_event_of_a_week_is_told_to_the_owner() {
    let (office, chat) = office_with_owners_channel(true);
    go_through_an_eventful_week(&office);
    let mails: String = office.smtp.to(OWNER).iter().map(|mail| mail.subject.clone() + &mail.text).collect();
    for words in [
        "Draft 1@1",
        "Draft 1@2",
        "Reminder",
        "3 of 3 sent",
        "a@list.example unsubscribed",
        "no entries this time",
        "the run failed",
    ] {
        assert_has(&mails, words);
    }
    for words in ["a draft is waiting", "no entries this time", "the run failed"] {
        assert_has(chat.shown().concat(), words);
    }
}

#[test]
fn without_email_draft_no_event_is_told_by_mail_or_chat() {
    let (office, chat) = office_with_owners_channel(false);
    go_through_an_eventful_week(&office);
    let subjects: Vec<String> = office.smtp.to(OWNER).into_iter().map(|mail| mail.subject).collect();
    assert_eq!(subjects, [""; 0]);
    assert_eq!(chat.server.requests().len(), 0);
    assert_eq!(office.count("outbox WHERE notice IS NOT NULL"), 0);
    assert_eq!(office.counts(), [1; 3]);
}

#[test]
fn where_there_is_no_mail_the_delivery_report_goes_by_chat_only_with_email_draft() {
    for email_draft in [true, false] {
        let home = Home::new();
        let chat = Chat::start("webhook");
        let tables = format!(
            "[[briefing]]\nrecipients = ['a@list.example']\n\
             [review]\nemail_draft = {email_draft}\n[review.channel]\n{}",
            chat.keys()
        );
        home.feeds(&tables, &[story(0, "a.example/1", "12")]);
        home.run();
        home.briefd(&["approve", "1@1", "--yes"]).ok();
        assert_eq!(chat.shown().concat().contains("was approved"), email_draft);
        assert_eq!(chat.server.requests().is_empty(), !email_draft);
    }
}

/// This notice cannot go through the outbox. The case with the setting on is in `service.rs`.
#[test]
fn without_email_draft_a_damaged_database_is_only_logged() {
    let (office, chat) = office_with_owners_channel(false);
    office.write("state/briefd.db", "not a database, though it is long enough to have been one".repeat(40));
    let log = fs::File::create(office.path("log")).unwrap();
    let _service = Background::listening(office.command(&["serve"]).stderr(log), office.web_port);
    wait_until("the fault is logged", || fs::read_to_string(office.path("log")).unwrap().contains("damaged"));
    // The notice would follow the log line at once.
    std::thread::sleep(Duration::from_secs(2));
    assert_eq!((office.smtp.logins().len(), chat.server.requests().len()), (0, 0));
}

fn office_with_owners_channel(email_draft: bool) -> (Office, Chat) {
    let office = Office::new();
    let chat = Chat::start("webhook");
    office.set("[review]", &format!("email_draft = {email_draft}"));
    office.add(&format!("[review.channel]\n{}", chat.keys()));
    (office, chat)
}

/// A draft, a revision, a reminder, a delivery, an unsubscribe, an empty week and a failed run.
fn go_through_an_eventful_week(office: &Office) {
    office.run();
    office.briefd(&["edit", "1", "drop", "1"]).ok();

    office.database().execute("UPDATE offers SET offered = offered - 90000", []).unwrap();
    let service = office.serve();
    wait_until("the reminder is due and done with", || {
        office.count("offers WHERE reminded") > 0 && office.count("outbox WHERE state != 'sent'") == 0
    });
    drop(service);

    office.approve("1@2").ok();
    office.briefd(&["outbox", "unsubscribe", "a@list.example"]).ok();
    assert_eq!(office.run_at("2027-08-01T00:00:00Z", &[])["outcome"], "empty");
    for number in 0..4 {
        office.write(&format!("site{number}.example.xml"), "broken");
    }
    assert_eq!(office.briefd(&["run", "--now", "2027-09-01T00:00:00Z"]).code, 1);
    office.briefd(&["outbox", "retry"]).ok();
}
