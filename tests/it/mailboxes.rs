//! Replies as real providers and mail programs send them, and a mailbox that misbehaves.

use std::process::Stdio;

use crate::{
    replies::{reply, with_mailbox},
    support::{office::*, smtp::Received, *},
};

/// A reply with a plain part and an HTML part.
fn two_parts(draft: &Received, plain: &str, html: &str) -> String {
    let part = |kind, body| format!("--b\nContent-Type: text/{kind}; charset=utf-8\n\n{body}\n");
    reply(draft, &format!("{}{}--b--", part("plain", plain), part("html", html))).replacen(
        "text/plain; charset=utf-8",
        "multipart/alternative; boundary=b",
        1,
    )
}

/// The reply with these headers in place of its proof.
fn under(headers: &str, reply: &str) -> String {
    format!("{}\n{}", headers.replace("AR:", "Authentication-Results:"), reply.split_once('\n').unwrap().1)
}

#[test]
fn the_owner_approves_at_each_provider_and_a_forger_does_not() {
    let fastmail = "AR: mx1.messagingengine.com; x-csa=none\nAR: mx1.messagingengine.com; arc=none\n\
                    AR: mx1.messagingengine.com; dkim=none; dmarc=OUTCOME header.from=qq.com";
    let netease =
        "AR: mx.qq.com; dkim=pass header.d=qq.com\nAR: gzga-mx-mtada-g0-8; dkim=OUTCOME header.i=@qq.com";
    let microsoft =
        "AR: dkim=none header.d=none;dmarc=none action=none\nX-MS-Exchange-Organization-AuthAs: OUTCOME";
    let qq = "Received: from a by OUTCOME.qq.com with SMTP\nX-QQ-mid: xmsmtpt1781510400";
    for (preset, headers, real, forged) in [
        ("fastmail", fastmail, "pass", "fail"),
        ("163", netease, "pass", "none"),
        ("outlook", microsoft, "Internal", "Anonymous"),
        ("qq", qq, "newxmesmtplogicsvrszb1-0", "newxmmxszb1-0"),
    ] {
        let (office, imap) = with_mailbox(false);
        let draft = office.draft();
        office.amend("authserv_id = 'mx.own.example'", "");
        office.amend(OWNER, "owner@qq.com");
        office.set("[mail]", &format!("preset = '{preset}'"));
        office.set("[mail.imap]", "host = '127.0.0.1'");
        let approval = reply(&draft, "approve").replace(OWNER, "owner@qq.com");
        imap.put("INBOX", &under(&headers.replace("OUTCOME", forged), &approval));
        let _service = office.serve();
        wait_until(preset, || {
            office.smtp.to("owner@qq").iter().any(|mail| mail.text.contains("did not vouch"))
        });
        assert_eq!(office.counts(), [0; 3]);
        imap.put("INBOX", &under(&headers.replace("OUTCOME", real), &approval));
        wait_until(preset, || office.counts() == [1; 3]);
    }
}

#[test]
fn a_command_is_read_through_what_mail_programs_add() {
    let replies: [fn(&Received) -> String; 4] = [
        |draft| {
            reply(draft, "CAUTION: This email came from outside the organisation.\n\napprove\n\n> reject")
        },
        |draft| reply(draft, "[Norvale Internal Use Only]\n\napprove\n\n________\nFrom: briefd\nreject"),
        |draft| {
            two_parts(
                draft,
                "批准&nbsp;\n\n---原始邮件---\nreject",
                "<div>批准&nbsp;</div><div>---原始邮件---</div>",
            )
        },
        |draft| {
            two_parts(draft, "ApproveSent from my Galaxy", "<div>Approve</div><div>Sent from my Galaxy</div>")
        },
    ];
    for reply in replies {
        let (office, imap) = with_mailbox(false);
        imap.put("INBOX", &reply(&office.draft()));
        let _service = office.serve();
        office.wait_for_notice("3 of 3 sent");
    }
}

#[test]
fn a_note_keeps_all_its_lines_and_an_unclear_reply_is_quoted() {
    let (office, imap) = with_mailbox(false);
    let draft = office.draft();
    imap.put("INBOX", &reply(&draft, "Hello briefd,\napprove"));
    let wrapped = "note: The storage migration starts on Thursday, so please do \nnot deploy.\n\n# Ask Priya.\n-- \nDana";
    imap.put("INBOX", &reply(&draft, wrapped));
    let _service = office.serve();
    office.wait_for_notice("first line was read as “Hello briefd,”");
    let revised = office.wait_for_notice("Your note is changed");
    assert_has(revised.text.replace('\r', ""), "so please do not deploy.\n> # Ask Priya.\n");
    assert_has(&revised.html, "not deploy.<br># Ask Priya.</p>");
    assert_has(
        office.briefd(&["show", "1", "--format", "markdown"]).ok().stdout,
        "deploy.\n>\n> \\# Ask Priya.",
    );
}

#[test]
fn a_refused_search_or_fetch_is_a_fault_and_skips_no_reply() {
    for command in ["UID SEARCH", "UID FETCH 1 (UID BODY.PEEK[HEADER]", "UID FETCH 1 (UID BODY.PEEK[]"] {
        let (office, imap) = with_mailbox(false);
        imap.put("INBOX", &reply(&office.draft(), "approve"));
        imap.refuse(Some(command));
        let service = office.serve();
        office.wait_for_health(503);
        assert_has(office.briefd(&["status"]).ok().stdout, "answered \"Request is throttled\"");
        assert_eq!(imap.logins(), 1);
        drop(service);
        imap.refuse(None);
        let _service = office.serve();
        office.wait_for_notice("3 of 3 sent");
        office.wait_for_health(200);
    }
}

#[test]
fn one_connection_serves_every_look_and_is_replaced_when_it_drops() {
    let (office, imap) = with_mailbox(true);
    office.draft();
    let _service = office.serve();
    imap.settle();
    assert_eq!(imap.logins(), 1);
    imap.hang_up_once();
    imap.settle();
    assert_eq!((imap.logins(), office.faults().len()), (2, 0));
}

#[test]
fn check_proves_that_a_reply_would_count_or_says_why_not() {
    let (office, imap) = with_mailbox(false);
    office.draft();
    assert_has(office.briefd(&["check"]).ok().stdout, "not proven yet");
    let test = office.wait_for_notice("A test from briefd");
    imap.put("INBOX", &reply(&test, "approve").replace("mx.own.example", "mx.other.example"));
    let refused = office.briefd(&["check"]);
    assert_eq!(refused.code, 1);
    assert_has(refused.stdout, "signed “mx.other.example”; if that is the provider of briefd's mailbox");

    let mails = office.smtp.to(OWNER).len();
    let waiting = office.command(&["check", "--wait", "60"]).stdout(Stdio::piped()).spawn().unwrap();
    wait_until("another test is sent", || office.smtp.to(OWNER).len() > mails);
    imap.put("INBOX", &reply(&test, "批准"));
    assert_has(String::from_utf8(waiting.wait_with_output().unwrap().stdout).unwrap(), "would be accepted");

    let _service = office.serve();
    office.wait_for_notice("That reply would not have been accepted");
    office.wait_for_notice("That reply would have been accepted");
    assert_eq!((office.counts(), office.shown()["state"].as_str()), ([0; 3], Some("open")));
}
