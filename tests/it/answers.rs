//! Which passage `ask` answers with, when it says that nothing was found, and what it saves.

use serde_json::Value;

use crate::support::{office::Office, provider::*, *};

both_ways!(
    the_best_answer_comes_first_though_newer_news_shares_its_words,
    a_question_in_other_words_or_the_other_language_finds_the_notice,
    nothing_is_found_where_only_a_word_or_the_subject_fits,
    the_news_answers_what_the_notices_do_not,
    a_memory_comes_before_the_news,
    a_later_notice_replaces_only_the_fact_that_it_changes,
    a_saved_notice_holds_the_facts_and_nothing_meant_for_the_owner,
    a_follow_up_keeps_its_subject_until_it_names_another
);

const NOTICES: [(&str, &str); 4] = [
    (
        "pottery",
        "# Pottery workshop\n\nThe pottery workshop is on 27 June at 14:00. It meets in Room 12 of the Mill. \
         The fee is 35 euros. Aprons are provided.",
    ),
    ("lift", "# 电梯检修通知\n\n西侧电梯将于6月22日停用。请从北侧楼梯上下。如需帮助，请联系王平。"),
    ("bicycles", "# Bicycle shed\n\nThe bicycle shed has room for 60 bicycles. It is locked at 22:00."),
    ("choir", "# Choir\n\nThe choir rehearses on Tuesdays. New voices are welcome."),
];

/// Stores the notices, and beside them news that is newer and shares their words.
fn fill(home: &Home) {
    for (name, notice) in NOTICES {
        home.write(&format!("notices/{name}.md"), format!("---\ndate: 2026-06-01\n---\n{notice}"));
    }
    let mut news: Vec<Post> =
        (0..4).map(|number| story(number, &format!("site{number}.example/a"), "12")).collect();
    news.push(post(
        "crafts.example/a",
        "13",
        "Pottery workshop fees rise across the country",
        "The fee for a pottery workshop is now 80 euros on average. Parking is dearer too.",
    ));
    home.feeds("[ask]\nfolders = ['notices']", &news);
}

fn ask(home: &Home, arguments: &[&str]) -> Value {
    home.briefd(&[&["ask", "--json", "--now", NOW], arguments].concat()).json()
}

#[track_caller]
fn assert_first(answer: &Value, link: &str, quote: &str) {
    assert_eq!(answer["outcome"], "answered", "{answer:#}");
    assert_has(&answer["evidence"][0]["link"], link);
    assert_has(&answer["evidence"][0]["quote"], quote);
    assert_has(answer["answer"].as_str().unwrap().lines().next().unwrap(), quote);
}

fn the_best_answer_comes_first_though_newer_news_shares_its_words(home: &Home) {
    fill(home);
    let answer = ask(home, &["What is the fee for the pottery workshop?"]);
    assert_first(&answer, "pottery.md", "35 euros");
    assert_lacks(&answer["answer"], "80 euros");
}

fn a_question_in_other_words_or_the_other_language_finds_the_notice(home: &Home) {
    fill(home);
    assert_first(&ask(home, &["When is the west elevator out of service?"]), "lift.md", "6月22日");
    assert_first(&ask(home, &["工作坊的费用是多少？"]), "pottery.md", "35 euros");
    assert_first(&ask(home, &["How many bikes fit in the shed?"]), "bicycles.md", "60 bicycles");
}

fn nothing_is_found_where_only_a_word_or_the_subject_fits(home: &Home) {
    fill(home);
    for (question, words) in [
        ("Who repairs the printer in the north office?", "Nothing was found"),
        ("How much does the choir's uniform cost?", "Nothing was found"),
        ("食堂几点开门？", "没有找到"),
        ("?", "Nothing was found"),
    ] {
        let finished = home.briefd(&["ask", "--json", "--now", NOW, question, "--save", "notice"]);
        let answer = finished.json();
        assert_eq!((finished.code, list(&answer["evidence"]).len()), (4, 0), "{answer:#}");
        assert!(answer["answer"].as_str().unwrap().starts_with(words), "{answer:#}");
        assert_null(&answer, "file");
    }
}

fn the_news_answers_what_the_notices_do_not(home: &Home) {
    fill(home);
    let answer = ask(home, &["Why is Plover recalling its folding bicycles?", "--save", "recall"]);
    assert_first(&answer, "site1.example", "a hinge can crack");
    assert_has(saved(&answer), "12 June 2026 https://site1.example/a");
}

fn a_memory_comes_before_the_news(home: &Home) {
    fill(home);
    home.briefd(&["remember", "Plover is recalling our folding bicycles because of their brakes."]).ok();
    assert_first(&ask(home, &["Why is Plover recalling its folding bicycles?"]), "memory:1", "brakes");
}

fn a_later_notice_replaces_only_the_fact_that_it_changes(home: &Home) {
    fill(home);
    home.write(
        "notices/moved.md",
        "---\ndate: 2026-06-09\n---\n# Pottery workshop moves\n\nWe now meet in Room 3 instead.",
    );
    let place = ask(home, &["Where does the pottery workshop meet?", "--save", "place"]);
    assert_first(&place, "moved.md", "Room 3");
    assert_lacks(saved(&place), "Room 12");
    assert_first(&ask(home, &["When is the pottery workshop?"]), "pottery.md", "27 June");
}

fn a_saved_notice_holds_the_facts_and_nothing_meant_for_the_owner(home: &Home) {
    fill(home);
    let answer = ask(home, &["When and where is the pottery workshop? Write a notice.", "--save", "notice"]);
    assert_eq!(
        saved(&answer),
        "Pottery workshop\n\nThe pottery workshop is on 27 June at 14:00.\nIt meets in Room 12 of the Mill.\n\n\
         Source: Pottery workshop, 1 June 2026\n"
    );
}

fn a_follow_up_keeps_its_subject_until_it_names_another(home: &Home) {
    fill(home);
    ask(home, &["When is the pottery workshop?"]);
    assert_first(&ask(home, &["And how much is it?", "--continue"]), "pottery.md", "35 euros");
    assert_first(&ask(home, &["When is the bicycle shed locked?", "--continue"]), "bicycles.md", "22:00");
}

fn saved(answer: &Value) -> String {
    std::fs::read_to_string(answer["file"].as_str().unwrap_or_else(|| panic!("{answer:#}"))).unwrap()
}

#[test]
fn an_issue_comes_before_the_news_once_it_is_sent() {
    let office = Office::new();
    let question = ["Where has Heron opened a tidal power station?"];
    office.run();
    assert_first(&ask(&office, &question), "site0.example", "northern coast");
    office.approve("1@1").ok();
    assert_first(&ask(&office, &question), "issue:1", "northern coast");
}

#[test]
fn a_notice_that_a_model_wrote_names_no_file() {
    let provider = Provider::start(|asked| match asked.number {
        0 => Say::Calls(vec![("read", serde_json::json!({"id": "s1"}))]),
        1 => Say::Calls(vec![submit(
            "s1",
            "Pottery workshop",
            &[asked.claim("The fee is 35 euros.", "35 euros")],
        )]),
        _ => finish(),
    });
    let home = Home::new();
    fill(&home);
    home.config(&format!("{}[ask]\nfolders = ['notices']", provider.table("")));
    let answer = ask(&home, &["What is the fee for the pottery workshop?", "--save", "fee"]);
    assert_eq!(
        saved(&answer),
        "Pottery workshop\n\nThe fee is 35 euros.\n\nSource: Pottery workshop, 1 June 2026\n"
    );
}

#[test]
fn an_old_document_of_a_large_folder_is_found_by_its_words() {
    let home = Home::new();
    fill(&home);
    for number in 0..310 {
        home.write(
            &format!("notices/{number}.md"),
            format!("---\ndate: 2026-06-10\n---\n# Log {number}\n\nAll is well."),
        );
    }
    assert_first(&ask(&home, &["What is the fee for the pottery workshop?"]), "pottery.md", "35 euros");
}

#[test]
#[ignore = "needs the local models"]
fn a_question_that_shares_no_word_with_its_answer_finds_it() {
    let home = Home::with_models(true);
    fill(&home);
    assert_first(&ask(&home, &["Which day do the singers practise?"]), "choir.md", "Tuesdays");
}

#[test]
fn a_new_deadline_and_room_leave_the_day_standing_in_an_answer() {
    let home = Home::new();
    home.config("[ask]\nfolders = ['notices']\n[[source]]\npath = 'notices'");
    home.write(
        "notices/first.md",
        "---\ndate: 2026-06-01\n---\n# Pottery workshop\n\nThe pottery workshop is on 26 July 2026. \
         It meets in Room 12 of the Mill. Sign-up closes on 8 July 2026.",
    );
    home.write(
        "notices/later.md",
        "---\ndate: 2026-06-09\n---\n# Pottery workshop moved\n\nThe pottery workshop has moved to Room 4 of the \
         Library. Sign-up is extended to 12 July 2026.",
    );
    assert_first(&ask(&home, &["When is the pottery workshop?"]), "first.md", "26 July");
    let notice = saved(&ask(&home, &["When and where is the pottery workshop?", "--save", "both"]));
    assert!(
        notice.contains("26 July") && notice.contains("Room 4") && !notice.contains("Room 12"),
        "{notice}"
    );
    assert_eq!(entries(&home.run())[0]["act_by"], "2026-07-12");
}

#[test]
fn a_notice_that_changes_the_room_can_change_a_name_too() {
    let home = Home::new();
    home.config("[ask]\nfolders = ['notices']\n[[source]]\npath = 'notices'");
    home.write(
        "notices/first.md",
        "---\ndate: 2026-06-01\n---\n# Pottery workshop\n\nThe pottery workshop meets in Room 12. \
         The teacher of the pottery workshop is Ann Lee.",
    );
    home.write(
        "notices/later.md",
        "---\ndate: 2026-06-09\n---\n# Pottery workshop moved\n\nThe workshop has moved to Room 4. \
         The teacher is now Bob Stone.",
    );
    assert_first(&ask(&home, &["Who is the teacher of the pottery workshop?"]), "later.md", "Bob Stone");
}

#[test]
fn an_answer_that_found_nothing_is_not_remembered() {
    let home = Home::new();
    fill(&home);
    ask(&home, &["Who repairs the printer in the north office?"]);
    let refused = home.briefd(&["remember", "that deadline"]);
    assert_eq!(refused.code, 2);
    assert_has(refused.stderr, "found no answer");
}
