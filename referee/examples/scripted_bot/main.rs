//! The tests' one bot. It plays legally and by its seed, and misbehaves by flag.
//!
//! `--at start|hello|place|shoot|end|other|exit` begins a rule, `--game N`, `--shot N` and `--once` narrow it, and every
//! other flag adds one of the actions in `actions.rs`:
//!
//!     scripted_bot --at shoot --game 2 --shot 5 --log "about to fall" --exit 3

mod actions;
#[cfg(target_os = "linux")]
mod linux;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::io::{self, BufRead, Write};
use std::time::Duration;

use serde_json::{Value, json};

/// Whatever a test does, this process ends by itself.
const LIFETIME: Duration = Duration::from_secs(600);

#[derive(Default)]
struct Rule {
    at: String,
    game: Option<u64>,
    shot: Option<u64>,
    /// Leaves the answer to a retry alone.
    once: bool,
    actions: Vec<(String, String)>,
}

#[derive(Default)]
struct State {
    game: u64,
    shot: u64,
    seed: u64,
    is_retry: bool,
}

fn main() -> io::Result<()> {
    std::thread::spawn(|| {
        std::thread::sleep(LIFETIME);
        std::process::exit(99)
    });
    let rules = read_rules();
    let mut state = State::default();
    state.misbehave(&rules, "start", &Value::Null, &mut Vec::new())?;
    for line in io::stdin().lock().lines() {
        let message: Value = serde_json::from_str(&line?)?;
        let (at, answer) = state.answer(&message);
        let mut answer = format!("{answer}\n").into_bytes();
        state.misbehave(&rules, at, &message, &mut answer)?;
        io::stdout().write_all(&answer)?;
        io::stdout().flush()?;
    }
    state.misbehave(&rules, "exit", &Value::Null, &mut Vec::new())
}

impl State {
    fn answer(&mut self, message: &Value) -> (&'static str, Value) {
        self.is_retry = message.get("error").is_some();
        match message["type"].as_str() {
            Some("hello") => ("hello", json!({})),
            Some("place") => {
                let number = |key: &str| message[key].as_u64().unwrap_or(0);
                self.game = number("game");
                self.seed = number("seed");
                self.shot = 0;
                ("place", json!({"ships": "random"}))
            }
            Some("shoot") => {
                self.shot += u64::from(!self.is_retry);
                let open = actions::open_cells(message);
                ("shoot", json!({"shot": open[(self.seed / self.shot % open.len() as u64) as usize]}))
            }
            Some("end") => ("end", json!({})),
            _ => ("other", json!({})),
        }
    }

    fn misbehave(&self, rules: &[Rule], at: &str, message: &Value, answer: &mut Vec<u8>) -> io::Result<()> {
        let applies = |rule: &&Rule| {
            rule.at == at
                && rule.game.is_none_or(|game| game == self.game)
                && rule.shot.is_none_or(|shot| shot == self.shot)
                && !(rule.once && self.is_retry)
        };
        for rule in rules.iter().filter(applies) {
            for (action, value) in &rule.actions {
                actions::perform(action, value, message, answer)?;
            }
        }
        Ok(())
    }
}

fn read_rules() -> Vec<Rule> {
    let mut rules: Vec<Rule> = Vec::new();
    let mut words = std::env::args().skip(1).peekable();
    while let Some(flag) = words.next() {
        let value = words.next_if(|word| !word.starts_with("--")).unwrap_or_default();
        match (flag.trim_start_matches('-'), rules.last_mut()) {
            ("at", _) => rules.push(Rule { at: value, ..Rule::default() }),
            ("game", Some(rule)) => rule.game = value.parse().ok(),
            ("shot", Some(rule)) => rule.shot = value.parse().ok(),
            ("once", Some(rule)) => rule.once = true,
            (action, Some(rule)) => rule.actions.push((action.into(), value)),
            (_, None) => panic!("begin with --at"),
        }
    }
    rules
}
