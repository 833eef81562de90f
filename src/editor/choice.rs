//! Runs the configured editor, and lets the builtin one step in when the model cannot go on.

use anyhow::Result;

use super::{
    Assignment, Candidate, Edited, access::SourceAccess, agent, builtin, state::EditState, workflow,
};
use crate::{
    clients::llm::{Fault, Llm, Spent},
    config::{EditorKind, Model},
    model::trace::Step,
    text::language::say,
};

pub async fn edit(
    shortlist: &[Candidate],
    assignment: &Assignment<'_>,
    access: &SourceAccess<'_>,
    model: Option<&Model>,
    spent: Spent,
) -> Result<Edited> {
    let mut edited = Edited { editor: EditorKind::Builtin, ..Edited::default() };
    if let Some(model) = model.filter(|model| model.editor != EditorKind::Builtin) {
        edited.editor = model.editor;
        edited.usage = Some(spent.usage).filter(|usage| usage.requests > 0);
        let fault = match Llm::new(model, access.store, access.run, assignment.window.zone) {
            _ if shortlist.is_empty() => None,
            Ok(llm) => with_model(shortlist, assignment, access, &llm.after(spent), &mut edited).await?,
            Err(fault) => Some(fault),
        };
        let Some(fault) = fault else { return Ok(edited) };
        access.trace(&Step::Note { text: format!("The model was stopped: {fault}") })?;
        let (language, kept) = (assignment.language, edited.entries.len());
        edited.hit_limit = matches!(fault, Fault::Limit(_));
        let steps_in = model.fallback
            && !assignment.is_question()
            && kept < assignment.max_entries
            && !(edited.hit_limit && kept > 0);
        edited.failed = !model.fallback && !edited.hit_limit;
        edited.warning = Some(match (steps_in, kept) {
            (true, 0) => say!(
                language,
                "The builtin editor wrote this draft, because {fault}.",
                "本稿由内置编辑撰写，原因：{fault}。"
            ),
            (true, _) => say!(
                language,
                "The builtin editor wrote what follows entry {kept}, because {fault}.",
                "第 {kept} 条之后由内置编辑撰写，原因：{fault}。"
            ),
            (false, _) => say!(language, "The model was stopped: {fault}.", "模型已停止：{fault}。"),
        });
        if !steps_in {
            return Ok(edited);
        }
        edited.editor = if kept == 0 { EditorKind::Builtin } else { model.editor };
    }
    let written = edited.entries.len();
    builtin::fill(shortlist, assignment, &mut edited)?;
    edited.entries[written..]
        .iter()
        .flat_map(|entry| &entry.claims)
        .try_for_each(|claim| access.trace(&claim.as_step()))?;
    Ok(edited)
}

/// Keeps whatever passed the checks, and returns what stopped the model, if anything did.
async fn with_model(
    shortlist: &[Candidate],
    assignment: &Assignment<'_>,
    access: &SourceAccess<'_>,
    llm: &Llm<'_>,
    edited: &mut Edited,
) -> Result<Option<Fault>> {
    let mut state = EditState::new(shortlist, assignment, access, llm);
    state.trim_shortlist();
    let result = match llm.model.editor {
        EditorKind::Workflow => workflow::edit(&mut state).await,
        _ => agent::edit(&mut state).await,
    };
    let all_refused = state.accepted.is_empty() && !state.removed.is_empty();
    let fault = match result {
        Ok(()) => {
            all_refused.then(|| Fault::Unusable("nothing that the model wrote passed the checks".into()))
        }
        Err(error) => Some(error.downcast::<Fault>()?),
    };
    let why = || {
        say!(
            assignment.language,
            "the provider's moderation refuses this story",
            "服务商的内容审核拒绝了这条新闻"
        )
    };
    edited.set_aside = state.set_aside.iter().map(|story| story.aside(why())).collect();
    edited.entries = state.accepted.into_iter().map(|accepted| accepted.entry).collect();
    // A sentence that was refused once and passed after a repair was not removed.
    let is_in =
        |text: &str| edited.entries.iter().flat_map(|entry| &entry.claims).any(|claim| claim.text == text);
    state.removed.retain(|removed| !is_in(&removed.title));
    state.removed.dedup();
    (edited.removed, edited.notes, edited.usage) = (state.removed, state.notes, Some(llm.used()));
    edited.last_word = state.last_word;
    Ok(fault)
}
