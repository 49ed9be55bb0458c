//! Tests the rules through the public API.
#![allow(clippy::unwrap_used)]

mod duels;
mod fleets;
mod replies;
mod rules;

use proptest::test_runner::{Config, RngSeed};
use referee_game::{Cell, Preset, Rules, RulesDraft, Ship};

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

fn draft(side: usize, lengths: &[usize]) -> RulesDraft {
    let mut draft = Preset::Classic.draft(side, side);
    draft.ships = Ship::from_lengths(lengths);
    draft
}

fn rules(side: usize, lengths: &[usize]) -> Rules {
    draft(side, lengths).validate().unwrap()
}

fn cell(name: &str) -> Cell {
    name.parse().unwrap()
}
