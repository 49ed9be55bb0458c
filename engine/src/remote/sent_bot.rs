//! A bot that workers run, and what is known of where it works.

use std::sync::Mutex;

use super::folder::SentFolder;
use crate::record::Finding;
use crate::system::lock;
use crate::text::Untrusted;

pub(crate) struct SentBot {
    /// A builtin has none.
    pub(crate) files: Option<SentFolder>,
    pub(super) history: Mutex<History>,
}

#[derive(Default)]
pub(super) struct History {
    pub(super) failures: Vec<Failure>,
    /// It has played a match after it was seen to start properly, so a crash at its start is the worker's doing.
    pub(super) is_proven: bool,
    /// It crashes in its first game on every worker, so that is its own doing.
    pub(super) always_crashes: bool,
    /// The findings with which it was given up, as no worker can run it.
    pub(super) given_up: Option<Vec<Finding>>,
}

/// A worker on which it does not work.
pub(super) struct Failure {
    pub(super) link: u64,
    pub(super) launcher: usize,
    pub(super) languages: String,
    pub(super) findings: Vec<Finding>,
    /// A program that the worker lacks although the referee's machine has it, so that it is no mistake of the bot's.
    pub(super) lacking: Option<Untrusted>,
}

impl SentBot {
    pub(crate) fn new(files: Option<SentFolder>) -> SentBot {
        SentBot { files, history: Mutex::default() }
    }

    /// Whether a worker must see it get through a game before it lets it play a match.
    pub(crate) fn must_be_tried_first(&self) -> bool {
        self.files.is_some() && !lock(&self.history).always_crashes
    }

    /// Why no worker can run it, once that has been found.
    pub(crate) fn given_up(&self) -> Option<Vec<Finding>> {
        lock(&self.history).given_up.clone()
    }
}

impl Failure {
    /// Whether it was built and found, and failed only when it was run.
    pub(super) fn is_crash(&self) -> bool {
        self.findings.iter().any(|finding| finding.fault.is_some())
    }
}
