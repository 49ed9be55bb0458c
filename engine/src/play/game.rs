//! One game between two players.

use referee_game::protocol::{End, FleetChoice, Outcome, Place, Reason, Shoot};
use referee_game::{BySide, Duel, Fleet, Rules, Side};

use super::player::{Player, Setback, Timed};
use super::seeds::Seeds;
use crate::error::Result;
use crate::process::Pause;
use crate::record::{GameRecord, LogEntry, Shot};

/// Sees the record once both fleets are placed and after every shot, while nobody is on the clock.
/// The record has no log until the end, so it may ask what a side logged for its latest move.
pub type Spectator<'a> = &'a mut dyn FnMut(&GameRecord, &dyn Fn(Side) -> Vec<LogEntry>) -> Result<()>;

/// Plays the game that `record` describes, and fills the record in.
pub fn play_game(
    record: GameRecord,
    players: BySide<&mut dyn Player>,
    rules: &Rules,
    seeds: &Seeds,
    spectator: Spectator<'_>,
) -> Result<GameRecord> {
    let mut game = Game { record, players, rules };
    for side in Side::BOTH {
        let placed = game.place(side, seeds);
        game.settle(placed)?;
    }
    let mut duel = game.record.opening(rules);
    if let Some(duel) = &mut duel {
        let fought = game.fight(duel, spectator);
        game.settle(fought)?;
    }
    let standing: Vec<Side> =
        Side::BOTH.into_iter().filter(|&side| game.record.faults.iter().all(|fault| fault.by != side)).collect();
    (game.record.winner, game.record.reason) = match game.record.faults.first() {
        Some(fault) => (standing.first().copied(), fault.reason),
        None => (duel.as_ref().and_then(Duel::winner), Reason::Sunk),
    };
    for side in standing {
        let ended = game.end(side, duel.as_mut());
        game.settle(ended)?;
    }
    for player in game.players.0 {
        game.record.log.extend(player.take_log());
    }
    Ok(game.record)
}

/// Asks until the answer is legal or the player may try no more. `attempt` gets the last answer's error.
pub fn until_legal<T>(
    player: &mut dyn Player,
    mut attempt: impl FnMut(&mut dyn Player, Option<String>) -> Timed<T>,
) -> Timed<T> {
    let mut error = None;
    loop {
        match attempt(player, error.take()) {
            Err(Setback::Illegal(why)) => match player.reject(&why) {
                Some(fault) => return Err(Setback::Fault(Box::new(fault))),
                None => error = Some(why),
            },
            settled => return settled,
        }
    }
}

/// Asks for a fleet. `fleet_seed` serves a player that leaves it to the referee.
pub fn ask_fleet(
    player: &mut dyn Player,
    rival: &mut dyn Pause,
    mut request: Place,
    rules: &Rules,
    fleet_seed: u64,
) -> Timed<Fleet> {
    let (choice, took) = until_legal(player, |player, error| {
        request.error = error;
        player.place(&mut request, rival)
    })?;
    match choice {
        FleetChoice::Placed(fleet) => Ok((fleet, took)),
        FleetChoice::Random => Ok((Fleet::random(rules, fleet_seed), took)),
    }
}

/// Asks for a shot, and has `fire` judge it.
pub fn ask_shot(
    player: &mut dyn Player,
    rival: &mut dyn Pause,
    request: &mut Shoot,
    by: Side,
    mut fire: impl FnMut(referee_game::Cell) -> Result<referee_game::ShotResult, referee_game::IllegalShot>,
) -> Result<Shot, Setback> {
    let ((cell, result), took) = until_legal(player, |player, error| {
        if let Some(error) = error {
            request.retry(error);
        }
        let (cell, took) = player.shoot(request, rival)?;
        let result = fire(cell).map_err(|illegal| Setback::Illegal(illegal.to_string()))?;
        Ok(((cell, result), took))
    })?;
    Ok(Shot { by, cell, result, took })
}

struct Game<'a, 'p> {
    record: GameRecord,
    players: BySide<&'p mut dyn Player>,
    rules: &'a Rules,
}

impl Game<'_, '_> {
    fn place(&mut self, side: Side, seeds: &Seeds) -> Result<(), Setback> {
        let (number, (player, rival)) = (self.record.game, seated(&mut self.players, side));
        self.record.overhead[side].start = player.prepare(side, rival)?.1;
        let request = Place::new(number, seeds.for_bot(number, side), side == Side::First);
        let (fleet, took) = ask_fleet(player, rival, request, self.rules, seeds.for_fleet(number, side))?;
        (self.record.fleets[side], self.record.overhead[side].place) = (Some(fleet), took);
        Ok(())
    }

    fn fight(&mut self, duel: &mut Duel, spectator: Spectator<'_>) -> Result<(), Setback> {
        let mut request = Shoot::default();
        self.record.shots.reserve(2 * self.rules.rows * self.rules.columns);
        loop {
            spectator(&self.record, &|side| self.players[side].latest_log()).map_err(Setback::Referee)?;
            if duel.winner().is_some() {
                return Ok(());
            }
            let side = duel.turn();
            let (player, rival) = seated(&mut self.players, side);
            duel.brief(&mut request);
            self.record.shots.push(ask_shot(player, rival, &mut request, side, |cell| duel.fire(cell))?);
        }
    }

    fn end(&mut self, side: Side, duel: Option<&mut Duel>) -> Result<(), Setback> {
        let GameRecord { game, winner, reason, ref fleets, .. } = self.record;
        let outcome = if winner == Some(side) { Outcome::Win } else { Outcome::Loss };
        let mut request = End::new(self.rules, game, outcome, reason, fleets[side].as_ref(), fleets[!side].as_ref());
        if let Some(duel) = duel {
            duel.debrief(side, &mut request);
        }
        let (player, rival) = seated(&mut self.players, side);
        self.record.overhead[side].end = player.end(&mut request, rival)?.1;
        Ok(())
    }

    fn settle(&mut self, step: Result<(), Setback>) -> Result<()> {
        self.record.faults.extend(step.err().map(Setback::into_fault).transpose()?);
        Ok(())
    }
}

/// A side's player, and its rival.
fn seated<'a>(players: &'a mut BySide<&mut dyn Player>, side: Side) -> (&'a mut dyn Player, &'a mut dyn Player) {
    let BySide([first, second]) = players;
    match side {
        Side::First => (&mut **first, &mut **second),
        Side::Second => (&mut **second, &mut **first),
    }
}
