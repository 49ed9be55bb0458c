//! The one loop that plays a match, for tournaments, `--watch`, `play`, `check` and `bench`.

use std::time::{Duration, Instant};

use referee_game::{BySide, Side};

use super::game::{EventSink, play_game};
use super::player::Player;
use super::seeds::Seeds;
use crate::error::Result;
use crate::record::{ExitLogs, Fault, Fixture, GameRecord, LogEntry, MatchScore};
use crate::schedule;
use crate::spec::Settings;
use crate::system::Cancel;

/// How long a bot may take to exit once its stdin is closed.
pub(crate) const EXIT_TIMEOUT: Duration = Duration::from_secs(1);

/// A series of games between two players, who keep their state from game to game.
pub struct Match<'a> {
    pub seeds: Seeds,
    /// A player with this many strikes in a row forfeits the remaining games; 0 for never.
    pub strike_limit: u64,
    settings: &'a Settings,
    fixture: Fixture,
    /// In the order of the fixture's bots.
    players: [&'a mut dyn Player; 2],
    /// The id of the last game that was played to its end, and each player's side in it.
    last_game: Option<(u64, [Side; 2])>,
}

impl<'a> Match<'a> {
    /// A match as a tournament plays it. Other commands change the public fields.
    pub fn new(settings: &'a Settings, fixture: Fixture, players: [&'a mut dyn Player; 2]) -> Match<'a> {
        let (seeds, strike_limit) = (Seeds::of_match(settings, fixture.round, fixture.bots), settings.limits.strikes);
        Match { seeds, strike_limit, settings, fixture, players, last_game: None }
    }

    pub fn play(&mut self, cancel: &Cancel, sink: &mut dyn EventSink) -> Result<MatchScore> {
        let Fixture { id, round, bots, games, .. } = self.fixture;
        let mut score = MatchScore { id, round, bots, wins: [0, 0], games: 0, is_finished: true };
        let mut strikes = [0, 0];
        while score.games < games || schedule::needs_further_game(self.settings, score.games - games, score.wins) {
            cancel.check()?;
            score.games += 1;
            let mut record = GameRecord::unplayed(&self.fixture, score.games);
            let home = record.home();
            sink.game_starts(&record)?;
            let sides = [home, !home];
            let is_out = by_side(strikes, home).map(|strikes| (1..=strikes).contains(&self.strike_limit));
            if is_out.0.contains(&true) {
                record.winner = Side::BOTH.into_iter().find(|&side| !is_out[side]);
            } else {
                let players = by_side(self.players.each_mut().map(|player| &mut **player as &mut dyn Player), home);
                record = play_game(record, players, &self.settings.rules, &self.seeds, sink)?;
                for (count, side) in strikes.iter_mut().zip(sides) {
                    *count = if record.fault_by(side).is_some_and(Fault::is_strike) { *count + 1 } else { 0 };
                }
                self.last_game = Some((record.id, sides));
            }
            record.winner.into_iter().for_each(|winner| score.wins[usize::from(winner != home)] += 1);
            if sink.game_ends(record)?.is_break() {
                break;
            }
        }
        Ok(score)
    }

    /// Lets the players exit by themselves, and returns what they logged as they did.
    pub fn finish(mut self) -> Result<ExitLogs> {
        let Some((game, sides)) = self.last_game else { return Ok(ExitLogs::default()) };
        for player in &mut self.players {
            // What is in the log by now is from a game that was abandoned.
            player.take_log();
            player.dismiss();
        }
        let (deadline, mut entries) = (Instant::now() + EXIT_TIMEOUT, Vec::new());
        for ((player, bot), by) in self.players.into_iter().zip(self.fixture.bots).zip(sides) {
            player.await_exit(deadline)?;
            entries.extend(player.take_log().into_iter().map(|entry| (bot, LogEntry { by, ..entry })));
        }
        Ok(ExitLogs { game, entries })
    }
}

/// From the fixture's order to the order of the sides, when the fixture's first bot has the side `home`.
fn by_side<T>([first, second]: [T; 2], home: Side) -> BySide<T> {
    if home == Side::First { BySide::new(first, second) } else { BySide::new(second, first) }
}
