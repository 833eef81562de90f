//! Sources, dates and the window.

use std::time::Duration;

use crate::support::{
    http::{Reply, Server},
    *,
};

pub fn page(date: &str, item: &Post) -> Reply {
    let (title, text) = (&item.title, &item.text);
    Reply::ok(format!(
        "<!doctype html><title>{title}</title><meta property='article:published_time' content='{date}'>\
         <nav><a href='/'>Home</a></nav><article><h1>{title}</h1><p>{text} The page adds that the work took six years.</p></article>"
    ))
}

pub fn subscribe(home: &Home, server: &Server, items: &[Post]) {
    server.serve("/feed", Reply::ok(rss(items)));
    home.config(&format!("[[source]]\nurl = '{}'", server.url("/feed")));
}

#[test]
fn an_update_does_not_make_an_old_post_new() {
    let home = Home::new();
    home.write("feed.xml", "<feed xmlns='http://www.w3.org/2005/Atom'><entry><title>Old</title><link href='https://a.example/old'/>\
        <published>2019-03-01T10:00:00Z</published><updated>2026-06-14T10:00:00Z</updated></entry></feed>");
    home.config("[fetch]\narticles = false\n[[source]]\npath = 'feed.xml'");
    assert_eq!(home.run()["outcome"], "empty");
    assert_eq!(home.why("https://a.example/old")["verdict"], "old");
}

#[test]
fn the_articles_own_date_puts_it_out_and_the_next_moves_up() {
    let (home, server) = (Home::new(), Server::start());
    let items: Vec<Post> =
        (0..4).map(|number| story(number, &server.url(&format!("/{number}")), "14")).collect();
    for (number, item) in items.iter().enumerate() {
        server.serve(
            &format!("/{number}"),
            page(if number == 0 { "2021-02-03T04:00:00Z" } else { &item.date }, item),
        );
    }
    subscribe(&home, &server, &items);
    let report = home.run();
    assert_eq!(report["outcome"], "complete");
    assert_lacks(&report["draft"]["entries"], "Heron");
    assert_has(&report["draft"]["entries"], "The page adds");
    let why = home.why(&items[0].link);
    assert_eq!(
        [&why["verdict"], &why["source_date"], &why["article_date"]],
        ["old", "2026-06-14T10:00:00+00:00", "2021-02-03T04:00:00+00:00"]
    );
}

#[test]
fn an_undated_page_is_out_unless_allowed() {
    let home = Home::new();
    home.write("about.html", "<html><title>About us</title><p>We have made harbour cranes for many years.</p><footer>© 2026</footer>");
    let report = home.run_at(NOW, &["about.html"]);
    assert_eq!(
        [&report["outcome"], &report["draft"]["review"]["undated"][0]["title"]],
        ["empty", "About us"]
    );
    assert_null(&entries(&home.run_at(NOW, &["about.html", "--allow-undated"]))[0], "published");
}

#[test]
fn a_future_date_waits_for_its_day() {
    let home = Home::new();
    home.feeds("", &[story(0, "a.example/1", "30")]);
    assert_eq!(home.run()["outcome"], "empty");
    assert_eq!(home.why("a.example/1")["verdict"], "future");
    assert_eq!(
        entries(&home.run_at("2026-07-01T00:00:00Z", &[]))[0]["published"],
        "2026-06-30T10:00:00+00:00"
    );
}

#[test]
fn a_time_without_a_zone_is_in_the_sources_zone() {
    let home = Home::new();
    home.write("feed.xml", rss(&[story(0, "a.example/1", "2026-06-08 15:00")]));
    home.config("[fetch]\narticles = false\n[[source]]\npath = 'feed.xml'\ntimezone = 'Asia/Shanghai'");
    assert_eq!(home.run()["outcome"], "empty");
    assert_eq!(home.why("a.example/1")["published"], "2026-06-08T07:00:00+00:00");
}

#[test]
fn a_text_that_returns_under_a_new_link_keeps_its_first_date() {
    let home = Home::new();
    let text = "Heron has opened a tidal power station off the northern coast, after six years of building work in rough seas and two winters of testing.";
    home.feeds("", &[post("a.example/1", "02", "Heron opens a station", text)]);
    home.run_at("2026-06-03T00:00:00Z", &[]);
    home.feeds("", &[post("a.example/2", "14", "Power from the sea", text)]);
    assert_eq!(home.run()["outcome"], "empty");
    assert_has(&home.why("a.example/2")["reason"], "2026-06-02");
}

#[test]
fn a_shared_guid_and_a_control_byte_lose_no_item() {
    let home = Home::new();
    let items: Vec<Post> = (0..3).map(|number| story(number, &format!("a.example/{number}"), "12")).collect();
    home.feeds("", &items);
    home.write(
        "a.example.xml",
        rss(&items).replace("</item>", "<guid>same</guid></item>").replace("Plover r", "Plover\u{8} r"),
    );
    assert_eq!(entries(&home.run()).len(), 3);
}

#[test]
fn an_item_outlasts_its_feed_and_an_error_page_is_an_error() {
    let (home, server) = (Home::new(), Server::start());
    subscribe(&home, &server, &[story(0, &server.url("/0"), "09")]);
    home.run_at("2026-06-10T00:00:00Z", &[]);
    server.serve(
        "/feed",
        Reply::ok("<html><title>Oops</title><p>Something went wrong on our side.</p></html>"),
    );
    let report = home.run();
    assert_has(&report["sources"][0]["error"], "not a feed");
    assert_has(&report["notes"], "covered only up to 10 Jun");
    assert_eq!(entries(&report).len(), 1);
    assert_eq!(report["draft"]["review"]["funnel"]["items"], 1);
}

#[test]
fn a_gbk_page_given_by_address_is_read_intact() {
    let (home, server) = (Home::new(), Server::start());
    let page = "<html><meta charset=gbk><title>潮汐电站投入运行</title><p>2026年6月12日</p><p>北部海岸的潮汐电站今天投入运行。</p>";
    server.serve("/news", Reply::ok(encoding_rs::GBK.encode(page).0));
    assert_eq!(
        statuses(&home.run_at(NOW, &[&server.url("/news")]), "北部海岸的潮汐电站今天投入运行。"),
        ["reported"]
    );
}

#[test]
fn when_every_source_times_out_the_run_fails() {
    let (home, server) =
        (Home::new(), Server::answering(|_| Reply { delay: Duration::from_secs(20), ..Reply::ok("") }));
    home.config(&format!(
        "[fetch]\ntimeout_seconds = 1\n[[source]]\nurl = '{}'\n[[source]]\nurl = '{}'",
        server.url("/a"),
        server.url("/b")
    ));
    let finished = home.briefd(&["run", "--json"]);
    assert_eq!((finished.code, finished.json()["outcome"].as_str()), (1, Some("failed")));
    assert_null(&finished.json(), "draft");
    assert_has(finished.stderr, "timed out after 1 s");
}

#[test]
fn bad_sources_stop_no_other_and_lead_the_shortfall() {
    let home = Home::new();
    home.write(
        "good.xml",
        rss(&[story(0, "a.example/1", "12")])
            .replace("</item>", "<author>张三（a@example.com）</author></item>"),
    );
    home.write("junk.xml", [0, 159, 146, 150].repeat(100));
    home.config("[fetch]\narticles = false\n[[source]]\npath = 'junk.xml'\n[[source]]\npath = 'gone'\n[[source]]\npath = 'good.xml'");
    let report = home.run();
    assert_eq!(entries(&report).len(), 1);
    assert!(
        report["draft"]["shortfall"]
            .as_str()
            .unwrap()
            .starts_with("2 of 3 sources could not be read: junk.xml, gone.")
    );
}

#[test]
fn a_link_to_an_unrelated_page_is_no_evidence() {
    let (home, server) = (Home::new(), Server::start());
    server.serve("/0", page("2020-01-01", &story(1, "a.example/1", "12")));
    subscribe(&home, &server, &[story(0, &server.url("/0"), "12")]);
    let report = home.run();
    assert_eq!(statuses(&report, "Heron"), ["reported"]);
    assert_lacks(&report["draft"]["entries"], "Plover");
}

#[test]
fn a_folder_is_read_as_it_now_stands_and_names_what_it_cannot_read() {
    let home = Home::new();
    home.config("[[source]]\npath = 'notes'");
    home.write("notes/a.txt", "Heron opens\n2026-06-12\nHeron has opened a tidal power station.");
    home.write(
        "notes/deep/b.MD",
        "---\ndate: 2026-06-12\n---\n# Recall\nPlover is recalling its folding bicycles.",
    );
    home.write("notes/c.pdf", "%PDF-1.4");
    let report = home.run();
    assert_eq!(entries(&report).len(), 2);
    assert_has(&report["sources"][0]["warnings"], "c.pdf");
    std::fs::remove_file(home.path("notes/a.txt")).unwrap();
    assert_eq!(entries(&home.run()).len(), 1);
}
