//! Finds that a server has read only a part of the prompt, and said nothing.

use std::cell::Cell;

use super::{Prompt, Turn};

/// A little under 1024, the smallest count that is looked for.
const LEAST_READ: u64 = 1000;
/// "Just under" a power of two is by less than one part in this many.
const NEARNESS: u64 = 40;

#[derive(Default)]
pub struct CutWatch {
    /// The size of the conversation's last prompt, and how many tokens of it were read.
    last: Cell<Option<(u64, u64)>>,
}

impl CutWatch {
    /// `size` is our estimate, which errs high by less than half, and `read` is the server's count.
    pub fn was_cut(&self, prompt: &Prompt, size: u64, read: u64, is_ollama: bool) -> bool {
        // A server reads about its context. Ollama reads half of it, and two tokens more.
        let is_a_context_size = read >= LEAST_READ
            && (read.next_power_of_two() - read < read / NEARNESS || (read - 2).is_power_of_two());
        let is_cut_short = is_a_context_size && read < size / 2;
        let is_cut_at_any_context = is_ollama && read >= LEAST_READ && read < size / 3;
        is_cut_short || is_cut_at_any_context || (is_ollama && self.has_dropped_turns(prompt, size, read))
    }

    /// Before it cuts, Ollama drops whole messages from the front, so that a longer conversation counts as less.
    fn has_dropped_turns(&self, prompt: &Prompt, size: u64, read: u64) -> bool {
        if prompt.tools.is_empty() {
            return false;
        }
        let goes_on = matches!(prompt.turns.last(), Some(Turn::Results(_)));
        let last = self.last.replace(Some((size, read)));
        goes_on && last.is_some_and(|(last_size, last_read)| size > last_size && read < last_read)
    }
}
