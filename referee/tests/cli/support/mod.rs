//! A scratch folder in which to run the real `referee`, and ways to look at what it did.

use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

pub const REFEREE: &str = env!("CARGO_BIN_EXE_referee");
/// Marks every process that descends from one [`Arena`].
const MARK: &str = "REFEREE_TEST_ARENA";

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

pub fn scripted_bot() -> PathBuf {
    let path = Path::new(REFEREE).with_file_name("examples/scripted_bot");
    assert!(path.exists(), "run `cargo build --examples` first; plain `cargo test` does so itself");
    path
}

/// The command of a scripted bot with these flags.
pub fn scripted(flags: &str) -> String {
    format!("{} {flags}", quote(&scripted_bot().to_string_lossy()))
}

pub fn quote(word: &str) -> String {
    shlex::try_quote(word).unwrap().into_owned()
}

/// Plain `cargo test` needs only Rust, so a test that needs more is skipped without it. Under CI it never is.
pub fn has_program(name: &str) -> bool {
    let is_found = env::split_paths(&env::var_os("PATH").unwrap()).any(|folder| folder.join(name).is_file());
    assert!(is_found || env::var_os("CI").is_none(), "{name} is not installed");
    if !is_found {
        eprintln!("skipped: {name} is not installed");
    }
    is_found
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

/// As [`has_program`], for a kernel that can enforce the sandbox.
pub fn has_sandbox() -> bool {
    let refusal = Arena::new().run("match hunt hunt --sandbox --games 1").stderr;
    let is_there = !refusal.contains("the sandbox cannot be enforced");
    assert!(is_there || env::var_os("CI").is_none(), "{refusal}");
    is_there
}

pub struct Arena(tempfile::TempDir, Option<u32>);

impl Arena {
    /// Every test has a space in its path.
    pub fn new() -> Arena {
        Arena(tempfile::Builder::new().prefix("the arena ").tempdir().unwrap(), None)
    }

    /// For root: programs run here as `nobody`, from copies that this user can reach.
    pub fn of_ordinary_user() -> Arena {
        let mut arena = Arena::new();
        assert!(arena.program("cp").arg(REFEREE).arg(scripted_bot()).arg(".").status().unwrap().success());
        arena.1 = Some(65534);
        arena.hand_over();
        arena
    }

    /// Gives all that is here to the user who runs the programs.
    pub fn hand_over(&self) {
        if let Some(user) = self.1 {
            assert!(
                Command::new("chown")
                    .args(["-hR", &format!("{user}:{user}")])
                    .arg(self.0.path())
                    .status()
                    .unwrap()
                    .success()
            );
        }
    }

    pub fn scripted_bot(&self) -> PathBuf {
        self.1.map_or_else(scripted_bot, |_| self.path("scripted_bot"))
    }

    fn referee(&self) -> PathBuf {
        self.1.map_or_else(|| REFEREE.into(), |_| self.path("referee"))
    }

    /// A process that does nothing, for a bot to aim at.
    pub fn start_bystander(&self) -> Running {
        Running::of(self.program(self.scripted_bot()).args(["--at", "exit", "--hang"]))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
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
        if let Some(user) = self.1 {
            command.uid(user).gid(user).env("HOME", self.0.path()).env("PATH", "/usr/bin:/bin");
        }
        command.env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR").process_group(0);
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

    /// Plays a scripted bot, named `scripted_bot`, against `hunt`, and returns the games.
    #[track_caller]
    pub fn duel(&self, flags: &str, options: &str) -> Vec<Value> {
        self.ok(&format!("match {} hunt --seed 1 {options}", quote(&scripted(flags))));
        self.games("")
    }

    /// The live processes that were started from here.
    pub fn processes(&self) -> Vec<Pid> {
        let mark = format!("{MARK}={}", self.0.path().display());
        let is_marked = |pid: &i32| {
            let variables = fs::read(format!("/proc/{pid}/environ")).unwrap_or_default();
            variables.split(|&byte| byte == 0).any(|variable| variable == mark.as_bytes())
        };
        let pids =
            fs::read_dir("/proc").unwrap().flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok());
        pids.filter(is_marked).filter_map(Pid::from_raw).collect()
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
        Running(Some(command.spawn().unwrap()))
    }

    pub fn pid(&self) -> Pid {
        Pid::from_child(self.0.as_ref().unwrap())
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(self.pid(), signal).unwrap();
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
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Ran {
        let text = |bytes| String::from_utf8(bytes).expect("the referee writes UTF-8");
        Ran { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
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
