//! The kinds of sources, how briefd behaves towards them, and `briefd sources`.

use std::{
    io::{Read, Write},
    net::{TcpListener, TcpStream},
};

use crate::{
    collection::{page, subscribe},
    replies::with_mailbox,
    support::{
        http::{Reply, Server},
        *,
    },
};

fn source_at(home: &Home, url: &str, more: &str) {
    home.config(&format!("[[source]]\nurl = '{url}'\n{more}"));
}

fn numbered(numbers: std::ops::Range<usize>, date: &str) -> Vec<Post> {
    let numbered = |number: usize| {
        let story = story(number % 4, &format!("a.example/{number}"), date);
        Post { title: format!("{}{}", story.title, "!".repeat(number / 4)), ..story }
    };
    numbers.map(numbered).collect()
}

#[test]
fn an_unchanged_feed_is_not_sent_again_and_a_request_to_wait_is_honoured() {
    let feed = rss(&numbered(0..1, "12"));
    let server = Server::answering(move |request| match request.headers.contains_key("if-none-match") {
        true => Reply::status(304, ""),
        false => Reply::ok(feed.clone()).header("ETag", "\"v1\""),
    });
    let home = Home::new();
    source_at(&home, &server.url("/feed"), "headers = { X-Key = 'mine' }\n[fetch]\narticles = false");
    home.run();
    let again = home.run();
    assert_eq!((again["sources"][0]["items"].as_u64(), entries(&again).len()), (Some(1), 1));
    let asked = &server.requests()[1].headers;
    assert_eq!(
        [&asked["if-none-match"], &asked["x-key"], &asked["user-agent"][..7]],
        ["\"v1\"", "mine", "briefd/"]
    );

    server.serve("/feed", Reply::status(429, "").header("Retry-After", "3600"));
    home.run();
    assert_has(&home.run_at("2026-06-15T09:30:00Z", &[])["sources"][0]["error"], "asked to be left alone");
    assert_eq!(server.requests().len(), 3);
}

#[test]
fn robots_txt_keeps_a_page_unread() {
    let (home, server) = (Home::new(), Server::start());
    let item = story(0, &server.url("/private/0"), "12");
    server.serve("/robots.txt", Reply::ok("User-agent: *\nDisallow: /private\n"));
    server.serve("/private/0", page("2026-06-12", &item));
    subscribe(&home, &server, std::slice::from_ref(&item));
    assert_eq!(entries(&home.run()).len(), 1);
    assert_has(&home.why(&item.link)["article_problem"], "robots.txt");
    assert!(server.requests().iter().all(|request| request.path != "/private/0"));
}

#[test]
fn a_source_recovers_alone_and_the_gap_is_reported() {
    let (home, server) = (Home::new(), Server::answering(|_| Reply::status(503, "")));
    source_at(&home, &server.url("/feed"), "[fetch]\narticles = false");
    (10..14).for_each(|day| {
        assert_eq!(home.briefd(&["run", "--now", &format!("2026-06-{day}T00:00:00Z")]).code, 1)
    });
    server.serve("/feed", Reply::ok(rss(&numbered(0..1, "14"))));
    let report = home.run();
    assert_eq!(entries(&report).len(), 1);
    assert_has(&report["sources"][0]["warnings"], "4 polls failed between 10 Jun 00:00 and 13 Jun");
}

#[test]
fn only_the_source_that_names_a_socks_proxy_uses_it() {
    let (home, server, proxy) =
        (Home::new(), Server::answering(|_| Reply::ok(rss(&[]))), TcpListener::bind("127.0.0.1:0").unwrap());
    let (address, target) = (proxy.local_addr().unwrap(), server.url("").replace("http://", ""));
    let relay = std::thread::spawn(move || {
        let (mut client, mut buffer) = (proxy.accept().unwrap().0, [0; 2048]);
        for answer in [&[5, 0][..], &[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]] {
            assert!(client.read(&mut buffer).unwrap() > 0);
            client.write_all(answer).unwrap();
        }
        let (mut onward, length) = (TcpStream::connect(target).unwrap(), client.read(&mut buffer).unwrap());
        onward.write_all(&buffer[..length]).unwrap();
        std::io::copy(&mut onward, &mut client).unwrap();
        String::from_utf8_lossy(&buffer[..length]).into_owned()
    });
    source_at(
        &home,
        &server.url("/far"),
        &format!("proxy = 'socks5h://{address}'\n[[source]]\nurl = '{}'", server.url("/near")),
    );
    let report = home.run();
    let errors: Vec<_> = list(&report["sources"]).iter().map(|source| source.get("error")).collect();
    assert_eq!(errors, [Some(&serde_json::Value::Null); 2]);
    assert_has(relay.join().unwrap(), "GET /far");
}

#[test]
fn a_silent_an_undated_or_a_wholly_changed_feed_is_flagged() {
    let warnings = |home: &Home, items: &[Post]| {
        home.feeds("", items);
        home.run()["sources"][0]["warnings"].to_string()
    };
    assert_has(warnings(&Home::new(), &numbered(0..5, "2026-03-01T10:00:00Z")), "silent for 105 days");
    assert_has(warnings(&Home::new(), &numbered(0..5, "")), "gives no dates");
    let home = Home::new();
    assert_eq!(
        [warnings(&home, &numbered(0..5, "12")), warnings(&home, &numbered(4..9, "12"))],
        ["[]", "[]"]
    );
    assert_has(warnings(&home, &numbered(9..14, "12")), "all its items had changed");
}

#[test]
fn a_site_gives_its_feed_or_its_listing_and_a_search_its_results() {
    let server = Server::start();
    let cards: String = (0..3)
        .map(|number| story(number, &server.url(&format!("/{number}")), "12"))
        .map(|item| {
            server.serve(&item.link[item.link.len() - 2..], page("", &item));
            format!("<li><h2><a href='{}'>{}</a></h2><span>12 June 2026</span></li>", item.link, item.title)
        })
        .collect();
    server.serve(
        "/news",
        Reply::ok(format!(
            "<html><nav><a href='/about'>All about this site and its people</a></nav><ul>{cards}</ul>"
        )),
    );
    server.serve(
        "/",
        Reply::ok("<html><link rel=alternate type='application/rss+xml' href='/feed'><p>Welcome"),
    );
    server.serve("/feed", Reply::ok(rss(&[story(0, &server.url("/0"), "12")])));
    let found = serde_json::json!({"results": [{"url": server.url("/0"), "title": "Heron opens a station", "publishedDate": "2026-06-12T10:00:00"}]});
    server.serve(
        "/search?q=tidal+power&format=json&time_range=month&categories=news",
        Reply::ok(found.to_string()),
    );
    for (path, more, count) in [
        ("/", "", 1),
        ("/news", "", 3),
        ("/news", "selectors = { item = 'li:first-child', date = 'span' }", 1),
        ("/search", "search = 'tidal power'", 1),
    ] {
        let home = Home::new();
        source_at(&home, &server.url(path), more);
        let report = home.run();
        assert_eq!(entries(&report).len(), count, "{path}: {report:#}");
        assert_has(&entries(&report)[0]["published"], "2026-06-12");
    }
}

#[test]
fn keywords_keep_items_in_or_out_and_why_says_so() {
    let home = Home::new();
    home.write("feed.xml", rss(&numbered(0..4, "12")));
    home.config("[fetch]\narticles = false\n[[source]]\npath = 'feed.xml'\ninclude = ['HERON', 'bicycle', 'sea']\nexclude = ['hinge']");
    assert_eq!(entries(&home.run()).len(), 1);
    assert_has(&home.why("a.example/1")["reason"], "hinge");
    assert_has(&home.why("a.example/2")["reason"], "none of");
}

#[test]
fn a_mail_is_an_item_from_a_file_or_a_folder() {
    let mail = "From: Harbour News <news@a.example>\nSubject: Kittiwake buys a lighthouse\nDate: Fri, 12 Jun 2026 10:00:00 +0000\n\nKittiwake has bought the old lighthouse on the cape.\n";
    let (office, imap) = with_mailbox(false);
    office.write("news.eml", mail);
    imap.put("Letters", mail);
    imap.put("&i6KWBQ-", mail);
    for source in ["news.eml", "imap:Letters", "imap:订阅"] {
        assert_eq!(
            entries(&office.run_at(NOW, &[source]))[0]["claims"][0]["evidence"][0]["publisher"],
            "Harbour News"
        );
    }
}

#[test]
fn sources_are_added_and_imported_once_and_comments_stay() {
    let home = Home::new();
    home.config("# mine");
    home.briefd(&["sources", "add", "github:owner/repo", "--primary"]).ok();
    let opml = "<?xml version='1.0'?><opml version='2.0'><head/><body><outline text='Folder'>\
        <outline text='量子 \"位\"' xmlUrl='https://a.example/feed?a=1&b=2'/></outline><outline text='Bad' xmlUrl='file:///etc/passwd'/></body></opml>";
    home.write("feeds.opml", encoding_rs::GBK.encode(&opml.replace("'1.0'", "'1.0' encoding='gbk'")).0);
    assert_has(home.briefd(&["sources", "import", "feeds.opml"]).ok().stdout, "Added 1 source");
    assert_has(home.briefd(&["sources", "import", "feeds.opml"]).ok().stdout, "Added 0 sources");
    assert_has(std::fs::read_to_string(home.path("briefd.toml")).unwrap(), "# mine");
    assert_eq!(home.briefd(&["sources", "list", "--json"]).ok().json()[1]["name"], "量子 \"位\"");
    let exported = home.briefd(&["sources", "export"]).ok().stdout;
    ["https://github.com/owner/repo/releases.atom", "a=1&amp;b=2"]
        .iter()
        .for_each(|words| assert_has(&exported, words));
}

/// The aggregators' names resolve nowhere: a proxy on loopback answers for them.
fn through_proxy(feed: &str, items: &[Post], more: &str) -> (Home, Server) {
    let (home, proxy) = (Home::new(), Server::start());
    proxy.serve(feed, Reply::ok(rss(items)));
    home.config(&format!("[fetch]\nproxy = '{}'\n[[source]]\nurl = '{feed}'\n{more}", proxy.url("")));
    (home, proxy)
}

#[test]
fn an_aggregators_time_is_never_the_original_date() {
    let articles: Vec<Post> =
        (0..3).map(|number| story(number, &format!("http://site{number}.example/a"), "14")).collect();
    let on_reddit = |article: &Post| Post {
        link: article.link.replace("//", "//www.reddit.com/r/news/comments/"),
        text: format!(
            "submitted by <a href='http://www.reddit.com/user/kim'>/u/kim</a><br><a href='{}'>[link]</a>",
            article.link
        ),
        ..article.clone()
    };
    for (feed, items) in [
        ("http://news.ycombinator.com/rss", articles.clone()),
        ("http://www.reddit.com/r/news/.rss", articles.iter().map(on_reddit).collect()),
    ] {
        let (home, proxy) = through_proxy(feed, &items, "");
        proxy.serve(&articles[0].link, page("2026-06-10", &articles[0]));
        proxy.serve(&articles[1].link, page("2021-03-01", &articles[1]));
        let report = home.run();
        assert_eq!(entries(&report).len(), 1, "{report:#}");
        assert_eq!(entries(&report)[0]["published"], "2026-06-10");
        assert_has(&home.why(&articles[1].link)["reason"], "2021-03-01");
        assert_has(&home.why(&articles[2].link)["reason"], "no publication date");
    }
}

#[test]
fn a_new_version_of_an_old_paper_is_not_new() {
    let paper = |number, kind| {
        let paper = story(number, &format!("http://arxiv.org/abs/{number}"), "14");
        Post {
            text: format!("arXiv:2401.0000{number}v2 Announce Type: {kind}\nAbstract: {}", paper.text),
            ..paper
        }
    };
    let (home, _proxy) =
        through_proxy("http://rss.arxiv.org/rss/cs", &[paper(0, "new"), paper(1, "replace")], "");
    let report = home.run();
    assert_eq!(entries(&report).len(), 1);
    assert_eq!(entries(&report)[0]["claims"][0]["text"], story(0, "a.example", "14").text);
}

#[test]
fn google_news_adds_weight_to_a_story_and_makes_none() {
    for favourite in [0, 1] {
        let listed = |(place, number): (usize, usize)| {
            let item = story(number, &format!("http://news.google.com/rss/articles/CBMi{place}"), "14");
            Post { title: format!("{} - Paper {place}", item.title), text: String::new(), ..item }
        };
        let items: Vec<Post> = [favourite, favourite, 2].into_iter().enumerate().map(listed).collect();
        let (home, proxy) =
            through_proxy("http://news.google.com/rss/search", &items, "[[source]]\npath = 'own.xml'");
        let own = [0, 1].map(|number| story(number, &format!("http://a.example/{number}"), "12"));
        home.write("own.xml", rss(&own));
        let report = home.run();
        assert_eq!(entries(&report).len(), 2);
        assert_eq!(
            [&entries(&report)[0]["title"], &entries(&report)[0]["published"]],
            [&own[favourite].title, "2026-06-12T10:00:00+00:00"]
        );
        let asked: String = proxy.requests().iter().map(|request| request.path.as_str()).collect();
        assert_has(&asked, "/rss/search");
        assert_lacks(&asked, "CBMi");
    }
}

#[test]
fn an_update_time_counts_only_for_an_item_that_an_earlier_poll_lacked() {
    let entry = |number, day| {
        let Post { link, title, text, .. } = story(number, &format!("a.example/{number}"), "12");
        format!(
            "<entry><title>{title}</title><link href='{link}'/><updated>2026-06-{day}T10:00:00Z</updated><summary>{text}</summary></entry>"
        )
    };
    let home = Home::new();
    home.config("[fetch]\narticles = false\n[[source]]\npath = 'feed.xml'");
    home.write("feed.xml", format!("<feed>{}</feed>", entry(0, 10)));
    assert!(entries(&home.run_at("2026-06-11T00:00:00Z", &[])).is_empty());
    home.write("feed.xml", format!("<feed>{}{}</feed>", entry(0, 13), entry(1, 12)));
    let report = home.run();
    assert_eq!(entries(&report).len(), 1);
    assert_has(&entries(&report)[0]["title"], "Plover");
}

#[test]
fn a_paywall_or_a_bot_check_is_not_evidence() {
    for wall in [
        "Subscribe to continue reading.",
        "Checking your browser before you go on.",
        "当前环境异常，完成验证后即可继续访问。",
    ] {
        let (home, server) = (Home::new(), Server::start());
        let item = Post { text: String::new(), ..story(0, &server.url("/0"), "12") };
        server.serve("/0", page("2026-06-12", &Post { text: wall.into(), ..item.clone() }));
        subscribe(&home, &server, std::slice::from_ref(&item));
        assert!(entries(&home.run()).is_empty());
        assert_has(&home.why(&item.link)["article_problem"], "a paywall, a consent wall or a bot check");
    }
}
