//! The tables of a leaderboard.

use referee_engine::describe::{Leaderboard, ranking};
use referee_engine::export::{LeaderboardJson, RankBasisJson, ScheduleName, StandingJson, VersionJson};
use referee_engine::record::FAULT_REASONS;
use referee_engine::stats::{Standing, percent_won};
use referee_engine::text::{self, rounded};
use unicode_width::UnicodeWidthStr;

use super::console::{self, BAD, FAINT, GOOD, STRONG};
use super::table::{Cell, Table};

const LARGEST_HEAD_TO_HEAD: usize = 10;

/// The standings, for a person to read.
pub fn table(board: &Leaderboard<'_>) -> Table {
    let schedule_titles = ranking::titles(board.contest);
    // To fit the screen, a schedule with columns of its own leaves out the two on speed.
    let shows_speed = schedule_titles.is_empty();
    let shows_marks = board.standings.rows.iter().any(|row| !board.mark(row).is_empty());

    let mut titles = vec!["#", "Bot"];
    titles.extend(schedule_titles);
    titles.push("Elo");
    if shows_marks {
        titles.push("");
    }
    titles.extend(["95% interval", "Won", "Lost"]);
    if shows_speed {
        titles.extend(["Shots/win", "Time/move"]);
    }
    titles.push("Faults");

    let mut table = Table::new(titles);
    for row in &board.standings.rows {
        let elo = row.rating.map(|rating| format!("{:+}", rounded(rating.elo, 0)));
        let mut cells = vec![Cell::figure(row.rank), name_cell(board, row)];
        cells.extend(ranking::figures(&board.standings, row).into_iter().map(Cell::figure));
        cells.push(Cell::maybe(elo, "-").styled(STRONG));
        if shows_marks {
            cells.push(Cell::figure(board.mark(row)));
        }
        cells.push(Cell::figure(interval(board, row)).styled(FAINT));
        cells.push(Cell::figure(text::thousands(row.wins)));
        cells.push(Cell::figure(text::thousands(row.losses())));
        if shows_speed {
            cells.push(Cell::maybe(row.shots_per_win().map(|shots| format!("{shots:.1}")), "-"));
            cells.push(Cell::maybe(row.time_per_move().map(text::duration), "-"));
        }
        cells.push(Cell::figure(text::thousands(row.faults())).styled_if(row.faults() > 0, BAD));
        table.rows.push(cells);
    }
    table
}

/// A version that no longer plays is in brackets.
fn name_cell(board: &Leaderboard<'_>, row: &Standing) -> Cell {
    match board.contest.version(row.bot) {
        Some(version) if !version.is_active() => Cell::text(format!("({})", board.name(row))),
        _ => Cell::text(board.name(row)).styled(STRONG),
    }
}

fn interval(board: &Leaderboard<'_>, row: &Standing) -> String {
    if row.rating.is_none() {
        return "-".into();
    }
    if board.standings.anchor == Some(row.bot) {
        return "anchor".into();
    }
    let [_, low, high] = row.elo();
    format!("{:+} to {:+}", rounded(low, 0), rounded(high, 0))
}

/// The share of games that each bot won against each other. A knockout has none, nor has a tiny or a large field.
pub fn head_to_head(board: &Leaderboard<'_>) -> Option<Table> {
    let rows = &board.standings.rows;
    if !(3..=LARGEST_HEAD_TO_HEAD).contains(&rows.len()) || board.standings.bracket.is_some() {
        return None;
    }
    let names: Vec<String> = rows.iter().map(|row| board.name(row).to_string()).collect();
    let mut titles = vec![String::new(), String::new()];
    if fit_as_titles(&names) {
        titles.extend(names);
    } else {
        titles.extend((1..=rows.len()).map(|number| number.to_string()));
    }

    let mut table = Table::new(titles);
    let grid = board.standings.head_to_head(&board.summary.scores);
    for (index, (row, records)) in rows.iter().zip(&grid).enumerate() {
        let mut cells = vec![Cell::figure(index + 1), Cell::text(board.name(row))];
        for &[wins, games] in records {
            cells.push(match percent_won(wins, games) {
                Some(percent) => Cell::figure(format!("{percent}%")).styled_if(wins * 2 > games, GOOD),
                None => Cell::figure("-").styled(FAINT),
            });
        }
        table.rows.push(cells);
    }
    Some(table)
}

/// Whether the screen has room for a column under each name, after the two that number and name the rows.
fn fit_as_titles(names: &[String]) -> bool {
    let widths = names.iter().map(|name| name.width().max("100%".len()) + 2);
    let row_labels = 2 + widths.clone().max().unwrap_or(0);
    row_labels + widths.sum::<usize>() <= console::table_width()
}

/// The columns have the same names as the fields of the JSON.
pub fn csv_table(board: &Leaderboard<'_>) -> Table {
    let json = LeaderboardJson::new(board);
    let fault_titles = FAULT_REASONS.map(|reason| reason.to_string());
    let mut titles = vec!["rank", "bot", "elo", "elo_low", "elo_high"];
    titles.extend(["games", "wins", "losses", "shots_per_win", "ms_per_move", "forfeits"]);
    titles.extend(fault_titles.iter().map(String::as_str));
    match json.schedule.schedule {
        ScheduleName::RoundRobin | ScheduleName::Gauntlet => {}
        ScheduleName::Swiss => titles.extend(["points", "buchholz", "byes"]),
        ScheduleName::Knockout => titles.extend(["round_reached", "eliminated"]),
        ScheduleName::Ladder => titles.extend(["version", "active", "placed"]),
    }
    titles.extend(["better_than_next", "changed"]);

    let mut table = Table::new(titles);
    for row in &json.standings {
        table.rows.push(csv_row(row, json.changed.contains(&row.bot)));
    }
    table
}

fn csv_row(row: &StandingJson<'_>, has_changed: bool) -> Vec<Cell> {
    let mut cells = vec![
        Cell::figure(row.rank),
        Cell::text(row.bot),
        Cell::figure(row.elo),
        Cell::figure(row.elo_low),
        Cell::figure(row.elo_high),
        Cell::figure(row.games),
        Cell::figure(row.wins),
        Cell::figure(row.losses),
        Cell::maybe(row.shots_per_win, ""),
        Cell::maybe(row.ms_per_move, ""),
        Cell::figure(row.forfeits),
    ];
    cells.extend(row.faults.values().map(Cell::figure));
    if let Some(VersionJson { version, active, placed }) = &row.version {
        cells.extend([Cell::figure(version), Cell::figure(active), Cell::figure(placed)]);
    }
    match &row.basis {
        Some(RankBasisJson::Swiss { points, buchholz, byes }) => {
            cells.extend([Cell::figure(points), Cell::figure(buchholz), Cell::figure(byes)]);
        }
        Some(RankBasisJson::Knockout { round_reached, eliminated }) => {
            cells.extend([Cell::figure(round_reached), Cell::figure(eliminated)]);
        }
        None => {}
    }
    cells.push(Cell::maybe(row.better_than_next, ""));
    cells.push(Cell::figure(has_changed));
    cells
}
