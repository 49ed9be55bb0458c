//! What a copy of a submission leaves out, and why.

use std::collections::{BTreeMap, BTreeSet};

use super::refusal::{MAX_FILES, listed};
use crate::text::Explanation;

const ADVICE: &str = "If the bot needs one of these, add this line to bot.toml: include = [\"ITS_NAME\"]";

/// Those that a bot is most likely to miss come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Why {
    IgnoredByGit,
    Built,
    Environment,
    Leftover,
}

/// A folder stands for all that is in it.
#[derive(Default)]
pub(super) struct LeftOut(BTreeMap<Why, BTreeSet<String>>);

impl LeftOut {
    pub(super) fn add(&mut self, why: Why, path: &str) {
        let paths = self.0.entry(why).or_default();
        if paths.len() < MAX_FILES && !paths.contains(path) {
            paths.insert(path.to_owned());
        }
    }

    /// Whether a bot could need any of it.
    pub(super) fn may_matter(&self) -> bool {
        self.0.keys().any(|&why| why != Why::Leftover)
    }

    /// Such as `a copy leaves out .env (ignored by git)`, and then how to keep a file. `None` if nothing was left out.
    pub(super) fn in_words(&self) -> Option<Explanation> {
        let mut groups = Vec::new();
        for (why, paths) in &self.0 {
            let why = match why {
                Why::IgnoredByGit => "ignored by git",
                Why::Built => "made by a build",
                Why::Environment => "a virtual environment",
                Why::Leftover => "made by tools",
            };
            groups.push(format!("{} ({why})", listed(paths)));
        }
        let advice = if self.may_matter() { ADVICE } else { "" };
        (!groups.is_empty()).then(|| format!("a copy leaves out {}\n{advice}", groups.join("; ")).into())
    }
}
