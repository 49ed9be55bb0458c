//! An entrant's own games, as a site sends them to `referee pull`.
//! Scripts depend on these fields: add, but never rename or remove.

use std::time::Duration;

use referee_game::protocol::{PlacedShip, Reason};
use referee_game::{BySide, Cell, Rules, Side};
use serde::{Deserialize, Serialize};

use super::game::{Times, from_micros, micros};
use super::import::import_fleet;
use crate::audience::VisibleGame;
use crate::play::Seeds;
use crate::record::{Fault, Fixture, GameRecord, LogEntry, MatchScore, OwnSeeds};
use crate::spec::{LadderState, Limits, MatchId};
use crate::text::Untrusted;

/// The matches that an entrant can pull.
#[derive(Serialize, Deserialize)]
pub struct PullIndex {
    /// The ladder's.
    pub name: Untrusted,
    pub bot: Untrusted,
    pub rules: Rules,
    pub limits: Limits,
    /// In each match.
    pub games: u32,
    /// Oldest first.
    pub matches: Vec<ListedMatch>,
}

#[derive(Serialize, Deserialize)]
pub struct ListedMatch {
    pub id: MatchId,
    pub round: u32,
    /// The first opens the match.
    pub bots: [ListedVersion; 2],
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ListedVersion {
    pub bot: Untrusted,
    pub version: u32,
}

#[derive(Serialize, Deserialize)]
pub struct PulledMatch {
    pub games: Vec<PulledGame>,
}

/// The times and the seeds are those of the entrant's own bot alone.
#[derive(Serialize, Deserialize)]
pub struct PulledGame {
    pub id: u64,
    /// 0 for the side that shot first, and 1 for the other.
    winner: Option<usize>,
    reason: Reason,
    faults: Vec<Fault>,
    fleets: BySide<Vec<PlacedShip>>,
    shots: Vec<Cell>,
    shots_us: Vec<u64>,
    times: Times,
    seed: u64,
    /// It is text, as a JSON number cannot hold it exactly.
    fleet_seed: String,
    logs: Vec<PulledLogEntry>,
}

#[derive(Serialize, Deserialize)]
struct PulledLogEntry {
    #[serde(flatten)]
    entry: LogEntry,
    /// What the bot was sent as `error`, on the note of a retry.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

impl PullIndex {
    /// `matches` are the entrant's own.
    pub fn new<'a>(ladder: &LadderState, bot: &Untrusted, matches: impl Iterator<Item = &'a MatchScore>) -> PullIndex {
        let list = |score: &MatchScore| {
            let versions = score.bots.map(|bot| &ladder.versions.all[bot.as_version()]);
            let bots = versions.map(|version| ListedVersion { bot: version.bot.clone(), version: version.number });
            ListedMatch { id: score.id, round: score.round, bots }
        };
        PullIndex {
            name: ladder.name.clone(),
            bot: bot.clone(),
            rules: ladder.conditions.rules.clone(),
            limits: ladder.conditions.limits,
            games: ladder.conditions.games,
            matches: matches.map(list).collect(),
        }
    }
}

impl PulledGame {
    /// `None` unless the viewer's own bot played in it.
    pub fn new(ladder: &LadderState, visible: VisibleGame<'_>) -> Option<PulledGame> {
        let side = Side::BOTH.into_iter().find(|&side| visible.is_own(side))?;
        let game = visible.into_record_with_log();
        let seeds = Seeds::of_ladder_match(&ladder.seed, game.round).of_game(game.game).of_side(side);
        Some(PulledGame {
            id: game.id,
            winner: game.winner.map(Side::index),
            reason: game.reason,
            shots: game.shots.iter().map(|shot| shot.cell).collect(),
            shots_us: game.shots_by(side).map(|shot| micros(shot.took)).collect(),
            faults: game.faults,
            fleets: game.fleets.map(|fleet| PlacedShip::list(&ladder.conditions.rules, fleet.as_ref())),
            times: game.overhead[side].into(),
            seed: seeds.for_bot,
            fleet_seed: seeds.for_fleet.to_string(),
            logs: game
                .log
                .into_iter()
                .map(|entry| PulledLogEntry { error: entry.retry_error.clone(), entry })
                .collect(),
        })
    }

    /// Plays it through the rules, as this game of the match. The error says what is wrong with it.
    pub(crate) fn verify(
        self,
        rules: &Rules,
        fixture: &Fixture,
        number: u32,
        is_home: bool,
    ) -> Result<(GameRecord, OwnSeeds), String> {
        let mut game = GameRecord::unplayed(fixture, number);
        let side = if is_home { game.home() } else { !game.home() };
        if self.id != game.id {
            return Err("it is out of order".into());
        }
        game.winner = self.winner.map(|index| if index == 0 { Side::First } else { Side::Second });
        game.reason = self.reason;
        game.faults = self.faults;
        for by in Side::BOTH {
            game.fleets[by] = import_fleet(rules, &self.fleets[by])?;
        }
        game.overhead[side] = self.times.into();
        game.log = self.logs.into_iter().map(|log| LogEntry { retry_error: log.error, ..log.entry }).collect();
        game.replay(rules, self.shots.into_iter().map(|cell| (cell, Duration::ZERO)))?;
        for (shot, micros) in game.shots.iter_mut().filter(|shot| shot.by == side).zip(self.shots_us) {
            shot.took = from_micros(micros);
        }
        let for_fleet = self.fleet_seed.parse().map_err(|_| "its fleet's seed is no number")?;
        Ok((game, OwnSeeds { side, for_bot: self.seed, for_fleet }))
    }
}
