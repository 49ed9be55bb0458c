//! Tests how admiral hides from an opponent that never changes, and from one that expects it to hide.

use referee_bots::Bot;
use referee_game::protocol::{End, Outcome, Place, Reason};
use referee_game::{Board, Cell, Fleet, Rules, Touching};

use crate::support::{MOVE_MS, sink, start};

/// Plays games in which only the opponent shoots, at the cells that `shots` gives. Returns admiral's fleets.
fn fleets_under_fire(admiral: &mut dyn Bot, games: u32, mut shots: impl FnMut(u32, &Fleet) -> Vec<Cell>) -> Vec<Fleet> {
    let rules = Rules::classic();
    let play = |game: u32| {
        let fleet = admiral.place(&Place::new(game, game.into(), true));
        let mut board = Board::new(&rules, fleet.clone());
        shots(game, &fleet).into_iter().try_for_each(|cell| board.fire(cell).map(drop)).ok();
        let mut end = End::new(&rules, game, Outcome::Loss, Reason::Sunk, Some(&fleet), None);
        end.incoming = board.announcements().to_vec();
        admiral.end(&end);
        fleet
    };
    (1..=games).map(play).collect()
}

/// The share of the fleets' cells that lie in the bottom three rows. For uniform fleets it is a little under 0.3.
fn share_at_the_bottom(fleets: &[Fleet]) -> f64 {
    let cells: Vec<Cell> = fleets.iter().flat_map(Fleet::placements).flat_map(|ship| ship.cells()).collect();
    cells.iter().filter(|cell| cell.row() >= 7).count() as f64 / cells.len() as f64
}

#[test]
fn admiral_hides_where_the_search_comes_late_and_stops_once_it_is_found_there() {
    let rules = Rules::classic();
    let from_the_top: Vec<Cell> = rules.cells().collect();
    let from_the_bottom: Vec<Cell> = from_the_top.iter().rev().copied().collect();
    let mut admiral = start("admiral", &rules, MOVE_MS);
    let hidden = share_at_the_bottom(&fleets_under_fire(&mut *admiral, 40, |_, _| from_the_top.clone())[10..]);
    assert!(hidden > 0.9, "{hidden}");

    // Its record still says that the bottom is searched last, so only its lost boldness can move the ships.
    let found = share_at_the_bottom(&fleets_under_fire(&mut *admiral, 12, |_, _| from_the_bottom.clone())[2..]);
    assert!(found < 0.5, "{found}");
}

#[test]
fn admirals_ships_keep_apart_from_parity_and_touch_against_density() {
    let rules = Rules::classic();
    let touching = |name: &str| {
        let mut admiral = start("admiral", &rules, MOVE_MS);
        let mut opponent = start(name, &rules, MOVE_MS);
        let fleets = fleets_under_fire(&mut *admiral, 60, |game, fleet| sink(&mut *opponent, &rules, game, fleet).0);
        let touches = |fleet: &&Fleet| {
            let ships = fleet.placements();
            (0..ships.len()).any(|one| ships[..one].iter().any(|other| other.clashes(ships[one], Touching::Corners)))
        };
        fleets[20..].iter().filter(touches).count()
    };
    let parity = touching("parity");
    let density = touching("density");
    assert!(parity < 10 && density > 30, "{parity}, {density}");
}
