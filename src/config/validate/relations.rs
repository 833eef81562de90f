//! Rules that span several keys. They hold for the file and the variables together.

use toml_edit::{Item, TableLike};

use super::{
    faults::{Faults, Span},
    keys::tables,
};
use crate::config::{
    briefing::DEFAULT_BRIEFING_NAME,
    environment::Environment,
    schema::{REQUIREMENTS, Requirement, nearest},
    source::{Source, name_sources, starter_feeds},
};

pub fn check(root: &dyn TableLike, environment: &Environment, faults: &mut Faults) {
    check_review_channel(root, environment, faults);
    check_mcp_servers(root, faults);
    check_oauth2(root, faults);
    let sources = check_sources(root, faults);
    check_briefings(root, &sources, faults);
    for requirement in REQUIREMENTS {
        check_requirement(root, requirement, environment, faults);
    }
}

fn check_review_channel(root: &dyn TableLike, environment: &Environment, faults: &mut Faults) {
    let Some(item) = root.get("review").and_then(|review| review.get("channel")) else { return };
    let Some(table) = item.as_table_like() else { return };
    for problem in channel_problems(table) {
        faults.add_with_variables(&item.span(), environment.variables_under("review.channel"), problem);
    }
}

fn channel_problems(table: &dyn TableLike) -> Vec<&'static str> {
    let kind = text_at(table, "kind").unwrap_or_default();
    let has_chat_id = table.contains_key("chat_id");
    let url_names_no_chat = text_at(table, "url").is_some_and(|url| !url.contains("chat_id="));
    let mut problems = Vec::new();
    if !table.contains_key("kind") {
        problems.push("a channel needs `kind`, such as \"slack\"");
    }
    if count(table, &["url", "url_env", "url_file"]) != 1 {
        problems.push("a channel needs one of `url`, `url_env` and `url_file`");
    }
    if kind == "telegram" && url_names_no_chat && !has_chat_id {
        problems.push("a Telegram channel needs `chat_id`");
    }
    if kind != "telegram" && has_chat_id {
        problems.push("`chat_id` is only for Telegram; remove it");
    }
    if matches!(kind, "slack" | "telegram" | "wecom") && count(table, &["secret_env", "secret_file"]) > 0 {
        problems
            .push("this kind of channel is not signed; remove the secret, as its key is part of the address");
    }
    problems
}

fn check_oauth2(root: &dyn TableLike, faults: &mut Faults) {
    let (Some(mail), Some(oauth2)) = (table_at(root, "mail"), table_at(root, "mail.oauth2")) else { return };
    let preset_names_it = matches!(text_at(mail, "preset"), Some("gmail" | "outlook"));
    if !preset_names_it && count(oauth2, &["provider", "token_url"]) == 0 {
        let span = root.key("mail").and_then(|key| key.span());
        faults.add(&span, "[mail.oauth2] needs `provider` or `token_url` as well");
    }
}

fn check_mcp_servers(root: &dyn TableLike, faults: &mut Faults) {
    let mut names = Vec::new();
    for (table, span) in tables_at(root, "mcp") {
        let name = text_at(table, "name");
        if !table.contains_key("name") || names.contains(&name) {
            faults.add(&span, "each [[mcp]] needs a `name` of its own");
        }
        names.push(name);
        if count(table, &["command", "url"]) != 1 {
            faults.add(&span, "an MCP server needs either `command` or `url`, and not both");
        }
        if !table.contains_key("command") && count(table, &["args", "env", "secrets"]) > 0 {
            faults.add(&span, "`args`, `env` and `secrets` go with `command`; a `url` takes `token_env`");
        }
        if !table.contains_key("url") && count(table, &["token_env", "token_file", "headers", "proxy"]) > 0 {
            faults.add(&span, "a token, `headers` and `proxy` go with `url`; a `command` takes `secrets`");
        }
    }
}

/// Returns the sources that a briefing may name.
fn check_sources(root: &dyn TableLike, faults: &mut Faults) -> Vec<Source> {
    let mut sources: Vec<Source> = Vec::new();
    for (table, span) in tables_at(root, "source") {
        if count(table, &["url", "path"]) != 1 {
            faults.add(&span, "a source needs either `url` or `path`");
        }
        let selectors = table.get("selectors").and_then(Item::as_table_like);
        if selectors.is_some_and(|selectors| !selectors.contains_key("item")) {
            faults.add(&span, "`selectors` needs `item` as well");
        }
        let name = text_at(table, "name").unwrap_or_default();
        if !name.is_empty() && sources.iter().any(|other| other.name == name) {
            faults.add(&span, &format!("two sources are named \"{name}\"; rename one"));
        }
        let place = text_at(table, "url").or(text_at(table, "path")).unwrap_or_default();
        sources.push(Source { name: name.into(), ..Source::at(place) });
    }
    if sources.is_empty() {
        sources = starter_feeds();
    }
    name_sources(&mut sources);
    sources
}

fn check_briefings(root: &dyn TableLike, sources: &[Source], faults: &mut Faults) {
    let source_names: Vec<&str> = sources.iter().map(|source| source.name.as_str()).collect();
    let mut names = Vec::new();
    for (table, span) in tables_at(root, "briefing") {
        let name = text_at(table, "name").unwrap_or(DEFAULT_BRIEFING_NAME);
        if names.contains(&name) {
            faults.add(&span, &format!("two briefings are named \"{name}\"; give each its own `name`"));
        }
        names.push(name);
        for (channel, span) in tables_at(table, "channel") {
            for problem in channel_problems(channel) {
                faults.add(&span, problem);
            }
        }
        for value in table.get("sources").and_then(Item::as_array).into_iter().flatten() {
            let wanted = value.as_str().unwrap_or_default();
            if !source_names.contains(&wanted) {
                let guess = nearest(wanted, source_names.iter().copied()).unwrap_or_default();
                let message = format!("no source is named \"{wanted}\"; did you mean \"{guess}\"?");
                faults.add(&value.span(), &message);
            }
        }
    }
}

fn check_requirement(
    root: &dyn TableLike,
    requirement: &Requirement,
    environment: &Environment,
    faults: &mut Faults,
) {
    let Some(table) = table_at(root, requirement.table) else { return };
    let (subject, key) = match requirement.when_set {
        Some(key) if !table.contains_key(key) => return,
        Some(key) => (format!("`{key}`"), table.key(key)),
        None => {
            let outermost = requirement.table.split('.').next().unwrap_or_default();
            (format!("[{}]", requirement.table), root.key(outermost))
        }
    };
    let span = key.and_then(|key| key.span());
    for choices in requirement.needs {
        if count(table, choices) == 0 {
            let message = format!("{subject} needs `{}` as well", choices.join("` or `"));
            faults.add_with_variables(&span, environment.variables_under(requirement.table), &message);
        }
    }
}

/// `path` is dotted, as in `mail.oauth2`.
fn table_at<'a>(root: &'a dyn TableLike, path: &str) -> Option<&'a dyn TableLike> {
    path.split('.').try_fold(root, |table, key| table.get(key)?.as_table_like())
}

fn tables_at<'a>(table: &'a dyn TableLike, key: &str) -> Vec<(&'a dyn TableLike, Span)> {
    table.get(key).and_then(tables).unwrap_or_default()
}

fn text_at<'a>(table: &'a dyn TableLike, key: &str) -> Option<&'a str> {
    table.get(key)?.as_str()
}

/// How many of `keys` are set.
fn count(table: &dyn TableLike, keys: &[&str]) -> usize {
    keys.iter().filter(|key| table.contains_key(key)).count()
}
