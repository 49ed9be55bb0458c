//! `referee play`.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use clap::Args;
use referee_engine::config::{self, Draft};
use referee_engine::error::{Error, Result};
use referee_engine::play::{EventSink, Match, Player, RunContext};
use referee_engine::prepare::{self, Builds};
use referee_engine::record::{ExitLogs, Fingerprint, Fixture, GameRecord, LogEntry};
use referee_engine::spec::{BotSpec, Kind, Settings};
use referee_engine::store::{self, Destination, LazyWriter};
use referee_engine::system::{Cancel, catch_interrupts};
use referee_engine::text;
use referee_game::Side;

use super::options::{Conditions, WorkerFlags};
use crate::print::console;
use crate::tui::play::{Frontend, Lines, Person, Screen, Session};
use crate::tui::{Terminal, has_terminal};

#[derive(Args)]
pub struct Play {
    /// A builtin's name, a bot's folder, archive or source file, or a quoted command
    #[arg(default_value = "parity")]
    bot: String,
    /// Two people at one keyboard, and no bot
    #[arg(long, conflicts_with = "bot")]
    two_players: bool,
    /// Play line by line, as with piped input; for screen readers
    #[arg(long)]
    plain: bool,
    /// The results file, which must not exist [default: a new one in results/]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    conditions: Conditions,
}

impl Play {
    pub fn run(self) -> Result<()> {
        let bots = if self.two_players { Vec::new() } else { config::bots_from_arguments(&[self.bot])? };
        let bot_settings = Draft { name: Some("play".into()), ..self.conditions.draft() }.resolve(bots)?;
        catch_interrupts()?;
        prepare::check_results_hidden(&bot_settings, self.out.as_deref().unwrap_or(Path::new(store::FOLDER)))?;
        let destination = Destination::create(self.out.as_deref(), &bot_settings.name)?;
        let bots = WorkerFlags::default().preparation(&bot_settings, Builds::All).all(&bot_settings)?;
        let context = RunContext { settings: &bot_settings, bots: &bots, cancel: &Cancel::default() };

        let people = people(&bot_settings.bots);
        let fingerprints = people
            .iter()
            .map(|_| Fingerprint::default())
            .chain(bots.iter().map(|bot| bot.fingerprint.clone()))
            .collect();
        let settings = Settings { bots: [people, bot_settings.bots.clone()].concat(), ..bot_settings.clone() };
        let fixture = Fixture::single([0, 1], settings.games);
        let mut store = LazyWriter::new(destination, &settings, fixture, fingerprints);
        let frontend: Box<dyn Frontend> = match self.plain || !has_terminal() {
            true => Box::new(Lines::open(context.cancel)?),
            false => Box::new(Screen::new(Terminal::open(context.cancel)?)),
        };
        let (played, exit_logs) = play_match(context, &settings, fixture, frontend, &mut store);
        match store.close(&exit_logs) {
            Ok(Some((path, games))) => {
                let label = format!("{} stored. To replay:", text::count(games, "game"));
                console::note(console::suggestion(&label, &console::results_command("replay", path, "")));
                played
            }
            closed => played.and(closed.map(drop)),
        }
    }
}

/// The human players needed to make two players with `bots`.
fn people(bots: &[BotSpec]) -> Vec<BotSpec> {
    let names: &[&str] = match bots {
        [] => &["player-1", "player-2"],
        [bot] if bot.name.raw() == "player" => &["person"],
        _ => &["player"],
    };
    names.iter().map(|&name| BotSpec::new(name.into(), Kind::Person)).collect()
}

/// Plays until a person quits. Every game is against the same process, so that it can learn.
fn play_match(
    context: RunContext<'_>,
    settings: &Settings,
    fixture: Fixture,
    mut frontend: Box<dyn Frontend>,
    store: &mut LazyWriter<'_>,
) -> (Result<()>, ExitLogs) {
    let session = RefCell::new(Session::new(settings, &mut *frontend, &GameRecord::unplayed(&fixture, 1)));
    let opponent: &mut dyn Player =
        if context.bots.is_empty() { &mut Person::new(&session) } else { &mut context.bot(0, fixture.games) };
    let mut person = Person::new(&session);
    let mut series = Match::new(settings, fixture, [&mut person, opponent]);
    // People stop when they like, so the bot's faults never forfeit the rest of the match.
    series.strike_limit = 0;
    let played = match series.play(context.cancel, &mut ShowAndStore { session: &session, store }) {
        Err(Error::Interrupted) if session.borrow().has_left() => Ok(()),
        played => played.map(drop),
    };
    // After an interrupt the bot gets no time to exit, and is killed as it is dropped.
    (played, series.finish().unwrap_or_default())
}

struct ShowAndStore<'a, 's, 'w> {
    session: &'a RefCell<Session<'s>>,
    store: &'a mut LazyWriter<'w>,
}

impl EventSink for ShowAndStore<'_, '_, '_> {
    fn game_starts(&mut self, game: &GameRecord) -> Result<()> {
        self.session.borrow_mut().begin(game)
    }

    fn game_advances(&mut self, game: &GameRecord, _: &dyn Fn(Side) -> Vec<LogEntry>) -> Result<()> {
        self.session.borrow_mut().follow(game)
    }

    fn game_ends(&mut self, game: GameRecord) -> Result<ControlFlow<()>> {
        self.store.add(&game)?;
        let wants_more = self.session.borrow_mut().conclude(&game)?;
        Ok(if wants_more { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
    }
}
