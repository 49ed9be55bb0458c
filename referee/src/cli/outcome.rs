//! Printing stored results in the form that suits the command that made them.

use referee_engine::describe::{self, Leaderboard};
use referee_engine::error::{Error, Result};
use referee_engine::measure::{self, Tuning};
use referee_engine::results::{Contest, Results, View};
use referee_engine::schedule::{Comparison, Verdict};
use referee_engine::spec::{ComparePlan, Mode, Question, Run};

use crate::print::bench::Bench;
use crate::print::table::Format;
use crate::print::{console, leaderboard, tuning, verdict};

/// Why results are printed.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Occasion {
    Reading,
    /// The run has just finished, so the exit code says how it went.
    Finished,
}

/// Prints a leaderboard, or the figures of a run that ranks no bots.
pub fn print_leaderboard(results: &Results, view: &View, format: Format) -> Result<()> {
    print(results, view, format, Occasion::Reading)
}

/// The same for a run that has just finished, except that `compare` gives its verdict.
pub fn print_result(results: &Results, view: &View, format: Format) -> Result<()> {
    print(results, view, format, Occasion::Finished)
}

/// The exit code must tell of a failure even if the output could not be written.
pub fn unless_failed(has_failed: bool, written: Result<()>) -> Result<()> {
    if has_failed { Err(Error::Unmet) } else { written }
}

fn print(results: &Results, view: &View, format: Format, occasion: Occasion) -> Result<()> {
    let contest = results.contest();
    let summary = results.summary()?;
    let board = || Leaderboard::new(results.path(), contest, &summary, view);
    let has_finished = occasion == Occasion::Finished;
    let ranks_no_bots = |plan: &ComparePlan| matches!(plan.question, Question::Shots { .. });
    match contest {
        Contest::Run(run @ Run { mode: Mode::Bench(plan), .. }) => {
            if !summary.is_complete {
                console::warn("this run is unfinished; `referee resume` finishes it");
            }
            let shooters = measure::stored_bench(results, run, plan)?;
            let bench = Bench { contest, plan, results: &shooters, file: Some(results.path()) };
            unless_failed(has_finished && bench.lacks_figures(), console::print(|out| bench.write(out, format)))
        }
        Contest::Run(run @ Run { mode: Mode::Tune(plan), .. }) => {
            let found = Tuning::read(results, run, *plan)?;
            console::print(|out| tuning::write(out, &board(), &found, format))
        }
        Contest::Run(run @ Run { mode: Mode::Compare(plan), .. }) if has_finished || ranks_no_bots(plan) => {
            let comparison = Comparison::new(run, *plan, results.finished_totals()?);
            let board = board();
            let written = console::print(|out| verdict::write(out, &board, &comparison, format));
            let (verdict, _) = describe::verdict(&board, &comparison);
            unless_failed(has_finished && verdict != Verdict::Stronger, written)
        }
        Contest::Run(_) | Contest::Ladder(_) => console::print(|out| leaderboard::write(&board(), out, format)),
    }
}
