//! What `referee check` found at each step.

use serde::{Deserialize, Serialize};

use super::fault::Fault;
use super::log::LogEntry;
use crate::spec::BotSpec;
use crate::text::Explanation;

/// The steps of a check, in the order in which they are reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    /// It is there only if a copy of the bot leaves something out.
    Files,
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Grade {
    Passed,
    /// A problem that does not matter in a tournament under the rules that were checked.
    Warning,
    Failed,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finding {
    pub step: Step,
    #[serde(rename = "result")]
    pub grade: Grade,
    pub detail: Explanation,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fault: Option<Fault>,
    /// The lines exchanged and logged just before a fault.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub log: Vec<LogEntry>,
}

impl Step {
    /// Such as `whole games`.
    pub fn title(self) -> String {
        serde_json::json!(self).as_str().unwrap_or_default().replace('_', " ")
    }
}

impl Finding {
    pub fn new(step: Step, grade: Grade, detail: impl Into<Explanation>) -> Finding {
        Finding { step, grade, detail: detail.into(), fault: None, log: Vec::new() }
    }

    /// For a bot that has been built, or needs no build.
    pub fn of_build(bot: &BotSpec) -> Finding {
        let has_build = bot.command().is_some_and(|command| command.build.is_some());
        Finding::new(Step::Build, Grade::Passed, if has_build { "" } else { "none needed" })
    }

    /// What went wrong, with the end of the bot's stderr and the hint where there are any.
    pub fn explanation(&self) -> Explanation {
        let Some(fault) = &self.fault else { return self.detail.clone() };
        let details = fault.hint.lines().chain(fault.stderr.lines()).collect();
        Explanation { details, ..self.detail.clone() }.bounded()
    }

    /// The explanation of the first that has failed.
    pub fn failure_among(findings: &[Finding]) -> Option<Explanation> {
        findings.iter().find(|finding| finding.grade == Grade::Failed).map(Finding::explanation)
    }

    pub fn worst(findings: &[Finding]) -> Grade {
        findings.iter().map(|finding| finding.grade).max().unwrap_or(Grade::Passed)
    }
}
