//! A small invented week, written out as feeds so that it takes the same path as real ones.

use std::path::Path;

use anyhow::Result;
use chrono::{DateTime, Duration, Utc};
use serde_json::{Value, json};

use crate::{
    config::{Briefing, Interest, Source},
    text::pattern,
};

pub fn briefing(base: &Briefing) -> Briefing {
    Briefing {
        name: "sample".into(),
        title: Some(base.language.words("run.ai_weekly").into()),
        language: base.language,
        interests: ["open-weight model releases", "AI 编程工具", "AI coding assistant security"]
            .map(Interest::from)
            .to_vec(),
        avoid: vec!["stock prices".into()],
        ..Briefing::default()
    }
}

pub fn write_sources(folder: &Path, now: DateTime<Utc>) -> Result<Vec<Source>> {
    let week = pattern!(r"\{(at|day|日) ([+-][0-9]+)h\}").replace_all(
        include_str!("sample_week.json"),
        |found: &regex::Captures| {
            let at = now + Duration::hours(found[2].parse().unwrap_or(0));
            match &found[1] {
                "at" => at.to_rfc3339(),
                "day" => at.format("%-d %B").to_string(),
                _ => at.format("%-m月%-d日").to_string(),
            }
        },
    );
    let write = |(number, mut feed): (usize, Value)| {
        let file = folder.join(format!("feed-{number}.json"));
        feed["version"] = json!("https://jsonfeed.org/version/1.1");
        for item in feed["items"].as_array_mut().into_iter().flatten() {
            item["id"] = item["url"].clone();
        }
        std::fs::write(&file, feed.to_string())?;
        let name = feed["title"].as_str().unwrap_or_default().to_owned();
        Ok(Source { name, path: Some(file), primary: feed["_primary"] == true, ..Source::default() })
    };
    serde_json::from_str::<Vec<Value>>(&week)?.into_iter().enumerate().map(write).collect()
}
