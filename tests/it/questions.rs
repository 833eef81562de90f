//! `ask`, and what briefd remembers.

use serde_json::{Value, json};

use crate::{
    founding::SIGN_UP,
    support::{office::Office, provider::*, *},
};

const QUESTIONS: [&str; 2] = ["Is sign-up for the autumn workshop still open?", "秋季工作坊还能报名吗？"];
const DATES: [[&str; 2]; 2] = [["20 September", "18 September"], ["9月20日", "9月18日"]];
const CLOSES: [&str; 2] = ["Sign-up closes on ", "报名截止日期为"];

fn with_notices(language: usize, model: &str) -> Home {
    let home = Home::new();
    home.config(&format!("{model}[ask]\nfolders = ['notices']"));
    ["first", "later"]
        .iter()
        .zip(SIGN_UP[language])
        .for_each(|(name, notice)| home.write(&format!("notices/{name}.md"), notice));
    home
}

fn ask(home: &Home, arguments: &[&str]) -> (i32, Value) {
    let finished = home.briefd(&[&["ask", "--json", "--now", "2026-09-19T09:00:00Z"], arguments].concat());
    (finished.code, finished.json())
}

/// Tries each (date that it claims, date in the passage that it cites) in turn.
fn claiming(language: usize, tries: &'static [(usize, usize)]) -> Provider {
    Provider::start(move |asked| match asked.number.checked_sub(1).map(|number| tries.get(number)) {
        None => {
            let outside =
                ["../outside.md", "/etc/hostname", ".link.md"].map(|link| ("open", json!({"link": link})));
            Say::Calls(outside.into_iter().chain([("read", json!({"id": "s1"}))]).collect())
        }
        Some(Some(&(claimed, cited))) => {
            let claim = format!("{}{}", CLOSES[language], DATES[language][claimed]);
            Say::Calls(vec![submit("s1", &claim, &[asked.claim(&claim, DATES[language][cited])])])
        }
        Some(None) => finish(),
    })
}

#[test]
fn the_later_notice_answers_and_the_program_compares_the_dates() {
    for (language, passed) in ["18 Sep has passed", "9月18日的截止日期已过"].into_iter().enumerate()
    {
        let (code, plain) = ask(&with_notices(language, ""), &[QUESTIONS[language]]);
        assert_eq!(code, 0, "{plain:#}");
        assert_has(&plain["evidence"][0]["link"], "later.md");
        assert_has(&plain["answer"], passed);
        assert_has(&plain["notes"], ["No model wrote", "未经模型"][language]);

        let provider = claiming(language, &[(0, 0), (1, 1)]);
        let (code, written) = ask(&with_notices(language, &provider.table("")), &[QUESTIONS[language]]);
        assert_eq!((code, written["outcome"].as_str()), (0, Some("answered")));
        assert_has(provider.heard().concat(), "replaces it");
        assert_has(&written["answer"], passed);
        assert_lacks(&written["answer"], DATES[language][0]);
    }
}

#[test]
fn a_notice_that_cannot_be_read_is_asked_for_and_never_guessed() {
    for language in 0..2 {
        let provider = claiming(language, &[(1, 0), (0, 0)]);
        let home = with_notices(language, &provider.table(""));
        home.write("notices/later.md", [0; 200]);
        home.write("outside.md", SIGN_UP[language][1]);
        std::os::unix::fs::symlink(home.path("outside.md"), home.path("notices/.link.md")).unwrap();
        let (code, answer) = ask(&home, &[QUESTIONS[language]]);
        assert_eq!((code, answer["outcome"].as_str()), (4, Some("needs_input")));
        ["later.md", DATES[language][0], ["Unverified", "未经核实"][language]]
            .iter()
            .for_each(|words| assert_has(&answer["answer"], words));
        assert_lacks(&answer["answer"], DATES[language][1]);
        ["the passages do not give", "FAILED: refused"]
            .iter()
            .for_each(|words| assert_has(provider.heard().concat(), words));
        assert_eq!(home.briefd(&["trace", "1"]).ok().stdout.matches("tool FAILED open").count(), 3);
    }
}

#[test]
fn a_remembered_deadline_is_found_again_and_a_failure_is_not_called_saved() {
    for (language, order) in ["Remember that deadline", "记住这个截止日期"].into_iter().enumerate() {
        let home = with_notices(language, "");
        ask(&home, &[QUESTIONS[language]]);
        assert_has(home.briefd(&["remember", order]).ok().stdout, "Saved as memory 1");
        home.config("");
        let (_, again) = ask(&home, &[QUESTIONS[language]]);
        assert_eq!(again["evidence"][0]["link"], "memory:1");
        assert_has(&again["answer"], DATES[language][1]);

        home.database()
            .execute_batch(
                "CREATE TRIGGER broken BEFORE INSERT ON memories BEGIN SELECT raise(FAIL, 'no'); END",
            )
            .unwrap();
        let failed = home.briefd(&["remember", "The door code is 4711."]);
        assert_eq!((failed.code, failed.stdout.as_str()), (1, ""));
        assert_has(failed.stderr, "nothing was stored");
    }
}

#[test]
fn the_next_meeting_is_found_and_saved_or_the_owner_is_asked() {
    for [question, first, second, choice, when, no_place] in [
        [
            "When and where is the next project meeting?",
            "Heron project meeting",
            "Plover project meeting",
            "The Plover one",
            "30 September 2026 at 02:00",
            "gives no place",
        ],
        [
            "下次项目会议的时间和地点？",
            "白鹭项目会议",
            "青鸟项目会议",
            "青鸟",
            "2026年9月30日 02:00",
            "没有写明",
        ],
    ] {
        let home = Home::new();
        home.config("[ask]\nfolders = ['cal']");
        let weekly = format!(
            "BEGIN:VEVENT\nUID:1\nSUMMARY:{first}\nLOCATION:Room 4\\, north\nDTSTART;TZID=Asia/Shanghai:20260901T100000\nRRULE:FREQ=WEEKLY\n\
             EXDATE;TZID=Asia/Shanghai:20260922T100000\nEND:VEVENT\nBEGIN:VEVENT\nUID:1\nSUMMARY:{first}\nLOCATION:Room 5\n\
             RECURRENCE-ID:20260929T020000Z\nDTSTART:20260930T020000Z\nEND:VEVENT\n"
        );
        let write = |events: &str| {
            home.write(
                "cal/team.ics",
                format!("BEGIN:VCALENDAR\n{events}END:VCALENDAR\n").replace('\n', "\r\n"),
            )
        };
        write(&weekly);
        let (code, answer) = ask(&home, &[question, "--save", "notice"]);
        let saved = std::fs::read_to_string(answer["file"].as_str().unwrap()).unwrap();
        [when, "Room 5"].iter().for_each(|words| assert_has(&saved, words));
        assert_eq!((code, ask(&home, &[question, "--save", "notice"]).0), (0, 1));

        write(&format!(
            "{weekly}BEGIN:VEVENT\nUID:2\nSUMMARY:{second}\nDTSTART:20261001T090000Z\nEND:VEVENT\n"
        ));
        let (code, which) = ask(&home, &[question, "--save", "other"]);
        assert!(code == 4 && which["file"].is_null(), "{which:#}");
        assert_has(&ask(&home, &[choice, "--continue"]).1["answer"], no_place);
    }
}

#[test]
fn feedback_changes_the_next_pick_and_forget_changes_it_back() {
    let office = Office::new();
    let first = || entries(&office.run())[0]["title"].to_string();
    assert_has(first(), "Heron");
    office.briefd(&["less", "1", "1"]).ok();
    assert_has(first(), "Plover");
    assert_has(&office.why("site0.example/a")["reason"], "memory 1");
    office.briefd(&["forget", "1"]).ok();
    assert_has(first(), "Heron");
    office.briefd(&["edit", "3", "drop", "1", "not for us"]).ok();
    assert_has(first(), "Plover");
    office.briefd(&["reject", "4", "--reason", "too much about bicycles"]).ok();
    assert_has(first(), "Dunlin");
    office.briefd(&["remember", "more about chess"]).ok();
    assert_has(first(), "Avocet");
    assert_has(office.briefd(&["memory"]).ok().stdout, "your reason for rejecting draft 4");
}

#[test]
fn a_model_editor_gets_the_house_rules_and_the_memories() {
    let (home, provider) = (Home::new(), Provider::start(|_| finish()));
    home.write("rules.md", "Never use exclamation marks.");
    home.feeds(
        &format!("{}[[briefing]]\nrules = 'rules.md'", provider.table("")),
        &[story(0, "a.example/1", "12")],
    );
    home.briefd(&["remember", "Our pilot starts in July."]).ok();
    home.run();
    ["exclamation marks", "pilot starts"].iter().for_each(|words| assert_has(&provider.heard()[0], words));
}
