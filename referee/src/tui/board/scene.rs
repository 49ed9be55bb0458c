//! What may be shown of a position. Drawing starts from a [`Scene`], which holds nothing hidden.

use referee_game::{Board, BySide, Cell, Mark, Placement, Rules, ShotResult, Side, Touching};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tile {
    /// Not shot, and no ship is known to be here.
    Water,
    /// An undamaged part of the ship with this letter.
    Ship(char),
    Miss,
    /// A miss that had no chance of a hit, or far less than another cell had.
    PoorMiss,
    Hit,
    Sunk,
    /// A part of the sunk ship with this letter, where it touches another sunk ship.
    SunkShip(char),
    /// Shot in this volley, with the result not yet told.
    Pending,
}

/// What is shown of one side's board.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BoardView {
    /// Indexed by row, then column.
    pub tiles: Vec<Vec<Tile>>,
    /// Each ship's damage, in the rules' order. A ship that is not placed is all water.
    pub fleet: Vec<Vec<Tile>>,
    /// The latest shot at this board.
    pub latest_shot: Option<Cell>,
    /// How much the attacker liked each cell, row by row, from 0 to 9.
    pub heat: Option<Vec<u8>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scene {
    pub boards: BySide<BoardView>,
    /// Whose board took the last shot.
    pub last_target: Option<Side>,
}

impl Scene {
    /// Before the first shot, with the ships that each side is seen to have placed.
    pub fn before_first_shot(rules: &Rules, placed: BySide<Option<&[Placement]>>) -> Scene {
        let boards = placed.map(|placed| match placed {
            Some(placed) => BoardView::with_ships(rules, placed, |_| None),
            None => BoardView::new(rules, |_| None),
        });
        Scene { boards, last_target: None }
    }
}

impl BoardView {
    /// The board with its ships. The results of an unfinished volley show only if `shows_pending_results`.
    pub(super) fn revealed(rules: &Rules, board: &Board, shows_pending_results: bool) -> BoardView {
        BoardView::with_ships(rules, board.fleet().placements(), |cell| match board.chart().get(cell)? {
            Mark::Open => None,
            Mark::Pending if !shows_pending_results => Some(Tile::Pending),
            _ if board.fleet().ship_at(cell).is_some() => Some(Tile::Hit),
            _ => Some(Tile::Miss),
        })
    }

    /// Built from the attacker's chart and the announcements alone, so it cannot give a ship away.
    pub(super) fn as_attacker_sees(rules: &Rules, board: &Board) -> BoardView {
        let mut view = BoardView::new(rules, |cell| match board.chart().get(cell)? {
            Mark::Open => None,
            Mark::Miss => Some(Tile::Miss),
            Mark::Hit => Some(Tile::Hit),
            Mark::Sunk => Some(Tile::Sunk),
            Mark::Pending => Some(Tile::Pending),
        });
        for (ship, damage) in rules.ships.iter().zip(&mut view.fleet) {
            let reports = board.announcements().iter().filter(|report| report.ship.as_ref() == Some(&ship.name));
            // Which part of a ship was hit is never told, so hits are counted from its first cell.
            for (part, report) in reports.enumerate() {
                match report.result {
                    ShotResult::Sunk => damage.fill(Tile::Sunk),
                    _ => damage[part] = Tile::Hit,
                }
            }
        }
        view
    }

    /// A board with shots but no ships on it, and an undamaged fleet.
    fn new(rules: &Rules, shot_at: impl Fn(Cell) -> Option<Tile>) -> BoardView {
        let mut tiles = vec![vec![Tile::Water; rules.columns]; rules.rows];
        for cell in rules.cells() {
            tiles[cell.row()][cell.column()] = shot_at(cell).unwrap_or(Tile::Water);
        }
        let fleet = rules.ships.iter().zip(letters(rules)).map(|(ship, letter)| vec![Tile::Ship(letter); ship.length]);
        BoardView { tiles, fleet: fleet.collect(), latest_shot: None, heat: None }
    }

    fn with_ships(rules: &Rules, placed: &[Placement], shot_at: impl Fn(Cell) -> Option<Tile>) -> BoardView {
        let mut view = BoardView::new(rules, &shot_at);
        let letters = letters(rules);
        let is_sunk = |ship: &Placement| ship.cells().all(|cell| shot_at(cell) == Some(Tile::Hit));
        let wrecks: Vec<Placement> = placed.iter().copied().filter(is_sunk).collect();
        for (ship, damage) in view.fleet.iter_mut().enumerate() {
            let Some(placement) = placed.get(ship) else {
                damage.fill(Tile::Water);
                continue;
            };
            if is_sunk(placement) {
                damage.fill(Tile::Sunk);
                let tile =
                    if touches_another(*placement, &wrecks) { Tile::SunkShip(letters[ship]) } else { Tile::Sunk };
                for cell in placement.cells() {
                    view.tiles[cell.row()][cell.column()] = tile;
                }
            } else {
                for (cell, part) in placement.cells().zip(damage) {
                    *part = shot_at(cell).unwrap_or(Tile::Ship(letters[ship]));
                    view.tiles[cell.row()][cell.column()] = *part;
                }
            }
        }
        view
    }
}

fn touches_another(ship: Placement, ships: &[Placement]) -> bool {
    ships.iter().any(|&other| other != ship && other.clashes(ship, Touching::Corners))
}

/// Each ship's letter: the first letter of its name that is still free. `ship-1`, `ship-2`, ... get A, B, ...
pub fn letters(rules: &Rules) -> Vec<char> {
    let mut taken = Vec::new();
    for ship in &rules.ships {
        let name = if is_numbered(&ship.name) { "" } else { &ship.name };
        let from_name = name.chars().filter(char::is_ascii_alphabetic).map(|letter| letter.to_ascii_uppercase());
        let free = from_name.chain('A'..='Z').find(|letter| !taken.contains(letter));
        taken.push(free.unwrap_or('Z'));
    }
    taken
}

/// Whether a ship has a generated name, as it does when the rules give only its length.
pub(super) fn is_numbered(name: &str) -> bool {
    name.starts_with("ship-")
}
