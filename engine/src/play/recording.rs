//! A match that is played on a worker, and stored by the thread that started the work.

use std::ops::ControlFlow;

use referee_game::Side;

use super::bot::RunContext;
use super::broadcast::Broadcast;
use super::game::EventSink;
use super::match_loop::Match;
use super::observer::Observer;
use super::player::Player;
use crate::describe;
use crate::error::Result;
use crate::pool::Report;
use crate::record::{Change, ExitLogs, Fixture, GameRecord, LogEntry, MatchScore};
use crate::spec::Settings;
use crate::store::Writer;

/// What a worker reports of a match, in the order in which it is to be stored.
pub(crate) enum Event {
    Began(Fixture),
    Played(Box<GameRecord>),
    Finished(MatchScore, ExitLogs),
    Changed(Change),
}

/// Passes a worker's games to the thread that stores them, and to any spectator.
pub(crate) struct Reporter<'a> {
    pub(crate) report: &'a dyn Fn(Event) -> Result<()>,
    pub(crate) broadcast: Option<&'a Broadcast>,
}

impl Reporter<'_> {
    /// `players` are in the order of the fixture's bots.
    pub(crate) fn play<'a>(
        mut self,
        context: RunContext<'a>,
        fixture: Fixture,
        players: [&'a mut dyn Player; 2],
    ) -> Result<MatchScore> {
        let (mut series, report) = (Match::new(context.settings, fixture, players), self.report);
        // A bot is started again after a fault, so it is looked at after the match as well as before.
        let report_changes = || {
            let mut changes = fixture.bots.into_iter().filter_map(|bot| context.bots[bot].new_change(bot));
            changes.try_for_each(|change| report(Event::Changed(change)))
        };
        report_changes()?;
        report(Event::Began(fixture))?;
        let score = series.play(context.cancel, &mut self)?;
        report_changes()?;
        report(Event::Finished(score, series.finish()?)).map(|()| score)
    }
}

impl EventSink for Reporter<'_> {
    fn game_starts(&mut self, game: &GameRecord) -> Result<()> {
        self.broadcast.inspect(|broadcast| broadcast.game_starts(game));
        Ok(())
    }

    fn game_advances(&mut self, game: &GameRecord, latest_log: &dyn Fn(Side) -> Vec<LogEntry>) -> Result<()> {
        self.broadcast.inspect(|broadcast| broadcast.game_advances(game, latest_log));
        Ok(())
    }

    fn game_ends(&mut self, game: GameRecord) -> Result<ControlFlow<()>> {
        self.broadcast.inspect(|broadcast| broadcast.game_ends(&game));
        (self.report)(Event::Played(game.into())).map(ControlFlow::Continue)
    }
}

/// Stores what a worker reports, if there is a store, and passes any warning on.
pub(crate) fn record(
    report: &Report<Event>,
    settings: &Settings,
    store: Option<&mut Writer>,
    observer: &mut dyn Observer,
) -> Result<()> {
    match report {
        Report::Event(Event::Changed(change)) => observer.warn(&describe::change(settings, change)),
        Report::Slowed(warning) => observer.warn(warning),
        Report::Event(_) | Report::Idle => {}
    }
    let Some(store) = store else { return Ok(()) };
    match report {
        Report::Event(Event::Began(fixture)) => store.begin_match(fixture)?,
        Report::Event(Event::Played(game)) => {
            let had_room = store.has_room_for_heat();
            store.add_game(game)?;
            if had_room && !store.has_room_for_heat() {
                observer.warn("a run keeps 64 MiB of heat maps, so later games have none");
            }
        }
        Report::Event(Event::Finished(score, exit_logs)) => store.finish_match(score.id, exit_logs)?,
        Report::Event(Event::Changed(change)) => store.add_change(change)?,
        Report::Slowed(_) | Report::Idle => {}
    }
    store.commit_if_due()
}
