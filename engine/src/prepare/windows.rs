//! Finding a command's program on Windows, so that a `bot.toml` from any system works there.

use std::collections::HashMap;
use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{LazyLock, Mutex, PoisonError};

use super::binary;
use super::reach::Reach;
use crate::text;

/// The names to try for a program that Windows knows under others.
/// `python` comes first, as a virtual environment has no `python3`.
const OTHER_NAMES: &[(&str, &[&str])] = &[
    ("python3", &["python", "python3", "py"]),
    ("python", &["python", "py"]),
    ("cc", &["cc", "gcc", "clang"]),
    ("c++", &["c++", "g++", "clang++"]),
    ("make", &["make", "mingw32-make"]),
];
/// PATHEXT also lists scripts such as `.js`, which only a shell can start.
const RUNNABLE: [&str; 4] = ["exe", "com", "cmd", "bat"];
/// The exit status of the Microsoft Store's stand-in for Python.
const STUB_STATUS: i32 = 9009;

/// Looks in `dir` first, as `cmd` does, and tries each ending in PATHEXT.
pub(super) fn find(name: &str, dir: &Path, search_path: &OsStr) -> Option<PathBuf> {
    candidates(name, dir, search_path).find(|path| !is_store_stub(path))
}

/// What is wrong, if `find` found nothing for a reason that only Windows has.
pub(super) fn explain_missing(name: &str, dir: &Path, search_path: &OsStr) -> Option<String> {
    let shown = text::escape(name);
    if let Some(stub) = candidates(name, dir, search_path).next() {
        let stub = text::path(&stub);
        return Some(format!(
            "`{shown}` is only the Microsoft Store's stub, {stub}, and Python is not installed\n\
             Install it from python.org or from the Store, and then open a new terminal."
        ));
    }
    let file = dir.join(name);
    if !file.is_file() {
        return None;
    }
    match binary::foreign(&Reach::ANYWHERE.first_bytes(&file)) {
        Some(system) => Some(format!("`{shown}` {}", binary::explain(system))),
        None => Some(format!("Windows cannot start `{shown}` by itself\nBegin the command with its interpreter.")),
    }
}

fn candidates<'a>(name: &'a str, dir: &'a Path, search_path: &OsStr) -> impl Iterator<Item = PathBuf> + use<'a> {
    let known = OTHER_NAMES.iter().find(|(usual, _)| *usual == name);
    let names = known.map_or(vec![name], |(_, names)| names.to_vec());
    let folders = env::join_paths([dir.to_owned()].into_iter().chain(env::split_paths(search_path))).ok();
    let found = names.into_iter().flat_map(move |name| which::which_in_all(name, folders.clone(), dir)).flatten();
    found.filter(|path| can_start(path)).map(|path| path.components().collect())
}

fn can_start(path: &Path) -> bool {
    path.extension().is_some_and(|ending| RUNNABLE.iter().any(|known| ending.eq_ignore_ascii_case(known)))
        || binary::is_native(&Reach::ANYWHERE.first_bytes(path))
}

/// The Store's real Python has the same path, so only running it tells the two apart.
fn is_store_stub(path: &Path) -> bool {
    static KNOWN: LazyLock<Mutex<HashMap<PathBuf, bool>>> = LazyLock::new(Mutex::default);
    let is_python = path.file_stem().is_some_and(|stem| stem.to_string_lossy().to_lowercase().starts_with("python"));
    let is_from_store =
        path.parent().is_some_and(|folder| folder.ends_with(Path::new("Microsoft").join("WindowsApps")));
    if !is_python || !is_from_store {
        return false;
    }
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    *known.entry(path.into()).or_insert_with(|| fails_as_the_stub(path))
}

fn fails_as_the_stub(python: &Path) -> bool {
    let status = Command::new(python).arg("--version").stdout(Stdio::null()).stderr(Stdio::null()).status();
    status.is_ok_and(|status| status.code() == Some(STUB_STATUS))
}
