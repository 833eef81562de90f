//! The agent: a bounded loop in which the model picks, reads, looks further, writes and repairs.

use std::mem;

use anyhow::{Result, bail};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use super::{
    material,
    state::{EditState, ends_editing},
    tools::CallResult,
};
use crate::{
    clients::{
        llm::{Call, Fault, Prompt, Purpose, ToolResult, Turn},
        mcp::Toolbox,
    },
    model::trace::Step,
    text::{self, language::say},
};

/// Bounds how much one turn can add to the conversation.
const MOST_CALLS_IN_A_TURN: usize = 8;
/// Turns in a row that may do nothing new.
const MOST_IDLE_TURNS: usize = 3;
/// How many characters of an error the model is told, and of a call the trace keeps.
const ERROR_LENGTH: usize = 500;
const TRACED_CALL_LENGTH: usize = 200;

const DROPPED: &str = "[Dropped to fit the context. You may still cite what you saw here, or read it again.]";
/// A result of no more bytes than this is kept, as putting [`DROPPED`] in its place would save little.
const SHORT_RESULT: usize = 3 * DROPPED.len();
const WITHDRAWN: &str =
    "The provider's moderation refuses this text, so it is set aside. Go on with other stories.";
const USE_TOOLS: &str = "Only tool calls count. Go on with the tools, or call finish.";

/// Lets the model work until the briefing is full, it finishes, or it is stopped.
pub async fn edit(state: &mut EditState<'_>) -> Result<()> {
    let servers = state.access.tool_servers.iter().filter(|server| !server.tools.is_empty());
    state.outside_tools = Toolbox::open(servers).await;
    let result = Agent::new(state).converse().await;
    state.outside_tools.close().await;
    for (server, fault) in &state.outside_tools.faults {
        let note = say!(state.assignment.language, "run.tool_server_failed", server, fault);
        state.access.trace(&Step::Note { text: note.clone() })?;
        state.notes.push(note);
    }
    result
}

struct Agent<'b, 'a> {
    state: &'b mut EditState<'a>,
    prompt: Prompt,
    /// The calls so far, by their [`signature`], and where each one's result is.
    calls_made: FxHashMap<String, ResultPosition>,
    /// The results that were dropped to fit the context.
    dropped: FxHashSet<ResultPosition>,
    /// The results of the last turn, which the model has not seen yet.
    unseen: Vec<CallResult>,
}

/// Where a call's result stands in the prompt.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct ResultPosition {
    turn: usize,
    index: usize,
}

impl<'b, 'a> Agent<'b, 'a> {
    fn new(state: &'b mut EditState<'a>) -> Self {
        let mut system = material::system_prompt(state.assignment);
        system += "\n";
        system += include_str!("prompts/agent.txt");
        if !state.outside_tools.allowed.is_empty() {
            system += include_str!("prompts/outside.txt");
        }
        let prompt = Prompt { tools: state.tools(), ..Prompt::new(system, task_with_limits(state)) };
        Self {
            state,
            prompt,
            calls_made: FxHashMap::default(),
            dropped: FxHashSet::default(),
            unseen: Vec::new(),
        }
    }

    async fn converse(mut self) -> Result<()> {
        let mut idle_turns = 0;
        loop {
            self.fit_context()?;
            let reply = match self.state.llm.ask(&self.prompt, Purpose::Editing).await {
                Ok(reply) => reply,
                Err(refusal) if Fault::is_moderation(&refusal) => {
                    self.withdraw_refused_text(refusal).await?;
                    continue;
                }
                Err(error) => return Err(error),
            };
            let now_seen = self.unseen.drain(..).flat_map(|result| result.material.passages).collect();
            self.state.mark_shown(now_seen)?;
            self.prompt.turns.push(Turn::Assistant(reply.raw));

            let calls_before = self.calls_made.len();
            if reply.calls.is_empty() {
                self.prompt.turns.push(Turn::User(USE_TOOLS.into()));
            } else {
                self.answer(&reply.calls).await?;
            }
            if self.is_done() {
                return Ok(());
            }
            idle_turns = if self.calls_made.len() == calls_before { idle_turns + 1 } else { 0 };
            if idle_turns == MOST_IDLE_TURNS {
                bail!(self.idle_fault());
            }
        }
    }

    fn is_done(&self) -> bool {
        // A model that calls finish beside a submission has not seen that submission's refusals yet.
        if self.unseen.iter().any(|result| result.wants_repair) {
            return false;
        }
        self.state.is_full() || self.unseen.iter().any(|result| result.finished)
    }

    fn idle_fault(&self) -> Fault {
        let why = if self.calls_made.is_empty() {
            "the model calls no tools; set [model] editor = \"workflow\""
        } else {
            "the model kept repeating itself, and was stopped; \
             try a larger one, or [model] editor = \"workflow\""
        };
        Fault::Unusable(why.into())
    }

    /// Adds a turn with a result for every call, as providers refuse a conversation with one missing.
    async fn answer(&mut self, calls: &[Call]) -> Result<()> {
        let turn = self.prompt.turns.len();
        let mut results = Vec::new();
        for (index, call) in calls.iter().enumerate() {
            let result = match self.run_call(call, ResultPosition { turn, index }).await {
                Ok(result) => result,
                Err(error) if ends_editing(&error) => return Err(error),
                Err(error) => CallResult::refusal(text::shortened(&format!("{error:#}"), ERROR_LENGTH)),
            };
            let text = result.material.text.clone();
            self.state.access.trace(&Step::Tool {
                call: text::shortened(&signature(call), TRACED_CALL_LENGTH),
                failed: result.refused,
                result: text.clone(),
            })?;
            results.push(ToolResult { id: call.id.clone(), text, failed: result.refused });
            self.unseen.push(result);
        }
        if let Some(last) = results.last_mut() {
            last.text += &self.progress_line();
        }
        self.prompt.turns.push(Turn::Results(results));
        Ok(())
    }

    /// Runs the call, unless it is one too many or its result is already in the prompt.
    async fn run_call(&mut self, call: &Call, position: ResultPosition) -> Result<CallResult> {
        if position.index >= MOST_CALLS_IN_A_TURN {
            bail!("at most {MOST_CALLS_IN_A_TURN} calls are run in one turn");
        }
        let signature = signature(call);
        let is_answered = self.calls_made.get(&signature).is_some_and(|at| !self.dropped.contains(at));
        if is_answered && call.name != "finish" {
            bail!("you already made this very call; its result is above");
        }
        self.calls_made.insert(signature.clone(), position);
        let result = self.state.execute(call).await?;
        if result.may_be_repeated {
            self.calls_made.remove(&signature);
        }
        Ok(result)
    }

    fn progress_line(&self) -> String {
        let used = self.state.llm.used();
        let model = self.state.llm.model;
        let requests = model.max_requests.saturating_sub(used.requests);
        let tokens = model.max_tokens_per_run.saturating_sub(used.input_tokens + used.output_tokens);
        format!(
            "\n[Entries: {} of {}. Left: {requests} requests, {tokens} tokens.]",
            self.state.accepted.len(),
            self.state.assignment.max_entries
        )
    }

    /// Drops the oldest long results until the prompt fits, so that no server does it in silence.
    ///
    /// A drop voids what the provider has cached from there on, so it makes room for the next turns too.
    fn fit_context(&mut self) -> Result<()> {
        let room = self.state.llm.input_room();
        if self.state.llm.size(&self.prompt) <= room {
            return Ok(());
        }
        loop {
            let size = self.state.llm.size(&self.prompt);
            // The last turn's results are unseen, and go only if they must.
            let droppable = self.prompt.turns.len() - usize::from(size <= room);
            if size <= room / 3 * 2 {
                break;
            }
            let Some(position) = drop_oldest_long_result(&mut self.prompt.turns[..droppable]) else { break };
            self.prompt.drop_thinking_after(position.turn);
            self.dropped.insert(position);
            if position.turn == self.prompt.turns.len() - 1 {
                // The model never saw these passages, so it may not cite them.
                self.unseen[position.index].material.passages.clear();
            }
            // Each of the model's turns takes two in the prompt: its calls, and their results.
            let text = format!(
                "The result of call {} in turn {} was dropped to fit the context",
                position.index + 1,
                position.turn / 2
            );
            self.state.access.trace(&Step::Note { text })?;
        }
        Ok(())
    }

    /// Takes out the text that made moderation refuse the request, which is in what was last added to it.
    async fn withdraw_refused_text(&mut self, refusal: anyhow::Error) -> Result<()> {
        if self.prompt.turns.len() == 1 {
            self.state.set_aside_refused_story(refusal).await?;
            self.prompt.turns[0] = Turn::User(task_with_limits(self.state));
            return Ok(());
        }
        let suspects: Vec<usize> = (0..self.unseen.len())
            .filter(|&index| !self.unseen[index].material.passages.is_empty())
            .collect();
        let texts: Vec<&str> =
            suspects.iter().map(|&index| self.unseen[index].material.text.as_str()).collect();
        let Some(found) = self.state.find_refused_text(&texts).await? else { return Err(refusal) };
        let Some(Turn::Results(results)) = self.prompt.turns.last_mut() else { return Err(refusal) };

        let index = suspects[found];
        results[index].text = WITHDRAWN.into();
        results[index].failed = true;
        let withdrawn = mem::take(&mut self.unseen[index]);
        if let Some(place) = withdrawn.place {
            self.state.put_aside(place)?;
        }
        Ok(())
    }
}

fn task_with_limits(state: &EditState) -> String {
    let model = state.llm.model;
    format!(
        "{}\n\nLimits: {} requests and {} tokens in all. Each turn resends this conversation, \
         and each submission takes one more request to check.",
        state.task_with_shortlist(),
        model.max_requests,
        model.max_tokens_per_run
    )
}

/// The call's name and arguments, the same however the model spaced its JSON.
fn signature(call: &Call) -> String {
    match serde_json::from_str::<Value>(&call.arguments) {
        Ok(arguments) => format!("{} {arguments}", call.name),
        Err(_) => format!("{} {}", call.name, call.arguments),
    }
}

/// Puts [`DROPPED`] in the place of the first long result, and says where that was.
fn drop_oldest_long_result(turns: &mut [Turn]) -> Option<ResultPosition> {
    for (turn, content) in turns.iter_mut().enumerate() {
        let Turn::Results(results) = content else { continue };
        if let Some(index) = results.iter().position(|result| result.text.len() > SHORT_RESULT) {
            results[index].text = DROPPED.into();
            return Some(ResultPosition { turn, index });
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::editor::fixture::{self, Fixture};

    #[tokio::test]
    async fn a_call_is_run_again_only_if_its_result_may_differ() {
        let citing = |passage| {
            format!(r#"{{"story": "s1", "claims": [{{"text": "It is out.", "passages": ["{passage}"]}}]}}"#)
        };
        for (name, arguments, is_run_again) in [
            ("read", r#"{"id": "s1"}"#.to_owned(), false),
            ("finish", "{}".to_owned(), true),
            ("submit", citing("d101.1"), true),
            ("submit", citing("d101.9"), false),
            ("submit", citing("read it first"), false),
        ] {
            let call = Call { id: "1".into(), name: name.into(), arguments };
            let work = async |state: &mut EditState<'_>| {
                let mut agent = Agent::new(state);
                agent.run_call(&call, ResultPosition { turn: 2, index: 0 }).await.unwrap();
                agent.run_call(&call, ResultPosition { turn: 4, index: 0 }).await.is_ok()
            };
            let was_run_again = Fixture::new().with_state(&fixture::shortlist(), work).await;
            assert_eq!(was_run_again, is_run_again, "{}", signature(&call));
        }
    }
}
