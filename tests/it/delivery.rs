//! The outbox against servers that refuse, hang up and are killed under.

use std::{process::Stdio, time::Duration};

use crate::support::{
    http::{Reply, Server},
    office::*,
    smtp::Fault::{self, *},
    *,
};

fn approved_with(verb: &'static str, recipient: &'static str, fault: Fault) -> Office {
    let office = Office::new();
    office.draft();
    office.smtp.fail(verb, recipient, fault);
    office.approve("1@1").ok();
    office
}

fn stopped(office: &Office) -> String {
    office.briefd(&["outbox", "--json"]).ok().json()["stopped"].to_string()
}

#[test]
fn only_the_recipient_that_was_put_off_is_retried() {
    let office = approved_with("RCPT", "c@list", Answer(b"451 4.3.0 try later"));
    assert_eq!(office.states(), ["sent", "sent", "queued"]);
    office.wait_for_notice("2 of 3 sent, 1 waiting");
    office.briefd(&["outbox", "retry"]).ok();
    assert_eq!(office.counts(), [1; 3]);
    office.wait_for_notice("3 of 3 sent");
    assert_eq!(approved_with("DATA", "c@list", HangUp).counts(), [1; 3]);
}

#[test]
fn a_hang_up_after_the_answer_is_sent_and_one_before_it_is_unknown() {
    assert_eq!(approved_with(".", "b@list", HangUpAfter).states(), ["sent"; 3]);
    let office = approved_with(".", "b@list", HangUp);
    office.briefd(&["outbox", "retry"]).ok();
    assert_eq!(
        (office.states(), office.counts()),
        (["sent", "unknown", "sent"].map(String::from).to_vec(), [1; 3])
    );
    assert_has(office.wait_for_notice("1 unknown").text, "#3 b@list.example: unknown");
    office.briefd(&["outbox", "retry", "3"]).ok();
    assert_eq!(office.counts(), [1, 2, 1]);
}

#[test]
fn a_refused_login_says_what_that_provider_needs() {
    let outlook: &[u8] = b"535 5.7.139 Authentication unsuccessful [AM0.prod.outlook.com]";
    for (preset, answer, advice) in [
        ("", outlook, "[mail.oauth2]"),
        ("preset = 'qq'", b"535 \xc7\xeb\xca\xb9\xd3\xc3\xca\xda\xc8\xa8\xc2\xeb", "授权码"),
    ] {
        let office = Office::new();
        office.set("[mail]", preset);
        office.smtp.fail("AUTH", "", Answer(answer));
        let finished = office.briefd(&["run", "--now", NOW]).ok();
        assert_has(&finished.stderr, advice);
        assert_lacks(finished.stderr, provider::KEY);
        office.briefd(&["outbox", "retry"]).ok();
        assert_eq!(office.smtp.to(OWNER).len(), 1);
    }
}

#[test]
fn whoever_unsubscribes_before_the_sending_is_skipped_and_the_owner_can_undo_it() {
    let office = approved_with("RCPT", "b@list", Answer(b"451 later"));
    office.briefd(&["outbox", "unsubscribe", "B@list.example"]).ok();
    office.briefd(&["outbox", "retry"]).ok();
    assert_eq!((office.counts(), office.shown()["state"].as_str()), ([1, 0, 1], Some("approved")));
    assert_has(office.wait_for_notice("1 skipped").text, "resubscribe");
    assert_has(office.briefd(&["outbox", "resubscribe", "b@list.example"]).ok().stderr, "retry 3");
    office.briefd(&["outbox", "retry", "3"]).ok();
    assert_eq!(office.counts(), [1; 3]);
}

#[test]
fn the_senders_quota_suspends_nobody_but_a_bad_mailbox_does() {
    let office = approved_with("RCPT", "b@list", Answer(b"550 5.4.5 Daily user sending quota exceeded"));
    assert_eq!(
        (office.states(), stopped(&office)),
        (["sent", "queued", "queued"].map(String::from).to_vec(), "[]".into())
    );
    office.briefd(&["outbox", "cancel", "4"]).ok();
    office.briefd(&["outbox", "retry"]).ok();
    assert_eq!(office.counts(), [1, 1, 0]);
    assert_eq!(stopped(&approved_with(".", "b@list", Answer(b"554 5.7.1 looks like spam"))), "[]");
    let office = approved_with("RCPT", "b@list", Answer(b"550 5.1.1 no such user"));
    assert_has(stopped(&office), "suspended");
    office.wait_for_notice("2 of 3 sent, 1 failed");
}

#[test]
fn a_command_without_the_password_leaves_the_mails_to_the_service() {
    let office = Office::new();
    office.draft();
    let output = office.command(&["approve", "1@1", "--yes"]).env_remove("MODEL_KEY").output().unwrap();
    assert_has(String::from_utf8_lossy(&output.stderr), "left to `briefd serve`");
    assert_eq!(office.counts(), [0; 3]);
    let _service = office.serve();
    office.wait_for_notice("3 of 3 sent");
}

#[test]
fn the_rate_limit_holds_issues_back() {
    let office = Office::new();
    office.set("[mail]", "per_minute = 3");
    office.draft();
    let _approving = Background(office.command(&["approve", "1@1", "--yes"]).spawn().unwrap());
    wait_until("two are sent", || office.counts() == [1, 1, 0]);
    std::thread::sleep(Duration::from_millis(1500));
    assert_eq!(office.counts(), [1, 1, 0]);
}

#[test]
fn xoauth2_refreshes_its_token_and_keeps_a_rotated_one() {
    let (office, issuer) = (
        Office::new(),
        Server::answering(|_| {
            Reply::ok(r#"{"access_token": "fresh", "expires_in": 3600, "refresh_token": "next"}"#)
        }),
    );
    office.add(&format!(
        "[mail.oauth2]\ntoken_url = '{}'\nclient_id = 'id'\nrefresh_token_env = 'MODEL_KEY'",
        issuer.url("/token")
    ));
    office.draft();
    office.approve("1@1").ok();
    assert_eq!(office.smtp.logins()[0], "user=briefd@own.example\x01auth=Bearer fresh\x01\x01");
    let asked: Vec<String> = issuer.requests().into_iter().map(|request| request.body).collect();
    assert!(
        asked.len() == 2 && asked[0].ends_with(provider::KEY) && asked[1].ends_with("refresh_token=next"),
        "{asked:?}"
    );
}

fn kills_while_sending(kills: usize) {
    const CONNECTIONS: usize = 2;
    let (mut random, mut struck) = (fastrand::Rng::with_seed(11), 0);
    while struck < kills {
        let office = Office::new();
        let recipients: Vec<String> = (0..100).map(|number| format!("r{number:03}@list.example")).collect();
        office.amend("['a@list.example', 'b@list.example', 'c@list.example']", &format!("{recipients:?}"));
        office.set("[mail]", &format!("per_minute = 0\nconnections = {CONNECTIONS}"));
        office.draft();
        office.command(&["approve", "1@1", "--yes"]).env_remove("MODEL_KEY").output().unwrap();
        let count = |states: &str| -> usize {
            let sql = format!("SELECT count(*) FROM outbox WHERE approval AND state IN ({states})");
            office.database().query_row(&sql, [], |row| row.get::<_, u32>(0)).unwrap() as usize
        };
        while count("'queued', 'claimed'") > 0 && struck < kills {
            let (doubtful, logins) = (count("'sending', 'unknown'"), office.smtp.logins().len());
            let sender =
                Background(office.command(&["outbox", "retry"]).stdout(Stdio::null()).spawn().unwrap());
            wait_until("it is sending", || office.smtp.logins().len() > logins);
            std::thread::sleep(Duration::from_millis(random.u64(0..90)));
            drop(sender);
            struck += 1;
            assert!(count("'sending', 'unknown'") <= doubtful + CONNECTIONS);
        }
        office.briefd(&["outbox", "retry"]).ok();
        let states = office.states();
        assert_eq!(states.len(), recipients.len());
        for (recipient, state) in recipients.iter().zip(states) {
            assert!(
                matches!((office.smtp.to(recipient).len(), &*state), (1, "sent") | (0 | 1, "unknown")),
                "{recipient}: {state}"
            );
        }
    }
}

#[test]
fn kills_while_sending_lose_and_double_nothing() {
    kills_while_sending(6);
}

#[test]
#[ignore = "takes a minute"]
fn two_hundred_kills_while_sending_lose_and_double_nothing() {
    kills_while_sending(200);
}

fn with_readers(count: usize) -> Office {
    let office = Office::new();
    let readers: Vec<String> = (0..count).map(|number| format!("r{number}@dailymail.example")).collect();
    office.amend("['a@list.example', 'b@list.example', 'c@list.example']", &format!("{readers:?}"));
    office.draft();
    office
}

#[test]
fn one_readers_refusal_holds_nobody_else_whatever_it_says() {
    let office = with_readers(8);
    for (reader, answer) in [
        ("r1@", &b"550 5.1.1 <r1@dailymail.example>: no such user"[..]),
        ("r2@", b"450 4.2.1 too many messages for this user; rate limit"),
        ("r4@", b"421 4.7.0 not now"),
        ("r6@", b"550 daily quota of this mailbox"),
    ] {
        office.smtp.fail("RCPT", reader, Answer(answer));
    }
    office.approve("1@1").ok();
    assert_eq!(office.states(), ["sent", "failed", "queued", "sent", "queued", "sent", "queued", "sent"]);
    assert_eq!(office.faults(), [""; 0]);
}

#[test]
fn a_limit_that_three_readers_meet_in_a_row_is_the_senders() {
    let office = with_readers(8);
    office.smtp.outage(Some((".", b"550 Sender frequency limited")));
    office.approve("1@1").ok();
    assert_eq!(
        (office.count("outbox WHERE approval AND attempts"), office.faults()),
        (3, vec!["mail_server".into()])
    );
    assert_eq!((office.states(), stopped(&office)), (vec!["queued".to_owned(); 8], "[]".into()));
}

#[test]
fn a_long_list_is_given_up_three_days_after_its_approval() {
    let office = with_readers(100);
    office.smtp.outage(Some(("MAIL", b"451 4.3.0 down")));
    office.approve("1@1").ok();
    for (hours, state) in [(71, "queued"), (2, "failed")] {
        office.sql(&format!("UPDATE approvals SET at = at - {hours} * 3600"));
        office.briefd(&["outbox", "retry"]).ok();
        assert_eq!(office.states(), vec![state; 100]);
    }
    assert_eq!(office.faults().len(), 2, "the outage, and the issue that it cost");
    office.briefd(&["outbox", "retry"]).ok();
    assert_eq!(office.states(), vec!["queued"; 100], "the owner's retry starts the three days again");
    office.smtp.outage(None);
    office.briefd(&["outbox", "retry"]).ok();
    assert_eq!((office.smtp.to("dailymail").len(), office.faults().len()), (100, 0));
}

#[test]
fn queued_mail_waits_while_the_mail_settings_are_gone() {
    let office = approved_with("RCPT", "c@list", Answer(b"451 later"));
    let config = std::fs::read_to_string(office.path("briefd.toml")).unwrap();
    office.amend(&format!("[mail]{}", between(&config, "[mail]", "[fetch]")), "");
    assert_has(office.briefd(&["outbox", "retry"]).ok().stderr, "no [mail]");
    assert_eq!((office.states()[2].as_str(), office.faults()), ("queued", vec!["mail_missing".into()]));
    assert!(!office.path("state/outgoing").exists());
    office.write("briefd.toml", config);
    office.briefd(&["outbox", "retry"]).ok();
    assert_eq!((office.counts(), office.faults().len()), ([1; 3], 0));
}

#[test]
fn an_archive_that_cannot_be_written_stops_no_mail_and_catches_up() {
    let office = Office::new();
    office.draft();
    office.write("state/archive", "a file in the folder's place");
    office.approve("1@1").ok();
    assert_eq!((office.counts(), office.faults()), ([1; 3], vec!["archive".into()]));
    office.wait_for_notice("The archive cannot be written");
    std::fs::remove_file(office.path("state/archive")).unwrap();
    office.briefd(&["outbox", "retry"]).ok();
    office.wait_for_notice("Mended: The archive");
    assert!(office.path("state/archive/weekly/feed.xml").exists());
}

#[test]
fn a_source_gets_no_readers_token_and_no_say_in_the_subject() {
    let office = Office::new();
    let title = "Heron opens =?utf-8?q?=0ABcc?= [briefd 000000000000000000000000] station";
    let link = "https://site0.example/a?next=1#https://unsubscribe.invalid/";
    office.write("site0.example.xml", rss(&[Post { title: title.into(), ..story(0, link, "13") }]));
    (1..4).for_each(|number| office.write(&format!("site{number}.example.xml"), rss(&[])));
    office.draft();
    office.approve("1@1").ok();
    let issue = office.smtp.to("a@list").remove(0);
    assert_has(&issue.subject, "=?utf-8?q?=0ABcc?=");
    assert_has(issue.text.to_lowercase(), link);
    for body in [issue.text, issue.html] {
        assert_eq!(body.matches("mailto:").count(), 1, "{body}");
    }
}

#[test]
fn a_long_answer_from_microsoft_keeps_its_meaning() {
    let answer = format!("550 5.1.10 RecipientNotFound {}", "x".repeat(3000)).into_bytes().leak();
    assert_has(stopped(&approved_with("RCPT", "b@list", Answer(answer))), "suspended");
}
