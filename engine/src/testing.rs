//! Helpers that several modules' unit tests share.

use std::time::Duration;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use referee_game::protocol::{End, FleetChoice, Place, Reason, Shoot};
use referee_game::{BySide, Cell, Mark, Preset, Rules, Ship, Side};

use crate::config::{ANNOUNCE_NAMES, Draft, Settings, TOUCHING_NAMES, bots_from_arguments};
use crate::process::Pause;
use crate::record::{Fault, Fixture, GameRecord, MatchScore, Message};
use crate::runner::{Player, Seeds, Setback, Timed, play_game};

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

pub fn settings(rules: &Rules) -> Settings {
    let bots = bots_from_arguments(&["hunt".into(), "parity".into()]).unwrap();
    Settings { rules: rules.clone(), ..Draft::default().resolve(bots).unwrap() }
}

pub fn score(bots: [usize; 2], wins: [u32; 2]) -> MatchScore {
    MatchScore { id: 1, round: 1, bots, wins, games: wins[0] + wins[1], is_finished: true }
}

pub fn any_rules() -> impl Strategy<Value = Rules> {
    let side = || prop_oneof![9 => 2..9usize, 1 => 2..=26usize];
    let (touching, announce) = (prop::sample::select(TOUCHING_NAMES), prop::sample::select(ANNOUNCE_NAMES));
    let choices = (side(), side(), prop::collection::vec(1..5usize, 1..5), touching, announce, 0..3);
    choices.prop_filter_map("unplayable", |(rows, columns, lengths, touching, announce, turns)| {
        let mut draft = Preset::Classic.draft(rows, columns);
        (draft.ships, draft.touching, draft.announce) = (Ship::from_lengths(&lengths), touching.1, announce.1);
        (draft.salvo, draft.extra_shot_on_hit) = (turns == 1, turns == 2);
        draft.validate().ok()
    })
}

/// A game played by the real game loop between two doubles that now and then crash.
pub fn any_game() -> impl Strategy<Value = (Rules, GameRecord)> {
    (any_rules(), any::<u64>(), prop::sample::select(&[0.0, 0.01, 0.3][..])).prop_map(|(rules, seed, frailty)| {
        let game = played_game(&rules, seed, frailty);
        (rules, game)
    })
}

/// `frailty` is each request's chance of a crash.
pub fn played_game(rules: &Rules, seed: u64, frailty: f64) -> GameRecord {
    let double = |side: Side| Double { side, frailty, rng: ChaCha8Rng::seed_from_u64(seed ^ side.index() as u64) };
    let [mut first, mut second] = Side::BOTH.map(double);
    let record = GameRecord::unplayed(&Fixture { id: 1, round: 1, bots: [0, 1], games: 1, first_game: 1 }, 1);
    let seeds = Seeds::new(&seed.to_string(), 1, ["a", "b"]);
    play_game(record, BySide::new(&mut first, &mut second), rules, &seeds, &mut |_, _| Ok(())).unwrap()
}

struct Double {
    side: Side,
    frailty: f64,
    rng: ChaCha8Rng,
}

impl Double {
    fn answer<T>(&mut self, message: Message, value: T) -> Timed<T> {
        if self.rng.random_bool(self.frailty) {
            let fault = serde_json::json!({"by": self.side.index(), "message": message, "reason": Reason::Crash, "detail": "the bot fell over"});
            return Err(Setback::Fault(serde_json::from_value(fault).unwrap()));
        }
        Ok((value, Duration::from_micros(1 << self.rng.random_range(0..30))))
    }
}

impl Pause for Double {}

impl Player for Double {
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
