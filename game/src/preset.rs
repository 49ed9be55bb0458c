//! The named rule sets.

use crate::{Announce, RulesDraft, Ship, Touching};

/// A named rule set to start from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Preset {
    /// Ships of 5, 4, 3, 3 and 2 cells, which may touch; one shot a turn.
    Classic,
    /// The classic rules, but each turn is a volley of one shot for each own ship afloat.
    Salvo,
    /// Ten ships of 4 down to 1 cells that never touch; a hit earns another shot.
    Russian,
    /// The classic rules, but the fleet depends on the size of the board.
    Scaled,
}

impl Preset {
    /// Every preset, with its name in tournament files.
    pub const NAMED: &[(&str, Preset)] = &[
        ("classic", Preset::Classic),
        ("salvo", Preset::Salvo),
        ("russian", Preset::Russian),
        ("scaled", Preset::Scaled),
    ];

    /// The preset's rules on a board of this size. The usual size is 10 by 10.
    pub fn draft(self, rows: usize, columns: usize) -> RulesDraft {
        let lengths: &[usize] = match (self, rows.saturating_mul(columns)) {
            (Preset::Classic | Preset::Salvo, _) => &[5, 4, 3, 3, 2],
            (Preset::Russian, _) => &[4, 3, 3, 2, 2, 2, 1, 1, 1, 1],
            (Preset::Scaled, ..49) => &[2, 2, 2],
            (Preset::Scaled, 49..81) => &[3, 3, 2, 2, 2],
            (Preset::Scaled, 81..) => &[5, 3, 3, 2, 2, 2],
        };
        RulesDraft {
            rows,
            columns,
            ships: Ship::from_lengths(lengths),
            touching: if self == Preset::Russian { Touching::Never } else { Touching::Allowed },
            announce: Announce::Sunk,
            extra_shot_on_hit: self == Preset::Russian,
            salvo: self == Preset::Salvo,
            reveal_fleets: true,
        }
    }
}
