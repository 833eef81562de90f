//! `briefd topics`.

use anyhow::{Result, bail};
use chrono::{DateTime, Utc};
use serde_json::json;

use super::{
    context::Context,
    instant::instant,
    output::{print, print_json},
};
use crate::{
    error::BadInput,
    ops::trial::{Listed, Trial, try_interest},
    select::{
        FLOOR,
        meaning::Reading,
        topics::{CATALOGUE, Topic},
    },
    text::{
        self,
        language::{Language, counted},
    },
};

/// A story's title is cut to this width.
const TITLE_WIDTH: usize = 100;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show how an interest is understood, and which stored stories it would take
    Try {
        text: String,
        /// End the window at this time, such as 2026-06-15T09:00:00Z
        #[arg(long, value_name = "RFC3339", value_parser = instant)]
        now: Option<DateTime<Utc>>,
    },
}

pub async fn topics(command: Option<Command>, context: &Context) -> Result<()> {
    let Some(Command::Try { text: interest, now }) = command else { return list(context) };
    if !interest.contains(char::is_alphanumeric) {
        bail!(BadInput("the interest is empty; give it a few words".into()));
    }
    let config = &context.config;
    let briefing = config.briefing(context.briefing.as_deref()).unwrap_or(&config.briefings[0]);
    let trial =
        try_interest(interest.trim(), briefing, now.unwrap_or_else(Utc::now), config, &context.store()?)
            .await?;
    if let Some(problem) = &trial.problem {
        tracing::warn!("Going by words alone: {problem}");
    }
    if context.json { print_json(&as_json(&trial)) } else { print(&text::printable(&described(&trial))) }
}

fn list(context: &Context) -> Result<()> {
    if context.json {
        let row = |topic: &Topic| json!({"id": topic.id, "field": topic.field, "en": topic.en, "zh": topic.zh, "also": topic.also});
        return print_json(&CATALOGUE.topics().iter().map(row).collect::<Vec<_>>());
    }
    let mut lines = Vec::new();
    for field in CATALOGUE.fields() {
        lines.push(format!("{} / {}", field.en, field.zh));
        let own = CATALOGUE.topics().iter().filter(|topic| topic.field == field.field);
        lines.extend(own.map(|topic| format!("  {} / {}", topic.en, topic.zh)));
    }
    lines.push("Wider subjects, each of several topics".into());
    lines.extend(CATALOGUE.groups().iter().map(|group| format!("  {} / {}", group.en, group.zh)));
    lines.push(
        "\nAn interest may be any of these, or your own words. `briefd topics try TEXT` tries one.".into(),
    );
    print(&lines.join("\n"))
}

fn as_json(trial: &Trial) -> serde_json::Value {
    let reading = |reading: &Reading| {
        let topics: Vec<_> = reading.main_topics().map(|topic| &topic.id).collect();
        json!({
            "phrase": reading.phrase,
            "is_name": reading.is_name,
            "topics": topics,
            "cover": reading.cover,
        })
    };
    let interest = &trial.meaning.interest;
    json!({
        "interest": interest.name,
        "examples": interest.examples,
        "must": interest.must,
        "never": interest.never,
        "readings": trial.meaning.readings.iter().map(reading).collect::<Vec<_>>(),
        "in_window": trial.items_in_window,
        "floor": FLOOR,
        "taken": trial.taken,
        "left": trial.left,
    })
}

fn described(trial: &Trial) -> String {
    let interest = &trial.meaning.interest;
    let mut lines: Vec<String> = trial.meaning.readings.iter().map(understood).collect();
    for (label, list) in [
        ("Examples", &interest.examples),
        ("Must say one of", &interest.must),
        ("Never says", &interest.never),
    ] {
        if !list.is_empty() {
            lines.push(format!("{label}: {}", list.join("; ")));
        }
    }
    if interest.examples.is_empty() && trial.meaning.is_outside_catalogue() {
        lines.push("A few `examples` would make it surer. With a [model], the next run writes them.".into());
    }
    let days = (trial.window.to - trial.window.from).num_days();
    let today = trial.window.today();
    if trial.items_in_window == 0 {
        lines.push(format!(
            "\nNo stored item is from the {days} days up to {today}. Run `briefd collect`, or give --now."
        ));
        return lines.join("\n");
    }
    let items = counted(trial.items_in_window, "item");
    let stories = counted(trial.stories_taken, "story");
    let row = |story: &Listed| {
        format!(
            "  {:.2}  {} ({})",
            story.fit,
            text::shortened(&story.title, TITLE_WIDTH),
            counted(story.reports, "report")
        )
    };
    lines.push(format!(
        "\nFrom {items} of the {days} days up to {today}, it takes {stories}. The figure is the fit."
    ));
    lines.extend(trial.taken.iter().map(row));
    if !trial.left.is_empty() {
        lines.push(format!("\nThe closest below the floor of {FLOOR:.2}:"));
        lines.extend(trial.left.iter().map(row));
    }
    lines.join("\n")
}

fn understood(reading: &Reading) -> String {
    let language = Language::detect(&reading.phrase);
    let topics: Vec<String> =
        reading.main_topics().map(|topic| format!("“{}”", topic.name(language))).collect();
    let topics = topics.join(" and ");
    let sense = if reading.is_name {
        "a name, looked for in headlines and openings".to_owned()
    } else if reading.is_covered() {
        format!("the catalogue's {topics}")
    } else if topics.is_empty() {
        "outside the catalogue, and matched by its own meaning and words".to_owned()
    } else {
        format!("near the catalogue's {topics}, and narrowed by its own meaning and words")
    };
    let narrowing = reading
        .narrowed_by
        .map(|topic| format!(" Stories that do not touch “{}” too count for less.", topic.name(language)));
    format!("“{}” is {sense}.{}", reading.phrase, narrowing.unwrap_or_default())
}
