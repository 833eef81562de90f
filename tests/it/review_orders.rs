//! The gate under random orders of actions, held against a simple record of what the owner did.

use std::collections::BTreeSet;

use crate::support::{office::*, smtp::Fault};

const SEEDS: u64 = 3;
/// How often each action is shuffled into one order.
const ROUNDS: usize = 3;

/// How a revision stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    Open,
    Edited,
    Replaced,
    Rejected,
    Approved,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Action {
    Draft,
    Edit,
    Reject,
    /// Approves the latest revision that stands so.
    Approve(Standing),
    HangUpOnce,
    Retry,
}

const ACTIONS: [Action; 10] = [
    Action::Draft,
    Action::Edit,
    Action::Reject,
    Action::Approve(Standing::Open),
    Action::Approve(Standing::Edited),
    Action::Approve(Standing::Replaced),
    Action::Approve(Standing::Rejected),
    Action::Approve(Standing::Approved),
    Action::HangUpOnce,
    Action::Retry,
];

#[test]
fn in_any_order_of_actions_each_recipient_gets_what_was_approved_once_and_nothing_else() {
    let mut tried = BTreeSet::new();
    for seed in 0..SEEDS {
        let mut owner = Owner::new(seed);
        let mut actions = ACTIONS.repeat(ROUNDS);
        owner.random.shuffle(&mut actions);
        for action in actions {
            if owner.act(action) {
                tried.insert(action);
            }
        }
        owner.assert_all_is_delivered();
    }
    assert_eq!(tried, BTreeSet::from(ACTIONS), "these seeds leave an action untried");
}

#[derive(Clone, Copy)]
struct Revision {
    draft: u32,
    number: u32,
    standing: Standing,
}

impl Revision {
    fn name(self) -> String {
        format!("{}@{}", self.draft, self.number)
    }
}

/// Acts on an office, and keeps the record. Each revision that can be approved has its name as its note, so
/// every mail shows which one it is.
struct Owner {
    office: Office,
    random: fastrand::Rng,
    revisions: Vec<Revision>,
    hang_ups: usize,
}

impl Owner {
    fn new(seed: u64) -> Self {
        println!("seed {seed}");
        let office = Office::new();
        office.set("[mail]", "per_minute = 0");
        office.briefd(&["drafts"]).ok();
        Self { office, random: fastrand::Rng::with_seed(seed), revisions: Vec::new(), hang_ups: 0 }
    }

    /// False if there is nothing to do it to.
    fn act(&mut self, action: Action) -> bool {
        println!("{action:?}");
        match action {
            Action::Draft => self.draft(),
            Action::Edit => self.edit(),
            Action::Reject => {
                let name = self.close_open_revision(Standing::Rejected).name();
                self.office.briefd(&["reject", &name]).ok();
            }
            Action::Approve(Standing::Open) => {
                let name = self.close_open_revision(Standing::Approved).name();
                self.office.approve(&name).ok();
            }
            Action::Approve(standing) => {
                let Some(old) = self.revisions.iter().rfind(|old| old.standing == standing) else {
                    return false;
                };
                let expected = if standing == Standing::Approved { 0 } else { 5 };
                assert_eq!(self.office.approve(&old.name()).code, expected, "{} is {standing:?}", old.name());
            }
            Action::HangUpOnce => {
                let verb = self.random.choice(["RCPT", "DATA", "."]).unwrap();
                self.office.smtp.fail(verb, "b@list", Fault::HangUp);
                self.hang_ups += 1;
            }
            Action::Retry => self.retry(),
        }
        true
    }

    fn draft(&mut self) {
        let mut draft = 1;
        if let Some(last) = self.revisions.last_mut() {
            draft = last.draft + 1;
            if last.standing == Standing::Open {
                last.standing = Standing::Replaced;
            }
        }
        // With no memory of what was told, the same stories can be drafted again.
        self.office.database().execute("UPDATE revisions SET created = 0", []).unwrap();
        self.office.run();
        self.revisions.push(Revision { draft, number: 1, standing: Standing::Open });
        self.edit();
    }

    fn edit(&mut self) {
        let base = self.close_open_revision(Standing::Edited);
        let next = Revision { number: base.number + 1, standing: Standing::Open, ..base };
        self.office.briefd(&["edit", &base.name(), "note", &format!("<{}>", next.name())]).ok();
        self.revisions.push(next);
    }

    fn retry(&self) {
        self.office.briefd(&["outbox", "retry"]).ok();
    }

    /// Records what becomes of the open revision. If none is open, it drafts one first.
    fn close_open_revision(&mut self, standing: Standing) -> Revision {
        if self.revisions.last().is_none_or(|last| last.standing != Standing::Open) {
            self.draft();
        }
        let open = self.revisions.last_mut().unwrap();
        open.standing = standing;
        *open
    }

    /// The server keeps a mail whose end it has seen, so a hang-up there loses none either.
    fn assert_all_is_delivered(&self) {
        for _ in 0..=self.hang_ups {
            self.retry();
        }
        let approved = self.revisions.iter().filter(|revision| revision.standing == Standing::Approved);
        let mut approved: Vec<String> = approved.map(|revision| revision.name()).collect();
        approved.sort();
        assert_eq!(approved.len(), ROUNDS);
        for recipient in ["a@list", "b@list", "c@list"] {
            let mails = self.office.smtp.to(recipient);
            let mut received: Vec<&str> =
                mails.iter().map(|mail| between(&mail.text, "editor: <", ">")).collect();
            received.sort();
            assert_eq!(received, approved, "{recipient}");
        }
    }
}
