//! The leaderboard, in every format.

mod data;

use std::io::{self, Write};
use std::path::Path;

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use super::console::{self, BAD, FAINT, GOOD, STRONG, WIDTH, paint};
use super::json::{self, rounded};
use super::sheet::{Cell, Format, Sheet, markdown};
use super::{bracket, exclusions, ranking, words};
use crate::config::{self, Settings};
use crate::record::Fault;
use crate::stats::{Standing, Standings, percent_won};
use crate::store::Summary;
use crate::{schedule, text};

const LARGEST_HEAD_TO_HEAD: usize = 10;

pub struct Leaderboard<'a> {
    pub results: &'a Path,
    pub settings: &'a Settings,
    pub summary: &'a Summary,
    pub standings: Standings,
}

impl<'a> Leaderboard<'a> {
    pub fn new(results: &'a Path, settings: &'a Settings, summary: &'a Summary) -> Leaderboard<'a> {
        Leaderboard { results, settings, summary, standings: Standings::new(settings, summary) }
    }

    pub fn write(&self, out: &mut dyn Write, format: Format) -> io::Result<()> {
        match format {
            Format::Table => self.write_text(out),
            Format::Markdown => self.write_markdown(out),
            Format::Csv => {
                exclusions::write(out, &self.settings.excluded, format, false)?;
                self.csv_sheet().write(out, format)
            }
            Format::Json => json::write_line(out, &self.as_json()),
        }
    }

    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        console::paragraph(
            out,
            0,
            &format!("{}: {}", paint(STRONG, text::inert(&self.settings.name)), self.description()),
        )?;
        writeln!(out)?;
        self.sheet().write(out, Format::Table)?;
        for remark in self.remarks() {
            writeln!(out)?;
            console::paragraph(out, 0, &remark)?;
        }
        if let Some(bracket) = &self.standings.bracket {
            bracket::draw(out, self.settings, bracket)?;
        }
        if let Some(sheet) = self.head_to_head() {
            writeln!(out, "\n{}: the share of games that each row won\n", paint(STRONG, "Head to head"))?;
            sheet.write(out, Format::Table)?;
        }
        exclusions::write(out, &self.settings.excluded, Format::Table, false)?;
        self.write_first_faults(out)
    }

    /// And under them, the commands that show more.
    pub(super) fn write_first_faults(&self, out: &mut dyn Write) -> io::Result<()> {
        for (row, game, fault) in self.first_faults() {
            writeln!(out)?;
            console::paragraph(out, 0, &self.fault_sentence(row, game, fault, |name| paint(BAD, name)))?;
            words::write_evidence(out, fault, false)?;
        }
        writeln!(out)?;
        self.commands()
            .into_iter()
            .try_for_each(|(label, command)| writeln!(out, "{}", words::suggestion(label, &command)))
    }

    fn write_markdown(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "## {}\n\n{}\n", markdown(&text::inert(&self.settings.name)), self.description())?;
        self.sheet().write(out, Format::Markdown)?;
        for remark in self.remarks() {
            writeln!(out, "\n{}", markdown(&remark))?;
        }
        if let Some(bracket) = &self.standings.bracket {
            writeln!(out, "\n### Bracket\n")?;
            bracket::sheet(self.settings, bracket).write(out, Format::Markdown)?;
        }
        if let Some(sheet) = self.head_to_head() {
            writeln!(out, "\n### Head to head\n\nThe share of games that each row won.\n")?;
            sheet.write(out, Format::Markdown)?;
        }
        exclusions::write(out, &self.settings.excluded, Format::Markdown, false)?;
        for (index, (row, game, fault)) in self.first_faults().enumerate() {
            let heading = if index == 0 { "\n### First faults\n\n" } else { "" };
            writeln!(out, "{heading}- {}", markdown(&self.fault_sentence(row, game, fault, str::to_owned)))?;
        }
        Ok(())
    }

    /// Match length is part of strength, so it is always given.
    pub fn description(&self) -> String {
        let played = match self.summary.is_complete {
            true => text::count(self.standings.games, "game"),
            false => {
                let total = text::count(schedule::total_games(self.settings) + self.further_games(), "game");
                format!("unfinished, {} of {total}", text::thousands(self.standings.games))
            }
        };
        format!(
            "{}{played} in matches of {}, {}",
            ranking::preamble(self.settings),
            text::thousands(self.settings.games.into()),
            words::rules(&self.settings.rules)
        )
    }

    fn further_games(&self) -> u64 {
        self.summary.scores.iter().map(|score| u64::from(score.games.saturating_sub(self.settings.games))).sum()
    }

    fn name(&self, row: &Standing) -> &'a str {
        &self.settings.bots[row.bot].name
    }

    fn sheet(&self) -> Sheet {
        // A schedule's own columns take the place of the two on pace, to stay within the screen.
        let own = ranking::titles(self.settings);
        let pace: &[&str] = if own.is_empty() { &["Shots/win", "Time/move"] } else { &[] };
        let mut sheet =
            Sheet::new([&["#", "Bot"], own, &["Elo", "95% interval", "Won", "Lost"], pace, &["Faults"]].concat());
        for row in &self.standings.rows {
            let [elo, low, high] = row.elo().map(|figure| rounded(figure, 0));
            let mut cells = vec![Cell::figure(row.rank), Cell::text(self.name(row)).styled(STRONG)];
            cells.extend(ranking::figures(&self.standings, row).into_iter().map(Cell::figure));
            cells.extend([
                Cell::maybe(row.rating.map(|_| format!("{elo:+}")), "-").styled(STRONG),
                Cell::maybe(row.rating.map(|_| format!("{low:+} to {high:+}")), "-").styled(FAINT),
                Cell::figure(text::thousands(row.wins)),
                Cell::figure(text::thousands(row.losses())),
            ]);
            if !pace.is_empty() {
                cells.extend([
                    Cell::maybe(row.shots_per_win().map(|shots| format!("{shots:.1}")), "-"),
                    Cell::maybe(row.time_per_move().map(text::duration), "-"),
                ]);
            }
            cells.push(Cell::figure(text::thousands(row.faults())).styled(if row.faults() > 0 {
                BAD
            } else {
                Style::new()
            }));
            sheet.rows.push(cells);
        }
        sheet
    }

    pub fn remarks(&self) -> Vec<String> {
        let mut remarks = ranking::remarks(self.settings, &self.standings);
        if let [leader, runner_up] = &self.standings.rows[..]
            && let Some(rating) = leader.rating.filter(|_| ranking::titles(self.settings).is_empty())
        {
            let (lead, margin) = (2.0 * rating.elo, 2.0 * rating.margin);
            let [first, second] = [leader, runner_up].map(|row| words::bot_name(self.settings, row.bot));
            let is_clear = lead > margin || runner_up.wins == 0 && leader.wins >= 6;
            let doubt = if is_clear { "" } else { ", which could be chance" };
            remarks.push(match leader.wins == runner_up.wins {
                true => format!("{first} and {second} are level, give or take {margin:.0} Elo."),
                false => {
                    format!("{first} leads {second} by {:.0} Elo, give or take {margin:.0}{doubt}.", rounded(lead, 0))
                }
            });
        }
        if self.standings.assumes_independence && self.standings.rows.iter().any(|row| row.rating.is_some()) {
            let mend = match self.settings.schedule {
                config::Format::RoundRobin | config::Format::Gauntlet => " More rounds would test that.",
                config::Format::Swiss => " More stages would test that.",
                config::Format::Knockout => "",
            };
            remarks.push(format!("With so few matches, the intervals assume that games are independent.{mend}"));
        }
        remarks
    }

    fn head_to_head(&self) -> Option<Sheet> {
        let rows = &self.standings.rows;
        if !(3..=LARGEST_HEAD_TO_HEAD).contains(&rows.len()) || self.standings.bracket.is_some() {
            return None;
        }
        let grid = self.standings.head_to_head(&self.summary.scores);
        let widths = || rows.iter().map(|row| text::inert(self.name(row)).width().max(4) + 2);
        let names_fit = widths().sum::<usize>() + widths().max().unwrap_or(0) + 2 <= WIDTH;
        let titles = rows
            .iter()
            .enumerate()
            .map(|(place, row)| if names_fit { self.name(row).to_owned() } else { (place + 1).to_string() });
        let mut sheet = Sheet::new([String::new(), String::new()].into_iter().chain(titles));
        for (place, (row, records)) in rows.iter().zip(&grid).enumerate() {
            let cells = records.iter().map(|&[wins, games]| match percent_won(wins, games) {
                None => Cell::figure("-").styled(FAINT),
                Some(percent) => {
                    Cell::figure(format!("{percent}%")).styled(if wins * 2 > games { GOOD } else { Style::new() })
                }
            });
            sheet.rows.push([Cell::figure(place + 1), Cell::text(self.name(row))].into_iter().chain(cells).collect());
        }
        Some(sheet)
    }

    fn first_faults(&self) -> impl Iterator<Item = (&Standing, u64, &'a Fault)> {
        let first_faults = &self.summary.first_faults;
        self.standings
            .rows
            .iter()
            .filter_map(|row| first_faults[row.bot].as_ref().map(|(game, fault)| (row, *game, fault)))
    }

    fn fault_sentence(&self, row: &Standing, game: u64, fault: &Fault, highlight: impl Fn(&str) -> String) -> String {
        let name = highlight(&words::bot_name(self.settings, row.bot));
        let mut sentence = format!("In game {game}, {name} {}.", words::deed(fault));
        if row.faults() > 1 {
            sentence += &format!(" It was the first of {}.", text::count(row.faults(), "fault"));
        }
        if row.tally.forfeits > 0 {
            sentence += &format!(" It struck out, and lost {} unplayed.", text::count(row.tally.forfeits, "game"));
        }
        sentence
    }

    fn commands(&self) -> Vec<(&'static str, String)> {
        let command = |verb, flags: &str| words::command(verb, self.results, flags);
        let mut commands = Vec::new();
        if let Some((row, game, _)) = self.first_faults().next() {
            commands.push((
                "Read a bot's log:",
                command("logs", &format!("--bot={} --game {game}", text::shell_word(self.name(row)))),
            ));
        }
        if let Some(game) = self.first_faults().map(|(_, game, _)| game).next().or(self.summary.first_game) {
            commands.push(("Replay a game:", command("replay", &format!("--game {game}"))));
        }
        if !self.summary.is_complete {
            commands.push(("If the run has stopped, finish it:", command("resume", "")));
        }
        commands
    }
}
