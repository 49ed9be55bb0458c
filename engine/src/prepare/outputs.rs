//! What a build made, and whether another bot's build has overwritten it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use referee_process::sys;

use super::fingerprint::{FileState, Listing, is_binary, stamp};
use super::host::Host;
use super::languages::Language;
use super::program::locate_on;
use super::reach::Reach;
use crate::spec::Command;
use crate::system::RealPath;

/// Files get their times from a clock that may be this far behind.
const FILE_CLOCK_LAG: Duration = Duration::from_millis(20);

/// The files that a bot will run, as its own build left them.
#[derive(Default)]
pub(super) struct Outputs {
    files: BTreeMap<PathBuf, FileState>,
    /// The program, if it is a binary that the command names by its path.
    binary: Option<PathBuf>,
}

impl Outputs {
    pub(super) fn of(command: &Command, host: &Host, build_began: SystemTime) -> Outputs {
        let reach = &Reach::of(command.top(), host);
        let Ok(program) = locate_on(host, &command.argv, command) else { return Outputs::default() };
        let is_by_path = Path::new(&command.argv[0]).components().count() > 1;
        let binary = (is_by_path && is_binary(&program, reach)).then(|| real(&program));
        let Listing { mut named, others } = Listing::new(&program, command, reach);
        // An interpreter is no output, and may be large. Builds may share other files, such as headers and objects.
        named.retain(|path| is_by_path || *path != program);
        let made =
            others.into_iter().filter(|path| binary.is_none() && is_newer(path, build_began) && can_run(path, reach));
        let files = named.into_iter().chain(made).map(|path| (real(&path), FileState::of(&path, reach))).collect();
        Outputs { files, binary }
    }

    /// A file that both will run, and that their builds left with different contents.
    pub(super) fn clash_with(&self, other: &Outputs) -> Option<&Path> {
        for (path, ours) in &self.files {
            if other.files.get(path).is_some_and(|theirs| theirs.hash != ours.hash) {
                return Some(path);
            }
        }
        None
    }

    /// The binary, if both will run it and the later build found it up to date and left it alone.
    pub(super) fn binary_reused_by(&self, other: &Outputs) -> Option<&Path> {
        let binary = self.binary.as_deref()?;
        let is_reused = self.binary == other.binary && self.files.get(binary) == other.files.get(binary);
        is_reused.then_some(binary)
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = &Path> {
        self.files.keys().map(PathBuf::as_path)
    }
}

/// Where the sandbox cannot pass `chmod` on, as under WSL2, a linker's output is left without its execute bit.
pub(super) fn mark_programs_executable(command: &Command, host: &Host, build_began: SystemTime) {
    let reach = &Reach::of(command.top(), host);
    let program = command.dir.join(&command.argv[0]);
    let others = Listing::new(&program, command, reach).others.into_iter();
    let mut made: Vec<PathBuf> = others
        .filter(|path| path.extension().is_none() && is_newer(path, build_began) && is_binary(path, reach))
        .collect();
    if is_newer(&program, build_began) {
        made.push(program);
    }
    for path in made {
        // An entry could link to a file of the organiser's.
        let path = real(&path);
        if path.starts_with(command.top()) {
            // If this fails, the entry is excluded as not executable.
            let _ = sys::make_executable(&path);
        }
    }
}

/// Whether it is a file for an interpreter, or a binary without a suffix.
fn can_run(path: &Path, reach: &Reach) -> bool {
    match Language::of_file(path) {
        Some(language) => !language.runtime.interpreters.is_empty(),
        None => path.extension().is_none() && is_binary(path, reach),
    }
}

fn is_newer(path: &Path, time: SystemTime) -> bool {
    stamp(path).is_some_and(|(_, changed)| changed >= time - FILE_CLOCK_LAG)
}

fn real(path: &Path) -> PathBuf {
    path.real_path().unwrap_or_else(|_| path.to_owned())
}
