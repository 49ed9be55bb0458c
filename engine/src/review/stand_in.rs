//! A builtin that sinks given fleets inside this process, where nothing need be timed or confined.

use std::time::Duration;

use referee_bots::{Bot, Builtin};
use referee_game::protocol::{End, Hello, Outcome, Place, Reason, Shoot, TimeLimits};
use referee_game::{BySide, Duel, Fleet, Rules, Side};

use crate::record::{Fixture, GameRecord, Shot};
use crate::spec::BotId;

/// With these it plays as well as it can.
const MOVE_MS: u64 = 1000;

/// It learns from game to game, as in one match.
pub(super) struct StandIn {
    rules: Rules,
    bot: Box<dyn Bot>,
    games: u32,
}

impl StandIn {
    pub(super) fn new(builtin: Builtin, rules: &Rules, games: usize) -> StandIn {
        let hello = Hello::new(games as u32, rules, TimeLimits::new(MOVE_MS, 0, 0));
        StandIn { rules: rules.clone(), bot: (builtin.start)(&hello), games: 0 }
    }

    /// Plays a solo game, in which it is the first side.
    pub(super) fn sink(&mut self, fleet: &Fleet, seed: u64) -> GameRecord {
        self.games += 1;
        let fixture = Fixture { is_solo: true, ..Fixture::single([BotId(0), BotId(1)], self.games) };
        let mut game = GameRecord::unplayed(&fixture, self.games);
        let own = self.bot.place(&Place::new(self.games, seed, true));
        let mut end = End::new(&self.rules, self.games, Outcome::Win, Reason::Sunk, Some(&own), Some(fleet));
        let fleets = BySide::new(own, fleet.clone());
        game.fleets = fleets.clone().map(Some);

        let mut duel = Duel::solo(&self.rules, fleets);
        let mut request = Shoot::default();
        while duel.winner().is_none() {
            duel.brief(&mut request);
            let cell = self.bot.shoot(&request);
            let Ok(result) = duel.fire(cell) else { return game };
            game.shots.push(Shot { by: Side::First, cell, result, took: Duration::ZERO });
        }
        duel.debrief(Side::First, &mut end);
        self.bot.end(&end);
        GameRecord { winner: Some(Side::First), reason: Reason::Sunk, ..game }
    }
}
