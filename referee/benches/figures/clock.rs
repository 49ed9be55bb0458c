//! The clock's verdicts on a machine with four busy processes for each core.

use std::io::{self, Read};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use referee_bots::{Bot, Builtin};
use referee_game::protocol::{Place, Shoot};
use referee_game::{Cell, Fleet};
use rustix::time::{ClockId, clock_gettime};

use crate::workspace::Workspace;

/// The limit in milliseconds, the share of it that the bots use, and the games in each of two matches.
const TRIALS: [(u64, f64, u32); 3] = [(20, 0.5, 14), (20, 1.5, 250), (100, 1.5, 250)];

pub fn under_load() {
    let program = env::current_exe().unwrap();
    let cores = thread::available_parallelism().unwrap().get();
    let start_load = |_| Command::new(&program).arg("as-load").stdin(Stdio::piped()).spawn().unwrap();
    let load: Vec<_> = (0..4 * cores).map(start_load).collect();
    println!("{} busy processes on {cores} cores", load.len());
    for (limit_ms, share, games) in TRIALS {
        for manner in ["computing", "sleeping"] {
            let workspace = Workspace::new();
            let micros = (limit_ms as f64 * 1e3 * share).to_string();
            let command = serde_json::json!([program, "as-bot", manner, micros]);
            let bots = format!("bot = [{{ name = 'a', command = {command} }}, {{ name = 'b', command = {command} }}]");
            let limits = format!("limits = {{ move_ms = {limit_ms}, strikes = 0 }}");
            workspace.write("cup.toml", &format!("games = {games}\nrounds = 2\n{limits}\n{bots}"));
            workspace.run("tournament cup.toml");
            let games = workspace.run("export").stdout;
            let accepted = games.matches("\"cell\":").count();
            let timeouts = games.matches("no answer within").count();
            println!("{manner} for {share} of {limit_ms} ms: {accepted} shots accepted, {timeouts} timeouts");
        }
    }
    for mut process in load {
        process.wait().unwrap();
    }
}

/// Keeps a core busy until stdin closes, or for an hour.
pub fn load() {
    thread::spawn(|| std::process::exit(io::stdin().read(&mut [0]).map_or(1, |_| 0)));
    let began = Instant::now();
    while began.elapsed() < Duration::from_secs(3600) {}
}

/// `random`, taking this long over each shot.
pub fn bot(manner: &str, micros: u64) {
    let delay = Duration::from_micros(micros);
    let is_computing = manner == "computing";
    let random = Builtin::named("random").unwrap().start;
    referee_bots::serve(|hello| Box::new(Slow { inner: random(hello), delay, is_computing })).unwrap();
}

struct Slow {
    inner: Box<dyn Bot>,
    delay: Duration,
    is_computing: bool,
}

impl Bot for Slow {
    fn place(&mut self, request: &Place) -> Fleet {
        self.inner.place(request)
    }

    fn shoot(&mut self, request: &Shoot) -> Cell {
        let used = || Duration::try_from(clock_gettime(ClockId::ThreadCPUTime)).unwrap();
        let end = used() + self.delay;
        if self.is_computing {
            while used() < end {}
        } else {
            thread::sleep(self.delay);
        }
        self.inner.shoot(request)
    }
}
