//! The leaderboard as JSON.

use std::collections::BTreeMap;

use referee_game::protocol::Reason;
use serde::Serialize;

use crate::describe::Leaderboard;
use crate::record::{FAULT_REASONS, Fault};
use crate::schedule::knockout::Matchup;
use crate::schedule::{gauntlet, swiss};
use crate::spec::{Exclusion, ScheduleKind, Settings, Shard, Skipped};
use crate::stats::{RankBasis, Standing};
use crate::text::{Untrusted, rounded};

/// Scripts depend on these fields: add, but never rename or remove.
#[derive(Serialize)]
pub struct LeaderboardJson<'a> {
    name: &'a Untrusted,
    results_file: String,
    seed: &'a Untrusted,
    #[serde(flatten)]
    schedule: ScheduleJson<'a>,
    complete: bool,
    games: u64,
    games_per_match: u32,
    assumes_independent_games: bool,
    sandbox: bool,
    excluded: Vec<serde_json::Value>,
    skipped: &'a [Skipped],
    anchor: Option<&'a Untrusted>,
    changed: Vec<&'a Untrusted>,
    pub standings: Vec<StandingJson<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bracket: Option<Vec<MatchupJson<'a>>>,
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
    first_fault: Option<FaultJson<'a>>,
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
struct MatchupJson<'a> {
    round: u32,
    #[serde(rename = "match")]
    match_id: Option<u64>,
    bots: [Option<&'a Untrusted>; 2],
    wins: Option<[u32; 2]>,
    winner: Option<&'a Untrusted>,
}

#[derive(Serialize)]
struct FaultJson<'a> {
    game: u64,
    #[serde(flatten)]
    fault: &'a Fault,
}

#[derive(Serialize)]
pub struct ScheduleJson<'a> {
    schedule: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    stages: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    panel: Option<Vec<&'a Untrusted>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    shard: Option<Shard>,
}

impl<'a> LeaderboardJson<'a> {
    pub fn new(board: &Leaderboard<'a>) -> LeaderboardJson<'a> {
        let settings = board.settings;
        let name = |bot: Option<usize>| bot.map(|bot| &settings.bots[bot].name);
        let tie_json = |(round, tie): (u32, &Matchup)| MatchupJson {
            round,
            match_id: tie.match_id,
            bots: tie.bots.map(name),
            wins: tie.wins,
            winner: name(tie.winner),
        };
        LeaderboardJson {
            name: &settings.name,
            results_file: board.results.to_string_lossy().into_owned(),
            seed: &settings.seed,
            schedule: ScheduleJson::new(settings),
            complete: board.is_complete(),
            games: board.standings.games,
            games_per_match: settings.games,
            assumes_independent_games: board.standings.assumes_independence,
            sandbox: settings.sandbox.is_some(),
            excluded: exclusions_json(&settings.excluded),
            skipped: &settings.skipped,
            anchor: board.standings.anchor.map(|bot| settings.plain_name(bot)),
            changed: board.changed(),
            standings: board.standings.rows.iter().map(|row| StandingJson::new(board, row)).collect(),
            bracket: board.standings.bracket.as_ref().map(|bracket| bracket.ties().map(tie_json).collect()),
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
        let first_fault = board.summary.first_faults[row.bot].as_ref();
        StandingJson {
            rank: row.rank,
            bot: board.settings.plain_name(row.bot),
            version: board.settings.version(row.bot).map(|it| VersionJson {
                version: it.number,
                active: it.is_active(),
                placed: row.is_placed,
            }),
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
            first_fault: first_fault.map(|(game, fault)| FaultJson { game: *game, fault }),
        }
    }
}

impl ScheduleJson<'_> {
    pub fn new(settings: &Settings) -> ScheduleJson<'_> {
        let panel = || gauntlet::groups(settings)[1].iter().map(|&bot| &settings.bots[bot].name).collect();
        ScheduleJson {
            schedule: if settings.ladder.is_some() { "ladder".into() } else { settings.schedule.to_string() },
            stages: (settings.schedule == ScheduleKind::Swiss).then(|| swiss::stages(settings)),
            panel: (settings.schedule == ScheduleKind::Gauntlet).then(panel),
            shard: settings.shard,
        }
    }
}

pub fn exclusions_json(excluded: &[Exclusion]) -> Vec<serde_json::Value> {
    excluded.iter().map(|entry| serde_json::json!({"bot": entry.name, "reason": entry.reason})).collect()
}
