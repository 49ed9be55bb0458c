//! A shot is judged by what its shooter had been told, and by nothing else.

use std::time::Duration;

use proptest::prelude::*;
use referee_game::protocol::Reason;
use referee_game::{Announce, BySide, Direction, Fleet, Preset, Rules, Ship, ShotResult, Side};

use super::judging::{Judge, ShotKind};
use crate::record::{Fixture, GameRecord, cell_number};
use crate::spec::BotId;
use crate::testing::{any_rules, played_game, seeded};

/// The kinds of these shots at a ship of two cells on A1 and B1, and one of three from A3 to C3.
fn kinds(announce: Announce, salvo: bool, shots: &str) -> Vec<ShotKind> {
    let mut draft = Preset::Classic.draft(4, 4);
    draft.ships = Ship::from_lengths(&[2, 3]);
    draft.announce = announce;
    draft.salvo = salvo;
    let rules: Rules = draft.validate().unwrap();
    let fleet = Fleet::new(&rules, ["A1", "A3"].map(|at| (at.parse().unwrap(), Direction::Horizontal))).unwrap();
    let mut game = GameRecord::unplayed(&Fixture { is_solo: true, ..Fixture::single([BotId(0), BotId(1)], 1) }, 1);
    game.fleets = BySide::new(Some(fleet.clone()), Some(fleet));
    game.winner = Some(Side::First);
    game.reason = Reason::Sunk;
    game.replay(&rules, shots.split(' ').map(|cell| (cell.parse().unwrap(), Duration::ZERO))).unwrap();
    let misses = Judge::new(&rules).misses(&game, Side::First);
    misses.iter().map(|shot| shot.kind).collect()
}

#[test]
fn a_miss_is_searching_finishing_or_impossible() {
    use ShotKind::{Finishing, Impossible, Searching};
    // D3 and C4 shut D4 in.
    let shots = "D3 C4 D4 A1 A2 B1 D2 A3 B3 C3";
    assert_eq!(kinds(Announce::Sunk, false, shots), [Searching, Searching, Impossible, Finishing, Searching]);
}

#[test]
fn a_volley_in_the_air_and_a_sinking_that_is_not_announced_are_not_known() {
    use ShotKind::{Finishing, Impossible, Searching};
    let shots = "A1 B1 D3 C4 A3 B3 C3 A4";
    assert_eq!(kinds(Announce::Sunk, true, shots), [Searching, Searching, Impossible]);
    let shots = "D3 A1 C4 D4 B1 A3 B3 C3";
    assert_eq!(kinds(Announce::Sunk, true, shots), [Searching, Finishing, Finishing]);
    assert_eq!(kinds(Announce::Sunk, false, shots), [Searching, Finishing, Impossible]);

    // Only the long ship can lie on C1, and it does not fit once the short one is known to be on A1 and B1.
    let shots = "C2 A1 B1 C1 A3 B3 C3";
    assert_eq!(kinds(Announce::Sunk, false, shots), [Searching, Impossible]);
    assert_eq!(kinds(Announce::None, false, shots)[1], Finishing);
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn every_shot_is_judged_and_no_ship_lies_where_none_could(rules in any_rules(), seed: u64) {
        prop_assume!(rules.rows * rules.columns <= 150);
        let game = played_game(&rules, seed, 0.0);
        let judged = Judge::new(&rules).whole_game(&game);
        prop_assert_eq!(judged.len(), game.shots.len());
        for (shot, judged) in game.shots.iter().zip(judged) {
            prop_assert_eq!((judged.cell, judged.kind == ShotKind::Hit), (shot.cell, shot.result != ShotResult::Miss));
            prop_assert!((0.0..=judged.best_chance).contains(&judged.chance) && judged.best_chance <= 1.0);
            let ships = game.fleets[!shot.by].iter().flat_map(Fleet::placements).flat_map(|ship| ship.cells());
            for cell in ships.filter(|&cell| judged.is_exact && judged.chart.is_open(cell)) {
                prop_assert!(judged.chances[cell_number(&rules, cell)] > 0.0);
            }
        }
    }
}
