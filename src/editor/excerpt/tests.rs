//! What a reader sees of invented stories, told by the builtin editor.

use crate::{
    clients::local_models::Models,
    config::Briefing,
    editor::{
        Assignment, Candidate, FollowUp, Guidance, Task, builtin,
        changes::reversal,
        fixture::{report, story, window},
    },
    model::{document::Document, draft::Entry},
    text::language::Language::{self, En, Zh},
    verify::Verifier,
};

fn entry_for(candidate: &Candidate, language: Language) -> Option<Entry> {
    let briefing = Briefing::default();
    let models = Models::default();
    let window = window();
    let assignment = Assignment {
        task: Task::Briefing(&Guidance::new(&briefing)),
        language,
        max_entries: 1,
        window,
        verifier: Verifier { models: &models, zone: window.zone },
    };
    builtin::write(candidate, &assignment).unwrap()
}

fn reports(titles_and_bodies: &[(&str, &str)]) -> Vec<Document> {
    (1..).zip(titles_and_bodies).map(|(number, (title, body))| report(number, title, body)).collect()
}

/// The headline, and then the sentences, of a story for readers of its first report's language.
fn told(titles_and_bodies: &[(&str, &str)]) -> Vec<String> {
    let reports = reports(titles_and_bodies);
    let language = reports[0].language();
    let entry = entry_for(&story(reports), language).unwrap();
    [entry.title].into_iter().chain(entry.claims.into_iter().map(|claim| claim.text)).collect()
}

const TITLE: &str = "Alder Foods recalls its oat biscuits";
const NEWS: &str = "Alder Foods recalled its oat biscuits on Tuesday after finding nuts in several packets.";
const CHINESE_TITLE: &str = "青石科技完成2亿元融资";
const CHINESE_NEWS: &str = "机器人公司青石科技宣布完成2亿元融资，由白杨资本领投。";

#[test]
fn the_first_sentence_says_who_did_what() {
    for before in [
        "For years, oat biscuits have been a staple of the lunch box.",
        "Last May, Alder Foods launched a range of oat biscuits.",
        "If you like oat biscuits, Alder Foods has bad news.",
        "\"We are sorry about the oat biscuits and the recall,\" Alder Foods said.",
    ] {
        assert_eq!(told(&[(TITLE, &format!("{before} {NEWS}"))]), [TITLE, NEWS]);
    }
    let teaser = "机器人赛道彻底火了，青石科技又拿到融资！";
    assert_eq!(told(&[(CHINESE_TITLE, &format!("{teaser}{CHINESE_NEWS}"))]), [CHINESE_TITLE, CHINESE_NEWS]);
}

#[test]
fn a_report_that_names_its_subject_leads_before_one_that_does_not() {
    let teaser = (TITLE, "The company said that the recalled oat biscuits may hold nuts.");
    assert_eq!(told(&[teaser, (TITLE, NEWS)]), [TITLE, NEWS]);
}

#[test]
fn what_a_page_says_of_itself_is_left_out() {
    for body in [
        format!("Home Food Recalls Ann Lee {TITLE} {NEWS}"),
        format!(
            "Alder Foods oat biscuits on a shelf before the recall. | Photo: Ann Lee / The Ledger {NEWS}"
        ),
        format!("{NEWS} Register now for Food Summit and save up to $300."),
        format!("{NEWS} Alder Foods did not respond to a request for comment."),
        format!("{NEWS}\nTags: food, recalls, oats."),
    ] {
        assert_eq!(told(&[(TITLE, &body)]), [TITLE, NEWS]);
    }
    let body = format!("作者 | 林一 编辑 | 周二 {CHINESE_NEWS}市场有风险，投资需谨慎。");
    assert_eq!(told(&[(CHINESE_TITLE, &body)]), [CHINESE_TITLE, CHINESE_NEWS]);
}

#[test]
fn no_sentence_repeats_the_headline_or_another_sentence() {
    let body = format!(
        "Alder Foods has recalled its oat biscuits. {NEWS} Nuts were found in packets of the oat biscuits."
    );
    assert_eq!(told(&[(TITLE, &body)]), [TITLE, NEWS]);
}

#[test]
fn a_pronoun_comes_only_after_its_noun() {
    let adjacent = "It will refund 40,000 customers without a receipt.";
    assert_eq!(told(&[(TITLE, &format!("{NEWS} {adjacent}"))]), [TITLE, NEWS, adjacent]);
    let apart = format!(
        "{NEWS} I spoke to a shopper named Ann Lee. She had bought 12 packets of the recalled biscuits."
    );
    assert_eq!(told(&[(TITLE, &apart)]), [TITLE, NEWS]);
}

#[test]
fn the_middle_of_a_quotation_does_not_pass_for_the_reports_words() {
    let body = format!(
        "{NEWS} Lee said: “We erred. Shops sold 90,000 packets before the recall. That is too many.”"
    );
    assert_eq!(told(&[(TITLE, &body)]), [TITLE, NEWS]);
}

#[test]
fn no_day_is_named_from_the_writers_present() {
    let body = "Alder Foods today announced a recall of oat biscuits that may hold nuts. Shops will clear 900 shelves tomorrow.";
    assert_eq!(
        told(&[(TITLE, body)]),
        [TITLE, "Alder Foods announced a recall of oat biscuits that may hold nuts."]
    );
}

#[test]
fn the_quote_behind_a_tidied_sentence_is_the_stored_one() {
    let sentence = "Today, Alder Foods announced a recall of oat biscuits that may hold nuts.";
    let entry = entry_for(&story(reports(&[(TITLE, sentence)])), En).unwrap();
    assert_eq!(entry.claims[0].evidence[0].quote, sentence);
}

#[test]
fn a_figure_that_another_report_shares_is_told_with_its_limit() {
    let shared = "Shops had sold 90,000 packets before the warning.";
    let limit = "Refunds are available only to customers in Norway.";
    let body = format!("{NEWS} Maybe that was bound to happen. {shared} Oats seem harmless. {limit}");
    let other = ("Alder Foods pulls 90,000 packets", "");
    assert_eq!(told(&[(TITLE, &body), other]), [TITLE, NEWS, shared, limit]);
}

#[test]
fn a_summary_that_ends_in_an_ellipsis_is_used_only_if_it_is_whole() {
    let poor = (CHINESE_TITLE, "又一家机器人公司火了，大家都在抢着投。");
    let summary = CHINESE_NEWS.replace('。', " ...");
    assert_eq!(told(&[poor, (CHINESE_TITLE, &summary)])[1], CHINESE_NEWS);
    let snippet = format!("{}{summary}", "这是一段很长的铺垫！".repeat(15));
    assert_ne!(told(&[poor, (CHINESE_TITLE, &snippet)])[1], CHINESE_NEWS);
    assert!(entry_for(&story(reports(&[(CHINESE_TITLE, &summary)])), Zh).is_none());
}

#[test]
fn a_plain_headline_replaces_one_that_shouts_or_teases() {
    assert_eq!(told(&[("Your biscuits may be trying to kill you", NEWS), (TITLE, "")])[0], TITLE);
    assert_eq!(
        told(&[("青石科技宣布完成2亿元融资，对手彻底慌了", CHINESE_NEWS)])[0],
        "青石科技宣布完成2亿元融资"
    );
    let body = "6月12日，青石科技宣布完成2亿元融资，投资方包括白杨资本、红柳创投和多家产业基金。";
    assert_eq!(told(&[("杀疯了，这家公司一夜封神", body)])[0], "青石科技宣布完成2亿元融资");
}

#[test]
fn a_report_in_the_readers_language_is_used_however_plain() {
    let both = story(reports(&[
        (CHINESE_TITLE, CHINESE_NEWS),
        ("Qingshi raises funds", "The company makes robots for ports."),
    ]));
    assert_eq!(entry_for(&both, En).unwrap().title, "Qingshi raises funds");
    assert_eq!(entry_for(&both, Zh).unwrap().title, CHINESE_TITLE);

    let follow_up = FollowUp { documents: vec![both.core[1]], reports: 1 };
    let in_a_follow_up = Candidate { core: vec![both.core[0]], follow_ups: vec![follow_up], ..both };
    assert_eq!(entry_for(&in_a_follow_up, En).unwrap().title, "Qingshi raises funds");
}

#[test]
fn a_denial_of_something_else_far_down_a_report_leaves_its_title() {
    let filler = "这是一段背景。".repeat(10);
    let body = format!("{CHINESE_NEWS}{filler}对青石科技而言，融资并非终点。");
    assert_eq!(told(&[("机器人公司青石科技获2亿元融资", &body)])[0], "机器人公司青石科技获2亿元融资");
}

#[test]
fn a_headline_loses_a_teasing_tail_and_keeps_a_limit() {
    assert_eq!(told(&[(&format!("{TITLE}, but there’s a catch"), NEWS)])[0], TITLE);
    for limit in ["but only in Norway", "but a court blocks the move"] {
        let limited = format!("{TITLE}, {limit}");
        assert_eq!(told(&[(&limited, NEWS)])[0], limited);
    }
}

#[test]
fn a_title_that_only_introduces_gives_way_to_who_did_what() {
    let body =
        "Alder Foods launches Oatly Bar, a nut-free biscuit for schools that is baked on a line of its own.";
    assert_eq!(told(&[("Introducing Oatly Bar", body)])[0], "Alder Foods launches Oatly Bar");
}

#[test]
fn an_opening_that_says_little_beyond_its_title_is_followed_by_a_plain_sentence() {
    let next = "Several packets from the Leeds bakery held traces of hazelnut.";
    let body = format!("Alder Foods is recalling oat biscuits from shops across northern England. {next}");
    assert_eq!(told(&[(TITLE, &body)]).last().unwrap(), next);
}

#[test]
fn other_news_of_the_same_firm_is_no_development() {
    let sentences_with = |title, later| {
        let mut all = reports(&[
            ("Alder recalls oat biscuits", "Alder recalled oat biscuits on Tuesday after finding nuts."),
            ("Alder pulls snack over nut scare", ""),
            ("Alder warns allergic shoppers", ""),
            ("Alder apologises for mislabelled packs", ""),
            (title, later),
        ]);
        all[4].published = Some("2026-06-14".parse().unwrap());
        let all = story(all);
        let follow_up = FollowUp { documents: vec![all.core[4]], reports: 3 };
        let story = Candidate { core: all.core[..4].to_vec(), follow_ups: vec![follow_up], ..all };
        entry_for(&story, En).unwrap().claims.len()
    };
    let funding = "Alder raised $300 million from investors on Friday to build a chocolate factory in Spain.";
    assert_eq!(sentences_with("Alder raises $300 million", funding), 1);
    let fine =
        "The food regulator fined Alder $3 million on Friday over mislabelled packs in the biscuit recall.";
    assert_eq!(sentences_with("Regulator fines Alder $3 million", fine), 2);
}

#[test]
fn a_sentence_further_down_is_taken_if_it_tells_what_the_headline_promises() {
    let title = "Alder Foods recalls oat biscuits as Leeds council opens inquiry";
    let promised = "Leeds council has opened an inquiry into the bakery.";
    let body = format!("{NEWS} Maybe that was bound to happen. Oats seem harmless. {promised}");
    assert_eq!(told(&[(title, &body)]), [title, NEWS, promised]);
}

#[test]
fn the_headline_is_not_said_again_after_the_opening() {
    let title = "Alder Foods removes palm oil from its Leeds biscuits and crackers";
    let opening = "Alder Foods said on Tuesday that a new recipe with butter goes on sale in July.";
    let again = "Alder Foods is removing palm oil from its Leeds biscuits and crackers.";
    assert_eq!(told(&[(title, &format!("{opening} {again}"))]), [title, opening]);
}

#[test]
fn a_year_ahead_is_no_background() {
    let next = "A new bakery will open in May 2029 and cost $31 million.";
    assert_eq!(told(&[(TITLE, &format!("{NEWS} {next}"))]), [TITLE, NEWS, next]);
}

#[test]
fn a_decision_that_was_taken_back_is_not_told_as_standing() {
    let told_with = |later_text| {
        let mut all = reports(&[
            (
                "Alder Foods will close its Leeds bakery",
                "Alder Foods said on Tuesday that it will close its Leeds bakery in July.",
            ),
            ("Alder Foods will not close its Leeds bakery after all", later_text),
        ]);
        all[1].published = Some("2026-06-14".parse().unwrap());
        let entry = entry_for(&story(all), En).unwrap();
        (entry.title, entry.claims.into_iter().map(|claim| claim.text).collect::<Vec<_>>())
    };
    let kept = "Alder Foods announced that its Leeds bakery stays open, two days after protests began.";
    let (title, sentences) = told_with(kept);
    assert!(title.ends_with("after all") && sentences[0] == kept, "{title}: {sentences:?}");
    let (title, sentences) = told_with("");
    assert!(title.ends_with("after all"), "{title}");
    assert!(sentences.iter().any(|sentence| sentence.contains("after all")), "{sentences:?}");
}

#[test]
fn a_denial_a_guess_or_the_same_news_again_reverses_nothing() {
    let closes = "Alder Foods will close its Leeds bakery";
    for (first, later, is_reversed) in [
        (closes, "Alder Foods scraps plans to close its Leeds bakery", true),
        (closes, "Alder Foods denies U-turn on its Leeds bakery", false),
        (closes, "Alder Foods may keep its Leeds bakery after all", false),
        (closes, "Union calls for U-turn on Alder Foods Leeds bakery", false),
        ("Alder Foods cancels its Leeds bakery", "Alder Foods scraps plans for its Leeds bakery", false),
        ("青石宣布涨价计划", "青石取消涨价计划", true),
        ("青石宣布涨价计划", "青石否认取消涨价计划", false),
    ] {
        let mut all = reports(&[(first, ""), (later, "")]);
        all[1].published = Some("2026-06-14".parse().unwrap());
        assert_eq!(reversal(&all[0], &all, chrono_tz::UTC).is_some(), is_reversed, "{later}");
    }
}

#[test]
fn what_was_said_last_year_is_background_though_it_looks_ahead() {
    let earlier = "The firm said last year that it will open a bakery in Leeds.";
    assert_eq!(told(&[(TITLE, &format!("{NEWS} {earlier}"))]), [TITLE, NEWS]);
}
