//! The machine that bots are built and run on.

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use referee_process::{survey, sys};
use serde::{Deserialize, Serialize};

use super::languages::{LANGUAGES, PYTHON_ONLY, current_languages};
use super::python_packages::PythonPackages;
use crate::error::{Error, Result};
use crate::pool::Workers;
use crate::spec::{Command, Languages, Sandbox};
use crate::system::Cancel;

/// How this machine runs bots: in a sandbox that lets them use its languages, or with no sandbox.
///
/// It has no default. It comes from looking at the machine, or from what a stored run found there.
#[derive(Clone, Debug)]
pub struct Host {
    sandbox: Option<Arc<Sandbox>>,
    languages: Arc<Languages>,
    packages: Option<Arc<PythonPackages>>,
    /// If these are remote, they build and run the bots, with this machine's choice of sandbox and packages.
    workers: Workers,
}

/// How a worker is to set up its machine.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct HostOrder {
    /// `None` without the sandbox. Otherwise what bots may read here, and so there too if it exists.
    pub(crate) readable: Option<Vec<PathBuf>>,
    pub(crate) python_packages: Vec<String>,
    /// Their exact versions here.
    pub(crate) installed_packages: Vec<String>,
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
            return Ok(Host { sandbox: None, languages, packages: None, workers: Workers::default() });
        }
        let runtimes: Vec<_> = LANGUAGES.iter().map(|language| &language.runtime).collect();
        let (readable, env) = survey(also_readable.to_vec(), &runtimes, &languages.0);
        let sandbox = Sandbox { landlock_abi: landlock_abi()?, readable, env };
        Ok(Host { sandbox: Some(sandbox.into()), languages, packages: None, workers: Workers::default() })
    }

    /// The machine as a stored run found it. The run goes on with that, so that all its matches have one sandbox.
    pub fn as_recorded(sandbox: Option<Sandbox>) -> Host {
        let languages = current_languages().into();
        Host { sandbox: sandbox.map(Arc::new), languages, packages: None, workers: Workers::default() }
    }

    /// This machine, set up as a referee asks of its worker. Packages are installed in `folder`.
    pub(crate) fn as_ordered(order: &HostOrder, folder: &Path) -> Result<Host> {
        let readable: Vec<PathBuf> = order.readable.iter().flatten().filter(|path| path.exists()).cloned().collect();
        let host = Host::survey(order.readable.is_some(), &readable)?;
        let settings = folder.join("settings");
        if !order.python_packages.is_empty() {
            PythonPackages::new(&order.python_packages, &settings).require_versions(&order.installed_packages)?;
        }
        host.with_python_packages(&order.python_packages, Some(&settings))
    }

    pub(super) fn order(&self) -> HostOrder {
        let readable = self.sandbox().map(|sandbox| &sandbox.readable);
        HostOrder {
            // JSON cannot hold a name that is not UTF-8.
            readable: readable.map(|paths| paths.iter().filter(|path| path.to_str().is_some()).cloned().collect()),
            python_packages: self.python_packages().to_vec(),
            installed_packages: self.installed_python_packages(),
        }
    }

    /// The same machine, whose bots these workers run.
    pub fn on(self, workers: Workers) -> Host {
        if let Some(remote) = workers.remote.filter(|_| self.is_sandboxed()) {
            remote.require_sandbox();
        }
        Host { workers, ..self }
    }

    pub(crate) fn workers(&self) -> Workers {
        self.workers
    }

    /// The same machine, with these packages in the `python3` that bots get. They are installed if they are not there.
    /// `settings` is the absolute path of the file that lists them.
    pub fn with_python_packages(self, listed: &[String], settings: Option<&Path>) -> Result<Host> {
        let Some(settings) = settings.filter(|_| !listed.is_empty()) else { return Ok(self) };
        let packages = PythonPackages::new(listed, settings);
        packages.install_if_needed(&Cancel::default())?;

        let mut languages = Languages::clone(&self.languages);
        put_first_on_path(&mut languages.0, &packages);
        let sandbox = self.sandbox().cloned().map(|mut sandbox| {
            // The environment is of no use without the Python that it was made from.
            let only_it = BTreeMap::from([("PATH".into(), packages.programs_folder().to_string_lossy().into_owned())]);
            let (needed, _) = survey(vec![packages.folder().to_owned()], &[&PYTHON_ONLY], &only_it);
            sandbox.readable.extend(needed);
            sandbox.readable.sort_unstable();
            sandbox.readable.dedup_by(|inner, outer| inner.starts_with(outer));
            put_first_on_path(&mut sandbox.env, &packages);
            Arc::new(sandbox)
        });
        Ok(Host { sandbox, languages: languages.into(), packages: Some(packages.into()), ..self })
    }

    /// As the organiser listed them.
    pub fn python_packages(&self) -> &[String] {
        self.packages.as_ref().map_or(&[], |packages| packages.listed())
    }

    pub(super) fn installed_python_packages(&self) -> Vec<String> {
        self.packages.as_ref().map(|packages| packages.installed()).unwrap_or_default()
    }

    /// Installs its packages again if they are no longer as they were installed.
    /// Returns whether they have been lost since that time, in which case a bot's failure may not be its own.
    pub fn restore_packages(&self, since: SystemTime, cancel: &Cancel) -> Result<bool> {
        let Some(packages) = &self.packages else { return Ok(false) };
        packages.install_if_needed(cancel)?;
        Ok(packages.installed_at().is_some_and(|time| time > since))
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

fn put_first_on_path(variables: &mut BTreeMap<String, String>, packages: &PythonPackages) {
    let first = packages.programs_folder();
    let others = variables.get("PATH").into_iter().flat_map(env::split_paths).filter(|folder| *folder != first);
    if let Ok(path) = env::join_paths([first.clone()].into_iter().chain(others)) {
        variables.insert("PATH".into(), path.to_string_lossy().into_owned());
    }
    variables.insert("VIRTUAL_ENV".into(), packages.folder().to_string_lossy().into_owned());
}

/// The kernel's Landlock version, or an error if the kernel cannot enforce the sandbox.
pub(super) fn landlock_abi() -> Result<u32> {
    let outcome = "No bot was run. The sandbox is never weakened to fit. To run the bots with all your rights instead, \
                   write this line in the settings: sandbox = false";
    sys::sandbox_support().map_err(|why| Error::Input(format!("the sandbox cannot be enforced: {why}\n{outcome}")))
}
