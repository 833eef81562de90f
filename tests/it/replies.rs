//! Approval by mail.

use crate::support::{imap::Imap, office::*, smtp::Received, *};

const PROOF: &str = "Authentication-Results: mx.own.example; dmarc=pass header.from=own.example\n";

pub fn with_mailbox(demands_id: bool) -> (Office, Imap) {
    let (office, imap) = (Office::new(), Imap::start(demands_id));
    office.add(&format!("[mail.imap]\nport = {}\ntls = 'none'\npoll_seconds = 1", imap.port));
    office.set("[review]", "authserv_id = 'mx.own.example'");
    (office, imap)
}

pub fn reply(draft: &Received, body: &str) -> String {
    let subject = format!("Re: a draft [briefd {}]", draft.token());
    format!(
        "{PROOF}From: The Owner <{OWNER}>\nTo: briefd@own.example\nSubject: {subject}\nContent-Type: text/plain; charset=utf-8\n\n{body}\n"
    )
}

#[test]
fn only_a_whole_first_line_approves_on_either_kind_of_server() {
    for demands_id in [true, false] {
        let (office, imap) = with_mailbox(demands_id);
        let draft = office.draft();
        assert_has(draft.html.replace("&#x2f;", "/"), &format!("{}%5D&amp;body=approve", draft.token()));
        ["不批准", "don't approve", "approve after lunch"]
            .iter()
            .for_each(|body| imap.put("INBOX", &reply(&draft, body)));
        let _service = office.serve();
        wait_until("each is answered", || {
            office.smtp.to(OWNER).iter().filter(|mail| mail.text.contains("not understood")).count() == 3
        });
        assert_eq!(office.counts(), [0; 3]);
        imap.put("INBOX", &reply(&draft, "同意\n\n发自我的 iPhone\n\n> approve"));
        office.wait_for_notice("3 of 3 sent");
        let approval = office.briefd(&["approve", "1@1", "--yes", "--json"]).ok().json();
        assert_eq!([&approval["approval"]["who"], &approval["approval"]["how"]], [OWNER, "mail"]);
    }
}

#[test]
fn absence_replies_colleagues_and_forgeries_approve_nothing() {
    let (office, imap) = with_mailbox(false);
    let draft = office.draft();
    let good = reply(&draft, "approve");
    for bad in [
        format!("Auto-Submitted: auto-replied\n{good}"),
        format!("X-Auto-Response-Suppress: All\n{good}"),
        format!("X-MS-Exchange-Inbox-Rules-Loop: {OWNER}\n{good}"),
        good.replace("Re:", "Abwesend:"),
        good.replace(draft.token(), &draft.view_path()[3..]),
        good.replace(OWNER, "colleague@own.example"),
        good.replace(draft.token(), &"0".repeat(24)),
        good.replace("Re:", "Fwd:"),
        good.replace("To: briefd@", "To: friend@"),
    ] {
        imap.put("INBOX", &bad);
    }
    let _service = office.serve();
    imap.settle();
    assert_eq!(office.smtp.to("@").len(), 1, "none of them is answered");
    imap.put("INBOX", &good.replace(PROOF, ""));
    imap.put(
        "INBOX",
        &format!("Authentication-Results: mx.own.example; dmarc=fail header.from=own.example\n{good}"),
    );
    imap.settle();
    office.wait_for_notice("did not vouch");
    assert_eq!((office.shown()["state"].as_str(), office.smtp.to("@").len()), (Some("open"), 2));
}

#[test]
fn in_one_mailbox_briefds_own_mail_is_skipped_and_the_sent_folder_is_the_proof() {
    let (office, imap) = with_mailbox(false);
    office.amend("briefd@own.example", OWNER);
    let draft = office.draft();
    let unproven = reply(&draft, "approve").replace(PROOF, "").replace("briefd@own.example", OWNER);
    ["INBOX", "Outgoing"].into_iter().for_each(|folder| imap.put(folder, &draft.raw));
    imap.put("INBOX", &unproven);
    let _service = office.serve();
    imap.settle();
    assert_eq!(office.smtp.to("@").len(), 1);
    imap.put("Outgoing", &unproven);
    office.wait_for_notice("3 of 3 sent");
}

#[test]
fn a_change_by_reply_needs_its_own_approval_and_voids_the_old_one() {
    let (office, imap) = with_mailbox(false);
    office.set("[review]", "accept_unproven_replies = true");
    let first = office.draft();
    let _service = office.serve();
    imap.put("INBOX", &reply(&first, "换 2 4").replace(PROOF, ""));
    let second = office.wait_for_notice("Entry 2 is swapped");
    imap.put("INBOX", &reply(&first, "approve"));
    assert_has(office.wait_for_notice("not the current revision").subject, second.token());
    imap.put("INBOX", &reply(&second, "少一些2"));
    office.wait_for_notice("Saved as memory 1");
    assert_has(office.briefd(&["memory"]).ok().stdout, "less like “Avocet");
    imap.put("INBOX", &reply(&second, "drop 7"));
    office.wait_for_notice("there is no entry 7");
    imap.put("INBOX", &reply(&second, "reject\nToo thin."));
    office.wait_for_notice("Rejected");
    let reason: String =
        office.database().query_row("SELECT reason FROM rejections", [], |row| row.get(0)).unwrap();
    assert_eq!((reason.as_str(), office.counts()), ("Too thin.", [0; 3]));
}

#[test]
fn an_unsubscribe_mail_and_a_bad_mailbox_stop_an_address_but_a_full_one_does_not() {
    let (office, imap) = with_mailbox(false);
    office.draft();
    office.approve("1@1").ok();
    let issue = |recipient| office.smtp.to(recipient).remove(0);
    imap.put(
        "INBOX",
        &format!(
            "Auto-Submitted: auto-replied\nX-Apple-Unsubscribe: true\nFrom: a@list.example\nSubject: unsubscribe {}\n\n",
            &between(&issue("a@list").text, "unsubscribe%20", "\n")[..24]
        ),
    );
    let warning =
        "From: MAILER-DAEMON@list.example\nSubject: Warning: message delayed 24 hours\n\nno such user yet";
    imap.put("INBOX", &format!("{warning}\n\n{}", issue("c@list").raw));
    for (recipient, status) in [("b@list", "5.1.1"), ("c@list", "5.2.2")] {
        imap.put("INBOX", &format!("From: MAILER-DAEMON@list.example\nSubject: Returned\n\nAction: failed\nStatus: {status}\n\n{}", issue(recipient).raw));
    }
    let _service = office.serve();
    office.wait_for_notice("2 failed");
    let stopped = office.briefd(&["outbox", "--json"]).ok().json();
    assert_eq!(
        list(&stopped["stopped"]).iter().map(|one| &one["stopped"]).collect::<Vec<_>>(),
        ["unsubscribed", "suspended"]
    );
}
