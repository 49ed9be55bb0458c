//! Printing stored results in the form that suits the command that made them.

use referee_engine::describe::Leaderboard;
use referee_engine::error::{Error, Result};
use referee_engine::measure::{self, Tuning};
use referee_engine::schedule::{self, Verdict};
use referee_engine::store::Reader;

use crate::print::bench::Bench;
use crate::print::table::Format;
use crate::print::{console, leaderboard, tuning, verdict};

/// Prints a run's leaderboard, or the figures of a `bench` or a `tune`.
pub fn print_leaderboard(results: &Reader, format: Format) -> Result<()> {
    let (settings, summary) = (results.settings(), results.summary()?);
    if let Some(plan) = &settings.bench {
        if !summary.is_complete {
            console::warn("this run is unfinished; `referee resume` finishes it");
        }
        let shooters = measure::stored_bench(results, plan)?;
        let bench = Bench { settings, plan, results: &shooters, file: Some(results.path()) };
        return console::print(|out| bench.write(out, format));
    }
    let board = Leaderboard::new(results.path(), settings, &summary);
    match settings.tuning.map(|plan| Tuning::read(results, plan, &summary)).transpose()? {
        Some(found) => console::print(|out| tuning::write(out, &board, &found, format)),
        None => console::print(|out| leaderboard::write(&board, out, format)),
    }
}

/// The same for a run that has just finished, except that `compare` gives its verdict.
pub fn print_result(results: &Reader, format: Format) -> Result<()> {
    let (settings, summary) = (results.settings(), results.settings().test.map(|_| results.summary()).transpose()?);
    let evidence = summary.as_ref().and_then(|it| schedule::evidence(settings, &schedule::finished(&it.scores)));
    let (Some(summary), Some(evidence)) = (summary, evidence) else { return print_leaderboard(results, format) };
    let board = Leaderboard::new(results.path(), settings, &summary);
    let written = console::print(|out| verdict::write(out, &board, &evidence, format));
    // The exit code must give the verdict even if the output could not be written.
    if board.verdict(&evidence).0 == Verdict::Stronger { written } else { Err(Error::Unmet) }
}
