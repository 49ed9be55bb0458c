//! What may be shown of a position. Drawing starts from a [`Scene`], which holds nothing hidden.

use referee_game::{Board, BySide, Cell, Mark, Placement, Rules, Ship, ShotResult, Side};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tile {
    /// Not shot, and no ship is known to be here.
    Water,
    /// A whole part of the ship with this letter.
    Ship(char),
    Miss,
    Hit,
    Sunk,
    /// Shot in this volley, with the result not yet told.
    Pending,
}

/// One side's waters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Waters {
    /// By row, then column.
    pub tiles: Vec<Vec<Tile>>,
    /// Each ship's damage, in the rules' order. A ship that is not placed is all water.
    pub fleet: Vec<Vec<Tile>>,
    /// The latest shot into these waters.
    pub latest_shot: Option<Cell>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scene {
    pub waters: BySide<Waters>,
    /// Whose waters took the last shot.
    pub under_fire: Option<Side>,
}

impl Scene {
    /// Before the first shot, with the ships that each side is seen to have placed.
    pub fn at_anchor(rules: &Rules, placed: BySide<Option<&[Option<Placement>]>>) -> Scene {
        let waters = placed.map(|placed| match placed {
            Some(placed) => Waters::with_ships(rules, placed, |_| None),
            None => Waters::uncharted(rules),
        });
        Scene { waters, under_fire: None }
    }
}

impl Waters {
    /// Ships and all. Unless `is_omniscient`, a volley in the air has done nothing yet.
    pub(super) fn revealed(rules: &Rules, board: &Board, is_omniscient: bool) -> Waters {
        let placed: Vec<Option<Placement>> = board.fleet().placements().iter().copied().map(Some).collect();
        Waters::with_ships(rules, &placed, |cell| match board.chart().get(cell)? {
            Mark::Open => None,
            Mark::Pending if !is_omniscient => Some(Tile::Pending),
            _ => Some(if board.fleet().ship_at(cell).is_some() { Tile::Hit } else { Tile::Miss }),
        })
    }

    /// From the attacker's chart and the announcements alone.
    pub(super) fn charted(rules: &Rules, board: &Board) -> Waters {
        let mut waters = Waters::uncharted(rules);
        for cell in rules.cells() {
            waters.tiles[cell.row()][cell.column()] = match board.chart().get(cell) {
                None | Some(Mark::Open) => Tile::Water,
                Some(Mark::Miss) => Tile::Miss,
                Some(Mark::Hit) => Tile::Hit,
                Some(Mark::Sunk) => Tile::Sunk,
                Some(Mark::Pending) => Tile::Pending,
            };
        }
        for (ship, damage) in rules.ships.iter().zip(&mut waters.fleet) {
            let reports = board.announcements().iter().filter(|report| report.ship.as_ref() == Some(&ship.name));
            // Which part of a ship was hit is never told, so hits are counted from its bow.
            for (part, report) in reports.enumerate() {
                match report.result {
                    ShotResult::Sunk => damage.fill(Tile::Sunk),
                    _ => damage[part] = Tile::Hit,
                }
            }
        }
        waters
    }

    fn uncharted(rules: &Rules) -> Waters {
        let whole = |(ship, letter): (&Ship, char)| vec![Tile::Ship(letter); ship.length];
        Waters {
            tiles: vec![vec![Tile::Water; rules.columns]; rules.rows],
            fleet: rules.ships.iter().zip(letters(rules)).map(whole).collect(),
            latest_shot: None,
        }
    }

    fn with_ships(rules: &Rules, placed: &[Option<Placement>], shot_at: impl Fn(Cell) -> Option<Tile>) -> Waters {
        let mut waters = Waters::uncharted(rules);
        for cell in rules.cells() {
            waters.tiles[cell.row()][cell.column()] = shot_at(cell).unwrap_or(Tile::Water);
        }
        for (ship, damage) in waters.fleet.iter_mut().enumerate() {
            let Some(Some(placement)) = placed.get(ship) else {
                damage.fill(Tile::Water);
                continue;
            };
            let is_sunk = placement.cells().all(|cell| shot_at(cell) == Some(Tile::Hit));
            for (cell, part) in placement.cells().zip(damage) {
                *part = if is_sunk { Tile::Sunk } else { shot_at(cell).unwrap_or(*part) };
                waters.tiles[cell.row()][cell.column()] = *part;
            }
        }
        waters
    }
}

/// Each ship's letter: the first of its name that is still free, or for `ship-1`, `ship-2`, ... A, B, ...
pub fn letters(rules: &Rules) -> Vec<char> {
    let mut taken = Vec::new();
    for ship in &rules.ships {
        let name = if is_numbered(&ship.name) { "" } else { &ship.name };
        let wanted = name.chars().filter(char::is_ascii_alphabetic).map(|letter| letter.to_ascii_uppercase());
        taken.push(wanted.chain('A'..='Z').find(|letter| !taken.contains(letter)).unwrap_or('Z'));
    }
    taken
}

/// Whether a ship has only the name that a bare length is given.
pub(super) fn is_numbered(name: &str) -> bool {
    name.starts_with("ship-")
}
