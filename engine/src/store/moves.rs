//! A game's fleets, shots and times, packed: about two bytes a shot.
//!
//! Every number is an unsigned LEB128. For each side: whether it placed a fleet;
//! if so, each ship as cell * 2 + (1 if vertical); then its microseconds for
//! hello, place and end. Then each shot as cell and microseconds. A cell is
//! row * columns + column. Who shot and what was hit follow from the rules.

use std::collections::BTreeMap;
use std::time::Duration;

use referee_game::{Cell, Direction, Fleet, Rules, Side};

use crate::record::{GameRecord, Heat, Overhead, cell_number, ship_number};

pub(super) fn pack(game: &GameRecord, rules: &Rules) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(32 + 3 * game.shots.len());
    let mut put = |mut number: u64| {
        while number >= 0x80 {
            bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        bytes.push(number as u8);
    };
    for side in Side::BOTH {
        put(game.fleets[side].is_some().into());
        for ship in game.fleets[side].iter().flat_map(Fleet::placements) {
            put(ship_number(rules, *ship) as u64);
        }
        let Overhead { start, place, end } = game.overhead[side];
        for time in [start, place, end] {
            put(time.as_micros() as u64);
        }
    }
    for shot in &game.shots {
        put(cell_number(rules, shot.cell) as u64);
        put(shot.took.as_micros() as u64);
    }
    bytes
}

/// Fills in a record that has its result and faults, and checks the whole against the rules.
pub(super) fn unpack(bytes: &[u8], rules: &Rules, game: &mut GameRecord) -> Result<(), String> {
    let mut numbers = Numbers(bytes);
    for side in Side::BOTH {
        let has_fleet = numbers.next()? != 0;
        if has_fleet {
            game.fleets[side] = Some(unpack_fleet(&mut numbers, rules)?);
        }
        game.overhead[side] = Overhead { start: numbers.time()?, place: numbers.time()?, end: numbers.time()? };
    }
    // A shot takes at least two bytes.
    let mut shots = Vec::with_capacity(numbers.0.len() / 2);
    while !numbers.0.is_empty() {
        let cell = cell_numbered(rules, numbers.next()?)?;
        shots.push((cell, numbers.time()?));
    }
    game.replay(rules, shots)
}

fn unpack_fleet(numbers: &mut Numbers<'_>, rules: &Rules) -> Result<Fleet, String> {
    let mut positions = Vec::with_capacity(rules.ships.len());
    for _ in &rules.ships {
        let number = numbers.next()?;
        let direction = if number % 2 == 1 { Direction::Vertical } else { Direction::Horizontal };
        positions.push((cell_numbered(rules, number / 2)?, direction));
    }
    Fleet::new(rules, positions).map_err(|error| error.to_string())
}

fn cell_numbered(rules: &Rules, number: u64) -> Result<Cell, &'static str> {
    // Dividing small numbers is several times quicker, and this is done for every shot.
    let number = u16::try_from(number).unwrap_or(u16::MAX);
    let columns = rules.columns as u16;
    Cell::new((number / columns).into(), (number % columns).into()).ok_or("a cell is off the board")
}

/// For each map, in little-endian words of 32 bits: the index of its shot, then a float for each cell.
pub(super) fn pack_heat(game: &GameRecord) -> Vec<u8> {
    let mut bytes = Vec::new();
    for (&shot, heat) in &game.heat {
        bytes.extend((shot as u32).to_le_bytes());
        for value in heat.cells() {
            bytes.extend(value.to_le_bytes());
        }
    }
    bytes
}

pub(super) fn unpack_heat(bytes: &[u8], rules: &Rules) -> BTreeMap<usize, Heat> {
    let (words, _) = bytes.as_chunks::<4>();
    let mut maps = BTreeMap::new();
    for map in words.chunks_exact(1 + rules.rows * rules.columns) {
        let shot = u32::from_le_bytes(map[0]) as usize;
        let cells = map[1..].iter().map(|&word| f32::from_le_bytes(word));
        maps.insert(shot, Heat::from_cells(cells));
    }
    maps
}

struct Numbers<'a>(&'a [u8]);

impl Numbers<'_> {
    /// Reads at most seven bytes. That is enough for 17 years in microseconds, and sums of times cannot overflow.
    fn next(&mut self) -> Result<u64, &'static str> {
        let mut number = 0;
        for (index, &byte) in self.0.iter().take(7).enumerate() {
            number |= u64::from(byte & 0x7f) << (7 * index);
            if byte & 0x80 == 0 {
                self.0 = &self.0[index + 1..];
                return Ok(number);
            }
        }
        Err("its moves are cut short")
    }

    fn time(&mut self) -> Result<Duration, &'static str> {
        self.next().map(Duration::from_micros)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{any_game, seeded};

    fn without_moves(game: &GameRecord) -> GameRecord {
        GameRecord { fleets: Default::default(), shots: Vec::new(), overhead: Default::default(), ..game.clone() }
    }

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn a_stored_game_replays_to_the_same_result((rules, game) in any_game()) {
            let mut read = without_moves(&game);
            prop_assert_eq!(unpack(&pack(&game, &rules), &rules, &mut read), Ok(()));
            prop_assert_eq!(&read, &game);

            let mut forged = GameRecord { winner: Some(!game.winner.unwrap_or(Side::First)), ..without_moves(&game) };
            prop_assert!(unpack(&pack(&game, &rules), &rules, &mut forged).is_err());
        }

        #[test]
        fn damaged_moves_give_a_legal_game_or_an_error(
            (rules, game) in any_game(),
            at: prop::sample::Index,
            noise in prop::collection::vec(any::<u8>(), 0..12),
            cut: bool,
        ) {
            let mut bytes = pack(&game, &rules);
            let at = at.index(bytes.len());
            bytes.splice(at..if cut { bytes.len() } else { at + 1 }, noise);
            let mut read = without_moves(&game);
            if unpack(&bytes, &rules, &mut read).is_ok() {
                prop_assert_eq!(unpack(&pack(&read, &rules), &rules, &mut without_moves(&game)), Ok(()));
            }
        }
    }
}
