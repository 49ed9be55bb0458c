//! Tracks where a ship still has room, so that testing a placement takes one step however many ships are placed.

use crate::{Direction, MAX_SIDE, Placement, Touching};

/// A spare line on each side lets a ship's margin run off the board.
type Lines = [u32; MAX_SIDE + 2];

/// Holds the cells that no further ship may use. Lines and bits both count from 1, because of the spare lines.
#[derive(Clone, Copy)]
pub(crate) struct Room {
    /// Each cell is stored by row and again by column, so that a ship of either direction lies within one word.
    blocked: [Lines; 2],
    /// These have all bits set if the rules keep ships apart at the sides, and at the corners.
    sides: u32,
    corners: u32,
}

impl Room {
    pub(crate) fn new(touching: Touching) -> Room {
        let (sides, corners) = match touching {
            Touching::Allowed => (0, 0),
            Touching::Corners => (u32::MAX, 0),
            Touching::Never => (u32::MAX, u32::MAX),
        };
        Room { blocked: [Lines::default(); 2], sides, corners }
    }

    /// Whether the placement, which must be on the board, clashes with no ship added so far.
    #[inline]
    pub(crate) fn is_free(&self, placement: Placement) -> bool {
        let (along, line, start) = locate(placement);
        self.blocked[along][line] & bits(start, placement.length) == 0
    }

    #[inline]
    pub(crate) fn add(&mut self, placement: Placement) {
        let (along, line, start) = locate(placement);
        self.block(along, line, 1, bits(start, placement.length));
        self.block(1 - along, start, placement.length, bits(line, 1));
    }

    /// Blocks `cells` in `count` lines from `first` on, and the margin around them.
    #[inline]
    fn block(&mut self, direction: usize, first: usize, count: usize, cells: u32) {
        let lines = &mut self.blocked[direction];
        let beside = (cells << 1) | (cells >> 1);
        for line in &mut lines[first..first + count] {
            *line |= cells | (beside & self.sides);
        }
        for line in [first - 1, first + count] {
            lines[line] |= (cells & self.sides) | (beside & self.corners);
        }
    }
}

/// Returns the index of the ship's direction, the line that it lies in, and its first bit.
#[inline]
fn locate(placement: Placement) -> (usize, usize, usize) {
    let at = [placement.at.row() + 1, placement.at.column() + 1];
    let along = usize::from(placement.direction == Direction::Vertical);
    (along, at[along], at[1 - along])
}

#[inline]
fn bits(start: usize, count: usize) -> u32 {
    ((1 << count) - 1) << start
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Preset;

    /// A stored run must get the same fleets from its seeds when it resumes, so the two clash tests must agree.
    #[test]
    fn a_placement_is_free_exactly_when_it_does_not_clash() {
        for (rows, columns, lengths) in [(5, 6, [1, 2, 5]), (26, 3, [1, 3, 26]), (3, 26, [1, 3, 26])] {
            let rules = Preset::Scaled.draft(rows, columns).validate().expect("the preset fits");
            let all: Vec<Placement> = lengths.iter().flat_map(|&length| Placement::all(&rules, length)).collect();
            for touching in [Touching::Allowed, Touching::Corners, Touching::Never] {
                for &placed in &all {
                    let mut room = Room::new(touching);
                    room.add(placed);
                    for &other in &all {
                        assert_eq!(room.is_free(other), !other.clashes(placed, touching), "{placed:?} {other:?}");
                    }
                }
            }
        }
    }
}
