//! The leaderboard as anyone may read it.

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::extract::State;
use referee_engine::export::{
    BracketMatchJson, FaultJson, LeaderboardJson, RankBasisJson, ScheduleName, StandingJson, VersionJson,
};
use referee_engine::record::Message;
use referee_engine::spec::{MatchId, Shard};
use referee_engine::text::Untrusted;
use referee_game::protocol::Reason;
use serde::Serialize;

use super::{json_response, to_json};
use crate::server::failure::Reply;
use crate::server::site::{Site, blocking};

pub async fn leaderboard(State(site): State<Arc<Site>>) -> Reply {
    let snapshot = site.snapshot();
    if let Some(json) = snapshot.leaderboard_json.get() {
        return Ok(json_response(json.clone()));
    }
    // This is quick, so it does not wait for a turn behind the pages.
    blocking(move || {
        let make = || to_json(&PublicLeaderboard::new(LeaderboardJson::new(&snapshot.board())));
        Ok(json_response(snapshot.leaderboard_json.get_or_make(make)?.clone()))
    })
    .await
}

#[derive(Serialize)]
struct PublicLeaderboard<'a> {
    name: &'a Untrusted,
    schedule: ScheduleName,
    #[serde(skip_serializing_if = "Option::is_none")]
    stages: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    panel: Option<Vec<&'a Untrusted>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    shard: Option<Shard>,
    complete: bool,
    games: u64,
    games_per_match: u32,
    assumes_independent_games: bool,
    sandbox: bool,
    excluded: Vec<PublicExclusion<'a>>,
    anchor: Option<&'a Untrusted>,
    changed: Vec<&'a Untrusted>,
    standings: Vec<PublicStanding<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bracket: Option<Vec<PublicBracketMatch<'a>>>,
}

#[derive(Serialize)]
struct PublicExclusion<'a> {
    bot: &'a Untrusted,
}

impl<'a> PublicLeaderboard<'a> {
    fn new(full: LeaderboardJson<'a>) -> PublicLeaderboard<'a> {
        PublicLeaderboard {
            name: full.name,
            schedule: full.schedule.schedule,
            stages: full.schedule.stages,
            panel: full.schedule.panel,
            shard: full.schedule.shard,
            complete: full.complete,
            games: full.games,
            games_per_match: full.games_per_match,
            assumes_independent_games: full.assumes_independent_games,
            sandbox: full.sandbox,
            excluded: full.excluded.iter().map(|entry| PublicExclusion { bot: entry.bot }).collect(),
            anchor: full.anchor,
            changed: full.changed,
            standings: full.standings.into_iter().map(PublicStanding::new).collect(),
            bracket: full.bracket.map(|matches| matches.into_iter().map(PublicBracketMatch::new).collect()),
        }
    }
}

#[derive(Serialize)]
struct PublicStanding<'a> {
    rank: usize,
    bot: &'a Untrusted,
    #[serde(flatten)]
    version: Option<PublicVersion>,
    #[serde(flatten)]
    basis: Option<PublicRankBasis>,
    elo: f64,
    elo_low: f64,
    elo_high: f64,
    better_than_next: Option<f64>,
    games: u64,
    wins: u64,
    losses: u64,
    shots_per_win: Option<f64>,
    ms_per_move: Option<f64>,
    forfeits: u64,
    faults: BTreeMap<Reason, u64>,
    first_fault: Option<PublicFault>,
}

impl<'a> PublicStanding<'a> {
    fn new(full: StandingJson<'a>) -> PublicStanding<'a> {
        PublicStanding {
            rank: full.rank,
            bot: full.bot,
            version: full.version.map(PublicVersion::new),
            basis: full.basis.map(PublicRankBasis::new),
            elo: full.elo,
            elo_low: full.elo_low,
            elo_high: full.elo_high,
            better_than_next: full.better_than_next,
            games: full.games,
            wins: full.wins,
            losses: full.losses,
            shots_per_win: full.shots_per_win,
            ms_per_move: full.ms_per_move,
            forfeits: full.forfeits,
            faults: full.faults,
            first_fault: full.first_fault.map(PublicFault::new),
        }
    }
}

#[derive(Serialize)]
struct PublicVersion {
    version: u32,
    active: bool,
    placed: bool,
}

impl PublicVersion {
    fn new(full: VersionJson) -> PublicVersion {
        PublicVersion { version: full.version, active: full.active, placed: full.placed }
    }
}

#[derive(Serialize)]
#[serde(untagged)]
enum PublicRankBasis {
    Swiss { points: f64, buchholz: f64, byes: u64 },
    Knockout { round_reached: u32, eliminated: bool },
}

impl PublicRankBasis {
    fn new(full: RankBasisJson) -> PublicRankBasis {
        match full {
            RankBasisJson::Swiss { points, buchholz, byes } => PublicRankBasis::Swiss { points, buchholz, byes },
            RankBasisJson::Knockout { round_reached, eliminated } => {
                PublicRankBasis::Knockout { round_reached, eliminated }
            }
        }
    }
}

/// It has none of the bot's own words.
#[derive(Serialize)]
struct PublicFault {
    game: u64,
    by: usize,
    message: Message,
    reason: Reason,
}

impl PublicFault {
    fn new(full: FaultJson) -> PublicFault {
        PublicFault {
            game: full.game,
            by: full.fault.by.index(),
            message: full.fault.message,
            reason: full.fault.reason,
        }
    }
}

#[derive(Serialize)]
struct PublicBracketMatch<'a> {
    round: u32,
    #[serde(rename = "match")]
    match_id: Option<MatchId>,
    bots: [Option<&'a Untrusted>; 2],
    wins: Option<[u32; 2]>,
    winner: Option<&'a Untrusted>,
}

impl<'a> PublicBracketMatch<'a> {
    fn new(full: BracketMatchJson<'a>) -> PublicBracketMatch<'a> {
        PublicBracketMatch {
            round: full.round,
            match_id: full.match_id,
            bots: full.bots,
            wins: full.wins,
            winner: full.winner,
        }
    }
}
