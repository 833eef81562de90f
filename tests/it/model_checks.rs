//! What a model writes is checked, whatever it writes.

use serde_json::{Value, json};

use crate::{
    founding::{NOTICES, SIGN_UP, write_notices},
    support::{provider::*, *},
};

pub fn with_notices(provider: &Provider, settings: &str) -> Home {
    let home = Home::new();
    home.config(&format!("{}[[source]]\npath = 'notes'", provider.table(settings)));
    write_notices(&home, NOTICES[0]);
    home
}

pub fn export_entry(asked: &Asked) -> (&'static str, Value) {
    let claims = [
        asked.claim("Inkwell Notes now exports notes as plain text.", "can now export"),
        asked.claim("Images are not supported yet.", "Images are not"),
    ];
    submit("s1", "Inkwell Notes adds plain-text export", &claims)
}

pub fn dictation_entry(asked: &Asked) -> (&'static str, Value) {
    submit(
        "s2",
        "Murmur Dictation gains punctuation repair",
        &[asked.claim("Murmur Dictation now repairs punctuation.", "now repairs")],
    )
}

pub fn honest_agent(asked: &Asked) -> Say {
    match asked.number {
        0 => read(&["s1", "s2"]),
        1 => Say::Calls(vec![export_entry(asked), dictation_entry(asked)]),
        _ => finish(),
    }
}

#[test]
fn every_api_gives_two_entries_and_only_checked_fields() {
    for api in ["chat", "responses", "anthropic"] {
        let provider = Provider::start(honest_agent);
        let home = with_notices(
            &provider,
            &format!(
                "api = '{api}'\ninput_price = 1\noutput_price = 2\n[[briefing]]\nabout = 'We demand exactly three.'"
            ),
        );
        let report = home.run();
        assert_eq!([&report["editor"], &report["outcome"]], ["agent", "short"], "{api}: {report:#}");
        assert_eq!(
            entries(&report)[0]["claims"][0]["evidence"][0]["quote"],
            "Inkwell Notes can now export notes as plain text."
        );
        assert_has(&report["draft"]["shortfall"], "3 items held 2 distinct events.");
        assert_has(&provider.heard()[0], "We demand exactly three.");
        let shown = home.briefd(&["show", "1"]).ok().stdout;
        ["Editor: agent. Model: scripted; 5 requests", "Cost: 0.0"]
            .iter()
            .for_each(|words| assert_has(&shown, words));
        assert_lacks(&shown, "my process");
    }
}

#[test]
fn each_fault_is_refused_with_its_reason_and_may_be_repaired() {
    let provider = Provider::start(|asked| match asked.number {
        0 => read(&["s1", "s2"]),
        1 => Say::Calls(vec![
            submit(
                "s1",
                "Inkwell export",
                &[asked.claim("The new export in Inkwell Notes moves all notes and images.", "moves all")],
            ),
            submit(
                "s2",
                "Murmur Dictation",
                &[asked.claim("Murmur Dictation recognition is now more accurate.", "now repairs")],
            ),
            submit(
                "s3",
                "Quasar ships a phone",
                &[asked.claim("Quasar has shipped a phone.", "now repairs")],
            ),
        ]),
        2 => Say::Calls(vec![
            export_entry(asked),
            dictation_entry(asked),
            submit("s1", "Export again", &[asked.claim("Inkwell exports notes.", "can now export")]),
        ]),
        _ => finish(),
    });
    let report = with_notices(&provider, "").run();
    let heard = provider.heard().pop().unwrap();
    for reason in [
        "contradicts it: \"Images are not supported yet.\"",
        "a benefit that the source does not state",
        "no story \"s3\"",
        "already has its entry",
    ] {
        assert_has(&heard, reason);
    }
    assert_eq!((report["editor"].as_str(), entries(&report).len()), (Some("agent"), 2));
    ["all notes", "accurate", "Quasar", "Export again"]
        .iter()
        .for_each(|words| assert_lacks(&report["draft"]["entries"], words));
    assert_eq!(list(&report["draft"]["review"]["removed"]).len(), 4);
}

/// Submits one entry whose claims are (text, words of the cited passage), and gives the report.
fn submitted(
    language: &str,
    items: &[Post],
    headline: &'static str,
    claims: &'static [(&str, &str)],
) -> Value {
    let provider = Provider::start(move |asked| match asked.number {
        0 => read(&["s1"]),
        1 => Say::Calls(vec![submit(
            "s1",
            headline,
            &claims.iter().map(|(text, cited)| asked.claim(text, cited)).collect::<Vec<_>>(),
        )]),
        _ => finish(),
    });
    let home = Home::new();
    home.feeds(&format!("{}[[briefing]]\nlanguage = '{language}'", provider.table("")), items);
    let report = home.run();
    assert_eq!(report["editor"], "agent", "{report:#}");
    report
}

fn kept(report: &Value) -> Vec<&str> {
    list(&entries(report)[0]["claims"]).iter().map(|claim| claim["text"].as_str().unwrap()).collect()
}

#[test]
fn another_name_or_a_made_up_quotation_is_refused() {
    let item = post(
        "a.example/1",
        "12",
        "Heron opens a station",
        "Heron's chief, Ada Lin, said that the station would stay open in winter.",
    );
    let report = submitted(
        "en",
        &[item],
        "Heron opens a station",
        &[
            ("Heron's chief, Ada Park, said the station would stay open in winter.", "Ada Lin"),
            ("Ada Lin said \"the station never shuts in winter\".", "Ada Lin"),
            ("Ada Lin said the station would stay open in winter.", "Ada Lin"),
        ],
    );
    assert_eq!(kept(&report), ["Ada Lin said the station would stay open in winter."]);
}

#[test]
fn a_citation_that_falls_short_is_mended() {
    let items = [
        post("a.example/1", "12", "Acme buys Bolt", "Acme has bought Bolt, a maker of chargers."),
        post("b.example/1", "12", "Bolt sold to Acme", "The charger maker Bolt fetched $40 million."),
    ];
    let report =
        submitted("en", &items, "Acme buys Bolt", &[("Acme has bought Bolt for $40 million.", "has bought")]);
    let quotes = entries(&report)[0]["claims"][0]["evidence"].to_string();
    ["has bought Bolt", "fetched $40 million"].iter().for_each(|words| assert_has(&quotes, words));
}

#[test]
fn an_amount_must_survive_translation() {
    let item =
        post("a.example/1", "12", "Kestrel raises money", "Kestrel has raised $1.2 billion from investors.");
    let report = submitted(
        "zh",
        &[item],
        "Kestrel 完成融资",
        &[
            ("Kestrel 融资 1.2 亿美元。", "has raised"),
            ("Kestrel 融资 12 亿元。", "has raised"),
            ("Kestrel 融资 12 亿美元。", "has raised"),
        ],
    );
    assert_eq!(kept(&report), ["Kestrel 融资 12 亿美元。"]);
}

#[test]
fn a_headline_that_the_body_withdraws_is_not_told() {
    let text = "An outage stopped the Dunlin ferry bookings for a day. Update: Sprocket was not to blame for the outage.";
    let item = post("a.example/1", "12", "Sprocket caused the Dunlin ferry outage", text);
    let report = submitted(
        "en",
        &[item],
        "Sprocket caused the Dunlin ferry outage",
        &[("An outage stopped Dunlin ferry bookings for a day.", "stopped the")],
    );
    assert_eq!(entries(&report)[0]["title"], "An outage stopped Dunlin ferry bookings for a day.");
}

#[test]
fn the_checker_sees_none_of_the_writing_and_its_refusal_costs_one_claim() {
    let checker = |line: &str| json!({"verdict": if line.contains("Images") { "unsupported" } else { "supported" }, "reason": "says who"});
    let provider = Provider::with_checker(honest_agent, checker);
    let report = with_notices(&provider, "").run();
    assert_eq!(kept(&report), ["Inkwell Notes now exports notes as plain text."]);
    assert_eq!(report["draft"]["review"]["removed"][0]["reason"], "says who");
    let checks: Vec<String> =
        provider.heard().into_iter().filter(|text| text.contains("STATEMENTS")).collect();
    assert_eq!(checks.len(), 2);
    ["SHORTLIST", "my process"].iter().for_each(|words| assert_lacks(checks.concat(), words));
}

#[test]
fn an_objection_goes_back_to_the_judge_and_falls_only_to_a_reason() {
    let writer = |asked: &Asked| match asked.number {
        0 => read(&["s1"]),
        1 => {
            let claims = [
                "Ada Lin won the race.",
                "Ada Lin took 141 minutes.",
                "Ada Lin took 150 minutes.",
                "She took 160 minutes.",
            ];
            Say::Calls(vec![submit(
                "s1",
                "Ada Lin wins the race",
                &claims.map(|text| asked.claim(text, "2 hours")),
            )])
        }
        _ => finish(),
    };
    let judge = |line: &str| match line.split_once("OBJECTION") {
        None => json!({"verdict": "supported"}),
        Some((claim, _)) if claim.contains("141") => {
            json!({"verdict": "objection_mistaken", "reason": "2 hours 21 minutes"})
        }
        Some((claim, _)) if claim.contains("150") => {
            json!({"verdict": "objection_stands", "reason": "it is 141"})
        }
        Some(_) => json!({"verdict": "objection_mistaken"}),
    };
    let provider = Provider::with_checker(writer, judge);
    let home = Home::new();
    let item = post(
        "a.example/1",
        "12",
        "Ada Lin wins the race",
        "Ada Lin won the race, and took 2 hours 21 minutes.",
    );
    home.feeds(&provider.table(""), &[item]);
    let report = home.run();
    assert_eq!(kept(&report), ["Ada Lin won the race.", "Ada Lin took 141 minutes."], "{report:#}");
    let checks: Vec<String> =
        provider.heard().into_iter().filter(|text| text.contains("STATEMENTS")).collect();
    assert_lacks(&checks[0], "OBJECTION");
    assert_has(&checks[1], "OBJECTION: the passages do not give \"141 minutes\"");
    assert_has(&report["draft"]["review"]["removed"], "do not give");
}

#[test]
fn a_voided_date_passes_only_as_superseded_and_extras_bring_no_new_fact() {
    let provider = Provider::start(|asked| {
        let old = |kind| json!({"text": "Sign-up closes on 20 September.", "passages": [asked.id("on 20 September")], "kind": kind});
        let entry = |kind, for_us| {
            let (name, mut entry) = submit(
                "s1",
                "Workshop sign-up closes on 18 September",
                &[asked.claim("Sign-up now closes on 18 September.", "now closes"), old(kind)],
            );
            (entry["for_us"], entry["act_by"]) = (json!(for_us), json!("2026-09-25"));
            Say::Calls(vec![(name, entry)])
        };
        match asked.number {
            0 => read(&["s1"]),
            1 => entry("fact", "There are 40 places left."),
            2 => entry("superseded", "Decide soon."),
            _ => finish(),
        }
    });
    let home = Home::new();
    home.config(&format!("{}[[source]]\npath = 'notices'", provider.table("")));
    ["first", "later"]
        .iter()
        .zip(SIGN_UP[0])
        .for_each(|(name, notice)| home.write(&format!("notices/{name}.md"), notice));
    let report = home.run_at("2026-09-17T09:00:00Z", &[]);
    ["replaces it", "for_us refused"].iter().for_each(|words| assert_has(provider.heard().concat(), words));
    assert_eq!(statuses(&report, "20 September"), ["superseded"], "{report:#}");
    assert_eq!(
        [&entries(&report)[0]["for_us"], &entries(&report)[0]["act_by"]],
        ["Decide soon.", "2026-09-18"]
    );
}

#[test]
fn the_workflow_picks_writes_and_repairs_without_tools() {
    let provider = Provider::start(|asked| {
        let answer = match asked.number {
            0 => json!({"picks": ["s1", "s1", "s9", "s2"]}),
            1 => {
                submit("", "Export", &[asked.claim("Inkwell Notes exports 40 formats.", "can now export")]).1
            }
            2 => export_entry(asked).1,
            _ => dictation_entry(asked).1,
        };
        Say::Text(format!("<think>{{}}</think>Here you are:\n```json\n{answer}\n```"))
    });
    let report = with_notices(&provider, "editor = 'workflow'").run();
    assert_eq!((report["editor"].as_str(), entries(&report).len()), (Some("workflow"), 2), "{report:#}");
    assert_has(provider.heard().concat(), "the passages do not give \"40\"");
    assert!(provider.0.requests().iter().all(|request| !request.body.contains("\"tools\"")));
}

#[test]
fn a_workflow_that_picks_and_writes_nothing_is_a_fault_that_the_draft_tells() {
    let provider = Provider::start(|asked| match asked.number {
        0 => Say::Text(json!({"picks": ["s1"]}).to_string()),
        _ => Say::Text(json!({"headline": "Export", "claims": []}).to_string()),
    });
    let report = with_notices(&provider, "editor = 'workflow'").run();
    assert_eq!((report["editor"].as_str(), entries(&report).len()), (Some("builtin"), 2), "{report:#}");
    assert_has(&report["draft"]["review"]["warning"], "wrote no sentence");
}
