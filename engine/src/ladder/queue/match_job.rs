//! One match of a ladder. It is played on a worker, and handed back whole so that it is stored whole.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use referee_game::Side;
use referee_game::protocol::Reason;

use super::check_job::CheckRules;
use crate::error::{Error, Result};
use crate::play::{MatchEvent, MatchJob, play_match};
use crate::prepare::PreparedBot;
use crate::record::{ExitLogs, Finding, GameRecord, LogCap, Message};
use crate::spec::{Limits, VersionId};
use crate::store::ladder::PlayedMatch;
use crate::system::Cancel;
use crate::text::Explanation;

/// How much of one bot's log is kept for a match. With more, a chatty bot would push everyone's games out.
const MAX_LOG_BYTES: u64 = 256 * 1024;
const LOG_NOTE: &str = "a ladder keeps 256 KiB of a bot's log for each match; the rest is left out";

pub(super) struct LadderMatch {
    pub(super) versions: [VersionId; 2],
    pub(super) job: MatchJob,
    pub(super) bots: [Arc<PreparedBot>; 2],
    pub(super) rules: CheckRules,
}

/// How long each version's own moves took.
pub(super) type Timing = [Duration; 2];

pub(super) enum MatchEnd {
    Played(PlayedMatch, Timing),
    /// These versions no longer pass the check that they once passed. So the machine has changed, and the match is void.
    StoppedWorking(Vec<(VersionId, Explanation)>),
}

impl LadderMatch {
    pub(super) fn play(&self, cancel: &Cancel) -> Result<MatchEnd> {
        let began = SystemTime::now();
        let end = self.play_once(cancel).or_else(|error| self.given_up_by_workers().ok_or(error))?;
        let is_spoiled = match &end {
            MatchEnd::Played(played, _) => played.games.iter().any(|game| !game.faults.is_empty()),
            MatchEnd::StoppedWorking(_) => true,
        };
        // No bot is to lose because its packages were lost.
        if is_spoiled && self.bots[0].host().restore_packages(began, cancel)? {
            self.play_once(cancel)
        } else {
            Ok(end)
        }
    }

    fn given_up_by_workers(&self) -> Option<MatchEnd> {
        let why = |bot: &PreparedBot| Finding::failure_among(&bot.as_sent()?.bot.given_up()?);
        let sides = self.versions.into_iter().zip(&self.bots);
        let stopped: Vec<_> = sides.filter_map(|(version, bot)| Some((version, why(bot)?))).collect();
        (!stopped.is_empty()).then_some(MatchEnd::StoppedWorking(stopped))
    }

    fn play_once(&self, cancel: &Cancel) -> Result<MatchEnd> {
        // If one bot's files cannot be copied, it is that one that must wait, and not its opponent.
        for (version, bot) in self.versions.into_iter().zip(&self.bots).filter(|(_, bot)| bot.as_sent().is_none()) {
            match bot.instance() {
                Ok(instance) => bot.give_back(instance),
                Err(Error::Failed(why)) => return Ok(MatchEnd::StoppedWorking(vec![(version, why.into())])),
                Err(error) => return Err(error),
            }
        }
        let mut games = Vec::new();
        let mut exit_logs = ExitLogs::default();
        let mut own = [Duration::ZERO; 2];
        let mut host = None;
        let unused_caps = [LogCap::new(MAX_LOG_BYTES, LOG_NOTE); 2];
        let mut caps = unused_caps;
        let score = play_match(&self.job, [&self.bots[0], &self.bots[1]], None, cancel, &mut |event| {
            match event {
                MatchEvent::Played(mut game) => {
                    let home = game.home();
                    own[0] += time_used(&game, home, &self.job.conditions.limits);
                    own[1] += time_used(&game, !home, &self.job.conditions.limits);
                    let log = std::mem::take(&mut game.log).into_iter();
                    game.log = log.filter_map(|entry| caps[usize::from(entry.by != home)].admit(entry)).collect();
                    games.push(*game);
                }
                MatchEvent::Finished(_, logs) => exit_logs = logs,
                MatchEvent::Began(_, worker) => {
                    games.clear();
                    own = [Duration::ZERO; 2];
                    caps = unused_caps;
                    host = worker;
                }
                MatchEvent::Changed(_) => {}
            }
            Ok(())
        })?;
        let played = PlayedMatch { score, games, exit_logs, host };
        let stopped = self.stopped_working(&played, cancel)?;
        Ok(if stopped.is_empty() { MatchEnd::Played(played, own) } else { MatchEnd::StoppedWorking(stopped) })
    }

    /// Checks again each version that lost at least half of the games by a fault or a forfeit.
    fn stopped_working(&self, played: &PlayedMatch, cancel: &Cancel) -> Result<Vec<(VersionId, Explanation)>> {
        let mut stopped = Vec::new();
        for (version, bot) in self.versions.into_iter().zip(&self.bots) {
            let tally = played.tally_of(version.as_bot());
            let spoiled_games = tally.forfeits + tally.faults.iter().sum::<u64>();
            if 2 * spoiled_games >= u64::from(played.score.games)
                && let Some(why) = self.rules.check().still_works(bot, cancel)?
            {
                stopped.push((version, why));
            }
        }
        Ok(stopped)
    }
}

fn time_used(game: &GameRecord, side: Side, limits: &Limits) -> Duration {
    let waited_ms = match game.fault_by(side).filter(|fault| fault.reason == Reason::Timeout) {
        Some(timeout) if timeout.message == Message::Hello => limits.start_ms,
        Some(_) => limits.move_ms,
        None => 0,
    };
    let overhead = game.overhead[side];
    let shots: Duration = game.shots_by(side).map(|shot| shot.took).sum();
    shots + overhead.start + overhead.place + overhead.end + Duration::from_millis(waited_ms)
}
