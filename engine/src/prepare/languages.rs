//! The one table of programming languages. The sandbox, fingerprints, hints and starters all read it.

use std::env;
use std::path::Path;

use referee_process::{Home, Runtime};

use crate::spec::Languages;

/// Besides those in the table, the variables that say where languages and their libraries are. None holds a secret.
#[rustfmt::skip]
const SEARCH_VARIABLES: &[&str] = &[
    "PATH", "VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONHOME", "PYTHONPATH", "NODE_PATH", "CLASSPATH", "GOROOT", "GEM_HOME",
    "GEM_PATH", "PERL5LIB", "R_LIBS", "JULIA_DEPOT_PATH", "DOTNET_ROOT", "LD_LIBRARY_PATH",
];

pub struct Language {
    /// Its usual name, and then others that people type.
    pub names: &'static [&'static str],
    /// The endings of the files that a program in it is made of.
    pub suffixes: &'static [&'static str],
    pub runtime: Runtime,
    /// The flag that sets the folder for temporary files, for an interpreter that ignores TMPDIR.
    pub scratch_flag: Option<&'static str>,
    /// How to run a bot that comes without a `bot.toml`.
    pub usual: Option<Usual>,
}

/// The usual way to build and run a program in a language.
pub struct Usual {
    /// The endings of the files that a program can start from.
    pub sources: Words,
    /// A file that has one of these in it reads standard input.
    pub input: Words,
    /// The start of the build command. The files follow.
    pub build: Option<&'static str>,
    /// The start of the command that runs it. It is empty if the build makes a binary.
    pub command: &'static str,
}

const NO_NEEDS: Runtime =
    Runtime { interpreters: &[], compilers: &[], in_etc: &[], passed_on: &[], env: &[], homes: &[] };

type Words = &'static [&'static str];

const fn language(names: Words, suffixes: Words, runtime: Runtime) -> Language {
    Language { names, suffixes, runtime, scratch_flag: None, usual: None }
}

/// Rustup's toolchains and the crates that Cargo has fetched, but not Cargo's credentials.
#[rustfmt::skip]
const RUST_HOMES: &[Home] = &[
    Home { variable: "RUSTUP_HOME", default: ".rustup", readable: &[""], env: &[] },
    Home { variable: "CARGO_HOME", default: ".cargo", readable: &["bin", "registry", "config.toml", "config"],
        env: &[("CARGO_NET_OFFLINE", "true")] },
];

/// The machine's `npmrc` may hold credentials, so it stays closed, and npm stops at a file that it cannot read.
/// Unless it is told that there is no network, npm keeps trying for over a minute.
const NPM_ENV: &[(&str, &str)] = &[
    ("NPM_CONFIG_GLOBALCONFIG", "/dev/null"),
    ("NPM_CONFIG_OFFLINE", "true"),
    ("NPM_CONFIG_UPDATE_NOTIFIER", "false"),
];

/// The same goes for `pip.conf`.
const PIP_ENV: &[(&str, &str)] = &[("PIP_CONFIG_FILE", "/dev/null"), ("PIP_NO_INDEX", "1")];

/// After `pip install`, pyenv rewrites its shims, and fails if it cannot. This Bash function takes that step's place.
#[rustfmt::skip]
const PYTHON_HOMES: &[Home] = &[
    Home { variable: "PYENV_ROOT", default: ".pyenv", readable: &[], env: &[("BASH_FUNC_pyenv-rehash%%", "() { :; }")] },
];

const C_INPUT: Words = &["stdin", "STDIN", "scanf", "getchar", "read(0", "cin"];

#[rustfmt::skip]
pub(super) const LANGUAGES: &[Language] = &[
    language(&["python", "py", "python3"], &["py"], Runtime {
        interpreters: &["python3", "python", "pypy3"], in_etc: &["python"], passed_on: &["PYENV_VERSION"],
        env: PIP_ENV, homes: PYTHON_HOMES, ..NO_NEEDS
    }).run_as(&["py"], &["stdin", "input(", "open(0"], None, "python3"),
    language(&["javascript", "js", "node"], &["js", "mjs", "cjs", "ts", "wasm"], Runtime {
        interpreters: &["node"], env: NPM_ENV, ..NO_NEEDS
    }).run_as(&["js", "mjs", "cjs"], &["stdin", "Sync(0"], None, "node"),
    Language { scratch_flag: Some("-Djava.io.tmpdir="), ..language(&["java"], &["java", "class", "jar"], Runtime {
        interpreters: &["java"], compilers: &["javac"], in_etc: &["java"], passed_on: &["JAVA_HOME"], ..NO_NEEDS
    }).run_as(&["java"], &["System.in"], Some("javac -encoding UTF-8"), "java -XX:+UseSerialGC -XX:TieredStopAtLevel=1") },
    language(&["c"], &["c", "h", "so"], Runtime { compilers: &["cc", "clang"], ..NO_NEEDS })
        .run_as(&["c"], C_INPUT, Some("cc -O2"), ""),
    language(&["c++", "cpp"], &["cpp", "cc", "cxx", "hpp"], Runtime { compilers: &["c++"], ..NO_NEEDS })
        .run_as(&["cpp", "cc", "cxx"], C_INPUT, Some("c++ -O2 -std=gnu++2a"), ""),
    language(&["rust"], &["rs"], Runtime {
        compilers: &["rustc"], passed_on: &["RUSTUP_TOOLCHAIN"], homes: RUST_HOMES, ..NO_NEEDS
    }).run_as(&["rs"], &["stdin"], Some("rustc -O --edition 2021 --crate-name bot"), ""),
    language(&["go"], &["go"], Runtime { compilers: &["go"], ..NO_NEEDS }),
    language(&["ruby"], &["rb"], Runtime { interpreters: &["ruby"], passed_on: &["RBENV_VERSION"], ..NO_NEEDS }),
    language(&["perl"], &["pl"], Runtime { interpreters: &["perl"], in_etc: &["perl"], ..NO_NEEDS }),
    language(&["php"], &["php"], Runtime { interpreters: &["php"], in_etc: &["php"], ..NO_NEEDS }),
    language(&["lua"], &["lua"], Runtime { interpreters: &["lua"], ..NO_NEEDS }),
    language(&["shell"], &["sh"], Runtime { interpreters: &["sh", "bash"], ..NO_NEEDS }),
    language(&["julia"], &["jl"], Runtime { interpreters: &["julia"], ..NO_NEEDS }),
    language(&["kotlin"], &["kt", "kts"], NO_NEEDS),
    language(&["r"], &["R", "r"], Runtime { interpreters: &["Rscript"], ..NO_NEEDS }),
    language(&["c#"], &["cs", "dll", "exe"], Runtime { compilers: &["mcs"], in_etc: &["mono"], ..NO_NEEDS }),
    language(&["haskell"], &["hs"], Runtime { in_etc: &["ghc"], ..NO_NEEDS }),
];

/// The variables that decide which languages are found, as the referee was started with them.
pub fn current_languages() -> Languages {
    let mut names = SEARCH_VARIABLES.to_vec();
    for Language { runtime, .. } in LANGUAGES {
        names.extend(runtime.passed_on);
        names.extend(runtime.homes.iter().map(|home| home.variable));
    }
    let with_value = |name: &str| Some((name.to_owned(), env::var_os(name)?.to_string_lossy().into_owned()));
    Languages(names.into_iter().filter_map(with_value).collect())
}

impl Language {
    const fn run_as(
        self,
        sources: Words,
        input: Words,
        build: Option<&'static str>,
        command: &'static str,
    ) -> Language {
        Language { usual: Some(Usual { sources, input, build, command }), ..self }
    }

    pub fn named(name: &str) -> Option<&'static Language> {
        LANGUAGES.iter().find(|language| language.names.iter().any(|known| known.eq_ignore_ascii_case(name)))
    }

    pub(crate) fn of_file(path: &Path) -> Option<&'static Language> {
        let suffix = path.extension()?.to_str()?;
        LANGUAGES.iter().find(|language| language.suffixes.contains(&suffix))
    }

    /// A version at the end of the program's name makes no difference: `python3.12` is `python`.
    pub(crate) fn of_interpreter(program: &str) -> Option<&'static Language> {
        let is_in_version = |character: char| character == '.' || character.is_ascii_digit();
        let name = Path::new(program).file_name()?.to_str()?.trim_end_matches(env::consts::EXE_SUFFIX);
        let name = if cfg!(windows) && name == "py" { "python" } else { name.trim_end_matches(is_in_version) };
        let is_same = |known: &&str| known.trim_end_matches(is_in_version) == name;
        LANGUAGES.iter().find(|language| language.runtime.interpreters.iter().any(is_same))
    }
}
