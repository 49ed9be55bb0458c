//! What only a ladder stores: its conditions, and what each version's check found.

use referee_game::Rules;
use serde::{Deserialize, Serialize};

use super::explanation::StoredExplanation;
use super::game::{StoredFault, StoredLogEntry};
use crate::record::{Finding, Grade, Step};
use crate::spec::{Conditions, Limits};

#[derive(Serialize, Deserialize)]
pub(in crate::store) struct StoredConditions {
    games: u32,
    sandbox: bool,
    rules: Rules,
    limits: Limits,
    #[serde(default)]
    python_packages: Vec<String>,
}

impl From<Conditions> for StoredConditions {
    fn from(conditions: Conditions) -> StoredConditions {
        let Conditions { games, sandbox, rules, limits, python_packages } = conditions;
        StoredConditions { games, sandbox, rules, limits, python_packages }
    }
}

impl From<StoredConditions> for Conditions {
    fn from(stored: StoredConditions) -> Conditions {
        let StoredConditions { games, sandbox, rules, limits, python_packages } = stored;
        Conditions { games, sandbox, rules, limits, python_packages }
    }
}

#[derive(Serialize, Deserialize)]
pub(in crate::store) struct StoredFinding {
    step: Step,
    result: Grade,
    detail: StoredExplanation,
    #[serde(skip_serializing_if = "Option::is_none")]
    fault: Option<StoredFault>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    log: Vec<StoredLogEntry>,
}

impl From<Finding> for StoredFinding {
    fn from(finding: Finding) -> StoredFinding {
        StoredFinding {
            step: finding.step,
            result: finding.grade,
            detail: finding.detail.into(),
            fault: finding.fault.map(Into::into),
            log: finding.log.into_iter().map(Into::into).collect(),
        }
    }
}

impl From<StoredFinding> for Finding {
    fn from(stored: StoredFinding) -> Finding {
        Finding {
            step: stored.step,
            grade: stored.result,
            detail: stored.detail.into(),
            fault: stored.fault.map(Into::into),
            log: stored.log.into_iter().map(Into::into).collect(),
        }
    }
}
