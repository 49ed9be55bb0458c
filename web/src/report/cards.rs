//! The rules and each bot's figures, as JSON for the scripts. `scripts/data.js` describes the fields.

use referee_engine::describe::{Leaderboard, ranking};
use referee_engine::error::Result;
use referee_engine::record::FAULT_REASONS;
use referee_engine::schedule::knockout::Matchup;
use referee_engine::schedule::swiss;
use referee_engine::stats::{CellCounts, Profile, Standing};
use referee_engine::text;
use referee_game::Ship;
use referee_game::protocol::Reason;
use serde::Serialize;

use super::bracket::stage_results;
use super::packing::{LARGEST_DIGIT, pack, script_json};
use super::tables::{WIDEST_NAME, short_names, signed};

/// For lists, and for the captions of boards.
const SHORT_NAME_WIDTH: usize = 18;
const MAX_BINS: usize = 50;
/// The limit for all cards together, as the number of pairs grows with the square of the number of bots.
const MAX_OPPONENTS: usize = 60_000;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Run<'a> {
    rows: usize,
    columns: usize,
    ships: &'a [Ship],
    early_shots: usize,
    bins: Bins,
    names: Vec<String>,
    short_names: Vec<String>,
    cards: Vec<Card>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Card {
    bot: usize,
    rank: usize,
    wins: u64,
    losses: u64,
    forfeits: u64,
    elo: Option<String>,
    shots_per_win: Option<String>,
    time_per_move: Option<String>,
    has_charts: bool,
    histogram: Vec<u64>,
    fleets: HeatMap,
    openings: HeatMap,
    faults: Vec<(Reason, u64, Option<u64>)>,
    opponents: Vec<(usize, u64, u64)>,
    opponents_met: usize,
    standing: Vec<(&'static str, String)>,
    stages: Vec<StageResult>,
}

#[derive(Serialize)]
struct StageResult {
    stage: usize,
    /// These two are `None` for a bye.
    #[serde(rename = "match")]
    match_id: Option<u64>,
    opponent: Option<usize>,
    wins: [u32; 2],
    points: f64,
}

impl StageResult {
    fn new(stage: usize, ties: &[Matchup], bot: usize) -> Option<StageResult> {
        let tie = ties.iter().find(|tie| tie.bots.contains(&Some(bot)))?;
        let own = usize::from(tie.bots[0] != Some(bot));
        let wins = tie.wins.map_or([1, 0], |wins| [wins[own], wins[1 - own]]);
        Some(StageResult {
            stage,
            match_id: tie.match_id,
            opponent: tie.bots[1 - own],
            wins,
            points: swiss::points(wins[0], wins[1]),
        })
    }
}

/// What the cards of a run are made from, besides its standings and its games.
pub struct Tables {
    pub head_to_head: Vec<Vec<[u64; 2]>>,
    pub stages: Vec<Vec<Matchup>>,
}

impl Tables {
    pub fn new(board: &Leaderboard<'_>) -> Tables {
        let scores = &board.summary.scores;
        Tables { head_to_head: board.standings.head_to_head(scores), stages: stage_results(board.settings, scores) }
    }
}

pub fn json(board: &Leaderboard<'_>, tables: &Tables, profiles: &[Option<Profile>]) -> Result<String> {
    let (Leaderboard { settings, standings, .. }, Tables { head_to_head, stages }) = (board, tables);
    let bins = Bins::new(profiles.iter().flatten().map(|profile| &*profile.wins_by_shots));
    let max_opponents = MAX_OPPONENTS / profiles.iter().flatten().count().max(1);
    let card = |(row, records): (&Standing, &Vec<[u64; 2]>)| {
        let profile = profiles[row.bot].as_ref()?;
        let opponents = standings.rows.iter().zip(records).map(|(other, &[wins, games])| (other.bot, wins, games));
        let opponents = opponents.filter(|&(_, _, games)| games > 0);
        let faults = FAULT_REASONS.into_iter().zip(row.tally.faults).zip(profile.first_faults);
        let faults = faults.map(|((reason, count), first_game)| (reason, count, first_game));
        Some(Card {
            bot: row.bot,
            rank: row.rank,
            wins: row.wins,
            losses: row.losses(),
            forfeits: row.tally.forfeits,
            elo: row.rating.map(|rating| signed(rating.elo)),
            shots_per_win: row.shots_per_win().map(|shots| format!("{shots:.1}")),
            time_per_move: row.time_per_move().map(text::duration),
            has_charts: profile.games > 0,
            histogram: bins.count(&profile.wins_by_shots),
            fleets: HeatMap::new(&profile.fleets),
            openings: HeatMap::new(&profile.openings),
            faults: faults.filter(|&(_, count, _)| count > 0).collect(),
            opponents: opponents.clone().take(max_opponents).collect(),
            opponents_met: opponents.count(),
            standing: ranking::titles(settings).iter().copied().zip(ranking::figures(standings, row)).collect(),
            stages: (1..)
                .zip(stages)
                .filter_map(|(stage, ties)| StageResult::new(stage, ties, row.bot))
                .take(max_opponents)
                .collect(),
        })
    };
    script_json(&Run {
        rows: settings.rules.rows,
        columns: settings.rules.columns,
        ships: &settings.rules.ships,
        early_shots: Profile::early_shots(&settings.rules),
        bins,
        names: short_names(settings, WIDEST_NAME),
        short_names: short_names(settings, SHORT_NAME_WIDTH),
        cards: standings.rows.iter().zip(head_to_head).filter_map(card).collect(),
    })
}

/// One axis for every histogram, so that they can be compared.
#[derive(Clone, Copy, Serialize)]
struct Bins {
    from: usize,
    width: usize,
    count: usize,
}

impl Bins {
    fn new<'a>(histograms: impl Iterator<Item = &'a [u64]> + Clone) -> Bins {
        let seen = histograms.flat_map(|wins| (0..wins.len()).filter(|&shots| wins[shots] > 0));
        let from = seen.clone().min().unwrap_or(0) / 10 * 10;
        let span = (seen.max().unwrap_or(0) + 1 - from).next_multiple_of(10);
        let width = [1, 2, 5, 10].into_iter().find(|width| span / width <= MAX_BINS).unwrap_or(20);
        Bins { from, width, count: span.div_ceil(width) }
    }

    fn count(self, wins_by_shots: &[u64]) -> Vec<u64> {
        let bin = |bin| wins_by_shots.iter().skip(self.from + bin * self.width).take(self.width).sum();
        (0..self.count).map(bin).collect()
    }
}

#[derive(Serialize)]
struct HeatMap {
    games: u64,
    peak: u64,
    levels: String,
}

impl HeatMap {
    fn new(heat: &CellCounts) -> HeatMap {
        let peak = heat.cells.iter().copied().max().unwrap_or(0);
        // Only a cell that was never chosen has level 0.
        let level = |&count: &u64| ((count * LARGEST_DIGIT + peak / 2) / peak.max(1)).max(count.min(1)) as usize;
        HeatMap { games: heat.games, peak, levels: pack(1, heat.cells.iter().map(level)) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bins_hold_every_win_on_any_board() {
        for (least, most) in [(1, 1), (17, 100), (20, 69), (19, 70), (10, 676)] {
            let wins: Vec<u64> = (0..=most).map(|shots| (shots >= least).into()).collect();
            let counts = Bins::new([&*wins].into_iter()).count(&wins);
            assert!(counts.len() <= MAX_BINS && counts.iter().sum::<u64>() == most - least + 1, "{counts:?}");
        }
    }

    #[test]
    fn a_heat_map_tells_rarely_from_never() {
        assert_eq!(HeatMap::new(&CellCounts { cells: vec![0, 1, 500, 1000], games: 1000 }).levels, "ABg/");
    }
}
