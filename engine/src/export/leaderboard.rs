//! The leaderboard for programs: JSON, and CSV with the same names.

use std::collections::BTreeMap;

use referee_game::protocol::Reason;
use serde::Serialize;

use super::Leaderboard;
use crate::config::Format;
use crate::record::{FAULT_REASONS, Fault};
use crate::schedule::knockout::Bracket;
use crate::stats::{Achievement, Standing};
use crate::views::exclusions;
use crate::views::json::rounded;
use crate::views::ranking::ScheduleJson;
use crate::views::sheet::{Cell, Sheet};

impl<'a> Leaderboard<'a> {
    pub(super) fn csv_sheet(&self) -> Sheet {
        let fixed = [
            "rank",
            "bot",
            "elo",
            "elo_low",
            "elo_high",
            "games",
            "wins",
            "losses",
            "shots_per_win",
            "ms_per_move",
            "forfeits",
        ];
        let of_schedule: &[&str] = match self.settings.schedule {
            Format::RoundRobin | Format::Gauntlet => &[],
            Format::Swiss => &["points", "buchholz", "byes"],
            Format::Knockout => &["round_reached", "eliminated"],
        };
        let faults = FAULT_REASONS.map(|reason| reason.to_string());
        let mut sheet =
            Sheet::new(fixed.into_iter().chain(faults.iter().map(String::as_str)).chain(of_schedule.iter().copied()));
        for row in self.as_json().standings {
            let mut cells = vec![Cell::figure(row.rank), Cell::text(row.bot)];
            cells.extend([row.elo, row.elo_low, row.elo_high].map(Cell::figure));
            cells.extend([row.games, row.wins, row.losses].map(Cell::figure));
            cells.extend([row.shots_per_win, row.ms_per_move].map(|figure| Cell::maybe(figure, "")));
            cells.extend([row.forfeits].into_iter().chain(row.faults.into_values()).map(Cell::figure));
            match row.achievement {
                Some(AchievementJson::Swiss { points, buchholz, byes }) => {
                    cells.extend([Cell::figure(points), Cell::figure(buchholz), Cell::figure(byes)]);
                }
                Some(AchievementJson::Knockout { round_reached, eliminated }) => {
                    cells.extend([Cell::figure(round_reached), Cell::figure(eliminated)]);
                }
                None => {}
            }
            sheet.rows.push(cells);
        }
        sheet
    }

    pub fn as_json(&self) -> LeaderboardJson<'a> {
        let standing = |row: &Standing| {
            let [elo, elo_low, elo_high] = row.elo().map(|figure| rounded(figure, 2));
            StandingJson {
                rank: row.rank,
                bot: self.name(row),
                achievement: match row.achievement {
                    Achievement::Elo => None,
                    Achievement::Swiss(card) => Some(AchievementJson::Swiss {
                        points: card.points(),
                        buchholz: card.buchholz(),
                        byes: card.byes,
                    }),
                    Achievement::Knockout(reach) => {
                        Some(AchievementJson::Knockout { round_reached: reach.round, eliminated: !reach.is_unbeaten })
                    }
                },
                elo,
                elo_low,
                elo_high,
                games: row.games,
                wins: row.wins,
                losses: row.losses(),
                shots_per_win: row.shots_per_win().map(|shots| rounded(shots, 2)),
                ms_per_move: row.time_per_move().map(|time| rounded(time.as_secs_f64() * 1e3, 4)),
                forfeits: row.tally.forfeits,
                faults: FAULT_REASONS.into_iter().zip(row.tally.faults).collect(),
                first_fault: self.summary.first_faults[row.bot]
                    .as_ref()
                    .map(|(game, fault)| FaultJson { game: *game, fault }),
            }
        };
        LeaderboardJson {
            name: &self.settings.name,
            results_file: self.results.to_string_lossy().into_owned(),
            seed: &self.settings.seed,
            schedule: ScheduleJson::new(self.settings),
            complete: self.summary.is_complete,
            games: self.standings.games,
            games_per_match: self.settings.games,
            assumes_independent_games: self.standings.assumes_independence,
            sandbox: self.settings.sandbox.is_some(),
            excluded: exclusions::as_json(&self.settings.excluded),
            standings: self.standings.rows.iter().map(standing).collect(),
            bracket: self.standings.bracket.as_ref().map(|bracket| self.ties_as_json(bracket)),
        }
    }

    fn ties_as_json(&self, bracket: &Bracket) -> Vec<TieJson<'a>> {
        let name = |bot: Option<usize>| bot.map(|bot| self.settings.bots[bot].name.as_str());
        let ties = bracket.ties().map(|(round, tie)| TieJson {
            round,
            match_id: tie.match_id,
            bots: tie.bots.map(name),
            wins: tie.wins,
            winner: name(tie.winner),
        });
        ties.collect()
    }
}

/// Scripts depend on these fields: add, but never rename or remove.
#[derive(Serialize)]
pub struct LeaderboardJson<'a> {
    name: &'a str,
    results_file: String,
    seed: &'a str,
    #[serde(flatten)]
    schedule: ScheduleJson<'a>,
    complete: bool,
    games: u64,
    games_per_match: u32,
    assumes_independent_games: bool,
    sandbox: bool,
    excluded: Vec<serde_json::Value>,
    standings: Vec<StandingJson<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bracket: Option<Vec<TieJson<'a>>>,
}

#[derive(Serialize)]
struct StandingJson<'a> {
    rank: usize,
    bot: &'a str,
    #[serde(flatten)]
    achievement: Option<AchievementJson>,
    elo: f64,
    elo_low: f64,
    elo_high: f64,
    games: u64,
    wins: u64,
    losses: u64,
    shots_per_win: Option<f64>,
    ms_per_move: Option<f64>,
    forfeits: u64,
    faults: BTreeMap<Reason, u64>,
    first_fault: Option<FaultJson<'a>>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum AchievementJson {
    Swiss { points: f64, buchholz: f64, byes: u64 },
    Knockout { round_reached: u32, eliminated: bool },
}

#[derive(Serialize)]
struct TieJson<'a> {
    round: u32,
    #[serde(rename = "match")]
    match_id: Option<u64>,
    bots: [Option<&'a str>; 2],
    wins: Option<[u32; 2]>,
    winner: Option<&'a str>,
}

#[derive(Serialize)]
struct FaultJson<'a> {
    game: u64,
    #[serde(flatten)]
    fault: &'a Fault,
}
