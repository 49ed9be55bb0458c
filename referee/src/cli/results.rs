//! The commands that print what is stored: `leaderboard`, `games`, `logs` and `export`.

use std::io::{self, BufWriter, Write};

use clap::Args;

use super::options::{Output, ResultsFile};
use crate::error::{Error, Result};
use crate::store::{Games, Reader};
use crate::views::export::ExportedGame;
use crate::views::sheet::Format;
use crate::views::{console, games, json, leaderboard, logs, words};

#[derive(Args)]
pub struct Leaderboard {
    #[command(flatten)]
    results: ResultsFile,
    #[command(flatten)]
    output: Output,
}

impl Leaderboard {
    pub fn run(self) -> Result<()> {
        print_leaderboard(&self.results.open()?, self.output.format)
    }
}

pub fn print_leaderboard(results: &Reader, format: Format) -> Result<()> {
    let mut out = console::stdout();
    leaderboard::Leaderboard::new(results.path(), results.settings(), &results.summary()?).write(&mut out, format)?;
    Ok(out.flush()?)
}

#[derive(Args)]
pub struct GameList {
    #[command(flatten)]
    results: ResultsFile,
    /// Only this bot's games
    #[arg(long, value_name = "NAME")]
    bot: Option<String>,
    /// Only games with a fault; with --bot, a fault of that bot's
    #[arg(long)]
    faults: bool,
    #[command(flatten)]
    output: Output,
}

impl GameList {
    pub fn run(self) -> Result<()> {
        let results = self.results.open()?;
        let bot = self.bot.map(|name| results.bot_named(&name)).transpose()?;
        let chosen = results.games(Games { bot, faulty: self.faults, ..Games::default() });
        let mut out = console::stdout();
        let count = games::write(&mut out, results.settings(), chosen, self.output.format)?;
        out.flush()?;
        if count == 0 {
            console::note("There is no such game.");
        }
        Ok(())
    }
}

#[derive(Args)]
pub struct Logs {
    #[command(flatten)]
    results: ResultsFile,
    /// The bot whose log to show
    #[arg(long, value_name = "NAME")]
    bot: String,
    /// Only this game
    #[arg(long, value_name = "ID")]
    game: Option<u64>,
}

impl Logs {
    pub fn run(self) -> Result<()> {
        let results = self.results.open()?;
        let (settings, bot) = (results.settings(), results.bot_named(&self.bot)?);
        let name = words::bot_name(settings, bot);
        let mut which = Games { bot: Some(bot), with_logs: true, ..Games::default() };
        if let Some(id) = self.game {
            if !results.game(id)?.bots.0.contains(&bot) {
                return Err(Error::Input(format!(
                    "{name} did not play in game {id}\n`referee games --bot NAME` lists a bot's games."
                )));
            }
            which.ids = id..=id;
        }
        let (mut out, mut wrote_any) = (console::stdout(), false);
        for game in results.games(which) {
            wrote_any |= logs::write_game(&mut out, settings, &game?, bot)?;
        }
        out.flush()?;
        if !wrote_any {
            console::note(format_args!(
                "{name} wrote nothing to stderr and made no fault. A run with --wire logs every message."
            ));
        }
        Ok(())
    }
}

#[derive(Args)]
pub struct Export {
    #[command(flatten)]
    results: ResultsFile,
    #[command(flatten)]
    selection: Selection,
    /// Add the time that each move took
    #[arg(long)]
    times: bool,
    /// Add what the bots logged
    #[arg(long)]
    logs: bool,
}

impl Export {
    pub fn run(self) -> Result<()> {
        let results = self.results.open()?;
        let which = Games { with_logs: self.logs, ..self.selection.games(&results)?.unwrap_or_default() };
        let mut out = BufWriter::with_capacity(64 * 1024, io::stdout().lock());
        for game in results.games(which) {
            json::write_line(&mut out, &ExportedGame::new(results.settings(), game?, self.times))?;
        }
        Ok(out.flush()?)
    }
}

#[derive(Args, Clone, Copy)]
pub struct Selection {
    /// One game, by the id that `referee games` lists
    #[arg(long, value_name = "ID")]
    pub game: Option<u64>,
    /// The games of one match
    #[arg(long = "match", value_name = "ID", conflicts_with = "game")]
    pub match_id: Option<u64>,
}

impl Selection {
    /// `None` if neither flag was given; an error if the results have no such game.
    pub fn games(self, results: &Reader) -> Result<Option<Games>> {
        let ids = match (self.game, self.match_id) {
            (Some(id), _) => results.game(id).map(|_| id..=id)?,
            (None, Some(id)) => results.match_games(id)?,
            (None, None) => return Ok(None),
        };
        Ok(Some(Games { ids, ..Games::default() }))
    }
}
