//! The opponents. Each is named for how it guesses and then, if it does, for how it hides.

use crate::opponent::{Guess, Hide, Plan};

const OWN_LATE: Guess = Guess::OwnLateness { decay: 0.99, strength: 2.0 };
const SEEN_CELLS: Guess = Guess::SeenCells { decay: 0.98 };

const fn plan(guess: Guess, hide: Hide) -> Plan {
    Plan { guess, hide, guesses_every: 1 }
}

const fn late(strength: f64, every: u32) -> Hide {
    Hide::Late { decay: 0.99, strength, every }
}

pub const PANEL: [(&str, Plan); 18] = [
    ("noise", plan(Guess::Noise, Hide::Uniform)),
    ("recent-cells", plan(Guess::SeenCells { decay: 0.7 }, Hide::Uniform)),
    ("placements", plan(Guess::SeenPlacements { decay: 0.9 }, Hide::Uniform)),
    ("own-late", plan(OWN_LATE, Hide::Uniform)),
    ("own-recent-late", plan(Guess::OwnLateness { decay: 0.8, strength: 2.0 }, Hide::Uniform)),
    ("own-late/late-in-4", plan(OWN_LATE, late(20.0, 4))),
    ("own-late/late-in-10", plan(OWN_LATE, late(20.0, 10))),
    ("own-late/late", plan(OWN_LATE, late(20.0, 1))),
    ("own-late/slightly-late", plan(OWN_LATE, late(1.0, 1))),
    ("own-late/recent-late", plan(OWN_LATE, Hide::Late { decay: 0.6, strength: 3.0, every: 1 })),
    ("own-late/as-admiral", plan(OWN_LATE, Hide::AsAdmiral)),
    ("cells/late-in-4", plan(SEEN_CELLS, late(6.0, 4))),
    ("cells/edges", plan(SEEN_CELLS, Hide::Edges(1.0))),
    ("cells/switch", plan(SEEN_CELLS, Hide::Switch { games: 5 })),
    ("copy", plan(Guess::Copy, Hide::Uniform)),
    ("copy-in-3", Plan { guesses_every: 3, ..plan(Guess::Copy, Hide::Uniform) }),
    ("copy/late-in-4", plan(Guess::Copy, late(20.0, 4))),
    ("copy/copy", plan(Guess::Copy, Hide::FromCopy { fleets: 3 })),
];
