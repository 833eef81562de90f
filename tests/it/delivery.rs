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
