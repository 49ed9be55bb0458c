//! What may be shown of a position. Drawing starts from a [`Scene`], which holds nothing hidden.

use referee_game::{Board, BySide, Cell, Duel, Mark, Rules, Side};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Viewpoint {
    Everything,
    /// Its own waters, and what it was told of the enemy's.
    Side(Side),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tile {
    Water,
    /// The index of the ship in the rules.
    Ship(usize),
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
    pub last_shot: Option<Cell>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scene {
    pub waters: BySide<Waters>,
}

impl Scene {
    /// `last_shot` is who fired it, and where.
    pub fn new(rules: &Rules, duel: &Duel, viewpoint: Viewpoint, last_shot: Option<(Side, Cell)>) -> Scene {
        let waters = BySide::from_fn(|owner| {
            let is_revealed = viewpoint != Viewpoint::Side(!owner);
            let tile = |cell| {
                if is_revealed { true_tile(duel.board(owner), cell) } else { known_tile(duel.board(owner), cell) }
            };
            let tiles: Vec<Tile> = rules.cells().map(tile).collect();
            Waters {
                tiles: tiles.chunks(rules.columns).map(<[Tile]>::to_vec).collect(),
                last_shot: last_shot.filter(|&(by, _)| by != owner).map(|(_, cell)| cell),
            }
        });
        Scene { waters }
    }
}

fn true_tile(board: &Board, cell: Cell) -> Tile {
    let is_shot = |cell| !board.chart().is_open(cell);
    match board.fleet().ship_at(cell) {
        None if is_shot(cell) => Tile::Miss,
        None => Tile::Water,
        Some(ship) if board.fleet().placements()[ship].cells().all(is_shot) => Tile::Sunk,
        Some(_) if is_shot(cell) => Tile::Hit,
        Some(ship) => Tile::Ship(ship),
    }
}

fn known_tile(board: &Board, cell: Cell) -> Tile {
    match board.chart().get(cell) {
        None | Some(Mark::Open) => Tile::Water,
        Some(Mark::Miss) => Tile::Miss,
        Some(Mark::Hit) => Tile::Hit,
        Some(Mark::Sunk) => Tile::Sunk,
        Some(Mark::Pending) => Tile::Pending,
    }
}
