//! Fetching the local models, and what they add.

use std::{fs, process::Command};

use serde_json::{Value, json};

use crate::{
    commands, founding,
    support::{
        http::{Reply, Server},
        *,
    },
};

const EMBEDDING: &str = "models/granite-embedding-97m-multilingual-r2";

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
    let mirror = Server::answering(|_| Reply::status(206, [b'x'; 1116]));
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
    for case in [
        founding::assert_three_documents_give_two_entries,
        founding::assert_a_voided_date_is_superseded,
        commands::sample,
    ] {
        let home = Home::with_models(true);
        assert_has(home.briefd(&["models", "fetch"]).ok().stdout, "ready");
        case(&home);
    }
}

#[test]
#[ignore = "needs the local models"]
fn claims_are_checked_across_languages() {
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

#[test]
#[ignore = "needs the local models"]
fn an_install_with_only_the_old_files_drafts_and_says_what_to_fetch() {
    let listed = Home::with_models(true).briefd(&["models", "list", "--json"]).ok().json();
    let entailment = std::path::Path::new(listed[1]["folder"].as_str().unwrap());
    let mirror = Server::start();
    let home = home_with_mirror(&mirror);
    home.write("models/paraphrase-multilingual-MiniLM-L12-v2/model.safetensors", "the former embedder");
    std::os::unix::fs::symlink(entailment, home.path("models/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"))
        .unwrap();
    let report = home.briefd(&["run", "--sample", "--json"]).ok().json();
    assert_eq!(report["outcome"], "complete");
    for words in ["Merged and ranked by words alone", "granite-embedding", "briefd models fetch"] {
        assert_has(&report["notes"], words);
    }
}

#[test]
#[ignore = "needs the local models"]
fn without_the_relevance_model_ask_answers_and_says_what_to_fetch() {
    let listed = Home::with_models(true).briefd(&["models", "list", "--json"]).ok().json();
    let mirror = Server::start();
    let home = home_with_mirror(&mirror);
    fs::create_dir_all(home.path("models")).unwrap();
    let names = ["granite-embedding-97m-multilingual-r2", "mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"];
    for (place, name) in names.into_iter().enumerate() {
        let folder = listed[place]["folder"].as_str().unwrap();
        std::os::unix::fs::symlink(folder, home.path(&format!("models/{name}"))).unwrap();
    }
    home.briefd(&["remember", "The bicycle shed is locked at 22:00."]).ok();
    let printed = home.briefd(&["ask", "When is the bicycle shed locked?"]).ok().stdout;
    for words in ["22:00", "the relevance model is missing", "briefd models fetch"] {
        assert_has(&printed, words);
    }
}

#[test]
#[ignore = "needs the local models"]
fn a_command_that_waits_for_the_models_says_so() {
    let home = Home::with_models(true);
    let listed = home.briefd(&["models", "list", "--json"]).ok().json();
    let lock = fs::File::open(format!("{}/config.json", listed[0]["folder"].as_str().unwrap())).unwrap();
    home.write("texts.jsonl", r#"{"id": 1, "text": "Heron opens a tidal station"}"#);
    lock.lock().unwrap();
    let mut command = home.command(&["inspect", "vectors", "texts.jsonl"]);
    command.stdout(std::process::Stdio::null()).stderr(fs::File::create(home.path("said")).unwrap());
    let mut waiting = Background(command.spawn().unwrap());
    wait_until("it says that it waits", || {
        fs::read_to_string(home.path("said")).unwrap().contains("Waiting")
    });
    drop(lock);
    assert!(waiting.0.wait().unwrap().success());
}

/// Each row of a file that `bench/reference.py` wrote, beside briefd's own. `wrapper` starts briefd.
fn beside_reference(stage: &str, wrapper: &[&str]) -> Vec<(Value, Value)> {
    let home = Home::with_models(true);
    let file = format!("{}/tests/reference/{stage}.jsonl", env!("CARGO_MANIFEST_DIR"));
    let mut command = Command::new("env");
    command.args(wrapper).arg(env!("CARGO_BIN_EXE_briefd")).current_dir(home.path(""));
    let output = command.args(["--config", "briefd.toml", "inspect", stage, &file]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let rows = |text: String| text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let (expected, own): (Vec<Value>, Vec<Value>) =
        (rows(fs::read_to_string(file).unwrap()), rows(String::from_utf8(output.stdout).unwrap()));
    assert_eq!(expected.len(), own.len());
    expected.into_iter().zip(own).collect()
}

/// valgrind's processor has AVX2, and neither VNNI nor AVX-512.
#[test]
#[ignore = "needs the local models and valgrind"]
fn embeddings_in_8_bits_agree_with_the_reference_with_and_without_vnni() {
    for wrapper in [&[][..], &["valgrind", "--quiet", "--tool=none"]] {
        for (expected, own) in beside_reference("vectors", wrapper) {
            let products = list(&expected["vector"]).iter().zip(list(&own["vector"]));
            let cosine: f64 = products.map(|(a, b)| a.as_f64().unwrap() * b.as_f64().unwrap()).sum();
            assert!(cosine > 0.998, "{cosine} for {} under {wrapper:?}", expected["text"]);
        }
    }
}

#[test]
#[ignore = "needs the local models"]
fn entailment_agrees_with_the_reference() {
    for (expected, own) in beside_reference("entailment", &[]) {
        for chance in ["follows", "contradicts"] {
            let gap = expected[chance].as_f64().unwrap() - own[chance].as_f64().unwrap();
            assert!(gap.abs() < 0.005, "{own} against {expected}");
        }
    }
}

#[test]
#[ignore = "needs the local models"]
fn relevance_agrees_with_the_reference() {
    for (expected, own) in beside_reference("relevance", &[]) {
        let gap = expected["log_odds"].as_f64().unwrap() - own["log_odds"].as_f64().unwrap();
        assert!(gap.abs() < 0.01, "{own} against {expected}");
    }
}
