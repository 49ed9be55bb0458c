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
    // Only the bundles of public certificates, as keys are sometimes kept beside them.
    "/etc/ssl/certs/ca-certificates.crt", "/etc/ssl/certs/java/cacerts", "/etc/ssl/cert.pem", "/etc/ssl/ca-bundle.pem",
    "/etc/pki/tls/certs/ca-bundle.crt",
    // Maven's launcher, without the passwords in its `settings.xml`.
    "/etc/maven/m2.conf", "/etc/maven/logging",
];
/// Prefixes of the names in `/etc` that runtimes need. The rest may hold secrets, which root could read.
#[rustfmt::skip]
const IN_ETC: &[&str] = &[
    "ld.so.", "ld-musl", "alternatives", "localtime", "timezone", "locale.", "os-release", "nsswitch.conf", "passwd",
    "group", "mime.types", "crypto-policies", "debian_version", "lsb-release", "protocols", "services", "terminfo",
];
/// Git stops if it cannot read `/etc/gitconfig`, which may hold tokens.
const ENV: &[(&str, &str)] = &[("LANG", "C.UTF-8"), ("GIT_CONFIG_NOSYSTEM", "1")];

/// What one language needs in the sandbox.
pub struct Runtime {
    /// The programs that run a script.
    pub interpreters: &'static [&'static str],
    pub compilers: &'static [&'static str],
    /// Prefixes of the names of its files in `/etc`.
    pub in_etc: &'static [&'static str],
    /// The organiser's variables that are passed on, as they choose among installed versions.
    pub passed_on: &'static [&'static str],
    /// Variables that keep its tools away from what the sandbox closes.
    pub env: &'static [(&'static str, &'static str)],
    pub homes: &'static [Home],
    /// A variable to set to its installation, for a compiler that would look for that through `/proc`.
    pub root_variable: Option<&'static str>,
}

/// A folder in which a toolchain keeps its files, which may include credentials.
pub struct Home {
    /// The variable that names the folder. Without it, the folder is `default` in the organiser's home.
    pub variable: &'static str,
    pub default: &'static str,
    pub readable: &'static [&'static str],
    /// Variables to set where the folder exists.
    pub env: &'static [(&'static str, &'static str)],
}

/// The readable paths, and an environment in which to find the languages there. `given` has the organiser's variables.
pub fn survey(
    mut paths: Vec<PathBuf>,
    runtimes: &[&Runtime],
    given: &BTreeMap<String, String>,
) -> (Vec<PathBuf>, BTreeMap<String, String>) {
    let home = env::home_dir().and_then(|home| home.canonicalize().ok()).unwrap_or_else(|| "/".into());
    let search_path: Vec<PathBuf> =
        env::split_paths(given.get("PATH").map_or("", String::as_str)).filter(|folder| folder.is_absolute()).collect();
    let fixed = ENV.iter().chain(runtimes.iter().flat_map(|runtime| runtime.env));
    let mut variables: BTreeMap<String, String> = fixed.map(|&(name, value)| (name.into(), value.into())).collect();
    let passed_on = runtimes.iter().flat_map(|runtime| runtime.passed_on);
    for &name in passed_on {
        if let Some(value) = given.get(name) {
            variables.insert(name.to_owned(), value.clone());
        }
    }

    paths.extend(SYSTEM.iter().map(PathBuf::from));
    paths.extend(needed_in_etc(runtimes));
    for runtime in runtimes {
        for program in [runtime.interpreters, runtime.compilers].concat() {
            let Some(found) = search_path.iter().map(|folder| folder.join(program)).find(|path| path.is_file()) else {
                continue;
            };
            // A virtual environment's Python is a link to another installation, and needs both.
            let real = found.canonicalize().ok().and_then(|real| installation(&real, &home));
            paths.extend(installation(&found, &home));
            if let (Some(name), Some(root)) = (runtime.root_variable, &real)
                && root.join("src").is_dir()
                && root.join("pkg").is_dir()
            {
                variables.insert(name.into(), root.to_string_lossy().into_owned());
            }
            paths.extend(real);
        }
    }
    for tool in runtimes.iter().flat_map(|runtime| runtime.homes) {
        let folder = given.get(tool.variable).map_or_else(|| home.join(tool.default), PathBuf::from);
        let Ok(folder) = folder.canonicalize() else { continue };
        paths.extend(tool.readable.iter().map(|part| folder.join(part)));
        variables.insert(tool.variable.into(), folder.to_string_lossy().into_owned());
        variables.extend(tool.env.iter().map(|&(name, value)| (name.into(), value.into())));
    }

    let real: BTreeSet<PathBuf> = paths.iter().filter_map(|path| path.canonicalize().ok()).collect();
    let mut readable: Vec<PathBuf> = real.into_iter().filter(|path| path.to_str().is_some()).collect();
    readable.dedup_by(|inner, outer| inner.starts_with(outer));
    let is_readable =
        |folder: &&PathBuf| folder.canonicalize().is_ok_and(|real| readable.iter().any(|path| real.starts_with(path)));
    let usable = env::join_paths(search_path.iter().filter(is_readable)).unwrap_or_default();
    variables.insert("PATH".into(), usable.to_string_lossy().into_owned());
    (readable, variables)
}

/// The files and folders in `/etc` that the system or one of the runtimes needs.
fn needed_in_etc(runtimes: &[&Runtime]) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir("/etc") else { return Vec::new() };
    let mut needed = Vec::new();
    for entry in entries.flatten() {
        let name = entry.file_name();
        let mut prefixes = IN_ETC.iter().chain(runtimes.iter().flat_map(|runtime| runtime.in_etc));
        if prefixes.any(|prefix| is_named(&name.to_string_lossy(), prefix)) {
            needed.push(entry.path());
        }
    }
    needed
}

/// A prefix must end where a word does: `php` stands for `php8`, but not for `phpmyadmin` and its passwords.
fn is_named(name: &str, prefix: &str) -> bool {
    name.strip_prefix(prefix).is_some_and(|rest| prefix.ends_with('.') || !rest.starts_with(char::is_alphabetic))
}

/// The folder that a language was installed in, unless that holds a person's other things too.
fn installation(program: &Path, home: &Path) -> Option<PathBuf> {
    let folder = program.parent()?;
    let prefix = folder.parent()?.canonicalize().ok()?;
    let has_parts = ["lib", "conda-meta", "pkg"].iter().any(|part| prefix.join(part).is_dir());
    let is_laid_out = folder.ends_with("shims") || (folder.ends_with("bin") && has_parts);
    let holds_personal_files = home.starts_with(&prefix) || prefix.ends_with(".local");
    (is_laid_out && !holds_personal_files).then_some(prefix)
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use super::*;

    #[test]
    fn a_prefix_in_etc_covers_versions_but_not_other_programs() {
        assert!(is_named("php", "php") && is_named("java-17-openjdk", "java") && is_named("ld.so.cache", "ld.so."));
        assert!(!is_named("phpmyadmin", "php") && !is_named("monotone", "mono"));
    }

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
