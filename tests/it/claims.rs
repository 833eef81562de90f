//! The checker on a source's sentence with one thing added, and on one with its figure restated.

use serde_json::{Value, json};

use crate::support::*;

const ENGLISH: &str = "Heron will close its tidal power station off the northern coast on 30 June and move \
    the 140 workers to its plant in Bergen. The station ran for 18 months and cost $1.2 billion.";
const CHINESE: &str = "青鹭能源将于6月30日关闭北部海岸的潮汐电站，并把140名员工调往白杨工厂。该电站运行了18个月，耗资12亿美元。";

fn verdicts(home: &Home, cases: &[(&str, String)]) -> Vec<Value> {
    let row = |(document, claim): &(&str, String)| {
        json!({"id": claim, "document": document, "claim": claim}).to_string()
    };
    home.write("claims.jsonl", cases.iter().map(row).collect::<Vec<_>>().join("\n"));
    let printed = home.briefd(&["inspect", "claims", "claims.jsonl"]).ok().stdout;
    let verdicts: Vec<Value> = printed.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(verdicts.len(), cases.len());
    verdicts
}

fn an_invented_cause_party_or_consequence_is_refused(home: &Home) {
    let english = |addition: &str| (ENGLISH, format!("{}{addition}.", ENGLISH.split_once(". ").unwrap().0));
    let chinese = |addition: &str| (CHINESE, format!("{}{addition}。", CHINESE.split_once('。').unwrap().0));
    let cases = [
        english(" because of a safety scandal"),
        english(", under pressure from angry investors"),
        english(", leaving thousands of homes without electricity"),
        chinese("，原因是安全事故频发"),
        chinese("，导致沿海村镇大面积停电"),
    ];
    for verdict in verdicts(home, &cases) {
        assert_eq!(verdict["supported"], false, "{verdict}");
    }
}

fn a_figure_in_another_unit_or_scale_is_the_same_figure(home: &Home) {
    let cases = [
        (ENGLISH, "The station ran for 1.5 years and cost $1.2 billion.", true),
        (ENGLISH, "The station ran for 18 months and cost $1,200 million.", true),
        (CHINESE, "该电站运行了1.5年，耗资12亿美元。", true),
        (ENGLISH, "The station ran for 18 years and cost $1.2 billion.", false),
        (CHINESE, "该电站运行了18个月，耗资12万美元。", false),
    ];
    let asked = cases.map(|(document, claim, _)| (document, claim.to_owned()));
    for (verdict, (.., is_supported)) in verdicts(home, &asked).iter().zip(cases) {
        assert_eq!(verdict["supported"], is_supported, "{verdict}");
    }
}

both_ways!(
    an_invented_cause_party_or_consequence_is_refused,
    a_figure_in_another_unit_or_scale_is_the_same_figure
);
