//! Rules that span several keys.

use toml_edit::{Item, TableLike};

use super::{Span, Validator, tables};
use crate::config::{Source, name_sources, schema::nearest, settings::starter_feeds};

fn text_of<'a>(table: &'a dyn TableLike, key: &str) -> Option<&'a str> {
    table.get(key)?.as_str()
}

fn count(table: &dyn TableLike, keys: &[&str]) -> usize {
    keys.iter().filter(|key| table.contains_key(key)).count()
}

impl Validator<'_> {
    fn faults_if(&mut self, span: &Span, rules: &[(bool, &str)]) {
        rules.iter().filter(|rule| rule.0).for_each(|(_, message)| self.fault(span, (*message).to_owned()));
    }

    fn mcp_server(&mut self, table: &dyn TableLike, span: &Span, is_name_taken: bool) {
        let count = |keys| count(table, keys);
        let (for_command, for_url) =
            (count(&["args", "env", "secrets"]), count(&["token_env", "token_file", "headers", "proxy"]));
        self.faults_if(
            span,
            &[
                (count(&["name"]) == 0 || is_name_taken, "each [[mcp]] needs a `name` of its own"),
                (
                    count(&["command", "url"]) != 1,
                    "an MCP server needs either `command` or `url`, and not both",
                ),
                (
                    count(&["command"]) == 0 && for_command > 0,
                    "`args`, `env` and `secrets` go with `command`; a `url` takes `token_env`",
                ),
                (
                    count(&["url"]) == 0 && for_url > 0,
                    "a token, `headers` and `proxy` go with `url`; a `command` takes `secrets`",
                ),
            ],
        );
    }

    fn channel(&mut self, table: &dyn TableLike, span: &Span) {
        let count = |keys| count(table, keys);
        let kind = text_of(table, "kind").unwrap_or_default();
        let names_no_chat = text_of(table, "url").is_some_and(|url| !url.contains("chat_id="));
        let rules = [
            (count(&["kind"]) == 0, "a channel needs `kind`, such as \"slack\""),
            (
                count(&["url", "url_env", "url_file"]) != 1,
                "a channel needs one of `url`, `url_env` and `url_file`",
            ),
            (
                kind == "telegram" && names_no_chat && count(&["chat_id"]) == 0,
                "a Telegram channel needs `chat_id`",
            ),
            (kind != "telegram" && count(&["chat_id"]) > 0, "`chat_id` is only for Telegram; remove it"),
            (
                matches!(kind, "slack" | "telegram" | "wecom") && count(&["secret_env", "secret_file"]) > 0,
                "this kind of channel is not signed; remove the secret, as its key is part of the address",
            ),
        ];
        self.faults_if(span, &rules);
    }

    pub(super) fn relations(&mut self, root: &dyn TableLike) {
        if let Some(item) = root.get("review").and_then(|review| review.get("channel"))
            && let Some(table) = item.as_table_like()
        {
            self.channel(table, &item.span());
        }
        let all = |key| root.get(key).and_then(tables).unwrap_or_default();
        let servers = all("mcp");
        for (index, (table, span)) in servers.iter().enumerate() {
            let is_taken =
                servers[..index].iter().any(|(other, _)| text_of(*other, "name") == text_of(*table, "name"));
            self.mcp_server(*table, span, is_taken);
        }
        let mut sources = Vec::new();
        for (table, span) in all("source") {
            if table.contains_key("url") == table.contains_key("path") {
                self.fault(&span, "a source needs either `url` or `path`".to_owned());
            }
            if table
                .get("selectors")
                .and_then(Item::as_table_like)
                .is_some_and(|selectors| !selectors.contains_key("item"))
            {
                self.fault(&span, "`selectors` needs `item` as well".to_owned());
            }
            let place = text_of(table, "url").or(text_of(table, "path")).unwrap_or_default();
            let source =
                Source { name: text_of(table, "name").unwrap_or_default().into(), ..Source::at(place) };
            if sources.iter().any(|other: &Source| !source.name.is_empty() && other.name == source.name) {
                self.fault(&span, format!("two sources are named \"{}\"; rename one", source.name));
            }
            sources.push(source);
        }
        if sources.is_empty() {
            sources = starter_feeds();
        }
        name_sources(&mut sources);
        let mut names = Vec::new();
        for (table, span) in all("briefing") {
            let name = text_of(table, "name").unwrap_or("weekly");
            if names.contains(&name) {
                self.fault(&span, format!("two briefings are named \"{name}\"; give each its own `name`"));
            }
            names.push(name);
            for (channel, span) in table.get("channel").and_then(tables).unwrap_or_default() {
                self.channel(channel, &span);
            }
            for value in table.get("sources").and_then(Item::as_array).into_iter().flatten() {
                let wanted = value.as_str().unwrap_or_default();
                let guess =
                    nearest(wanted, sources.iter().map(|source| source.name.as_str())).unwrap_or_default();
                if sources.iter().all(|source| source.name != wanted) {
                    self.fault(
                        &value.span(),
                        format!("no source is named \"{wanted}\"; did you mean \"{guess}\"?"),
                    );
                }
            }
        }
    }
}
