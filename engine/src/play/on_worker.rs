//! Having a worker play a match, and checking what it says of it.

use referee_game::protocol::Reason;
use serde::{Deserialize, Serialize};

use super::job::{MatchEvent, MatchJob};
use crate::error::{Error, Result};
use crate::prepare::PreparedBot;
use crate::prepare::sent::{BotOrder, Sent};
use crate::record::{ExitLogs, FAULT_REASONS, Finding, GameRecord, LogEntry, MatchScore, Stream};
use crate::remote::messages::{MAX_LINE_BYTES, TaskKind};
use crate::remote::{Effort, Seat, Stop};
use crate::store::{PackedLog, PlayedGame};
use crate::system::Cancel;
use crate::text;

/// A match's seeds are sent in one message.
const MAX_GAMES: u32 = 100_000;
/// For one game, unless its wire traffic is recorded. It has room for the heat maps of the largest board.
const MAX_ANSWER_BYTES: usize = 8 << 20;
/// For a game's faults and the referee's notes together. Unlike stderr, those are never cut later.
const MAX_REMARK_BYTES: usize = 1 << 20;

#[derive(Serialize, Deserialize)]
pub(crate) struct MatchTask {
    pub(crate) job: MatchJob,
    pub(crate) bots: [BotOrder; 2],
    /// For each bot, whether the worker must first see that it does not crash there.
    pub(crate) must_be_tried: [bool; 2],
    pub(crate) no_pin: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum MatchAnswer {
    Game(PlayedGame),
    /// With what the bots logged as they exited.
    Finished(PackedLog),
}

/// If a worker is lost, the match begins again on another, with a new `Began`.
pub(super) fn play(
    job: &MatchJob,
    bots: [&PreparedBot; 2],
    sent: [&Sent; 2],
    cancel: &Cancel,
    send: &mut dyn FnMut(MatchEvent) -> Result<()>,
) -> Result<MatchScore> {
    if job.fixture.games > MAX_GAMES {
        let most = text::count(MAX_GAMES.into(), "game");
        return Err(Error::Input(format!("with --on, a match has at most {most}\nPlay more rounds instead.")));
    }
    let mut task = MatchTask {
        job: job.clone(),
        bots: [sent[0].order()?, sent[1].order()?],
        must_be_tried: [true; 2],
        no_pin: bots[0].host().workers().no_pin,
    };
    let played = sent[0].remote.run(&sent.map(|sent| &sent.bot), Effort::EveryWorker, cancel, |seat| {
        task.must_be_tried = sent.map(|sent| sent.bot.must_be_tried_first());
        seat.start(TaskKind::Match, &task)?;
        follow(job, seat, send)
    })?;
    played.map_err(|findings| {
        let names = match sent.iter().position(|sent| sent.bot.given_up().is_some()) {
            Some(index) => bots[index].spec().name.to_string(),
            None => format!("both {} and {}", bots[0].spec().name, bots[1].spec().name),
        };
        Error::Failed(format!("no worker can run {names}: {}", Finding::failure_among(&findings).unwrap_or_default()))
    })
}

/// The score is counted here, from games that have been played through the rules again.
fn follow(
    job: &MatchJob,
    seat: &mut Seat<'_>,
    send: &mut dyn FnMut(MatchEvent) -> Result<()>,
) -> Result<MatchScore, Stop> {
    let max_bytes = if job.recording.wire { MAX_LINE_BYTES } else { MAX_ANSWER_BYTES };
    let wrong_length = || Stop::Untrustworthy("it sent the wrong number of games".into());
    let mut score = MatchScore::unplayed(job.fixture.id, job.fixture.round, job.fixture.bots);
    let mut last_played = None;
    while job.needs_another_game(&score) {
        let MatchAnswer::Game(played) = seat.answer_within(max_bytes)? else { return Err(wrong_length()) };
        score.games += 1;
        let game = played.unpack(GameRecord::unplayed(&job.fixture, score.games), &job.conditions.rules);
        let game = game.and_then(|game| check_bounds(job, game));
        let game = game.map_err(|why| Stop::Untrustworthy(format!("it sent a game that cannot be: {why}")))?;
        if score.games == 1 {
            send(MatchEvent::Began(job.fixture, Some(seat.host().clone())))?;
        }
        score.wins = game.add_to_score(score.wins);
        if game.reason != Reason::Forfeit {
            last_played = Some((game.id, game.bots));
        }
        send(MatchEvent::Played(game.into()))?;
    }
    let MatchAnswer::Finished(log) = seat.answer()? else { return Err(wrong_length()) };
    let exit_logs = last_played.map(|(game, bots)| ExitLogs {
        game,
        entries: log.entries().into_iter().map(|entry| (bots[entry.by], entry)).collect(),
    });
    score.is_finished = true;
    send(MatchEvent::Finished(score, exit_logs.unwrap_or_default()))?;
    Ok(score)
}

fn check_bounds(job: &MatchJob, game: GameRecord) -> Result<GameRecord, String> {
    let is_wire = |entry: &LogEntry| matches!(entry.stream, Stream::Sent | Stream::Received);
    if (!job.recording.wire && game.log.iter().any(is_wire)) || (!job.recording.heat && !game.heat.is_empty()) {
        return Err("it has what nobody asked for".into());
    }
    let notes = game.log.iter().filter(|entry| entry.stream == Stream::Note);
    let faults = game.faults.iter().flat_map(|it| [&it.detail, &it.asked, &it.reply, &it.hint, &it.stderr]);
    let remark_bytes: usize = notes.map(|note| &note.text).chain(faults).map(|text| text.raw().len() + 1).sum();
    // A bot has at most one fault in the game, and one at its end.
    if game.faults.len() > 4 || remark_bytes > MAX_REMARK_BYTES {
        return Err("its faults and notes are too long".into());
    }
    if !game.faults.iter().all(|fault| FAULT_REASONS.contains(&fault.reason)) {
        return Err("a fault has no such reason".into());
    }
    Ok(game)
}
