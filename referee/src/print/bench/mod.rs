//! The results of `referee bench`.

mod data;

use std::io::{self, Write};
use std::path::Path;

use anstyle::Style;
use referee_engine::export::json;
use referee_engine::record::{BenchResult, Fault};
use referee_engine::results::Contest;
use referee_engine::spec::{BenchPlan, BotId, PerBot};
use referee_engine::stats::{Estimate, Shooting};
use referee_engine::text::{self, Untrusted};
use referee_engine::{describe, measure};

use crate::print::console::{self, BAD, GOOD, STRONG, paint};
use crate::print::exclusions;
use crate::print::histogram::{self, Series};
use crate::print::logs::{write_evidence, write_rerun};
use crate::print::table::{Cell, Format, Table, escape_markdown};

/// For a whole class, the charts would bury the table.
const MAX_HISTOGRAMS: usize = 10;

pub struct Bench<'a> {
    pub contest: &'a Contest,
    pub plan: &'a BenchPlan,
    /// One for each bot but the last, which places the fleets.
    pub results: &'a PerBot<BenchResult>,
    /// Where the games are stored, if they are.
    pub file: Option<&'a Path>,
}

/// One of the bots that sink the fleets.
struct Shooter<'a> {
    name: &'a Untrusted,
    result: &'a BenchResult,
    figures: Shooting,
}

/// The first fault of a shooter, or of the bot that placed its fleets.
struct FirstFault<'a> {
    by: &'a Untrusted,
    game: u64,
    fault: &'a Fault,
    sentence: String,
}

impl<'a> Bench<'a> {
    /// Whether a bot that was asked for sank no fleet. An entry may fail, unless every bot does.
    pub fn lacks_figures(&self) -> bool {
        let has_none = |result: &BenchResult| result.shots.iter().all(Option::is_none);
        let mut shooters = self.results.iter().zip(self.contest.bots());
        self.results.iter().all(has_none) || shooters.any(|(result, bot)| has_none(result) && !bot.is_entry())
    }

    pub fn write(&self, out: &mut dyn Write, format: Format) -> io::Result<()> {
        let shooters = self.shooters();
        match format {
            Format::Table => self.write_text(out, &shooters),
            Format::Markdown => self.write_markdown(out, &shooters),
            Format::Csv => {
                exclusions::write(out, self.contest.lineup(), format, false)?;
                self.to_json(&shooters).csv_table().write(out, format)
            }
            Format::Json => json::write_sorted_line(out, &self.to_json(&shooters)),
        }
    }

    fn shooters(&self) -> Vec<Shooter<'a>> {
        let all_figures = Shooting::of_all(self.results, self.match_length() as usize);
        let mut shooters = Vec::new();
        for ((bot, result), figures) in self.results.iter_enumerated().zip(all_figures) {
            shooters.push(Shooter { name: &self.contest.bots()[bot].name, result, figures });
        }
        shooters
    }

    fn write_text(&self, out: &mut dyn Write, shooters: &[Shooter<'_>]) -> io::Result<()> {
        console::paragraph(out, 0, &self.description())?;
        writeln!(out)?;
        table(shooters).write(out, Format::Table)?;
        if let [first, _, ..] = shooters {
            let note = format!("A difference is from {}, fleet by fleet. Fewer shots is better.", first.name);
            console::next_paragraph(out, &note)?;
        }
        if let Some(note) = describe::legend(self.contest.lineup()) {
            console::next_paragraph(out, &note)?;
        }
        exclusions::write(out, self.contest.lineup(), Format::Table, false)?;
        for first in self.first_faults(shooters) {
            console::next_paragraph(out, &paint(BAD, first.sentence))?;
            write_evidence(out, first.fault, false)?;
            if let Some(file) = self.file {
                write_rerun(out, file, first.game, first.by)?;
            }
        }
        if shooters.len() <= MAX_HISTOGRAMS {
            let all = shooters.iter().map(|shooter| Series { title: shooter.name, counts: &shooter.figures.histogram });
            histogram::write(out, &all.collect::<Vec<_>>())?;
        }
        if let Some(file) = self.file {
            let command = console::results_command("games", file, "--sort shots");
            writeln!(out, "\n{}", console::suggestion("List the worst games first:", &command))?;
        }
        Ok(())
    }

    fn write_markdown(&self, out: &mut dyn Write, shooters: &[Shooter<'_>]) -> io::Result<()> {
        writeln!(out, "{}\n", escape_markdown(&self.description()))?;
        table(shooters).write(out, Format::Markdown)?;
        if let Some(note) = describe::legend(self.contest.lineup()) {
            writeln!(out, "\n{}", escape_markdown(&note))?;
        }
        exclusions::write(out, self.contest.lineup(), Format::Markdown, false)?;
        for first in self.first_faults(shooters) {
            writeln!(out, "\n{}", escape_markdown(&first.sentence))?;
        }
        Ok(())
    }

    fn match_length(&self) -> u32 {
        self.contest.conditions().games
    }

    fn fleet_number(&self, game: u64) -> u64 {
        self.contest.run().map_or(game, |run| measure::fleet_number(run, game))
    }

    fn description(&self) -> String {
        format!(
            "Shots to sink {} ({}) in matches of {}, {}, with 95% intervals",
            text::count(self.plan.games.into(), "fleet"),
            self.plan.fleets,
            self.match_length(),
            describe::rules(self.contest.rules())
        )
    }

    /// For each shooter, its own first fault, and then the first that the placer made against it.
    fn first_faults<'b>(&'b self, shooters: &[Shooter<'b>]) -> Vec<FirstFault<'b>> {
        let Some(placer) = self.contest.bots().get(BotId(shooters.len())) else { return Vec::new() };
        let mut faults = Vec::new();
        for shooter in shooters {
            for (by, count) in [(shooter.name, &shooter.result.own), (&placer.name, &shooter.result.placer)] {
                let Some((game, fault)) = &count.first else { continue };
                // A game's id is of no use unless the game is stored.
                let number = if self.file.is_some() { *game } else { self.fleet_number(*game) };
                let made = text::count(count.faults, "fault");
                let mut sentence = format!("{by} made {made}. In game {number} it {}.", describe::fault(fault));
                let unfinished = u64::from(self.plan.games) - shooter.figures.finished;
                if unfinished > 0 && shooter.figures.finished > 0 {
                    let unfinished = text::count(unfinished, "unfinished game");
                    sentence += &format!(" The figures of {} leave out {unfinished}, and may mislead.", shooter.name);
                }
                faults.push(FirstFault { by, game: *game, fault, sentence });
            }
        }
        faults
    }
}

fn table(shooters: &[Shooter<'_>]) -> Table {
    let mut table = Table::new(["Bot", "Mean", "Median", "Worst", "Time/move", "Difference", "Faults"]);
    for Shooter { name, result, figures } in shooters {
        let mean = figures.shots.map(|shots| format!("{:.2}{}", shots.mean, give_or_take(shots)));
        let difference = figures.difference.map(|shots| format!("{:+.2}{}", shots.mean, give_or_take(shots)));
        let difference_style = match figures.difference {
            Some(Estimate { mean, margin: Some(margin) }) if mean < -margin => GOOD,
            Some(Estimate { mean, margin: Some(margin) }) if mean > margin => BAD,
            _ => Style::new(),
        };
        let faults = result.own.faults;
        table.rows.push(vec![
            Cell::text(name).styled(STRONG),
            Cell::maybe(mean, "-").styled(STRONG),
            Cell::maybe(figures.median(), "-"),
            Cell::maybe(figures.worst(), "-"),
            Cell::maybe(figures.time_per_move.map(text::duration), "-"),
            Cell::maybe(difference, "-").styled(difference_style),
            Cell::figure(text::thousands(faults)).styled_if(faults > 0, BAD),
        ]);
    }
    table
}

/// Such as ` ±0.25`, to follow a mean. It is empty if there is no interval.
fn give_or_take(estimate: Estimate) -> String {
    let Some(margin) = estimate.margin else { return String::new() };
    let plus_minus = if console::has_unicode() { "±" } else { "+/-" };
    format!(" {plus_minus}{margin:.2}")
}
