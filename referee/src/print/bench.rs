//! The results of `referee bench`.

use std::io::{self, Write};
use std::path::Path;

use anstyle::Style;
use referee_engine::export::{exclusions_json, json};
use referee_engine::record::{BenchResult, Fault};
use referee_engine::spec::{BenchPlan, Kind, Settings};
use referee_engine::stats::{Estimate, Sampling, Shooting};
use referee_engine::text::{self, rounded};
use referee_engine::{describe, measure};
use serde_json::{Value, json};

use super::console::{self, BAD, GOOD, STRONG, paint};
use super::logs::{write_evidence, write_rerun};
use super::table::{Cell, Format, Table, escape_markdown};
use super::{exclusions, histogram};

pub struct Bench<'a> {
    pub settings: &'a Settings,
    pub plan: &'a BenchPlan,
    pub results: &'a [BenchResult],
    /// Where the games are stored, if they are.
    pub file: Option<&'a Path>,
}

/// For a whole class, the charts would bury the table.
const MAX_HISTOGRAMS: usize = 10;

/// The fields of a bot's JSON that follow its name in CSV.
const CSV_COLUMNS: [&str; 12] = [
    "finished",
    "mean",
    "mean_low",
    "mean_high",
    "median",
    "worst",
    "ms_per_move",
    "difference",
    "difference_low",
    "difference_high",
    "faults",
    "placer_faults",
];

impl Bench<'_> {
    pub fn write(&self, out: &mut dyn Write, format: Format) -> io::Result<()> {
        let all = Shooting::of_all(self.results, self.sampling());
        let rows: Vec<Value> = all.iter().enumerate().map(|(bot, shooting)| self.bot_json(bot, shooting)).collect();
        match format {
            Format::Table => self.write_text(out, &all),
            Format::Markdown => {
                writeln!(out, "{}\n", escape_markdown(&self.description()))?;
                self.table(&all).write(out, format)?;
                let mut notes = describe::legend(self.settings).into_iter().chain(self.few_matches_note());
                notes.try_for_each(|note| writeln!(out, "\n{}", escape_markdown(&note)))?;
                exclusions::write(out, self.settings, format, false)?;
                self.fault_sentences(&all)
                    .try_for_each(|(sentence, ..)| writeln!(out, "\n{}", escape_markdown(&sentence)))
            }
            Format::Csv => {
                let mut table = Table::new(["bot"].into_iter().chain(CSV_COLUMNS));
                for (bot, row) in self.settings.bots.iter().zip(&rows) {
                    let figures = CSV_COLUMNS.map(|column| Cell::maybe(row[column].as_number(), ""));
                    table.rows.push([Cell::text(&bot.name)].into_iter().chain(figures).collect());
                }
                exclusions::write(out, self.settings, format, false)?;
                table.write(out, format)
            }
            Format::Json => json::write_line(
                out,
                &json!({
                    "seed": self.settings.seed, "games": self.plan.games, "games_per_match": self.settings.games,
                    "fleets": self.plan.fleets, "rules": self.settings.rules, "bots": rows,
                    "excluded": exclusions_json(&self.settings.excluded), "skipped": self.settings.skipped,
                    "results_file": self.file.map(Path::to_string_lossy),
                }),
            ),
        }
    }

    fn write_text(&self, out: &mut dyn Write, all: &[Shooting]) -> io::Result<()> {
        console::paragraph(out, 0, &self.description())?;
        writeln!(out)?;
        self.table(all).write(out, Format::Table)?;
        if all.len() > 1 {
            let first = describe::bot_name(self.settings, 0);
            let note = format!("A difference is from {first}, fleet by fleet. Fewer shots is better.");
            console::next_paragraph(out, &note)?;
        }
        let mut notes = describe::legend(self.settings).into_iter().chain(self.few_matches_note());
        notes.try_for_each(|note| console::next_paragraph(out, &note))?;
        exclusions::write(out, self.settings, Format::Table, false)?;
        for (sentence, bot, (game, fault)) in self.fault_sentences(all) {
            console::next_paragraph(out, &paint(BAD, sentence))?;
            write_evidence(out, fault, false)?;
            self.file.map_or(Ok(()), |file| write_rerun(out, file, *game, &self.settings.bots[bot].name))?;
        }
        let series = self.settings.bots.iter().zip(all).map(|(bot, shooting)| (&bot.name, &*shooting.histogram));
        histogram::write(out, &series.filter(|_| all.len() <= MAX_HISTOGRAMS).collect::<Vec<_>>())?;
        let Some(file) = self.file else { return Ok(()) };
        let command = console::results_command("games", file, "--sort shots");
        writeln!(out, "\n{}", console::suggestion("List the worst games first:", &command))
    }

    fn sampling(&self) -> Sampling {
        let has_drawn_fleets = self.settings.bots.last().is_some_and(|bot| matches!(bot.kind, Kind::Fleets(_)));
        Sampling { match_length: self.settings.games as usize, has_drawn_fleets }
    }

    fn few_matches_note(&self) -> Option<String> {
        let (matches, enough) = (self.plan.games.div_ceil(self.settings.games), Sampling::MIN_MATCHES as u32);
        let effect = match self.sampling().has_drawn_fleets || matches == 1 {
            true => "assume that games are independent",
            false => "are wide, as a placing bot may keep one habit for a whole match",
        };
        (matches < enough).then(|| format!("With fewer than {enough} matches, the intervals {effect}."))
    }

    fn description(&self) -> String {
        format!(
            "Shots to sink {} ({}) in matches of {}, {}, with 95% intervals",
            text::count(self.plan.games.into(), "fleet"),
            self.plan.fleets,
            self.settings.games,
            describe::rules(&self.settings.rules)
        )
    }

    fn table(&self, all: &[Shooting]) -> Table {
        let mut table = Table::new(["Bot", "Mean", "Median", "Worst", "Time/move", "Difference", "Faults"]);
        let plus_minus = if console::has_unicode() { "±" } else { "+/-" };
        let margin =
            |estimate: Estimate| estimate.margin.map_or(String::new(), |margin| format!(" {plus_minus}{margin:.2}"));
        for ((bot, shooting), result) in self.settings.bots.iter().zip(all).zip(self.results) {
            let difference_style = match shooting.difference {
                Some(Estimate { mean, margin: Some(margin) }) if mean < -margin => GOOD,
                Some(Estimate { mean, margin: Some(margin) }) if mean > margin => BAD,
                _ => Style::new(),
            };
            let faults = result.own.faults;
            table.rows.push(vec![
                Cell::text(&bot.name).styled(STRONG),
                Cell::maybe(shooting.shots.map(|shots| format!("{:.2}{}", shots.mean, margin(shots))), "-")
                    .styled(STRONG),
                Cell::maybe(shooting.median(), "-"),
                Cell::maybe(shooting.worst(), "-"),
                Cell::maybe(shooting.time_per_move.map(text::duration), "-"),
                Cell::maybe(shooting.difference.map(|by| format!("{:+.2}{}", by.mean, margin(by))), "-")
                    .styled(difference_style),
                Cell::figure(text::thousands(faults)).styled_if(faults > 0, BAD),
            ]);
        }
        table
    }

    /// For each bot, a sentence on its own faults and one on those of the bot that placed its fleets.
    /// Each comes with the bot that it is about, and its first fault.
    fn fault_sentences<'a>(&'a self, all: &'a [Shooting]) -> impl Iterator<Item = (String, usize, &'a (u64, Fault))> {
        self.results.iter().zip(all).enumerate().flat_map(move |(bot, (result, shooting))| {
            let shooter = describe::bot_name(self.settings, bot);
            let fault_counts = [(bot, &result.own), (self.results.len(), &result.placer)];
            fault_counts.into_iter().filter_map(move |(by, count)| {
                let (first @ (id, fault), name) = (count.first.as_ref()?, describe::bot_name(self.settings, by));
                let game = if self.file.is_some() { *id } else { measure::fleet_number(self.settings, *id) };
                let faults = text::count(count.faults, "fault");
                let mut sentence = format!("{name} made {faults}. In game {game} it {}.", describe::fault(fault));
                if let lost @ 1.. = u64::from(self.plan.games) - shooting.finished {
                    let lost = text::count(lost, "unfinished game");
                    sentence += &format!(" The figures of {shooter} leave out {lost}, and may mislead.");
                }
                Some((sentence, by, first))
            })
        })
    }

    /// Scripts depend on these fields: add, but never rename or remove.
    fn bot_json(&self, bot: usize, shooting: &Shooting) -> Value {
        let with_interval = |estimate: Option<Estimate>| {
            let end = |sign: f64| Some(estimate?.mean + sign * estimate?.margin?);
            [estimate.map(|estimate| estimate.mean), end(-1.0), end(1.0)].map(|figure| Some(rounded(figure?, 3)))
        };
        let [mean, mean_low, mean_high] = with_interval(shooting.shots);
        let [difference, difference_low, difference_high] = with_interval(shooting.difference);
        let BenchResult { own, placer, .. } = &self.results[bot];
        let first_fault = own.first.as_ref().map(|(game, fault)| {
            let mut fault = json!(fault);
            fault["game"] = json!(measure::fleet_number(self.settings, *game));
            fault["id"] = json!(self.file.map(|_| game));
            fault
        });
        json!({
            "bot": self.settings.bots[bot].name,
            "finished": shooting.finished,
            "mean": mean, "mean_low": mean_low, "mean_high": mean_high,
            "median": shooting.median(),
            "worst": shooting.worst(),
            "ms_per_move": shooting.time_per_move.map(|time| rounded(time.as_secs_f64() * 1e3, 4)),
            "difference": difference, "difference_low": difference_low, "difference_high": difference_high,
            "faults": own.faults,
            "placer_faults": placer.faults,
            "first_fault": first_fault,
            "histogram": shooting.histogram,
        })
    }
}
