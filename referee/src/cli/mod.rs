//! The command line. It parses arguments and wires the stages together; nothing imports it.

mod bench;
mod builtin;
mod check;
mod compare;
mod flags;
mod games;
mod help;
mod ladder;
mod like;
mod machines;
mod marks;
mod merge;
mod new;
mod options;
mod outcome;
mod play;
mod playing;
mod pull;
mod replay;
mod report;
mod rerun;
mod results;
mod review;
mod run;
mod serve;
mod site;
mod submit;
mod tune;
mod watch;

use std::io::Write;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use referee_engine::error::{Error, Result};

use crate::print::{console, logger};

const ABOUT_ARGUMENTS: &str = "\
BOT is a builtin's name, a bot's folder, archive or source file, or a quoted command.
mybot@HEAD~1 is that folder at a git revision, and mybot:HIT=5 sets a parameter.
lab/mybot@3 is version 3 of mybot on the ladder lab.
RESULTS is a results file or a ladder's folder; by default the newest in results/.

Examples:
  referee match parity hunt
  referee help match";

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
    /// Say where a bot's shots go, and how well it hides its ships
    #[command(after_help = "Examples:\n  referee review mybot\n  referee review lab --bot mybot")]
    Review(review::Review),
    /// Play until it is clear whether a change made a bot stronger; exit 0 if so
    #[command(after_help = "Example:\n  referee compare mybot mybot@HEAD --elo1 20")]
    Compare(compare::Compare),
    /// Find the best values of a bot's parameters
    #[command(after_help = "Example:\n  referee tune mybot --against parity --against density --write")]
    Tune(tune::Tune),
    /// Play a tournament file and print the leaderboard
    #[command(after_help = "Example:\n  referee tournament tournaments/league.toml --seed 7")]
    Tournament(run::Tournament),
    /// Play two bots against each other
    #[command(after_help = "Example:\n  referee match \"python3 bot.py\" parity --games 200")]
    Match(run::Match),
    /// Keep a standing ladder, which takes new bots and versions at any time
    #[command(
        subcommand,
        after_help = "Example:\n  referee ladder new lab && referee ladder add lab mybot && referee ladder run lab"
    )]
    Ladder(ladder::LadderCommand),
    /// Show a ladder or a run as a live site; a ladder also plays, and takes uploads
    #[command(
        after_help = "Example:\n  referee ladder new club --sandbox && referee ladder invite club ada bo && referee serve club"
    )]
    Serve(serve::Serve),
    /// Send a bot to a site, and wait for its check; exit 1 if it fails
    #[command(after_help = "Example:\n  REFEREE_TOKEN=... referee submit mybot --to https://example.org/club")]
    Submit(submit::Submit),
    /// Fetch your own games from a site, with your logs, to look into at home
    #[command(after_help = "Example:\n  REFEREE_TOKEN=... referee pull --from https://example.org/club --out mine.db")]
    Pull(pull::Pull),
    /// Finish an interrupted run
    #[command(after_help = "Example:\n  referee resume results/league.db")]
    Resume(run::Resume),
    /// Join the shards of a run into one results file
    #[command(after_help = "Example:\n  referee merge shards/*.db --out league.db")]
    Merge(merge::Merge),
    /// Print a run's leaderboard, also while it goes on
    #[command(after_help = "Example:\n  referee leaderboard --format json")]
    Leaderboard(results::Leaderboard),
    /// Print a row for everyone on the roster or among the entries
    #[command(after_help = "Example:\n  referee marks club --out marks.csv")]
    Marks(marks::MarkList),
    /// List a run's games with their ids
    #[command(after_help = "Example:\n  referee games --bot mine --lost --sort margin")]
    Games(games::GameList),
    /// Show a bot's stderr and faults
    #[command(after_help = "Example:\n  referee logs --bot mine --game 3")]
    Logs(results::Logs),
    /// Show games, shot by shot
    #[command(after_help = "Example:\n  referee replay --game 3")]
    Replay(replay::Replay),
    /// Send a bot a stored game again; exit 1 if it answers otherwise, and show where
    #[command(after_help = "Example:\n  referee rerun --game 3 --bot mybot --with mybot:HIT=5")]
    Rerun(rerun::Rerun),
    /// Play against a bot, or against another person
    #[command(after_help = "Example:\n  referee play hunt --size 7")]
    Play(play::Play),
    /// Print every game as a line of JSON
    #[command(after_help = "Example:\n  referee export > games.jsonl")]
    Export(results::Export),
    /// Write a run as one web page, to publish or to hand back to an entrant
    #[command(after_help = "Example:\n  referee report --out league.html")]
    Report(report::WriteReport),
    /// Run a builtin bot on stdin and stdout
    #[command(after_help = "Example:\n  referee match \"referee bot hunt\" parity")]
    Bot(builtin::Bot),
    /// Play for another referee, on stdin and stdout; --on starts this
    #[command(
        after_help = "Example:\n  referee tournament league.toml --on \"ssh box\"    # runs referee worker on box"
    )]
    Worker(machines::Worker),
    /// Print a script that completes commands and flags in a shell
    #[command(after_help = "Example:\n  source <(referee completions bash)")]
    Completions { shell: clap_complete::Shell },
}

pub fn run() -> ExitCode {
    logger::install();
    let command = builtin::Bot::parse_fast().map_or_else(parse, Command::Bot);
    let outcome = dispatch(command);
    machines::end_workers();
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    if !matches!(error, Error::OutputClosed | Error::Interrupted | Error::Unmet) {
        console::error(&error);
    }
    error.exit_code().into()
}

fn parse() -> Command {
    // No shell on Windows expands `results/*.db`, so `wild` does it there.
    let matches = help::with_groups(Cli::command()).get_matches_from(wild::args_os());
    Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()).command
}

fn dispatch(command: Command) -> Result<()> {
    match command {
        Command::New(command) => command.run(),
        Command::Check(command) => command.run(),
        Command::Bench(command) => command.run(),
        Command::Review(command) => command.run(),
        Command::Compare(command) => command.run(),
        Command::Tune(command) => command.run(),
        Command::Rerun(command) => command.run(),
        Command::Merge(command) => command.run(),
        Command::Tournament(command) => command.run(),
        Command::Match(command) => command.run(),
        Command::Ladder(command) => command.run(),
        Command::Serve(command) => command.run(),
        Command::Submit(command) => command.run(),
        Command::Pull(command) => command.run(),
        Command::Resume(command) => command.run(),
        Command::Leaderboard(command) => command.run(),
        Command::Marks(command) => command.run(),
        Command::Games(command) => command.run(),
        Command::Logs(command) => command.run(),
        Command::Replay(command) => command.run(),
        Command::Play(command) => command.run(),
        Command::Export(command) => command.run(),
        Command::Report(command) => command.run(),
        Command::Bot(command) => command.run(),
        Command::Worker(command) => command.run(),
        Command::Completions { shell } => {
            // Buffered first, as the generator would panic on a closed pipe.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "referee", &mut script);
            Ok(std::io::stdout().write_all(&script)?)
        }
    }
}
