//! Takes apart the texts that earlier formats stored whole.

use serde_json::{Value, json};

use crate::record::{Fault, LogEntry, Stream};
use crate::store::shapes::StoredExplanation;
use crate::text::Explanation;

/// What came between a hint and its command.
const RERUN_LEAD: &str = " To see it again: referee rerun ";
/// How the note of a retry began. The rest of it was the `error` that the bot was sent.
pub(super) const RETRY_LEAD: &str = "asked again: ";
/// What marked an explanation's second line as its command.
const PROMPT: &str = "$ ";

/// The hint was stored with its command, except in results format 1.
pub(super) fn without_rerun_command(fault: Fault) -> Fault {
    match fault.hint.raw().split_once(RERUN_LEAD) {
        Some((advice, _)) => Fault { hint: advice.into(), ..fault },
        None => Fault { predates_rerun: true, ..fault },
    }
}

pub(super) fn with_retry_error(entry: LogEntry) -> LogEntry {
    if entry.stream != Stream::Note {
        return entry;
    }
    let retry_error = entry.text.raw().strip_prefix(RETRY_LEAD).map(str::to_owned);
    LogEntry { retry_error, ..entry }
}

pub(super) fn split_explanation(text: &str) -> StoredExplanation {
    let mut explanation = Explanation::from(text);
    // The command is taken from the text, as it may have been as long as a line can be even without the prompt.
    if let Some(command) = text.lines().nth(1).and_then(|line| line.strip_prefix(PROMPT)) {
        explanation.command = Some(command.to_owned());
        explanation.details.remove(0);
    }
    explanation.into()
}

/// Splits the explanation under `key` in each object of a list. Anything of another shape is left as it is.
pub(super) fn split_explanations(list: &mut Value, key: &str) {
    let Some(objects) = list.as_array_mut() else { return };
    for explanation in objects.iter_mut().filter_map(|object| object.get_mut(key)) {
        if let Some(text) = explanation.as_str() {
            *explanation = json!(split_explanation(text));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_explanation_is_split_into_the_parts_that_it_was_joined_from() {
        for command in [None, Some("make".to_owned()), Some("m".repeat(1000))] {
            let whole = Explanation { summary: "it failed".into(), command, details: vec!["a".into(), "$ b".into()] };
            assert_eq!(Explanation::from(split_explanation(&whole.to_string())), whole);
        }
    }
}
