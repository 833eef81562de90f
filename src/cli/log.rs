//! Sends the log to the journal under systemd, and to stderr anywhere else.

use std::{fmt, os::unix::fs::MetadataExt};

use tracing::{Event, Subscriber, level_filters::LevelFilter};
use tracing_journald::{Priority, PriorityMappings};
use tracing_subscriber::{
    Layer,
    filter::Targets,
    fmt::{FmtContext, FormatEvent, FormatFields, format::Writer},
    layer::SubscriberExt,
    registry::LookupSpan,
    util::SubscriberInitExt,
};

use crate::text;

/// Names the lowest level that is logged: error, warn, info or debug.
const LEVEL_VARIABLE: &str = "BRIEFD_LOG";

pub fn start() {
    let level = std::env::var(LEVEL_VARIABLE).ok().filter(|name| !name.is_empty());
    let level = level.map(|name| name.parse::<LevelFilter>()).transpose();
    let journal = if is_stderr_the_journal() { tracing_journald::layer().ok() } else { None };
    let output = match journal {
        Some(journal) => {
            let priorities = PriorityMappings { info: Priority::Informational, ..PriorityMappings::new() };
            journal.with_syslog_identifier("briefd".into()).with_priority_mappings(priorities).boxed()
        }
        None => tracing_subscriber::fmt::layer()
            .log_internal_errors(false)
            .event_format(PlainLine)
            .with_writer(std::io::stderr)
            .boxed(),
    };
    // Other crates' events are left out, as they may hold an address with a secret in it.
    let own_events =
        Targets::new().with_target("briefd", level.clone().ok().flatten().unwrap_or(LevelFilter::INFO));
    tracing_subscriber::registry().with(output).with(own_events).init();
    if level.is_err() {
        tracing::warn!("{LEVEL_VARIABLE} is ignored; set it to error, warn, info or debug");
    }
}

/// A terminal can inherit `JOURNAL_STREAM`, so the stream that it names is held against stderr.
fn is_stderr_the_journal() -> bool {
    match (std::env::var("JOURNAL_STREAM"), std::fs::metadata("/proc/self/fd/2")) {
        (Ok(named), Ok(stderr)) => named == format!("{}:{}", stderr.dev(), stderr.ino()),
        _ => false,
    }
}

/// Writes the message alone, without anything that could steer a terminal.
struct PlainLine;

impl<S, N> FormatEvent<S, N> for PlainLine
where
    S: Subscriber + for<'a> LookupSpan<'a>,
    N: for<'a> FormatFields<'a> + 'static,
{
    fn format_event(&self, context: &FmtContext<S, N>, mut writer: Writer, event: &Event) -> fmt::Result {
        let mut message = String::new();
        context.format_fields(Writer::new(&mut message), event)?;
        writeln!(writer, "{}", text::printable(&message))
    }
}
