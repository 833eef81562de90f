//! Fetching the local models, and what they add.

use std::fs;

use serde_json::json;

use crate::{
    commands, founding,
    support::{
        http::{Reply, Server},
        *,
    },
};

const EMBEDDING: &str = "models/paraphrase-multilingual-MiniLM-L12-v2";

fn home_with_mirror(mirror: &Server) -> Home {
    let home = Home::new();
    home.write("briefd.toml", format!("[local_models]\ndir = 'models'\nendpoint = '{}'", mirror.url("")));
    home
}

#[test]
fn without_the_models_the_run_goes_on_by_words_and_says_so() {
    let home = home_with_mirror(&Server::start());
    let report = home.briefd(&["run", "--sample", "--json"]).ok().json();
    assert_eq!(report["outcome"], "complete");
    assert_has(&report["notes"], "by words alone");
    assert_has(&report["notes"], "HF_ENDPOINT");
}

#[test]
fn a_download_resumes_and_a_wrong_hash_is_discarded() {
    let mirror = Server::answering(|_| Reply::status(206, [b'x'; 545]));
    let home = home_with_mirror(&mirror);
    home.write(&format!("{EMBEDDING}/config.json.part"), [b'x'; 100]);
    let finished = home.briefd(&["models", "fetch"]);
    assert_eq!(finished.code, 1);
    assert_has(finished.stderr, "does not match its known hash");
    assert_eq!(mirror.requests()[0].headers["range"], "bytes=100-");
    assert_eq!(fs::read_dir(home.path(EMBEDDING)).unwrap().count(), 0);
}

#[test]
#[ignore = "needs the local models"]
fn the_founding_cases_and_the_sample_hold_with_the_models() {
    for case in [founding::f1, founding::f4, commands::sample] {
        let home = Home::with_models(true);
        assert_has(home.briefd(&["models", "fetch"]).ok().stdout, "ready");
        case(&home);
    }
}

#[test]
#[ignore = "needs the local models"]
fn j7_claims_are_checked_across_languages() {
    let home = Home::with_models(true);
    let claims = [
        "Kestrel 融资 12 亿美元。",
        "Kestrel 融资 1.2 亿美元。",
        "Kestrel 融资 12 亿元。",
        "Kestrel 没有融到资金。",
    ];
    let row = |claim| {
        json!({"id": 1, "document": "Kestrel has raised $1.2 billion from investors.", "claim": claim})
            .to_string()
    };
    home.write("claims.jsonl", claims.map(row).join("\n"));
    let printed = home.briefd(&["inspect", "claims", "claims.jsonl"]).ok().stdout;
    let supported: Vec<bool> = printed.lines().map(|line| line.contains("\"supported\":true")).collect();
    assert_eq!(supported, [true, false, false, false], "{printed}");
}
