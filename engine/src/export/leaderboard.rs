//! The leaderboard as JSON.

use std::collections::BTreeMap;

use referee_game::protocol::Reason;
use serde::Serialize;

use super::schedule::ScheduleJson;
use crate::describe::Leaderboard;
use crate::record::{FAULT_REASONS, Fault};
use crate::schedule::knockout::Bracket;
use crate::spec::{BotId, BotSpec, Exclusion, MatchId, PerBot, Skipped};
use crate::stats::{RankBasis, Standing};
use crate::text::{Explanation, Untrusted, rounded};

/// Scripts depend on these fields: add, but never rename or remove.
#[derive(Serialize)]
pub struct LeaderboardJson<'a> {
    pub name: &'a Untrusted,
    pub results_file: String,
    pub seed: &'a Untrusted,
    #[serde(flatten)]
    pub schedule: ScheduleJson<'a>,
    pub complete: bool,
    pub games: u64,
    pub games_per_match: u32,
    pub assumes_independent_games: bool,
    pub sandbox: bool,
    pub excluded: Vec<ExclusionJson<'a>>,
    pub skipped: &'a [Skipped],
    pub anchor: Option<&'a Untrusted>,
    pub changed: Vec<&'a Untrusted>,
    pub standings: Vec<StandingJson<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bracket: Option<Vec<BracketMatchJson<'a>>>,
}

#[derive(Serialize)]
pub struct StandingJson<'a> {
    pub rank: usize,
    pub bot: &'a Untrusted,
    #[serde(flatten)]
    pub version: Option<VersionJson>,
    #[serde(flatten)]
    pub basis: Option<RankBasisJson>,
    pub elo: f64,
    pub elo_low: f64,
    pub elo_high: f64,
    pub better_than_next: Option<f64>,
    pub games: u64,
    pub wins: u64,
    pub losses: u64,
    pub shots_per_win: Option<f64>,
    pub ms_per_move: Option<f64>,
    pub forfeits: u64,
    pub faults: BTreeMap<Reason, u64>,
    pub first_fault: Option<FaultJson>,
}

/// What a ladder adds to a standing.
#[derive(Serialize)]
pub struct VersionJson {
    pub version: u32,
    pub active: bool,
    pub placed: bool,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum RankBasisJson {
    Swiss { points: f64, buchholz: f64, byes: u64 },
    Knockout { round_reached: u32, eliminated: bool },
}

#[derive(Serialize)]
pub struct BracketMatchJson<'a> {
    pub round: u32,
    #[serde(rename = "match")]
    pub match_id: Option<MatchId>,
    pub bots: [Option<&'a Untrusted>; 2],
    pub wins: Option<[u32; 2]>,
    pub winner: Option<&'a Untrusted>,
}

#[derive(Serialize)]
pub struct FaultJson {
    pub game: u64,
    /// Its hint ends with the command that reruns the game.
    #[serde(flatten)]
    pub fault: Fault,
}

#[derive(Serialize)]
pub struct ExclusionJson<'a> {
    pub bot: &'a Untrusted,
    pub reason: &'a Explanation,
}

impl<'a> LeaderboardJson<'a> {
    pub fn new(board: &Leaderboard<'a>) -> LeaderboardJson<'a> {
        let contest = board.contest;
        LeaderboardJson {
            name: contest.name(),
            results_file: board.results.to_string_lossy().into_owned(),
            seed: contest.seed(),
            schedule: ScheduleJson::new(contest),
            complete: board.is_complete(),
            games: board.standings.games,
            games_per_match: contest.conditions().games,
            assumes_independent_games: board.standings.assumes_independence,
            sandbox: contest.conditions().sandbox,
            excluded: exclusions_json(&contest.lineup().excluded),
            skipped: &contest.lineup().skipped,
            anchor: board.standings.anchor.map(|bot| contest.plain_name(bot)),
            changed: board.changed(),
            standings: board.standings.rows.iter().map(|row| StandingJson::new(board, row)).collect(),
            bracket: board.standings.bracket.as_ref().map(|bracket| bracket_json(bracket, contest.bots())),
        }
    }
}

impl<'a> StandingJson<'a> {
    fn new(board: &Leaderboard<'a>, row: &Standing) -> StandingJson<'a> {
        let [elo, elo_low, elo_high] = row.elo().map(|figure| rounded(figure, 2));
        let basis = match row.basis {
            RankBasis::Elo => None,
            RankBasis::Swiss(score) => {
                Some(RankBasisJson::Swiss { points: score.points(), buchholz: score.buchholz(), byes: score.byes })
            }
            RankBasis::Knockout(progress) => {
                Some(RankBasisJson::Knockout { round_reached: progress.round, eliminated: !progress.is_unbeaten })
            }
        };
        let version = board.contest.version(row.bot).map(|version| VersionJson {
            version: version.number,
            active: version.is_active(),
            placed: row.is_settled,
        });
        let first_fault = board.summary.first_faults[row.bot]
            .as_ref()
            .map(|(game, fault)| FaultJson { game: *game, fault: fault.with_rerun_hint(*game, board.name(row)) });
        StandingJson {
            rank: row.rank,
            bot: board.contest.plain_name(row.bot),
            version,
            basis,
            elo,
            elo_low,
            elo_high,
            better_than_next: row.lead.map(|lead| rounded(lead.chance_above_zero(), 4)),
            games: row.games,
            wins: row.wins,
            losses: row.losses(),
            shots_per_win: row.shots_per_win().map(|shots| rounded(shots, 2)),
            ms_per_move: row.time_per_move().map(|time| rounded(time.as_secs_f64() * 1e3, 4)),
            forfeits: row.tally.forfeits,
            faults: FAULT_REASONS.into_iter().zip(row.tally.faults).collect(),
            first_fault,
        }
    }
}

fn bracket_json<'a>(bracket: &Bracket, bots: &'a PerBot<BotSpec>) -> Vec<BracketMatchJson<'a>> {
    let name = |bot: Option<BotId>| bot.map(|bot| &bots[bot].name);
    let mut matches = Vec::new();
    for (round, pairings) in (1..).zip(&bracket.rounds) {
        for pairing in pairings {
            matches.push(BracketMatchJson {
                round,
                match_id: pairing.match_id,
                bots: pairing.bots.map(name),
                wins: pairing.wins,
                winner: name(pairing.winner),
            });
        }
    }
    matches
}

pub fn exclusions_json(excluded: &[Exclusion]) -> Vec<ExclusionJson<'_>> {
    excluded.iter().map(|entry| ExclusionJson { bot: &entry.name, reason: &entry.reason }).collect()
}
