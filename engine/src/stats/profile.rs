//! How one bot places and shoots, summed over its games in constant memory.

use referee_game::protocol::Reason;
use referee_game::{Cell, Rules, Side};

use crate::record::{FAULT_REASONS, GameRecord, cell_number};

#[derive(Clone)]
pub struct Profile {
    pub games: u64,
    /// How many of its wins by sinking took each number of shots.
    pub wins_by_shots: Vec<u64>,
    /// The cells under its ships.
    pub fleets: CellCounts,
    /// The cells of its first [`Profile::early_shots`] in each game.
    pub openings: CellCounts,
    /// For each of the [`FAULT_REASONS`], the id of the first game with such a fault.
    pub first_faults: [Option<u64>; FAULT_REASONS.len()],
}

/// In how many games each cell was chosen, row by row.
#[derive(Clone)]
pub struct CellCounts {
    pub cells: Vec<u64>,
    /// The number of games in which any cell was chosen.
    pub games: u64,
}

impl Profile {
    pub fn new(rules: &Rules) -> Profile {
        let cells = rules.rows * rules.columns;
        let wins_by_shots = vec![0; cells + 1];
        let empty = CellCounts { cells: vec![0; cells], games: 0 };
        Profile { games: 0, wins_by_shots, fleets: empty.clone(), openings: empty, first_faults: Default::default() }
    }

    /// A tenth of the board: few enough that a search pattern shows before hits lead the bot away from it.
    pub fn early_shots(rules: &Rules) -> usize {
        (rules.rows * rules.columns).div_ceil(10)
    }

    /// Games must be added in schedule order, so that `first_faults` finds the first ones.
    pub fn add(&mut self, rules: &Rules, game: &GameRecord, side: Side) {
        self.games += 1;
        let ships = game.fleets[side].iter().flat_map(|fleet| fleet.placements());
        self.fleets.add(rules, ships.flat_map(|ship| ship.cells()));
        self.openings.add(rules, game.shots_by(side).take(Profile::early_shots(rules)).map(|shot| shot.cell));
        if game.winner == Some(side) && game.reason == Reason::Sunk {
            self.wins_by_shots[game.shots_by(side).count()] += 1;
        }
        for (first, reason) in self.first_faults.iter_mut().zip(FAULT_REASONS) {
            if game.faults.iter().any(|fault| fault.by == side && fault.reason == reason) {
                first.get_or_insert(game.id);
            }
        }
    }
}

impl CellCounts {
    fn add(&mut self, rules: &Rules, cells: impl Iterator<Item = Cell>) {
        let mut cells = cells.peekable();
        self.games += u64::from(cells.peek().is_some());
        for cell in cells {
            self.cells[cell_number(rules, cell)] += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::record::Tally;
    use crate::testing::{any_game, seeded};

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn a_profile_agrees_with_the_tally_and_the_fleet((rules, game) in any_game()) {
            for side in Side::BOTH {
                let tally = Tally::of(&game, side);
                let mut profile = Profile::new(&rules);
                profile.add(&rules, &game, side);
                prop_assert_eq!(profile.wins_by_shots.iter().sum::<u64>(), tally.sinkings);
                prop_assert_eq!(profile.wins_by_shots[tally.sinking_shots as usize], tally.sinkings);
                prop_assert_eq!(profile.first_faults.map(|game| game.is_some()), tally.faults.map(|count| count > 0));

                let has_ship = |cell| game.fleets[side].as_ref().is_some_and(|fleet| fleet.ship_at(cell).is_some());
                let under_ships: Vec<u64> = rules.cells().map(|cell| has_ship(cell).into()).collect();
                prop_assert_eq!(profile.fleets.cells, under_ships);
                let early = game.shots_by(side).count().min(Profile::early_shots(&rules)) as u64;
                prop_assert_eq!((profile.openings.cells.iter().sum(), profile.openings.games), (early, early.min(1)));
            }
        }
    }
}
