//! The leaderboard, in every format.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;

use anstyle::Style;
use referee_game::protocol::Reason;
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use super::console::{self, BAD, FAINT, GOOD, STRONG, WIDTH, paint};
use super::json::{self, rounded};
use super::sheet::{Cell, Format, Sheet, markdown};
use super::words;
use crate::config::Settings;
use crate::record::{FAULT_REASONS, Fault};
use crate::stats::{Standing, Standings};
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
            Format::Csv => self.csv_sheet().write(out, format, true),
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
        self.sheet().write(out, Format::Table, true)?;
        for remark in self.remarks() {
            writeln!(out)?;
            console::paragraph(out, 0, &remark)?;
        }
        if let Some(sheet) = self.head_to_head() {
            writeln!(out, "\n{}: the share of games that each row won\n", paint(STRONG, "Head to head"))?;
            sheet.write(out, Format::Table, true)?;
        }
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
        self.sheet().write(out, Format::Markdown, true)?;
        for remark in self.remarks() {
            writeln!(out, "\n{}", markdown(&remark))?;
        }
        if let Some(sheet) = self.head_to_head() {
            writeln!(out, "\n### Head to head\n\nThe share of games that each row won.\n")?;
            sheet.write(out, Format::Markdown, true)?;
        }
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
                let total = text::count(schedule::total_games(self.settings), "game");
                format!("unfinished, {} of {total}", text::thousands(self.standings.games))
            }
        };
        format!(
            "{played} in matches of {}, {}",
            text::thousands(self.settings.games.into()),
            words::rules(&self.settings.rules)
        )
    }

    fn name(&self, row: &Standing) -> &'a str {
        &self.settings.bots[row.bot].name
    }

    fn sheet(&self) -> Sheet {
        let mut sheet =
            Sheet::new(["#", "Bot", "Elo", "95% interval", "Won", "Lost", "Shots/win", "Time/move", "Faults"]);
        for row in &self.standings.rows {
            let [elo, low, high] = row.elo().map(|figure| rounded(figure, 0));
            sheet.rows.push(vec![
                Cell::figure(row.rank),
                Cell::text(self.name(row)).styled(STRONG),
                Cell::maybe(row.rating.map(|_| format!("{elo:+}")), "-").styled(STRONG),
                Cell::maybe(row.rating.map(|_| format!("{low:+} to {high:+}")), "-").styled(FAINT),
                Cell::figure(text::thousands(row.wins)),
                Cell::figure(text::thousands(row.losses())),
                Cell::maybe(row.shots_per_win().map(|shots| format!("{shots:.1}")), "-"),
                Cell::maybe(row.time_per_move().map(text::duration), "-"),
                Cell::figure(text::thousands(row.faults())).styled(if row.faults() > 0 { BAD } else { Style::new() }),
            ]);
        }
        sheet
    }

    pub fn remarks(&self) -> Vec<String> {
        let mut remarks = Vec::new();
        if let [leader, runner_up] = &self.standings.rows[..]
            && let Some(rating) = leader.rating
        {
            let (lead, margin) = (2.0 * rating.elo, 2.0 * rating.margin);
            let [first, second] = [leader, runner_up].map(|row| words::bot_name(self.settings, row.bot));
            let is_clear = lead > margin || runner_up.wins == 0 && leader.wins >= 6;
            let doubt = if is_clear { "" } else { ", which could be chance" };
            remarks.push(format!(
                "{first} leads {second} by {:.0} Elo, give or take {margin:.0}{doubt}.",
                rounded(lead, 0)
            ));
        }
        if self.standings.assumes_independence && self.standings.rows.iter().any(|row| row.rating.is_some()) {
            remarks.push(
                "With so few matches, the intervals assume that games are independent. More rounds would test that."
                    .into(),
            );
        }
        remarks
    }

    fn head_to_head(&self) -> Option<Sheet> {
        let rows = &self.standings.rows;
        if !(3..=LARGEST_HEAD_TO_HEAD).contains(&rows.len()) {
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
            let cells = records.iter().map(|&[wins, games]| match (wins * 200 + games).checked_div(games * 2) {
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

    fn csv_sheet(&self) -> Sheet {
        let fixed = [
            "rank",
            "bot",
            "elo",
            "elo_low",
            "elo_high",
            "games",
            "wins",
            "losses",
            "shots_per_win",
            "ms_per_move",
            "forfeits",
        ];
        let mut sheet =
            Sheet::new(fixed.map(String::from).into_iter().chain(FAULT_REASONS.map(|reason| reason.to_string())));
        for row in self.as_json().standings {
            let mut cells = vec![Cell::figure(row.rank), Cell::text(row.bot)];
            cells.extend([row.elo, row.elo_low, row.elo_high].map(Cell::figure));
            cells.extend([row.games, row.wins, row.losses].map(Cell::figure));
            cells.extend([row.shots_per_win, row.ms_per_move].map(|figure| Cell::maybe(figure, "")));
            cells.extend([row.forfeits].into_iter().chain(row.faults.into_values()).map(Cell::figure));
            sheet.rows.push(cells);
        }
        sheet
    }

    pub fn as_json(&self) -> LeaderboardJson<'a> {
        let standing = |row: &Standing| {
            let [elo, elo_low, elo_high] = row.elo().map(|figure| rounded(figure, 2));
            StandingJson {
                rank: row.rank,
                bot: self.name(row),
                elo,
                elo_low,
                elo_high,
                games: row.games,
                wins: row.wins,
                losses: row.losses(),
                shots_per_win: row.shots_per_win().map(|shots| rounded(shots, 2)),
                ms_per_move: row.time_per_move().map(|time| rounded(time.as_secs_f64() * 1e3, 4)),
                forfeits: row.tally.forfeits,
                faults: FAULT_REASONS.into_iter().zip(row.tally.faults).collect(),
                first_fault: self.summary.first_faults[row.bot]
                    .as_ref()
                    .map(|(game, fault)| FaultJson { game: *game, fault }),
            }
        };
        LeaderboardJson {
            name: &self.settings.name,
            results_file: self.results.to_string_lossy().into_owned(),
            seed: &self.settings.seed,
            complete: self.summary.is_complete,
            games: self.standings.games,
            games_per_match: self.settings.games,
            assumes_independent_games: self.standings.assumes_independence,
            excluded: &[],
            standings: self.standings.rows.iter().map(standing).collect(),
        }
    }
}

/// Scripts depend on these fields: add, but never rename or remove.
#[derive(Serialize)]
pub struct LeaderboardJson<'a> {
    name: &'a str,
    results_file: String,
    seed: &'a str,
    complete: bool,
    games: u64,
    games_per_match: u32,
    assumes_independent_games: bool,
    excluded: &'a [()],
    standings: Vec<StandingJson<'a>>,
}

#[derive(Serialize)]
struct StandingJson<'a> {
    rank: usize,
    bot: &'a str,
    elo: f64,
    elo_low: f64,
    elo_high: f64,
    games: u64,
    wins: u64,
    losses: u64,
    shots_per_win: Option<f64>,
    ms_per_move: Option<f64>,
    forfeits: u64,
    faults: BTreeMap<Reason, u64>,
    first_fault: Option<FaultJson<'a>>,
}

#[derive(Serialize)]
struct FaultJson<'a> {
    game: u64,
    #[serde(flatten)]
    fault: &'a Fault,
}
