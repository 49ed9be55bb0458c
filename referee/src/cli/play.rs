//! `referee play`.

mod person;
mod scorebook;

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::Args;
use referee_game::BySide;

use self::person::Person;
use self::scorebook::Scorebook;
use super::options::Conditions;
use super::prepare::{Builds, prepare};
use crate::config::{self, BotSpec, Draft, Kind, Settings};
use crate::error::{Error, Result};
use crate::process::{Cancel, catch_interrupts};
use crate::record::{Fixture, GameRecord, LogEntry};
use crate::runner::{self, Bot, GRACE, Player, Seeds, Venue, Workers};
use crate::store::{self, Destination};
use crate::text;
use crate::views::screens::play::{Desk, Host, Lines, Screen};
use crate::views::screens::{Terminal, has_terminal};
use crate::views::{console, words};

#[derive(Args)]
pub struct Play {
    /// A builtin's name, a folder with a bot.toml, or a quoted command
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
        let for_bots = Draft { name: Some("play".into()), ..self.conditions.draft() }.resolve(bots)?;
        catch_interrupts()?;
        config::check_results_hidden(&for_bots, self.out.as_deref().unwrap_or(Path::new(store::FOLDER)))?;
        let destination = Destination::create(self.out.as_deref(), &for_bots.name)?;
        let launches = prepare(&for_bots, Workers::default(), Builds::All)?;
        let venue = Venue { settings: &for_bots, launches: &launches, cancel: &Cancel::default() };
        let mut bot = (!self.two_players).then(|| venue.bot(0, for_bots.games));

        let people = people(&for_bots.bots);
        let fingerprints = [vec![String::new(); people.len()], runner::fingerprints(&launches)].concat();
        let settings = Settings { bots: [people, for_bots.bots.clone()].concat(), ..for_bots.clone() };
        let fixture = Fixture { id: 1, round: 1, bots: [0, 1], games: settings.games, first_game: 1 };
        let mut book = Scorebook::new(destination, &settings, fixture, fingerprints);
        let mut desk: Box<dyn Desk> = match self.plain || !has_terminal() {
            true => Box::new(Lines::open(venue.cancel)?),
            false => Box::new(Screen::new(Terminal::open(venue.cancel)?)),
        };
        let played = play_games(&settings, &fixture, &mut *desk, bot.as_mut(), &mut book);
        drop(desk);

        let farewells = bot.map(dismiss).unwrap_or_default();
        match book.close(&farewells) {
            Ok(Some((path, games))) => {
                let label = format!("{} stored. To replay:", text::count(games, "game"));
                console::note(words::suggestion(&label, &words::command("replay", path, "")));
                played
            }
            closed => played.and(closed.map(drop)),
        }
    }
}

/// Enough to make up two players.
fn people(bots: &[BotSpec]) -> Vec<BotSpec> {
    let names: &[&str] = match bots {
        [] => &["player-1", "player-2"],
        [bot] if bot.name == "player" => &["person"],
        _ => &["player"],
    };
    names.iter().map(|&name| BotSpec { name: name.into(), kind: Kind::Person }).collect()
}

/// Until the people have had enough. Every game is against the same process, so that it can learn.
fn play_games(
    settings: &Settings,
    fixture: &Fixture,
    desk: &mut dyn Desk,
    bot: Option<&mut Bot<'_>>,
    book: &mut Scorebook<'_>,
) -> Result<()> {
    let seeds = Seeds::new(&settings.seed, fixture.round, fixture.bots.map(|bot| settings.bots[bot].name.as_str()));
    let host = RefCell::new(Host::new(settings, desk, &GameRecord::unplayed(fixture, 1)));
    let (mut home, mut guest) = (Person::new(&host), Person::new(&host));
    let away: &mut dyn Player = if let Some(bot) = bot { bot } else { &mut guest };
    let mut play = |number| {
        let game = GameRecord::unplayed(fixture, number);
        host.borrow_mut().begin(&game)?;
        let mut players: [&mut dyn Player; 2] = [&mut home, away];
        players.rotate_left(game.bots.0[0]);
        let game = runner::play_game(game, BySide(players), &settings.rules, &seeds, &mut |game, _| {
            host.borrow_mut().follow(game)
        })?;
        book.add(&game)?;
        host.borrow_mut().conclude(&game)
    };
    match (1..=fixture.games).map(&mut play).find(|wants_more| !matches!(wants_more, Ok(true))) {
        Some(Err(Error::Interrupted)) if host.borrow().has_left() => Ok(()),
        Some(Err(error)) => Err(error),
        _ => Ok(()),
    }
}

/// Lets the bot exit by itself, and returns what it logged as it did.
fn dismiss(mut bot: Bot<'_>) -> Vec<(usize, LogEntry)> {
    bot.dismiss();
    // After an interrupt there is no grace, and the bot ends as it is dropped.
    let _ = bot.finish(Instant::now() + GRACE);
    // The rest is of a game that was abandoned.
    bot.take_log().into_iter().filter(|entry| entry.moment.message.is_none()).map(|entry| (1, entry)).collect()
}
