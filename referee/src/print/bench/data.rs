//! The results of `referee bench` as JSON and CSV.

use std::borrow::Cow;
use std::path::Path;

use referee_engine::export::{ExclusionJson, exclusions_json};
use referee_engine::record::Fault;
use referee_engine::spec::Skipped;
use referee_engine::stats::Estimate;
use referee_engine::text::{Untrusted, rounded};
use referee_game::Rules;
use serde::Serialize;
use serde_json::Number;

use super::{Bench, Shooter};
use crate::print::table::{Cell, Table};

/// Scripts depend on these fields, and on those of its parts: add, but never rename or remove.
#[derive(Serialize)]
pub(super) struct BenchJson<'a> {
    seed: &'a Untrusted,
    games: u32,
    games_per_match: u32,
    fleets: &'a Untrusted,
    rules: &'a Rules,
    bots: Vec<ShooterJson<'a>>,
    excluded: Vec<ExclusionJson<'a>>,
    skipped: &'a [Skipped],
    results_file: Option<Cow<'a, str>>,
}

#[derive(Serialize)]
struct ShooterJson<'a> {
    bot: &'a Untrusted,
    finished: u64,
    mean: Option<f64>,
    mean_low: Option<f64>,
    mean_high: Option<f64>,
    median: Option<f64>,
    worst: Option<usize>,
    ms_per_move: Option<f64>,
    difference: Option<f64>,
    difference_low: Option<f64>,
    difference_high: Option<f64>,
    faults: u64,
    placer_faults: u64,
    first_fault: Option<FaultJson>,
    histogram: &'a [u64],
}

#[derive(Serialize)]
struct FaultJson {
    /// The number of the fleet.
    game: u64,
    /// The id of the game, if it is stored.
    id: Option<u64>,
    #[serde(flatten)]
    fault: Fault,
}

impl Bench<'_> {
    pub(super) fn to_json<'b>(&'b self, shooters: &'b [Shooter<'_>]) -> BenchJson<'b> {
        BenchJson {
            seed: self.contest.seed(),
            games: self.plan.games,
            games_per_match: self.match_length(),
            fleets: &self.plan.fleets,
            rules: self.contest.rules(),
            bots: shooters.iter().map(|shooter| self.shooter_json(shooter)).collect(),
            excluded: exclusions_json(&self.contest.lineup().excluded),
            skipped: &self.contest.lineup().skipped,
            results_file: self.file.map(Path::to_string_lossy),
        }
    }

    fn shooter_json<'b>(&self, shooter: &'b Shooter<'_>) -> ShooterJson<'b> {
        let Shooter { name, result, figures } = shooter;
        let [mean, mean_low, mean_high] = mean_and_interval(figures.shots);
        let [difference, difference_low, difference_high] = mean_and_interval(figures.difference);
        ShooterJson {
            bot: name,
            finished: figures.finished,
            mean,
            mean_low,
            mean_high,
            median: figures.median(),
            worst: figures.worst(),
            ms_per_move: figures.time_per_move.map(|time| rounded(time.as_secs_f64() * 1e3, 4)),
            difference,
            difference_low,
            difference_high,
            faults: result.own.faults,
            placer_faults: result.placer.faults,
            first_fault: result.own.first.as_ref().map(|(game, fault)| self.fault_json(*game, fault, name)),
            histogram: &figures.histogram,
        }
    }

    /// Only a stored game can be rerun.
    fn fault_json(&self, id: u64, fault: &Fault, by: &Untrusted) -> FaultJson {
        let game = self.fleet_number(id);
        match self.file {
            Some(_) => FaultJson { game, id: Some(id), fault: fault.with_rerun_hint(id, by) },
            None => FaultJson { game, id: None, fault: fault.clone() },
        }
    }
}

/// The mean, and the low and high ends of its interval.
fn mean_and_interval(estimate: Option<Estimate>) -> [Option<f64>; 3] {
    let Some(Estimate { mean, margin }) = estimate else { return [None; 3] };
    let low = margin.map(|margin| rounded(mean - margin, 3));
    let high = margin.map(|margin| rounded(mean + margin, 3));
    [Some(rounded(mean, 3)), low, high]
}

impl BenchJson<'_> {
    /// The columns have the same names as the fields of the JSON, and a whole number is written `45.0` as it is there.
    pub fn csv_table(&self) -> Table {
        let mut titles = vec!["bot", "finished", "mean", "mean_low", "mean_high", "median", "worst", "ms_per_move"];
        titles.extend(["difference", "difference_low", "difference_high", "faults", "placer_faults"]);
        let decimal = |figure: Option<f64>| Cell::maybe(figure.and_then(Number::from_f64), "");
        let mut table = Table::new(titles);
        for row in &self.bots {
            table.rows.push(vec![
                Cell::text(row.bot),
                Cell::figure(row.finished),
                decimal(row.mean),
                decimal(row.mean_low),
                decimal(row.mean_high),
                decimal(row.median),
                Cell::maybe(row.worst, ""),
                decimal(row.ms_per_move),
                decimal(row.difference),
                decimal(row.difference_low),
                decimal(row.difference_high),
                Cell::figure(row.faults),
                Cell::figure(row.placer_faults),
            ]);
        }
        table
    }
}
