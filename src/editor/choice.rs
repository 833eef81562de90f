//! Runs the configured editor, and lets the builtin one step in when the model cannot go on.

use anyhow::Result;

use super::{
    access::SourceAccess, agent, assignment::Assignment, builtin, candidate::Candidate, edited::Edited,
    state::EditState, workflow,
};
use crate::{
    clients::llm::{Fault, Llm, Spent},
    config::{EditorKind, Model},
    model::trace::Step,
    text::language::{Language, say},
};

/// Picks stories from the shortlist and writes their entries. `spent` counts against the model's budgets.
pub async fn edit(
    shortlist: &[Candidate],
    assignment: &Assignment<'_>,
    access: &SourceAccess<'_>,
    model: Option<&Model>,
    spent: Spent,
) -> Result<Edited> {
    let mut edited = Edited { editor: EditorKind::Builtin, ..Edited::default() };
    let Some(model) = model.filter(|model| model.editor != EditorKind::Builtin) else {
        fill_with_builtin(shortlist, assignment, access, &mut edited)?;
        return Ok(edited);
    };
    edited.editor = model.editor;
    if spent.usage.requests > 0 {
        edited.usage = Some(spent.usage);
    }
    if shortlist.is_empty() {
        return Ok(edited);
    }
    let fault = match Llm::new(model, access.store, access.run, assignment.window.zone) {
        Ok(llm) => edit_with_model(shortlist, assignment, access, &llm.after(spent), &mut edited).await?,
        Err(fault) => Some(fault),
    };
    let Some(fault) = fault else { return Ok(edited) };

    access.trace(&Step::Note { text: format!("The model was stopped: {fault}") })?;
    edited.hit_limit = matches!(fault, Fault::Limit(_));
    edited.failed = !model.fallback && !edited.hit_limit;
    let language = assignment.language;
    let kept = edited.entries.len();
    if model.fallback && builtin_may_step_in(assignment, kept, &fault) {
        edited.warning = Some(fallback_warning(kept, &fault, language));
        if kept == 0 {
            edited.editor = EditorKind::Builtin;
        }
        fill_with_builtin(shortlist, assignment, access, &mut edited)?;
    } else {
        edited.warning = Some(say!(language, "run.model_stopped", fault));
    }
    Ok(edited)
}

/// Keeps whatever passed the checks, and returns what stopped the model, if anything did.
async fn edit_with_model(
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
        Ok(()) if all_refused => {
            Some(Fault::Unusable("nothing that the model wrote passed the checks".into()))
        }
        Ok(()) => None,
        Err(error) => Some(error.downcast::<Fault>()?),
    };
    keep_work(state, edited);
    Ok(fault)
}

fn keep_work(state: EditState, edited: &mut Edited) {
    let reason = say!(state.assignment.language, "run.providers_moderation_refuses");
    edited.set_aside = state.set_aside.iter().map(|story| story.aside(reason.clone())).collect();
    edited.entries = state.accepted.into_iter().map(|accepted| accepted.entry).collect();

    // A sentence that was refused once and passed after a repair was not removed.
    let kept_claims = edited.entries.iter().flat_map(|entry| &entry.claims);
    let kept_texts: Vec<&String> = kept_claims.map(|claim| &claim.text).collect();
    edited.removed = state.removed;
    edited.removed.retain(|removed| !kept_texts.contains(&&removed.title));
    edited.removed.dedup();

    edited.notes = state.notes;
    edited.usage = Some(state.llm.used());
    edited.last_word = state.last_word;
}

/// Whether the builtin editor may fill the places after the `kept` entries of a model that was stopped.
fn builtin_may_step_in(assignment: &Assignment, kept: usize, fault: &Fault) -> bool {
    if assignment.is_question() || kept >= assignment.max_entries {
        return false;
    }
    // What a model wrote before its budget ran out stands alone.
    kept == 0 || !matches!(fault, Fault::Limit(_))
}

fn fallback_warning(kept: usize, fault: &Fault, language: Language) -> String {
    if kept == 0 {
        return say!(language, "run.builtin_editor_wrote", fault);
    }
    say!(language, "run.builtin_editor_wrote_what", kept, fault)
}

/// Has the builtin editor fill the free places, and traces its claims.
fn fill_with_builtin(
    shortlist: &[Candidate],
    assignment: &Assignment,
    access: &SourceAccess,
    edited: &mut Edited,
) -> Result<()> {
    let first_free = edited.entries.len();
    builtin::fill(shortlist, assignment, edited)?;
    for entry in &edited.entries[first_free..] {
        for claim in &entry.claims {
            access.trace(&claim.as_step())?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::editor::{
        assignment::{Question, Task},
        fixture::{self, Fixture},
    };

    /// Edits the shortlist, and checks which stories got entries, by their numbers.
    async fn check_entries(shortlist: &[Candidate], model: Option<&Model>, expected: &[i64]) -> Edited {
        let work = async |state: &mut EditState<'_>| {
            edit(shortlist, state.assignment, state.access, model, Spent::default()).await.unwrap()
        };
        let edited = Fixture::new().with_state(shortlist, work).await;
        let stories: Vec<i64> = edited.entries.iter().map(|entry| entry.story().unwrap().0).collect();
        assert_eq!(stories, expected);
        edited
    }

    #[tokio::test]
    async fn without_a_model_the_first_usable_stories_get_the_places() {
        let [first, second, third] = fixture::shortlist();
        let doubtful = Candidate { is_doubtful: true, ..first.clone() };
        let no_text = Candidate { documents: Vec::new(), ..first.clone() };
        let cases: [(Vec<Candidate>, &[i64], &[usize]); 6] = [
            (vec![first.clone(), second.clone(), third.clone()], &[1, 2], &[]),
            (vec![third.clone(), first.clone(), second.clone()], &[3, 1], &[]),
            (vec![doubtful, second.clone(), third.clone()], &[2, 3], &[]),
            (vec![no_text, second.clone(), third], &[2, 3], &[0]),
            (vec![first.clone(), first, second], &[1, 2], &[]),
            (Vec::new(), &[], &[]),
        ];
        for (shortlist, stories, unreadable) in cases {
            assert_eq!(check_entries(&shortlist, None, stories).await.unreadable, unreadable);
        }
    }

    #[tokio::test]
    async fn an_unusable_model_is_replaced_only_if_the_owner_allows_it() {
        let empty_folder = tempfile::tempdir().unwrap();
        let cases: [(bool, &[i64], EditorKind, &str); 2] = [
            (true, &[1, 2], EditorKind::Builtin, "The builtin editor wrote this draft"),
            (false, &[], EditorKind::Agent, "The model was stopped"),
        ];
        for (fallback, stories, editor, warning) in cases {
            let api_key_file = Some(empty_folder.path().join("missing-key"));
            let model = Model { api_key_file, fallback, ..Model::default() };
            let edited = check_entries(&fixture::shortlist(), Some(&model), stories).await;
            assert_eq!(edited.editor, editor);
            assert_eq!(edited.failed, !fallback);
            assert!(edited.warning.unwrap().starts_with(warning));
        }
    }

    #[tokio::test]
    async fn the_builtin_editor_steps_in_only_where_a_briefing_lacks_entries() {
        let work = async |state: &mut EditState<'_>| {
            let briefing = *state.assignment;
            let task = Task::Question(Question { text: "When?", earlier: &[] });
            let question = Assignment { task, ..briefing };
            let broken = Fault::Unusable("broken".into());
            let limit = Fault::Limit("over budget".into());
            for (case, assignment, kept, fault, expected) in [
                ("nothing written", briefing, 0, &broken, true),
                ("a place is free", briefing, 1, &broken, true),
                ("every place is taken", briefing, 2, &broken, false),
                ("a limit, with nothing written", briefing, 0, &limit, true),
                ("a limit, with an entry", briefing, 1, &limit, false),
                ("a question", question, 0, &broken, false),
            ] {
                assert_eq!(builtin_may_step_in(&assignment, kept, fault), expected, "{case}");
            }
        };
        Fixture::new().with_state(&[], work).await;
    }
}
