//! A year of the service under a set clock, with faults, restarts and clock changes at random.
//!
//! The rounds, the runs, the store and the outbox are the real ones. The child's jobs run in this process.

mod servers;
mod world;

use std::{collections::HashSet, fs, ops::Range, thread};

use chrono::{DateTime, Duration, Utc};
use fastrand::Rng;

use self::{
    servers::{MailFault, Message, Servers},
    world::{OWNER, Trouble, World},
};
use crate::{
    model::{
        review::{Actor, Way},
        schedule::SlotState,
    },
    review::Gate,
    text::pattern,
};

const WEEKS: usize = 52;
/// No fault begins or lasts in the year's last weeks, so that everything can end.
const CALM_WEEKS: usize = 2;
/// How many rounds after a scheduled time the service needs, to draft or to give up.
const ROUNDS_FOR_A_SLOT: usize = 6;

/// Of each group, one trouble at most is there at a time.
const TROUBLES: [&[Trouble]; 10] = [
    &[
        Trouble::Mail(MailFault::Answers("EHLO", "554 5.3.2 not accepting mail")),
        Trouble::Mail(MailFault::Answers("AUTH", "535 5.7.8 bad credentials")),
        Trouble::Mail(MailFault::Answers("MAIL", "421 4.7.0 try again later")),
        Trouble::Mail(MailFault::Answers("RCPT", "554 5.7.1 relay access denied")),
        Trouble::Mail(MailFault::Answers("RCPT", "451 4.3.0 local error")),
        Trouble::Mail(MailFault::Answers(".", "554 5.7.1 looks like spam")),
        Trouble::Mail(MailFault::HangsUp),
    ],
    &[Trouble::MailSettingsGone, Trouble::MailSecretGone],
    &[Trouble::Chat(500), Trouble::Chat(404), Trouble::ChatSecretGone],
    &[Trouble::ChildDies, Trouble::ChildDiesLate],
    &[Trouble::SourceGone],
    &[Trouble::ArchiveBlocked],
    &[Trouble::Database(""), Trouble::Database("This is no database, though it is long enough to be one.")],
    &[Trouble::Clock(-24 * 365 * 7), Trouble::Clock(-24 * 20), Trouble::Clock(-3), Trouble::Clock(3)],
    &[Trouble::Clock(24 * 3), Trouble::Clock(24 * 400)],
    &[Trouble::ServiceOff],
];

#[test]
fn a_year_of_faults_is_never_silent_and_sends_nothing_twice() {
    live_through(0..2);
}

#[test]
#[ignore = "takes minutes"]
fn thirty_more_years() {
    thread::scope(|scope| {
        for seeds in [10..25, 25..40] {
            scope.spawn(|| live_through(seeds));
        }
    });
}

fn live_through(seeds: Range<u64>) {
    let servers = Servers::start();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    for seed in seeds {
        let mut year = Year {
            seed,
            random: Rng::with_seed(seed),
            world: World::new(servers.clone(), seed % 2 == 0),
            now: "2027-01-03T12:00:00Z".parse().unwrap(),
            endings: Vec::new(),
            approved: HashSet::new(),
        };
        runtime.block_on(year.live());
    }
}

struct Year {
    seed: u64,
    random: Rng,
    world: World,
    /// The real time, which the machine's clock may not show.
    now: DateTime<Utc>,
    /// When each trouble will end.
    endings: Vec<(Trouble, DateTime<Utc>)>,
    /// The subjects of the approved issues.
    approved: HashSet<String>,
}

impl Year {
    async fn live(&mut self) {
        self.world.set_clock(self.now);
        self.world.work(false).await;
        let schedule = self.world.config.briefings[0].schedule().unwrap();
        let zone = self.world.config.timezone;
        self.now = schedule.next_after(self.now, zone).unwrap();
        for week in 0..WEEKS {
            let end = schedule.next_after(self.now, zone).unwrap();
            self.live_week(week, end).await;
            self.now = end;
        }
        self.check_the_whole();
    }

    async fn live_week(&mut self, week: usize, end: DateTime<Utc>) {
        self.publish(week);
        let heard_before = self.world.servers.state().received.len();
        let (slot, mut rounds) = (self.now, 0);
        let (mut has_wrong_clock, mut had_no_way) = (false, false);
        while self.now < end {
            self.change_troubles(week + CALM_WEEKS < WEEKS);
            self.world.set_clock(self.now);
            let is_wrong = self.world.troubles.iter().any(|trouble| matches!(trouble, Trouble::Clock(_)));
            has_wrong_clock |= is_wrong;
            had_no_way |= self.world.config.mail.is_none() && self.world.config.review.channel.is_none();
            if !self.world.troubles.contains(&Trouble::ServiceOff) {
                self.round().await;
                rounds += usize::from(!is_wrong);
            }
            let is_early = rounds > 0 && rounds < ROUNDS_FOR_A_SLOT;
            self.now +=
                if is_early { Duration::minutes(61) } else { Duration::minutes(self.random.i64(1..1500)) };
        }
        // A config with neither mail nor chat leaves the week's draft on the page.
        if rounds >= ROUNDS_FOR_A_SLOT && !(had_no_way && self.has_ended_slot(slot)) {
            self.check_week(week, heard_before, has_wrong_clock);
        }
    }

    fn has_ended_slot(&self, slot: DateTime<Utc>) -> bool {
        let tried = self.world.store().ok().and_then(|store| store.slot("weekly", slot).unwrap());
        tried.is_some_and(|tried| tried.state == SlotState::Done || !self.world.is_healthy())
    }

    /// Each week has one story. Its names are its own, so that no two are taken for one.
    fn publish(&mut self, week: usize) {
        let mut name = || String::from_iter((0..7).map(|_| self.random.lowercase()));
        let (who, what, place) = (name(), name(), name());
        let day = (self.now - Duration::days(1)).date_naive();
        let note = format!(
            "# A{who} opens B{what}\n{day}\n\nA{who} has opened B{what} in the harbour of C{place}.\n"
        );
        let folder =
            ["notes", "notes.hidden"].map(|name| self.world.path(name)).into_iter().find(|one| one.exists());
        let folder = folder.unwrap();
        fs::write(folder.join(format!("{week}.md")), note).unwrap();
        let _ = fs::remove_file(folder.join(format!("{}.md", week.wrapping_sub(1))));
    }

    fn change_troubles(&mut self, may_have_any: bool) {
        for (trouble, _) in self.endings.extract_if(.., |(_, at)| *at <= self.now || !may_have_any) {
            self.world.set(trouble, false);
        }
        if self.random.u8(..25) == 0 {
            self.world.restart();
        }
        let group = self.random.choice(TROUBLES).unwrap();
        let is_free = self.world.troubles.iter().all(|trouble| !group.contains(trouble));
        if may_have_any && is_free && self.random.u8(..14) == 0 {
            let trouble = *self.random.choice(group).unwrap();
            self.world.set(trouble, true);
            self.endings.push((trouble, self.now + Duration::hours(self.random.i64(1..9 * 24))));
        }
    }

    /// The owner may approve, and the service works. Whatever it has met by then must show in its health.
    async fn round(&mut self) {
        if self.random.u8(..4) == 0 {
            self.approve();
        }
        let collects = self.random.u8(..6) == 0;
        self.world.work(collects).await;
        let is_met = |trouble: &Trouble| match trouble {
            Trouble::MailSecretGone => self.world.config.mail.is_some(),
            Trouble::ChatSecretGone => self.world.config.review.channel.is_some(),
            Trouble::Database(_) => true,
            Trouble::Clock(_) => crate::clock::now() < self.now - Duration::days(365 * 5),
            Trouble::ChildDies => collects,
            _ => false,
        };
        let refusals = std::mem::take(&mut self.world.servers.state().refusals);
        // A passing refusal of one mail is no fault yet.
        let is_passing = self.world.troubles.iter().any(|trouble| {
            matches!(trouble, Trouble::Mail(MailFault::Answers("RCPT", answer)) if answer.starts_with('4'))
        });
        if self.world.troubles.iter().any(is_met) || (refusals > 0 && !is_passing) {
            assert!(
                !self.world.is_healthy(),
                "seed {}: well at {} with {:?}",
                self.seed,
                self.now,
                self.world.troubles
            );
        }
    }

    /// An owner who has read a draft, and sometimes approves it twice.
    fn approve(&mut self) {
        let Ok(store) = self.world.store() else { return };
        let Some(open) = store.open_draft("weekly").unwrap().filter(|_| self.world.config.mail.is_some())
        else {
            return;
        };
        self.approved.insert(store.offer(open.id, open.number).unwrap().unwrap().issue.subject);
        let actor = Actor { who: OWNER.into(), how: Way::Cli };
        for _ in 0..self.random.u8(1..3) {
            Gate::new(&self.world.config, &store).approve(open.id, open.number, &actor).unwrap();
        }
    }

    /// The week has brought the owner a draft, or word of a fault. If no way to them worked, the health says so.
    fn check_week(&self, week: usize, heard_before: usize, has_wrong_clock: bool) {
        let received = &self.world.servers.state().received;
        let of_this_week = &received[heard_before..];
        let is_draft = |message: &&Message| {
            ["Draft: ", "weekly: a draft is waiting", "weekly: no entries"]
                .iter()
                .any(|start| message.subject.starts_with(start))
        };
        let has_heard =
            of_this_week.iter().any(|message| is_draft(&message) || news_of_fault(message).is_some())
                || !unmended(received).is_empty();
        let could_not_be_told = || {
            let Ok(store) = self.world.store() else { return !self.world.is_healthy() };
            let faults = store.faults().unwrap();
            faults.iter().any(|fault| fault.blocks_mail())
                || store
                    .open_outbox()
                    .unwrap()
                    .iter()
                    .any(|row| row.draft.is_none() && row.state.is_waiting())
        };
        // A clock that was ahead has had the week's draft made before the week began.
        let came_early =
            has_wrong_clock && received[..heard_before].iter().rev().take(12).any(|one| is_draft(&one));
        assert!(has_heard || came_early || could_not_be_told(), "seed {}: week {week} was silent", self.seed);
    }

    fn check_the_whole(&self) {
        let seed = self.seed;
        let store = self.world.store().unwrap();
        assert!(self.world.is_healthy(), "seed {seed}: {:?}", store.faults().unwrap());
        let received = &self.world.servers.state().received;
        let mut sent = HashSet::new();
        for issue in received.iter().filter(|message| message.to.ends_with("@list.example")) {
            assert!(
                self.approved.contains(&issue.subject),
                "seed {seed}: {} was not approved",
                issue.subject
            );
            assert!(sent.insert((&issue.to, &issue.subject)), "seed {seed}: {} went twice", issue.subject);
        }
        let mut told = HashSet::new();
        for notice in received.iter().filter(|message| news_of_fault(message) == Some(true)) {
            let is_new = told.insert((&notice.to, &notice.subject, since(notice)));
            assert!(is_new || since(notice).is_none(), "seed {seed}: {} was told twice", notice.subject);
        }
        assert_eq!(unmended(received), [""; 0], "seed {seed}: their end was not told");
        assert!(
            sent.len() > WEEKS && told.len() > 2,
            "seed {seed}: {} sent, {} told",
            sent.len(),
            told.len()
        );
    }
}

/// True for a notice that a fault has begun, false for one that it has ended.
fn news_of_fault(message: &Message) -> Option<bool> {
    let has_begun = since(message).is_some() || message.subject.ends_with("the run failed");
    (has_begun || message.subject.starts_with("Mended: ")).then_some(has_begun)
}

fn since(notice: &Message) -> Option<&str> {
    Some(pattern!(r", since (\w{3} [0-9-]+ [0-9:]+)").captures(&notice.text)?.get(1)?.as_str())
}

/// The faults that the owner was told of, by any way, and whose end they have not heard.
fn unmended(received: &[Message]) -> Vec<&str> {
    let has_ended = |place: usize, since: &str| {
        let subject = &received[place].subject;
        let is_end = |other: &Message| other.subject.strip_prefix("Mended: ") == Some(subject);
        // Two outages of the database, with no way to the owner between them, end as one.
        let is_joined = subject.contains("database") && received[place..].iter().any(is_end);
        is_joined
            || received.iter().any(|other| is_end(other) && other.text.contains(&format!("from {since}")))
    };
    let is_open = |&place: &usize| since(&received[place]).is_some_and(|since| !has_ended(place, since));
    (0..received.len()).filter(is_open).map(|place| received[place].subject.as_str()).collect()
}
