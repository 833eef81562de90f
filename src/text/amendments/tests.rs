use chrono::NaiveDate;

use super::{facts::facts, *};
use crate::model::document::Document;

/// A notice of 1 May 2026, from "title: body".
fn notice(text: &str) -> Notice {
    let (title, body) = text.split_once(": ").unwrap();
    Notice::read(&Document::cut(title, body), NaiveDate::from_ymd_opt(2026, 5, 1))
}

/// The parts of the first notice that the later one strikes, and what stands of the same sentences.
fn parts(first: &str, later: &str) -> Vec<String> {
    let found = amendments(&notice(first), &notice(later), Closeness::Close);
    let found: Vec<&Amendment> = found.iter().collect();
    let sentences = crate::text::sentences::split(first.split_once(": ").unwrap().1);
    let cuts = sentences.into_iter().filter_map(|sentence| cut(sentence, &found));
    cuts.flat_map(|parts| [Some(parts.replaced), parts.standing]).flatten().collect()
}

#[test]
fn days_times_places_and_amounts_are_read_whole() {
    for (sentence, expected) in [
        (
            "It is on Friday 8 May 2026 at 2.30 pm in Room 4B.",
            vec!["Friday 8 May 2026", "2.30 pm", "Room 4B"],
        ),
        ("The fair runs from 3 to 5 May and costs $12.", vec!["3 to 5 May", "$12"]),
        ("The fair has moved from 3 to 5 May.", vec!["3", "5 May"]),
        ("A service is £25 until 30 June.", vec!["£25", "30 June"]),
        ("A service is £9.50 until 30 June.", vec!["£9.50", "30 June"]),
        ("It moves to the Main Auditorium, with 80 seats.", vec!["Main Auditorium", "80"]),
        (
            "讲座于5月8日（周五）下午两点半在图书馆报告厅举行。",
            vec!["5月8日（周五）", "下午两点半", "图书馆报告厅"],
        ),
        ("3号楼于8月3日至7日停水，每户补贴20元。", vec!["8月3日至7日", "20元"]),
    ] {
        let found: Vec<&str> = facts(sentence).into_iter().map(|fact| &sentence[fact.span]).collect();
        assert_eq!(found, expected);
    }
}

#[test]
fn only_the_fact_that_changed_is_struck() {
    let fair = "Book fair: The book fair is on 8 May in the sports hall. Entry costs $5 for adults and $2 for children.";
    let lecture = "消防讲座: 消防讲座定于5月8日下午3点在图书馆举行。费用为20元，限40人。";
    for (first, later, expected) in [
        (
            fair,
            "Book fair: See you on 15 May.",
            ["The book fair is on 8 May.", "The book fair is in the sports hall."],
        ),
        (fair, "Book fair: Children pay $1.", ["$2 for children.", "Entry costs $5 for adults."]),
        (
            lecture,
            "消防讲座: 讲座下午4点开始。",
            ["消防讲座定于下午3点举行。", "消防讲座定于5月8日在图书馆举行。"],
        ),
        (lecture, "消防讲座: 名额由40人增加到60人。", ["限40人。", "费用为20元。"]),
    ] {
        assert_eq!(parts(first, later), expected, "{later}");
    }
}

#[test]
fn another_value_for_another_thing_replaces_nothing() {
    let fair = "Spring book fair: The spring book fair is on 8 May at 10 am. Entry costs $5.";
    for (first, later) in [
        (fair, "Spring book fair: Parking costs $3."),
        (fair, "Spring book fair: Sellers must register by 4 May."),
        (fair, "Spring book fair: We are holding another on 22 May."),
        (fair, "Spring book fair: The fair will reportedly move to 22 May."),
        (fair, "Autumn book fair: The autumn book fair has moved to 9 October."),
        ("Book club: The book club meets on 22 April.", "Book club: The book club meets on 20 May."),
        ("三年级春游: 春游定于5月8日。", "五年级春游: 春游定于5月10日。"),
        ("基础版价格: 年费为1200元。", "专业版价格调整: 年费调整为3600元。"),
        ("一号楼停水: 一号楼5月8日停水。", "二号楼停水: 二号楼停水改为5月9日。"),
    ] {
        assert_eq!(parts(first, later), [""; 0], "{later}");
    }
}

#[test]
fn a_claim_in_other_words_or_another_language_is_outdated_by_its_value() {
    let first = notice("Book fair: The book fair is on 8 May.");
    let found = amendments(&first, &notice("Book fair: It is now on 15 May."), Closeness::Unknown);
    assert!(found[0].outdates("Books go on sale on May 8th.") && found[0].outdates("书展于5月8日举行。"));
    assert!(
        !found[0].outdates("The fair moved from 8 May to 15 May.") && !found[0].outdates("It has 8 stalls.")
    );
}

#[test]
fn no_order_of_words_and_signs_causes_a_panic() {
    let pieces: Vec<&str> =
        "8 May;3-5 May;the 9th.;2 p.m.;9 to 11am; in the ;hall;Room 4B;é;，;在;图书馆;5月8日;至;\
        下午3点;￥２０;$5; from ; to ;moved; and ;(;|;.;。; ;地点：;on Zoom;Monday;前"
            .split(';')
            .collect();
    let mut random = 1_usize;
    let mut text = || {
        let mut piece = |_| {
            random = random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            pieces[(random >> 33) % pieces.len()]
        };
        format!("Book fair: {}", (0..9).map(&mut piece).collect::<String>())
    };
    let struck: usize = (0..3000).map(|_| parts(&text(), &text()).len()).sum();
    assert!(struck > 0);
}

#[test]
fn a_notice_for_another_building_or_team_replaces_nothing() {
    for (first, later) in [
        (
            "Fire drill at Elm Court: The drill is on 19 May.",
            "Fire drill at Elm Mews: The drill is on 26 May.",
        ),
        (
            "U11 cup final: The final is on 17 May.",
            "U14 cup final rescheduled: The final has moved to 24 May.",
        ),
    ] {
        assert_eq!(parts(first, later), [""; 0], "{later}");
    }
}

#[test]
fn a_move_to_another_of_a_series_is_a_change() {
    for (first, later) in [
        ("Spring fair: The fair is on 19 May.", "Fair postponed to summer: The fair is now on 11 July."),
        (
            "Workshop in Building A: The workshop is on 19 May in Room 12.",
            "Workshop moves to Building C: The workshop has moved to Room 40.",
        ),
    ] {
        assert_ne!(parts(first, later), [""; 0], "{later}");
    }
}

#[test]
fn a_change_to_something_else_or_a_progress_report_replaces_nothing() {
    for (first, later) in [
        (
            "Spring concert: The concert is on 15 May in the hall.",
            "Spring concert rehearsal: The rehearsal has been moved from 12 May to 13 May.",
        ),
        (
            "Door checks: We will check the doors in Block A on 6 May.",
            "Door checks: We will check the doors in Block C on 13 May.",
        ),
        ("23路绕行: 23路公交5月11日起绕行。", "32路绕行: 32路公交5月18日起绕行。"),
        ("图书募捐: 协会计划募集图书3000册。", "图书募捐进展: 目前已收到850册。"),
    ] {
        assert_eq!(parts(first, later), [""; 0], "{later}");
    }
}

#[test]
fn a_day_is_replaced_in_an_outage_notice_and_after_no_later_than() {
    let outage = "Mail upgrade: Mail will be unavailable on 7 June.";
    assert_eq!(parts(outage, "Mail upgrade: Mail will be unavailable on 14 June.").len(), 1);
    let grants = "Travel grants: Applications close on 11 May.";
    assert_eq!(parts(grants, "Travel grants: Applications must arrive no later than 22 May.").len(), 1);
}
