//! Both editors against a real llama.cpp server, whose tiny model talks nonsense.

use std::process::{Command, Stdio};

use crate::{
    founding::{NOTICES, write_notices},
    support::*,
};

#[test]
#[ignore = "needs llama-server and a model, which .ci/run installs"]
fn nonsense_ends_within_the_limits_and_reaches_no_draft() {
    let port = free_port();
    let mut server = Command::new(tool("LLAMA_SERVER"));
    server.args(["--model", &tool("LLAMA_MODEL"), "--host", "127.0.0.1", "--port", &port.to_string()]);
    server.args(["--ctx-size", "8192", "--parallel", "1", "--seed", "1", "--jinja"]);
    let _server = Background::listening(server.stdout(Stdio::null()).stderr(Stdio::null()), port);
    for editor in ["agent", "workflow"] {
        let home = Home::with_models(true);
        home.config(&format!(
            "[model]\nbase_url = 'http://127.0.0.1:{port}/v1'\nname = 'smollm'\neditor = '{editor}'\njson_mode = 'schema'\n\
             context_tokens = 8192\nmax_output_tokens = 600\nmax_requests = 10\nmax_seconds = 240\n[[source]]\npath = 'notes'"
        ));
        write_notices(&home, NOTICES[0]);
        let finished = home.briefd(&["run", "--json", "--now", NOW]);
        let report = finished.json();
        assert!(matches!(finished.code, 0 | 3), "{report:#}");
        let usage = &report["draft"]["review"]["usage"];
        assert!(
            (1..=10).contains(&usage["requests"].as_u64().unwrap())
                && usage["output_tokens"].as_u64() > Some(0),
            "{report:#}"
        );
        assert_lacks(&report["notes"], "HTTP 4");
        let sources = NOTICES[0].concat().to_lowercase();
        for claim in entries(&report).iter().flat_map(|entry| list(&entry["claims"])) {
            let text = claim["text"].as_str().unwrap().to_lowercase();
            let words: Vec<&str> =
                text.split(|c: char| !c.is_alphanumeric()).filter(|word| word.len() > 3).collect();
            assert!(
                words.iter().filter(|word| sources.contains(*word)).count() * 4 >= words.len() * 3,
                "{claim}"
            );
            assert!(!list(&claim["evidence"]).is_empty(), "{claim}");
            list(&claim["evidence"]).iter().for_each(|evidence| {
                assert_has(&sources, &evidence["quote"].as_str().unwrap().to_lowercase())
            });
        }
        assert!(statuses(&report, "all notes and images").iter().all(|status| *status == "disputed"));
    }
}
