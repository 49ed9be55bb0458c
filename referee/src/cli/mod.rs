//! The command line. It parses arguments and wires the stages together; nothing imports it.

mod builtin;
mod options;
mod replay;
mod results;
mod run;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::error::{Error, Result};
use crate::views::console;

const ABOUT_ARGUMENTS: &str = "\
BOT is a builtin's name, a folder with a bot.toml, or a quoted command.
RESULTS is a results file; by default the newest in results/.

Example:
  referee match parity hunt";

/// Bot-vs-bot Battleship tournaments, for bots in any language.
#[derive(Parser)]
#[command(name = "referee", version, after_help = ABOUT_ARGUMENTS, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Play a tournament file and print the leaderboard
    #[command(after_help = "Example:\n  referee tournament tournaments/league.toml --seed 7")]
    Tournament(run::Tournament),
    /// Play two bots against each other
    #[command(after_help = "Example:\n  referee match \"python3 bot.py\" parity --games 200")]
    Match(run::Match),
    /// Finish an interrupted run
    #[command(after_help = "Example:\n  referee resume results/league.db")]
    Resume(run::Resume),
    /// Print a run's leaderboard, also while it goes on
    #[command(after_help = "Example:\n  referee leaderboard --format json")]
    Leaderboard(results::Leaderboard),
    /// List a run's games with their ids
    #[command(after_help = "Example:\n  referee games --bot mine --faults")]
    Games(results::GameList),
    /// Show a bot's stderr and faults
    #[command(after_help = "Example:\n  referee logs --bot mine --game 3")]
    Logs(results::Logs),
    /// Show games, shot by shot
    #[command(after_help = "Example:\n  referee replay --game 3")]
    Replay(replay::Replay),
    /// Print every game as a line of JSON
    #[command(after_help = "Example:\n  referee export > games.jsonl")]
    Export(results::Export),
    /// Run a builtin bot on stdin and stdout
    #[command(after_help = "Example:\n  referee match \"referee bot hunt\" parity")]
    Bot(builtin::Bot),
}

pub fn run() -> ExitCode {
    match dispatch(Cli::parse().command) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            if !matches!(error, Error::OutputClosed | Error::Interrupted) {
                console::error(&error);
            }
            error.exit_code().into()
        }
    }
}

fn dispatch(command: Command) -> Result<()> {
    match command {
        Command::Tournament(command) => command.run(),
        Command::Match(command) => command.run(),
        Command::Resume(command) => command.run(),
        Command::Leaderboard(command) => command.run(),
        Command::Games(command) => command.run(),
        Command::Logs(command) => command.run(),
        Command::Replay(command) => command.run(),
        Command::Export(command) => command.run(),
        Command::Bot(command) => command.run(),
    }
}
