//! init, check, backup, restore, pruning and upgrades.

use std::os::unix::fs::PermissionsExt;

use crate::{
    replies::{reply, with_mailbox},
    support::{office::*, smtp::Fault, *},
};

#[test]
fn init_writes_a_valid_config_and_overwrites_nothing() {
    let home = Home::new();
    let flags = [
        "init",
        "--preset",
        "china",
        "--owner",
        "me@qq.com",
        "--interest",
        "say \"hi\"\\",
        "--schedule",
        "周一 08:00",
    ];
    assert_eq!(home.briefd(&flags).code, 2);
    home.briefd(&[&flags[..], &["--force"]].concat()).ok();
    let written = std::fs::read_to_string(home.path("briefd.toml")).unwrap();
    ["preset = \"qq\"", "授权码", "hf-mirror", "\n[model]", "36kr.com"]
        .iter()
        .for_each(|words| assert_has(&written, words));
    assert_lacks(&written, "openai.com");
    assert_has(home.briefd(&["status"]).ok().stdout, "08:00 CST");
    assert_has(home.briefd(&["init", "--force", "--schedule", "soon"]).stderr, "not a schedule");
    assert_eq!(std::fs::read_to_string(home.path("briefd.toml")).unwrap(), written);
}

#[test]
fn check_tries_everything_names_each_remedy_and_mails_the_owner_alone() {
    let (office, _imap) = with_mailbox(true);
    office.set("[[briefing]]", "schedule = 'monday 8am'");
    let sound = office.briefd(&["check"]).ok().stdout;
    assert_eq!((sound.matches("08:00 UTC").count(), sound.matches("ok    ").count()), (3, 11), "{sound}");
    office.add(&format!("[model]\nbase_url = 'http://127.0.0.1:{}'\nname = 'x'\napi_key_env = 'NO_SUCH_KEY'\n[[source]]\npath = 'gone'", free_port()));
    office.smtp.fail("AUTH", "", Fault::Answer(b"535 no"));
    let faulty = office.briefd(&["check"]);
    assert_eq!((faulty.code, faulty.stdout.matches("FAULT").count()), (1, 3));
    ["check the path", "NO_SUCH_KEY is not set", "app password"]
        .iter()
        .for_each(|words| assert_has(&faulty.stdout, words));
    assert_eq!((office.smtp.to("@").len(), office.smtp.to(OWNER).len()), (1, 1));
}

#[test]
fn a_restored_backup_sends_nothing_again_and_keeps_unsubscribes() {
    let (office, imap) = with_mailbox(false);
    let draft = office.draft();
    office.briefd(&["backup", "open.db"]).ok();
    office.command(&["approve", "1@1", "--yes"]).env_remove("MODEL_KEY").output().unwrap();
    office.briefd(&["backup", "queued.db"]).ok();
    office.briefd(&["outbox", "retry"]).ok();
    office.briefd(&["outbox", "unsubscribe", "a@list.example"]).ok();
    assert_has(office.briefd(&["restore", "briefd.toml"]).stderr, "not a sound backup");
    imap.put("INBOX", &reply(&draft, "approve"));
    for backup in ["queued.db", "open.db"] {
        office.briefd(&["restore", backup]).ok();
        let _service = office.serve();
        imap.settle();
        office.approve("1@1");
        assert_has(office.briefd(&["outbox", "retry"]).ok().stdout, "a@list.example is unsubscribed");
        assert_eq!(office.request(&format!("GET {}", draft.view_path()), "", "").0, 404);
        assert_has(office.briefd(&["restore", backup]).stderr, "stop it first");
        assert_eq!(office.counts(), [1; 3]);
    }
}

#[test]
fn pruning_counts_days_of_work_not_the_clock_and_keeps_approved_evidence() {
    let office = Office::new();
    office.add("[service]\nkeep_days = 100");
    office.draft();
    office.approve("1@1").ok();
    (0..4).for_each(|number| office.write(&format!("site{number}.example.xml"), rss(&[])));
    let counts = || {
        office.briefd(&["collect"]).ok();
        ["items", "items WHERE text != ''", "documents"].map(|rows| {
            office
                .database()
                .query_row(&format!("SELECT count(*) FROM {rows}"), [], |row| row.get::<_, u32>(0))
                .unwrap()
        })
    };
    office.database().execute("INSERT INTO polls VALUES ('x', unixepoch() + 86400 * 900, NULL)", []).unwrap();
    assert_eq!(counts(), [4, 4, 4]);
    let days = "WITH RECURSIVE day(n) AS (SELECT 2 UNION SELECT n + 1 FROM day WHERE n < 110) INSERT INTO polls SELECT 'x', unixepoch(?) + n * 86400, NULL FROM day";
    office.database().execute(days, [NOW]).unwrap();
    assert_eq!(counts(), [4, 0, 3]);
}

#[test]
fn an_older_database_is_backed_up_then_migrated_and_state_is_private() {
    let home = Home::new();
    home.feeds("", &[story(0, "a.example/1", "12")]);
    std::fs::create_dir(home.path("state")).unwrap();
    home.database()
        .execute_batch(concat!(include_str!("../../migrations/001_initial.sql"), "PRAGMA user_version = 1;"))
        .unwrap();
    assert_eq!(entries(&home.run()).len(), 1);
    let backup = rusqlite::Connection::open(home.path("state/before-upgrade-from-format-1.db")).unwrap();
    assert_eq!(backup.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0)).unwrap(), 1);

    let office = Office::new();
    let file = office.run()["draft"]["files"][0].as_str().unwrap().to_owned();
    for name in ["state", "state/briefd.db", "state/drafts", &file] {
        assert_eq!(office.path(name).metadata().unwrap().permissions().mode() & 0o077, 0, "{name}");
    }
}

#[test]
fn a_full_disk_is_named_sends_nothing_and_loses_nothing() {
    let office = Office::new();
    office.draft();
    let approve = office.command(&["approve", "1@1", "--yes"]);
    // No file may grow past 512 bytes.
    let mut limited = std::process::Command::new("sh");
    limited
        .args(["-c", "trap '' XFSZ; ulimit -f 1; exec \"$@\"", "sh"])
        .arg(approve.get_program())
        .args(approve.get_args());
    let output = limited.current_dir(office.path("")).output().unwrap();
    assert_has(String::from_utf8_lossy(&output.stderr), "disk space");
    assert_eq!((office.counts(), office.shown()["state"].as_str()), ([0; 3], Some("open")));
}
