//! What the real model providers demand, each played by a stand-in.

use std::{
    sync::atomic::{AtomicUsize, Ordering},
    time::{Duration, Instant},
};

use serde_json::{Value, json};

use crate::{
    model_checks::{honest_agent, with_notices},
    support::{http::Reply, provider::*, *},
};

fn bodies(provider: &Provider) -> Vec<Value> {
    provider.0.requests().iter().map(|request| serde_json::from_str(&request.body).unwrap()).collect()
}

/// Gives `first` to the first requests, and then edits honestly.
fn honest_after(count: usize, first: impl Fn() -> Say + Send + Sync + 'static) -> Provider {
    Provider::start(move |asked| match asked.number.checked_sub(count) {
        None => first(),
        Some(number) => honest_agent(&Asked { number, text: asked.text.clone() }),
    })
}

#[test]
fn a_conversation_only_grows_and_thinking_goes_where_an_earlier_turn_was_shortened() {
    let provider = Provider::start(|asked| match asked.number {
        step @ 0..14 => Say::Calls(vec![("read", json!({"id": "d1", "from": 1 + step * 9}))]),
        _ => finish(),
    });
    let home = Home::new();
    let text: String =
        (0..200).map(|number| format!("Turbine {number} turned all night without a fault. ")).collect();
    let table = provider.table("api = 'anthropic'\ncontext_tokens = 16000");
    home.feeds(&table, &[post("a.example/1", "12", "Heron opens a station", &text)]);
    assert_eq!(home.run()["editor"], "agent");

    let mut rewrites = 0;
    for pair in bodies(&provider).windows(2) {
        assert_eq!([&pair[0]["system"], &pair[0]["tools"]], [&pair[1]["system"], &pair[1]["tools"]]);
        let [before, now] = [0, 1].map(|which| {
            let mut messages = list(&pair[which]["messages"]).to_vec();
            let last_block =
                messages.last_mut().unwrap()["content"].as_array_mut().unwrap().last_mut().unwrap();
            assert!(last_block.as_object_mut().unwrap().remove("cache_control").is_some());
            messages
        });
        let unchanged = before.iter().zip(&now).take_while(|(old, new)| old == new).count();
        let has_thinking = now[unchanged..].iter().any(|turn| turn["content"][0]["type"] == "thinking");
        assert_eq!(has_thinking, unchanged == before.len());
        rewrites += usize::from(unchanged < before.len());
    }
    assert!((1..=4).contains(&rewrites), "{rewrites} of 14 turns void the cache");
}

#[test]
fn geminis_delay_is_waited_out_and_its_filter_is_moderation() {
    let busy = json!([{"error": {"code": 429, "details": [{"@type": "RetryInfo", "retryDelay": "4.5s"}]}}]);
    let provider = honest_after(1, move || Say::Http(Reply::status(429, busy.to_string())));
    let started = Instant::now();
    assert_eq!(with_notices(&provider, "").run()["editor"], "agent");
    assert!(started.elapsed() >= Duration::from_millis(4500));

    let filtered = json!({"choices": [{"finish_reason": "content_filter: PROHIBITED_CONTENT", "index": 0}]});
    let provider = Provider::start(move |asked| match asked.text.contains("Inkwell") {
        true => Say::Http(Reply::ok(filtered.to_string())),
        false => finish(),
    });
    assert_has(
        &with_notices(&provider, "").run()["draft"]["review"]["unreadable"][0]["reason"],
        "moderation",
    );
}

#[test]
#[ignore = "takes a minute"]
fn a_limit_that_needs_a_minute_is_waited_out() {
    let (recovers, refused) = (Instant::now() + Duration::from_secs(60), AtomicUsize::new(0));
    let provider = Provider::start(move |asked| {
        if Instant::now() < recovers {
            refused.fetch_add(1, Ordering::SeqCst);
            return Say::Http(error(429, "Requests rate limit exceeded"));
        }
        honest_agent(&Asked {
            number: asked.number - refused.load(Ordering::SeqCst),
            text: asked.text.clone(),
        })
    });
    assert_eq!(with_notices(&provider, "").run()["editor"], "agent");
}

#[test]
fn a_prompt_that_ollama_cuts_in_silence_is_named() {
    let answer = |read: usize, number: usize| {
        let arguments = json!({"id": "d1", "from": 1 + number * 9}).to_string();
        let message =
            json!({"tool_calls": [{"id": "c", "function": {"name": "read", "arguments": arguments}}]});
        let usage = json!({"prompt_tokens": read, "completion_tokens": 9});
        json!({"system_fingerprint": "fp_ollama", "choices": [{"message": message}], "usage": usage})
            .to_string()
    };
    let counts: [fn(usize) -> usize; 2] =
        [|real| if real > 4096 { 2050 } else { real }, |real| if real > 4096 { 3000 } else { real }];
    for count in counts {
        let asked = AtomicUsize::new(0);
        let server = http::Server::answering(move |request| {
            Reply::ok(answer(count(request.body.len() / 4), asked.fetch_add(1, Ordering::SeqCst)))
        });
        let home = Home::new();
        let text: String =
            (0..200).map(|number| format!("Turbine {number} turned all night long. ")).collect();
        home.feeds(&Provider(server).table(""), &[post("a.example/1", "12", "Heron opens a station", &text)]);
        assert_has(&home.run()["notes"][0], "OLLAMA_CONTEXT_LENGTH");
    }
}

#[test]
fn the_responses_api_gets_the_word_json_in_its_input_and_no_reasoning_that_it_refuses() {
    let provider = Provider::start(|asked| match asked.text.contains("reasoning.encrypted_content") {
        true => Say::Http(error(400, "Encrypted content is not supported with this model.")),
        false => Say::Text(json!({"picks": []}).to_string()),
    });
    let report =
        with_notices(&provider, "api = 'responses'\neditor = 'workflow'\njson_mode = 'object'").run();
    assert_lacks(&report, "HTTP 400");
    let [_refused, taken] = &bodies(&provider)[..] else { panic!("{:?}", provider.heard()) };
    assert_has(&taken["input"][0], "JSON");
}

#[test]
fn an_answer_has_room_for_thinking_unless_the_owner_or_the_provider_limits_it() {
    let limits = |provider: Provider, name: &str, settings: &str| {
        let home = with_notices(&provider, settings);
        let config = std::fs::read_to_string(home.path("briefd.toml")).unwrap();
        home.write("briefd.toml", config.replace("scripted", name));
        let editor = home.run()["editor"].as_str().unwrap().to_owned();
        (editor, bodies(&provider).iter().take(2).map(|body| body["max_tokens"].as_u64().unwrap()).collect())
    };
    let thinks_long = || honest_after(1, || Say::CutOff(""));
    let allows_less = honest_after(1, || Say::Http(error(400, "max_tokens is too large: 32000")));
    assert_eq!(limits(thinks_long(), "unknown", ""), ("agent".into(), vec![8000, 32_000]));
    assert_eq!(limits(thinks_long(), "unknown", "max_output_tokens = 900"), ("builtin".into(), vec![900]));
    assert_eq!(limits(allows_less, "deepseek-flash", ""), ("agent".into(), vec![32_000, 8000]));
}

#[test]
fn headers_go_with_each_request_and_their_secrets_come_back_hidden() {
    let provider = Provider::start(|_| Say::Http(error(400, "bad token gateway-secret-1")));
    let headers = "headers = { anthropic-workspace-id = 'w1', X-Gateway-Token = 'gateway-secret-1' }";
    assert_lacks(with_notices(&provider, headers).run(), "gateway-secret-1");
    assert_eq!(provider.0.requests()[0].headers["anthropic-workspace-id"], "w1");
}

#[test]
fn check_has_the_agent_call_a_tool() {
    let calling = Provider::start(|_| Say::Calls(vec![("confirm", json!({"word": "OK"}))]));
    assert_has(with_notices(&calling, "").briefd(&["check"]).ok().stdout, "calls a tool");
    assert_eq!(calling.heard().len(), 1);
    let talking = Provider::start(|_| Say::Text("OK".into()));
    assert_has(
        with_notices(&talking, "").briefd(&["check"]).stdout,
        "FAULT model: scripted answers, but did not call",
    );
    with_notices(&talking, "editor = 'workflow'").briefd(&["check"]).ok();
}

#[test]
fn what_a_dry_run_spends_counts_toward_the_month() {
    let provider = Provider::start(honest_agent);
    let home = with_notices(&provider, "input_price = 10\noutput_price = 10");
    let cost = home.run_at(NOW, &["--dry-run"])["draft"]["review"]["usage"]["cost"].as_f64().unwrap();
    let spent = home.briefd(&["status", "--json"]).ok().json()["spent_this_month"].as_f64().unwrap();
    assert!(cost > 0.0 && (spent - cost).abs() < 1e-9, "{spent} for {cost}");
    assert_eq!([home.count("runs"), home.count("items")], [0; 2]);
}

#[test]
fn an_answer_of_thirty_megabytes_is_refused_and_not_stored() {
    let provider = Provider::start(|_| Say::Text("word ".repeat(6_000_000)));
    let home = with_notices(&provider, "");
    assert_has(&home.run()["notes"][0], "larger than the limit of 4 MB");
    assert_eq!((provider.heard().len(), home.count("trace WHERE length(step) > 100000")), (1, 0));
}
