//! Tests how many shots the builtins need, and that they play legally under any rules.

use std::cell::RefCell;
use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use referee_bots::Builtin;
use referee_game::{Announce, Preset, Rules, Ship, Touching};

use crate::support::{MOVE_MS, mean_shots_against, preset, sink, start, uniform_fleets, wins};

fn mean_shots(name: &str, rules: &Rules, games: u32) -> f64 {
    mean_shots_against(&mut *start(name, rules, MOVE_MS), rules, &uniform_fleets(rules, games))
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

#[test]
fn density_needs_the_known_number_of_shots_and_admiral_fewer() {
    let [density, admiral] =
        [("density", 5000), ("admiral", 2500)].map(|(bot, games)| mean_shots(bot, &Rules::classic(), games));
    assert!((44.3..44.9).contains(&density) && admiral < 44.3, "{density} {admiral}");
}

#[test]
fn density_and_admiral_beat_parity_under_every_preset() {
    for &(name, rules) in Preset::NAMED {
        for (bot, games) in [("density", 500), ("admiral", 60)] {
            let won = wins([bot, "parity"], &preset(rules), games);
            assert!(won > games as usize / 2, "{name}: {bot} won {won} of {games}");
        }
    }
}

#[test]
fn admiral_is_still_strong_with_the_smallest_budget() {
    let rules = Rules::classic();
    let shots = mean_shots_against(&mut *start("admiral", &rules, 0), &rules, &uniform_fleets(&rules, 300));
    assert!(shots < 47.0, "{shots}");
}

#[test]
fn one_seed_gives_one_game() {
    let rules = Rules::classic();
    for builtin in Builtin::ALL {
        let play = |seed| sink(&mut *start(builtin.name, &rules, MOVE_MS), &rules, seed, &uniform_fleets(&rules, 1)[0]);
        assert_eq!(play(1), play(1), "{}", builtin.name);
        assert_ne!(play(1).0, play(2).0, "{}", builtin.name);
    }
}

#[test]
fn every_builtin_plays_any_rules_legally_and_the_others_beat_random() {
    let config = Config { cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    // Luck decides a game on a tiny board, so the bots are compared on their totals over all the rules.
    let totals = RefCell::new(BTreeMap::<&str, f64>::new());
    proptest!(config, |(
        (rows, columns) in prop_oneof![9 => (2..10usize, 2..10usize), 1 => (2..=26usize, 2..=26usize)],
        lengths in prop::collection::vec(1..6usize, 1..6),
        touching in prop::sample::select(vec![Touching::Allowed, Touching::Corners, Touching::Never]),
        announce in prop::sample::select(vec![Announce::None, Announce::Sunk, Announce::Wreck, Announce::Hits]),
        salvo in any::<bool>(),
    )| {
        let mut draft = Preset::Classic.draft(rows, columns);
        draft.ships = Ship::from_lengths(&lengths);
        draft.touching = touching;
        draft.announce = announce;
        draft.salvo = salvo;
        let Ok(rules) = draft.validate() else { return Err(TestCaseError::reject("unplayable")) };
        for Builtin { name, .. } in Builtin::ALL {
            *totals.borrow_mut().entry(name).or_default() += mean_shots(name, &rules, 2) / (rows * columns) as f64;
        }
    });
    let mut totals = totals.into_inner();
    let random = totals.remove("random").unwrap();
    assert!(totals.values().all(|&total| total < 0.8 * random), "random: {random}, {totals:?}");
}
