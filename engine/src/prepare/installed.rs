//! Which languages a bot can use on this machine, and their versions.

use std::time::Duration;

use referee_process::{Child, Ending, Scratch, StartError};
use serde::{Deserialize, Serialize};

use super::host::Host;
use super::languages::LANGUAGES;
use super::launch;
use crate::error::{Error, Result, cause};
use crate::remote::Effort;
use crate::remote::messages::TaskKind;
use crate::spec::{Command, Limits};
use crate::system::{Cancel, RealPath};
use crate::text::Untrusted;

const MAX_TIME: Duration = Duration::from_secs(10);
const MAX_OUTPUT_BYTES: usize = 4096;

#[derive(Clone, Serialize, Deserialize)]
pub struct InstalledLanguage {
    pub name: Untrusted,
    /// Of its interpreter or compiler.
    pub version: Untrusted,
}

/// What a bot can use on one host.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Installed {
    pub languages: Vec<InstalledLanguage>,
    /// Such as `numpy==2.4.6`: the organiser's packages, and those that they need.
    pub python_packages: Vec<String>,
}

impl Installed {
    /// With remote workers, it is what one of them has.
    pub fn on(host: &Host, limits: &Limits, cancel: &Cancel) -> Result<Installed> {
        let Some(remote) = host.workers().remote else {
            let languages = languages(host, limits)?;
            return Ok(Installed { languages, python_packages: host.installed_python_packages() });
        };
        let listed = remote.run(&[], Effort::EachKindOfWorker, cancel, |seat| {
            seat.start(TaskKind::ListLanguages, &(host.order(), limits))?;
            seat.answer()
        })?;
        Ok(listed.unwrap_or_default())
    }
}

/// Asks each one as a build would start it. So one that the sandbox hides, or that does not work there, is not listed.
fn languages(host: &Host, limits: &Limits) -> Result<Vec<InstalledLanguage>> {
    let no_folder = |error| Error::Failed(format!("cannot make a temporary folder: {}", cause(&error)));
    let folder = tempfile::tempdir().map_err(no_folder)?;
    let command = Command { dir: folder.path().real_path().map_err(no_folder)?, ..Command::default() };
    let mut installed = Vec::new();
    for language in LANGUAGES.iter().filter(|language| !language.version_command.is_empty()) {
        let argv: Vec<String> = language.version_command.split(' ').map(str::to_owned).collect();
        let output = output_of(&argv, &command, host, limits)?;
        if let Some(version) = output.as_deref().and_then(version_in) {
            installed.push(InstalledLanguage { name: language.names[0].into(), version: version.into() });
        }
    }
    Ok(installed)
}

/// `None` if it does not run.
fn output_of(argv: &[String], command: &Command, host: &Host, limits: &Limits) -> Result<Option<String>> {
    let Ok(launch) = launch::of_build(argv, command, host, limits) else { return Ok(None) };
    let mut scratch = Scratch::default();
    let mut child = match Child::start(&launch, &mut scratch, 0, &Cancel::default()) {
        Ok(child) => child,
        Err(StartError::Program(_)) => return Ok(None),
        Err(StartError::Referee(error)) => return Err(error.into()),
    };
    child.close_stdin();
    let keep = |kept: &mut Vec<u8>, bytes: &[u8]| kept.extend(bytes.iter().take(MAX_OUTPUT_BYTES - kept.len()));
    let mut stdout = Vec::new();
    let mut stderr = Vec::new();
    let ending =
        child.await_work(MAX_TIME, &mut |bytes| keep(&mut stdout, bytes), &mut |bytes| keep(&mut stderr, bytes));
    child.kill(&mut |_| {});
    Ok((ending? == Some(Ending::SUCCESS)).then(|| String::from_utf8_lossy(&[stdout, stderr].concat()).into_owned()))
}

/// The first number that has a dot in it, or else the first number.
fn version_in(output: &str) -> Option<&str> {
    let pieces = output.split(|character: char| !character.is_ascii_digit() && character != '.');
    let mut numbers = pieces.map(|piece| piece.trim_matches('.')).filter(|piece| !piece.is_empty());
    numbers.clone().find(|number| number.contains('.')).or_else(|| numbers.next())
}
