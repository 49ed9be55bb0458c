//! The leaderboard and the head-to-head grid, ready for their templates.

use super::{Audience, WIDEST_NAME, short_name};
use crate::config::Settings;
use crate::stats::{Standing, Standings, percent_won};
use crate::text;
use crate::views::json::rounded;
use crate::views::ranking;

/// The grid grows with the square of the field.
const LARGEST_GRID: usize = 100;
const GRID_NAME_WIDTH: usize = 22;

/// A bot, wherever a table names it.
pub struct Label {
    pub bot: usize,
    pub name: String,
    pub has_card: bool,
    pub is_entrant: bool,
}

impl Label {
    pub fn new(settings: &Settings, bot: usize, width: usize, audience: Audience) -> Label {
        let name = short_name(settings, bot, width);
        Label { bot, name, has_card: audience.follows(bot), is_entrant: audience.bot() == Some(bot) }
    }
}

pub struct Table {
    /// Of the columns on which rank rests, unless that is Elo.
    pub titles: &'static [&'static str],
    /// Each a label, and its place along the axis.
    pub ticks: Vec<(String, f64)>,
    pub zero: f64,
    pub rows: Vec<Row>,
}

pub struct Row {
    pub rank: usize,
    pub label: Label,
    pub figures: Vec<String>,
    pub interval: Option<Interval>,
    pub wins: String,
    pub losses: String,
    pub shots_per_win: String,
    pub faults: String,
}

/// Elo and the low and high ends of its interval: as text, and as places along the axis.
pub struct Interval {
    pub figures: [String; 3],
    pub places: [f64; 3],
}

impl Table {
    pub fn new(settings: &Settings, standings: &Standings, audience: Audience) -> Table {
        let axis = Axis::around(standings.rows.iter().filter(|row| row.rating.is_some()).flat_map(Standing::elo));
        let row = |row: &Standing| Row {
            rank: row.rank,
            label: Label::new(settings, row.bot, WIDEST_NAME, audience),
            figures: ranking::figures(standings, row),
            interval: row
                .rating
                .map(|_| Interval { figures: row.elo().map(signed), places: row.elo().map(|elo| axis.place(elo)) }),
            wins: text::thousands(row.wins),
            losses: text::thousands(row.losses()),
            shots_per_win: row.shots_per_win().map_or("–".into(), |shots| format!("{shots:.1}")),
            faults: text::thousands(row.faults()),
        };
        Table {
            titles: ranking::titles(settings),
            ticks: axis.ticks().map(|elo| (signed(elo), axis.place(elo))).collect(),
            zero: axis.place(0.0),
            rows: standings.rows.iter().map(row).collect(),
        }
    }
}

/// `+212`, `0`, `−35`.
pub fn signed(elo: f64) -> String {
    match rounded(elo, 0) {
        0.0 => "0".into(),
        elo => format!("{elo:+}").replace('-', "−"),
    }
}

struct Axis {
    low: f64,
    high: f64,
}

impl Axis {
    /// With a margin, so that a label at either end has room.
    fn around(elos: impl Iterator<Item = f64>) -> Axis {
        let (low, high) = elos.fold((-10.0, 10.0), |(low, high): (f64, f64), elo| (low.min(elo), high.max(elo)));
        let margin = (high - low) * 0.04;
        Axis { low: low - margin, high: high + margin }
    }

    /// In per cent from the left.
    fn place(&self, elo: f64) -> f64 {
        rounded((elo - self.low) / (self.high - self.low) * 100.0, 1)
    }

    /// At most five round numbers.
    fn ticks(&self) -> impl Iterator<Item = f64> {
        let least = (self.high - self.low) / 4.5;
        let power = 10f64.powf(least.log10().floor());
        let step = [1.0, 2.0, 2.5, 5.0].into_iter().find(|factor| factor * power >= least).unwrap_or(10.0) * power;
        (-4..=4).map(move |tick| f64::from(tick) * step).filter(|elo| (self.low..=self.high).contains(elo))
    }
}

pub struct Grid {
    /// Best first; the columns are in the same order.
    pub rows: Vec<GridRow>,
    /// Whether the field is larger than the grid.
    pub is_cut: bool,
}

pub struct GridRow {
    pub rank: usize,
    pub label: Label,
    pub meetings: Vec<Option<Meeting>>,
}

/// All of a row's games against one column.
pub struct Meeting {
    pub opponent: usize,
    pub wins: u64,
    pub games: u64,
    pub percent: u64,
    pub has_replays: bool,
}

impl Grid {
    pub fn new(settings: &Settings, standings: &Standings, head_to_head: &[Vec<[u64; 2]>], audience: Audience) -> Grid {
        let shown = || standings.rows.iter().take(LARGEST_GRID);
        let row = |(row, records): (&Standing, &Vec<[u64; 2]>)| {
            let meeting = |(other, &[wins, games]): (&Standing, &[u64; 2])| {
                let percent = percent_won(wins, games)?;
                let has_replays = audience.follows(row.bot) || audience.follows(other.bot);
                Some(Meeting { opponent: other.bot, wins, games, percent, has_replays })
            };
            GridRow {
                rank: row.rank,
                label: Label::new(settings, row.bot, GRID_NAME_WIDTH, audience),
                meetings: shown().zip(records).map(meeting).collect(),
            }
        };
        Grid { rows: shown().zip(head_to_head).map(row).collect(), is_cut: standings.rows.len() > LARGEST_GRID }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_axis_holds_every_interval_and_has_round_ticks() {
        for (elos, ticks) in [
            (vec![], vec![-10.0, -5.0, 0.0, 5.0, 10.0]),
            (vec![-620.0, 410.0], vec![-500.0, -250.0, 0.0, 250.0]),
            (vec![-38.0, 43.0], vec![-40.0, -20.0, 0.0, 20.0, 40.0]),
        ] {
            let axis = Axis::around(elos.iter().copied());
            assert_eq!(axis.ticks().collect::<Vec<_>>(), ticks);
            assert!(elos.iter().all(|&elo| (1.0..99.0).contains(&axis.place(elo))));
        }
    }
}
