//! The command line. It parses arguments and wires the stages together; nothing imports it.

mod bench;
mod builtin;
mod check;
mod compare;
mod merge;
mod new;
mod options;
mod play;
mod prepare;
mod replay;
mod report;
mod results;
mod run;
mod watch;

use std::io::Write;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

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
    /// Write a working bot to start from
    #[command(after_help = "Example:\n  referee new python mybot")]
    New(new::New),
    /// Test, step by step, that a bot follows the protocol
    #[command(after_help = "Example:\n  referee check mybot")]
    Check(check::Check),
    /// Count the shots that bots need to sink the same fleets
    #[command(after_help = "Example:\n  referee bench parity mybot --games 2000")]
    Bench(bench::Bench),
    /// Play until it is clear whether a change made a bot stronger; exit 0 if so
    #[command(after_help = "Example:\n  referee compare mybot mybot-before --elo1 20")]
    Compare(compare::Compare),
    /// Play a tournament file and print the leaderboard
    #[command(after_help = "Example:\n  referee tournament tournaments/league.toml --seed 7")]
    Tournament(run::Tournament),
    /// Play two bots against each other
    #[command(after_help = "Example:\n  referee match \"python3 bot.py\" parity --games 200")]
    Match(run::Match),
    /// Finish an interrupted run
    #[command(after_help = "Example:\n  referee resume results/league.db")]
    Resume(run::Resume),
    /// Join the shards of a run into one results file
    #[command(after_help = "Example:\n  referee merge shards/*.db --out league.db")]
    Merge(merge::Merge),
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
    /// Play against a bot, or against another person
    #[command(after_help = "Example:\n  referee play hunt --size 7")]
    Play(play::Play),
    /// Print every game as a line of JSON
    #[command(after_help = "Example:\n  referee export > games.jsonl")]
    Export(results::Export),
    /// Write a run as one web page, to publish or to hand back to an entrant
    #[command(after_help = "Example:\n  referee report --out league.html")]
    Report(report::Report),
    /// Run a builtin bot on stdin and stdout
    #[command(after_help = "Example:\n  referee match \"referee bot hunt\" parity")]
    Bot(builtin::Bot),
    /// Print a script that completes commands and flags in a shell
    #[command(after_help = "Example:\n  source <(referee completions bash)")]
    Completions { shell: clap_complete::Shell },
}

pub fn run() -> ExitCode {
    let command = builtin::Bot::if_plainly_asked().map_or_else(|| Cli::parse().command, Command::Bot);
    match dispatch(command) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            if !matches!(error, Error::OutputClosed | Error::Interrupted | Error::Unmet) {
                console::error(&error);
            }
            error.exit_code().into()
        }
    }
}

fn dispatch(command: Command) -> Result<()> {
    match command {
        Command::New(command) => command.run(),
        Command::Check(command) => command.run(),
        Command::Bench(command) => command.run(),
        Command::Compare(command) => command.run(),
        Command::Merge(command) => command.run(),
        Command::Tournament(command) => command.run(),
        Command::Match(command) => command.run(),
        Command::Resume(command) => command.run(),
        Command::Leaderboard(command) => command.run(),
        Command::Games(command) => command.run(),
        Command::Logs(command) => command.run(),
        Command::Replay(command) => command.run(),
        Command::Play(command) => command.run(),
        Command::Export(command) => command.run(),
        Command::Report(command) => command.run(),
        Command::Bot(command) => command.run(),
        Command::Completions { shell } => {
            // The generator would panic on a closed pipe.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "referee", &mut script);
            Ok(std::io::stdout().write_all(&script)?)
        }
    }
}
