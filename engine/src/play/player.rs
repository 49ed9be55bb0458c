//! Whoever takes one side of a game: a bot's process, a person, or a test double.

use std::time::Duration;

use referee_game::protocol::{End, FleetChoice, Place, Shoot};
use referee_game::{Cell, Side};

use crate::error::Error;
use crate::process::Pause;
use crate::record::{Fault, LogEntry};

/// A value, and the player's own time for it, retries included.
pub type Timed<T> = Result<(T, Duration), Setback>;

#[derive(Debug)]
pub enum Setback {
    /// The answer breaks the rules, for this reason. It may be asked for again.
    Illegal(String),
    /// The player has faulted, and has been stopped.
    Fault(Box<Fault>),
    /// Not the player's doing: the game is abandoned.
    Referee(Error),
}

/// A request with `error` set is a retry, and its clock runs on. Requests are mutable so that a clock can set
/// `time_ms`. `rival` is the other player, to be paused while this one thinks.
pub trait Player: Pause {
    /// Gets ready for a game, starting the player if it is not running.
    fn prepare(&mut self, side: Side, rival: &mut dyn Pause) -> Timed<()>;

    fn place(&mut self, request: &mut Place, rival: &mut dyn Pause) -> Timed<FleetChoice>;

    fn shoot(&mut self, request: &mut Shoot, rival: &mut dyn Pause) -> Timed<Cell>;

    fn end(&mut self, request: &mut End, rival: &mut dyn Pause) -> Timed<()>;

    /// Says that the last answer was illegal. Returns the fault, unless the player may try again.
    fn reject(&mut self, why: &str) -> Option<Fault>;

    /// A copy of what was logged for the latest request.
    fn latest_log(&self) -> Vec<LogEntry> {
        Vec::new()
    }

    /// Hands over what was logged since the last call.
    fn take_log(&mut self) -> Vec<LogEntry> {
        Vec::new()
    }
}

impl Setback {
    /// For when all retries are behind: what is left is a fault, or the referee's own error.
    pub fn into_fault(self) -> Result<Fault, Error> {
        match self {
            Setback::Fault(fault) => Ok(*fault),
            Setback::Referee(error) => Err(error),
            Setback::Illegal(why) => Err(Error::Failed(format!("an illegal answer went unjudged: {why}"))),
        }
    }
}
