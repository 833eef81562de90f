//! Providers that fail, models that ramble, and budgets.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::{
    model_checks::{dictation_entry, export_entry, honest_agent, with_notices},
    support::{http::Reply, provider::*, *},
};

/// The builtin editor stepped in, and the draft's first line says why.
#[track_caller]
fn assert_fell_back(home: &Home, words: &[&str]) {
    let report = home.run();
    assert_eq!((report["editor"].as_str(), entries(&report).len()), (Some("builtin"), 2), "{report:#}");
    words.iter().for_each(|words| assert_has(&report["notes"][0], words));
    let shown = home.briefd(&["show", "1"]).ok().stdout;
    assert!(shown.starts_with("! The builtin editor wrote this draft, because"), "{shown}");
    assert_lacks(shown, "RAW");
}

#[track_caller]
fn stopped_at_limit(home: &Home, key: &str) -> Value {
    let finished = home.briefd(&["run", "--json", "--now", NOW]);
    let report = finished.json();
    assert_eq!((finished.code, report["outcome"].as_str()), (3, Some("limit")), "{report:#}");
    assert_has(&report["notes"][0], key);
    report
}

#[test]
fn broken_json_is_retried_a_few_times_and_then_named() {
    let provider = Provider::start(|_| Say::Text("{\"picks\": [\"RAW".into()));
    assert_fell_back(&with_notices(&provider, "editor = 'workflow'"), &["broken JSON 3 times"]);
    assert_eq!(provider.heard().len(), 3);
}

#[test]
fn endless_thinking_is_an_output_limit() {
    for api in ["chat", "responses", "anthropic"] {
        let provider = Provider::start(|_| Say::CutOff("<think>RAW {\"picks\": [\"s1\"]}"));
        assert_fell_back(
            &with_notices(&provider, &format!("editor = 'workflow'\napi = '{api}'")),
            &["output limit", "max_output_tokens"],
        );
    }
}

#[test]
fn a_story_that_moderation_refuses_is_set_aside() {
    // The offence is on the shortlist, or only further down in the story.
    for (editor, offence) in [
        ("agent", "Inkwell"),
        ("agent", "Images are not"),
        ("workflow", "Inkwell"),
        ("workflow", "Images are not"),
    ] {
        let provider = Provider::start(move |asked| match () {
            () if asked.text.contains(offence) => Say::Http(error(400, "Content Exists Risk")),
            () if asked.text.contains("the word OK") => Say::CutOff("O"),
            () if asked.text.contains("Accepted") => finish(),
            () if asked.text.contains("Choose from") => Say::Text(json!({"picks": ["s1", "s2"]}).to_string()),
            () if editor == "workflow" => Say::Text(dictation_entry(asked).1.to_string()),
            () if asked.text.contains("No accuracy") => Say::Calls(vec![dictation_entry(asked)]),
            () => read(&["s1", "s2"]),
        });
        let report = with_notices(&provider, &format!("editor = '{editor}'")).run();
        assert_eq!(
            (report["editor"].as_str(), entries(&report).len()),
            (Some(editor), 1),
            "{offence}: {report:#}"
        );
        let aside = &report["draft"]["review"]["unreadable"][0];
        assert_has(&aside["title"], "Inkwell");
        assert_has(&aside["reason"], "moderation");
    }
}

#[test]
fn no_credit_is_named_with_its_remedy_and_not_retried() {
    let provider = Provider::start(|_| Say::Http(error(402, &format!("Insufficient Balance for {KEY}"))));
    let home = with_notices(&provider, "");
    assert_fell_back(&home, &["127.0.0.1", "HTTP 402", "top up"]);
    assert_eq!(provider.heard().len(), 1);
    assert_lacks(home.briefd(&["trace", "1"]).ok().stdout + &home.briefd(&["show", "1"]).ok().stdout, KEY);

    let finished = with_notices(&provider, "fallback = false").briefd(&["run", "--json", "--now", NOW]);
    assert_eq!((finished.code, finished.json()["outcome"].as_str()), (1, Some("failed")));
    assert_has(finished.stderr, "HTTP 402");
}

#[test]
fn thousands_of_items_stay_under_a_small_cap_retries_included() {
    let provider = Provider::start(|asked| match asked.number {
        1 => Say::Http(error(503, "busy").header("Retry-After", "0")),
        number => read(&[&format!("s{}", number + 1)]),
    });
    let word =
        |number: usize| format!("{number:04}").bytes().map(|digit| (digit + 50) as char).collect::<String>();
    let item = |number| {
        let name = word(number);
        post(
            &format!("a.example/{number}"),
            "12",
            &format!("X{name} opens y{name} harbour"),
            &format!(
                "The firm X{name} has opened the y{name} harbour near z{name} after many years of slow and costly work on its long walls and deep channels."
            ),
        )
    };
    let home = Home::new();
    home.feeds(&provider.table("max_tokens_per_run = 20000"), &(0..5000).map(item).collect::<Vec<_>>());
    let report = stopped_at_limit(&home, "max_tokens_per_run");
    assert_has(&report["notes"], "shortlisted stories; the rest were left out");
    assert!(
        provider.0.requests().iter().map(|request| request.body.len() / 4 + 100).sum::<usize>() <= 20_000
    );
}

#[test]
fn a_passing_fault_is_retried_after_the_wait_that_was_asked_for() {
    let provider = Provider::start(|asked| match asked.number {
        0 => Say::Http(error(429, "slow down").header("Retry-After", "2")),
        number => honest_agent(&Asked { number: number - 1, text: asked.text.clone() }),
    });
    let started = Instant::now();
    assert_eq!(with_notices(&provider, "").run()["editor"], "agent");
    assert!(started.elapsed() >= Duration::from_secs(2));
}

#[test]
fn a_limit_keeps_what_was_already_checked() {
    let provider = Provider::start(|asked| {
        if asked.number == 0 { read(&["s1"]) } else { Say::Calls(vec![export_entry(asked)]) }
    });
    let report = stopped_at_limit(&with_notices(&provider, "max_requests = 3"), "max_requests");
    assert_eq!(
        (report["editor"].as_str(), entries(&report).len(), provider.heard().len()),
        (Some("agent"), 1, 3)
    );
}

#[test]
fn money_is_checked_before_each_request_and_the_month_outlasts_a_run() {
    let provider = Provider::start(honest_agent);
    let prices = "input_price = 10\noutput_price = 10\n";
    stopped_at_limit(
        &with_notices(&provider, &format!("{prices}max_cost_per_run = 0.001")),
        "max_cost_per_run",
    );
    assert!(provider.heard().is_empty());

    let home = with_notices(&provider, &format!("{prices}max_cost_per_month = 1"));
    assert_eq!(home.run()["editor"], "agent");
    home.database().execute("UPDATE spending SET cost = 0.2", []).unwrap();
    stopped_at_limit(&home, "max_cost_per_month");
    assert_eq!(provider.heard().len(), 5);
}

#[test]
fn a_silent_provider_runs_into_the_time_limit() {
    let provider = Provider::start(|_| Say::Http(Reply { delay: Duration::from_secs(30), ..Reply::ok("") }));
    stopped_at_limit(&with_notices(&provider, "max_seconds = 1"), "max_seconds");
}

#[test]
fn a_model_that_repeats_itself_or_calls_no_tool_is_stopped() {
    let provider = Provider::start(|_| read(&["s1"]));
    assert_fell_back(&with_notices(&provider, ""), &["repeating itself"]);
    assert_eq!(provider.heard().len(), 4);
    assert_fell_back(
        &with_notices(&Provider::start(|_| Say::Text("RAW".into())), ""),
        &["calls no tools", "workflow"],
    );
}

#[test]
fn the_key_may_come_from_a_file_or_a_credential_and_its_absence_is_named() {
    for key in ["api_key_file = 'secrets/OTHER'", "api_key_env = 'OTHER'"] {
        let provider = Provider::start(honest_agent);
        let home = with_notices(&provider, "");
        let config = std::fs::read_to_string(home.path("briefd.toml")).unwrap();
        home.write("briefd.toml", config.replace("api_key_env = 'MODEL_KEY'", key));
        assert_fell_back(&home, &["OTHER"]);
        home.write("secrets/OTHER", format!("{KEY}\r\n"));
        let output = home
            .command(&["run", "--now", NOW])
            .env("CREDENTIALS_DIRECTORY", home.path("secrets"))
            .output()
            .unwrap();
        assert_has(String::from_utf8_lossy(&output.stdout), "Editor: agent");
    }
}
