//! Whoever takes one side of a game: a bot's process, a person, or a test double.

use std::time::Duration;

use referee_game::protocol::{End, FleetChoice, Place, Shoot};
use referee_game::{Cell, Side};
use referee_process::Ending;

use crate::error::{Error, Result};
use crate::record::{Fault, Heat, LogEntry};
use crate::system::Pause;

/// A value, and the player's own time for it, retries included.
pub type Timed<T> = Result<(T, Duration), TurnError>;

#[derive(Debug)]
pub enum TurnError {
    /// The answer breaks the rules, for this reason. It may be asked for again.
    Illegal(String),
    /// The player has faulted, and has been stopped.
    Fault(Box<Fault>),
    /// The referee itself failed, so the game is abandoned.
    Referee(Error),
}

/// A request with `error` set is a retry, and its clock runs on. Requests are mutable so that a clock can set
/// `time_ms`. `rival` is the other player, to be paused while this one thinks.
pub trait Player: Pause {
    /// Gets ready for a game, starting the player if it is not running.
    fn prepare(&mut self, _side: Side, _rival: &mut dyn Pause) -> Timed<()> {
        Ok(((), Duration::ZERO))
    }

    fn place(&mut self, request: &mut Place, rival: &mut dyn Pause) -> Timed<FleetChoice>;

    fn shoot(&mut self, request: &mut Shoot, rival: &mut dyn Pause) -> Timed<Cell>;

    /// Hands over the heat map that came with the last shot.
    fn take_heat(&mut self) -> Option<Heat> {
        None
    }

    fn end(&mut self, _request: &mut End, _rival: &mut dyn Pause) -> Timed<()> {
        Ok(((), Duration::ZERO))
    }

    /// Says that the last answer was illegal. Returns the fault, unless the player may try again.
    fn reject(&mut self, _why: &str) -> Option<Fault> {
        None
    }

    /// A copy of what was logged for the latest request.
    fn latest_log(&self) -> Vec<LogEntry> {
        Vec::new()
    }

    /// Hands over what was logged since the last call.
    fn take_log(&mut self) -> Vec<LogEntry> {
        Vec::new()
    }

    /// Tells the player that the match is over.
    fn dismiss(&mut self) {}

    /// Gives a dismissed player this much of its own time to exit, and then kills what is left of it.
    /// Returns how it ended, if it did so by itself.
    fn await_exit(&mut self, _limit: Duration) -> Result<Option<Ending>, Error> {
        Ok(None)
    }
}

impl TurnError {
    /// Call this once no retry is left. Returns the player's fault, or the referee's own error.
    pub fn into_fault(self) -> Result<Fault, Error> {
        match self {
            TurnError::Fault(fault) => Ok(*fault),
            TurnError::Referee(error) => Err(error),
            TurnError::Illegal(why) => Err(Error::Failed(format!("an illegal answer went unjudged: {why}"))),
        }
    }
}
