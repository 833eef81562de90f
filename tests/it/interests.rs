//! How an interest is understood, and which stories it takes. The headlines are model-written.

use serde_json::json;

use crate::{founding, support::*};

/// Each is a title and a text. Every story has a site of its own.
pub fn posts(stories: &[[&str; 2]]) -> Vec<Post> {
    let dated = |(number, [title, text]): (usize, &[&str; 2])| {
        post(&format!("site{number}.example/a"), "12", title, text)
    };
    stories.iter().enumerate().map(dated).collect()
}

pub fn titles(report: &serde_json::Value) -> Vec<&str> {
    entries(report).iter().map(|entry| entry["title"].as_str().unwrap()).collect()
}

/// Of a week with all these stories, the interest takes exactly those that are `wanted`.
#[track_caller]
fn assert_takes(home: &Home, interest: &str, wanted: &[[&str; 2]], unwanted: &[[&str; 2]]) {
    home.feeds(&format!("[[briefing]]\ninterests = [{interest}]"), &posts(&[unwanted, wanted].concat()));
    let report = home.run();
    let (mut taken, mut wanted): (_, Vec<&str>) =
        (titles(&report), wanted.iter().map(|[title, _]| *title).collect());
    taken.sort_unstable();
    wanted.sort_unstable();
    assert_eq!(taken, wanted, "{:#}", report["shortlist"]);
}

const ROCKET: [&str; 2] = [
    "Kestrel rocket carries lunar lander into orbit",
    "A Kestrel rocket lifted off on Friday and put a lunar lander on course for the Moon.",
];
const RANSOMWARE: [&str; 2] = [
    "Cyber-attack shuts down Dunlin's ferry bookings",
    "Hackers broke into Dunlin's network with ransomware and stole the records of 90,000 passengers.",
];
const EU_BATTERIES: [&str; 2] = [
    "Brussels sets recycling quotas for batteries",
    "The European Commission has adopted rules that make battery makers recover half of their lithium.",
];
const EU_PLATFORMS: [&str; 2] = [
    "EU fines Plover under the Digital Markets Act",
    "The European Commission fined Plover 300 million euros for breaking the bloc's rules for app stores.",
];
const CHESS: [&str; 2] = [
    "Avocet wins the regional chess league",
    "Avocet won the regional chess league after a drawn final round.",
];

#[test]
#[ignore = "needs the local models"]
fn space_takes_no_space_heater() {
    let heater = [
        "Plover recalls a space heater that can overheat",
        "Plover is recalling 40,000 portable space heaters because the plug can melt in a bedroom socket.",
    ];
    assert_takes(&Home::with_models(true), "'space'", &[ROCKET], &[heater, CHESS]);
}

#[test]
#[ignore = "needs the local models"]
fn security_incidents_take_a_cyber_attack() {
    let pensions = [
        "Social security payments rise in July",
        "Pensioners will get three per cent more in social security payments from July.",
    ];
    assert_takes(&Home::with_models(true), "'security incidents'", &[RANSOMWARE], &[pensions, CHESS]);
}

#[test]
#[ignore = "needs the local models"]
fn eu_regulation_is_not_padded_with_other_rules() {
    let probiotics = [
        "市场监管总局发布益生菌保健食品新规",
        "市场监管总局发布益生菌类保健食品管理规定，要求企业标明菌株和活菌数量。",
    ];
    let labels = [
        "Canada tightens its regulation of probiotics",
        "Health Canada has issued new rules on how probiotic supplements are labelled.",
    ];
    assert_takes(&Home::with_models(true), "'EU regulation'", &[EU_PLATFORMS], &[probiotics, labels]);
}

#[test]
#[ignore = "needs the local models"]
fn chips_are_semiconductors_and_not_organs_on_a_chip() {
    let foundry = ["青石半导体 3 纳米晶圆厂投产", "青石半导体的 3 纳米晶圆厂正式投产，月产能达到两万片。"];
    let organs = [
        "器官芯片初创公司白鹭生物完成融资",
        "白鹭生物完成数千万元融资，其器官芯片用人体细胞模拟肝脏，用于新药筛选和毒性测试。",
    ];
    assert_takes(&Home::with_models(true), "'芯片'", &[foundry], &[organs, CHESS]);
}

#[test]
#[ignore = "needs the local models"]
fn a_narrow_interest_stays_narrow() {
    let cells = [
        "Heron opens a battery factory in Nevada",
        "Heron has opened a factory in Nevada that makes battery cells for electric trucks.",
    ];
    assert_takes(&Home::with_models(true), "'EU battery rules'", &[EU_BATTERIES], &[EU_PLATFORMS, cells]);
}

#[test]
#[ignore = "needs the local models"]
fn an_interest_outside_the_catalogue_is_found_by_its_meaning() {
    let bees = [
        "Beekeepers lose a third of their hives to mites",
        "Beekeepers lost a third of their honey bee colonies this winter, mostly to varroa mites.",
    ];
    assert_takes(&Home::with_models(true), "'beekeeping'", &[bees], &[ROCKET, CHESS]);
}

#[test]
#[ignore = "needs the local models"]
fn an_interest_that_both_events_fit_gives_two_entries() {
    let home = Home::with_models(true);
    let interests = ["note-taking and dictation apps", "笔记与听写应用"];
    for ((notices, words), interest) in
        founding::NOTICES.into_iter().zip(founding::TELLING_WORDS).zip(interests)
    {
        founding::write_notices(&home, notices);
        founding::assert_two_honest_entries(&home.run_at(NOW, &["notes", "--interest", interest]), words);
    }
}

fn a_name_is_found_in_either_script(home: &Home) {
    let chinese = ["英伟达发布新款显卡", "英伟达今天发布新款显卡，售价为 4999 元，下月开始发货。"];
    let rival =
        ["AMD releases a new graphics card", "AMD has released a graphics card that costs 499 dollars."];
    assert_takes(home, "'Nvidia'", &[chinese], &[rival, CHESS]);
    assert_takes(home, "'Avocet'", &[CHESS], &[rival, chinese]);
}

fn must_and_never_narrow_an_interest(home: &Home) {
    let satellites = [
        "Astronauts repair a satellite on a spacewalk",
        "Two NASA astronauts left the space station on Friday to repair a weather satellite.",
    ];
    assert_takes(home, "'space'", &[ROCKET, satellites], &[CHESS]);
    assert_takes(home, "{ name = 'space', must = ['Moon', '月球'] }", &[ROCKET], &[CHESS, satellites]);
    assert_takes(home, "{ name = 'space', never = ['satellite'] }", &[ROCKET], &[CHESS, satellites]);
}

fn examples_say_what_a_private_name_means(home: &Home) {
    assert_takes(home, "'project nine'", &[], &[CHESS, ROCKET]);
    let examples = "['Osprey wins the national chess league', 'Chess league final round ends in a draw', \
                    'Regional chess league crowns a new champion']";
    assert_takes(home, &format!("{{ name = 'project nine', examples = {examples} }}"), &[CHESS], &[ROCKET]);
}

fn the_busiest_interest_does_not_take_every_place(home: &Home) {
    let launches = [
        ROCKET,
        [
            "Heron launches 20 satellites into orbit",
            "Heron launched 20 internet satellites on its reusable rocket.",
        ],
        [
            "Astronauts dock at the space station",
            "Four astronauts docked their spacecraft at the space station.",
        ],
        [
            "NASA spacecraft lands on Mars",
            "A NASA spacecraft has landed on Mars after a mission of seven months.",
        ],
    ];
    let mut items = posts(&[&launches[..], &[RANSOMWARE]].concat());
    for (number, [title, text]) in launches.into_iter().enumerate() {
        items.push(post(
            &format!("maker.example/{number}"),
            "12",
            title,
            &format!("It went to plan. {text}"),
        ));
    }
    home.feeds("[[briefing]]\ninterests = ['space', 'ransomware']", &items);
    let report = home.run();
    assert_eq!(titles(&report).len(), 3);
    assert!(titles(&report).contains(&RANSOMWARE[0]), "{:#}", report["shortlist"]);
}

fn topics_try_shows_the_reading_and_the_stories(home: &Home) {
    home.feeds("", &posts(&[ROCKET, RANSOMWARE, CHESS]));
    home.run();
    let tried = home.briefd(&["topics", "try", "ransomware", "--now", NOW, "--json"]).ok().json();
    assert_eq!(
        list(&tried["taken"]).iter().map(|story| &story["title"]).collect::<Vec<_>>(),
        [RANSOMWARE[0]]
    );
    assert!(!list(&tried["readings"][0]["topics"]).is_empty(), "{tried:#}");
    assert_has(home.briefd(&["topics", "try", "Avocet", "--now", NOW]).ok().stdout, "is a name");
    assert_eq!(list(&home.briefd(&["drafts", "--json"]).ok().json()).len(), 1);
}

both_ways!(
    a_name_is_found_in_either_script,
    must_and_never_narrow_an_interest,
    examples_say_what_a_private_name_means,
    the_busiest_interest_does_not_take_every_place,
    topics_try_shows_the_reading_and_the_stories
);

#[test]
fn topics_lists_the_catalogue_in_both_languages() {
    let home = Home::new();
    assert_has(home.briefd(&["topics"]).ok().stdout, "Semiconductors / 半导体");
    assert!(list(&home.briefd(&["topics", "--json"]).ok().json()).len() >= 100);
    assert_eq!(home.briefd(&["topics", "try", " "]).code, 2);
}

#[test]
fn why_names_the_signals_behind_a_score() {
    let home = Home::new();
    home.feeds("[[briefing]]\ninterests = ['space']", &posts(&[ROCKET, CHESS]));
    home.run();
    assert_has(&home.why("site0.example/a")["reason"], "is the sum of: ");
    assert_has(&home.why("site1.example/a")["reason"], "the floor is");
}

#[test]
fn a_faulty_interest_is_named_with_its_remedy() {
    let home = Home::new();
    home.feeds("[[briefing]]\ninterests = [{ example = ['a'] }, 7]", &posts(&[CHESS]));
    let finished = home.briefd(&["run"]);
    assert_eq!(finished.code, 2);
    for words in ["needs a `name`", "`examples`", "item 2"] {
        assert_has(&finished.stderr, words);
    }
}

#[test]
fn a_model_writes_examples_for_an_unknown_interest_once() {
    let provider =
        provider::Provider::start(|asked| match asked.text.contains("invent 12 varied headlines") {
            true => provider::Say::Text(json!({"examples": [["Osprey wins the chess league"]]}).to_string()),
            false => provider::finish(),
        });
    let home = Home::new();
    let tables = format!("{}[[briefing]]\ninterests = ['space', 'project nine']", provider.table(""));
    home.feeds(&tables, &posts(&[ROCKET, CHESS]));
    home.run();
    home.run();
    let mut asked = provider.heard();
    asked.retain(|text| text.contains("invent 12 varied headlines"));
    let [asked] = &asked[..] else { panic!("{asked:#?}") };
    assert_has(asked, "1. project nine");
    let tried = home.briefd(&["topics", "try", "project nine", "--now", NOW, "--json"]).ok().json();
    assert_eq!(tried["examples"], json!(["Osprey wins the chess league"]));
}
