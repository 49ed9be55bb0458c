//! The inference against brute force and against known counts.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use referee_game::protocol::Report;
use referee_game::{Announce, Board, Cell, Fleet, Placement, Preset, Rules, Ship, Touching};

use super::atlas::Atlas;
use super::belief::Belief;
use super::census;
use super::evidence::Evidence;
use super::inference::{Inference, Prior};

fn rules(rows: usize, columns: usize, lengths: &[usize], touching: Touching, announce: Announce) -> Option<Rules> {
    let mut draft = Preset::Classic.draft(rows, columns);
    (draft.ships, draft.touching, draft.announce) = (Ship::from_lengths(lengths), touching, announce);
    draft.validate().ok()
}

/// What the shots are told, until the fleet is sunk.
fn announcements(rules: &Rules, fleet: Fleet, shots: impl IntoIterator<Item = Cell>) -> Vec<Report> {
    let mut board = Board::new(rules, fleet);
    shots.into_iter().try_for_each(|cell| board.fire(cell).map(drop)).ok();
    board.announcements().to_vec()
}

fn random_game(rules: &Rules, seed: u64, shots: usize) -> Vec<Report> {
    let mut cells: Vec<Cell> = rules.cells().collect();
    cells.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
    announcements(rules, Fleet::random(rules, !seed), cells.into_iter().take(shots))
}

/// Each cell's chance to hold a ship, over every fleet that would have given the same reports.
fn brute_force(rules: &Rules, reports: &[Report]) -> Vec<f64> {
    let mut layouts: Vec<Vec<Placement>> = vec![Vec::new()];
    for ship in &rules.ships {
        let longer = |layout: Vec<_>| Placement::all(rules, ship.length).map(move |new| [&layout[..], &[new]].concat());
        layouts = layouts.into_iter().flat_map(longer).collect();
    }
    let fleets: Vec<Fleet> = layouts
        .iter()
        .filter_map(|layout| Fleet::new(rules, layout.iter().map(|place| (place.at, place.direction))).ok())
        .filter(|fleet| announcements(rules, fleet.clone(), reports.iter().map(|report| report.cell)) == reports)
        .collect();
    let covering = |cell| fleets.iter().filter(|fleet| fleet.ship_at(cell).is_some()).count();
    rules.cells().map(|cell| covering(cell) as f64 / fleets.len() as f64).collect()
}

/// The same chances as admiral sees them, with so much effort.
fn inferred(rules: &Rules, reports: &[Report], explanations: usize, census_steps: f64) -> Vec<f64> {
    let atlas = Atlas::<2>::new(rules);
    let (mut evidence, prior) = (Evidence::new(&atlas), Prior::uniform(&atlas));
    reports.iter().for_each(|report| evidence.learn(&atlas, report));
    let inference = Inference::new(&atlas, &evidence, &prior, explanations, &mut ChaCha8Rng::seed_from_u64(1));
    let Belief { wounded: mut chances, hidden, .. } = Belief::new(&inference, census_steps).unwrap();
    evidence.hits.iter().for_each(|cell| chances[cell] = 1.0);
    for (place, chance) in atlas.places.iter().zip(hidden) {
        place.cells.iter().for_each(|cell| chances[cell] += chance);
    }
    chances
}

fn largest_difference(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(left, right)| (left - right).abs()).max_by(f64::total_cmp).unwrap()
}

/// The number of fleets, with ships of one length interchangeable, and how many of them cover each cell.
///
/// To save time the longest ship, which must be the only one of its length, takes one of each set of mirror
/// images. So a cell's number is right only on average over the cell's own mirror images.
fn count_fleets(rules: &Rules) -> (f64, Vec<f64>) {
    let atlas = Atlas::<2>::new(rules);
    let (prior, mut rng) = (Prior::uniform(&atlas), ChaCha8Rng::seed_from_u64(1));
    let (mut fleets, mut covering) = (0.0, vec![0.0; atlas.cells.len()]);
    let longest = atlas.classes[0].places.clone();
    for place in longest.clone().filter(|&place| atlas.places[place].mirror == place) {
        let images = longest.clone().filter(|&other| atlas.places[other].mirror == place).count() as f64;
        let mut evidence = Evidence::new(&atlas);
        evidence.named.push((0, vec![place]));
        evidence.unnamed ^= 1;
        let inference = Inference::new(&atlas, &evidence, &prior, usize::MAX, &mut rng);
        let mut usage = vec![0.0; atlas.places.len()];
        usage[place] = census::count(&inference, &inference.explanations[0], &mut usage);
        // The census gives chances: each is a share of the ways to draw the other ships.
        let draws = atlas.classes[1..].iter().flat_map(|class| {
            (1..=class.ships.count_ones()).map(|sister| class.places.len() as f64 / f64::from(sister))
        });
        let draws: f64 = draws.product();
        let count = |chance: f64| (chance * draws).round() * images;
        fleets += count(usage[place]);
        for (place, &chance) in atlas.places.iter().zip(&usage) {
            place.cells.iter().for_each(|cell| covering[cell] += count(chance));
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
            let exact = inferred(&rules, &reports, usize::MAX, f64::INFINITY);
            prop_assert!(largest_difference(&exact, &brute_force(&rules, &reports)) < 1e-9, "{announce:?}");
        }
    }
}

#[test]
fn a_sinking_lies_on_earlier_hits_and_not_on_later_ones() {
    let rules = rules(2, 6, &[2, 3], Touching::Allowed, Announce::Sunk).unwrap();
    let cell = |column| Cell::new(0, column).unwrap();
    let fleet = Fleet::new(&rules, [0, 2].map(|column| (cell(column), referee_game::Direction::Horizontal))).unwrap();
    // C1 is hit after B1 sinks the short ship, so it is on the long one, which has only one way to run.
    let chances = inferred(&rules, &announcements(&rules, fleet, [0, 1, 2].map(cell)), usize::MAX, f64::INFINITY);
    assert_eq!(chances[..6], [1.0, 1.0, 1.0, 1.0, 1.0, 0.0]);
}

#[test]
fn the_census_gives_the_classic_number_of_fleets_and_those_on_a_corner_and_in_the_centre() {
    let (fleets, covering) = count_fleets(&Rules::classic());
    let mean = |cells: [usize; 4]| cells.iter().map(|&cell| covering[cell]).sum::<f64>() / 4.0;
    assert_eq!(fleets, 15_046_987_768.0);
    assert_eq!(mean([0, 9, 90, 99]), 1_203_741_932.0);
    assert_eq!(mean([44, 45, 54, 55]), 3_214_027_020.0);
}

#[test]
fn the_census_gives_the_known_number_of_fleets_on_smaller_boards() {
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
    let errors = (0..20).map(|seed| {
        let reports = random_game(&rules, seed, 35);
        largest_difference(&inferred(&rules, &reports, 300, 0.0), &inferred(&rules, &reports, usize::MAX, 1e8))
    });
    let mean = errors.sum::<f64>() / 20.0;
    assert!(mean > 0.0 && mean < 0.1, "{mean}");
}
