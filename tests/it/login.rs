//! `briefd login`, against stand-ins that follow Microsoft's and Google's documentation.

use std::{
    collections::HashMap,
    io::{BufRead, BufReader, Write},
    net::TcpStream,
    process::Stdio,
    sync::{
        Arc, Mutex,
        atomic::{AtomicUsize, Ordering},
    },
};

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::support::{
    http::{Reply, Server},
    office::*,
    *,
};

const REFRESH_TOKEN: &str = "the-refresh-token";

fn fields(form: &str) -> HashMap<String, String> {
    url::form_urlencoded::parse(form.as_bytes()).into_owned().collect()
}

fn refusal(code: &str) -> Reply {
    Reply::status(400, json!({"error": code, "error_description": "AADSTS0: no.\r\nTrace ID: 1"}).to_string())
}

fn tokens() -> Reply {
    Reply::ok(
        json!({"access_token": "fresh", "expires_in": 3599, "refresh_token": REFRESH_TOKEN}).to_string(),
    )
}

/// The stored token sends mail, with no secret in the config.
#[track_caller]
fn assert_logged_in(office: &Office) {
    office.draft();
    assert_eq!(office.smtp.logins(), ["user=briefd@own.example\x01auth=Bearer fresh\x01\x01"]);
}

/// It lets the client poll once, and then gives `verdict`.
fn at_microsoft(verdict: fn() -> Reply) -> (Office, Server) {
    let polls = AtomicUsize::new(0);
    let server = Server::answering(move |request| {
        let form = fields(&request.body);
        let has = |name: &str, value: &str| form.get(name).is_some_and(|own| own.contains(value));
        let scopes = ["/IMAP.AccessAsUser.All", "/SMTP.Send", "offline_access"];
        match &request.path[..] {
            _ if !has("client_id", "app") => refusal("unauthorized_client"),
            "/common/oauth2/v2.0/devicecode" if scopes.iter().all(|scope| has("scope", scope)) => {
                let page = "https://login.example/device";
                let offer = json!({"device_code": "long", "user_code": "AB12", "verification_uri": page, "interval": 1});
                Reply::ok(offer.to_string())
            }
            "/common/oauth2/v2.0/token" if has("refresh_token", REFRESH_TOKEN) => tokens(),
            "/common/oauth2/v2.0/token"
                if has("grant_type", ":device_code") && has("device_code", "long") =>
            {
                if polls.fetch_add(1, Ordering::SeqCst) == 0 {
                    refusal("authorization_pending")
                } else {
                    verdict()
                }
            }
            _ => refusal("invalid_request"),
        }
    });
    let office = Office::new();
    let token_url = server.url("/common/oauth2/v2.0/token");
    office.add(&format!("[mail.oauth2]\nclient_id = 'app'\ntoken_url = '{token_url}'"));
    (office, server)
}

#[test]
fn microsoft_is_asked_by_device_code() {
    let (office, _server) = at_microsoft(tokens);
    assert_has(office.briefd(&["check"]).stdout, "run `briefd login`");
    let login = office.briefd(&["login"]).ok();
    assert_has(&login.stderr, "https://login.example/device and enter the code AB12");
    assert_lacks(login.stdout + &login.stderr, REFRESH_TOKEN);
    assert_logged_in(&office);
    assert_has(office.briefd(&["check"]).ok().stdout, "ok    SMTP");
}

#[test]
fn a_consent_that_fails_says_why_and_stores_nothing() {
    type Verdict = fn() -> Reply;
    let verdicts: [(Verdict, &str); 3] = [
        (|| refusal("authorization_declined"), "consent was refused"),
        (|| refusal("expired_token"), "has expired"),
        (|| refusal("invalid_client"), "invalid_client (AADSTS0: no.)"),
    ];
    for (verdict, words) in verdicts {
        let (office, _server) = at_microsoft(verdict);
        let login = office.briefd(&["login"]);
        assert_eq!((login.code, office.count("marks WHERE name LIKE 'oauth2%'")), (1, 0));
        assert_has(login.stderr, words);
    }
    assert_eq!(Office::new().briefd(&["login"]).code, 2);
}

#[test]
fn google_redirects_to_this_machine_or_the_owner_pastes_the_address() {
    for is_pasted in [false, true] {
        let asked: Arc<Mutex<HashMap<String, String>>> = Arc::default();
        let consent = Arc::clone(&asked);
        let server = Server::answering(move |request| {
            let (form, consent) = (fields(&request.body), consent.lock().unwrap());
            let is_redeemed = form.get("code_verifier").is_some_and(|verifier| {
                BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(verifier)) == consent["code_challenge"]
                    && verifier.len() >= 43
                    && form["code"] == "4/code"
                    && form["redirect_uri"] == consent["redirect_uri"]
            });
            let is_refreshed = form.get("refresh_token").is_some_and(|token| token == REFRESH_TOKEN);
            if form["client_secret"] == provider::KEY && (is_redeemed || is_refreshed) {
                tokens()
            } else {
                refusal("invalid_grant")
            }
        });
        let office = Office::new();
        office.add(&format!(
            "[mail.oauth2]\nprovider = 'google'\nclient_id = 'app'\nclient_secret_env = 'MODEL_KEY'\ntoken_url = '{}'",
            server.url("/token")
        ));
        let mut command = office.command(&["login"]);
        let mut login = Background(command.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap());
        let mut said = BufReader::new(login.0.stderr.take().unwrap()).lines().map_while(Result::ok);
        let page = said.find(|line| line.starts_with("https://accounts.google.com/")).unwrap();
        let query = fields(page.split_once('?').unwrap().1);
        assert_eq!([&query["scope"], &query["access_type"]], ["https://mail.google.com/", "offline"]);
        asked.lock().unwrap().clone_from(&query);

        let (redirect, target) =
            (&query["redirect_uri"], format!("/?state={}&code=4%2Fcode", query["state"]));
        if is_pasted {
            writeln!(login.0.stdin.as_ref().unwrap(), "{redirect}{target}").unwrap();
        } else {
            for target in ["/?state=guess&code=other", &target] {
                let mut browser = TcpStream::connect(redirect.trim_start_matches("http://")).unwrap();
                browser.write_all(format!("GET {target} HTTP/1.1\r\nHost: x\r\n\r\n").as_bytes()).unwrap();
            }
        }
        assert!(login.0.wait().unwrap().success());
        assert_logged_in(&office);
    }
}
