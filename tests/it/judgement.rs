//! Merging, ranking and the status of claims. Each case also runs with the local models.

use crate::support::*;

fn brief(home: &Home, tables: &str, items: &[Post]) -> serde_json::Value {
    home.feeds(tables, items);
    home.run()
}

fn one_event_in_two_languages_is_one_entry(home: &Home) {
    let report = brief(
        home,
        "",
        &[
            post("one.example/a", "12", "Acme buys Bolt", "Acme has bought Bolt, a maker of chargers."),
            post("two.example/a", "12", "Bolt has a new owner", "The charger firm Bolt now belongs to Acme."),
            post("three.example/a", "12", "Acme 收购 Bolt", "Acme 宣布收购充电器厂商 Bolt。"),
        ],
    );
    assert_eq!(entries(&report).len(), 1, "{report:#}");
    assert_eq!(list(&entries(&report)[0]["links"]).len(), 3);
}

fn two_products_on_one_day_are_two_entries(home: &Home) {
    let report = brief(
        home,
        "",
        &[
            post(
                "one.example/a",
                "12",
                "Acme ships Falcon 2.5",
                "Acme has shipped Falcon 2.5, its new model.",
            ),
            post(
                "two.example/a",
                "12",
                "Acme ships Falcon Voice",
                "Acme has shipped Falcon Voice, its new model.",
            ),
        ],
    );
    assert_eq!(entries(&report).len(), 2, "{report:#}");
}

fn a_fresh_retelling_of_an_old_event_is_old(home: &Home) {
    let report = brief(
        home,
        "",
        &[
            story(0, "one.example/a", "01"),
            post(
                "two.example/a",
                "12",
                "Tidal power station opened by Heron",
                "Off the northern coast, Heron opened its tidal power station.",
            ),
        ],
    );
    assert_eq!(report["outcome"], "empty");
    assert_eq!(home.why("two.example/a")["verdict"], "retold");
}

fn a_roundup_joins_nothing_and_leads_nothing(home: &Home) {
    let mut items: Vec<Post> =
        (0..2).map(|number| story(number, &format!("one.example/{number}"), "12")).collect();
    let both = format!("{} {}", items[0].text, items[1].text);
    items.push(post(
        "two.example/all",
        "12",
        "Weekly roundup: Heron's tidal station, Plover's recall",
        &both,
    ));
    let report = brief(home, "", &items);
    assert_eq!(entries(&report).len(), 2, "{report:#}");
    entries(&report).iter().for_each(|entry| assert_has(&entry["links"][0], "one.example"));
}

fn copies_of_a_wire_text_are_one_source(home: &Home) {
    let text = "Heron has opened a tidal power station off the northern coast after six years of building work in rough seas.";
    let copies: Vec<Post> = (0..5)
        .map(|site| post(&format!("site{site}.example/a"), "12", "Heron opens a tidal station", text))
        .collect();
    let report = brief(home, "", &copies);
    assert_eq!(statuses(&report, "Heron"), ["reported"]);
    assert_has(&entries(&report)[0]["why"], "1 publisher");
}

fn two_independent_publishers_confirm(home: &Home) {
    let report = brief(
        home,
        "",
        &[
            post(
                "one.example/a",
                "12",
                "Heron opens a tidal station",
                "Heron has opened a tidal power station off the northern coast.",
            ),
            post(
                "two.example/a",
                "12",
                "Tidal station opened by Heron",
                "Off the northern coast, a power station that is tidal has been opened by Heron.",
            ),
        ],
    );
    assert_eq!(statuses(&report, "Heron"), ["confirmed"], "{report:#}");
}

fn a_later_figure_supersedes_the_first(home: &Home) {
    let report = brief(
        home,
        "",
        &[
            post(
                "one.example/leak",
                "09",
                "Marlin source code leaks",
                "The source code of Marlin leaked through its own package on Tuesday.",
            ),
            post(
                "one.example/takedown",
                "10",
                "Marlin takedown hits copies of leaked source code",
                "A takedown by Marlin removed 6,000 copies of its leaked source code.",
            ),
            post(
                "two.example/cut",
                "11",
                "Marlin cuts back its takedown of leaked source code",
                "Marlin has cut its takedown of the leaked source code to 70 copies.",
            ),
        ],
    );
    assert_eq!(entries(&report).len(), 1, "{report:#}");
    assert_eq!(statuses(&report, "70 copies"), ["reported"], "{report:#}");
    assert_eq!(statuses(&report, "6,000"), ["superseded"], "{report:#}");
}

fn a_rumour_does_not_age_the_launch(home: &Home) {
    let report = brief(
        home,
        "",
        &[
            post(
                "one.example/a",
                "06",
                "Northlake reportedly readies Tern 2 model",
                "Northlake will reportedly release its Tern 2 model with 110B parameters.",
            ),
            post(
                "two.example/a",
                "12",
                "Northlake releases Tern 2 model",
                "Northlake released its Tern 2 model with 30B parameters.",
            ),
        ],
    );
    assert_has(&entries(&report)[0]["published"], "2026-06-12");
    assert_eq!(statuses(&report, "30B"), ["reported"]);
    assert_eq!(statuses(&report, "110B"), ["superseded"], "{report:#}");
}

fn a_maker_confirms_only_its_own_acts(home: &Home) {
    let text = "Northlake released the Tern 2 model today. Tern 2 is the best model in the world. Osprey is closing its model business.";
    let report =
        brief(home, "", &[post("maker.example/a", "12", "Northlake releases the Tern 2 model", text)]);
    assert_eq!(
        ["released", "the best", "Osprey"].map(|words| statuses(&report, words)),
        [["confirmed"], ["reported"], ["reported"]]
    );
}

fn a_title_that_its_body_withdraws_is_not_told(home: &Home) {
    let text = "An outage stopped the Dunlin ferry bookings for a day. Update: Sprocket was not to blame for the outage.";
    let report =
        brief(home, "", &[post("one.example/a", "12", "Sprocket caused the Dunlin ferry outage", text)]);
    assert_lacks(&entries(&report)[0]["title"], "Sprocket caused");
}

fn interests_avoid_and_we_use_steer(home: &Home) {
    let mut items: Vec<Post> =
        [0, 1, 3].map(|number| story(number, &format!("one.example/{number}"), "12")).into();
    items.push(post(
        "one.example/hole",
        "12",
        "Security hole found in Sprocket",
        "A vulnerability in Sprocket lets strangers read files.",
    ));
    let titles = |tables| {
        entries(&brief(home, tables, &items))
            .iter()
            .map(|entry| entry["title"].to_string())
            .collect::<Vec<_>>()
    };
    assert_eq!(
        titles("[[briefing]]\ninterests = ['tidal power']"),
        ["\"Heron opens a tidal power station\""]
    );
    assert_eq!(titles("[[briefing]]\ninterests = ['medieval poetry']"), [""; 0]);
    assert_lacks(titles("[[briefing]]\navoid = ['bicycle recalls']").join(""), "Plover");
    assert_has(&titles("[[briefing]]\ninterests = ['tidal power']\nwe_use = ['Sprocket']")[0], "Sprocket");
}

fn a_headline_alone_makes_no_entry(home: &Home) {
    let report = brief(home, "", &[post("one.example/a", "12", "Heron opens a tidal power station", "")]);
    assert_eq!(report["outcome"], "empty");
    assert_has(&report["draft"]["review"]["unreadable"][0]["title"], "Heron");
    assert_has(&report["draft"]["shortfall"], "no text that could be read");
}

fn a_cancellation_leads_and_voids_the_dates(home: &Home) {
    for [first_title, first, later_title, later, cancelled] in [
        [
            "Harbour Day is on 20 July",
            "Harbour Day takes place in Kiel on 20 July. Register by 5 July.",
            "Harbour Day is cancelled",
            "We have cancelled Harbour Day in Kiel.",
            "cancelled",
        ],
        [
            "年会通知",
            "公司年会定于7月20日在上海举行。请于7月5日前报名。",
            "年会取消通知",
            "原定于7月20日在上海举行的公司年会取消。",
            "取消",
        ],
    ] {
        let site = format!("maker{}.example", first.len());
        let report = brief(
            home,
            "",
            &[
                post(&format!("{site}/a"), "09", first_title, first),
                post(&format!("{site}/b"), "14", later_title, later),
            ],
        );
        let [entry] = entries(&report) else { panic!("{report:#}") };
        assert_has(&entry["title"], cancelled);
        assert_null(entry, "act_by");
        let [cancellation, voided @ ..] = list(&entry["claims"]) else { panic!("{entry:#}") };
        assert_has(&cancellation["text"], cancelled);
        assert!(!voided.is_empty(), "{entry:#}");
        for claim in voided {
            assert_eq!(claim["status"], "superseded", "{entry:#}");
        }
    }
}

fn a_retelling_that_contradicts_the_maker_is_disputed_and_never_the_headline(home: &Home) {
    let report = brief(
        home,
        "",
        &[
            post(
                "maker.example/a",
                "11",
                "Introducing Tern 3",
                "Today we are releasing Tern 3, a language model. The licence does not permit commercial use.",
            ),
            post(
                "one.example/a",
                "12",
                "Northlake releases Tern 3, free for commercial use",
                "Northlake released Tern 3, a language model. The model is free for commercial use.",
            ),
        ],
    );
    assert_eq!(entries(&report)[0]["title"], "Introducing Tern 3");
    assert_eq!(
        [statuses(&report, "does not permit"), statuses(&report, "is free")],
        [["confirmed"], ["disputed"]]
    );
}

fn a_deadline_that_is_moved_in_other_words_is_superseded(home: &Home) {
    let report = brief(
        home,
        "",
        &[
            post(
                "maker.example/a",
                "09",
                "关于科研项目申报的通知",
                "科研项目申报工作现已启动。材料须于6月18日前提交至科研处。",
            ),
            post(
                "maker.example/b",
                "13",
                "关于延长科研项目申报时间的通知",
                "科研项目申报截止时间延长至6月28日。",
            ),
        ],
    );
    assert_eq!(statuses(&report, "6月18日"), ["superseded"], "{report:#}");
    assert_eq!(entries(&report)[0]["act_by"], "2026-06-28");
}

both_ways!(
    one_event_in_two_languages_is_one_entry,
    two_products_on_one_day_are_two_entries,
    a_fresh_retelling_of_an_old_event_is_old,
    a_roundup_joins_nothing_and_leads_nothing,
    copies_of_a_wire_text_are_one_source,
    two_independent_publishers_confirm,
    a_later_figure_supersedes_the_first,
    a_rumour_does_not_age_the_launch,
    a_maker_confirms_only_its_own_acts,
    a_title_that_its_body_withdraws_is_not_told,
    interests_avoid_and_we_use_steer,
    a_headline_alone_makes_no_entry,
    a_cancellation_leads_and_voids_the_dates,
    a_deadline_that_is_moved_in_other_words_is_superseded,
    a_retelling_that_contradicts_the_maker_is_disputed_and_never_the_headline
);
