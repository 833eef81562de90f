//! Puts an answer into words. Dates are compared here, never by a model.

use chrono::{Datelike, NaiveDate};

use super::{Answer, AskOutcome};
use crate::{
    collect::calendar,
    editor::{Candidate, Edited},
    model::{
        document::{Document, Passage},
        draft::Evidence,
        ids::RunId,
        time::Window,
    },
    render::{day_name, label},
    text::{
        self, cues,
        language::{Language, say},
        quantity::{Value, quantities},
        terms::term_set,
    },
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
    let stated = crate::text::dates::mentions(sentence).next().map(|date| date.day);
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
    pub(super) fn new(run: RunId) -> Self {
        Self {
            run,
            outcome: AskOutcome::Answered,
            text: String::new(),
            lasting: Vec::new(),
            evidence: Vec::new(),
            notes: Vec::new(),
            usage: None,
        }
    }

    fn add_line(&mut self, line: &str) {
        self.text = format!("{}\n{line}", self.text).trim().to_owned();
    }

    fn end_with(&mut self, outcome: AskOutcome, text: String) {
        self.outcome = outcome;
        self.text = text;
    }

    pub(super) fn ask_which(&mut self, events: &[String], language: Language) {
        let names = events.join(language.pick("; ", "；"));
        let question = say!(
            language,
            "Several events fit: {names}. Which do you mean?",
            "有多个日程符合：{names}。你指的是哪一个？"
        );
        self.end_with(AskOutcome::NeedsInput, question);
    }

    pub(super) fn say_nothing_matches(&mut self, language: Language) {
        let advice = say!(
            language,
            "Nothing that was read matches. Try other words, or add the document to an [ask] folder.",
            "已读取的资料中没有相关内容。请换个说法，或把文件放入 [ask] 的文件夹。"
        );
        self.end_with(AskOutcome::NeedsInput, advice);
    }

    pub(super) fn warn_of_unread(&mut self, unread: &[String], language: Language) {
        if unread.is_empty() || self.outcome == AskOutcome::Failed {
            return;
        }
        let names = unread.join("; ");
        let request = say!(
            language,
            "Unverified, because this could not be read: {names}. It may change the answer; please provide a readable copy.",
            "未经核实，因为以下文件无法读取：{names}。它可能改变答案，请提供可读的副本。"
        );
        self.text = format!("{request}\n{}", self.text);
        self.lasting.insert(0, request);
        if self.outcome != AskOutcome::Limit {
            self.outcome = AskOutcome::NeedsInput;
        }
    }

    /// Takes what a model wrote and the checks let through. If there is nothing, says why.
    pub(super) fn take_from(
        &mut self,
        edited: Edited,
        story: &Candidate,
        topic: &str,
        language: Language,
        window: &Window,
    ) {
        self.usage = edited.usage;
        self.notes = edited.warning.iter().cloned().chain(edited.notes).collect();
        for claim in edited.entries.iter().flat_map(|entry| &entry.claims) {
            let label =
                label(claim, false, language).map(|label| label + language.pick(" ", "")).unwrap_or_default();
            let line = format!("{label}{}", claim.text);
            self.add_line(&line);
            self.lasting.push(line);
            let written = claim.evidence[0].published.map_or(window.today(), |date| date.day(window.zone));
            if claim.stands()
                && let Some(line) = compared(&claim.text, written, window.today(), language)
            {
                self.add_line(&line);
            }
            self.evidence.extend(claim.evidence.clone());
        }
        match edited.warning {
            _ if !edited.entries.is_empty() => {}
            Some(warning) if edited.failed => self.end_with(AskOutcome::Failed, warning),
            Some(warning) if story.documents.is_empty() => self.end_with(AskOutcome::NeedsInput, warning),
            Some(_) => self.give_passages(story, topic, language, window),
            None => {
                let nothing = say!(
                    language,
                    "The model found no answer in the documents.",
                    "模型未能从资料中找到答案。"
                );
                self.end_with(AskOutcome::NeedsInput, nothing);
                if let Some(words) = edited.last_word {
                    let words = text::shortened(&text::one_line(&words), 300);
                    self.add_line(&say!(
                        language,
                        "It says (unchecked): {words}",
                        "模型表示（未经核对）：{words}"
                    ));
                }
            }
        }
        if edited.hit_limit {
            self.outcome = AskOutcome::Limit;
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
        let asked = term_set(topic);
        let mut documents: Vec<&Document> = story.documents.iter().collect();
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
                let line = format!("{}{sentence}", written.map(|day| format!("{day}: ")).unwrap_or_default());
                if is_replaced {
                    self.add_line(&say!(
                        language,
                        "{line} (another source says otherwise)",
                        "{line}（另有来源说法不同）"
                    ));
                } else {
                    self.add_line(&line);
                    self.lasting.push(line);
                    if let Some(line) =
                        compared(sentence, written.unwrap_or(window.today()), window.today(), language)
                    {
                        self.add_line(&line);
                    }
                }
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
