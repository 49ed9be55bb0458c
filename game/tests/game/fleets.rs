use std::collections::HashMap;

use referee_game::Direction::{Horizontal, Vertical};
use referee_game::{Fleet, FleetBuilder, Placement, Preset, Rules, Touching};

use crate::{cell, draft, rules};

/// Tries every placement for every ship, so swapping two ships of equal length counts as another fleet.
fn count_fleets(rules: &Rules, builder: &FleetBuilder, ship: usize) -> u64 {
    let Some(next) = rules.ships.get(ship) else { return 1 };
    Placement::all(rules, next.length)
        .map(|placement| {
            let mut builder = builder.clone();
            builder
                .place(&next.name, placement.at, Some(placement.direction))
                .map_or(0, |()| count_fleets(rules, &builder, ship + 1))
        })
        .sum()
}

/// This is faster than the builder, because placing a ship removes the clashing placements of the later ships.
fn count_by_clashes(touching: Touching, placements: &[Vec<Placement>]) -> u64 {
    match placements {
        [] => 1,
        [last] => last.len() as u64,
        [first, rest @ ..] => first
            .iter()
            .map(|placed| {
                let free = |placements: &Vec<Placement>| {
                    placements.iter().copied().filter(|placement| !placement.clashes(*placed, touching)).collect()
                };
                count_by_clashes(touching, &rest.iter().map(free).collect::<Vec<_>>())
            })
            .sum(),
    }
}

#[test]
fn the_number_of_legal_fleets_is_the_known_one() {
    for (rules, known) in [(rules(4, &[3, 2]), 264), (rules(5, &[4, 3, 2]), 9024)] {
        assert_eq!(count_fleets(&rules, &FleetBuilder::new(&rules), 0), known);
    }
    for (side, touching, known) in [(6, Touching::Allowed, 3_343_568), (8, Touching::Never, 16_546_192)] {
        let rules = rules(side, &[5, 4, 3, 3, 2]);
        let placements: Vec<_> = rules.ships.iter().map(|ship| Placement::all(&rules, ship.length).collect()).collect();
        // The known figures count the two ships of length 3 as interchangeable.
        assert_eq!(count_by_clashes(touching, &placements) / 2, known);
    }
}

#[test]
fn random_fleets_are_uniform_under_every_touching_rule() {
    for touching in [Touching::Allowed, Touching::Corners, Touching::Never] {
        let mut draft = draft(4, &[3, 2, 1]);
        draft.touching = touching;
        let rules = draft.validate().unwrap();
        let fleets = count_fleets(&rules, &FleetBuilder::new(&rules), 0);
        let mut seen: HashMap<Fleet, f64> = HashMap::new();
        for seed in 0..fleets * 50 {
            *seen.entry(Fleet::random(&rules, seed)).or_default() += 1.0;
        }
        assert_eq!(seen.len() as u64, fleets);
        let chi_squared: f64 = seen.values().map(|count| (count - 50.0).powi(2) / 50.0).sum();
        let freedom = fleets as f64 - 1.0;
        assert!((chi_squared - freedom).abs() < 4.0 * (2.0 * freedom).sqrt(), "{touching:?}: {chi_squared}");
    }
}

#[test]
fn classic_fleets_cover_corner_and_centre_as_often_as_the_exact_counts_say() {
    let rules = Rules::classic();
    let draws = 200_000;
    let fleets: Vec<Fleet> = (0..draws).map(|seed| Fleet::random(&rules, seed)).collect();
    for (name, covering) in [("A1", 1_203_741_932.0), ("E5", 3_214_027_020.0)] {
        let cell = cell(name);
        let exact: f64 = covering / 15_046_987_768.0;
        let share = fleets.iter().filter(|fleet| fleet.ship_at(cell).is_some()).count() as f64 / draws as f64;
        assert!((share - exact).abs() < 4.0 * (exact * (1.0 - exact) / draws as f64).sqrt(), "{name}: {share}");
    }
}

#[test]
fn an_illegal_placement_names_the_ship_and_the_cell() {
    let mut builder = FleetBuilder::new(&Rules::classic());
    builder.place("Carrier", cell("A1"), Some(Horizontal)).unwrap();
    let mut refusal = |name, at, direction| builder.place(name, cell(at), direction).unwrap_err().to_string();
    assert_eq!(refusal("cruiser", "I4", Some(Horizontal)), "cruiser at I4 runs off the board");
    assert_eq!(refusal("cruiser", "C1", Some(Vertical)), "cruiser at C1 overlaps carrier");
    assert_eq!(refusal("carrier", "A5", Some(Vertical)), "carrier is placed twice");
    assert_eq!(refusal("canoe", "A5", Some(Vertical)), "these rules have no ship named \"canoe\"");
    assert_eq!(refusal("cruiser", "A5", None), "cruiser at A5 needs a direction: horizontal or vertical");
    assert_eq!(builder.finish().unwrap_err().to_string(), "battleship is not placed");
}

#[test]
fn each_touching_rule_keeps_its_own_distance() {
    let expected = [
        (Touching::Allowed, [true, true, true, true]),
        (Touching::Corners, [false, false, true, true]),
        (Touching::Never, [false, false, false, true]),
    ];
    for (touching, legal) in expected {
        let mut draft = draft(6, &[2, 2]);
        draft.touching = touching;
        let rules = draft.validate().unwrap();
        // The second ship lies alongside the first, end to end, corner to corner, and apart.
        let found = ["A2", "C1", "C2", "A3"]
            .map(|at| Fleet::new(&rules, [(cell("A1"), Horizontal), (cell(at), Horizontal)]).is_ok());
        assert_eq!(found, legal, "{touching:?}");
    }
}

#[test]
fn finishing_at_random_keeps_the_ships_already_placed() {
    let rules = Preset::Russian.draft(10, 10).validate().unwrap();
    let mut builder = FleetBuilder::new(&rules);
    builder.place("ship-3", cell("J8"), Some(Vertical)).unwrap();
    let fleet = builder.finish_at_random(1).unwrap();
    assert_eq!(fleet.placements()[2].at, cell("J8"));
    assert_eq!(Fleet::new(&rules, fleet.placements().iter().map(|ship| (ship.at, ship.direction))), Ok(fleet));
}

#[test]
fn finishing_at_random_gives_up_where_no_room_is_left() {
    let mut builder = FleetBuilder::new(&rules(2, &[1, 1, 2]));
    builder.place("ship-1", cell("A1"), None).unwrap();
    builder.place("ship-2", cell("B2"), None).unwrap();
    assert_eq!(builder.finish_at_random(1), None);
}

#[test]
fn a_bounded_draw_gives_the_same_fleet_or_none() {
    let rules = Preset::Russian.draft(10, 10).validate().unwrap();
    for seed in 0..10 {
        assert_eq!(Fleet::random_within(&rules, seed, 1_000_000), Some(Fleet::random(&rules, seed)));
        assert_eq!(Fleet::random_within(&rules, seed, 10), None);
    }
}
