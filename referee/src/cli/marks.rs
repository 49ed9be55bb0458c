//! `referee marks`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use clap::Args;
use referee_engine::Timestamp;
use referee_engine::config::{RosterFile, Sheet, parse_time};
use referee_engine::describe;
use referee_engine::error::{Error, Result, cause};
use referee_engine::export::{Evidence, Marks};
use referee_engine::ladder::{self, Ladder};
use referee_engine::results::{self, Results};
use referee_engine::spec::Mode;
use referee_engine::system::RealPath;
use referee_engine::text;

use super::options::{Anchor, ResultsFile};
use crate::print::table::Format;
use crate::print::{console, marks};

#[derive(Args)]
pub struct MarkList {
    #[command(flatten)]
    results: ResultsFile,
    #[command(flatten)]
    anchor: Anchor,
    /// On a ladder, use the versions that counted at this time, such as 2027-01-31T18:00
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    at: Option<Timestamp>,
    /// On a ladder, print the roster's own file with the points in this column, ready to import
    #[arg(long, value_name = "COLUMN", conflicts_with = "format")]
    fill: Option<String>,
    /// Write to this file instead; a .csv opens rightly in Excel
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// How to print the marks [default: csv, or by the ending of --out]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<Format>,
}

impl MarkList {
    pub fn run(self) -> Result<()> {
        let path = self.results.path()?;
        let ladder = if ladder::is_ladder(&path) { Some(Ladder::open(&path)?) } else { None };
        if let Some(out) = &self.out {
            check_out(out, ladder.as_ref())?;
        }
        let Some(ladder) = ladder else {
            if self.at.is_some() || self.fill.is_some() {
                return Err(Error::Input(format!(
                    "--at and --fill need a ladder, and {} is a run\nName the ladder's folder.",
                    text::path(&path)
                )));
            }
            let results = Results::open(&path)?;
            return self.write_marks(&results, &Evidence::of_run(results.contest().lineup()));
        };
        let evidence = ladder.evidence(self.at)?;
        evidence.problems.iter().for_each(console::warn);
        for (bot, record) in &evidence.records {
            if let Some(number) = record.waiting {
                console::warn(format_args!("{bot}@{number} is waiting for its check, so its marks may change"));
            }
        }
        let undecided = evidence.records.values().filter(|record| record.undecided().next().is_some()).count();
        let run = console::results_command("ladder run", ladder.path(), "");
        let waiting =
            format!("a milestone's time has come, but is not decided for {}", text::count(undecided as u64, "entrant"));
        match &self.fill {
            Some(_) if undecided > 0 => Err(Error::Input(format!("{waiting}\nPlay their games first: {run}"))),
            Some(column) => self.write_filled(&ladder, &evidence, column),
            None => {
                if undecided > 0 {
                    console::warn(format_args!("{waiting}; this plays their games: {run}"));
                }
                self.write_marks(&ladder.results_at(self.at)?, &evidence)
            }
        }
    }

    fn write_marks(&self, results: &Results, evidence: &Evidence) -> Result<()> {
        let contest = results.contest();
        let view = self.anchor.view_of(contest)?;
        results.require_ranking()?;
        let summary = results.summary()?;
        let board = describe::Leaderboard::new(results.path(), contest, &summary, &view);
        if !summary.is_complete || contest.mode().and_then(Mode::shard).is_some() {
            console::warn(format_args!("these marks are from only a part of the run: {}", board.description()));
        }
        describe::roster_problems(contest.lineup()).for_each(console::warn);
        board.warnings().into_iter().for_each(console::note);
        let all = Marks::new(&board, evidence);
        let format = self.format.unwrap_or(match self.out.as_deref().and_then(Path::extension) {
            Some(ending) if ending == "json" => Format::Json,
            Some(ending) if ending == "md" => Format::Markdown,
            _ => Format::Csv,
        });
        let Some(out) = &self.out else { return console::print(|out| marks::write(out, &all, format)) };
        let mut bytes = Vec::from(if format == Format::Csv { text::BYTE_ORDER_MARK } else { "" });
        marks::write(&mut bytes, &all, format)?;
        save(out, &String::from_utf8_lossy(&bytes))
    }

    fn write_filled(&self, ladder: &Ladder, evidence: &Evidence, column: &str) -> Result<()> {
        let no_roster = || {
            Error::Input(
                "--fill needs a roster\nSet `roster` in the ladder's settings to the gradebook's export.".into(),
            )
        };
        let setting = ladder.file().roster.as_ref().ok_or_else(no_roster)?;
        let roster = ladder.roster_file()?.ok_or_else(no_roster)?;
        if evidence.of_nobody.points().is_none() {
            return Err(Error::Input(
                "--fill writes the points, and this ladder gives none\nAdd a [[milestone]] to its settings.".into(),
            ));
        }
        check_all_points_have_a_row(ladder, evidence, &roster)?;
        let for_all = &evidence.of_nobody.milestones;
        if for_all.iter().any(|result| !result.is_due) {
            console::warn("the time of some milestones has not come, so they give no points yet");
        }
        let mut points = BTreeMap::new();
        for row in &roster.rows {
            let record = evidence.of(&row.name);
            if record.milestones.iter().zip(for_all).any(|(own, usual)| usual.is_due && !own.is_due) {
                console::warn(format_args!(
                    "{} still has time for a milestone, so line {} is left as it is",
                    row.name, row.line
                ));
            } else {
                points.insert(row.line, record.points());
            }
        }
        let mut sheet = Sheet::read(setting)?;
        if !sheet.fill(column, |line| Some((*points.get(&line)?)?.to_string())) {
            console::warn(format_args!("the roster has no column {}, so it is added at the end", text::escape(column)));
        }
        match &self.out {
            Some(out) => save(out, &format!("{}{}", text::BYTE_ORDER_MARK, sheet.to_csv())),
            None => console::print(|out| out.write_all(sheet.to_csv().as_bytes())),
        }
    }
}

/// Otherwise a student whose row has been changed would get no points.
fn check_all_points_have_a_row(ladder: &Ladder, evidence: &Evidence, roster: &RosterFile) -> Result<()> {
    let on_roster: BTreeSet<_> = roster.rows.iter().map(|row| &row.name).collect();
    let lost = evidence
        .records
        .iter()
        .find(|(bot, record)| record.version.is_some() && record.points() > Some(0.0) && !on_roster.contains(bot));
    let Some((bot, _)) = lost else { return Ok(()) };
    Err(Error::Input(format!(
        "{bot} has points, but no row of the roster\nIf a student's row has been changed, change it back, or write \
         {bot} as its name. If the bot is no student's, take it off with: {} {bot}",
        console::results_command("ladder retire", ladder.path(), "")
    )))
}

/// Earlier marks are replaced, but not what they are made from.
fn check_out(out: &Path, ladder: Option<&Ladder>) -> Result<()> {
    results::check_no_tilde(out)?;
    let roster = ladder.and_then(|ladder| ladder.file().roster.as_ref()?.file.real_path().ok());
    let is_settings_or_results = out.extension().is_some_and(|ending| ending == "toml" || ending == "db");
    if is_settings_or_results || (roster.is_some() && out.real_path().ok() == roster) || results::is_database(out) {
        return Err(Error::Input(format!(
            "the marks would replace {}\nName another file, such as marks.csv.",
            text::path(out)
        )));
    }
    Ok(())
}

fn save(out: &Path, content: &str) -> Result<()> {
    text::replace_file(out, content)
        .map_err(|error| Error::Input(format!("cannot write {}: {}", text::path(out), cause(&error))))?;
    console::note(format_args!("Wrote {}", text::path(out)));
    Ok(())
}
