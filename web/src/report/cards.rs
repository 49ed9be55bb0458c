//! The rules and each bot's figures, as JSON for the scripts. `scripts/data.js` describes the fields.

use std::collections::{BTreeMap, BTreeSet};

use referee_engine::describe::{Leaderboard, ranking};
use referee_engine::error::Result;
use referee_engine::record::FAULT_REASONS;
use referee_engine::schedule::knockout::BracketMatch;
use referee_engine::schedule::swiss;
use referee_engine::spec::{BotId, MatchId};
use referee_engine::stats::{CellCounts, Profile, RowId, Standing};
use referee_engine::text;
use referee_game::Ship;
use referee_game::protocol::Reason;
use serde::Serialize;

use super::packing::{LARGEST_DIGIT, pack, script_json};
use super::shared::Shared;
use super::tables::signed;

const MAX_BINS: usize = 50;
/// The limit for all cards together, as the number of pairs grows with the square of the number of bots.
const MAX_OPPONENTS: usize = 60_000;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct RunData<'a> {
    rows: usize,
    columns: usize,
    ships: &'a [Ship],
    early_shots: usize,
    bins: Bins,
    names: BTreeMap<BotId, &'a str>,
    short_names: BTreeMap<BotId, &'a str>,
    cards: Vec<Card>,
}

/// There is a card for each bot that has both a profile and a row in the standings, and a name for each of `named`.
pub fn json(
    board: &Leaderboard<'_>,
    shared: &Shared,
    profiles: &BTreeMap<BotId, Profile>,
    named: BTreeSet<BotId>,
) -> Result<String> {
    let bins = Bins::new(profiles.values().map(|profile| &*profile.wins_by_shots));
    let max_opponents = MAX_OPPONENTS / profiles.len().max(1);
    let mut cards = Vec::new();
    for (row_id, row) in board.standings.rows.iter_enumerated() {
        if let Some(profile) = profiles.get(&row.bot) {
            cards.push(Card::new(board, shared, row_id, profile, bins, max_opponents));
        }
    }
    let rules = board.contest.rules();
    script_json(&RunData {
        rows: rules.rows,
        columns: rules.columns,
        ships: &rules.ships,
        early_shots: Profile::early_shots(rules),
        bins,
        names: named.iter().map(|&bot| (bot, shared.names.full[bot].as_str())).collect(),
        short_names: named.iter().map(|&bot| (bot, shared.names.in_caption[bot].as_str())).collect(),
        cards,
    })
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Card {
    bot: BotId,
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
    /// Each is a reason, how often it happened, and the first game in which it did.
    faults: Vec<(Reason, u64, Option<u64>)>,
    /// Each is an opponent, the wins against it, and the games against it.
    opponents: Vec<(BotId, u64, u64)>,
    opponents_met: usize,
    standing: Vec<(&'static str, String)>,
    stages: Vec<StageResult>,
}

impl Card {
    fn new(
        board: &Leaderboard<'_>,
        shared: &Shared,
        row_id: RowId,
        profile: &Profile,
        bins: Bins,
        max_opponents: usize,
    ) -> Card {
        let standings = &board.standings;
        let row = &standings.rows[row_id];
        let records = standings.rows.iter().zip(&shared.head_to_head[row_id]);
        let opponents = records.map(|(other, &[wins, games])| (other.bot, wins, games));
        let opponents = opponents.filter(|&(_, _, games)| games > 0);
        let stages = (1..).zip(&shared.stages).filter_map(|(stage, ties)| StageResult::new(stage, ties, row.bot));
        Card {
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
            faults: faults(row, profile),
            opponents: opponents.clone().take(max_opponents).collect(),
            opponents_met: opponents.count(),
            standing: ranking::titles(board.contest).iter().copied().zip(ranking::figures(standings, row)).collect(),
            stages: stages.take(max_opponents).collect(),
        }
    }
}

fn faults(row: &Standing, profile: &Profile) -> Vec<(Reason, u64, Option<u64>)> {
    let mut faults = Vec::new();
    for (index, reason) in FAULT_REASONS.into_iter().enumerate() {
        let count = row.tally.faults[index];
        if count > 0 {
            faults.push((reason, count, profile.first_faults[index]));
        }
    }
    faults
}

#[derive(Serialize)]
struct StageResult {
    stage: usize,
    /// These two are `None` for a bye.
    #[serde(rename = "match")]
    match_id: Option<MatchId>,
    opponent: Option<BotId>,
    wins: [u32; 2],
    points: f64,
}

impl StageResult {
    fn new(stage: usize, ties: &[BracketMatch], bot: BotId) -> Option<StageResult> {
        let tie = ties.iter().find(|tie| tie.bots.contains(&Some(bot)))?;
        let own = if tie.bots[0] == Some(bot) { 0 } else { 1 };
        let other = 1 - own;
        // A bye counts as a win.
        let wins = tie.wins.map_or([1, 0], |wins| [wins[own], wins[other]]);
        Some(StageResult {
            stage,
            match_id: tie.match_id,
            opponent: tie.bots[other],
            wins,
            points: swiss::points(wins[0], wins[1]),
        })
    }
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
        let level = |&count: &u64| {
            if count == 0 {
                return 0;
            }
            let nearest = (count * LARGEST_DIGIT + peak / 2) / peak;
            // Only a cell that was never chosen has level 0.
            nearest.max(1) as usize
        };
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
