//! Seeded fleets in several styles, for `bench` and the Python environments to shoot at.

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use referee_game::{Cell, Fleet, Placement, Rules, RulesDraft, Touching};

/// Placing ship by ship can reach a dead end, so a fleet is tried this many times.
const TRIES: usize = 10_000;

/// Where the ships of a drawn fleet tend to lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FleetStyle {
    /// Every legal fleet has the same chance.
    Uniform,
    /// Each ship lies as near to the border as there is room for.
    Edge,
    /// Uniform among the fleets whose ships never touch.
    Apart,
    /// Each ship lies as near to the others as the rules allow.
    Clustered,
}

/// It draws the fleets of one style under one set of rules.
pub struct FleetSource {
    style: FleetStyle,
    rules: Rules,
}

impl FleetSource {
    /// `None` if the rules leave no room for such a fleet.
    pub fn draw(&self, seed: u64) -> Option<Fleet> {
        match self.style {
            FleetStyle::Uniform | FleetStyle::Apart => Some(Fleet::random(&self.rules, seed)),
            FleetStyle::Edge | FleetStyle::Clustered => self.style.place_greedily(&self.rules, seed),
        }
    }
}

impl FleetStyle {
    /// Each style, with the name that users give it by.
    pub const NAMED: &[(&str, FleetStyle)] = &[
        ("uniform", FleetStyle::Uniform),
        ("edge", FleetStyle::Edge),
        ("apart", FleetStyle::Apart),
        ("clustered", FleetStyle::Clustered),
    ];

    /// `None` if the rules leave no room for such fleets.
    pub fn under(self, rules: &Rules) -> Option<FleetSource> {
        let mut rules = rules.clone();
        if self == FleetStyle::Apart {
            let mut stricter = RulesDraft::clone(&rules);
            stricter.touching = Touching::Never;
            rules = stricter.validate().ok()?;
        }
        Some(FleetSource { style: self, rules })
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
        let source = style.under(&Rules::classic()).unwrap();
        let fleets: Vec<Fleet> = (0..200).map(|seed| source.draw(seed).unwrap()).collect();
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
