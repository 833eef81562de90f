//! Draft, reply, approval and delivery through mailpit and dovecot, with TLS and login.

use std::{
    os::unix::fs::PermissionsExt,
    process::{Command, Stdio},
};

use serde_json::Value;

use crate::{
    replies::reply,
    support::{office::*, smtp::Received, *},
};

fn output(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Asks its process to stop, since a kill would leave dovecot's helpers behind.
struct Polite(Background);

impl Drop for Polite {
    fn drop(&mut self) {
        Command::new("kill").arg(self.0.0.id().to_string()).status().unwrap();
        self.0.0.wait().unwrap();
    }
}

fn dovecot(office: &Office, implicit: u16, starttls: u16) -> Polite {
    let dir = office.path("").display().to_string();
    std::fs::set_permissions(&dir, std::fs::Permissions::from_mode(0o755)).unwrap();
    output(Command::new("install").args(["-d", "-o", "nobody", "-g", "nogroup"]).arg(office.path("mail")));
    office.write("users", format!("briefd@own.example:{{PLAIN}}{}\n", provider::KEY));
    office.write("dovecot.conf", format!(
        "base_dir = {dir}run\nstate_dir = {dir}dovecot\nlog_path = {dir}dovecot.log\nprotocols = imap\nlisten = 127.0.0.1\nssl = required\n\
         ssl_cert = <{dir}cert.pem\nssl_key = <{dir}key.pem\nmail_location = maildir:~/Maildir\n\
         passdb {{\n driver = passwd-file\n args = {dir}users\n}}\nuserdb {{\n driver = static\n args = uid=nobody gid=nogroup home={dir}mail/%n\n}}\n\
         service imap-login {{\n inet_listener imap {{\n port = {starttls}\n }}\n inet_listener imaps {{\n port = {implicit}\n }}\n}}\n"
    ));
    Polite(Background::listening(
        Command::new(tool("DOVECOT")).args(["-F", "-c", &format!("{dir}dovecot.conf")]),
        implicit,
    ))
}

#[test]
#[ignore = "needs mailpit and dovecot, which .ci/run installs"]
fn a_reply_approves_and_the_issue_is_delivered() {
    for mode in ["implicit", "starttls"] {
        let (office, [smtp, api, imaps, imap]) = (Office::new(), [(); 4].map(|()| free_port()));
        let openssl = |more: &str| {
            output(
                Command::new("openssl").current_dir(office.path("")).args(
                    format!("req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 {more}")
                        .split(' '),
                ),
            )
        };
        openssl("-subj /CN=test-ca -keyout ca.key -out ca.pem");
        openssl(
            "-subj /CN=localhost -CA ca.pem -CAkey ca.key -keyout key.pem -out cert.pem -addext basicConstraints=CA:FALSE -addext subjectAltName=IP:127.0.0.1",
        );
        office.write("smtp-users", format!("briefd@own.example:{}\n", provider::KEY));
        let flags = format!(
            "--smtp 127.0.0.1:{smtp} --listen 127.0.0.1:{api} --database mailpit.db --smtp-tls-cert cert.pem --smtp-tls-key key.pem \
             --smtp-require-{} --smtp-auth-file smtp-users --smtp-disable-rdns --disable-version-check",
            if mode == "implicit" { "tls" } else { mode }
        );
        let _mailpit = Background::listening(
            Command::new(tool("MAILPIT"))
                .current_dir(office.path(""))
                .args(flags.split_whitespace())
                .stdout(Stdio::null()),
            api,
        );
        let _dovecot = dovecot(&office, imaps, imap);
        office.amend(
            &format!("port = {}\ntls = 'none'", office.smtp.port),
            &format!("port = {smtp}\ntls = '{mode}'"),
        );
        office.add(&format!(
            "[mail.imap]\nport = {}\ntls = '{mode}'\npoll_seconds = 1",
            if mode == "implicit" { imaps } else { imap }
        ));
        office.set("[review]", "authserv_id = 'mx.own.example'");
        assert_has(office.briefd(&["check"]).stdout, "FAULT SMTP");

        let trusting = |arguments: &[&str]| {
            let mut command = office.command(arguments);
            command.env("SSL_CERT_FILE", office.path("ca.pem"));
            command
        };
        output(&mut trusting(&["check"]));
        output(&mut trusting(&["run", "--now", NOW]));
        let get = |path: &str| {
            output(Command::new("curl").args([
                "-sf",
                "--noproxy",
                "*",
                &format!("http://127.0.0.1:{api}/api/v1/{path}"),
            ]))
        };
        let draft = Received::parse(OWNER, &get("message/latest/raw"));
        let mailbox = |arguments: &[&str]| {
            let login = format!("briefd@own.example:{}", provider::KEY);
            output(
                Command::new("curl")
                    .current_dir(office.path(""))
                    .args([
                        "-sS",
                        "--noproxy",
                        "*",
                        "--cacert",
                        "ca.pem",
                        "-u",
                        &login,
                        &format!("imaps://127.0.0.1:{imaps}/INBOX"),
                    ])
                    .args(arguments),
            )
        };
        for mail in ["From: a@b.example\nSubject: Lunch\n\nNoon?\n".to_owned(), reply(&draft, "approve")] {
            office.write("mail.eml", mail.replace('\n', "\r\n"));
            mailbox(&["-T", "mail.eml"]);
        }
        mailbox(&["-X", "STORE 1:* -FLAGS (\\Seen)"]);
        let _service = Background::listening(&mut trusting(&["serve"]), office.web_port);
        wait_until("the owner hears of it", || get("messages").contains("3 of 3 sent"));
        let all: Value = serde_json::from_str(&get("messages")).unwrap();
        let mut recipients: Vec<&str> =
            list(&all["messages"]).iter().map(|mail| mail["To"][0]["Address"].as_str().unwrap()).collect();
        recipients.sort_unstable();
        assert_eq!(recipients, ["a@list.example", "b@list.example", "c@list.example", OWNER, OWNER, OWNER]);
        assert_eq!(mailbox(&["-X", "SEARCH UNSEEN"]).trim(), "* SEARCH 1 2");
    }
}
