//! The builtins at target practice, in process.
#![allow(clippy::unwrap_used)]

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use referee_bots::Builtin;
use referee_game::protocol::{Hello, Place, Shoot, TimeLimits};
use referee_game::{Announce, Board, Fleet, Preset, Rules, Ship, Touching};

/// Panics on an illegal fleet or shot.
fn mean_shots(name: &str, rules: &Rules, games: u32) -> f64 {
    let mut bot = (Builtin::named(name).unwrap().start)(&Hello::new(games, rules, TimeLimits::new(1000, 0, 0)));
    let mut message = Shoot::default();
    let mut shots = 0;
    for game in 1..=games {
        let own = bot.place(&Place::new(game, game.into(), true));
        Fleet::new(rules, own.placements().iter().map(|place| (place.at, place.direction))).unwrap();
        let mut board = Board::new(rules, Fleet::random(rules, u64::from(game) << 32));
        while !board.is_sunk() {
            board.brief(&mut message);
            board.fire(bot.shoot(&message)).unwrap();
            shots += 1;
        }
    }
    f64::from(shots) / f64::from(games)
}

fn preset(preset: Preset) -> Rules {
    preset.draft(10, 10).validate().unwrap()
}

#[test]
fn the_reference_bots_need_the_known_number_of_shots() {
    let cases = [
        ("random", Preset::Classic, 95.2..95.6),
        ("hunt", Preset::Classic, 58.0..61.0),
        ("hunt", Preset::Scaled, 66.0..68.0),
        ("parity", Preset::Classic, 49.0..52.0),
    ];
    for (name, rules, expected) in cases {
        let mean = mean_shots(name, &preset(rules), 10_000);
        println!("{name}, {rules:?}: {mean}");
        assert!(expected.contains(&mean), "{name}, {rules:?}: {mean}");
    }
}

#[test]
fn hunt_and_parity_beat_random_under_every_preset() {
    for &(name, rules) in Preset::NAMED {
        let [random, hunt, parity] = ["random", "hunt", "parity"].map(|bot| mean_shots(bot, &preset(rules), 300));
        assert!(hunt < random - 15.0 && parity < hunt + 1.0, "{name}: {random} {hunt} {parity}");
    }
}

proptest! {
    #![proptest_config(Config { cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn every_builtin_plays_any_rules_legally(
        (rows, columns) in prop_oneof![9 => (2..10usize, 2..10usize), 1 => (2..=26usize, 2..=26usize)],
        lengths in prop::collection::vec(1..6usize, 1..6),
        touching in prop::sample::select(vec![Touching::Allowed, Touching::Corners, Touching::Never]),
        announce in prop::sample::select(vec![Announce::None, Announce::Sunk, Announce::Wreck, Announce::Hits]),
        salvo: bool,
    ) {
        let mut draft = Preset::Classic.draft(rows, columns);
        (draft.ships, draft.touching, draft.announce, draft.salvo) = (Ship::from_lengths(&lengths), touching, announce, salvo);
        let Ok(rules) = draft.validate() else { return Err(TestCaseError::reject("unplayable")) };
        for builtin in Builtin::ALL {
            prop_assert!(mean_shots(builtin.name, &rules, 2) <= (rows * columns) as f64);
        }
    }
}
