//! What `referee check` found at each step.

use serde::Serialize;

use super::{Fault, LogEntry};

/// In the order in which they are reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    Build,
    Start,
    Hello,
    Placement,
    WholeGames,
    UnknownMessage,
    UnknownFields,
    EndOfInput,
    Time,
    Determinism,
    OtherRules,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Grade {
    Passed,
    /// A league under the rules that were checked does not need it.
    Warning,
    Failed,
}

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub step: Step,
    #[serde(rename = "result")]
    pub grade: Grade,
    /// Inert. The first line is a summary, and any others explain it.
    pub detail: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fault: Option<Fault>,
    /// The lines exchanged and logged just before a fault.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub log: Vec<LogEntry>,
}

impl Finding {
    pub fn new(step: Step, grade: Grade, detail: impl Into<String>) -> Finding {
        Finding { step, grade, detail: detail.into(), fault: None, log: Vec::new() }
    }

    pub fn worst(findings: &[Finding]) -> Grade {
        findings.iter().map(|finding| finding.grade).max().unwrap_or(Grade::Passed)
    }
}
