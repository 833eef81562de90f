//! What readers get, and what the owner's mail leads with.

use crate::{
    editing::with_three_reports,
    support::{office::*, smtp::Received, *},
};

fn sent(office: &Office, revision: &str) -> Received {
    office.approve(revision).ok();
    office.smtp.to("a@list").remove(0)
}

#[test]
fn the_issue_comes_from_a_name_and_is_signed() {
    let office = Office::new();
    office.amend("from = 'briefd@own.example'", "from = 'Field Notes <briefd@own.example>'");
    office.set("[review]", "name = 'Dana'");
    office.run();
    office.briefd(&["edit", "1", "note", "Read 1 first."]).ok();
    let issue = sent(&office, "1@2");
    assert_has(&issue.raw, "From: \"Field Notes\" <briefd@own.example>");
    assert_has(&issue.text, "> From Dana: Read 1 first.");
    assert_has(&issue.text, "Edited by Dana.");
    assert_lacks(issue.text.to_lowercase(), "the owner");
    office.amend("Field Notes <briefd@own.example>", "Field Notes <briefd>");
    assert_has(office.briefd(&["drafts"]).stderr, "Name <name@example.org>");
}

#[test]
fn the_subject_fits_a_phone() {
    let office = Office::new();
    let title =
        "Heron opens a tidal power station off the northern coast after four years of work and two inquiries";
    office.write(
        "site0.example.xml",
        rss(&[Post { title: title.into(), ..story(0, "site0.example/a", "13") }]),
    );
    office.write("site3.example.xml", rss(&[]));
    office.run();
    let place = crate::editing::order(&office).split(' ').position(|word| word == "Heron").unwrap() + 1;
    office.briefd(&["edit", "1", "move", &place.to_string(), "1"]).ok();
    assert_eq!(
        sent(&office, "1@2").subject,
        "weekly: Heron opens a tidal power station off the northern coast…"
    );
}

#[test]
fn each_sentence_appears_once_and_a_quote_only_where_it_differs() {
    let office = Office::new();
    office.run();
    office.briefd(&["edit", "1", "claim", "2", "1", "Plover is recalling its folding bicycles."]).ok();
    let issue = sent(&office, "1@2");
    for body in [issue.text, issue.html] {
        assert_eq!(body.matches("off the northern coast").count(), 1, "{body}");
        assert_has(body, "“Plover is recalling its folding bicycles because a hinge can crack.”");
    }
}

#[test]
fn a_widely_told_story_says_so_with_two_more_links() {
    let office = Office::new();
    with_three_reports(&office);
    office.run();
    let issue = sent(&office, "1@1");
    assert_eq!(issue.text.matches("Covered by").count(), 1);
    assert_eq!(between(&issue.text, "Covered by 3 outlets", "2. ").matches("https://outlet").count(), 2);
    (0..3).for_each(|number| assert_has(&issue.html, &format!("outlet{number}.example")));
}

#[test]
fn also_lists_further_headlines_that_pass_the_same_tests() {
    let office = Office::new();
    office.set("[[briefing]]", "also = 5\nmax_entries = 2\navoid = ['bicycles']");
    let old = post(
        "site0.example/old",
        "01",
        "Godwit sells its ferry",
        "Godwit has sold its only ferry to the council.",
    );
    office.write("site0.example.xml", rss(&[story(0, "site0.example/a", "12"), old]));
    office.run();
    office.briefd(&["edit", "1", "drop-also", "1"]).ok();
    assert_eq!(list(&office.shown()["also"]).len(), 0);
    office.briefd(&["edit", "1", "undo"]).ok();
    let issue = sent(&office, "1@3");
    assert_eq!(
        between(&issue.text, "Also this week", "Sources").matches("\n- ").count(),
        1,
        "{}",
        issue.text
    );
    ["Godwit", "Plover"].iter().for_each(|name| assert_lacks(&issue.text, name));
    assert_eq!(office.run()["draft"]["review"]["funnel"]["already_told"], 3);
}

#[test]
fn the_draft_mail_leads_with_the_issue_and_ends_with_a_few_counts() {
    let office = Office::new();
    office.set("[[briefing]]", "interests = ['tidal power', 'bicycles']");
    office.add("[[source]]\npath = 'missing.xml'");
    let draft = office.draft();
    let (before, after) = draft.text.split_once("1. ").unwrap();
    assert!(before.lines().filter(|line| !line.is_empty()).count() <= 5, "{before}");
    let counts = after.split_once("This run").unwrap().1;
    assert_has(counts, "Not read in full: missing.xml.");
    assert!(counts.trim().lines().count() <= 5, "{counts}");
    assert_lacks(&draft.text, "(0.");
    assert_has(&office.shown()["entries"][0]["why"], "(0.");
}

#[test]
fn the_owner_can_have_the_readers_copy_first() {
    let office = Office::new();
    office.run();
    office.briefd(&["preview", "1", "--mail"]).ok();
    let copy = office.smtp.to(OWNER).pop().unwrap();
    assert_eq!(office.counts(), [0; 3]);
    let issue = sent(&office, "1@1");
    let until_link = |mail: &Received| mail.text.split("Unsubscribe").next().unwrap().to_owned();
    assert_eq!((until_link(&copy), copy.subject), (until_link(&issue), issue.subject));
}
