//! What all the schedules share.

use std::collections::BTreeMap;

use crate::record::MatchScore;
use crate::spec::{BotId, MatchId};

/// The finished matches, by id.
pub type Finished = BTreeMap<MatchId, MatchScore>;

/// A round and two bots. The first bot opens the match.
pub(super) type Pairing = (u32, [BotId; 2]);

/// How many times the number of bots must be halved to leave one.
pub(super) fn rounds_to_one(bots: usize) -> u32 {
    bots.next_power_of_two().ilog2()
}
