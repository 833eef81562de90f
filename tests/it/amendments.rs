//! A later notice replaces the fact that it changes, and no other. Each case also runs with the local models.

use serde_json::Value;

use crate::support::*;

const WORKSHOP: &str = "# Spring security workshop: sign-up is open\n\n\
    The spring security workshop takes place on 24 July 2026 in Room 4B. \
    Sign up by 30 June 2026 by writing to the front desk. There are 30 seats. Lunch is provided.";
const MORE_TIME: &str = "# More time to register\n\n\
    Because of the holidays, we have pushed the registration deadline for the security workshop back to \
    10 July 2026. The workshop itself stays on the same day, but moves to the Main Auditorium.";
const LECTURE: &str =
    "# 关于举办消防安全讲座的通知\n\n消防安全讲座定于7月14日在三楼会议室举行。请于7月8日前报名。";
const OTHER_ROOM: &str = "# 讲座换个地方\n\n因听众较多，消防安全讲座将在一楼报告厅举行。";

/// Puts a notice of this day of June in a folder that is a primary source.
fn publish(home: &Home, day: &str, notice: &str) {
    home.config(
        "[[briefing]]\nrecipients = ['a@list.example']\n[[source]]\npath = 'notices'\nprimary = true",
    );
    home.write(&format!("notices/{day}.md"), format!("---\ndate: 2026-06-{day}\n---\n{notice}"));
}

fn brief_on(home: &Home, first: &str, later: &str) -> Value {
    publish(home, "09", first);
    publish(home, "13", later);
    home.run()
}

#[track_caller]
fn assert_told(report: &Value, standing: &[&str], replaced: &[&str]) {
    assert_eq!(entries(report).len(), 1, "{report:#}");
    for (facts, status) in [(standing, "confirmed"), (replaced, "superseded")] {
        for fact in facts {
            assert_eq!(statuses(report, fact), [status], "{fact} in {report:#}");
        }
    }
}

fn an_extended_deadline_leaves_the_day_of_the_event_standing(home: &Home) {
    let later = "# Spring security workshop: deadline extended\n\n\
        The sign-up deadline for the spring security workshop has been extended to 10 July 2026.";
    let report = brief_on(home, WORKSHOP, later);
    assert_told(&report, &["10 July", "24 July", "Room 4B"], &["30 June"]);
    assert_eq!(entries(&report)[0]["act_by"], "2026-07-10");
}

fn a_notice_in_its_own_words_moves_the_deadline_and_the_room(home: &Home) {
    let report = brief_on(home, WORKSHOP, MORE_TIME);
    assert_told(&report, &["10 July", "Main Auditorium", "24 July"], &["30 June", "Room 4B"]);
    assert_eq!(entries(&report)[0]["act_by"], "2026-07-10");
}

fn a_chinese_notice_with_no_word_of_change_replaces_only_the_room(home: &Home) {
    assert_told(&brief_on(home, LECTURE, OTHER_ROOM), &["一楼报告厅", "7月14日"], &["三楼会议室"]);
}

fn a_change_to_a_notice_from_before_the_window_is_an_update(home: &Home) {
    publish(home, "01", WORKSHOP);
    publish(home, "13", MORE_TIME);
    let report = home.run();
    assert_told(&report, &["10 July", "Main Auditorium"], &["30 June", "Room 4B"]);
    assert_eq!(entries(&report)[0]["is_update"], true);
}

fn a_change_to_what_was_told_last_week_is_an_update_and_is_told_once(home: &Home) {
    publish(home, "05", LECTURE);
    home.run_at("2026-06-08T09:00:00Z", &[]);
    home.briefd(&["approve", "1@1", "--yes"]).ok();
    // It differs from the first in so few characters that it could pass for a copy.
    publish(home, "13", &LECTURE.replace("三楼", "五楼"));
    let report = home.run();
    assert_told(&report, &["五楼会议室"], &["三楼会议室"]);
    assert_eq!(entries(&report)[0]["is_update"], true);
    home.briefd(&["approve", "2@1", "--yes"]).ok();
    assert_eq!(home.run_at("2026-06-16T09:00:00Z", &[])["outcome"], "empty");
}

fn of_two_changes_to_one_fact_the_latest_stands(home: &Home) {
    publish(home, "11", "# Security workshop\n\nSign-up for the security workshop now closes on 3 July.");
    let report = brief_on(home, WORKSHOP, MORE_TIME);
    assert_told(&report, &["10 July", "24 July"], &["30 June"]);
    assert!(!statuses(&report, "3 July").contains(&"confirmed"), "{report:#}");
    assert_eq!(entries(&report)[0]["act_by"], "2026-07-10");
}

fn notices_on_different_matters_do_not_strike_each_other(home: &Home) {
    for [first, later] in [
        [
            WORKSHOP,
            "# Autumn security workshop moved\n\nThe autumn security workshop has moved to 9 October.",
        ],
        [WORKSHOP, "# Spring security workshop\n\nSlides from the workshop will be posted on 30 July."],
        [LECTURE, "# 消防安全讲座加开一场\n\n消防安全讲座于7月21日在一楼报告厅加开一场。"],
    ] {
        let report = brief_on(home, first, later);
        let all = statuses(&report, "");
        assert!(!all.is_empty() && all.iter().all(|status| *status == "confirmed"), "{report:#}");
    }
}

fn another_outlets_figure_disputes_and_does_not_replace(home: &Home) {
    let title = "Heron opens a tidal power station";
    let jobs = |count: u32| format!("Heron employs {count} workers at its new tidal power station.");
    home.feeds(
        "",
        &[post("one.example/a", "11", title, &jobs(300)), post("two.example/a", "12", title, &jobs(500))],
    );
    let report = home.run();
    assert_eq!(statuses(&report, "workers"), ["disputed"], "{report:#}");
}

both_ways!(
    an_extended_deadline_leaves_the_day_of_the_event_standing,
    a_notice_in_its_own_words_moves_the_deadline_and_the_room,
    a_chinese_notice_with_no_word_of_change_replaces_only_the_room,
    a_change_to_a_notice_from_before_the_window_is_an_update,
    a_change_to_what_was_told_last_week_is_an_update_and_is_told_once,
    of_two_changes_to_one_fact_the_latest_stands,
    notices_on_different_matters_do_not_strike_each_other,
    another_outlets_figure_disputes_and_does_not_replace
);
