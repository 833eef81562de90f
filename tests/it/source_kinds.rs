//! Newsletters, changelogs, releases, platforms, posts and odd feeds. The inputs are in `tests/sources/`.

use std::{fs, path::Path};

use serde_json::Value;

use crate::{
    interests::titles,
    support::{
        http::{Reply, Server},
        *,
    },
};

const KESTREL: &str = "Brindle releases Kestrel 3 database with built-in vector search";
const PRICES: &str = "Norvale raises storage prices by 12 percent from August";
const FLAW: &str = "Tessaly patches login flaw in its mail gateway";

/// A copy of the folder, after a run on its `before/` if it has one.
fn case(name: &str) -> Home {
    let (home, server) = (Home::new(), Server::start());
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/sources").join(name);
    let files = files_in(&folder, "");
    let content = |file: &str| {
        fs::read_to_string(folder.join(&file[1..]))
            .unwrap()
            .replace("http://127.0.0.1:18731", &server.url(""))
    };
    for file in &files {
        home.write(&file[1..], content(file));
    }
    for stage in ["/before", "/www"] {
        for (file, path) in files.iter().filter_map(|file| Some((file, file.strip_prefix(stage)?))) {
            server.serve(path.trim_end_matches("index.html"), Reply::ok(content(file)));
        }
        if stage == "/before" && folder.join("before").exists() {
            home.run_at("2026-06-10T11:00:00Z", &[]);
        }
    }
    home
}

fn files_in(folder: &Path, prefix: &str) -> Vec<String> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = format!("{prefix}/{}", entry.file_name().to_str().unwrap());
        files.extend(if entry.path().is_dir() { files_in(&entry.path(), &name) } else { vec![name] });
    }
    files
}

/// Each entry as "headline | publisher: sentences", in the order of the alphabet.
fn told(report: &Value) -> Vec<String> {
    let line = |entry: &Value| {
        let claims = list(&entry["claims"]);
        let sentences: Vec<&str> = claims.iter().map(|claim| claim["text"].as_str().unwrap()).collect();
        let publisher = claims[0]["evidence"][0]["publisher"].as_str().unwrap();
        format!("{} | {publisher}: {}", entry["title"].as_str().unwrap(), sentences.join(" "))
    };
    let mut lines: Vec<String> = entries(report).iter().map(line).collect();
    lines.sort();
    lines
}

fn funnel(report: &Value, step: &str) -> u64 {
    report["draft"]["review"]["funnel"][step].as_u64().unwrap()
}

/// Everything that readers can get of the first draft.
fn readers_copy(home: &Home) -> String {
    home.briefd(&["approve", "1@1", "--yes"]).ok();
    let archive = home.path("state/archive");
    files_in(&archive, "").iter().map(|file| fs::read_to_string(archive.join(&file[1..])).unwrap()).collect()
}

#[test]
fn a_newsletter_is_cut_into_its_stories() {
    for name in ["newsletter-many-stories", "newsletter-roundup-title"] {
        let report = case(name).run();
        let stories = told(&report);
        assert_eq!((funnel(&report, "items"), stories.len()), (3, 3), "{name}");
        for (story, title) in stories.iter().zip([KESTREL, PRICES, FLAW]) {
            assert_has(story, &format!("{title} | Morning Bytes: "));
            let names = ["Brindle", "Norvale", "Tessaly", "Paylark"];
            assert_eq!(names.iter().filter(|name| story.contains(*name)).count(), 1, "{story}");
        }
        assert_lacks(&report, "SUBSCRIBER77");
    }
    assert_eq!(titles(&case("newsletter-interest").run()), [PRICES]);
}

#[test]
fn a_forwarded_mail_has_its_first_sender_and_date() {
    let home = case("newsletter-forwarded");
    assert_eq!(funnel(&home.run(), "old"), 1);
    assert_has(
        &told(&home.run_at("2026-03-05T09:00:00Z", &[]))[0],
        &format!("{PRICES} | Cloud Ledger: Norvale"),
    );
}

#[test]
fn each_section_of_a_changelog_is_an_item() {
    for name in ["date-anchors-read", "page", "page-selectors", "word-anchors"] {
        let report = case(&format!("changelog-{name}")).run();
        let expected = [
            "Audit log export is now available | Lumen Cloud: Lumen Cloud now lets administrators export the audit log \
             as CSV or JSON. Exports cover up to 90 days of events.",
            "Legacy API keys stop working on 1 September | Lumen Cloud: Lumen Cloud will switch off legacy API keys on \
             1 September. Customers must move to scoped tokens before that day.",
        ];
        assert_eq!(
            (told(&report), funnel(&report, "old")),
            (expected.map(String::from).to_vec(), 1),
            "{name}"
        );
    }
}

#[test]
fn items_that_share_a_link_stay_apart() {
    let report = case("same-link").run();
    assert_eq!((titles(&report), funnel(&report, "old")), (vec![KESTREL, PRICES], 1));
}

#[test]
fn a_link_that_shows_one_story_at_a_time_gives_each() {
    let home = Home::new();
    home.feeds("", &[story(0, "status.example/now", "03")]);
    home.run_at("2026-06-08T09:00:00Z", &[]);
    home.feeds("", &[story(1, "status.example/now", "12")]);
    for _ in 0..2 {
        assert_eq!(titles(&home.run()), ["Plover recalls its folding bicycles"]);
    }
    assert_eq!(home.count("items"), 2);
}

#[test]
fn a_story_that_an_earlier_release_told_is_not_told_again_under_its_new_identity() {
    let home = Home::new();
    let first = story(0, "harbour.example/news#station", "10");
    home.feeds("", std::slice::from_ref(&first));
    home.run_at("2026-06-11T09:00:00Z", &[]);
    home.briefd(&["approve", "1@1", "--yes"]).ok();
    assert_eq!(home.count("items WHERE key = 'harbour.example/news'"), 1, "the key of format 5");

    home.feeds("", &[story(1, "harbour.example/news#bicycles", "12"), first]);
    let report = home.run();
    assert_eq!(
        (titles(&report), funnel(&report, "already_told")),
        (vec!["Plover recalls its folding bicycles"], 1)
    );
    assert_eq!(
        [home.count("items"), home.count("items WHERE id = 1 AND title LIKE 'Heron%' AND part != ''")],
        [2, 1]
    );
}

#[test]
fn a_story_told_from_a_whole_newsletter_is_not_told_again_as_its_part() {
    let home = case("newsletter-many-stories");
    let cut = fs::read_to_string(home.path("mail/1.eml")).unwrap();
    let headers = "From: Morning Bytes <hi@bytes.example>\nSubject: Your Friday mail\nDate: Fri, 12 Jun 2026 10:00:00 +0000";
    let sentence = "Tessaly has patched a flaw that let attackers skip the login screen of its mail gateway.";
    home.write("mail/1.eml", format!("{headers}\n\n{sentence}"));
    home.run();
    home.briefd(&["approve", "1@1", "--yes"]).ok();
    home.write("mail/1.eml", cut);
    assert_eq!(titles(&home.run()), [KESTREL, PRICES]);
}

#[test]
fn on_a_platform_the_account_is_the_publisher() {
    assert_has(&entries(&case("wechat-publishers").run())[0]["why"], "3 个发布方");
    assert_has(&entries(&case("substack-publishers").run())[0]["why"], "3 publishers");
}

#[test]
fn a_link_blogs_words_are_the_bloggers() {
    let report = case("link-blog").run();
    assert_has(&told(&report)[0], "| Dry Powder: Norvale is raising");
    assert_lacks(&report["draft"]["entries"], "norvale.example");
}

#[test]
fn a_release_names_its_project_and_its_main_change() {
    for name in ["github-headline", "github-not-primary"] {
        let releases = told(&case(name).run());
        assert_has(
            &releases[0],
            "kestrel v3.0.0 | kestrel: Add vector search for tables above one million rows. Fix",
        );
        assert_lacks(&releases[0], "Full Changelog");
        assert_has(
            &releases[1],
            "parcelkit v1.8.0 | parcelkit: This release adds streaming uploads and drops",
        );
    }
}

#[test]
fn breaking_changes_come_first() {
    let home = Home::new();
    let notes = "<h2>Features</h2><ul><li>feat(map): add tide tables for forty harbours (#12)</ul>\
                 <h2>Breaking changes</h2><ul><li>The old export format is no longer read</ul>\
                 <h2>New Contributors</h2><ul><li>@kim made their first contribution in #12</ul>";
    home.feeds("", &[post("github.com/heron/tide/releases/tag/v2.0", "12", "v2.0", notes)]);
    assert_eq!(
        told(&home.run()),
        ["tide v2.0 | tide: The old export format is no longer read. Add tide tables for forty harbours."]
    );
}

#[test]
fn a_post_is_headed_by_its_first_sentence() {
    let posts = told(&case("mastodon").run());
    assert_eq!(posts.len(), 3);
    assert_has(&posts[0], "open-source database. | Ida Marsh: Windows builds are not available yet.");
    assert_has(&posts[2], "mail gateway. | Ida Marsh: Tessaly has patched");
    assert_lacks(posts.concat(), "today");
}

#[test]
fn a_recording_has_a_link_and_none_of_its_channels_boilerplate() {
    let videos = case("youtube").run();
    assert_eq!((titles(&videos), funnel(&videos, "unreadable")), (vec![KESTREL], 1));
    assert_lacks(&told(&videos)[0], "ShieldVPN");
    assert_eq!(entries(&case("podcast-no-link").run())[0]["links"][0], "https://cdn.wireroom.example/43.mp3");
}

#[test]
fn text_in_a_pages_json_is_read() {
    assert_eq!(titles(&case("json-in-page").run()), [KESTREL, PRICES]);
}

#[test]
fn a_bot_wall_in_a_feed_is_no_evidence() {
    let report = case("wechat-wall-in-feed").run();
    assert_eq!((entries(&report).len(), funnel(&report, "unreadable")), (0, 2));
}

#[test]
fn a_corrected_article_is_read_again() {
    assert_has(&told(&case("corrected-with-article").run())[0], "object storage by 12 percent");
}

#[test]
fn an_article_is_read_again_though_its_feed_is_silent_and_outlasts_its_page() {
    let (home, server) = (Home::new(), Server::start());
    let page = |homes: &str| {
        Reply::ok(format!(
            "<h1>Heron opens a tidal power station</h1><p>Heron has opened a tidal power station for {homes} homes."
        ))
    };
    server
        .serve("/feed", Reply::ok(rss(&[Post { text: String::new(), ..story(0, &server.url("/a"), "10") }])));
    home.config(&format!("[[source]]\nurl = '{}'", server.url("/feed")));
    for (day, reply, expected) in
        [(11, page("400"), "400"), (12, page("4,000"), "4,000"), (13, Reply::status(404, ""), "4,000")]
    {
        server.serve("/a", reply);
        assert_has(
            &told(&home.run_at(&format!("2026-06-{day}T09:00:00Z"), &[]))[0],
            &format!("for {expected} homes"),
        );
    }
}

#[test]
fn an_old_page_that_a_feed_dates_anew_is_old() {
    assert_eq!(funnel(&case("redated-page").run(), "old"), 3);
}

#[test]
fn a_post_that_a_feed_lists_late_is_dated_by_its_update() {
    assert_eq!(entries(&case("wechat-late-sync").run()).len(), 2);
}

#[test]
fn local_dates_are_read() {
    let feed = case("local-dates").briefd(&["inspect", "feed", "feed.xml"]).ok().json();
    assert_eq!(list(&feed["entries"]).iter().filter(|entry| entry["published"].is_string()).count(), 17);
}

#[test]
fn readers_get_no_key_and_no_private_address() {
    for (name, hidden) in [("private-feed-key", "secretinbox"), ("localhost-links", "localhost")] {
        let home = case(name);
        assert_has(&home.run()["notes"], "Readers get no link to");
        let copy = readers_copy(&home);
        assert_has(&copy, "percent");
        assert_lacks(copy, hidden);
    }
    assert_lacks(case("private-feed-key").briefd(&["sources", "list"]).ok().stdout, "secretinbox");
}

#[test]
fn a_page_leads_to_its_own_feed() {
    assert_eq!(titles(&case("category-page").run()), [FLAW]);
    assert_eq!(titles(&case("comments-feed-first").run()), [PRICES]);
}

#[test]
fn a_keyword_holds_in_either_script() {
    let report = case("traditional-keyword").run();
    assert_eq!(funnel(&report, "avoided"), 1);
    assert_lacks(&report["draft"]["entries"], "半導體");
}

#[test]
fn a_server_error_for_robots_txt_allows_no_page() {
    let (home, server) = (Home::new(), Server::start());
    server.serve("/feed", Reply::ok(rss(&[story(0, &server.url("/a"), "12")])));
    server.serve("/robots.txt", Reply::status(503, ""));
    home.config(&format!("[[source]]\nurl = '{}'", server.url("/feed")));
    assert_eq!(entries(&home.run()).len(), 1);
    assert!(server.requests().iter().all(|request| request.path != "/a"));
}

#[test]
fn a_search_asks_for_news_and_names_the_engines_that_failed() {
    let answer = r#"{"results": [], "unresponsive_engines": [["bing news", "CAPTCHA"]]}"#;
    let (home, server) = (Home::new(), Server::answering(move |_| Reply::ok(answer)));
    home.config(&format!("[[source]]\nurl = '{}'\nsearch = 'tides'", server.url("/search")));
    assert_has(&home.run()["sources"][0]["warnings"], "bing news (CAPTCHA)");
    let request = server.requests().remove(0);
    assert_has(request.path, "categories=news");
    assert_eq!(request.headers["accept-language"], "en");
}

#[test]
fn a_changelog_file_is_named_for_its_project_and_opens_with_what_breaks() {
    let home = Home::new();
    home.write(
        "docs/CHANGELOG.md",
        "# Changelog\n\nAll notable changes to Tidebase are documented here.\n\n## [4.0.0] - 2026-06-12\n\
         ### Added\n- Tide tables for 40 harbours\n### Removed\n- The v1 export format\n\n\
         ## [3.9.1] - 2026-04-02\n### Fixed\n- A crash on start\n",
    );
    home.config("[[source]]\npath = 'docs/CHANGELOG.md'");
    assert_eq!(
        told(&home.run()),
        ["Tidebase 4.0.0 | Tidebase: Removed: The v1 export format. Added: Tide tables for 40 harbours."]
    );
}

#[test]
fn a_newsletter_is_cut_although_its_name_runs_through_its_stories() {
    let home = Home::new();
    home.write(
        "letter.eml",
        "From: Harbour Postbag <news@postbag.example>\nSubject: Harbour Postbag #52: fines and ferries\n\
         Date: Fri, 12 Jun 2026 08:00:00 +0000\nContent-Type: text/html\n\n\
         <h2>Court fines Heron over oil spill</h2><p>A court fined Heron 2 million euros for a spill in the harbour.</p>\
         <h2>Plover launches electric boat</h2><p>Plover launched an electric boat that crosses the harbour in six minutes.</p>",
    );
    home.config("[[source]]\npath = 'letter.eml'");
    assert_eq!(entries(&home.run()).len(), 2);
}
