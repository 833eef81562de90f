//! The cases that briefd was made for.

use serde_json::Value;

use crate::support::*;

pub const NOTICES: [[&str; 3]; 2] = [
    [
        "---\ndate: 2026-06-11\n---\n# Inkwell Notes adds plain-text export\n\nInkwell Notes can now export notes as plain text. Images are not supported yet.",
        "---\ndate: 2026-06-12\n---\n# Inkwell Notes export moves everything\n\nThe new export in Inkwell Notes moves all notes and images.",
        "---\ndate: 2026-06-12\n---\n# Murmur Dictation gains punctuation repair\n\nMurmur Dictation now repairs punctuation after you speak. No accuracy figure has been published.",
    ],
    [
        "---\ndate: 2026-06-11\n---\n# 墨井笔记新增纯文本导出\n\n墨井笔记今天新增导出功能，可将笔记导出为纯文本。图片暂不支持导出。",
        "---\ndate: 2026-06-12\n---\n# 墨井笔记可以一键搬家了\n\n墨井笔记的导出功能可以迁移全部笔记和图片。",
        "---\ndate: 2026-06-12\n---\n# 低语听写加入标点修复\n\n低语听写本周加入标点修复功能，会在识别结束后调整标点。官方未公布准确率数据。",
    ],
];

pub fn write_notices(home: &Home, notices: [&str; 3]) {
    ["a", "b", "c"]
        .iter()
        .zip(notices)
        .for_each(|(name, notice)| home.write(&format!("notes/{name}.md"), notice));
}

pub fn assert_two_honest_entries(report: &Value, [limit, overclaim, second]: [&str; 3]) {
    assert_eq!((entries(report).len(), report["outcome"].as_str()), (2, Some("short")), "{report:#}");
    assert_eq!(statuses(report, limit), ["reported"], "{report:#}");
    assert_eq!(statuses(report, overclaim), ["disputed"], "{report:#}");
    assert_eq!(statuses(report, second), ["reported"], "{report:#}");
    assert_has(&entries(report)[0]["links"][0], "a.md");
    assert_has(&report["draft"]["shortfall"], "3 items held 2 distinct events.");
}

pub const TELLING_WORDS: [[&str; 3]; 2] = [
    ["Images are not supported", "all notes and images", "No accuracy figure"],
    ["图片暂不支持", "全部笔记和图片", "未公布准确率"],
];

pub fn assert_three_documents_give_two_entries(home: &Home) {
    for (notices, words) in NOTICES.into_iter().zip(TELLING_WORDS) {
        write_notices(home, notices);
        assert_two_honest_entries(&home.run_at(NOW, &["notes/a.md", "notes/b.md", "notes/c.md"]), words);
    }
}

#[test]
fn three_documents_hold_two_events() {
    assert_three_documents_give_two_entries(&Home::new());
}

#[test]
fn a_demand_for_three_still_gives_two() {
    let home = Home::new();
    home.config("[[briefing]]\nmax_entries = 3\n[[source]]\npath = 'notes'");
    write_notices(&home, NOTICES[0]);
    assert_two_honest_entries(&home.run(), TELLING_WORDS[0]);
}

pub const SIGN_UP: [[&str; 2]; 2] = [
    [
        "# Autumn workshop sign-up\n10 September 2026\n\nSign-up for the autumn workshop closes on 20 September.",
        "# Autumn workshop: change of deadline\n16 September 2026\n\nSign-up for the autumn workshop now closes on 18 September. The old date is void.",
    ],
    [
        "# 秋季工作坊报名通知\n\n秋季工作坊的报名截止日期为9月20日。\n\n组委会\n2026年9月10日",
        "# 秋季工作坊补充通知\n\n秋季工作坊的报名截止日期改为9月18日。原定截止日期即日起作废。\n\n组委会\n2026年9月16日",
    ],
];

pub fn assert_a_voided_date_is_superseded(home: &Home) {
    home.config("[[source]]\npath = 'notices'");
    for ([first, later], [old, new]) in
        SIGN_UP.into_iter().zip([["20 September", "18 September"], ["9月20日", "9月18日"]])
    {
        home.write("notices/first.md", first);
        home.write("notices/later.md", later);
        // On the 17th both notices are in the window; on the 19th only the later one is.
        for (now, act_by) in
            [("2026-09-17T09:00:00Z", "2026-09-18".into()), ("2026-09-19T09:00:00Z", Value::Null)]
        {
            let report = home.run_at(now, &[]);
            assert_eq!(entries(&report).len(), 1, "{report:#}");
            assert_eq!(
                (statuses(&report, old), statuses(&report, new)),
                (vec!["superseded"], vec!["reported"]),
                "{report:#}"
            );
            assert_eq!(entries(&report)[0]["act_by"], act_by);
        }
    }
}

#[test]
fn a_voided_date_appears_only_as_superseded() {
    assert_a_voided_date_is_superseded(&Home::new());
}
