//! The list of games.

use std::io::Write;

use referee_engine::error::Result;
use referee_engine::export::json;
use referee_engine::record::{Fault, GameRecord};
use referee_engine::results::Contest;
use referee_engine::spec::{BotId, MatchId};
use referee_engine::text::Untrusted;
use referee_game::protocol::Reason;
use referee_game::{BySide, Side};
use serde::Serialize;

use super::console::BAD;
use super::table::{Cell, Format, Table};

/// The list is written in parts to bound memory. A terminal table repeats its header for each part.
const ROWS_PER_PART: usize = 1000;
const CSV_TITLES: &str = "id,match,first,second,winner,reason,shots,round,game,faults,first_shots,second_shots,margin";

/// Scripts depend on these fields: add, but never rename or remove.
#[derive(Serialize)]
struct Entry<'a> {
    id: u64,
    round: u32,
    #[serde(rename = "match")]
    match_id: MatchId,
    game: u32,
    bots: BySide<&'a Untrusted>,
    winner: Option<&'a Untrusted>,
    reason: Reason,
    shots: usize,
    /// Each hint ends with the command that reruns the game.
    faults: Vec<Fault>,
    shots_by: BySide<usize>,
    margin: Option<usize>,
}

/// Whose shots to count. If none of these bots plays in a game, the winner's are counted.
#[derive(Clone, Copy)]
pub struct ShotsOf<'a>(pub &'a [BotId]);

impl ShotsOf<'_> {
    pub fn count(self, game: &GameRecord) -> Option<usize> {
        let side = Side::BOTH.into_iter().find(|&side| self.0.contains(&game.bots[side])).or(game.winner)?;
        Some(game.shots_by(side).count())
    }
}

/// Returns how many games were listed. `shots_of` adds a column to a table that is for reading.
pub fn write(
    out: &mut dyn Write,
    contest: &Contest,
    games: impl Iterator<Item = Result<GameRecord>>,
    shots_of: Option<ShotsOf<'_>>,
    format: Format,
) -> Result<usize> {
    match format {
        Format::Json => write_json(out, contest, games),
        Format::Csv => {
            let rows = games.map(|game| Ok(csv_row(&entry(contest, &game?))));
            write_in_parts(out, Table::new(CSV_TITLES.split(',')), rows, format)
        }
        Format::Table | Format::Markdown => {
            let mut titles = vec!["Game", "Match", "First", "Second", "Winner", "Reason", "Shots", "Margin"];
            if let Some(ShotsOf(bots)) = shots_of {
                titles.push(if bots.is_empty() { "Winner's shots" } else { "Its shots" });
            }
            let rows = games.map(|game| Ok(readable_row(contest, &game?, shots_of)));
            write_in_parts(out, Table::new(titles), rows, format)
        }
    }
}

/// A list, with each game on a line of its own.
fn write_json(
    out: &mut dyn Write,
    contest: &Contest,
    games: impl Iterator<Item = Result<GameRecord>>,
) -> Result<usize> {
    let mut count = 0;
    for game in games {
        let game = game?;
        writeln!(out, "{}", if count == 0 { "[" } else { "," })?;
        json::write(out, &entry(contest, &game))?;
        count += 1;
    }
    writeln!(out, "{}", if count == 0 { "[]" } else { "\n]" })?;
    Ok(count)
}

fn write_in_parts(
    out: &mut dyn Write,
    mut table: Table,
    rows: impl Iterator<Item = Result<Vec<Cell>>>,
    format: Format,
) -> Result<usize> {
    let mut count = 0;
    for row in rows {
        table.rows.push(row?);
        count += 1;
        if table.rows.len() == ROWS_PER_PART {
            table.write_part(out, format, count == ROWS_PER_PART)?;
            table.rows.clear();
        }
    }
    // CSV and Markdown have their header even if there are no games.
    let needs_header = count == 0 && format != Format::Table;
    if !table.rows.is_empty() || needs_header {
        table.write_part(out, format, count < ROWS_PER_PART)?;
    }
    Ok(count)
}

fn entry<'a>(contest: &'a Contest, game: &GameRecord) -> Entry<'a> {
    let bots = game.bots.map(|bot| &contest.bots()[bot].name);
    Entry {
        id: game.id,
        round: game.round,
        match_id: game.match_id,
        game: game.game,
        bots,
        winner: game.winner.map(|side| bots[side]),
        reason: game.reason,
        shots: game.shots.len(),
        faults: game.faults.iter().map(|fault| fault.with_rerun_hint(game.id, bots[fault.by])).collect(),
        shots_by: BySide::from_fn(|side| game.shots_by(side).count()),
        margin: game.margin(),
    }
}

fn readable_row(contest: &Contest, game: &GameRecord, shots_of: Option<ShotsOf<'_>>) -> Vec<Cell> {
    let name = |side: Side| contest.bots()[game.bots[side]].name.raw();
    let reason = match game.faults.first() {
        Some(fault) if game.reason == Reason::Sunk => format!("sunk, then {}", fault.reason),
        _ => game.reason.to_string(),
    };
    let mut cells = vec![
        Cell::figure(game.id),
        Cell::figure(game.match_id),
        Cell::text(name(Side::First)),
        Cell::text(name(Side::Second)),
        Cell::text(game.winner.map_or("(neither)", name)),
        Cell::text(reason).styled_if(!game.faults.is_empty(), BAD),
        Cell::figure(game.shots.len()),
        Cell::maybe(game.margin(), "-"),
    ];
    if let Some(shots_of) = shots_of {
        cells.push(Cell::maybe(shots_of.count(game), "-"));
    }
    cells
}

fn csv_row(game: &Entry<'_>) -> Vec<Cell> {
    vec![
        Cell::figure(game.id),
        Cell::figure(game.match_id),
        Cell::text(game.bots[Side::First]),
        Cell::text(game.bots[Side::Second]),
        Cell::text(game.winner.map_or("", Untrusted::raw)),
        Cell::text(game.reason),
        Cell::figure(game.shots),
        Cell::figure(game.round),
        Cell::figure(game.game),
        Cell::figure(game.faults.len()),
        Cell::figure(game.shots_by[Side::First]),
        Cell::figure(game.shots_by[Side::Second]),
        Cell::maybe(game.margin, ""),
    ]
}
