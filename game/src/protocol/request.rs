//! What the referee sends.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Cell, Chart, Direction, Fleet, Rules, ShotResult};

/// Any message to a bot, for writing. Its JSON begins with `type`.
#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "type", rename_all = "lowercase")]
#[non_exhaustive]
pub enum Request<'a> {
    /// Once for each process.
    Hello(&'a Hello),
    /// Starts a game.
    Place(&'a Place),
    /// Asks for one shot.
    Shoot(&'a Shoot),
    /// Ends a game.
    End(&'a End),
}

/// The first message that a process gets.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Hello {
    /// The protocol's version.
    pub protocol: u32,
    /// The number of games in the match.
    pub games: u32,
    /// The rules of every game in the match.
    #[cfg_attr(test, schemars(with = "crate::RulesDraft"))]
    pub rules: Rules,
    /// The limits on every move.
    pub limits: TimeLimits,
    /// Whether the bot may add `heat` to its answers to `shoot`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub want_heat: bool,
}

impl Hello {
    /// The greeting for a match.
    pub fn new(games: u32, rules: &Rules, limits: TimeLimits) -> Hello {
        Hello { protocol: super::VERSION, games, rules: rules.clone(), limits, want_heat: false }
    }
}

/// The limits that a bot is told of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct TimeLimits {
    /// Milliseconds for each `place`, `shoot` and `end`.
    pub move_ms: u64,
    /// Milliseconds a game, drawn on by moves that run over.
    pub bank_ms: u64,
    /// Illegal fleets or shots a game that are asked for again.
    pub retries: u32,
}

impl TimeLimits {
    /// Limits with these values.
    pub fn new(move_ms: u64, bank_ms: u64, retries: u32) -> TimeLimits {
        TimeLimits { move_ms, bank_ms, retries }
    }
}

/// Starts a game and asks for a fleet.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Place {
    /// The game's number in the match, from 1.
    pub game: u32,
    /// For the bot's randomness in this game; below 2^53.
    pub seed: u64,
    /// Whether this bot shoots first.
    pub first: bool,
    /// All the time that this answer may take, bank included.
    pub time_ms: u64,
    /// Why the last answer was illegal, when this is a retry.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

impl Place {
    /// The request, before a clock has set `time_ms`.
    pub fn new(game: u32, seed: u64, first: bool) -> Place {
        Place { game, seed, first, ..Place::default() }
    }
}

/// Asks for one shot.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Shoot {
    /// The enemy's waters as this bot knows them, one string a row.
    pub board: Chart,
    /// The lengths of the enemy ships not announced sunk.
    pub afloat: Vec<usize>,
    /// The shots left in this volley, this one included.
    pub shots_left: usize,
    /// Own shots whose outcome is new since the last message.
    pub results: Vec<Report>,
    /// The opponent's shots since the last message, as they were announced to it.
    pub incoming: Vec<Report>,
    /// All the time that this answer may take, bank included.
    pub time_ms: u64,
    /// Why the last answer was illegal, when this is a retry.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

impl Shoot {
    /// Turns the message into its retry. The reports are left out, so that no shot is told twice.
    pub fn retry(&mut self, error: String) {
        self.results.clear();
        self.incoming.clear();
        self.error = Some(error);
    }
}

/// One shot, as it is announced.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Report {
    /// Where it fell.
    pub cell: Cell,
    /// What it did. Never `sunk` under `announce = "none"`.
    pub result: ShotResult,
    /// The ship's name, where the rules tell it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ship: Option<Arc<str>>,
    /// The ship's length, whenever its name is told.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub length: Option<usize>,
    /// The sunk ship's cells, under `wreck` and `hits`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cells: Vec<Cell>,
}

/// Ends a game.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct End {
    /// The game's number in the match.
    pub game: u32,
    /// How it ended for this bot.
    pub outcome: Outcome,
    /// Why it ended: `sunk` or a fault. Later versions may add reasons.
    #[cfg_attr(test, schemars(with = "String"))]
    pub reason: Reason,
    /// Own shots whose outcome is new since the last message.
    pub results: Vec<Report>,
    /// The opponent's shots since the last message.
    pub incoming: Vec<Report>,
    /// This bot's fleet.
    pub own_ships: Vec<PlacedShip>,
    /// The opponent's fleet; empty when hidden or never legally placed.
    pub opponent_ships: Vec<PlacedShip>,
    /// All the time that this answer may take, bank included.
    pub time_ms: u64,
}

impl End {
    /// The message before any reports are added, with the opponent's fleet only if the rules reveal it.
    pub fn new(
        rules: &Rules,
        game: u32,
        outcome: Outcome,
        reason: Reason,
        own: Option<&Fleet>,
        opponent: Option<&Fleet>,
    ) -> End {
        End {
            game,
            outcome,
            reason,
            results: Vec::new(),
            incoming: Vec::new(),
            own_ships: PlacedShip::list(rules, own),
            opponent_ships: PlacedShip::list(rules, opponent.filter(|_| rules.reveal_fleets)),
            time_ms: 0,
        }
    }
}

/// How a game ended for one bot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// It won.
    Win,
    /// It lost.
    Loss,
}

/// Why a game ended. Later versions may add reasons.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reason {
    /// The loser's fleet was sunk.
    Sunk,
    /// The loser's fleet broke the rules.
    IllegalPlacement,
    /// The loser shot off the board, or at a cell already shot.
    IllegalShot,
    /// The loser's line was not a JSON object of the right shape.
    BadReply,
    /// The loser ran out of time.
    Timeout,
    /// The loser's process ended.
    Crash,
    /// The loser took too much memory.
    Memory,
    /// The loser had struck out earlier in the match, so this game was not played.
    Forfeit,
    /// A reason from a later version.
    #[serde(other)]
    Other,
}

impl fmt::Display for Reason {
    /// The protocol's spelling.
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// A ship and where it lies.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct PlacedShip {
    /// Its name in the rules.
    pub name: Arc<str>,
    /// The number of cells.
    pub length: usize,
    /// The top-left cell.
    pub at: Cell,
    /// The way it runs.
    pub direction: Direction,
}

impl PlacedShip {
    /// A fleet's ships in the rules' order; none without a fleet.
    pub fn list(rules: &Rules, fleet: Option<&Fleet>) -> Vec<PlacedShip> {
        let placements = fleet.map(Fleet::placements).unwrap_or_default();
        let placed = rules.ships.iter().zip(placements).map(|(ship, placement)| PlacedShip {
            name: ship.name.clone(),
            length: ship.length,
            at: placement.at,
            direction: placement.direction,
        });
        placed.collect()
    }
}
