//! Checks the inference against brute force and against known counts.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use referee_game::protocol::Report;
use referee_game::{Announce, Board, Cell, Fleet, Placement, Preset, Rules, Ship, Touching};

use super::belief::Belief;
use super::budget::MIN_EXPLANATIONS;
use super::evidence::Evidence;
use super::exact_count;
use super::inference::{Inference, Prior};
use super::knowledge::{Chances, Knowledge, Reasoner};
use super::placement_table::PlacementTable;

fn rules(rows: usize, columns: usize, lengths: &[usize], touching: Touching, announce: Announce) -> Option<Rules> {
    let mut draft = Preset::Classic.draft(rows, columns);
    draft.ships = Ship::from_lengths(lengths);
    draft.touching = touching;
    draft.announce = announce;
    draft.validate().ok()
}

/// Fires the shots until the fleet is sunk, and returns their reports.
fn announcements(rules: &Rules, fleet: Fleet, shots: impl IntoIterator<Item = Cell>) -> Vec<Report> {
    let mut board = Board::new(rules, fleet);
    for cell in shots {
        if board.fire(cell).is_err() {
            break;
        }
    }
    board.announcements().to_vec()
}

fn random_game(rules: &Rules, seed: u64, shots: usize) -> Vec<Report> {
    let mut cells: Vec<Cell> = rules.cells().collect();
    cells.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
    announcements(rules, Fleet::random(rules, !seed), cells.into_iter().take(shots))
}

/// Returns each cell's chance to hold a ship, by trying every fleet that would have given the same reports.
fn brute_force(rules: &Rules, reports: &[Report]) -> Vec<f64> {
    let mut layouts: Vec<Vec<Placement>> = vec![Vec::new()];
    for ship in &rules.ships {
        let longer = |layout: Vec<_>| Placement::all(rules, ship.length).map(move |new| [&layout[..], &[new]].concat());
        layouts = layouts.into_iter().flat_map(longer).collect();
    }
    let fleets: Vec<Fleet> = layouts
        .iter()
        .filter_map(|layout| Fleet::new(rules, layout.iter().map(|ship| (ship.at, ship.direction))).ok())
        .filter(|fleet| announcements(rules, fleet.clone(), reports.iter().map(|report| report.cell)) == reports)
        .collect();
    let covering = |cell| fleets.iter().filter(|fleet| fleet.ship_at(cell).is_some()).count();
    rules.cells().map(|cell| covering(cell) as f64 / fleets.len() as f64).collect()
}

/// Returns the same chances as admiral infers them within the given budget.
fn inferred(rules: &Rules, reports: &[Report], explanations: usize, count_steps: f64) -> Vec<f64> {
    let table = PlacementTable::<2>::new(rules);
    let mut evidence = Evidence::new(&table);
    let prior = Prior::uniform(&table);
    for report in reports {
        evidence.learn(&table, report);
    }
    let inference =
        Inference::new(&table, &evidence, &prior, explanations, usize::MAX, &mut ChaCha8Rng::seed_from_u64(1));
    let Belief { damaged: mut chances, hidden, .. } = Belief::new(&inference, count_steps).unwrap();
    for cell in evidence.hits.iter() {
        chances[cell] = 1.0;
    }
    for (placement, chance) in table.placements.iter().zip(hidden) {
        for cell in placement.cells.iter() {
            chances[cell] += chance;
        }
    }
    chances
}

/// What a review makes of the reports within the given budget.
fn reviewed(rules: &Rules, reports: &[Report], explanations: usize, count_steps: f64) -> Chances {
    let mut reasoner = Reasoner::<2>::new(rules);
    reasoner.max_explanations = explanations;
    reasoner.count_steps = count_steps;
    for report in reports {
        reasoner.learn(report);
    }
    reasoner.chances()
}

fn largest_difference(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(left, right)| (left - right).abs()).max_by(f64::total_cmp).unwrap()
}

/// Counts the fleets, and how many cover each cell. Ships of one length count as interchangeable.
///
/// To save time, the longest ship (which must be the only one of its length) tries only one of each set of mirror
/// images. A cell's count is therefore right only when it is averaged with the cell's own mirror images.
fn count_fleets(rules: &Rules) -> (f64, Vec<f64>) {
    let table = PlacementTable::<2>::new(rules);
    let prior = Prior::uniform(&table);
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let mut fleets = 0.0;
    let mut covering = vec![0.0; table.cells.len()];
    let longest = table.classes[0].placements.clone();
    for id in longest.clone().filter(|&id| table.placements[id].mirror == id) {
        let images = longest.clone().filter(|&other| table.placements[other].mirror == id).count() as f64;
        let mut evidence = Evidence::new(&table);
        evidence.named.push((0, vec![id]));
        evidence.unnamed ^= 1;
        let inference = Inference::new(&table, &evidence, &prior, usize::MAX, usize::MAX, &mut rng);
        let mut usage = vec![0.0; table.placements.len()];
        usage[id] = exact_count::count(&inference, &inference.explanations[0], &mut usage);
        // The exact count gives chances, so they are multiplied by the number of ways to draw the other ships.
        let draws = table.classes[1..]
            .iter()
            .flat_map(|class| (1..=class.ships.count_ones()).map(|nth| class.placements.len() as f64 / f64::from(nth)));
        let draws: f64 = draws.product();
        let count = |chance: f64| (chance * draws).round() * images;
        fleets += count(usage[id]);
        for (placement, &chance) in table.placements.iter().zip(&usage) {
            for cell in placement.cells.iter() {
                covering[cell] += count(chance);
            }
        }
    }
    (fleets, covering)
}

proptest! {
    #![proptest_config(Config { cases: 120, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_inference_equals_brute_force_under_every_announcement_level(
        (rows, columns, lengths) in prop_oneof![
            4 => (2..=4usize, 3..=5usize, prop::collection::vec(1..=4usize, 1..=3)),
            1 => (3..=3usize, 3..=4usize, prop::collection::vec(1..=3usize, 4)),
        ],
        touching in prop::sample::select(vec![Touching::Allowed, Touching::Allowed, Touching::Corners, Touching::Never]),
        shots in 0..14usize,
        seed: u64,
    ) {
        for announce in [Announce::None, Announce::Sunk, Announce::Wreck, Announce::Hits] {
            let Some(rules) = rules(rows, columns, &lengths, touching, announce) else {
                return Err(TestCaseError::reject("unplayable"));
            };
            let reports = random_game(&rules, seed, shots);
            let truth = brute_force(&rules, &reports);
            let exact = inferred(&rules, &reports, usize::MAX, f64::INFINITY);
            prop_assert!(largest_difference(&exact, &truth) < 1e-9, "{announce:?}");

            let counted = reviewed(&rules, &reports, usize::MAX, f64::INFINITY);
            prop_assert!(counted.is_exact);
            prop_assert_eq!(&counted.is_ruled_out, &Vec::from_iter(truth.iter().map(|&chance| chance == 0.0)));
            for known in [counted, reviewed(&rules, &reports, 1000, 0.0), reviewed(&rules, &reports, 2, 20.0)] {
                let chances = Vec::from_iter(known.of_ship.iter().copied().map(f64::from));
                prop_assert!(!known.is_exact || largest_difference(&chances, &truth) < 1e-6);
                prop_assert!(known.is_ruled_out.iter().zip(&truth).all(|(&is_out, &chance)| !is_out || chance == 0.0));
            }
        }
    }
}

#[test]
fn a_sinking_lies_on_earlier_hits_and_not_on_later_ones() {
    let rules = rules(2, 8, &[2, 3], Touching::Allowed, Announce::Sunk).unwrap();
    let cell = |column| Cell::new(0, column).unwrap();
    let fleet = Fleet::new(&rules, [3, 5].map(|column| (cell(column), referee_game::Direction::Horizontal))).unwrap();
    // F1 is hit after E1 sinks the short ship, so it is on the long one. In another order, that could lie on B1-D1.
    let chances = inferred(&rules, &announcements(&rules, fleet, [3, 4, 5].map(cell)), usize::MAX, f64::INFINITY);
    assert_eq!(chances[..8], [0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0, 1.0]);
}

#[test]
fn the_exact_count_gives_the_classic_number_of_fleets_and_those_on_a_corner_and_in_the_centre() {
    let (fleets, covering) = count_fleets(&Rules::classic());
    let mean = |cells: [usize; 4]| cells.iter().map(|&cell| covering[cell]).sum::<f64>() / 4.0;
    assert_eq!(fleets, 15_046_987_768.0);
    assert_eq!(mean([0, 9, 90, 99]), 1_203_741_932.0);
    assert_eq!(mean([44, 45, 54, 55]), 3_214_027_020.0);
}

#[test]
fn the_exact_count_gives_the_known_number_of_fleets_on_smaller_boards() {
    let cases: [(usize, &[usize], Touching, f64); 4] = [
        (4, &[3, 2], Touching::Allowed, 264.0),
        (5, &[4, 3, 2], Touching::Allowed, 9_024.0),
        (6, &[5, 4, 3, 3, 2], Touching::Allowed, 3_343_568.0),
        (8, &[5, 4, 3, 3, 2], Touching::Never, 16_546_192.0),
    ];
    for (side, lengths, touching, fleets) in cases {
        assert_eq!(count_fleets(&rules(side, side, lengths, touching, Announce::Sunk).unwrap()).0, fleets);
    }
}

#[test]
fn a_sample_of_the_explanations_comes_close_to_the_exact_chances() {
    let rules = Rules::classic();
    let games: Vec<_> = (0..20).map(|seed| random_game(&rules, seed, 35)).collect();
    let sampled = |game: &[Report]| inferred(&rules, game, 300, 0.0);
    let errors = games.iter().map(|game| largest_difference(&sampled(game), &inferred(&rules, game, usize::MAX, 1e8)));
    let mean = errors.sum::<f64>() / 20.0;
    assert!(mean < 0.1, "{mean}");
    assert!(games.iter().any(|game| sampled(game) != inferred(&rules, game, usize::MAX, 0.0)), "nothing was sampled");
}

#[test]
fn the_inference_keeps_few_explanations_once_its_links_are_used_up() {
    let rules = rules(10, 10, &[4; 8], Touching::Allowed, Announce::None).unwrap();
    let table = PlacementTable::<2>::new(&rules);
    let mut evidence = Evidence::new(&table);
    let prior = Prior::uniform(&table);
    for report in &random_game(&rules, 1, 25) {
        evidence.learn(&table, report);
    }
    let kept = |max_links| {
        Inference::new(&table, &evidence, &prior, 300, max_links, &mut ChaCha8Rng::seed_from_u64(1)).explanations.len()
    };
    assert!(kept(usize::MAX) > 100);
    assert!((1..=MIN_EXPLANATIONS).contains(&kept(100)));
}
