//! Gets a JSON value out of what a model wrote.

use anyhow::{Result, bail};
use serde::de::DeserializeOwned;

use super::{Fault, Llm, Prompt, Purpose, Turn};

/// How often the model is asked before its broken JSON is given up on.
const TRIES: usize = 3;

impl Llm<'_> {
    /// The answer stays in `prompt`, so that the conversation can go on.
    pub async fn ask_for_json<T: DeserializeOwned>(
        &self,
        prompt: &mut Prompt,
        purpose: Purpose,
    ) -> Result<T> {
        for _ in 0..TRIES {
            let reply = self.ask(prompt, purpose).await?;
            prompt.turns.push(Turn::Assistant(reply.raw));
            match parse(&reply.text) {
                Ok(answer) => return Ok(answer),
                Err(fault) => prompt.turns.push(Turn::User(format!(
                    "That cannot be used: {fault}. Answer with the JSON object alone."
                ))),
            }
        }
        bail!(Fault::Unusable(format!(
            "the model gave broken JSON {TRIES} times; try [model] json_mode, or a larger model"
        )))
    }
}

/// Chatter and code fences around the object are ignored.
pub fn parse<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    let mut first_fault = None;
    let mut rest = text;
    while let Some(start) = rest.find('{') {
        let mut values = serde_json::Deserializer::from_str(&rest[start..]).into_iter::<serde_json::Value>();
        let (fault, length) = match values.next() {
            Some(Ok(value)) => match T::deserialize(value) {
                Ok(answer) => return Ok(answer),
                Err(fault) => (fault.to_string(), values.byte_offset()),
            },
            // An object inside one that was cut off is not the answer.
            Some(Err(fault)) if fault.is_eof() => return Err("the JSON is cut off".into()),
            Some(Err(fault)) => (fault.to_string(), 1),
            None => break,
        };
        first_fault.get_or_insert(fault);
        rest = &rest[start + length..];
    }
    Err(first_fault.unwrap_or_else(|| "it holds no JSON object".into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug, PartialEq, serde::Deserialize)]
    struct Answer {
        n: u8,
    }

    #[test]
    fn the_object_is_found_among_chatter_but_not_inside_a_cut_off_one() {
        assert_eq!(parse("Sure {here}:\n```json\n{\"n\": 1}\n``` Anything else?"), Ok(Answer { n: 1 }));
        assert!(parse::<Answer>(r#"{"all": [{"n": 1}, {"n"#).is_err());
    }
}
