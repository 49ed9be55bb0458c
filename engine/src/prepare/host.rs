//! The machine that bots are built and run on.

use std::path::PathBuf;
use std::sync::Arc;

use referee_process::{survey, sys};

use super::languages::LANGUAGES;
use crate::error::{Error, Result};
use crate::spec::Sandbox;

/// How this machine runs bots: in a sandbox that lets them use its languages, or with no sandbox.
///
/// It has no default. It comes from looking at the machine, or from what a stored run found there.
#[derive(Clone, Debug)]
pub struct Host {
    sandbox: Option<Arc<Sandbox>>,
}

impl Host {
    /// Looks at this machine. Its sandbox lets bots read the system, the languages on PATH, and `also_readable`.
    pub fn survey(is_sandboxed: bool, also_readable: &[PathBuf]) -> Result<Host> {
        if !is_sandboxed {
            return Ok(Host { sandbox: None });
        }
        let runtimes: Vec<_> = LANGUAGES.iter().map(|language| &language.runtime).collect();
        let (readable, env) = survey(also_readable.to_vec(), &runtimes);
        let sandbox = Sandbox { landlock_abi: landlock_abi()?, readable, env };
        Ok(Host { sandbox: Some(sandbox.into()) })
    }

    /// The machine as a stored run found it. The run goes on with that, so that all its matches have one sandbox.
    pub fn as_recorded(sandbox: Option<Sandbox>) -> Host {
        Host { sandbox: sandbox.map(Arc::new) }
    }

    pub fn sandbox(&self) -> Option<&Sandbox> {
        self.sandbox.as_deref()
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
