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

/// A hash of where each language is on PATH, which tells machines with other languages apart.
pub(crate) fn languages_found() -> String {
    let programs = LANGUAGES.iter().filter_map(|language| language.version_command.split(' ').next());
    let found: Vec<_> = programs.map(|program| which::which(program).ok()).collect();
    blake3::hash(format!("{found:?}").as_bytes()).to_string()
}

pub struct Language {
    /// As it is written in a sentence.
    pub title: &'static str,
    /// Its usual name, and then others that people type.
    pub names: &'static [&'static str],
    /// The endings of the files that a program in it is made of.
    pub suffixes: &'static [&'static str],
    pub runtime: Runtime,
    /// The flag that sets the folder for temporary files, for an interpreter that ignores TMPDIR.
    pub scratch_flag: Option<&'static str>,
    /// How to run a bot that comes without a `bot.toml`.
    pub usual: Option<Usual>,
    /// Where there is no such way, a `bot.toml` to suggest. `FILE` stands for the bot's source file, and
    /// `STEM` for its name without the ending.
    pub example: Option<&'static str>,
    /// A command that prints its version. It is empty if the referee knows none.
    pub version_command: &'static str,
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

const NO_NEEDS: Runtime = Runtime {
    interpreters: &[],
    compilers: &[],
    in_etc: &[],
    passed_on: &[],
    env: &[],
    homes: &[],
    root_variable: None,
};

type Words = &'static [&'static str];

const fn language(title: &'static str, names: Words, suffixes: Words, runtime: Runtime) -> Language {
    Language { title, names, suffixes, runtime, scratch_flag: None, usual: None, example: None, version_command: "" }
}

const fn interpreted(interpreters: Words) -> Runtime {
    Runtime { interpreters, ..NO_NEEDS }
}

const fn compiled(compilers: Words) -> Runtime {
    Runtime { compilers, ..NO_NEEDS }
}

pub(super) const PYTHON_ONLY: Runtime = interpreted(&["python3"]);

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

/// Go must not try to download a module or another version of itself, or look above the bot's folder.
const GO_ENV: &[(&str, &str)] =
    &[("GOPROXY", "off"), ("GOTOOLCHAIN", "local"), ("GOWORK", "off"), ("GOFLAGS", "-buildvcs=false")];

const C_INPUT: Words = &["stdin", "STDIN", "scanf", "getchar", "read(0", "cin"];

#[rustfmt::skip]
pub(super) const LANGUAGES: &[Language] = &[
    language("Python", &["python", "py", "python3"], &["py"], Runtime {
        in_etc: &["python"], passed_on: &["PYENV_VERSION"], env: PIP_ENV, homes: PYTHON_HOMES,
        ..interpreted(&["python3", "python", "pypy3"])
    })
        .run_as(&["py"], &["stdin", "input(", "open(0"], None, "python3")
        .version_by("python3 --version"),
    language("JavaScript", &["javascript", "js", "node"], &["js", "mjs", "cjs", "wasm"], Runtime {
        env: NPM_ENV, ..interpreted(&["node"])
    })
        .run_as(&["js", "mjs", "cjs"], &["stdin", "Sync(0"], None, "node")
        .version_by("node --version"),
    Language { scratch_flag: Some("-Djava.io.tmpdir="), ..language("Java", &["java"], &["java", "class", "jar"], Runtime {
        compilers: &["javac"], in_etc: &["java"], passed_on: &["JAVA_HOME"], ..interpreted(&["java"])
    }) }
        .run_as(&["java"], &["System.in"], Some("javac -encoding UTF-8"), "java -XX:+UseSerialGC -XX:TieredStopAtLevel=1")
        .version_by("javac -version"),
    language("C", &["c"], &["c", "h", "so"], compiled(&["cc", "clang"]))
        .run_as(&["c"], C_INPUT, Some("cc -O2"), "")
        .version_by("cc --version"),
    language("C++", &["c++", "cpp"], &["cpp", "cc", "cxx", "hpp"], compiled(&["c++"]))
        .run_as(&["cpp", "cc", "cxx"], C_INPUT, Some("c++ -O2 -std=gnu++2a"), "")
        .version_by("c++ --version"),
    language("Rust", &["rust"], &["rs"], Runtime { passed_on: &["RUSTUP_TOOLCHAIN"], homes: RUST_HOMES, ..compiled(&["rustc"]) })
        .run_as(&["rs"], &["stdin"], Some("rustc -O --edition 2021 --crate-name bot"), "")
        .version_by("rustc --version"),
    language("Go", &["go", "golang"], &["go"], Runtime { env: GO_ENV, root_variable: Some("GOROOT"), ..compiled(&["go"]) })
        .run_as(&["go"], &["os.Stdin", "fmt.Scan"], Some("go build"), "")
        .version_by("go version"),
    language("TypeScript", &["typescript"], &["ts", "mts"], compiled(&["tsc"]))
        .needs("build = \"tsc --outDir built FILE\"\ncommand = \"node built/STEM.js\"")
        .version_by("tsc --version"),
    language("Ruby", &["ruby"], &["rb"], Runtime { passed_on: &["RBENV_VERSION"], ..interpreted(&["ruby"]) })
        .needs("command = \"ruby FILE\"")
        .version_by("ruby --version"),
    language("Perl", &["perl"], &["pl"], Runtime { in_etc: &["perl"], ..interpreted(&["perl"]) })
        .needs("command = \"perl FILE\"")
        .version_by("perl --version"),
    language("PHP", &["php"], &["php"], Runtime { in_etc: &["php"], ..interpreted(&["php"]) })
        .needs("command = \"php FILE\"")
        .version_by("php --version"),
    language("Lua", &["lua"], &["lua"], interpreted(&["lua"]))
        .needs("command = \"lua FILE\"")
        .version_by("lua -v"),
    language("shell script", &["shell"], &["sh"], interpreted(&["sh", "bash"]))
        .needs("command = \"sh FILE\""),
    language("Julia", &["julia"], &["jl"], interpreted(&["julia"]))
        .needs("command = \"julia FILE\"")
        .version_by("julia --version"),
    language("Kotlin", &["kotlin"], &["kt", "kts"], compiled(&["kotlinc"]))
        .needs("build = \"kotlinc . -include-runtime -d bot.jar\"\ncommand = \"java -jar bot.jar\"")
        .version_by("kotlinc -version"),
    language("Scala", &["scala"], &["scala"], interpreted(&["scala"]))
        .needs("command = \"scala FILE\""),
    language("R", &["r"], &["R", "r"], interpreted(&["Rscript"]))
        .needs("command = \"Rscript FILE\"")
        .version_by("Rscript --version"),
    language("C#", &["c#"], &["cs", "dll", "exe"], Runtime { in_etc: &["mono"], ..compiled(&["mcs"]) })
        .needs("build = \"mcs -out:bot.exe -recurse:*.cs\"\ncommand = \"mono bot.exe\"")
        .version_by("mcs --version"),
    language("Haskell", &["haskell"], &["hs"], Runtime { in_etc: &["ghc"], ..NO_NEEDS })
        .needs("build = \"ghc -O -o bot FILE\"\ncommand = \"./bot\"")
        .version_by("ghc --version"),
    language("Swift", &["swift"], &["swift"], compiled(&["swiftc"]))
        .needs("build = \"swiftc -O -o bot FILE\"\ncommand = \"./bot\""),
    language("Zig", &["zig"], &["zig"], compiled(&["zig"]))
        .needs("build = \"zig build-exe -O ReleaseSafe --name bot FILE\"\ncommand = \"./bot\""),
    language("Dart", &["dart"], &["dart"], interpreted(&["dart"]))
        .needs("command = \"dart run FILE\""),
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

    const fn needs(self, bot_file: &'static str) -> Language {
        Language { example: Some(bot_file), ..self }
    }

    const fn version_by(self, version_command: &'static str) -> Language {
        Language { version_command, ..self }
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
