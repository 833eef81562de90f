//! The agent: a bounded loop in which the model picks, reads, looks further, writes and repairs.

use anyhow::{Result, bail};
use rustc_hash::FxHashMap;

use super::{state::EditState, tools::CallResult};
use crate::{
    clients::{
        llm::{Call, Fault, Prompt, Purpose, ToolResult, Turn},
        mcp::Toolbox,
    },
    model::trace::Step,
    text::{self, language::say},
};

const MOST_CALLS_IN_A_TURN: usize = 8;
/// Turns in a row that may do nothing new.
const MOST_IDLE_TURNS: usize = 3;
const DROPPED: &str = "[Dropped to fit the context. You may still cite what you saw here, or read it again.]";

struct Agent<'b, 'a> {
    state: &'b mut EditState<'a>,
    prompt: Prompt,
    /// The calls so far, by their name and arguments, with the turn and place of each one's result.
    asked: FxHashMap<String, (usize, usize)>,
    /// The results that the model has not seen yet.
    latest: Vec<CallResult>,
}

pub async fn edit(state: &mut EditState<'_>) -> Result<()> {
    let servers = state.access.tool_servers.iter().filter(|server| !server.tools.is_empty());
    state.outside_tools = Toolbox::open(servers).await;
    let result = converse(state).await;
    state.outside_tools.close().await;
    for (server, fault) in &state.outside_tools.faults {
        let note = say!(
            state.assignment.language,
            "The tool server {server} failed: {fault}",
            "工具服务器 {server} 出错：{fault}"
        );
        state.access.trace(&Step::Note { text: note.clone() })?;
        state.notes.push(note);
    }
    result
}

async fn converse(state: &mut EditState<'_>) -> Result<()> {
    let outside =
        if state.outside_tools.allowed.is_empty() { "" } else { include_str!("prompts/outside.txt") };
    let system = format!(
        "{}\n{}{outside}",
        super::material::system(state.assignment),
        include_str!("prompts/agent.txt")
    );
    let prompt = Prompt { tools: state.tools(), ..Prompt::new(system, String::new()) };
    let mut agent = Agent { state, prompt, asked: FxHashMap::default(), latest: Vec::new() };
    agent.write_task();
    let mut idle = 0;
    loop {
        agent.fit_context()?;
        let reply = match agent.state.llm.ask(&agent.prompt, Purpose::Editing).await {
            Err(refusal) if Fault::is_moderation(&refusal) => {
                agent.withdraw_offence(refusal).await?;
                continue;
            }
            reply => reply?,
        };
        agent
            .state
            .mark_shown(agent.latest.drain(..).flat_map(|outcome| outcome.material.passages).collect())?;
        agent.prompt.turns.push(Turn::Assistant(reply.raw));
        let known = agent.asked.len();
        if reply.calls.is_empty() {
            agent
                .prompt
                .turns
                .push(Turn::User("Only tool calls count. Go on with the tools, or call finish.".into()));
        } else {
            agent.answer(&reply.calls).await?;
        }
        // A model that calls finish beside a submission has not seen that submission's refusals yet.
        let is_settled = !agent.latest.iter().any(|outcome| outcome.wants_repair);
        if is_settled && (agent.state.is_full() || agent.latest.iter().any(|outcome| outcome.finished)) {
            return Ok(());
        }
        idle = if agent.asked.len() == known { idle + 1 } else { 0 };
        if idle == MOST_IDLE_TURNS {
            bail!(Fault::Unusable(match known {
                0 => "the model calls no tools; set [model] editor = \"workflow\"".into(),
                _ => "the model kept repeating itself, and was stopped; try a larger one, or [model] editor = \"workflow\"".into(),
            }));
        }
    }
}

impl Agent<'_, '_> {
    fn write_task(&mut self) {
        let model = self.state.llm.model;
        let limits = format!(
            "Limits: {} requests and {} tokens in all. Each turn resends this conversation, and each submission takes one more request to check.",
            model.max_requests, model.max_tokens_per_run
        );
        self.prompt.turns[0] = Turn::User(format!("{}\n\n{limits}", self.state.task_with_shortlist()));
    }

    /// Every call gets a result, as providers refuse a conversation with one missing.
    async fn answer(&mut self, calls: &[Call]) -> Result<()> {
        let (turn, mut results) = (self.prompt.turns.len(), Vec::new());
        for (index, call) in calls.iter().enumerate() {
            let arguments = serde_json::from_str::<serde_json::Value>(&call.arguments)
                .map_or(call.arguments.clone(), |value| value.to_string());
            let name = format!("{} {arguments}", call.name);
            let is_repeat =
                call.name != "finish" && self.asked.get(&name).is_some_and(|&at| !self.was_dropped(at));
            let outcome = match () {
                () if index >= MOST_CALLS_IN_A_TURN => {
                    Err(anyhow::anyhow!("at most {MOST_CALLS_IN_A_TURN} calls are run in one turn"))
                }
                () if is_repeat => {
                    Err(anyhow::anyhow!("you already made this very call; its result is above"))
                }
                () => {
                    self.asked.insert(name.clone(), (turn, index));
                    self.state.execute(call).await
                }
            };
            let outcome = match outcome {
                Err(error) if error.is::<Fault>() || error.is::<rusqlite::Error>() => return Err(error),
                Err(error) => CallResult {
                    refused: true,
                    material: super::material::Material::plain(text::shortened(&format!("{error:#}"), 500)),
                    ..CallResult::default()
                },
                Ok(outcome) => outcome,
            };
            let (text, failed) = (outcome.material.text.clone(), outcome.refused);
            if call.name == "submit" && failed {
                // The same entry may pass once its passages have been read.
                self.asked.retain(|known, _| *known != name || !text.contains("read it first"));
            }
            self.state.access.trace(&Step::Tool {
                call: text::shortened(&name, 200),
                failed,
                result: text.clone(),
            })?;
            results.push(ToolResult { id: call.id.clone(), text, failed });
            self.latest.push(outcome);
        }
        if let Some(last) = results.last_mut() {
            let (used, model) = (self.state.llm.used(), self.state.llm.model);
            let (requests, tokens) = (
                model.max_requests.saturating_sub(used.requests),
                model.max_tokens_per_run.saturating_sub(used.input_tokens + used.output_tokens),
            );
            last.text += &format!(
                "\n[Entries: {} of {}. Left: {requests} requests, {tokens} tokens.]",
                self.state.accepted.len(),
                self.state.assignment.max_entries
            );
        }
        self.prompt.turns.push(Turn::Results(results));
        Ok(())
    }

    fn was_dropped(&self, (turn, index): (usize, usize)) -> bool {
        matches!(self.prompt.turns.get(turn), Some(Turn::Results(results)) if results[index].text == DROPPED)
    }

    /// Drops the oldest long results until the prompt fits, so that no server does it in silence.
    fn fit_context(&mut self) -> Result<()> {
        while self.state.llm.size(&self.prompt) > self.state.llm.input_room() {
            let last = self.prompt.turns.len() - 1;
            let results =
                self.prompt.turns.iter_mut().enumerate().flat_map(|(turn, content)| match content {
                    Turn::Results(results) => {
                        results.iter_mut().enumerate().map(|(index, result)| (turn, index, result)).collect()
                    }
                    _ => Vec::new(),
                });
            let Some((turn, index, result)) =
                results.into_iter().find(|(.., result)| result.text.len() > 3 * DROPPED.len())
            else {
                break;
            };
            result.text = DROPPED.into();
            if turn == last {
                self.latest[index].material.passages.clear();
            }
            self.state.access.trace(&Step::Note {
                text: format!(
                    "The result of call {} in turn {} was dropped to fit the context",
                    index + 1,
                    turn / 2
                ),
            })?;
        }
        Ok(())
    }

    /// Moderation refused the request, so the offence is in what was last added to it.
    async fn withdraw_offence(&mut self, refusal: anyhow::Error) -> Result<()> {
        if self.prompt.turns.len() == 1 {
            self.state.weed_shortlist(refusal).await?;
            self.write_task();
            return Ok(());
        }
        let suspects: Vec<usize> = (0..self.latest.len())
            .filter(|&index| !self.latest[index].material.passages.is_empty())
            .collect();
        let texts: Vec<&str> =
            suspects.iter().map(|&index| self.latest[index].material.text.as_str()).collect();
        let offenders = self.state.offenders(&texts).await?;
        let (Some(Turn::Results(results)), Some(&offender)) =
            (self.prompt.turns.last_mut(), offenders.first())
        else {
            return Err(refusal);
        };
        let index = suspects[offender];
        (results[index].text, results[index].failed) = (
            "The provider's moderation refuses this text, so it is set aside. Go on with other stories."
                .into(),
            true,
        );
        std::mem::take(&mut self.latest[index]).story.map_or(Ok(()), |place| self.state.put_aside(place))
    }
}
