//! Plays `admiral` against a panel of opponents that adapt to it, in classic matches of 100 games.
//!
//! `panel [MATCHES [SEED [NAME...]]]` measures it against the named opponents, or all.
//! `panel play NAME` is one opponent or builtin as a bot, for the referee to run.
#![expect(clippy::print_stdout)]

mod opponent;
mod plans;
mod ships;
mod shooter;

use std::error::Error;
use std::time::{Duration, Instant};
use std::{env, thread};

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use referee_bots::{Bot, Builtin};
use referee_game::protocol::{End, Hello, Outcome, Place, Reason, Shoot, TimeLimits};
use referee_game::{BySide, Duel, Side};

use crate::opponent::Opponent;
use crate::plans::PANEL;
use crate::ships::RULES;

const GAMES: u32 = 100;
const DEFAULT_MATCHES: u64 = 40;
const DEFAULT_SEED: u64 = 2026;

fn start(name: &str) -> Box<dyn Bot> {
    if let Some(&(_, plan)) = PANEL.iter().find(|(known, _)| *known == name) {
        return Box::new(Opponent::new(plan, start("admiral")));
    }
    (Builtin::named(name).expect("a known name").start)(&Hello::new(GAMES, &RULES, TimeLimits::new(1000, 0, 0)))
}

/// Returns the share of the games that `admiral` won, and the time that it took.
fn play_match(opponent: Box<dyn Bot>, rng: &mut ChaCha8Rng) -> (f64, Duration) {
    // `admiral` has seat 0. The two bots take turns to shoot first.
    let mut bots = [start("admiral"), opponent];
    let mut times = [Duration::ZERO; 2];
    let mut won = 0;
    for game in 1..=GAMES {
        let seat = |side: Side| usize::from(side != Side::BOTH[game as usize % 2]);
        let fleets = BySide::from_fn(|side| {
            let request = Place::new(game, rng.random(), side == Side::First);
            timed(&mut times[seat(side)], || bots[seat(side)].place(&request))
        });
        let mut duel = Duel::new(&RULES, fleets.clone());
        let mut message = Shoot::default();
        while duel.winner().is_none() {
            duel.brief(&mut message);
            let seat = seat(duel.turn());
            let shot = timed(&mut times[seat], || bots[seat].shoot(&message));
            duel.fire(shot).expect("a legal shot");
        }
        for side in Side::BOTH {
            let outcome = if duel.winner() == Some(side) { Outcome::Win } else { Outcome::Loss };
            let mut end = End::new(&RULES, game, outcome, Reason::Sunk, Some(&fleets[side]), Some(&fleets[!side]));
            duel.debrief(side, &mut end);
            timed(&mut times[seat(side)], || bots[seat(side)].end(&end));
        }
        if duel.winner().map(seat) == Some(0) {
            won += 1;
        }
    }
    (f64::from(won) / f64::from(GAMES), times[0])
}

fn timed<T>(total: &mut Duration, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = work();
    *total += start.elapsed();
    result
}

/// The interval comes from the spread of the matches, as the games of one match depend on each other.
fn measure(name: &str, matches: u64, seed: u64) {
    let play = |number: u64| {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        rng.set_stream(number);
        play_match(start(name), &mut rng)
    };
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let results: Vec<(f64, Duration)> = thread::scope(|scope| {
        let play_on_core = |core: usize| (core as u64..matches).step_by(cores).map(play).collect::<Vec<_>>();
        let workers: Vec<_> = (0..cores).map(|core| scope.spawn(move || play_on_core(core))).collect();
        workers.into_iter().flat_map(|worker| worker.join().expect("no panic")).collect()
    });
    let count = matches as f64;
    let mean = results.iter().map(|(share, _)| share).sum::<f64>() / count;
    let variance = results.iter().map(|(share, _)| (share - mean).powi(2)).sum::<f64>() / (count - 1.0);
    let time = results.iter().map(|(_, time)| time.as_secs_f64()).sum::<f64>() / count / f64::from(GAMES);
    let percent = 100.0 * mean;
    // The 95% interval reaches 1.96 standard errors to each side.
    let margin_percent = 196.0 * (variance / count).sqrt();
    let milliseconds = 1e3 * time;
    println!("{name:<24} {percent:5.1}% ±{margin_percent:.1}  {milliseconds:.1} ms a game");
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let all: Vec<&str> = ["hunt", "parity", "density"].into_iter().chain(PANEL.map(|(name, _)| name)).collect();
    let is_playing = arguments.first().is_some_and(|first| first == "play");
    let names: Vec<&str> = arguments.iter().skip(if is_playing { 1 } else { 2 }).map(String::as_str).collect();
    if let Some(name) = names.iter().find(|name| !all.contains(name) && Builtin::named(name).is_none()) {
        return Err(format!("there is no {name}. Choose from {}", all.join(", ")).into());
    }
    if is_playing {
        let name = names.first().ok_or("name the bot to play")?;
        return Ok(referee_bots::serve(|_| start(name))?);
    }
    let number = |index: usize, default| arguments.get(index).map_or(Ok(default), |text| text.parse());
    let matches = number(0, DEFAULT_MATCHES)?;
    let seed = number(1, DEFAULT_SEED)?;
    println!("admiral's share of {} games against each", matches * u64::from(GAMES));
    let opponents = if names.is_empty() { all } else { names };
    for name in opponents {
        measure(name, matches, seed);
    }
    Ok(())
}
