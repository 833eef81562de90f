//! The review page.

use std::time::Duration;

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

/// A signed-in browser at a running service.
struct Browser<'a> {
    office: &'a Office,
    cookie: String,
    csrf: String,
    _service: Background,
}

impl<'a> Browser<'a> {
    fn new(office: &'a Office) -> Self {
        let _service = office.serve();
        let (cookie, csrf) = sign_in(office, &office.briefd(&["signin"]).ok().stdout);
        Self { office, cookie, csrf, _service }
    }

    fn get(&self, path: &str) -> String {
        let (status, page) = self.office.request(&format!("GET {path}"), &self.cookie, "");
        assert_eq!(status, 200, "{page}");
        page
    }

    fn post(&self, path: &str, fields: &str) -> (u16, String) {
        self.office.request(&format!("POST {path}"), &self.cookie, &format!("csrf={}&{fields}", self.csrf))
    }
}

#[test]
fn what_was_typed_outlasts_an_error_an_old_revision_and_an_expired_sign_in() {
    let office = Office::new();
    office.draft();
    let browser = Browser::new(&office);
    let too_long = "word ".repeat(130);
    let (status, page) = browser.post("/drafts/1", &format!("action=note&revision=1&text={too_long}"));
    assert_eq!((status, between(&page, "not saved yet", "</textarea>").contains(&too_long)), (409, true));

    office.briefd(&["edit", "1", "drop", "1"]).ok();
    let (_, page) = browser.post("/drafts/1", "action=headline&revision=1&entry=1&text=My+own+words");
    ["is not the current revision", "My own words</textarea>", "It would go to entry 1: Plover"]
        .iter()
        .for_each(|words| assert_has(&page, words));

    office.sql("UPDATE passes SET expires = 0");
    let (status, page) = browser.post("/drafts/1", "action=note&revision=2&text=Kept+words");
    assert_eq!((status, page.contains("Kept words</textarea>")), (403, true));
    let kept = between(&page, "set-cookie: ", ";");
    let (cookie, _) = sign_in(&office, &office.briefd(&["signin"]).ok().stdout);
    let page = office.request("GET /drafts/1", &format!("{cookie}Cookie: {kept}\r\n"), "").1;
    assert_has(page, "Kept words</textarea>");
    assert_eq!(office.shown()["revision"], 2);
}

#[test]
fn slow_work_goes_on_behind_a_page_that_says_so() {
    let office = Office::new();
    office.draft();
    let slow = http::Server::answering(|_| http::Reply {
        delay: Duration::from_secs(4),
        ..http::Reply::status(404, "")
    });
    let browser = Browser::new(&office);
    let add = format!("action=add&revision=1&entry=1&text={}", slow.url("/story"));
    assert_eq!(browser.post("/drafts/1", &add).0, 303);
    let page = browser.get("/drafts/1");
    ["Your change is being made", "http-equiv=\"refresh\""].iter().for_each(|words| assert_has(&page, words));
    assert_lacks(page, "<textarea");
    assert_has(browser.post("/drafts/1", "action=note&revision=1&text=Later").1, "still being made");
    wait_until("it has failed", || browser.get("/drafts/1").contains("that page could not be read"));
    assert_has(browser.get("/drafts/1"), "story</textarea>");
}

#[test]
fn an_expired_link_offers_a_new_one_that_leads_back() {
    let office = Office::new();
    office.draft();
    let _service = office.serve();
    let page = office.request("GET /signin/expired?next=/drafts/1", "", "").1;
    assert_has(&page, "has expired");
    assert_eq!(between(&page, "name=\"next\" value=\"", "\"").replace("&#x2f;", "/"), "/drafts/1");
    office.request("POST /signin", "", "confirm=yes&next=/drafts/1");
    let link = office.wait_for_notice("Sign in to briefd").text;
    let signed_in = office
        .request(&format!("POST /signin/{}", between(&link, "/signin/", "\n").trim()), "", "confirm=yes")
        .1;
    assert_has(signed_in, "location: /drafts/1\r\n");

    let link = office.briefd(&["signin"]).ok().stdout;
    let away = format!("POST /signin/{}?next=//evil.example", between(&link, "/signin/", "\n"));
    assert_has(office.request(&away, "", "confirm=yes").1, "location: /\r\n");
}

#[test]
fn the_preview_is_what_is_sent_and_delivery_is_shown_for_each_recipient() {
    let (office, chat) = (Office::new(), http::Server::answering(|_| http::Reply::ok("ok")));
    office.write("hook", chat.url("/hook"));
    office.amend("[review]", "[[briefing.channel]]\nkind = 'slack'\nurl_file = 'hook'\n[review]");
    office.draft();
    let browser = Browser::new(&office);
    assert_has(between(&browser.get("/drafts/1/preview"), "<h2>slack", "</pre>"), "off the northern coast");
    assert_eq!(office.request("GET /drafts/1/mail/1", "", "").0, 403);
    let frozen = browser.get("/drafts/1/mail/1");
    assert_has(&frozen, "; sandbox");

    browser.post("/drafts/1", "action=approve&revision=1&confirm=yes");
    wait_until("all is sent", || browser.get("/drafts/1").contains("4 of 4 sent"));
    let page = browser.get("/drafts/1");
    assert_has(between(&page, "b@list.example", "</div>"), ">sent<");
    assert_lacks(page, "http-equiv");
    let entries = |html: &str| between(html, "<h1>", "Checked against").replace('\r', "");
    assert_eq!(entries(&office.smtp.to("a@list")[0].html), entries(&frozen));
    assert_has(between(&browser.get("/"), "Past issues", "not sent"), "Heron opens");
}

#[test]
fn sources_in_trouble_are_listed_with_their_remedies_and_feedback_can_be_undone() {
    let (office, server) = (Office::new(), http::Server::start());
    let day = |number: usize| {
        story(number % 4, &format!("quiet.example/{number}"), &format!("2020-01-0{number}T10:00:00Z"))
    };
    office.write("quiet.xml", rss(&(1..7).map(day).collect::<Vec<_>>()));
    office.add(&format!(
        "[[source]]\nname = 'Gone'\nurl = '{}'\n[[source]]\npath = 'quiet.xml'",
        server.url("/feed")
    ));
    office.draft();
    let browser = Browser::new(&office);
    let home = browser.get("/");
    assert_has(between(&home, ">Gone<", "</div>"), "briefd sources remove");
    assert_has(between(&home, ">quiet.xml<", "</div>"), "It has published nothing for");

    assert_has(browser.post("/drafts/1", "action=less&revision=1&entry=1").1, "Heron opens");
    assert_eq!(office.request("POST /feedback/1", &browser.cookie, "csrf=guess").0, 403);
    assert_eq!(browser.post("/feedback/1", "").0, 303);
    assert_lacks(browser.get("/feedback"), "Heron opens");
}

fn drive_in_chromium(language: &str) {
    let office = Office::new();
    crate::editing::with_three_reports(&office);
    office.set("[[briefing]]", &format!("language = '{language}'"));
    office.draft();
    let _service = office.serve();
    let link = office.briefd(&["signin"]).ok().stdout;
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/drive_page.py");
    let mut browser = std::process::Command::new(tool("PLAYWRIGHT_PYTHON"));
    assert!(browser.args([script, link.trim(), language]).status().unwrap().success());
    wait_until("all have it", || office.counts() == [1; 3]);
    let issue = office.smtp.to("a@list").remove(0);
    assert_eq!(issue.subject, "From a phone");
    assert_eq!(crate::editing::order(&office), "Heron Avocet Dunlin");
    ["From the browser", "Fishing boats"].iter().for_each(|words| assert_has(&issue.text, words));
}

#[test]
#[ignore = "needs Chromium and Playwright, which .ci/run installs"]
fn the_page_works_on_a_phone_in_english() {
    drive_in_chromium("en");
}

#[test]
#[ignore = "needs Chromium and Playwright, which .ci/run installs"]
fn the_page_works_on_a_phone_in_chinese() {
    drive_in_chromium("zh");
}
