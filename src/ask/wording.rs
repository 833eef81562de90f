//! Puts an answer into words. Dates are compared here, never by a model.

use chrono::{Datelike, NaiveDate};

use super::{Answer, Outcome};
use crate::{
    collect::calendar,
    domain::{
        cues,
        document::{Document, Passage},
        draft::Evidence,
        language::{Language, say},
        quantity::{Value, quantities},
        terms::term_set,
        text,
        time::Window,
    },
    editor::{Candidate, Edited},
    render::{day_name, label},
    verify::conflict,
};

/// Says whether the one deadline in a sentence has passed. With no year given, it is the day nearest to `written`.
fn compared(sentence: &str, written: NaiveDate, today: NaiveDate, language: Language) -> Option<String> {
    let days: Vec<Value> = quantities(sentence)
        .into_iter()
        .map(|figure| figure.value)
        .filter(|value| matches!(value, Value::Day { .. }))
        .collect();
    let &[Value::Day { month: Some(month), day: Some(day) }] = days.as_slice() else { return None };
    let stated = crate::domain::dates::mentions(sentence).next().map(|date| date.day);
    let nearest = (-1..=1)
        .filter_map(|years| NaiveDate::from_ymd_opt(written.year() + years, month, day))
        .min_by_key(|date| (*date - written).num_days().abs());
    let date = stated.or(nearest).filter(|_| cues::deadline(sentence) && !cues::voids(sentence))?;
    let [name, now] = [date, today].map(|day| day_name(day, language));
    Some(match date.cmp(&today) {
        std::cmp::Ordering::Less => say!(
            language,
            "Today is {now}, so the deadline of {name} has passed.",
            "今天是{now}，{name}的截止日期已过。"
        ),
        std::cmp::Ordering::Equal => say!(language, "That deadline is today.", "今天就是截止日期。"),
        std::cmp::Ordering::Greater => say!(
            language,
            "Today is {now}, so the deadline of {name} is still ahead.",
            "今天是{now}，还没到{name}的截止日期。"
        ),
    })
}

impl Answer {
    fn add_line(&mut self, line: &str) {
        self.text = format!("{}\n{line}", self.text).trim().to_owned();
    }

    pub(super) fn take_from(
        &mut self,
        edited: Edited,
        story: &Candidate,
        topic: &str,
        language: Language,
        window: &Window,
    ) {
        (self.usage, self.notes) =
            (edited.usage, edited.warning.iter().cloned().chain(edited.notes).collect());
        for claim in edited.entries.iter().flat_map(|entry| &entry.claims) {
            let label =
                label(claim, false, language).map(|label| label + language.pick(" ", "")).unwrap_or_default();
            self.add_line(&format!("{label}{}", claim.text));
            let written = claim.evidence[0].published.map_or(window.today(), |date| date.day(window.zone));
            compared(&claim.text, written, window.today(), language)
                .filter(|_| claim.stands())
                .iter()
                .for_each(|line| self.add_line(line));
            self.evidence.extend(claim.evidence.clone());
        }
        match (edited.entries.is_empty(), &edited.warning) {
            (true, Some(warning)) if edited.failed => {
                (self.outcome, self.text) = (Outcome::Failed, warning.clone())
            }
            (true, Some(warning)) if story.documents.is_empty() => {
                (self.outcome, self.text) = (Outcome::NeedsInput, warning.clone())
            }
            (true, Some(_)) => self.give_passages(story, topic, language, window),
            (true, None) => {
                let asks = edited.last_word.map(|words| text::shortened(&text::one_line(&words), 300));
                self.add_line(&say!(
                    language,
                    "The model found no answer in the documents.",
                    "模型未能从资料中找到答案。"
                ));
                asks.iter().for_each(|asks| {
                    self.add_line(&say!(
                        language,
                        "It says (unchecked): {asks}",
                        "模型表示（未经核对）：{asks}"
                    ))
                });
                self.outcome = Outcome::NeedsInput;
            }
            (false, _) => {}
        }
        if edited.hit_limit {
            self.outcome = Outcome::Limit;
        }
    }

    /// The best passages with their dates, newest first.
    pub(super) fn give_passages(
        &mut self,
        story: &Candidate,
        topic: &str,
        language: Language,
        window: &Window,
    ) {
        let (asked, mut documents) = (term_set(topic), story.documents.iter().collect::<Vec<&Document>>());
        documents.sort_by_key(|document| {
            std::cmp::Reverse(document.published.map(|date| date.latest(window.zone)))
        });
        for document in documents {
            let fit = |sentence: &str| {
                term_set(sentence).intersection(&asked).count() + usize::from(cues::correction(sentence))
            };
            let mut best: Vec<(usize, &str)> = document.body().collect();
            best.sort_by_key(|(_, sentence)| std::cmp::Reverse(fit(sentence)));
            best.truncate(if calendar::is_event(&document.link) { 4 } else { 2 });
            best.sort_unstable();
            let written = document.published.map(|date| date.day(window.zone));
            for (number, sentence) in best {
                let is_replaced =
                    conflict::against(sentence, document, &story.documents, window.zone).is_some();
                let mark = if is_replaced {
                    language.pick(" (another source says otherwise)", "（另有来源说法不同）")
                } else {
                    ""
                };
                self.add_line(&format!(
                    "{}{sentence}{mark}",
                    written.map(|day| format!("{day}: ")).unwrap_or_default()
                ));
                compared(sentence, written.unwrap_or(window.today()), window.today(), language)
                    .filter(|_| !is_replaced)
                    .iter()
                    .for_each(|line| self.add_line(line));
                self.evidence.push(Evidence::from(Passage { document, number }));
            }
        }
        self.notes.push(say!(
            language,
            "These are the best matching passages, newest first. No model wrote an answer from them.",
            "以上是最相关的原文，较新的在前；未经模型整理成答案。"
        ));
    }
}
