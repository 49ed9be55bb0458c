//! The leaderboard, in every format.

use std::io::{self, Write};

use referee_engine::describe::{self, Leaderboard, ranking};
use referee_engine::export::{LeaderboardJson, RankBasisJson, VersionJson, json};
use referee_engine::record::{FAULT_REASONS, Fault};
use referee_engine::spec::ScheduleKind;
use referee_engine::stats::{Standing, percent_won};
use referee_engine::text::{self, rounded};
use unicode_width::UnicodeWidthStr;

use super::console::{self, BAD, FAINT, GOOD, STRONG, paint};
use super::logs::{write_evidence, write_rerun};
use super::table::{Cell, Format, Table, escape_markdown};
use super::{bracket, exclusions};

const LARGEST_HEAD_TO_HEAD: usize = 10;

pub fn write(board: &Leaderboard<'_>, out: &mut dyn Write, format: Format) -> io::Result<()> {
    match format {
        Format::Table => write_text(board, out),
        Format::Markdown => write_markdown(board, out),
        Format::Csv => {
            exclusions::write(out, board.settings, format, false)?;
            describe::legend(board.settings).into_iter().chain(board.warnings()).for_each(console::note);
            csv_table(board).write(out, format)
        }
        Format::Json => json::write_line(out, &LeaderboardJson::new(board)),
    }
}

/// A knockout's bracket, or else the table, without the remarks that would not fit on a screen.
pub fn write_brief(board: &Leaderboard<'_>, out: &mut dyn Write) -> io::Result<()> {
    write_heading(board, out)?;
    if let Some(bracket) = &board.standings.bracket {
        return bracket::draw(out, board.settings, bracket);
    }
    writeln!(out)?;
    table(board).write(out, Format::Table)?;
    board.explain_marks().iter().try_for_each(|remark| console::next_paragraph(out, remark))
}

fn write_heading(board: &Leaderboard<'_>, out: &mut dyn Write) -> io::Result<()> {
    console::paragraph(out, 0, &format!("{}: {}", paint(STRONG, &board.settings.name), board.description()))
}

fn write_text(board: &Leaderboard<'_>, out: &mut dyn Write) -> io::Result<()> {
    write_heading(board, out)?;
    writeln!(out)?;
    table(board).write(out, Format::Table)?;
    for remark in describe::legend(board.settings).into_iter().chain(board.remarks()) {
        console::next_paragraph(out, &remark)?;
    }
    if let Some(bracket) = &board.standings.bracket {
        bracket::draw(out, board.settings, bracket)?;
    }
    if let Some(table) = head_to_head(board) {
        writeln!(out, "\n{}: the share of games that each row won\n", paint(STRONG, "Head to head"))?;
        table.write(out, Format::Table)?;
    }
    exclusions::write(out, board.settings, Format::Table, false)?;
    write_first_faults(board, out)
}

/// Writes each bot's first fault, and then the commands that show more.
pub fn write_first_faults(board: &Leaderboard<'_>, out: &mut dyn Write) -> io::Result<()> {
    for (row, game, fault) in first_faults(board) {
        console::next_paragraph(out, &fault_sentence(&paint(BAD, board.name(row)), row, game, fault))?;
        write_evidence(out, fault, false)?;
        write_rerun(out, board.results, game, board.name(row))?;
    }
    writeln!(out)?;
    let mut suggest = |label, verb, flags: &str| {
        writeln!(out, "{}", console::suggestion(label, &console::results_command(verb, board.results, flags)))
    };
    let first_fault = first_faults(board).next();
    if let Some((row, game, _)) = first_fault {
        let bot = text::shell_word(board.name(row).raw());
        suggest("Read a bot's log:", "logs", &format!("--bot={bot} --game {game}"))?;
    }
    if let Some(game) = first_fault.map(|(_, game, _)| game).or(board.summary.first_game) {
        suggest("Replay a game:", "replay", &format!("--game {game}"))?;
    }
    match board.settings.ladder {
        _ if board.is_complete() => Ok(()),
        Some(_) => suggest("Place the rest:", "ladder run", ""),
        None => suggest("If the run has stopped, finish it:", "resume", ""),
    }
}

fn write_markdown(board: &Leaderboard<'_>, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "## {}\n\n{}\n", escape_markdown(&board.settings.name.to_string()), board.description())?;
    table(board).write(out, Format::Markdown)?;
    for remark in describe::legend(board.settings).into_iter().chain(board.remarks()) {
        writeln!(out, "\n{}", escape_markdown(&remark))?;
    }
    if let Some(bracket) = &board.standings.bracket {
        writeln!(out, "\n### Bracket\n")?;
        bracket::table(board.settings, bracket).write(out, Format::Markdown)?;
    }
    if let Some(table) = head_to_head(board) {
        writeln!(out, "\n### Head to head\n\nThe share of games that each row won.\n")?;
        table.write(out, Format::Markdown)?;
    }
    exclusions::write(out, board.settings, Format::Markdown, false)?;
    for (index, (row, game, fault)) in first_faults(board).enumerate() {
        let heading = if index == 0 { "\n### First faults\n\n" } else { "" };
        writeln!(
            out,
            "{heading}- {}",
            escape_markdown(&fault_sentence(&board.name(row).to_string(), row, game, fault))
        )?;
    }
    Ok(())
}

fn table(board: &Leaderboard<'_>) -> Table {
    // To fit the screen, a schedule with columns of its own leaves out the two on speed.
    let own = ranking::titles(board.settings);
    let speed: &[&str] = if own.is_empty() { &["Shots/win", "Time/move"] } else { &[] };
    let has_marks = board.standings.rows.iter().any(|row| !board.mark(row).is_empty());
    let rating: &[&str] = if has_marks { &["Elo", "", "95% interval"] } else { &["Elo", "95% interval"] };
    let mut table = Table::new([&["#", "Bot"], own, rating, &["Won", "Lost"], speed, &["Faults"]].concat());
    for row in &board.standings.rows {
        let [elo, low, high] = row.elo().map(|figure| rounded(figure, 0));
        let is_anchor = board.standings.anchor == Some(row.bot);
        let interval = if is_anchor { "anchor".into() } else { format!("{low:+} to {high:+}") };
        let is_past = board.settings.version(row.bot).is_some_and(|version| !version.is_active());
        let name = if is_past {
            Cell::text(format!("({})", board.name(row)))
        } else {
            Cell::text(board.name(row)).styled(STRONG)
        };
        let mut cells = vec![Cell::figure(row.rank), name];
        cells.extend(ranking::figures(&board.standings, row).into_iter().map(Cell::figure));
        cells.push(Cell::maybe(row.rating.map(|_| format!("{elo:+}")), "-").styled(STRONG));
        cells.extend(has_marks.then(|| Cell::figure(board.mark(row))));
        cells.extend([
            Cell::maybe(row.rating.map(|_| interval), "-").styled(FAINT),
            Cell::figure(text::thousands(row.wins)),
            Cell::figure(text::thousands(row.losses())),
        ]);
        if !speed.is_empty() {
            cells.extend([
                Cell::maybe(row.shots_per_win().map(|shots| format!("{shots:.1}")), "-"),
                Cell::maybe(row.time_per_move().map(text::duration), "-"),
            ]);
        }
        cells.push(Cell::figure(text::thousands(row.faults())).styled_if(row.faults() > 0, BAD));
        table.rows.push(cells);
    }
    table
}

fn head_to_head(board: &Leaderboard<'_>) -> Option<Table> {
    let rows = &board.standings.rows;
    if !(3..=LARGEST_HEAD_TO_HEAD).contains(&rows.len()) || board.standings.bracket.is_some() {
        return None;
    }
    let grid = board.standings.head_to_head(&board.summary.scores);
    let widths = || rows.iter().map(|row| board.name(row).to_string().width().max(4) + 2);
    let names_fit = widths().sum::<usize>() + widths().max().unwrap_or(0) + 2 <= console::table_width();
    let title = |(place, row): (usize, _)| if names_fit { board.name(row).to_string() } else { place.to_string() };
    let mut table = Table::new([String::new(), String::new()].into_iter().chain((1..).zip(rows).map(title)));
    for (place, (row, records)) in rows.iter().zip(&grid).enumerate() {
        let cells = records.iter().map(|&[wins, games]| match percent_won(wins, games) {
            None => Cell::figure("-").styled(FAINT),
            Some(percent) => Cell::figure(format!("{percent}%")).styled_if(wins * 2 > games, GOOD),
        });
        table.rows.push([Cell::figure(place + 1), Cell::text(board.name(row))].into_iter().chain(cells).collect());
    }
    Some(table)
}

fn first_faults<'a>(board: &'a Leaderboard<'_>) -> impl Iterator<Item = (&'a Standing, u64, &'a Fault)> {
    board.standings.rows.iter().filter_map(|row| {
        let (game, fault) = board.summary.first_faults[row.bot].as_ref()?;
        Some((row, *game, fault))
    })
}

/// `name` is the bot's name, styled to suit the format.
fn fault_sentence(name: &str, row: &Standing, game: u64, fault: &Fault) -> String {
    let mut sentence = format!("In game {game}, {name} {}.", describe::fault(fault));
    if row.faults() > 1 {
        sentence += &format!(" It was the first of {}.", text::count(row.faults(), "fault"));
    }
    if row.tally.forfeits > 0 {
        sentence += &format!(" It struck out, and lost {} unplayed.", text::count(row.tally.forfeits, "game"));
    }
    sentence
}

/// The columns have the same names as the fields of the JSON.
fn csv_table(board: &Leaderboard<'_>) -> Table {
    let rating = ["rank", "bot", "elo", "elo_low", "elo_high"];
    let totals = ["games", "wins", "losses", "shots_per_win", "ms_per_move", "forfeits"];
    let by_schedule: &[&str] = match board.settings.schedule {
        _ if board.settings.ladder.is_some() => &["version", "active", "placed"],
        ScheduleKind::RoundRobin | ScheduleKind::Gauntlet => &[],
        ScheduleKind::Swiss => &["points", "buchholz", "byes"],
        ScheduleKind::Knockout => &["round_reached", "eliminated"],
    };
    let faults = FAULT_REASONS.map(|reason| reason.to_string());
    let mut table = Table::new(
        [&rating[..], &totals, &faults.each_ref().map(String::as_str), by_schedule, &["better_than_next", "changed"]]
            .concat(),
    );
    let changed = board.changed();
    for row in LeaderboardJson::new(board).standings {
        let mut cells = vec![Cell::figure(row.rank), Cell::text(row.bot)];
        cells.extend([row.elo, row.elo_low, row.elo_high].map(Cell::figure));
        cells.extend([row.games, row.wins, row.losses].map(Cell::figure));
        cells.extend([row.shots_per_win, row.ms_per_move].map(|figure| Cell::maybe(figure, "")));
        cells.extend([row.forfeits].into_iter().chain(row.faults.into_values()).map(Cell::figure));
        if let Some(VersionJson { version, active, placed }) = row.version {
            cells.extend([Cell::figure(version), Cell::figure(active), Cell::figure(placed)]);
        }
        match row.basis {
            Some(RankBasisJson::Swiss { points, buchholz, byes }) => {
                cells.extend([Cell::figure(points), Cell::figure(buchholz), Cell::figure(byes)]);
            }
            Some(RankBasisJson::Knockout { round_reached, eliminated }) => {
                cells.extend([Cell::figure(round_reached), Cell::figure(eliminated)]);
            }
            None => {}
        }
        cells.extend([Cell::maybe(row.better_than_next, ""), Cell::figure(changed.contains(&row.bot))]);
        table.rows.push(cells);
    }
    table
}
