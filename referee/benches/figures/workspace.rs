//! A scratch folder in which to run and time the referee.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

/// Two bots for a tournament file. Random against random makes the longest games.
pub const RANDOM_TWICE: &str = "bot = [{ name = 'a', builtin = 'random' }, { name = 'b', builtin = 'random' }]";

pub struct Workspace {
    folder: tempfile::TempDir,
    referee: PathBuf,
}

/// What a command printed, and how long it took from start to exit.
pub struct Ran {
    pub stdout: String,
    pub took: Duration,
}

/// A whole tournament.
pub struct Played {
    pub shots: f64,
    pub seconds: f64,
}

impl Played {
    pub fn turns_a_second(&self) -> f64 {
        self.shots / self.seconds
    }
}

impl Workspace {
    /// For the referee that was built with this benchmark.
    pub fn new() -> Workspace {
        Workspace::for_referee(Path::new(env!("CARGO_BIN_EXE_referee")))
    }

    pub fn for_referee(referee: &Path) -> Workspace {
        Workspace { folder: tempfile::tempdir().unwrap(), referee: referee.into() }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: &str) {
        fs::write(self.path(name), content).unwrap();
    }

    /// Removes a file, if it is there.
    pub fn remove(&self, name: &str) {
        if self.path(name).exists() {
            fs::remove_file(self.path(name)).unwrap();
        }
    }

    pub fn copy_files_from(&self, other: &Workspace) {
        let status = Command::new("cp").arg("-a").arg(other.path(".")).arg(self.folder.path()).status().unwrap();
        assert!(status.success());
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(&self.referee);
        command.args(arguments.split_whitespace()).current_dir(self.folder.path()).stdin(Stdio::null());
        command
    }

    pub fn run(&self, arguments: &str) -> Ran {
        run_to_success(&mut self.command(arguments))
    }

    /// For a command that prints so much that reading it would be part of the time.
    pub fn seconds_without_output(&self, arguments: &str) -> f64 {
        run_to_success(self.command(arguments).stdout(Stdio::null())).took.as_secs_f64()
    }

    pub fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{arguments} --format json")).stdout).unwrap()
    }

    /// Plays `cup.toml`, which must go without a fault.
    pub fn play(&self, flags: &str) -> Played {
        self.remove("run.db");
        let took = self.run(&format!("tournament cup.toml --out run.db {flags}")).took;
        assert_eq!(self.run("games run.db --faults --format csv").stdout.lines().skip(1).count(), 0);
        let shots = self.run("export run.db").stdout.matches("\"cell\":").count();
        Played { shots: shots as f64, seconds: took.as_secs_f64() }
    }
}

fn run_to_success(command: &mut Command) -> Ran {
    let began = Instant::now();
    let output = command.output().unwrap();
    let took = began.elapsed();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ran { stdout: String::from_utf8(output.stdout).unwrap(), took }
}

/// The `[[bot]]` tables of a tournament file, for this many bots. They take these builtins in turn.
pub fn bot_tables(bots: u64, name_prefix: &str, builtins: &[&str]) -> String {
    let table = |(number, builtin)| format!("[[bot]]\nname = '{name_prefix}{number}'\nbuiltin = '{builtin}'\n");
    (0..bots).zip(builtins.iter().cycle()).map(table).collect()
}

pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
