//! The list of games.

use std::io::Write;

use referee_engine::error::Result;
use referee_engine::export::json;
use referee_engine::record::{Fault, GameRecord};
use referee_engine::spec::Settings;
use referee_engine::text::Untrusted;
use referee_game::protocol::Reason;
use referee_game::{BySide, Side};
use serde::Serialize;

use super::console::BAD;
use super::table::{Cell, Format, Table};

/// The list is written in parts to bound memory. A terminal table repeats its header for each part.
const ROWS_PER_PART: usize = 1000;

#[derive(Serialize)]
struct Entry<'a> {
    id: u64,
    round: u32,
    #[serde(rename = "match")]
    match_id: u64,
    game: u32,
    bots: BySide<&'a Untrusted>,
    winner: Option<&'a Untrusted>,
    reason: Reason,
    shots: usize,
    faults: &'a [Fault],
    shots_by: BySide<usize>,
    margin: Option<usize>,
}

/// Whose shots to count: those of whichever of these bots plays, or with none the winner's.
#[derive(Clone, Copy)]
pub struct ShotsOf<'a>(pub &'a [usize]);

impl ShotsOf<'_> {
    pub fn count(self, game: &GameRecord) -> Option<usize> {
        let side = Side::BOTH.into_iter().find(|&side| self.0.contains(&game.bots[side])).or(game.winner)?;
        Some(game.shots_by(side).count())
    }
}

/// Returns how many games were listed. `shots_of` adds a column to a table that is for reading.
pub fn write(
    out: &mut dyn Write,
    settings: &Settings,
    games: impl Iterator<Item = Result<GameRecord>>,
    shots_of: Option<ShotsOf<'_>>,
    format: Format,
) -> Result<usize> {
    let shots_of = shots_of.filter(|_| format != Format::Csv);
    let titles = match format {
        Format::Csv => "id,match,first,second,winner,reason,shots,round,game,faults,first_shots,second_shots,margin",
        _ => "Game,Match,First,Second,Winner,Reason,Shots,Margin",
    };
    let own_title = shots_of.map(|ShotsOf(bots)| if bots.is_empty() { "Winner's shots" } else { "Its shots" });
    let mut table = Table::new(titles.split(',').chain(own_title));
    let mut count = 0;
    for game in games {
        let game = game?;
        let entry = entry(settings, &game);
        count += 1;
        if format == Format::Json {
            write!(out, "{}", if count == 1 { "[\n" } else { ",\n" })?;
            json::write(out, &entry)?;
            continue;
        }
        let own_shots = shots_of.map(|shots_of| Cell::maybe(shots_of.count(&game), "-"));
        table.rows.push(row(&entry, format).into_iter().chain(own_shots).collect());
        if table.rows.len() == ROWS_PER_PART {
            table.write_part(out, format, count == ROWS_PER_PART)?;
            table.rows.clear();
        }
    }
    match format {
        Format::Json => writeln!(out, "{}]", if count == 0 { "[" } else { "\n" })?,
        _ if table.rows.is_empty() && (count > 0 || format == Format::Table) => {}
        _ => table.write_part(out, format, count < ROWS_PER_PART)?,
    }
    Ok(count)
}

fn entry<'a>(settings: &'a Settings, game: &'a GameRecord) -> Entry<'a> {
    let bots = game.bots.map(|bot| &settings.bots[bot].name);
    let GameRecord { id, round, match_id, reason, .. } = *game;
    let winner = game.winner.map(|side| bots[side]);
    let (shots, shots_by) = (game.shots.len(), BySide::from_fn(|side| game.shots_by(side).count()));
    let (faults, margin) = (&game.faults, game.margin());
    Entry { id, round, match_id, game: game.game, bots, winner, reason, shots, faults, shots_by, margin }
}

fn row(game: &Entry<'_>, format: Format) -> Vec<Cell> {
    let reason = match game.faults.first() {
        Some(fault) if game.reason == Reason::Sunk && format != Format::Csv => format!("sunk, then {}", fault.reason),
        _ => game.reason.to_string(),
    };
    let mut cells = vec![
        Cell::figure(game.id),
        Cell::figure(game.match_id),
        Cell::text(game.bots[Side::First]),
        Cell::text(game.bots[Side::Second]),
        Cell::text(game.winner.map_or(if format == Format::Csv { "" } else { "(neither)" }, Untrusted::raw)),
        Cell::text(&reason).styled_if(!game.faults.is_empty(), BAD),
        Cell::figure(game.shots),
    ];
    if format == Format::Csv {
        cells.extend([Cell::figure(game.round), Cell::figure(game.game), Cell::figure(game.faults.len())]);
        cells.extend(game.shots_by.0.map(Cell::figure));
    }
    cells.push(Cell::maybe(game.margin, if format == Format::Csv { "" } else { "-" }));
    cells
}
