//! A scratch folder in which to run and time the referee.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

pub struct Workspace(tempfile::TempDir);

impl Workspace {
    pub fn new() -> Workspace {
        Workspace(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: &str) {
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_referee"));
        command.args(arguments.split_whitespace()).current_dir(self.0.path()).stdin(Stdio::null());
        command
    }

    /// What the command printed, and how long it took from start to exit.
    pub fn run(&self, arguments: &str) -> (String, Duration) {
        let began = Instant::now();
        let output = self.command(arguments).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        (String::from_utf8(output.stdout).unwrap(), began.elapsed())
    }

    pub fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{arguments} --format json")).0).unwrap()
    }

    /// Plays `cup.toml`, which must go without a fault. Returns the number of shots, and the seconds taken.
    pub fn play(&self, flags: &str) -> (f64, f64) {
        let _ = std::fs::remove_file(self.path("run.db"));
        let took = self.run(&format!("tournament cup.toml --out run.db {flags}")).1;
        assert_eq!(self.run("games run.db --faults --format csv").0.lines().skip(1).count(), 0);
        (self.run("export run.db").0.matches("\"cell\":").count() as f64, took.as_secs_f64())
    }
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
