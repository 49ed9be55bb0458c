//! A scratch folder in which to run the real `referee`, and ways to look at what it did.

#[cfg(target_os = "linux")]
mod linux;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::sync::Once;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

#[cfg(target_os = "linux")]
pub use linux::fail_call;
use serde_json::Value;
pub use system::{Pid, Signal};

pub const REFEREE: &str = env!("CARGO_BIN_EXE_referee");
/// Marks every process that descends from one [`Arena`].
const MARK: &str = "REFEREE_TEST_ARENA";

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// Plain `cargo test` builds it. `cargo test --test cli` does not, so then it is built here.
pub fn scripted_bot() -> PathBuf {
    static BUILD: Once = Once::new();
    let folder = std::path::absolute(REFEREE).unwrap().with_file_name("examples");
    let path = folder.join("scripted_bot").with_extension(env::consts::EXE_EXTENSION);
    BUILD.call_once(|| {
        let profile = if cfg!(debug_assertions) { "dev" } else { "release" };
        let build = ["build", "--quiet", "--example", "scripted_bot", "--profile", profile];
        assert!(path.exists() || Command::new(env!("CARGO")).args(build).status().unwrap().success());
    });
    path
}

/// The command of a scripted bot with these flags.
pub fn scripted(flags: &str) -> String {
    format!("{} {flags}", quote(&scripted_bot().to_string_lossy()))
}

/// The same as a TOML string, for a build or a bot that does these actions and then exits.
pub fn one_off(actions: &str) -> Value {
    scripted(&format!("--at start {actions} --exit 0")).into()
}

/// Single quotes keep a backslash, both in a shell and in a command on Windows.
pub fn quote(word: &str) -> String {
    format!("'{}'", word.replace('\'', r#"'"'"'"#))
}

/// Plain `cargo test` needs only Rust, so a test that needs more is skipped without it, and says so.
/// Under CI it fails instead. Returns `is_there`.
pub fn has(is_there: bool, what: &str) -> bool {
    assert!(is_there || env::var_os("CI").is_none(), "this test needs {what}");
    is_there || skip(what)
}

fn skip(needed: &str) -> bool {
    // The test runner would hide `eprintln!`.
    let _ = writeln!(io::stderr(), "\nSKIPPED {}: it needs {needed}", thread::current().name().unwrap());
    false
}

/// Under Wine, a bot that closes its stdout and lives on is not noticed until its time is up.
pub fn sees_a_closed_stdout() -> bool {
    !is_wine() || skip("a closed stdout to be seen, which fails under Wine")
}

/// Under Wine, a bot that waits for a core looks asleep, and so is charged for a busy machine.
pub fn sees_waiting_threads() -> bool {
    !is_wine() || skip("the states of threads, which Wine does not report")
}

fn is_wine() -> bool {
    cfg!(windows) && env::var_os("WINEPREFIX").is_some()
}

pub fn has_program(name: &str) -> bool {
    let file = Path::new(if cfg!(windows) && name == "python3" { "python" } else { name })
        .with_extension(env::consts::EXE_EXTENSION);
    let is_there = env::split_paths(&env::var_os("PATH").unwrap()).any(|folder| folder.join(&file).is_file());
    // CI installs every language on Linux alone.
    if cfg!(target_os = "linux") || name == "python3" { has(is_there, name) } else { is_there || skip(name) }
}

/// Waits for something that must happen. The deadline is only there to end a test that has failed.
#[track_caller]
pub fn eventually(what: &str, mut has_happened: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(40);
    while !has_happened() {
        assert!(Instant::now() < deadline, "this never happened: {what}");
        thread::sleep(Duration::from_millis(5));
    }
}

pub fn has_sandbox() -> bool {
    if !cfg!(target_os = "linux") {
        return skip("the sandbox, which only Linux has");
    }
    let refusal = Arena::new().run("match hunt hunt --sandbox --games 1").stderr;
    has(!refusal.contains("the sandbox cannot be enforced"), &format!("the sandbox ({})", refusal.trim()))
}

pub struct Arena(tempfile::TempDir, Option<u32>);

impl Arena {
    /// Every test has a space in its path.
    pub fn new() -> Arena {
        Arena(tempfile::Builder::new().prefix("the arena ").tempdir().unwrap(), None)
    }

    /// File modes do not bind root, so for root the programs run as an ordinary user.
    pub fn without_root() -> Arena {
        #[cfg(target_os = "linux")]
        if rustix::process::geteuid().is_root() {
            return Arena::of_ordinary_user();
        }
        Arena::new()
    }

    fn referee(&self) -> PathBuf {
        self.1.map_or_else(|| REFEREE.into(), |_| self.path("referee"))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    /// Copies a folder and all that is in it.
    pub fn copy_in(&self, from: &Path, name: &str) {
        referee_engine::prepare::copy_folder(from, &self.path(name)).unwrap();
    }

    /// Writes `cup.toml`: `head`, then each name with its builtin, or with the flags of a scripted bot.
    pub fn tournament(&self, head: &str, bots: &[(&str, &str)]) {
        let mut file = format!("{head}\n");
        for &(name, runs) in bots {
            let is_builtin = runs.starts_with(char::is_alphabetic);
            let (key, value) = if is_builtin { ("builtin", runs.to_owned()) } else { ("command", scripted(runs)) };
            file += &format!("[[bot]]\nname = {}\n{key} = {}\n", Value::from(name), Value::from(value));
        }
        self.write("cup.toml", file);
    }

    /// Any program, to be run in this folder with plain output.
    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).env(MARK, self.0.path()).env("LC_ALL", "C").env("REFEREE", self.referee());
        system::set_apart(&mut command, self);
        command.env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR").env_remove("COLUMNS");
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// `referee` with these arguments, split as a shell would.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(self.referee());
        command.args(shlex::split(arguments).unwrap());
        command
    }

    pub fn run(&self, arguments: &str) -> Ran {
        self.command(arguments).output().unwrap().into()
    }

    pub fn run_with(&self, variable: &str, value: impl AsRef<std::ffi::OsStr>, arguments: &str) -> Ran {
        self.command(arguments).env(variable, value).output().unwrap().into()
    }

    pub fn run_in(&self, folder: &str, arguments: &str) -> Ran {
        self.command(arguments).current_dir(self.path(folder)).output().unwrap().into()
    }

    pub fn rename(&self, from: &str, to: &str) {
        fs::rename(self.path(from), self.path(to)).unwrap();
    }

    /// Runs a shell script, in which `"$REFEREE"` is the referee.
    pub fn shell(&self, script: &str) -> Ran {
        self.program("bash").args(["-c", script]).output().unwrap().into()
    }

    pub fn start(&self, arguments: &str) -> Running {
        Running::of(&mut self.command(arguments))
    }

    /// The stdout of a command that must succeed.
    #[track_caller]
    pub fn ok(&self, arguments: &str) -> String {
        self.run(arguments).exits(0).stdout
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("{arguments} --format json"))).unwrap()
    }

    /// The exported games of a results file; with `""`, of the newest.
    #[track_caller]
    pub fn games(&self, results: &str) -> Vec<Value> {
        self.ok(&format!("export {results}")).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The status of each version of a bot on a ladder.
    #[track_caller]
    pub fn statuses(&self, ladder: &str, bot: &str) -> Vec<String> {
        let history = self.json(&format!("ladder history {ladder} {bot}"));
        column(history["versions"].as_array().unwrap(), "status").into_iter().map(str::to_owned).collect()
    }

    /// A bot's events on a ladder, each like `handed_in 1 by entrant`.
    #[track_caller]
    pub fn events(&self, ladder: &str, bot: &str) -> Vec<String> {
        let log = self.json(&format!("ladder log {ladder} {bot}"));
        let in_words = |event: &Value| match event["version"].as_u64() {
            Some(number) => format!("{} {number} by {}", event["event"], event["by"]),
            None => format!("{} by {}", event["event"], event["by"]),
        };
        log.as_array().unwrap().iter().map(|event| in_words(event).replace('"', "")).collect()
    }

    /// Plays a scripted bot, named `scripted_bot`, against `hunt`, and returns the games.
    #[track_caller]
    pub fn duel(&self, flags: &str, options: &str) -> Vec<Value> {
        self.ok(&format!("match {} hunt --seed 1 {options}", quote(&scripted(flags))));
        self.games("")
    }

    /// The live processes that were started from here.
    pub fn processes(&self) -> Vec<Pid> {
        system::processes_with(&format!("{MARK}={}", self.0.path().display()))
    }

    #[track_caller]
    pub fn await_file(&self, name: &str) {
        eventually(&format!("{name} appears"), || self.path(name).exists());
    }

    #[track_caller]
    pub fn await_no_processes(&self) {
        eventually("every process ends", || self.processes().is_empty());
    }
}

/// A referee at work. It is killed if the test ends first.
pub struct Running(Option<Child>);

impl Running {
    pub fn of(command: &mut Command) -> Running {
        Running(Some(system::interruptible(command).spawn().unwrap()))
    }

    pub fn pid(&self) -> Pid {
        system::pid_of(self.0.as_ref().unwrap())
    }

    pub fn signal(&self, signal: Signal) {
        system::send(self.pid(), signal);
    }

    /// Waits for the first line of its stdout.
    pub fn first_line(&mut self) -> String {
        let stdout = self.0.as_mut().unwrap().stdout.as_mut().unwrap();
        io::BufRead::lines(io::BufReader::new(stdout)).next().expect("it printed nothing").unwrap()
    }

    pub fn is_running(&mut self) -> bool {
        self.0.as_mut().unwrap().try_wait().unwrap().is_none()
    }

    pub fn finish(mut self) -> Ran {
        self.0.take().unwrap().wait_with_output().unwrap().into()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            let _ = child.kill();
            let _ = child.wait();
        }
    }
}

#[derive(Debug)]
pub struct Ran {
    /// `None` if it was killed.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Ran {
        let text = |bytes| String::from_utf8(bytes).expect("the referee writes UTF-8");
        Ran { code: system::exit_code(output.status), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Ran {
        assert_eq!(self.code, Some(code), "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    /// Checks stderr.
    #[track_caller]
    pub fn says(self, words: &str) -> Ran {
        assert_has(&self.stderr, words);
        self
    }
}

/// Line breaks and runs of spaces count as one space, as prose is wrapped.
#[track_caller]
pub fn assert_has(text: &str, words: &str) {
    let squeeze = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(squeeze(text).contains(&squeeze(words)), "no {words:?} in:\n{text}");
}

/// A bot's row of a leaderboard's JSON.
#[track_caller]
pub fn standing<'a>(leaderboard: &'a Value, bot: &str) -> &'a Value {
    leaderboard["standings"].as_array().unwrap().iter().find(|row| row["bot"] == bot).expect("the bot is listed")
}

/// One text field of each game.
pub fn column<'a>(games: &'a [Value], field: &str) -> Vec<&'a str> {
    games.iter().map(|game| game[field].as_str().unwrap_or("null")).collect()
}
