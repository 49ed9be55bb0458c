//! Holding each shot of a game against what its shooter had been told.

use referee_bots::knowledge::{Chances, Knowledge, knowledge};
use referee_game::{Announce, Board, Cell, Chart, Mark, Rules, ShotResult, Side};
use serde::Serialize;

use crate::record::{GameRecord, Heat, cell_number};

/// A miss is poor if the best cell was this many times likelier to hit.
const POOR_RATIO: f32 = 4.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ShotKind {
    Hit,
    /// A miss on a cell where no ship could lie.
    Impossible,
    /// Any other miss while a ship was hit but afloat.
    Finishing,
    Searching,
}

#[derive(Clone, Debug)]
pub struct JudgedShot {
    /// Among the shots of both sides, from 0.
    pub index: usize,
    pub cell: Cell,
    pub kind: ShotKind,
    pub chance: f32,
    pub best_cell: Cell,
    pub best_chance: f32,
    /// Whether the chances are counted, and not estimated.
    pub is_exact: bool,
    /// Each cell's chance of a hit, row by row. It is 0 for those that had been shot.
    pub chances: Vec<f32>,
    /// What the shooter saw.
    pub chart: Chart,
}

impl JudgedShot {
    pub fn lost_chance(&self) -> f32 {
        self.best_chance - self.chance
    }

    /// Whether a replay marks it.
    pub fn is_poor(&self) -> bool {
        self.kind == ShotKind::Impossible || (self.kind != ShotKind::Hit && self.best_chance > POOR_RATIO * self.chance)
    }

    /// As for a heat map. Only a cell with no chance has level 0.
    pub fn levels(&self) -> Vec<u8> {
        let top = self.best_chance.max(f32::MIN_POSITIVE);
        self.chances.iter().map(|chance| (chance / top * f32::from(Heat::TOP_LEVEL)).ceil() as u8).collect()
    }
}

/// It can be used for many games, which saves time.
pub struct Judge {
    rules: Rules,
    knowledge: Box<dyn Knowledge>,
}

impl Judge {
    pub fn new(rules: &Rules) -> Judge {
        Judge { rules: rules.clone(), knowledge: knowledge(rules) }
    }

    /// Every shot of both sides, in order.
    pub fn whole_game(&mut self, game: &GameRecord) -> Vec<JudgedShot> {
        let mut shots: Vec<JudgedShot> = Side::BOTH.into_iter().flat_map(|side| self.shots(game, side, true)).collect();
        shots.sort_by_key(|shot| shot.index);
        shots
    }

    pub(super) fn misses(&mut self, game: &GameRecord, side: Side) -> Vec<JudgedShot> {
        self.shots(game, side, false)
    }

    fn shots(&mut self, game: &GameRecord, side: Side, with_hits: bool) -> Vec<JudgedShot> {
        let mut judged = Vec::new();
        let Some(mut duel) = game.opening(&self.rules) else { return judged };
        self.knowledge.forget();
        let mut learnt = 0;
        for (index, shot) in game.shots.iter().enumerate() {
            if shot.by == side && (with_hits || shot.result == ShotResult::Miss) {
                // The announcements leave out whatever the rules hide, and a volley that is still in the air.
                let target = duel.board(!side);
                for report in &target.announcements()[learnt..] {
                    self.knowledge.learn(report);
                }
                learnt = target.announcements().len();
                judged.push(self.judge(target, index, shot.cell, shot.result));
            }
            if duel.fire(shot.cell).is_err() {
                break;
            }
        }
        judged
    }

    fn judge(&self, target: &Board, index: usize, cell: Cell, result: ShotResult) -> JudgedShot {
        let known = self.knowledge.chances();
        let number = |cell| cell_number(&self.rules, cell);
        let kind = if result != ShotResult::Miss {
            ShotKind::Hit
        } else if known.is_ruled_out[number(cell)] {
            ShotKind::Impossible
        } else if self.knows_of_damaged_ship(target, &known) {
            ShotKind::Finishing
        } else {
            ShotKind::Searching
        };
        let chart = target.chart();
        let mut chances = vec![0.0; known.of_ship.len()];
        let mut best_cell = cell;
        for open in chart.cells(Mark::Open) {
            chances[number(open)] = known.of_ship[number(open)];
            if known.of_ship[number(open)] > known.of_ship[number(best_cell)] {
                best_cell = open;
            }
        }
        JudgedShot {
            index,
            cell,
            kind,
            chance: chances[number(cell)],
            best_cell,
            best_chance: chances[number(best_cell)],
            is_exact: known.is_exact,
            chances,
            chart: chart.clone(),
        }
    }

    /// Where no sinking is announced, it is enough that one is more likely than not.
    fn knows_of_damaged_ship(&self, target: &Board, known: &Chances) -> bool {
        if self.rules.announce == Announce::None {
            return known.of_damaged_ship > 0.5;
        }
        let reports = target.announcements();
        let hits = reports.iter().filter(|report| report.result != ShotResult::Miss).count();
        let sunk = reports.iter().filter(|report| report.result == ShotResult::Sunk);
        hits > sunk.filter_map(|report| report.length).sum()
    }
}
