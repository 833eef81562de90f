//! Outside tools: what the model may call, what becomes of a result, and servers that misbehave.

use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::support::{
    http::{Reply, Server},
    provider::*,
    *,
};

const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/mcp_server.py");
const FROM_WIKI: &str = "The harbour office buys its power from Heron under a five-year contract.";
const FROM_NEWS: &str = "Heron has opened a tidal power station off the northern coast.";

/// Makes `calls`, and then writes the entry with the wiki's sentence, if it was given that.
fn agent(calls: Vec<(&'static str, Value)>) -> Provider {
    Provider::start(move |asked| match asked.number {
        0 => Say::Calls([vec![("read", json!({"id": "s1"}))], calls.clone()].concat()),
        1 => {
            let known = [FROM_NEWS, FROM_WIKI].into_iter().filter(|text| asked.text.contains(text));
            let claims: Vec<Value> = known.map(|text| asked.claim(text, text)).collect();
            Say::Calls(vec![submit("s1", "Heron opens a tidal power station", &claims)])
        }
        _ => finish(),
    })
}

fn search() -> (&'static str, Value) {
    ("wiki__search", json!({"query": "Heron"}))
}

fn configure(home: &Home, provider: &Provider, server: &str) {
    home.feeds(
        &format!("{}[[mcp]]\nname = 'wiki'\n{server}", provider.table("")),
        &[story(0, "site.example/a", "12")],
    );
}

fn home_with(provider: &Provider, server: &str) -> Home {
    let home = Home::new();
    configure(&home, provider, server);
    home
}

/// The run cites the wiki, and a tool that was not allowed is neither offered nor called.
fn cites_and_refuses(home: &Home, server: &str) {
    home.feeds(
        &format!("[[mcp]]\nname = 'wiki'\n{server}\ntools = ['search']"),
        &[story(0, "site.example/a", "12")],
    );
    assert_has(home.briefd(&["check"]).ok().stdout, "allowed tools: search; not allowed: ");
    let provider =
        agent(vec![search(), ("wiki__delete_page", json!({"title": "Home"})), ("delete_page", json!({}))]);
    configure(home, &provider, &format!("{server}\ntools = ['search']"));
    let report = home.run();
    let claim = &entries(&report)[0]["claims"][1];
    assert_eq!(
        (&claim["status"], &claim["evidence"][0]["link"]),
        (&json!("reported"), &json!("mcp:wiki/search"))
    );
    assert_eq!(claim["evidence"][0]["quote"], FROM_WIKI);
    assert_has(home.briefd(&["show", "1"]).ok().stdout, "wiki reports: The harbour office");
    let heard = provider.heard();
    assert_has(&heard[0], "wiki__search");
    assert_lacks(&heard[0], "delete_page");
    assert_eq!(heard[1].matches("is not one of the tools that you may call").count(), 2);
    assert_eq!(home.briefd(&["trace", "1"]).ok().stdout.matches("tool FAILED").count(), 2);
    assert!(!home.path("deleted").exists());
}

fn scripted(found: &'static str) -> Server {
    scripted_with("initialize", found)
}

/// A server that knows one handshake, and whose search gives `found`.
fn scripted_with(handshake: &'static str, found: &'static str) -> Server {
    Server::answering(move |request| {
        let Ok(asked) = serde_json::from_str::<Value>(&request.body) else { return Reply::status(405, "") };
        let tool = |name| json!({"name": name, "inputSchema": {"type": "object"}});
        let (key, value) = match asked["method"].as_str().unwrap() {
            _ if asked["id"].is_null() => return Reply::status(202, ""),
            "server/discover" if handshake == "server/discover" => (
                "result",
                json!({"resultType": "complete", "supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}}, "ttlMs": 0, "cacheScope": "private"}),
            ),
            "initialize" if handshake == "initialize" => (
                "result",
                json!({"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "wiki", "version": "1"}}),
            ),
            "tools/list" => ("result", json!({"tools": [tool("search"), tool("delete_page")]})),
            "tools/call" => ("result", json!({"content": [{"type": "text", "text": found}]})),
            _ => ("error", json!({"code": -32_601, "message": "Method not found"})),
        };
        Reply::ok(json!({"jsonrpc": "2.0", "id": asked["id"], key: value}).to_string())
            .header("Content-Type", "application/json")
    })
}

fn allowing_search(server: &Server) -> String {
    format!("url = '{}'\ntools = ['search']", server.url("/mcp"))
}

#[test]
fn a_result_is_cited_and_a_tool_that_was_not_allowed_is_refused() {
    let server = scripted(FROM_WIKI);
    cites_and_refuses(&Home::new(), &format!("url = '{}'\ntoken_env = 'MODEL_KEY'", server.url("/mcp")));
    assert!(server.requests().iter().any(|request| request.body.contains("tools/call")));
    for request in server.requests() {
        assert_eq!(request.headers["authorization"], format!("Bearer {KEY}"));
        ["delete_page", "server/discover"].iter().for_each(|asked| assert_lacks(&request.body, asked));
    }
}

#[test]
fn a_server_that_knows_only_the_newer_handshake_is_reached_too() {
    cites_and_refuses(
        &Home::new(),
        &format!("url = '{}'", scripted_with("server/discover", FROM_WIKI).url("/mcp")),
    );
}

#[test]
fn nothing_is_allowed_by_default() {
    let (server, provider) = (scripted(FROM_WIKI), agent(vec![search()]));
    let report = home_with(&provider, &format!("url = '{}'", server.url("/mcp"))).run();
    assert_eq!((list(&entries(&report)[0]["claims"]).len(), server.requests().len()), (1, 0));
}

#[test]
fn a_result_is_checked_like_any_document_and_makes_no_news_by_itself() {
    let provider = Provider::start(|asked| match asked.number {
        0 => Say::Calls(vec![search()]),
        1 => {
            let claims = [FROM_WIKI, &FROM_WIKI.replace("five-year", "25-year")]
                .map(|text| asked.claim(text, FROM_WIKI));
            Say::Calls(vec![submit("s1", "Heron has a contract", &claims)])
        }
        _ => finish(),
    });
    let report = home_with(&provider, &allowing_search(&scripted(FROM_WIKI))).run();
    let heard = provider.heard().pop().unwrap();
    assert_has(&heard, "claim 2 refused");
    assert_has(&heard, "rests on no standing claim from this story's reports");
    assert!(statuses(&report, "contract").is_empty());
}

#[test]
fn what_only_a_tool_says_is_credited_to_no_publisher_that_is_cited_beside_it() {
    const UNSAFE: &str = "The tidal power station is unsafe for the fishing boats.";
    let provider = Provider::start(|asked| {
        let both = json!({"text": UNSAFE, "passages": ["d1.1", "d2.1"]});
        match asked.number {
            0 => Say::Calls(vec![("read", json!({"id": "s1"})), search()]),
            1 => Say::Calls(vec![submit("s1", "Heron opens a station", &[both])]),
            2 => Say::Calls(vec![submit(
                "s1",
                "Heron opens a station",
                &[asked.claim(FROM_NEWS, FROM_NEWS), both],
            )]),
            _ => finish(),
        }
    });
    let (home, server) = (Home::new(), scripted(UNSAFE));
    let tables = format!("{}[[mcp]]\nname = 'wiki'\n{}", provider.table(""), allowing_search(&server));
    home.feeds(&tables, &[story(0, "maker.example/a", "12")]);
    assert_eq!(statuses(&home.run(), ""), ["confirmed", "reported"]);
    assert_has(provider.heard().concat(), "rests on no standing claim");
    assert_has(home.briefd(&["show", "1"]).ok().stdout, "wiki reports: The tidal power station is unsafe");
}

#[test]
fn a_result_is_no_second_witness() {
    let provider = Provider::start(|asked| match asked.number {
        0 => read(&["s1"]),
        1 => Say::Calls(vec![search()]),
        2 => Say::Calls(vec![submit(
            "s1",
            "Heron opens a station",
            &[json!({"text": FROM_NEWS, "passages": ["d1.1", "d2.1"]})],
        )]),
        _ => finish(),
    });
    let report = home_with(&provider, &allowing_search(&scripted(FROM_NEWS))).run();
    assert_eq!((&report["editor"], statuses(&report, "tidal")), (&json!("agent"), vec!["reported"]));
}

#[test]
fn a_server_that_is_absent_or_no_server_costs_only_its_tools() {
    let page = Server::answering(|request| Reply::status(500, format!("no route for {}", request.path)));
    for (server, cause) in [
        ("command = 'no-such-program'".to_owned(), "cannot start no-such-program"),
        (
            "command = 'sh'\nargs = ['-c', 'echo bad key $MODEL_KEY >&2']\nsecrets = ['MODEL_KEY']".into(),
            "it last logged: bad key [secret]",
        ),
        ("command = 'yes'\ntimeout_seconds = 1".into(), "wiki failed"),
        (format!("url = 'http://127.0.0.1:{}/mcp?key={KEY}'", free_port()), "onnection refused"),
        (format!("url = '{}'", page.url(&format!("/mcp?key={KEY}"))), "500"),
    ] {
        let home = home_with(&agent(vec![search()]), &format!("{server}\ntools = ['search']"));
        let report = home.run();
        assert_eq!((&report["editor"], entries(&report).len()), (&json!("agent"), 1));
        assert_has(&report["notes"], cause);
        assert_lacks(report.to_string() + &home.briefd(&["trace", "1"]).stdout, KEY);
    }
}

fn over_stdio() -> String {
    format!("command = '{}'\nargs = ['{SCRIPT}']", tool("MCP_PYTHON"))
}

fn over_http(home: &Home) -> (Background, String) {
    let (port, mut command) = (free_port(), Command::new(tool("MCP_PYTHON")));
    command
        .args([SCRIPT, &port.to_string()])
        .current_dir(home.path(""))
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    (Background::listening(&mut command, port), format!("url = 'http://127.0.0.1:{port}/mcp'"))
}

#[test]
#[ignore = "needs the MCP Python SDK"]
fn the_official_sdks_server_is_cited_over_stdio_and_http() {
    cites_and_refuses(&Home::new(), &over_stdio());
    let home = Home::new();
    let (_server, keys) = over_http(&home);
    cites_and_refuses(&home, &keys);
}

#[test]
#[ignore = "needs the MCP Python SDK"]
fn a_server_that_hangs_dies_or_floods_is_a_failed_call() {
    for is_stdio in [true, false] {
        for name in ["wiki__hang", "wiki__die", "wiki__flood", "wiki__fail"] {
            let (home, provider) = (Home::new(), agent(vec![(name, json!({})), search()]));
            let server = (!is_stdio).then(|| over_http(&home));
            let keys = server.as_ref().map_or_else(over_stdio, |(_, keys)| keys.clone());
            configure(
                &home,
                &provider,
                &format!("{keys}\ntimeout_seconds = 5\ntools = ['search', 'hang', 'die', 'flood', 'fail']"),
            );
            let report = home.run();
            let trace = home.briefd(&["trace", "1"]).ok().stdout;
            assert_has(&trace, &format!("tool FAILED {name}"));
            assert_eq!(
                report["notes"].to_string().contains("The tool server wiki failed"),
                name != "wiki__fail",
                "{trace}"
            );

            let is_gone = name == "wiki__die" && !is_stdio;
            assert_eq!(list(&entries(&report)[0]["claims"]).len(), if is_gone { 1 } else { 2 }, "{trace}");
            let process = format!("/proc/{}", std::fs::read_to_string(home.path("server.pid")).unwrap());
            assert!(!is_stdio || !std::path::Path::new(&process).exists(), "the server outlives the run");
        }
    }
}

#[test]
#[ignore = "needs the MCP Python SDK"]
fn a_command_gets_only_the_variables_that_it_is_given() {
    let provider = agent(vec![("wiki__environment", json!({}))]);
    let keys = "tools = ['environment']\nenv = { Wiki_Space = 'harbour' }\nsecrets = ['WIKI_KEY']";
    let home = home_with(&provider, &format!("{}\n{keys}", over_stdio()));
    assert!(
        home.command(&["run", "--now", NOW]).env("WIKI_KEY", "hunter2").output().unwrap().status.success()
    );
    assert_has(&provider.heard()[1], "MODEL_KEY=None WIKI_KEY=[secret] Wiki_Space=harbour");
}

#[test]
#[ignore = "needs the MCP Python SDK"]
fn a_question_is_answered_from_a_tool_alone() {
    let provider = Provider::start(|asked| match asked.number {
        0 => Say::Calls(vec![("wiki__weather", json!({"city": "Oslo"}))]),
        1 => Say::Calls(vec![submit(
            "s1",
            "Rain in Oslo tomorrow",
            &[asked.claim("Oslo has rain tomorrow, with a highest temperature of 14 Celsius.", "city: Oslo")],
        )]),
        _ => finish(),
    });
    let home = home_with(&provider, &format!("{}\ntools = ['weather']", over_stdio()));
    let answer = home.briefd(&["ask", "Umbrella needed in Oslo?", "--json"]).ok().json();
    assert_has(&answer["answer"], "wiki reports: Oslo has rain");
    assert_eq!(answer["evidence"][0]["link"], "mcp:wiki/weather");
}
