//! The results of `referee bench`.

use std::io::{self, Write};

use anstyle::Style;
use serde::Serialize;
use serde_json::{Value, json};

use super::console::{self, BAD, GOOD, STRONG, paint};
use super::json::rounded;
use super::sheet::{Cell, Format, Sheet, markdown};
use super::{histogram, json, words};
use crate::config::Settings;
use crate::record::{Practice, Trouble};
use crate::stats::{Estimate, Shooting};
use crate::text;

pub struct Bench<'a> {
    pub settings: &'a Settings,
    pub games: u32,
    /// The name of a habit, or of the bot that placed the fleets.
    pub fleets: &'a str,
    pub practices: &'a [Practice],
}

/// Scripts depend on these fields: add, but never rename or remove.
#[derive(Serialize)]
struct Row<'a> {
    bot: &'a str,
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
    first_fault: Option<Value>,
    /// How many games took each number of shots, from 0.
    histogram: &'a [u64],
}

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
        let all = Shooting::of_all(self.practices, self.settings.games as usize);
        let rows = || all.iter().enumerate().map(|(bot, shooting)| self.row(bot, shooting));
        match format {
            Format::Table => self.write_text(out, &all),
            Format::Markdown => {
                writeln!(out, "{}\n", markdown(&self.description()))?;
                self.sheet(&all).write(out, format)?;
                self.troubles(&all).try_for_each(|(sentence, _)| writeln!(out, "\n{}", markdown(&sentence)))
            }
            Format::Csv => {
                let mut sheet = Sheet::new(["bot"].into_iter().chain(CSV_COLUMNS));
                for row in rows() {
                    let figures = CSV_COLUMNS.map(|column| Cell::maybe(json!(row)[column].as_number(), ""));
                    sheet.rows.push([Cell::text(row.bot)].into_iter().chain(figures).collect());
                }
                sheet.write(out, format)
            }
            Format::Json => json::write_line(
                out,
                &json!({
                    "seed": self.settings.seed, "games": self.games, "games_per_match": self.settings.games,
                    "fleets": self.fleets, "rules": self.settings.rules, "bots": rows().collect::<Vec<_>>(),
                }),
            ),
        }
    }

    fn write_text(&self, out: &mut dyn Write, all: &[Shooting]) -> io::Result<()> {
        console::paragraph(out, 0, &self.description())?;
        writeln!(out)?;
        self.sheet(all).write(out, Format::Table)?;
        if all.len() > 1 {
            let first = words::bot_name(self.settings, 0);
            writeln!(out)?;
            console::paragraph(
                out,
                0,
                &format!("A difference is from {first}, fleet by fleet. Fewer shots is better."),
            )?;
        }
        for (sentence, trouble) in self.troubles(all) {
            writeln!(out)?;
            console::paragraph(out, 0, &paint(BAD, sentence))?;
            trouble.first.iter().try_for_each(|(_, fault)| words::write_evidence(out, fault, false))?;
        }
        let series = self.settings.bots.iter().zip(all).map(|(bot, shooting)| (&*bot.name, &*shooting.histogram));
        histogram::write(out, &series.collect::<Vec<_>>())
    }

    fn description(&self) -> String {
        format!(
            "Shots to sink {} ({}) in matches of {}, {}, with 95% intervals",
            text::count(self.games.into(), "fleet"),
            text::inert(self.fleets),
            self.settings.games,
            words::rules(&self.settings.rules)
        )
    }

    fn sheet(&self, all: &[Shooting]) -> Sheet {
        let mut sheet = Sheet::new(["Bot", "Mean", "Median", "Worst", "Time/move", "Difference", "Faults"]);
        let plus_minus = if console::has_unicode() { "±" } else { "+/-" };
        let margin =
            |estimate: Estimate| estimate.margin.map_or(String::new(), |margin| format!(" {plus_minus}{margin:.2}"));
        for ((bot, shooting), practice) in self.settings.bots.iter().zip(all).zip(self.practices) {
            let verdict = match shooting.difference {
                Some(Estimate { mean, margin: Some(margin) }) if mean < -margin => GOOD,
                Some(Estimate { mean, margin: Some(margin) }) if mean > margin => BAD,
                _ => Style::new(),
            };
            let faults = practice.own.faults;
            sheet.rows.push(vec![
                Cell::text(&bot.name).styled(STRONG),
                Cell::maybe(shooting.shots.map(|shots| format!("{:.2}{}", shots.mean, margin(shots))), "-")
                    .styled(STRONG),
                Cell::maybe(shooting.median(), "-"),
                Cell::maybe(shooting.worst(), "-"),
                Cell::maybe(shooting.time_per_move.map(text::duration), "-"),
                Cell::maybe(shooting.difference.map(|by| format!("{:+.2}{}", by.mean, margin(by))), "-")
                    .styled(verdict),
                Cell::figure(text::thousands(faults)).styled(if faults > 0 { BAD } else { Style::new() }),
            ]);
        }
        sheet
    }

    /// A sentence for each shooter's faults, and for the placer's against each.
    fn troubles<'a>(&'a self, all: &'a [Shooting]) -> impl Iterator<Item = (String, &'a Trouble)> {
        self.practices.iter().zip(all).enumerate().flat_map(move |(bot, (practice, shooting))| {
            let shooter = words::bot_name(self.settings, bot);
            let culprits = [(shooter.clone(), &practice.own), (text::inert(self.fleets), &practice.placers)];
            culprits.into_iter().filter_map(move |(name, trouble)| {
                let (game, fault) = trouble.first.as_ref()?;
                let faults = text::count(trouble.faults, "fault");
                let mut sentence = format!("{name} made {faults}. In game {game} it {}.", words::deed(fault));
                if let lost @ 1.. = u64::from(self.games) - shooting.finished {
                    let lost = text::count(lost, "unfinished game");
                    sentence += &format!(" The figures of {shooter} leave out {lost}, and may mislead.");
                }
                Some((sentence, trouble))
            })
        })
    }

    fn row<'a>(&'a self, bot: usize, shooting: &'a Shooting) -> Row<'a> {
        let with_ends = |estimate: Option<Estimate>| {
            let end = |sign: f64| Some(estimate?.mean + sign * estimate?.margin?);
            [estimate.map(|estimate| estimate.mean), end(-1.0), end(1.0)].map(|figure| Some(rounded(figure?, 3)))
        };
        let [mean, mean_low, mean_high] = with_ends(shooting.shots);
        let [difference, difference_low, difference_high] = with_ends(shooting.difference);
        let Practice { own, placers, .. } = &self.practices[bot];
        Row {
            bot: &self.settings.bots[bot].name,
            finished: shooting.finished,
            mean,
            mean_low,
            mean_high,
            median: shooting.median(),
            worst: shooting.worst(),
            ms_per_move: shooting.time_per_move.map(|time| rounded(time.as_secs_f64() * 1e3, 4)),
            difference,
            difference_low,
            difference_high,
            faults: own.faults,
            placer_faults: placers.faults,
            first_fault: own.first.as_ref().map(|(game, fault)| {
                let mut fault = json!(fault);
                fault["game"] = json!(game);
                fault
            }),
            histogram: &shooting.histogram,
        }
    }
}
