//! Checks what the builtins answer when the rules ask more than the time allows. No test here reads a clock.

use referee_bots::Builtin;
use referee_game::protocol::{FleetChoice, Hello, Place, Shoot, TimeLimits};
use referee_game::{Board, Fleet, Preset, Rules, Ship, Touching};

use crate::support::{MOVE_MS, mean_shots_against, preset, sink, start, uniform_fleets};

fn rules(rows: usize, columns: usize, lengths: &[usize], touching: Touching) -> Rules {
    let mut draft = Preset::Salvo.draft(rows, columns);
    draft.ships = Ship::from_lengths(lengths);
    draft.touching = touching;
    draft.validate().unwrap()
}

#[test]
fn a_builtin_leaves_a_crowded_fleet_to_the_referee_unless_it_has_the_time() {
    let rules = rules(26, 26, &[3; 26], Touching::Never);
    let request = Place::new(1, 1, true);
    let fleet = Fleet::random(&rules, 1);
    for builtin in Builtin::ALL {
        let start = |move_ms, bank_ms| (builtin.start)(&Hello::new(1, &rules, TimeLimits::new(move_ms, bank_ms, 0)));
        assert_eq!(start(5, 0).choose_fleet(&request), FleetChoice::Random, "{}", builtin.name);
        let placed = FleetChoice::Placed(start(10_000, 0).place(&request));
        assert_eq!(start(10_000, 0).choose_fleet(&request), placed, "{}", builtin.name);
        assert_eq!(start(5, 10_000).choose_fleet(&request), placed, "{}", builtin.name);
        // The game goes on although the bot has not seen its own fleet.
        let mut bot = start(5, 0);
        bot.choose_fleet(&request);
        let mut board = Board::new(&rules, fleet.clone());
        let mut message = Shoot::default();
        while !board.is_sunk() {
            board.brief(&mut message);
            board.fire(bot.shoot(&message)).unwrap();
        }
    }
}

#[test]
fn a_builtin_places_its_own_fleet_under_the_presets() {
    let scaled = (3..=26).map(|side| Preset::Scaled.draft(side, side).validate().unwrap());
    for rules in [Preset::Classic, Preset::Salvo, Preset::Russian].map(preset).into_iter().chain(scaled) {
        for Builtin { name, .. } in Builtin::ALL {
            // With more time, admiral tries more fleets, and so chooses another.
            let calm_ms = if *name == "admiral" { 100 } else { MOVE_MS };
            let mut hurried = start(name, &rules, 100);
            let mut calm = start(name, &rules, calm_ms);
            for request in (1..=5).map(|game| Place::new(game, game.into(), true)) {
                assert_eq!(hurried.choose_fleet(&request), FleetChoice::Placed(calm.place(&request)), "{name}");
            }
        }
    }
}

#[test]
fn admiral_plays_as_density_only_when_it_has_no_time_for_all_the_placements() {
    let rules = rules(26, 26, &[9, 8, 7, 6, 5, 4, 3, 2], Touching::Allowed);
    let fleet = Fleet::random(&rules, 1);
    let shots = |name, move_ms| sink(&mut *start(name, &rules, move_ms), &rules, 1, &fleet).0;
    assert_eq!(shots("admiral", 5), shots("density", 5));
    assert_ne!(shots("admiral", 20), shots("density", 20));
}

#[test]
fn a_hurried_admiral_still_beats_hunt_at_sinking_many_long_ships() {
    let rules = rules(12, 21, &[7; 10], Touching::Allowed);
    let mean = |name| mean_shots_against(&mut *start(name, &rules, 1), &rules, &uniform_fleets(&rules, 8));
    assert!(mean("admiral") < mean("hunt"));
}
