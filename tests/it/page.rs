//! The review page.

use crate::support::{office::*, *};

/// The cookie header of a browser that followed `link`, and its form token.
pub fn sign_in(office: &Office, link: &str) -> (String, String) {
    let path = format!("POST /signin/{}", between(link, "/signin/", "\n").trim());
    assert_eq!(office.request(&path, "", "").0, 400, "a scanner does not use the link up");
    let cookie =
        format!("Cookie: {}\r\n", between(&office.request(&path, "", "confirm=yes").1, "set-cookie: ", ";"));
    assert_eq!(office.request(&path, "", "confirm=yes").0, 403, "it works once");
    let csrf = between(&office.request("GET /", &cookie, "").1, "name=\"csrf\" value=\"", "\"").to_owned();
    (cookie, csrf)
}

#[test]
fn the_secret_link_only_displays() {
    let office = Office::new();
    let draft = office.draft();
    let link = draft.view_path();
    assert_lacks(&link, draft.token());
    let _service = office.serve();
    assert_eq!(office.request(&format!("HEAD {link}"), "", "").0, 200);
    for path in [&link, "/drafts/1", "/signin"] {
        assert!(office.request(&format!("POST {path}"), "", "action=approve&revision=1").0 >= 400);
    }
    assert_eq!(office.request("POST /drafts/1", "", "action=approve&revision=1&confirm=yes").0, 403);
    let (status, shown) = office.request(&format!("GET {link}"), "", "");
    assert_eq!((status, office.shown()["state"].as_str()), (200, Some("open")));
    ["<mark>Heron has opened", "default-src 'none'"].iter().for_each(|words| assert_has(&shown, words));
    ["Approve and send", "a@list"].iter().for_each(|words| assert_lacks(&shown, words));
    assert_lacks(&shown, draft.token());
    let refused = ["GET /drafts/1", "GET /d/guess", &format!("GET /d/{}", draft.token())];
    assert_eq!(refused.map(|line| office.request(line, "", "").0), [403, 404, 404]);
}

#[test]
fn a_signed_in_browser_acts_only_by_a_deliberate_form_of_our_own() {
    let office = Office::new();
    office.draft();
    let _service = office.serve();
    (0..2).for_each(|_| assert_eq!(office.request("POST /signin", "", "confirm=yes").0, 200));
    let (cookie, csrf) = sign_in(&office, &office.wait_for_notice("Sign in to briefd").text);
    let post = |headers: &str, fields: &str| {
        office.request("POST /drafts/1", &format!("{cookie}{headers}"), fields).0
    };
    let approve = |revision| format!("csrf={csrf}&action=approve&revision={revision}&confirm=yes");
    assert_eq!(post("", &approve(1).replace("&confirm=yes", "")), 400);
    assert_eq!(post("", &approve(1).replace(&csrf, "guess")), 403);
    assert_eq!(post("Origin: https://evil.example\r\n", &approve(1)), 403);
    assert_eq!(post("Host: evil.example\r\n", &approve(1)), 421);
    assert_eq!(post("", &format!("csrf={csrf}&action=note&revision=1&text=%3Cscript%3E")), 303);
    assert_lacks(office.request("GET /drafts/1", &cookie, "").1, "<script");
    assert_eq!((post("", &approve(1)), office.counts()), (409, [0; 3]));
    assert_eq!(post("", &format!("csrf={csrf}&action=more&revision=2&entry=2")), 200);
    assert_has(office.briefd(&["memory"]).ok().stdout, "more like “Plover");
    assert_eq!(post("", &approve(2)), 303);
    office.wait_for_notice("3 of 3 sent");
    ["3 of 3 sent", "site0.example.xml"]
        .iter()
        .for_each(|words| assert_has(office.request("GET /", &cookie, "").1, words));
    assert_eq!(office.smtp.to(OWNER).iter().filter(|mail| mail.subject.contains("Sign in")).count(), 1);
}

#[test]
fn one_click_unsubscribes_by_post_alone_and_outlasts_the_list() {
    let office = Office::new();
    office.set("[web]", "public_url = 'https://brief.example'");
    office.draft();
    office.approve("1@1").ok();
    let issue = office.smtp.to("a@list").remove(0);
    assert_has(&issue.raw, "List-Unsubscribe-Post: List-Unsubscribe=One-Click");
    let path = between(&issue.raw, "<https://brief.example", ">");
    let _service = office.serve();
    let call = |method, body| office.request(&format!("{method} {path}"), "Host: brief.example\r\n", body).0;
    assert_eq!([call("GET", ""), call("POST", "")], [200, 400]);
    assert_lacks(office.briefd(&["outbox"]).ok().stdout, "unsubscribed");
    assert_eq!(call("POST", "List-Unsubscribe=One-Click"), 200);
    office.wait_for_notice("a@list.example unsubscribed");
    office.run();
    office.approve("2@1").ok();
    office.wait_for_notice("2 of 3 sent, 1 skipped");
}

#[test]
#[ignore = "needs Chromium and Playwright, which .ci/run installs"]
fn the_page_works_in_chromium_with_scripts_off() {
    let office = Office::new();
    office.draft();
    let _service = office.serve();
    let link = office.briefd(&["signin"]).ok().stdout;
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/drive_page.py");
    assert!(
        std::process::Command::new(tool("PLAYWRIGHT_PYTHON"))
            .args([script, link.trim()])
            .status()
            .unwrap()
            .success()
    );
    office.wait_for_notice("3 of 3 sent");
    let issue = office.smtp.to("a@list").remove(0);
    assert_has(&issue.text, "From the browser");
    assert_lacks(&issue.text, "Heron");
}
