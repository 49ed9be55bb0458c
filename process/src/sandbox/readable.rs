//! What every confined program may read: the system, and the languages on the organiser's PATH.
//!
//! Nothing here depends on a bot's command, so no entry can widen it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{env, fs};

#[rustfmt::skip]
const SYSTEM: &[&str] = &[
    "/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store",
    "/dev/zero", "/dev/random", "/dev/urandom", "/proc/cpuinfo", "/proc/meminfo", "/sys/devices/system/cpu",
    "/etc/ssl/openssl.cnf",
];
/// How the names begin of what runtimes need in `/etc`. The rest holds secrets, which root could read.
#[rustfmt::skip]
const IN_ETC: &[&str] = &[
    "ld.so.", "ld-musl", "alternatives", "localtime", "timezone", "locale.", "os-release", "nsswitch.conf", "passwd",
    "group", "mime.types", "crypto-policies", "java", "python", "perl", "php", "mono", "ghc",
];
#[rustfmt::skip]
const LANGUAGES: &[&str] = &[
    "python3", "python", "pypy3", "node", "java", "javac", "cc", "c++", "clang", "rustc", "go", "ruby", "perl", "php",
    "lua", "julia",
];
/// These choose among a language's installed versions.
const PASSED_ON: &[&str] = &["PYENV_VERSION", "RBENV_VERSION", "RUSTUP_TOOLCHAIN", "JAVA_HOME"];

/// The readable paths, and an environment in which to find the languages there.
pub(super) fn survey(mut paths: Vec<PathBuf>) -> (Vec<PathBuf>, BTreeMap<String, String>) {
    let home = env::home_dir().and_then(|home| home.canonicalize().ok()).unwrap_or_else(|| "/".into());
    let search_path: Vec<PathBuf> =
        env::split_paths(&env::var_os("PATH").unwrap_or_default()).filter(|folder| folder.is_absolute()).collect();
    let mut variables = BTreeMap::from([("LANG".to_owned(), "C.UTF-8".to_owned())]);
    variables.extend(PASSED_ON.iter().filter_map(|&name| Some((name.to_owned(), env::var(name).ok()?))));

    paths.extend(SYSTEM.iter().map(PathBuf::from));
    let etc = fs::read_dir("/etc").into_iter().flatten().flatten();
    let is_needed =
        |entry: &fs::DirEntry| IN_ETC.iter().any(|start| entry.file_name().to_string_lossy().starts_with(start));
    paths.extend(etc.filter(is_needed).map(|entry| entry.path()));
    for language in LANGUAGES {
        let Some(found) = search_path.iter().map(|folder| folder.join(language)).find(|path| path.is_file()) else {
            continue;
        };
        // A virtual environment's Python is a link to another installation, and needs both.
        let programs = [found.canonicalize().ok(), Some(found)];
        paths.extend(programs.iter().flatten().filter_map(|program| installation(program, &home)));
    }
    paths.extend(rust(&home, &mut variables));

    let real: BTreeSet<PathBuf> = paths.iter().filter_map(|path| path.canonicalize().ok()).collect();
    let mut readable: Vec<PathBuf> = real.into_iter().filter(|path| path.to_str().is_some()).collect();
    readable.dedup_by(|inner, outer| inner.starts_with(outer));
    let is_readable =
        |folder: &&PathBuf| folder.canonicalize().is_ok_and(|real| readable.iter().any(|path| real.starts_with(path)));
    let usable = env::join_paths(search_path.iter().filter(is_readable)).unwrap_or_default();
    variables.insert("PATH".into(), usable.to_string_lossy().into_owned());
    (readable, variables)
}

/// The folder that a language was installed in, unless that holds a person's other things too.
fn installation(program: &Path, home: &Path) -> Option<PathBuf> {
    let folder = program.parent()?;
    let prefix = folder.parent()?.canonicalize().ok()?;
    let is_laid_out = folder.ends_with("shims") || (folder.ends_with("bin") && prefix.join("lib").is_dir());
    (is_laid_out && !home.starts_with(&prefix) && !prefix.ends_with(".local")).then_some(prefix)
}

/// Rustup's toolchains and the crates that Cargo has fetched, but not Cargo's credentials.
fn rust(home: &Path, variables: &mut BTreeMap<String, String>) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    let parts: [(_, _, &[&str]); 2] =
        [("RUSTUP_HOME", ".rustup", &[""]), ("CARGO_HOME", ".cargo", &["bin", "registry", "config.toml", "config"])];
    for (variable, default, parts) in parts {
        let Ok(folder) = env::var_os(variable).map_or_else(|| home.join(default), PathBuf::from).canonicalize() else {
            continue;
        };
        paths.extend(parts.iter().map(|part| folder.join(part)));
        variables.insert(variable.into(), folder.to_string_lossy().into_owned());
        variables.insert("CARGO_NET_OFFLINE".into(), "true".into());
    }
    paths
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_language_in_a_home_folders_bin_does_not_open_that_home() {
        let folder = tempfile::tempdir().unwrap();
        let home = folder.path().canonicalize().unwrap();
        for prefix in ["", ".local", "miniconda"] {
            fs::create_dir_all(home.join(prefix).join("lib")).unwrap();
        }
        let found = |program: &str| installation(&home.join(program), &home);
        assert_eq!([found("bin/python3"), found(".local/bin/python3")], [None, None]);
        assert_eq!(found("miniconda/bin/python3"), Some(home.join("miniconda")));
    }
}
