//! One game between two players.

use std::ops::ControlFlow;

use referee_game::protocol::{End, FleetChoice, Outcome, Place, Reason, Shoot};
use referee_game::{BySide, Duel, Fleet, Rules, Side};

use super::player::{Player, Timed, TurnError};
use super::seeds::GameSeeds;
use crate::error::Result;
use crate::record::{GameRecord, LogEntry, Shot};

/// Follows a match. It is called only while nobody is on the clock.
pub trait EventSink {
    fn game_starts(&mut self, _game: &GameRecord) -> Result<()> {
        Ok(())
    }

    /// Called once both fleets are placed, and after every shot.
    /// The record has no log until the end, so `latest_log` gives what a side logged for its latest move.
    fn game_advances(&mut self, _game: &GameRecord, _latest_log: &dyn Fn(Side) -> Vec<LogEntry>) -> Result<()> {
        Ok(())
    }

    /// `Break` ends the match.
    fn game_ends(&mut self, game: GameRecord) -> Result<ControlFlow<()>>;
}

/// A closure can be a sink that receives only finished games.
impl<F: FnMut(GameRecord) -> Result<ControlFlow<()>>> EventSink for F {
    fn game_ends(&mut self, game: GameRecord) -> Result<ControlFlow<()>> {
        self(game)
    }
}

/// Plays the game that `record` describes, and fills the record in.
pub(crate) fn play_game(
    record: GameRecord,
    players: BySide<&mut dyn Player>,
    rules: &Rules,
    seeds: &GameSeeds,
    sink: &mut dyn EventSink,
) -> Result<GameRecord> {
    let mut game = Game { record, players, rules };
    for side in Side::BOTH {
        let placed = game.place(side, seeds);
        game.record_fault(placed)?;
    }
    let mut duel = game.record.opening(rules);
    if let Some(duel) = &mut duel {
        let fought = game.fight(duel, sink);
        game.record_fault(fought)?;
    }
    let faultless: Vec<Side> = Side::BOTH.into_iter().filter(|&side| game.record.fault_by(side).is_none()).collect();
    if let Some(fault) = game.record.faults.first() {
        game.record.reason = fault.reason;
        game.record.winner = faultless.first().copied();
    } else {
        game.record.reason = Reason::Sunk;
        game.record.winner = duel.as_ref().and_then(Duel::winner);
    }
    for side in faultless {
        let ended = game.end(side, duel.as_mut());
        game.record_fault(ended)?;
    }
    for player in game.players.0 {
        game.record.log.extend(player.take_log());
    }
    Ok(game.record)
}

/// What a side is told when the game is over, before a clock has set `time_ms`.
pub(super) fn end_message(record: &GameRecord, rules: &Rules, side: Side, duel: Option<&mut Duel>) -> End {
    let GameRecord { game, winner, reason, ref fleets, .. } = *record;
    let outcome = if winner == Some(side) { Outcome::Win } else { Outcome::Loss };
    let mut request = End::new(rules, game, outcome, reason, fleets[side].as_ref(), fleets[!side].as_ref());
    if let Some(duel) = duel {
        duel.debrief(side, &mut request);
    }
    request
}

struct Game<'a, 'p> {
    record: GameRecord,
    players: BySide<&'p mut dyn Player>,
    rules: &'a Rules,
}

impl Game<'_, '_> {
    fn place(&mut self, side: Side, seeds: &GameSeeds) -> Result<(), TurnError> {
        let (player, rival) = player_and_rival(&mut self.players, side);
        self.record.overhead[side].start = player.prepare(side, rival)?.1;
        let mut request = Place::new(self.record.game, seeds.for_bot(side), side == Side::First);
        let (choice, took) = until_legal(player, |player, error| {
            request.error = error;
            player.place(&mut request, rival)
        })?;
        self.record.overhead[side].place = took;
        self.record.fleets[side] = Some(match choice {
            FleetChoice::Placed(fleet) => fleet,
            FleetChoice::Random => Fleet::random(self.rules, seeds.for_fleet(side)),
        });
        Ok(())
    }

    fn fight(&mut self, duel: &mut Duel, sink: &mut dyn EventSink) -> Result<(), TurnError> {
        let mut request = Shoot::default();
        self.record.shots.reserve(2 * self.rules.rows * self.rules.columns);
        loop {
            sink.game_advances(&self.record, &|side| self.players[side].latest_log()).map_err(TurnError::Referee)?;
            if duel.winner().is_some() {
                return Ok(());
            }
            let by = duel.turn();
            duel.brief(&mut request);
            let (player, rival) = player_and_rival(&mut self.players, by);
            let ((cell, result), took) = until_legal(player, |player, error| {
                if let Some(error) = error {
                    request.retry(error);
                }
                let (cell, took) = player.shoot(&mut request, rival)?;
                let result = duel.fire(cell).map_err(|illegal| TurnError::Illegal(illegal.to_string()))?;
                Ok(((cell, result), took))
            })?;
            if let Some(heat) = player.take_heat() {
                self.record.heat.insert(self.record.shots.len(), heat);
            }
            self.record.shots.push(Shot { by, cell, result, took });
        }
    }

    fn end(&mut self, side: Side, duel: Option<&mut Duel>) -> Result<(), TurnError> {
        let mut request = end_message(&self.record, self.rules, side, duel);
        let (player, rival) = player_and_rival(&mut self.players, side);
        self.record.overhead[side].end = player.end(&mut request, rival)?.1;
        Ok(())
    }

    fn record_fault(&mut self, step: Result<(), TurnError>) -> Result<()> {
        if let Err(error) = step {
            self.record.faults.push(error.into_fault()?);
        }
        Ok(())
    }
}

/// Asks until the answer is legal or the player may try no more. `attempt` gets the last answer's error.
fn until_legal<T>(
    player: &mut dyn Player,
    mut attempt: impl FnMut(&mut dyn Player, Option<String>) -> Timed<T>,
) -> Timed<T> {
    let mut error = None;
    loop {
        match attempt(player, error.take()) {
            Err(TurnError::Illegal(why)) => match player.reject(&why) {
                Some(fault) => return Err(TurnError::Fault(Box::new(fault))),
                None => error = Some(why),
            },
            settled => return settled,
        }
    }
}

fn player_and_rival<'a>(
    players: &'a mut BySide<&mut dyn Player>,
    side: Side,
) -> (&'a mut dyn Player, &'a mut dyn Player) {
    let BySide([first, second]) = players;
    match side {
        Side::First => (&mut **first, &mut **second),
        Side::Second => (&mut **second, &mut **first),
    }
}
