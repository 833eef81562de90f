//! Where links may lead, what they may cost, and that outside text stays text.

use std::io::Write;

use pulldown_cmark::{Event, Tag};

use crate::{
    collection::subscribe,
    support::{
        http::{Reply, Server},
        *,
    },
};

fn error_of_source(reply: Reply) -> String {
    let (home, server) = (Home::new(), Server::answering(move |_| reply.clone()));
    let finished = home.briefd(&["run", "--json", &server.url("/feed?key=hunter2")]);
    assert_lacks(format!("{}{}", finished.stdout, finished.stderr), "hunter2");
    finished.json()["sources"][0]["error"].to_string()
}

#[test]
fn a_feeds_links_reach_only_its_own_private_host_and_port() {
    let (home, own, other) = (Home::new(), Server::start(), Server::start());
    own.serve("/hop", Reply::redirect(&other.url("/secret")));
    own.serve("/file", Reply::redirect(&format!("file://{}", home.path("briefd.toml").display())));
    let links = [
        other.url("/secret"),
        other.url("/secret").replace("127.0.0.1", "localhost"),
        own.url("/hop"),
        own.url("/file"),
    ];
    let items: Vec<Post> = links.iter().enumerate().map(|(number, link)| story(number, link, "12")).collect();
    subscribe(&home, &own, &items);
    home.run();
    links.iter().for_each(|link| assert_has(&home.why(link)["article_problem"], "refused"));
    assert_eq!((own.requests().len(), other.requests().len()), (4, 0));
}

#[test]
fn a_source_cannot_redirect_to_another_private_port() {
    let other = Server::start();
    assert_has(error_of_source(Reply::redirect(&other.url("/"))), "private address");
    assert!(other.requests().is_empty());
}

#[test]
fn size_counts_after_decompression() {
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(&vec![b' '; 33 << 20]).unwrap();
    assert_has(
        error_of_source(Reply::ok(packed.finish().unwrap()).header("Content-Encoding", "gzip")),
        "limit of 32 MB",
    );
}

#[test]
fn endless_redirects_and_nesting_are_refused() {
    assert_has(error_of_source(Reply::redirect("/again")), "more than 10 redirects");
    assert_has(error_of_source(Reply::ok(format!("<html>{}", "<div>".repeat(50_000)))), "nests more than");
    assert_has(
        error_of_source(Reply::ok(format!("<rss><channel>{}", "<a>".repeat(50_000)))),
        "nests more than",
    );
}

#[test]
fn a_sources_markup_stays_text_in_every_format() {
    let home = Home::new();
    let title = "Heron &lt;script&gt;x()&lt;/script&gt; [opens](javascript:x) &#27;[2J a station";
    home.feeds(
        "",
        &[post(
            "a.example/1",
            "12",
            title,
            "Heron opened a station with &lt;img src=x onerror=y&gt; on its door.",
        )],
    );
    let report = home.run();
    let saved =
        |index: usize| std::fs::read_to_string(report["draft"]["files"][index].as_str().unwrap()).unwrap();
    let mut plain_text = String::new();
    for event in pulldown_cmark::Parser::new(&saved(0)) {
        match event {
            Event::Text(text) => plain_text += &text,
            Event::Html(html) | Event::InlineHtml(html) => panic!("the Markdown holds HTML: {html}"),
            Event::Start(Tag::Link { dest_url, .. }) => assert_lacks(dest_url, "javascript"),
            _ => {}
        }
    }
    assert_has(&plain_text, "<script>x()</script> [opens](javascript:x)");
    assert_has(saved(1), "&lt;script&gt;");
    assert_lacks(saved(1), "<img");
    assert_lacks(home.briefd(&["show", "1"]).ok().stdout, "\u{1b}");
}
