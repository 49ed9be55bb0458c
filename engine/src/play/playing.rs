//! The one function that plays a match between bots, for runs and ladders alike.

use std::ops::ControlFlow;

use referee_game::Side;

use super::bot::Bot;
use super::broadcast::Broadcast;
use super::drawn_fleets::DrawnFleets;
use super::game::EventSink;
use super::job::{MatchEvent, MatchJob};
use super::match_loop::Match;
use super::on_worker;
use super::player::Player;
use crate::error::Result;
use crate::prepare::{Instance, PreparedBot};
use crate::record::{GameRecord, LogEntry, MatchScore};
use crate::spec::Kind;
use crate::system::Cancel;

/// `bots` are in the order of the fixture's. Each event goes to `send` as it happens, so a long match takes little memory.
pub fn play_match(
    job: &MatchJob,
    bots: [&PreparedBot; 2],
    broadcast: Option<&Broadcast>,
    cancel: &Cancel,
    send: &mut dyn FnMut(MatchEvent) -> Result<()>,
) -> Result<MatchScore> {
    if let [Some(home), Some(away)] = bots.map(PreparedBot::as_sent) {
        return on_worker::play(job, bots, [home, away], cancel, send);
    }
    let home_instance = bots[0].instance_with(&job.values[0])?;
    let away_instance = bots[1].instance_with(&job.values[1])?;
    let mut home = player(bots[0], &home_instance, job, cancel)?;
    let mut away = player(bots[1], &away_instance, job, cancel)?;

    // A bot is started again after a fault, so its files are looked at after the match as well as before.
    send_changes(job, bots, send)?;
    send(MatchEvent::Began(job.fixture, None))?;
    let mut series = Match::new(job, [&mut *home, &mut *away]);
    let score = series.play(cancel, &mut Forwarder { send, broadcast })?;
    if let Some(broadcast) = broadcast {
        broadcast.match_ends(score);
    }
    send_changes(job, bots, send)?;
    send(MatchEvent::Finished(score, series.finish()?))?;

    // The processes must be gone before their folders are used again.
    drop(home);
    drop(away);
    bots[0].give_back(home_instance);
    bots[1].give_back(away_instance);
    Ok(score)
}

fn player<'a>(
    bot: &PreparedBot,
    instance: &'a Instance,
    job: &'a MatchJob,
    cancel: &'a Cancel,
) -> Result<Box<dyn Player + 'a>> {
    Ok(match &bot.spec().kind {
        Kind::Fleets(style) => Box::new(DrawnFleets::new(style, job)?),
        _ => Box::new(Bot::in_match(instance, job, cancel)),
    })
}

fn send_changes(job: &MatchJob, bots: [&PreparedBot; 2], send: &mut dyn FnMut(MatchEvent) -> Result<()>) -> Result<()> {
    for (bot, id) in bots.into_iter().zip(job.fixture.bots) {
        if let Some(change) = bot.new_change(id) {
            send(MatchEvent::Changed(change))?;
        }
    }
    Ok(())
}

/// Passes the games on to whoever stores them, and to any spectator.
struct Forwarder<'a> {
    send: &'a mut dyn FnMut(MatchEvent) -> Result<()>,
    broadcast: Option<&'a Broadcast>,
}

impl EventSink for Forwarder<'_> {
    fn game_starts(&mut self, game: &GameRecord) -> Result<()> {
        if let Some(broadcast) = self.broadcast {
            broadcast.game_starts(game);
        }
        Ok(())
    }

    fn game_advances(&mut self, game: &GameRecord, latest_log: &dyn Fn(Side) -> Vec<LogEntry>) -> Result<()> {
        if let Some(broadcast) = self.broadcast {
            broadcast.game_advances(game, latest_log);
        }
        Ok(())
    }

    fn game_ends(&mut self, game: GameRecord) -> Result<ControlFlow<()>> {
        if let Some(broadcast) = self.broadcast {
            broadcast.game_ends(&game);
        }
        (self.send)(MatchEvent::Played(game.into())).map(ControlFlow::Continue)
    }
}
