//! Seeded fleets in several styles, for `bench` to shoot at.

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use referee_game::{Cell, Fleet, Placement, Rules, RulesDraft, Touching};

use crate::error::{Error, Result};

/// Placing ship by ship can reach a dead end, so a fleet is tried this many times.
const TRIES: usize = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FleetStyle {
    Uniform,
    /// Each ship lies as near to the border as there is room for.
    Edge,
    /// Uniform among the fleets whose ships never touch.
    Apart,
    /// Each ship lies as near to the others as the rules allow.
    Clustered,
}

impl FleetStyle {
    pub const NAMED: &[(&str, FleetStyle)] = &[
        ("uniform", FleetStyle::Uniform),
        ("edge", FleetStyle::Edge),
        ("apart", FleetStyle::Apart),
        ("clustered", FleetStyle::Clustered),
    ];

    /// One fleet for each seed.
    pub(super) fn fleets(self, rules: &Rules, seeds: impl Iterator<Item = u64>) -> Result<Vec<Fleet>> {
        let fleets = match self {
            FleetStyle::Uniform => seeds.map(|seed| Some(Fleet::random(rules, seed))).collect(),
            FleetStyle::Apart => {
                let mut stricter = RulesDraft::clone(rules);
                stricter.touching = Touching::Never;
                stricter.validate().ok().map(|stricter| seeds.map(|seed| Fleet::random(&stricter, seed)).collect())
            }
            FleetStyle::Edge | FleetStyle::Clustered => seeds.map(|seed| self.place_greedily(rules, seed)).collect(),
        };
        fleets.ok_or_else(|| {
            Error::Input("these rules leave no room for such fleets\nUse a larger board, or other --fleets.".into())
        })
    }

    fn place_greedily(self, rules: &Rules, seed: u64) -> Option<Fleet> {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        (0..TRIES).find_map(|_| {
            let mut placed: Vec<Placement> = Vec::new();
            for ship in &rules.ships {
                let free = Placement::all(rules, ship.length)
                    .filter(|place| placed.iter().all(|other| !place.clashes(*other, rules.touching)));
                let mut options: Vec<_> = free.map(|place| (self.distance(rules, &placed, place), place)).collect();
                let least = options.iter().map(|(distance, _)| *distance).min()?;
                options.retain(|(distance, _)| *distance == least);
                placed.push(options.choose(&mut rng)?.1);
            }
            Fleet::new(rules, placed.iter().map(|place| (place.at, place.direction))).ok()
        })
    }

    /// How far a placement is from where this style would like it.
    fn distance(self, rules: &Rules, placed: &[Placement], place: Placement) -> Option<usize> {
        let depth = |cell: Cell| {
            cell.row().min(cell.column()).min(rules.rows - 1 - cell.row()).min(rules.columns - 1 - cell.column())
        };
        let gap = |cell: Cell| {
            let others = placed.iter().flat_map(|other| other.cells());
            others.map(move |other| cell.row().abs_diff(other.row()) + cell.column().abs_diff(other.column()))
        };
        if self == FleetStyle::Edge { place.cells().map(depth).max() } else { place.cells().flat_map(gap).min() }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    /// Checks every ship of 200 fleets, given the rest of its fleet.
    fn assert_every_ship(style: FleetStyle, holds: impl Fn(Placement, Vec<Placement>) -> bool) {
        let fleets = style.fleets(&Rules::classic(), 0..200).unwrap();
        assert_eq!(fleets.iter().collect::<HashSet<_>>().len(), 200);
        for ships in fleets.iter().map(Fleet::placements) {
            let others = |ship| ships.iter().copied().filter(|other| *other != ship).collect();
            assert!(ships.iter().all(|&ship| holds(ship, others(ship))), "{style:?}: {ships:?}");
        }
    }

    #[test]
    fn each_style_gives_varied_fleets_of_its_kind() {
        let is_on_border = |cell: Cell| cell.row().is_multiple_of(9) || cell.column().is_multiple_of(9);
        assert_every_ship(FleetStyle::Edge, |ship, _| ship.cells().all(is_on_border));
        assert_every_ship(FleetStyle::Apart, |ship, others| {
            others.iter().all(|&other| !ship.clashes(other, Touching::Never))
        });
        assert_every_ship(FleetStyle::Clustered, |ship, others| {
            others.iter().any(|&other| ship.clashes(other, Touching::Corners))
        });
    }
}
