//! One match of a ladder, played on a worker and handed back whole.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use referee_game::Side;
use referee_game::protocol::Reason;

use crate::error::Result;
use crate::play::{Bot, Match};
use crate::prepare::frozen::FrozenBot;
use crate::record::{Fixture, GameRecord, LogEntry, Message, Stream};
use crate::spec::Settings;
use crate::store::ladder::PlayedMatch;
use crate::system::Cancel;

/// How much of one bot's log is kept for a match. With more, a chatty bot would push everyone's games out.
const MAX_LOG_BYTES: usize = 256 * 1024;
/// What a log entry takes besides its text.
const ENTRY_BYTES: usize = 100;

pub(super) struct Job {
    pub(super) versions: [usize; 2],
    pub(super) bots: [Arc<FrozenBot>; 2],
    /// No other stored match has this number, so none has the same seeds.
    pub(super) round: u32,
}

/// How long a match took: in all, and each version's own part.
#[derive(Clone, Copy)]
pub(super) struct Timing {
    pub(super) versions: [usize; 2],
    pub(super) whole: Duration,
    pub(super) own: [Duration; 2],
}

pub(super) fn play(job: &Job, settings: &Settings, work: &Path, cancel: &Cancel) -> Result<(PlayedMatch, Timing)> {
    let began = Instant::now();
    let instances = [job.bots[0].lend(work, settings)?, job.bots[1].lend(work, settings)?];
    let (mut games, mut own, mut log_bytes) = (Vec::new(), [Duration::ZERO; 2], [0; 2]);
    let (score, exit_logs) = {
        let [mut home, mut away] = instances.each_ref().map(|it| Bot::of_instance(it, settings, cancel));
        let fixture = Fixture { round: job.round, ..Fixture::single(job.versions, settings.games) };
        let mut series = Match::new(settings, fixture, [&mut home, &mut away]);
        let score = series.play(cancel, &mut |mut game: GameRecord| {
            for (index, side) in [game.home(), !game.home()].into_iter().enumerate() {
                own[index] += time_used(&game, side, settings);
                cap_log(&mut game.log, side, &mut log_bytes[index]);
            }
            games.push(game);
            Ok(ControlFlow::Continue(()))
        })?;
        (score, series.finish()?)
    };
    job.bots.iter().zip(instances).for_each(|(bot, instance)| bot.take_back(instance));
    Ok((PlayedMatch { score, games, exit_logs }, Timing { versions: job.versions, whole: began.elapsed(), own }))
}

fn time_used(game: &GameRecord, side: Side, settings: &Settings) -> Duration {
    let (overhead, limits) = (game.overhead[side], &settings.limits);
    let timeout = game.fault_by(side).filter(|fault| fault.reason == Reason::Timeout);
    let waited =
        timeout.map_or(0, |fault| if fault.message == Message::Hello { limits.start_ms } else { limits.move_ms });
    let shots: Duration = game.shots_by(side).map(|shot| shot.took).sum();
    shots + overhead.start + overhead.place + overhead.end + Duration::from_millis(waited)
}

/// `used` is how much of this side's log the match has had so far.
fn cap_log(log: &mut Vec<LogEntry>, side: Side, used: &mut usize) {
    log.retain_mut(|entry| {
        // `rerun` needs every retry.
        let counts = entry.by == side && entry.retry_error().is_none();
        let is_kept = !counts || *used <= MAX_LOG_BYTES;
        if counts && is_kept {
            *used += ENTRY_BYTES + entry.text.raw().len();
            if *used > MAX_LOG_BYTES {
                let text = "a ladder keeps 256 KiB of a bot's log for each match; the rest is left out".into();
                *entry = LogEntry { stream: Stream::Note, text, ..*entry };
            }
        }
        is_kept
    });
}
