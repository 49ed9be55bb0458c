//! `referee ladder run`.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, value_parser};
use referee_engine::describe::Leaderboard;
use referee_engine::error::{Error, Result};
use referee_engine::export::History;
use referee_engine::ladder::{Goal, Ladder};
use referee_engine::results::View;
use referee_engine::spec::Version;
use referee_engine::system::{catch_interrupts, set_exit_message};
use referee_engine::text;

use super::refusals::Explained;
use crate::cli::machines::MachineFlags;
use crate::cli::options::Output;
use crate::print::progress::Progress;
use crate::print::table::Format;
use crate::print::{console, history, leaderboard};

/// With more new versions than this, each gets a sentence and no chart.
const MAX_CHARTS: usize = 3;

#[derive(Args)]
pub struct Run {
    /// The ladder's folder
    dir: PathBuf,
    /// Play this many more games instead, rounded up to whole matches
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..=1_000_000_000_000))]
    games: Option<u64>,
    /// Play this long instead, such as 90s, 10m or 8h
    #[arg(long = "for", value_name = "DURATION", value_parser = text::parse_duration, conflicts_with = "games")]
    time: Option<Duration>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    machines: MachineFlags,
}

impl Run {
    pub fn run(self) -> Result<()> {
        let ladder = Ladder::open(&self.dir)?;
        let goal = self.games.map(Goal::Games).or(self.time.map(Goal::Time)).unwrap_or(Goal::AllSettled);
        let interrupted = "Interrupted. Every finished match is kept.";
        set_exit_message(format!("{interrupted}\n"));
        catch_interrupts()?;
        let outcome = ladder.run(goal, self.machines.pool()?, &mut Progress::of_ladder(goal)).explained(ladder.path());
        let outcome = outcome.inspect_err(|error| {
            if matches!(error, Error::Interrupted) {
                console::note(interrupted);
            }
        })?;

        let results = ladder.results()?;
        let contest = results.contest();
        let summary = results.summary()?;
        let view = View::usual(contest);
        let board = Leaderboard::new(results.path(), contest, &summary, &view);
        console::note(match outcome.games {
            0 if board.standings.rows.len() < outcome.left_out.len() + 2 => "It takes two active bots to play.".into(),
            0 => "Every active version is placed already. --games or --for plays more.".into(),
            games => format!("Played {}.", text::count(games, "game")),
        });
        let mut histories = Vec::new();
        if let Some(ratings) = board.standings.ladder().filter(|_| self.output.format == Format::Table) {
            let active = board.standings.rows.iter().filter_map(|row| contest.version(row.bot));
            let with_earlier: Vec<&Version> = active.filter(|version| version.number > 1).collect();
            for version in &with_earlier {
                if with_earlier.len() <= MAX_CHARTS || outcome.newcomers.contains(&version.id) {
                    histories.push(History::new(contest, ratings, &version.bot));
                }
            }
        }
        console::print(|out| {
            leaderboard::write(&board, out, self.output.format)?;
            histories.iter().try_for_each(|news| history::write_news(out, news, histories.len() <= MAX_CHARTS))
        })?;
        match outcome.left_out.len() {
            0 => Ok(()),
            count => Err(Error::Failed(format!(
                "{} could not run here\nInstall what the warnings name, or retire those bots.",
                text::count(count as u64, "version")
            ))),
        }
    }
}
