//! The list of games.

use std::io::Write;

use anstyle::Style;
use referee_game::protocol::Reason;
use referee_game::{BySide, Side};
use serde::Serialize;

use super::console::BAD;
use super::json;
use super::sheet::{Cell, Format, Sheet};
use crate::config::Settings;
use crate::error::Result;
use crate::record::{Fault, GameRecord};

/// Rows held at a time. A table repeats its header at each such part.
const PART: usize = 1000;

#[derive(Serialize)]
struct Listed<'a> {
    id: u64,
    round: u32,
    #[serde(rename = "match")]
    match_id: u64,
    game: u32,
    bots: BySide<&'a str>,
    winner: Option<&'a str>,
    reason: Reason,
    shots: usize,
    faults: &'a [Fault],
}

/// Returns how many games were listed.
pub fn write(
    out: &mut dyn Write,
    settings: &Settings,
    games: impl Iterator<Item = Result<GameRecord>>,
    format: Format,
) -> Result<usize> {
    let mut sheet = Sheet::new(match format {
        Format::Csv => &["id", "match", "first", "second", "winner", "reason", "shots", "round", "game", "faults"][..],
        _ => &["Game", "Match", "First", "Second", "Winner", "Reason", "Shots"],
    });
    let mut count = 0;
    for game in games {
        let game = game?;
        let listed = listed(settings, &game);
        count += 1;
        if format == Format::Json {
            write!(out, "{}", if count == 1 { "[\n" } else { ",\n" })?;
            json::write(out, &listed)?;
            continue;
        }
        sheet.rows.push(row(&listed, format));
        if sheet.rows.len() == PART {
            sheet.write_part(out, format, count == PART)?;
            sheet.rows.clear();
        }
    }
    match format {
        Format::Json => writeln!(out, "{}]", if count == 0 { "[" } else { "\n" })?,
        _ if count > 0 && sheet.rows.is_empty() => {}
        _ => sheet.write_part(out, format, count < PART)?,
    }
    Ok(count)
}

fn listed<'a>(settings: &'a Settings, game: &'a GameRecord) -> Listed<'a> {
    let bots = game.bots.map(|bot| settings.bots[bot].name.as_str());
    let GameRecord { id, round, match_id, reason, .. } = *game;
    let winner = game.winner.map(|side| bots[side]);
    Listed { id, round, match_id, game: game.game, bots, winner, reason, shots: game.shots.len(), faults: &game.faults }
}

fn row(game: &Listed<'_>, format: Format) -> Vec<Cell> {
    let reason = match game.faults.first() {
        Some(fault) if game.reason == Reason::Sunk && format != Format::Csv => format!("sunk, then {}", fault.reason),
        _ => game.reason.to_string(),
    };
    let mut cells = vec![
        Cell::figure(game.id),
        Cell::figure(game.match_id),
        Cell::text(game.bots[Side::First]),
        Cell::text(game.bots[Side::Second]),
        Cell::text(game.winner.unwrap_or(if format == Format::Csv { "" } else { "(neither)" })),
        Cell::text(&reason).styled(if game.faults.is_empty() { Style::new() } else { BAD }),
        Cell::figure(game.shots),
    ];
    if format == Format::Csv {
        cells.extend([Cell::figure(game.round), Cell::figure(game.game), Cell::figure(game.faults.len())]);
    }
    cells
}
