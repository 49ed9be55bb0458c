//! Where a bot's shots go over many games, beside those of a reference on the same fleets.

use referee_game::{ShotResult, Side};
use serde::Serialize;

use super::judging::{Judge, JudgedShot, ShotKind};
use crate::record::GameRecord;
use crate::spec::MatchId;
use crate::stats::Estimate;

/// Of each kind of miss, this many of the worst are kept.
const WORST_OF_A_KIND: usize = 3;
/// A shot that gave up less chance than this is not worth showing.
const MIN_LOST_CHANCE: f32 = 0.05;

/// Scripts depend on these fields: add, but never rename or remove.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct ShotCounts {
    pub hits: f64,
    pub impossible: f64,
    pub finishing: f64,
    pub searching: f64,
}

impl ShotCounts {
    pub fn total(self) -> f64 {
        self.hits + self.impossible + self.finishing + self.searching
    }

    pub fn of(self, kind: ShotKind) -> f64 {
        match kind {
            ShotKind::Hit => self.hits,
            ShotKind::Impossible => self.impossible,
            ShotKind::Finishing => self.finishing,
            ShotKind::Searching => self.searching,
        }
    }

    pub fn from_fn(count: impl Fn(ShotKind) -> f64) -> ShotCounts {
        ShotCounts {
            hits: count(ShotKind::Hit),
            impossible: count(ShotKind::Impossible),
            finishing: count(ShotKind::Finishing),
            searching: count(ShotKind::Searching),
        }
    }

    fn new(hits: usize, misses: &[JudgedShot]) -> ShotCounts {
        let counts = ShotCounts::from_fn(|kind| misses.iter().filter(|shot| shot.kind == kind).count() as f64);
        ShotCounts { hits: hits as f64, ..counts }
    }
}

#[derive(Clone, Debug)]
pub struct WorstShot {
    pub game: u64,
    pub shot: JudgedShot,
}

/// What one game showed.
pub(super) struct GameReview {
    game: u64,
    match_id: MatchId,
    own: ShotCounts,
    reference: ShotCounts,
    is_cut_short: bool,
    /// Its worst miss of each kind.
    worst: Vec<WorstShot>,
}

impl GameReview {
    /// In the game `reference`, the first side sinks the same fleet. If the bot's game ended before that fleet was
    /// sunk, the reference counts only until it has as many hits.
    pub(super) fn new(judge: &mut Judge, game: &GameRecord, side: Side, mut reference: GameRecord) -> GameReview {
        let hits = game.shots_by(side).filter(|shot| shot.result != ShotResult::Miss).count();
        let is_cut_short = game.winner != Some(side);
        if is_cut_short {
            let ends_of_hits = (1..).zip(&reference.shots).filter(|(_, shot)| shot.result != ShotResult::Miss);
            let length = ends_of_hits.take(hits).last().map_or(0, |(length, _)| length);
            reference.shots.truncate(length);
        }
        let misses = judge.misses(game, side);
        let own = ShotCounts::new(hits, &misses);
        let mut worst: Vec<WorstShot> = misses.into_iter().map(|shot| WorstShot { game: game.id, shot }).collect();
        keep_worst(&mut worst, 1);
        let reference = ShotCounts::new(hits, &judge.misses(&reference, Side::First));
        GameReview { game: game.id, match_id: game.match_id, own, reference, is_cut_short, worst }
    }
}

/// Sorts the worst first, and keeps only so many of each kind.
fn keep_worst(shots: &mut Vec<WorstShot>, of_a_kind: usize) {
    // Of shots that are about as bad, an early one has the simpler board.
    let order = |it: &WorstShot| (-(it.shot.lost_chance() * 100.0).round() as i32, it.shot.index, it.game);
    shots.sort_by_key(order);
    let mut kept = Vec::new();
    shots.retain(|it| {
        let has_room = kept.iter().filter(|&&kind| kind == it.shot.kind).count() < of_a_kind;
        let is_kept = has_room && it.shot.lost_chance() >= MIN_LOST_CHANCE;
        kept.extend(is_kept.then_some(it.shot.kind));
        is_kept
    });
}

/// Gathers games in any order, to the same result.
#[derive(Default)]
pub(super) struct ShootingCount {
    games: Vec<GameReview>,
    worst: Vec<WorstShot>,
}

impl ShootingCount {
    pub(super) fn add(&mut self, mut game: GameReview) {
        self.worst.extend(std::mem::take(&mut game.worst));
        keep_worst(&mut self.worst, WORST_OF_A_KIND);
        self.games.push(game);
    }

    pub(super) fn finish(mut self) -> Shooting {
        self.games.sort_by_key(|game| game.game);
        let games = &self.games;
        let mean = |counts: fn(&GameReview) -> ShotCounts| {
            let sum = |kind| games.iter().map(|game| counts(game).of(kind)).sum::<f64>();
            ShotCounts::from_fn(|kind| sum(kind) / games.len().max(1) as f64)
        };
        let extra = |game: &GameReview| (game.match_id.0 as usize, game.own.total() - game.reference.total());
        Shooting {
            games: games.len() as u64,
            cut_short: games.iter().filter(|game| game.is_cut_short).count() as u64,
            own: mean(|game| game.own),
            reference: mean(|game| game.reference),
            margin: Estimate::of_games(games.iter().map(extra)).and_then(|estimate| estimate.margin),
            worst: self.worst,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Shooting {
    pub games: u64,
    /// The games that the opponent won before the bot had sunk its fleet.
    pub cut_short: u64,
    /// Means a game.
    pub own: ShotCounts,
    pub reference: ShotCounts,
    /// Half the width of the 95% interval of the difference between their totals.
    pub margin: Option<f64>,
    /// The worst first.
    pub worst: Vec<WorstShot>,
}

impl Shooting {
    /// How many more misses of each kind the bot has than the reference, the largest loss first.
    pub fn losses(&self) -> [(ShotKind, f64); 3] {
        let kinds = [ShotKind::Searching, ShotKind::Finishing, ShotKind::Impossible];
        let mut losses = kinds.map(|kind| (kind, self.own.of(kind) - self.reference.of(kind)));
        losses.sort_by(|a, b| b.1.total_cmp(&a.1));
        losses
    }
}
