//! The machine that bots are built and run on.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use referee_process::{survey, sys};

use super::languages::{LANGUAGES, current_languages};
use crate::error::{Error, Result};
use crate::spec::{Command, Languages, Sandbox};

/// How this machine runs bots: in a sandbox that lets them use its languages, or with no sandbox.
///
/// It has no default. It comes from looking at the machine, or from what a stored run found there.
#[derive(Clone, Debug)]
pub struct Host {
    sandbox: Option<Arc<Sandbox>>,
    languages: Arc<Languages>,
}

impl Host {
    /// Looks at this machine. Its sandbox lets bots read the system, the languages on PATH, and `also_readable`.
    pub fn survey(is_sandboxed: bool, also_readable: &[PathBuf]) -> Result<Host> {
        Host::with_languages(is_sandboxed, also_readable, &current_languages())
    }

    /// Looks at this machine as if the referee had been started with these variables.
    pub fn with_languages(is_sandboxed: bool, also_readable: &[PathBuf], languages: &Languages) -> Result<Host> {
        let languages = Arc::new(languages.clone());
        if !is_sandboxed {
            return Ok(Host { sandbox: None, languages });
        }
        let runtimes: Vec<_> = LANGUAGES.iter().map(|language| &language.runtime).collect();
        let (readable, env) = survey(also_readable.to_vec(), &runtimes, &languages.0);
        let sandbox = Sandbox { landlock_abi: landlock_abi()?, readable, env };
        Ok(Host { sandbox: Some(sandbox.into()), languages })
    }

    /// The machine as a stored run found it. The run goes on with that, so that all its matches have one sandbox.
    pub fn as_recorded(sandbox: Option<Sandbox>) -> Host {
        Host { sandbox: sandbox.map(Arc::new), languages: current_languages().into() }
    }

    pub fn sandbox(&self) -> Option<&Sandbox> {
        self.sandbox.as_deref()
    }

    /// The variables that it gives its bots. Outside the sandbox, they also get the rest of the referee's.
    pub fn env(&self) -> &BTreeMap<String, String> {
        self.sandbox().map_or(&self.languages.0, |sandbox| &sandbox.env)
    }

    /// What a command must have set on top of the referee's own variables, and what unset, to get this host's languages.
    pub(super) fn changes_for(&self, command: &Command) -> (BTreeMap<String, String>, Vec<String>) {
        let mut set = command.env.clone();
        if self.is_sandboxed() {
            return (set, Vec::new());
        }
        let Languages(mut current) = current_languages();
        for (name, value) in self.env() {
            let is_name = |own: &String| if cfg!(windows) { own.eq_ignore_ascii_case(name) } else { own == name };
            if current.remove(name).as_ref() != Some(value) && !command.env.keys().any(is_name) {
                set.insert(name.clone(), value.clone());
            }
        }
        (set, current.into_keys().collect())
    }

    pub fn is_sandboxed(&self) -> bool {
        self.sandbox.is_some()
    }
}

/// The kernel's Landlock version, or an error if the kernel cannot enforce the sandbox.
pub(super) fn landlock_abi() -> Result<u32> {
    let outcome = "No bot was run. The sandbox is never weakened to fit.";
    sys::sandbox_support().map_err(|why| Error::Input(format!("the sandbox cannot be enforced: {why}\n{outcome}")))
}
