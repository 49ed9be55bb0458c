//! `referee play`: one match in which a person plays a bot, or another person.

use std::ops::ControlFlow;
use std::path::Path;

use referee_game::Side;

use super::start::{Start, announce};
use crate::config::{NewRun, RunChoices};
use crate::error::{Error, Result};
use crate::play::{Bot, EventSink, Match, MatchJob, Player};
use crate::pool::Workers;
use crate::prepare::{Builds, Preparation, PreparedBot};
use crate::record::{ExitLogs, Fingerprint, Fixture, GameRecord, LogEntry};
use crate::spec::{BotId, BotSpec, Kind, Lineup, Mode, PerBot, Run, Schedule};
use crate::store::{Destination, Writer};
use crate::system::Cancel;

pub struct PeopleRun {
    job: MatchJob,
    /// `None` if two people play.
    bot: Option<PreparedBot>,
    store: LateWriter,
}

impl PeopleRun {
    pub fn prepare(choices: RunChoices, bot: Option<BotSpec>, out: Option<&Path>) -> Result<PeopleRun> {
        let mode = Mode::Tournament(Schedule::RoundRobin { rounds: 1, shard: None });
        let new = choices.resolve(Lineup::of(players(bot.clone())), mode)?;
        let workers = Workers::default();
        let destination = Start { out, builds: Builds::All, workers }.reserve_results(&new)?;
        announce(&new.host, &new.run.lineup, &new.run.seed);
        let preparation = Preparation { host: &new.host, limits: &new.run.conditions.limits, workers };
        let bot = bot.map(|bot| preparation.one(&bot)).transpose()?;

        let fixture = Fixture::single([BotId(0), BotId(1)], new.run.conditions.games);
        // People stop when they like, so the bot's faults never forfeit the rest of the match.
        let job = MatchJob::of_run(&new.run, fixture).without_strikes();
        let of_opponent = bot.as_ref().map(PreparedBot::fingerprint).unwrap_or_default();
        let fingerprints = vec![Fingerprint::default(), of_opponent].into();
        let store = LateWriter { new, fixture, fingerprints, destination: Some(destination), writer: None };
        Ok(PeopleRun { job, bot, store })
    }

    pub fn run(&self) -> &Run {
        &self.store.new.run
    }

    pub fn fixture(&self) -> Fixture {
        self.job.fixture
    }

    /// Plays until a person leaves. Every game is against the same process, so that it can learn.
    /// The second of the `people` plays only if there is no bot. Each game is stored before `screen` gets its end.
    pub fn play(&mut self, people: [&mut dyn Player; 2], screen: &mut dyn EventSink, cancel: &Cancel) -> Result<()> {
        let [person, other_person] = people;
        let instance = self.bot.as_ref().map(PreparedBot::instance).transpose()?;
        let mut bot = instance.as_ref().map(|instance| Bot::in_match(instance, &self.job, cancel));
        let opponent: &mut dyn Player = match &mut bot {
            Some(bot) => bot,
            None => other_person,
        };
        let mut series = Match::new(&self.job, [person, opponent]);
        let played = match series.play(cancel, &mut StoreAndShow { store: &mut self.store, screen }) {
            Ok(_) | Err(Error::PersonLeft) => Ok(()),
            Err(error) => Err(error),
        };
        // After an interrupt the bot gets no time to exit, and is killed as it is dropped.
        let exit_logs = series.finish().unwrap_or_default();
        played.and(self.store.close(&exit_logs))
    }

    /// The results file and the number of games in it, if any game was finished.
    pub fn stored(&self) -> Option<(&Path, u64)> {
        self.store.writer.as_ref().map(|writer| (writer.path(), writer.games()))
    }
}

/// The bot, after the people who are needed to make two players.
fn players(bot: Option<BotSpec>) -> Vec<BotSpec> {
    let person = |name: &str| BotSpec::new(name.into(), Kind::Person);
    match bot {
        None => vec![person("player-1"), person("player-2")],
        Some(bot) if bot.name.raw() == "player" => vec![person("person"), bot],
        Some(bot) => vec![person("player"), bot],
    }
}

/// Leaves no file until a game is finished, as an empty one would count as the newest results.
struct LateWriter {
    new: NewRun,
    fixture: Fixture,
    fingerprints: PerBot<Fingerprint>,
    /// It becomes the `writer` with the first game.
    destination: Option<Destination>,
    writer: Option<Writer>,
}

impl LateWriter {
    fn add(&mut self, game: &GameRecord) -> Result<()> {
        if let Some(destination) = self.destination.take() {
            let mut writer = Writer::create(destination, &self.new.run, self.new.host.sandbox(), &self.fingerprints)?;
            writer.begin_match(&self.fixture, None)?;
            self.writer = Some(writer);
        }
        let Some(writer) = &mut self.writer else { return Ok(()) };
        writer.add_game(game)?;
        // People stop when they like, and there is nothing to resume.
        writer.complete()
    }

    fn close(&mut self, exit_logs: &ExitLogs) -> Result<()> {
        let Some(writer) = &mut self.writer else { return Ok(()) };
        writer.finish_match(self.fixture.id, exit_logs)?;
        writer.commit()
    }
}

struct StoreAndShow<'a> {
    store: &'a mut LateWriter,
    screen: &'a mut dyn EventSink,
}

impl EventSink for StoreAndShow<'_> {
    fn game_starts(&mut self, game: &GameRecord) -> Result<()> {
        self.screen.game_starts(game)
    }

    fn game_advances(&mut self, game: &GameRecord, latest_log: &dyn Fn(Side) -> Vec<LogEntry>) -> Result<()> {
        self.screen.game_advances(game, latest_log)
    }

    fn game_ends(&mut self, game: GameRecord) -> Result<ControlFlow<()>> {
        self.store.add(&game)?;
        self.screen.game_ends(game)
    }
}
