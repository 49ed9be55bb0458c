//! The one loop that plays a match, whether its players are bots or people.

use std::time::Duration;

use referee_game::{BySide, Side};

use super::game::{EventSink, play_game};
use super::job::MatchJob;
use super::player::Player;
use crate::error::{Error, Result};
use crate::record::{ExitLogs, Fault, Fixture, GameRecord, LogEntry, MatchScore};
use crate::system::Cancel;

/// How much of its own time a bot may take to exit once its stdin is closed.
pub(crate) const EXIT_TIMEOUT: Duration = Duration::from_secs(1);

/// A series of games between two players, who keep their state from game to game.
pub struct Match<'a> {
    job: &'a MatchJob,
    /// In the order of the fixture's bots, as are the strikes.
    players: [&'a mut dyn Player; 2],
    /// How many games in a row each player has lost by a timeout or a failed start.
    strikes: [u64; 2],
    /// The id of the last game that was played to its end, and each player's side in it.
    last_game: Option<(u64, [Side; 2])>,
}

impl<'a> Match<'a> {
    pub fn new(job: &'a MatchJob, players: [&'a mut dyn Player; 2]) -> Match<'a> {
        Match { job, players, strikes: [0, 0], last_game: None }
    }

    pub fn play(&mut self, cancel: &Cancel, sink: &mut dyn EventSink) -> Result<MatchScore> {
        let Fixture { id, round, bots, .. } = self.job.fixture;
        let mut score = MatchScore { id, round, bots, wins: [0, 0], games: 0, is_finished: true };
        while self.job.needs_another_game(&score) {
            cancel.check()?;
            score.games += 1;
            let record = self.play_or_forfeit(score.games, sink)?;
            score.wins = record.add_to_score(score.wins);
            if sink.game_ends(record)?.is_break() {
                break;
            }
        }
        Ok(score)
    }

    /// A player with too many strikes loses the game unplayed.
    fn play_or_forfeit(&mut self, number: u32, sink: &mut dyn EventSink) -> Result<GameRecord> {
        let mut record = GameRecord::unplayed(&self.job.fixture, number);
        let home = record.home();
        sink.game_starts(&record)?;
        let limit = self.job.conditions.limits.strikes;
        let is_out = by_side(self.strikes, home).map(|strikes| limit > 0 && strikes >= limit);
        if is_out.0.contains(&true) {
            record.winner = Side::BOTH.into_iter().find(|&side| !is_out[side]);
            return Ok(record);
        }
        let players = by_side(self.players.each_mut().map(|player| &mut **player as &mut dyn Player), home);
        let Some(seeds) = self.job.seeds.of_game(number) else {
            return Err(Error::Failed(format!("the match has no seeds for its game {number}")));
        };
        let record = play_game(record, players, &self.job.conditions.rules, &seeds, sink)?;
        let sides = [home, !home];
        for (count, side) in self.strikes.iter_mut().zip(sides) {
            *count = if record.fault_by(side).is_some_and(Fault::is_strike) { *count + 1 } else { 0 };
        }
        self.last_game = Some((record.id, sides));
        Ok(record)
    }

    /// Lets the players exit by themselves, and returns what they logged as they did.
    pub fn finish(mut self) -> Result<ExitLogs> {
        let Some((game, sides)) = self.last_game else { return Ok(ExitLogs::default()) };
        for player in &mut self.players {
            // What is in the log by now is from a game that was abandoned.
            player.take_log();
            player.dismiss();
        }
        let mut entries = Vec::new();
        for ((player, bot), by) in self.players.into_iter().zip(self.job.fixture.bots).zip(sides) {
            player.await_exit(EXIT_TIMEOUT)?;
            entries.extend(player.take_log().into_iter().map(|entry| (bot, LogEntry { by, ..entry })));
        }
        Ok(ExitLogs { game, entries })
    }
}

/// From the fixture's order to the order of the sides, when the fixture's first bot has the side `home`.
fn by_side<T>([first, second]: [T; 2], home: Side) -> BySide<T> {
    if home == Side::First { BySide::new(first, second) } else { BySide::new(second, first) }
}
