//! A game as a worker sends it, in the shapes in which it is stored.

use base64::prelude::{BASE64_STANDARD, Engine};
use referee_game::protocol::Reason;
use referee_game::{Rules, Side};
use serde::{Deserialize, Serialize};

use super::moves;
use super::shapes::{StoredFault, StoredLogEntry};
use crate::record::{GameRecord, LogEntry};

/// It has only what the worker found out. Which game it is, and between whom, the referee knows.
#[derive(Serialize, Deserialize)]
pub struct PlayedGame {
    /// Whether the side that shot first won. `None` if both lost.
    has_first_won: Option<bool>,
    reason: Reason,
    faults: Vec<StoredFault>,
    /// In base64, as is the next.
    moves: String,
    heat: String,
    log: PackedLog,
}

#[derive(Default, Serialize, Deserialize)]
pub struct PackedLog(Vec<StoredLogEntry>);

impl PlayedGame {
    pub fn new(game: GameRecord, rules: &Rules) -> PlayedGame {
        PlayedGame {
            has_first_won: game.winner.map(|side| side == Side::First),
            reason: game.reason,
            moves: BASE64_STANDARD.encode(moves::pack(&game, rules)),
            heat: BASE64_STANDARD.encode(moves::pack_heat(&game)),
            faults: game.faults.into_iter().map(Into::into).collect(),
            log: PackedLog::new(game.log),
        }
    }

    /// Fills in an unplayed game, by playing the moves through the rules. The error says what is wrong with them.
    pub fn unpack(self, mut game: GameRecord, rules: &Rules) -> Result<GameRecord, String> {
        let decode = |text: &str| BASE64_STANDARD.decode(text).map_err(|error| error.to_string());
        game.winner = self.has_first_won.map(|is_first| if is_first { Side::First } else { Side::Second });
        game.reason = self.reason;
        game.faults = self.faults.into_iter().map(Into::into).collect();
        game.log = self.log.entries();
        game.heat = moves::unpack_heat(&decode(&self.heat)?, rules);
        moves::unpack(&decode(&self.moves)?, rules, &mut game)?;
        Ok(game)
    }
}

impl PackedLog {
    pub fn new(entries: impl IntoIterator<Item = LogEntry>) -> PackedLog {
        PackedLog(entries.into_iter().map(Into::into).collect())
    }

    pub fn entries(self) -> Vec<LogEntry> {
        self.0.into_iter().map(Into::into).collect()
    }
}
