//! What the owner says beside the interests: feedback, `we_use`, and the weight of a source.

use crate::{
    interests::{posts, titles},
    support::*,
};

const FUNDING: [&str; 2] = [
    "Kestrel raises $40 million in Series B funding",
    "The startup Kestrel has raised $40 million in a Series B funding round led by two venture firms.",
];
const MORE_FUNDING: [&str; 2] = [
    "Osprey raises $90 million in Series C funding",
    "The startup Osprey has raised $90 million from venture investors in a Series C funding round.",
];

fn unrelated(count: usize) -> Vec<Post> {
    (0..count).map(|number| story(number, &format!("other{number}.example/a"), "12")).collect()
}

fn less_removes_such_stories_next_week(home: &Home) {
    let [title, text] = MORE_FUNDING;
    let next_week = [post("later.example/a", "19", title, text), story(0, "later.example/b", "19")];
    home.feeds("", &[&posts(&[FUNDING])[..], &next_week].concat());
    assert_eq!(titles(&home.run()), [FUNDING[0]]);
    home.briefd(&["less", "1", "1"]).ok();
    assert_eq!(titles(&home.run_at("2026-06-22T09:00:00Z", &[])), [&next_week[1].title]);
    assert_has(&home.why("later.example/a")["reason"], "`briefd forget 1`");
}

fn a_wish_said_twice_counts_once(home: &Home) {
    home.feeds("", &unrelated(4));
    let score_after = |wish: &str| {
        home.briefd(&["remember", wish]).ok();
        home.run();
        let reason = home.why("other3.example/a")["reason"].to_string();
        reason.split_once("Its score").unwrap().1.to_owned()
    };
    let once = score_after("more about chess");
    assert_has(&once, "your feedback");
    assert_eq!(score_after("more about chess"), once);
    assert_eq!(score_after("more on the chess league"), once);
}

fn it_missed_x_raises_x(home: &Home) {
    home.feeds("[[briefing]]\nmax_entries = 1\ninterests = ['tidal power']", &unrelated(4));
    assert_lacks(titles(&home.run())[0], "chess");
    home.briefd(&["reject", "1", "--reason", "It missed the chess league"]).ok();
    assert_has(titles(&home.run())[0], "chess");
}

fn we_use_tells_harm_from_other_news(home: &Home) {
    let week = posts(&[
        [
            "Sprocket users must pay extra for backups",
            "From July, Sprocket users must pay extra to keep their backups, which were part of every plan.",
        ],
        [
            "Sprocket doubles down on its design conference",
            "Sprocket is doubling down on its yearly design conference, which moves to a larger hall.",
        ],
    ]);
    home.feeds("[[briefing]]\ninterests = ['medieval poetry']\nwe_use = ['Sprocket']", &week);
    assert_eq!(titles(&home.run()), [&week[0].title]);
}

both_ways!(
    less_removes_such_stories_next_week,
    a_wish_said_twice_counts_once,
    it_missed_x_raises_x,
    we_use_tells_harm_from_other_news
);

#[test]
#[ignore = "needs the local models"]
fn we_use_needs_no_keyword() {
    let home = Home::with_models(true);
    let week = posts(&[[
        "Sprocket takes backups away from its free plan",
        "Sprocket customers will lose their backups in July unless they move to a plan that costs twice as much.",
    ]]);
    home.feeds("[[briefing]]\ninterests = ['medieval poetry']\nwe_use = ['Sprocket']", &week);
    assert_has(&entries(&home.run())[0]["why"], "it affects Sprocket");
}

#[test]
fn a_source_can_be_given_a_weight_or_muted() {
    let home = Home::new();
    let week = unrelated(2);
    home.write("one.xml", rss(&week[..1]));
    home.write("two.xml", rss(&week[1..]));
    let run_with = |one: &str, two: &str| {
        home.config(&format!(
            "[fetch]\narticles = false\n[[source]]\npath = 'one.xml'\n{one}\n[[source]]\npath = 'two.xml'\n{two}"
        ));
        home.run()
    };
    assert_eq!(titles(&run_with("weight = 20", "")), [&week[0].title, &week[1].title]);
    assert_eq!(titles(&run_with("weight = 0.05", "")), [&week[1].title, &week[0].title]);
    assert_eq!(titles(&run_with("", "muted = true")), [&week[0].title]);
    assert_has(&home.why("other1.example/a")["reason"], "muted");
}
