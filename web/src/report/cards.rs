//! What the scripts know of the rules and of each bot. `script/data.js` describes the fields.

use referee_game::Ship;
use referee_game::protocol::Reason;
use serde::Serialize;

use super::packing::{LARGEST_DIGIT, pack, script_json};
use super::tables::signed;
use super::{WIDEST_NAME, short_name};
use crate::config::Settings;
use crate::error::Result;
use crate::record::FAULT_REASONS;
use crate::stats::{Heat, Profile, Standing, Standings};
use crate::text;

const MOST_BINS: usize = 50;
/// Shared among the cards, as a round-robin's pairs grow with the square of its field.
const MOST_OPPONENTS: usize = 60_000;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Run<'a> {
    rows: usize,
    columns: usize,
    ships: &'a [Ship],
    early_shots: usize,
    bins: Bins,
    names: Vec<String>,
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
    histogram: Vec<u64>,
    fleets: HeatMap,
    openings: HeatMap,
    faults: Vec<(Reason, u64, Option<u64>)>,
    opponents: Vec<(usize, u64, u64)>,
    opponents_met: usize,
}

pub fn json(
    settings: &Settings,
    standings: &Standings,
    head_to_head: &[Vec<[u64; 2]>],
    profiles: &[Option<Profile>],
) -> Result<String> {
    let bins = Bins::new(profiles.iter().flatten().map(|profile| &*profile.wins_by_shots));
    let most_opponents = MOST_OPPONENTS / profiles.iter().flatten().count().max(1);
    let card = |(row, records): (&Standing, &Vec<[u64; 2]>)| {
        let profile = profiles[row.bot].as_ref()?;
        let opponents = standings.rows.iter().zip(records).map(|(other, &[wins, games])| (other.bot, wins, games));
        let opponents = opponents.filter(|&(_, _, games)| games > 0);
        let faults = FAULT_REASONS.into_iter().zip(row.tally.faults).zip(profile.first_faults);
        Some(Card {
            bot: row.bot,
            rank: row.rank,
            wins: row.wins,
            losses: row.losses(),
            forfeits: row.tally.forfeits,
            elo: row.rating.map(|rating| signed(rating.elo)),
            shots_per_win: row.shots_per_win().map(|shots| format!("{shots:.1}")),
            time_per_move: row.time_per_move().map(text::duration),
            histogram: bins.count(&profile.wins_by_shots),
            fleets: HeatMap::new(&profile.fleets),
            openings: HeatMap::new(&profile.openings),
            faults: faults
                .filter(|((_, count), _)| *count > 0)
                .map(|((why, count), first)| (why, count, first))
                .collect(),
            opponents: opponents.clone().take(most_opponents).collect(),
            opponents_met: opponents.count(),
        })
    };
    script_json(&Run {
        rows: settings.rules.rows,
        columns: settings.rules.columns,
        ships: &settings.rules.ships,
        early_shots: Profile::early_shots(&settings.rules),
        bins,
        names: (0..settings.bots.len()).map(|bot| short_name(settings, bot, WIDEST_NAME)).collect(),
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
        let width = [1, 2, 5, 10].into_iter().find(|width| span / width <= MOST_BINS).unwrap_or(20);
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
    fn new(heat: &Heat) -> HeatMap {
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
            assert!(counts.len() <= MOST_BINS && counts.iter().sum::<u64>() == most - least + 1, "{counts:?}");
        }
    }

    #[test]
    fn a_heat_map_tells_rarely_from_never() {
        assert_eq!(HeatMap::new(&Heat { cells: vec![0, 1, 500, 1000], games: 1000 }).levels, "ABg/");
    }
}
