//! An explanation, in its parts.

use serde::{Deserialize, Serialize};

use crate::text::{self, Explanation};

#[derive(Serialize, Deserialize)]
pub(in crate::store) struct StoredExplanation {
    summary: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    command: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    details: Vec<String>,
}

impl From<Explanation> for StoredExplanation {
    fn from(explanation: Explanation) -> StoredExplanation {
        let Explanation { summary, command, details } = explanation;
        StoredExplanation { summary, command, details }
    }
}

impl From<StoredExplanation> for Explanation {
    /// An `Explanation` must be safe to print, and anyone may have written the file. Escaping twice changes nothing.
    fn from(stored: StoredExplanation) -> Explanation {
        let explanation = Explanation {
            summary: text::escape(&stored.summary),
            command: stored.command.as_deref().map(text::escape),
            details: stored.details.iter().map(|line| text::escape(line)).collect(),
        };
        explanation.bounded()
    }
}
