//! The gate, from the command line.

use std::{io::Write, process::Stdio};

use crate::support::{office::*, smtp::Received, *};

#[test]
fn recipients_get_exactly_the_approved_issue_once_and_never_see_each_other() {
    let office = Office::new();
    let draft = office.draft();
    assert_eq!(office.counts(), [0; 3]);
    assert_eq!(office.approve("1").code, 2);
    assert_has(office.approve("1@1").ok().stdout, "3 of 3 sent");
    office.approve("1@1").ok();
    assert_eq!(office.counts(), [1; 3]);
    let issue = office.smtp.to("b@list").remove(0);
    assert_has(&draft.text, issue.text.split("Unsubscribe").next().unwrap());
    for secret in [draft.token(), "a@list", "Funnel", "unsubscribe.invalid"] {
        assert_lacks(format!("{}{}{}", issue.raw, issue.text, issue.html), secret);
    }
    assert_has(&issue.raw, "List-Unsubscribe: <mailto:");
    office.wait_for_notice("3 of 3 sent");
    assert_eq!(office.briefd(&["edit", "1", "drop", "1"]).code, 5);
    let feed = office.briefd(&["inspect", "feed", "state/archive/weekly/feed.xml"]).ok().json();
    assert_eq!(feed["entries"][0]["title"], issue.subject);
    assert_has(
        std::fs::read_to_string(office.path("state/archive/weekly/2026-06-15-1.md")).unwrap(),
        "Heron",
    );
}

#[test]
fn the_prompt_shows_draft_and_recipients_and_takes_only_a_yes() {
    let office = Office::new();
    office.draft();
    for (answer, sent) in [("\n", 0), ("no\n", 0), ("y\n", 1)] {
        let mut asking = office
            .command(&["approve", "1"])
            .stdin(Stdio::piped())
            .stderr(Stdio::piped())
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        asking.stdin.take().unwrap().write_all(answer.as_bytes()).unwrap();
        let shown = String::from_utf8(asking.wait_with_output().unwrap().stderr).unwrap();
        ["Heron has opened", "To: a@list.example, b@list.example"]
            .iter()
            .for_each(|words| assert_has(&shown, words));
        assert_eq!(office.counts(), [sent; 3]);
    }
}

#[test]
fn an_old_revision_or_a_longer_list_is_refused_and_the_current_draft_offered() {
    let office = Office::new();
    office.draft();
    office.briefd(&["edit", "1", "drop", "2"]).ok();
    let old = office.approve("1@1");
    assert_eq!(old.code, 5);
    assert_has(old.stderr, "look at 1@2");
    office.amend("'c@list.example'", "'d@list.example'");
    assert_eq!(office.approve("1@2").code, 5);
    assert_has(office.wait_for_notice("recipients were added").text, "Draft 1@3 would go to 3 recipients");
    assert!(office.smtp.to("@list").is_empty());
    office.amend("'a@list.example', ", "");
    office.approve("1@3").ok();
    assert_eq!((office.counts(), office.smtp.to("d@list").len()), ([0, 1, 0], 1));
}

#[test]
fn each_change_makes_a_revision_and_new_wording_is_checked() {
    let office = Office::new();
    office.draft();
    let edit = |change: &[&str]| office.briefd(&[&["edit", "1", "--json"], change].concat()).ok().json();
    assert_has(&edit(&["swap", "2", "4"])["entries"][1]["title"], "Avocet");
    let carried = edit(&["claim", "1", "1", "Heron opened a tidal power station."]);
    assert_eq!(carried["entries"][0]["claims"][0]["by_owner"], false);
    assert_eq!(
        edit(&["claim", "1", "1", "Heron opened 12 stations."])["entries"][0]["claims"][0]["by_owner"],
        true
    );
    edit(&["headline", "3", "The moon is <b>cheese</b>"]);
    assert_eq!(edit(&["note", "Read 1 today."])["revision"], 6);
    assert_eq!(office.briefd(&["edit", "1", "drop", "9"]).code, 2);
    let offered = office.smtp.to(OWNER).pop().unwrap();
    ["The editor adds: Heron opened 12", "EDITOR’S HEADLINE", "From the editor: Read 1 today."]
        .iter()
        .for_each(|words| assert_has(&offered.text, words));
    assert_lacks(&offered.html, "<b>cheese");
    let redone = edit(&["redo"]);
    assert_eq!((redone["revision"].as_u64(), redone["note"].as_str()), (Some(7), Some("Read 1 today.")));
    assert_has(&redone["entries"][1]["title"], "Plover");
}

#[test]
fn an_empty_or_failed_week_tells_the_owner_and_no_one_else() {
    let office = Office::new();
    office.run_at("2026-08-01T00:00:00Z", &[]);
    office.wait_for_notice("no entries this time");
    assert_eq!(office.approve("1@1").code, 2);
    (0..4).for_each(|number| office.write(&format!("site{number}.example.xml"), "broken"));
    assert_eq!(office.briefd(&["run", "--now", "2026-09-01T00:00:00Z"]).code, 1);
    assert_has(office.wait_for_notice("the run failed").text, "site0.example.xml");
    assert_eq!(office.counts(), [0; 3]);
}

#[test]
fn without_email_draft_nothing_leaves_before_approval() {
    let office = Office::new();
    office.set("[review]", "email_draft = false");
    office.run_at("2026-08-01T00:00:00Z", &[]);
    office.run();
    office.briefd(&["edit", "2", "drop", "1"]).ok();
    assert!(office.smtp.logins().is_empty());
    office.approve("2@2").ok();
    assert_eq!(office.counts(), [1; 3]);
}

#[test]
fn without_mail_approval_writes_files_from_the_owners_own_template() {
    let home = Home::new();
    home.write("looks/briefing.txt", "OURS {{ entries[0].title }}");
    home.feeds(
        "[review]\ntemplates = 'looks'\n[[briefing]]\nrecipients = ['a@list.example']",
        &[story(0, "a.example/1", "12")],
    );
    home.run();
    home.briefd(&["approve", "1@1", "--yes"]).ok();
    let mail = Received::parse("", &std::fs::read_to_string(home.path("state/outgoing/1-1.eml")).unwrap());
    assert_eq!(mail.text, "OURS Heron opens a tidal power station");
}

#[test]
fn a_great_deal_of_evidence_still_fits_a_mail_with_the_actions_first() {
    let office = Office::new();
    office.draft();
    let mut draft: serde_json::Value = office
        .database()
        .query_row("SELECT content FROM revisions", [], |row| row.get(0))
        .map(|text: String| serde_json::from_str(&text).unwrap())
        .unwrap();
    let evidence = draft["entries"][0]["claims"][0]["evidence"][0].clone();
    let long = |number| {
        let mut evidence = evidence.clone();
        evidence["quote"] = format!("{number}{}", "证据".repeat(200)).into();
        evidence
    };
    draft["entries"][0]["claims"][0]["evidence"] = (0..125).map(long).collect();
    office.database().execute("UPDATE revisions SET content = ?", [draft.to_string()]).unwrap();
    office.briefd(&["edit", "1", "note", "x"]).ok();
    let mail = office.smtp.to(OWNER).pop().unwrap();
    assert!(draft.to_string().len() > 150_000 && mail.raw.len() < 100_000, "{}", mail.raw.len());
    assert!(mail.html.find("open the review page").unwrap() < mail.html.find("<h1>").unwrap());
}

#[test]
fn an_approved_entry_is_not_told_again_unless_it_has_moved_on() {
    let home = Home::new();
    let first = post(
        "a.example/1",
        "12",
        "Plover recalls folding bicycles",
        "Plover is recalling 400 folding bicycles because a hinge can crack.",
    );
    home.feeds("", std::slice::from_ref(&first));
    home.run();
    home.briefd(&["approve", "1@1", "--yes"]).ok();
    let retold = post(
        "b.example/1",
        "16",
        "Folding bicycles recalled by Plover",
        "A hinge that can crack has made Plover recall 400 folding bicycles.",
    );
    home.feeds("", &[first.clone(), retold]);
    assert_eq!(home.run_at("2026-06-17T00:00:00Z", &[])["outcome"], "empty");
    assert_eq!(home.why("b.example/1")["verdict"], "already-told");
    let moved = post(
        "c.example/1",
        "16",
        "Plover widens its recall of folding bicycles",
        "Plover is now recalling 9,000 folding bicycles because a hinge can crack.",
    );
    home.feeds("", &[first, moved]);
    assert_eq!(entries(&home.run_at("2026-06-17T00:00:00Z", &[]))[0]["is_update"], true);
}
