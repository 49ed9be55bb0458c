//! Printing stored results in the form that suits the command that made them.

use referee_engine::describe::Leaderboard;
use referee_engine::error::{Error, Result};
use referee_engine::measure::{self, Tuning};
use referee_engine::results::{Contest, Results, View};
use referee_engine::schedule::{self, Evidence, Verdict};
use referee_engine::spec::{Mode, Run};

use crate::print::bench::Bench;
use crate::print::table::Format;
use crate::print::{console, leaderboard, tuning, verdict};

/// Prints a leaderboard, or the figures of a `bench` or a `tune`.
pub fn print_leaderboard(results: &Results, view: &View, format: Format) -> Result<()> {
    let contest = results.contest();
    let summary = results.summary()?;
    let board = || Leaderboard::new(results.path(), contest, &summary, view);
    match contest {
        Contest::Run(run @ Run { mode: Mode::Bench(plan), .. }) => {
            if !summary.is_complete {
                console::warn("this run is unfinished; `referee resume` finishes it");
            }
            let shooters = measure::stored_bench(results, run, plan)?;
            let bench = Bench { contest, plan, results: &shooters, file: Some(results.path()) };
            console::print(|out| bench.write(out, format))
        }
        Contest::Run(run @ Run { mode: Mode::Tune(plan), .. }) => {
            let found = Tuning::read(results, run, *plan, &summary)?;
            console::print(|out| tuning::write(out, &board(), &found, format))
        }
        Contest::Run(_) | Contest::Ladder(_) => console::print(|out| leaderboard::write(&board(), out, format)),
    }
}

/// The same for a run that has just finished, except that `compare` gives its verdict.
pub fn print_result(results: &Results, view: &View, format: Format) -> Result<()> {
    let Some(Mode::Compare(plan)) = results.contest().mode() else { return print_leaderboard(results, view, format) };
    let summary = results.summary()?;
    let finished = schedule::finished(&summary.scores);
    let evidence = Evidence::new(plan.test, results.contest().conditions().games, finished.values());
    let board = Leaderboard::new(results.path(), results.contest(), &summary, view);
    let written = console::print(|out| verdict::write(out, &board, &evidence, format));
    // The exit code must give the verdict even if the output could not be written.
    let (verdict, _) = board.verdict(&evidence);
    if verdict == Verdict::Stronger { written } else { Err(Error::Unmet) }
}
