//! What makes games comparable.

use referee_game::Rules;
use serde::{Deserialize, Serialize};

use super::limits::Limits;

pub const MAX_GAMES: u32 = 10_000_000;

/// What must stay the same for games to be rated together.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Conditions {
    /// The number of games in each match.
    pub games: u32,
    /// Whether the bots are confined. What they may read then depends on the machine.
    pub sandbox: bool,
    pub rules: Rules,
    pub limits: Limits,
    /// What the organiser has installed for every Python bot, in the order of their names.
    pub python_packages: Vec<String>,
}
