//! The commands that print what is stored: `leaderboard`, `marks`, `logs` and `export`.

use std::io::{self, BufWriter, Write};

use clap::Args;
use referee_engine::error::{Error, Result};
use referee_engine::export::{ExportedGame, GameLines};
use referee_engine::results::{Games, View};
use referee_engine::spec::{Kind, MatchId};
use referee_engine::text;

use super::options::{Anchor, Output, ResultsFile};
use super::outcome::print_leaderboard;
use crate::print::{console, logs};

#[derive(Args)]
pub struct Leaderboard {
    #[command(flatten)]
    results: ResultsFile,
    #[command(flatten)]
    anchor: Anchor,
    /// On a ladder, also list the versions that no longer play
    #[arg(long)]
    all_versions: bool,
    #[command(flatten)]
    output: Output,
}

impl Leaderboard {
    pub fn run(self) -> Result<()> {
        let results = self.results.open()?;
        let view = View { all_versions: self.all_versions, ..self.anchor.view_of(results.contest())? };
        if self.all_versions && results.contest().ladder().is_none() {
            return Err(Error::Input("--all-versions applies only to a ladder".into()));
        }
        print_leaderboard(&results, &view, self.output.format)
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
        let contest = results.contest();
        let bots = results.bots_named(&self.bot)?;
        let name = text::escape(&self.bot);
        let mut filter = Games { bots: bots.clone(), with_logs: true, ..Games::default() };
        if let Some(id) = self.game {
            if !results.game(id)?.bots.0.iter().any(|bot| bots.contains(bot)) {
                return Err(Error::Input(format!(
                    "{name} did not play in game {id}\n`referee games --bot NAME` lists a bot's games."
                )));
            }
            filter.ids = id..=id;
        }
        let mut wrote_any = false;
        console::print(|out| -> Result<()> {
            for game in results.games(filter) {
                let game = game?;
                for bot in game.bots.0.into_iter().filter(|bot| bots.contains(bot)) {
                    wrote_any |= logs::write_game(out, results.path(), contest, &game, bot)?;
                }
            }
            Ok(())
        })?;
        if !wrote_any {
            console::note(match contest.ladder() {
                Some(_) => format!(
                    "{name} has no log or fault in a stored game.{} `referee ladder history` says why a version was rejected.",
                    results.pruning_note()
                ),
                None if bots.iter().any(|&bot| matches!(contest.bots()[bot].kind, Kind::OnSite(_))) => {
                    format!(
                        "These games have no log or fault of {name}. `referee pull` brings only your own bot's logs."
                    )
                }
                None => {
                    format!("{name} wrote nothing to stderr and made no fault. A run with --wire logs every message.")
                }
            });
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
    /// Add the time that each move took, and the worker that played the game
    #[arg(long)]
    times: bool,
    /// Add what the bots logged
    #[arg(long)]
    logs: bool,
}

impl Export {
    pub fn run(self) -> Result<()> {
        let results = self.results.open()?;
        let mut filter = Games { with_logs: self.logs, with_heat: true, ..Games::default() };
        if let Some(id) = self.selection.game {
            // Reading the game first reports an unknown id.
            filter.ids = results.game(id).map(|_| id..=id)?;
        } else if let Some(id) = self.selection.match_id {
            filter.ids = results.match_games(MatchId(id))?;
        }
        let mut out = BufWriter::with_capacity(64 * 1024, io::stdout().lock());
        let mut lines = GameLines::new(results.contest().rules());
        let mut last_match = None;
        let mut host = None;
        for game in results.games(filter) {
            let game = game?;
            if self.times && last_match.replace(game.match_id) != Some(game.match_id) {
                host = results.played_on(game.match_id)?;
            }
            let exported = ExportedGame::for_organiser(results.contest(), game, self.times);
            lines.write(&mut out, &exported.played_on(host.clone()))?;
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
