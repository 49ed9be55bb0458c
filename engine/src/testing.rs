//! Runs, rules and games for unit tests, here and in the crates that use this one.

#![expect(clippy::unwrap_used, reason = "only tests use this")]

use std::ops::ControlFlow;
use std::time::Duration;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use referee_game::protocol::{End, FleetChoice, Place, Reason, Shoot};
use referee_game::{BySide, Cell, Mark, Preset, Rules, Ship, Side};

use crate::config::{ANNOUNCE_NAMES, RunChoices, TOUCHING_NAMES};
use crate::play::{Player, Seeds, Timed, TurnError, play_game};
use crate::record::{Fault, Fixture, GameRecord, MatchScore, Message};
use crate::results::Contest;
use crate::spec::{BotId, BotSpec, Lineup, MatchId, Mode, Run, Schedule};
use crate::system::Pause;

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// A round-robin of `hunt` and `parity`.
pub fn run(rules: &Rules) -> Run {
    let lineup = Lineup::of(vec![BotSpec::builtin("hunt"), BotSpec::builtin("parity")]);
    let mode = Mode::Tournament(Schedule::RoundRobin { rounds: 1, shard: None });
    let mut run = RunChoices::default().resolve(lineup, mode).unwrap().run;
    run.conditions.rules = rules.clone();
    run
}

pub fn contest(rules: &Rules) -> Contest {
    Contest::Run(run(rules))
}

pub fn score(bots: [usize; 2], wins: [u32; 2]) -> MatchScore {
    MatchScore { id: MatchId(1), round: 1, bots: bots.map(BotId), wins, games: wins[0] + wins[1], is_finished: true }
}

pub fn any_rules() -> impl Strategy<Value = Rules> {
    let side = || prop_oneof![9 => 2..9usize, 1 => 2..=26usize];
    let touching = prop::sample::select(TOUCHING_NAMES);
    let announce = prop::sample::select(ANNOUNCE_NAMES);
    let choices = (side(), side(), prop::collection::vec(1..5usize, 1..5), touching, announce, 0..3);
    choices.prop_filter_map("unplayable", |(rows, columns, lengths, touching, announce, turns)| {
        let mut draft = Preset::Classic.draft(rows, columns);
        draft.ships = Ship::from_lengths(&lengths);
        draft.touching = touching.1;
        draft.announce = announce.1;
        draft.salvo = turns == 1;
        draft.extra_shot_on_hit = turns == 2;
        draft.validate().ok()
    })
}

/// A game played by the real game loop between two test players that now and then crash.
pub fn any_game() -> impl Strategy<Value = (Rules, GameRecord)> {
    (any_rules(), any::<u64>(), prop::sample::select(&[0.0, 0.01, 0.3][..])).prop_map(|(rules, seed, crash_chance)| {
        let game = played_game(&rules, seed, crash_chance);
        (rules, game)
    })
}

/// `crash_chance` is each request's chance of a crash.
pub fn played_game(rules: &Rules, seed: u64, crash_chance: f64) -> GameRecord {
    let player =
        |side: Side| TestPlayer { side, crash_chance, rng: ChaCha8Rng::seed_from_u64(seed ^ side.index() as u64) };
    let [mut first, mut second] = Side::BOTH.map(player);
    let record = GameRecord::unplayed(&Fixture::single([BotId(0), BotId(1)], 1), 1);
    let seeds = Seeds::new(&seed.to_string().into(), 1, ["a", "b"]).of_game(1);
    let mut sink = |_| Ok(ControlFlow::Continue(()));
    play_game(record, BySide::new(&mut first, &mut second), rules, &seeds, &mut sink).unwrap()
}

struct TestPlayer {
    side: Side,
    crash_chance: f64,
    rng: ChaCha8Rng,
}

impl TestPlayer {
    fn answer<T>(&mut self, message: Message, value: T) -> Timed<T> {
        if self.rng.random_bool(self.crash_chance) {
            let fault = serde_json::json!({"by": self.side.index(), "message": message, "reason": Reason::Crash, "detail": "the bot fell over"});
            return Err(TurnError::Fault(serde_json::from_value(fault).unwrap()));
        }
        Ok((value, Duration::from_micros(1 << self.rng.random_range(0..30))))
    }
}

impl Pause for TestPlayer {}

impl Player for TestPlayer {
    fn prepare(&mut self, _: Side, _: &mut dyn Pause) -> Timed<()> {
        self.answer(Message::Hello, ())
    }

    fn place(&mut self, _: &mut Place, _: &mut dyn Pause) -> Timed<FleetChoice> {
        self.answer(Message::Place, FleetChoice::Random)
    }

    fn shoot(&mut self, request: &mut Shoot, _: &mut dyn Pause) -> Timed<Cell> {
        let cell = *request.board.cells(Mark::Open).collect::<Vec<_>>().choose(&mut self.rng).unwrap();
        self.answer(Message::Shoot, cell)
    }

    fn end(&mut self, _: &mut End, _: &mut dyn Pause) -> Timed<()> {
        self.answer(Message::End, ())
    }

    fn reject(&mut self, why: &str) -> Option<Fault> {
        panic!("a legal answer was rejected: {why}")
    }
}
