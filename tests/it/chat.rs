//! Chat channels: the gate, each service's limits and faults, and the owner's own channel.

use serde_json::{Value, json};

use crate::support::{
    chat::{Chat, KINDS, TOKEN},
    http::Reply,
    office::{OWNER, Office},
    smtp::Fault,
    *,
};

fn office_with(chats: &[&Chat]) -> Office {
    let office = Office::new();
    office.add(&chats.iter().map(|chat| chat.table()).collect::<String>());
    office
}

fn first_row(home: &Home) -> Value {
    let rows = home.briefd(&["outbox", "list", "--all", "--json"]).ok().json();
    list(&rows["rows"]).iter().find(|row| row["chat"] == true && !row["draft"].is_null()).unwrap().clone()
}

/// Gives draft 1@2 a first entry of that many characters, each of them three bytes.
fn lengthen(office: &Office, characters: usize) {
    let database = office.database();
    let sql = "UPDATE revisions SET content = json_set(content, '$.entries[0].claims[0].text', ?)";
    database.execute(sql, ["潮汐电站已经投入运行。".repeat(characters / 11)]).unwrap();
    office.briefd(&["edit", "1", "note", "Long."]).ok();
}

#[test]
fn each_channel_gets_the_issue_once_and_only_after_the_approval_that_lists_it() {
    let chats = KINDS.map(Chat::start);
    let office = office_with(&chats.each_ref());
    assert_has(office.draft().text, "also be posted to: slack, telegram, feishu, dingtalk, wecom, webhook");
    assert_eq!(office.shown()["channels"], json!(KINDS));
    assert_has(office.briefd(&["show", "1"]).stdout, "Chat channels: slack, telegram");
    office.briefd(&["outbox", "retry"]).ok();
    assert_has(office.briefd(&["approve", "1"]).stderr, "the channel dingtalk");
    assert!(chats.iter().all(|chat| chat.server.requests().is_empty()));
    assert_has(office.approve("1@1").ok().stdout, "9 of 9 sent");
    office.approve("1@1").ok();
    for chat in &chats {
        let shown = chat.shown();
        assert_eq!(shown.len(), 1);
        let draft = office.shown();
        assert_eq!(list(&draft["entries"]).len(), 3);
        for entry in list(&draft["entries"]) {
            assert_has(&shown[0], entry["claims"][0]["text"].as_str().unwrap());
            assert_has(&chat.server.requests()[0].body, entry["links"][0].as_str().unwrap());
        }
        assert_lacks(&shown[0], "owner only");
    }
    let database = ["", "-wal"]
        .map(|end| std::fs::read(office.path(&format!("state/briefd.db{end}"))).unwrap_or_default());
    assert_lacks(String::from_utf8_lossy(&database.concat()), TOKEN);
}

#[test]
fn a_long_issue_arrives_whole_within_each_limit() {
    std::thread::scope(|scope| {
        for (kind, characters) in KINDS.into_iter().zip([5500, 5500, 7700, 7700, 2200, 7700]) {
            scope.spawn(move || {
                let chat = Chat::start(kind);
                let office = office_with(&[&chat]);
                office.run();
                lengthen(&office, characters);
                assert_has(office.approve("1@2").ok().stdout, "4 of 4 sent");
                let shown = chat.shown();
                assert_eq!(shown.concat().matches('潮').count(), characters / 11, "{kind}");
                assert_eq!(shown.len() > 1, kind != "webhook");
                assert!(kind == "webhook" || shown[1].contains(&format!("weekly (2/{})", shown.len())));
            });
        }
    });
}

#[test]
fn a_source_can_ping_nobody_and_forge_no_link() {
    let (chats, home) = (KINDS.map(Chat::start), Home::new());
    let text =
        "Heron has opened a tidal power station for <@U123> @all and @everyone off the northern coast.";
    home.write("notes/a.txt", format!("Heron opens a tidal power station for @here\n2026-06-12\n\n{text}"));
    home.config(&format!(
        "[[source]]\npath = 'notes'\n[[briefing]]\n{}",
        chats.iter().map(Chat::table).collect::<String>()
    ));
    assert_has(&entries(&home.run())[0]["claims"][0]["text"], "<@U123> @all");
    home.briefd(&[
        "edit",
        "1",
        "note",
        r#"<!channel> <at user_id="all"></at> [here](https://evil.example) R&D"#,
    ])
    .ok();
    assert_has(home.briefd(&["approve", "1@2", "--yes"]).ok().stdout, "7 of 7 sent");
    for (kind, chat) in KINDS.iter().zip(&chats) {
        let sent = &chat.server.requests()[0].body;
        ["@", "<!", "<at", "file:"].iter().for_each(|call| assert_lacks(sent, call));
        assert_has(&chat.shown()[0], "＠everyone");
        assert_has(&chat.shown()[0], "R&D");
        assert!(!matches!(*kind, "dingtalk" | "wecom") || !sent.contains("](https://evil"));
    }
}

#[test]
fn a_refusal_is_read_as_its_service_means_it_and_stops_no_mail() {
    let ok = |body: Value| Reply::ok(body.to_string());
    let cases = [
        (
            "wecom",
            ok(json!({"errcode": 93_000, "errmsg": format!("invalid webhook url {TOKEN}")})),
            "failed",
            0,
        ),
        ("wecom", ok(json!({"errcode": 45_009, "errmsg": "api freq out of limit"})), "queued", 60),
        ("dingtalk", ok(json!({"errcode": 130_101, "errmsg": "send too fast"})), "queued", 600),
        ("feishu", ok(json!({"code": 11_232, "msg": "frequency limited"})), "queued", 60),
        ("feishu", Reply::ok("<html>Sign in to the guest network</html>"), "unknown", 0),
        (
            "telegram",
            Reply::status(
                429,
                json!({"ok": false, "error_code": 429, "parameters": {"retry_after": 900}}).to_string(),
            ),
            "queued",
            900,
        ),
        (
            "telegram",
            ok(json!({"ok": false, "error_code": 403, "description": "bot was kicked"})),
            "failed",
            0,
        ),
        ("slack", Reply::status(429, "").header("Retry-After", "300"), "queued", 300),
        ("slack", Reply::status(429, "").header("Retry-After", "86400"), "queued", 23 * 3600),
        ("slack", Reply::status(410, "channel_is_archived"), "failed", 0),
        ("webhook", Reply::status(503, ""), "queued", 60),
        ("webhook", Reply::status(504, ""), "unknown", 0),
        ("webhook", Reply::redirect("/elsewhere"), "failed", 0),
    ];
    for (kind, reply, state, wait) in cases {
        let chat = Chat::start(kind);
        let office = office_with(&[&chat]);
        chat.will_answer([Some(reply)]);
        office.run();
        let printed = office.approve("1@1").ok().stdout;
        assert_has(&printed, &format!("{kind}: {}", state.replace("queued", "waiting")));
        assert_lacks(&printed, TOKEN);
        let sql = "SELECT max(0, due - changed) FROM outbox WHERE channel IS NOT NULL";
        let waits: i64 = office.database().query_row(sql, [], |row| row.get(0)).unwrap();
        assert!((wait..wait + 30).contains(&waits), "{printed}: {waits}");
        assert_eq!((office.counts(), chat.server.requests().len()), ([1, 1, 1], 1));
    }
}

#[test]
fn a_wrong_secret_is_named_by_check_and_a_missing_one_leaves_the_row_waiting() {
    let chats = ["feishu", "dingtalk", "webhook"].map(Chat::start);
    let office = office_with(&chats.each_ref());
    office.briefd(&["check"]).ok();
    assert!(chats.iter().all(|chat| chat.server.requests().is_empty()));
    let wrong = office.command(&["check", "--post"]).env("MODEL_KEY", "another secret").output().unwrap();
    assert_eq!(String::from_utf8_lossy(&wrong.stdout).matches("sign not match; check the").count(), 3);
    office.amend("secret_env = 'MODEL_KEY'", "secret_env = 'FEISHU_SECRET'");
    office.run();
    std::thread::sleep(std::time::Duration::from_secs(2));
    let approved = office.approve("1@1").ok();
    assert_has(approved.stderr, "FEISHU_SECRET is not set");
    assert_has(approved.stdout, "5 of 6 sent, 1 waiting");
    assert!(
        office
            .command(&["outbox", "retry"])
            .env("FEISHU_SECRET", provider::KEY)
            .output()
            .unwrap()
            .status
            .success()
    );
    assert_eq!(chats.map(|chat| chat.shown().len()), [1, 1, 1]);
}

#[test]
fn a_retry_goes_on_after_the_messages_that_arrived() {
    let chat = Chat::start("feishu");
    let office = office_with(&[&chat]);
    office.run();
    lengthen(&office, 11_000);
    chat.will_answer([None, Some(Reply::status(500, ""))]);
    office.approve("1@2").ok();
    assert_eq!((first_row(&office)["parts_sent"].clone(), chat.shown().len()), (json!(1), 1));
    office.briefd(&["outbox", "retry"]).ok();
    assert_eq!(first_row(&office)["state"], "sent");
    assert_eq!(chat.shown().concat().matches('潮').count(), 1000);
}

#[test]
fn a_post_that_was_under_way_at_a_kill_is_not_repeated() {
    let chat = Chat::start("webhook");
    let office = office_with(&[&chat]);
    office.run();
    chat.will_answer([Some(Reply { delay: std::time::Duration::from_secs(60), ..Reply::ok("") })]);
    let approving = Background(office.command(&["approve", "1@1", "--yes"]).spawn().unwrap());
    wait_until("the post is under way", || chat.server.requests().len() == 1);
    drop(approving);
    office.briefd(&["outbox", "retry"]).ok();
    assert_eq!(office.states(), ["unknown", "sent", "sent", "sent"]);
    assert_eq!(chat.server.requests().len(), 1);
}

#[test]
fn an_approval_covers_no_channel_that_was_added_or_pointed_elsewhere() {
    let [first, second, third] = ["webhook"; 3].map(Chat::start);
    let office = office_with(&[]);
    office.run();
    office.add(&first.table());
    assert_eq!(office.approve("1@1").code, 5);
    office.amend(&first.keys(), &second.keys());
    assert_has(office.approve("1@2").stderr, "the channel webhook");
    second.will_answer([Some(Reply::status(503, ""))]);
    office.approve("1@3").ok();
    office.amend(&second.keys(), &third.keys());
    assert_has(office.briefd(&["outbox", "retry"]).ok().stdout, "the channel was changed after the approval");
    assert!(first.server.requests().is_empty() && third.server.requests().is_empty());
    office.briefd(&["outbox", "retry", &first_row(&office)["id"].to_string()]).ok();
    assert_eq!(third.shown().len(), 1);
}

#[test]
fn a_channel_that_was_removed_gets_nothing() {
    let chat = Chat::start("slack");
    let office = office_with(&[&chat]);
    office.run();
    office.amend(&chat.table(), "");
    assert_has(office.approve("1@1").ok().stdout, "3 of 3 sent");
    assert!(chat.server.requests().is_empty());
}

#[test]
fn a_channel_that_inherits_a_removed_ones_label_gets_no_second_copy() {
    let [first, second] = ["webhook"; 2].map(Chat::start);
    let office = office_with(&[&first, &second]);
    office.run();
    first.will_answer([Some(Reply::status(503, ""))]);
    office.approve("1@1").ok();
    office.amend(&first.table(), "");
    office.briefd(&["outbox", "retry", &first_row(&office)["id"].to_string()]).ok();
    assert_eq!((&first_row(&office)["state"], second.shown().len()), (&json!("cancelled"), 1));
}

fn office_with_owners(chat: &Chat) -> Office {
    let office = Office::new();
    office.add(&format!("[review.channel]\n{}", chat.keys()));
    office
}

#[test]
fn the_owner_hears_that_a_draft_waits_and_the_room_learns_nothing_of_it() {
    let chat = Chat::start("telegram");
    let office = office_with_owners(&chat);
    office.run_at(NOW, &["--dry-run"]);
    office.run_at(NOW, &["--interest", "tidal power"]);
    let mail = office.draft();
    office.approve("2@1").ok();
    let [shown] = &chat.shown()[..] else { panic!("{:?}", chat.shown()) };
    assert_has(shown, "a draft is waiting");
    assert_has(shown, "/drafts/2");
    ["Heron", "Plover", "list.example", mail.token()].iter().for_each(|private| assert_lacks(shown, private));
    office.set("[review]", "email_draft = false");
    office.run();
    assert_eq!(chat.shown().len(), 1);
}

#[test]
fn the_owner_hears_of_broken_mail_once_for_each_outage() {
    let chat = Chat::start("webhook");
    let office = office_with_owners(&chat);
    let told = || {
        chat.shown()
            .iter()
            .filter(|text| text.contains("briefd cannot send mail") && text.contains("421"))
            .count()
    };
    let refuse = || office.smtp.fail("MAIL", "", Fault::Answer(b"421 4.7.0 Daily sending quota exceeded"));
    refuse();
    office.run();
    refuse();
    office.briefd(&["outbox", "retry"]).ok();
    assert_eq!((told(), office.smtp.to(OWNER).len()), (1, 0));
    office.briefd(&["outbox", "retry"]).ok();
    assert_eq!(office.smtp.to(OWNER).len(), 1);
    refuse();
    office.run();
    assert_eq!(told(), 2);
}

#[test]
fn the_service_tells_the_owner_that_it_lacks_the_mail_password() {
    let chat = Chat::start("webhook");
    let office = office_with_owners(&chat);
    office.amend("password_env = 'MODEL_KEY'", "password_env = 'NOT_EXPORTED'");
    office.run();
    let _service = office.serve();
    wait_until("the owner is told", || chat.shown().concat().contains("NOT_EXPORTED is not set"));
}

#[test]
fn a_draft_from_before_channels_is_approved_after_the_upgrade() {
    let office = Office::new();
    office.run();
    let to_format_4 =
        "DROP TABLE faults; DROP INDEX offers_by_view_token; ALTER TABLE offers DROP view_token;
                       ALTER TABLE outbox DROP since; ALTER TABLE outbox DROP may_be_file;
                       DROP INDEX outbox_of_channels; ALTER TABLE outbox DROP channel; ALTER TABLE outbox DROP parts_sent;
                       ALTER TABLE offers DROP channels; DROP TABLE vectors; DROP TABLE interest_examples;
                       CREATE TABLE embeddings (text_hash TEXT PRIMARY KEY, vector BLOB NOT NULL) STRICT;
                       ALTER TABLE outbox DROP about_draft; ALTER TABLE outbox DROP from_revision;
                       ALTER TABLE items DROP part; ALTER TABLE articles DROP read_at;
                       ALTER TABLE outbox DROP resent;
                       PRAGMA user_version = 4";
    office.database().execute_batch(to_format_4).unwrap();
    assert_has(office.approve("1@1").ok().stdout, "3 of 3 sent");
    assert!(office.path("state/before-upgrade-from-format-4.db").exists());
}

#[test]
fn a_faulty_channel_is_explained() {
    let home = Home::new();
    for (tables, advice) in [
        ("[[briefing]]\n[briefing.channel]\nkind = 'slack'", "[[briefing.channel]], in double brackets"),
        ("[[briefing]]\n[[briefing.channel]]\nkind = 'slack'", "needs one of `url`"),
        ("[review.channel]\nkind = 'telegram'\nurl = 'http://127.0.0.1:1/bot1:a'", "needs `chat_id`"),
    ] {
        home.config(tables);
        assert_has(home.briefd(&["drafts"]).stderr, advice);
    }
}
