//! Learns where the opponent likes to put its ships.
//!
//! A *habit* sorts placements into buckets by one feature. It compares how often each bucket was used with how often
//! the habits listed before it expected that. A habit predicts each fleet before it learns from it, and is trusted only
//! as far as it has improved those predictions, so that chance patterns are ignored.

use rand::rngs::ChaCha8Rng;
use referee_game::Direction;

use super::bitboard::Bitboard;
use super::caution::Caution;
use super::inference::Prior;
use super::placement_table::{GAPS, PlacementId, PlacementTable};
use super::shot_timing::ShotTiming;

/// A habit is ignored until its log-odds reach the trusted level. They are bounded so that they can change quickly.
const INITIAL_LOG_ODDS: f32 = -2.5;
const MIN_TRUSTED_LOG_ODDS: f32 = -1.5;
const MIN_LOG_ODDS: f32 = -4.0;
const MAX_LOG_ODDS: f32 = 8.0;
/// The counts are multiplied by this after each game, so that recent games matter most.
const DECAY: f32 = 0.99;
/// If one game costs a habit more log-odds than this, its counts shrink sharply.
const RESET_LOSS: f32 = 6.0;
const BANDS: usize = 5;
const LATENESS_BUCKETS: usize = 12;

/// A feature is the property of a placement that a habit sorts by.
#[derive(Clone, Copy, PartialEq)]
enum Feature {
    /// This is the distance to the nearest other ship.
    Gap,
    Edge,
    Direction,
    /// This is how late our own shots have reached the placement in past games.
    Lateness,
    /// This is the distance to the nearer of the two edges that run parallel to the ship.
    ParallelEdge,
    Row,
    Column,
    Region,
    /// This is the exact placement, with its mirror images counted as the same one.
    Mirror,
    Placement,
}

/// Broad habits come first, as they show soonest. Each number is a pseudocount: a higher one needs more evidence.
const HABITS: [(Feature, f32); 11] = [
    (Feature::Edge, 1.0),
    (Feature::Gap, 1.0),
    (Feature::Direction, 1.0),
    (Feature::ParallelEdge, 2.0),
    (Feature::Row, 2.0),
    (Feature::Column, 2.0),
    (Feature::Lateness, 2.0),
    (Feature::Region, 2.0),
    (Feature::Mirror, 0.5),
    (Feature::Placement, 0.5),
    (Feature::Placement, 0.02),
];

struct Habit {
    feature: Feature,
    pseudocount: f32,
    /// Each placement's bucket is worked out once a match. This is empty if the feature changes from game to game.
    fixed_buckets: Vec<usize>,
    /// Each bucket counts the ships that were seen in it and the ships that were expected.
    counts: Vec<[f32; 2]>,
    /// These are the log-odds that the opponent really has this habit.
    log_odds: f32,
}

impl Habit {
    #[inline]
    fn bucket<const W: usize>(
        &self,
        table: &PlacementTable<W>,
        id: PlacementId,
        lateness: &[f32],
        others: &Bitboard<W>,
    ) -> usize {
        match self.fixed_buckets.get(id) {
            Some(&fixed) => fixed,
            None => bucket(table, self.feature, id, lateness, others),
        }
    }

    /// Returns how many times more often than expected each bucket was used.
    fn ratios(&self) -> Vec<f32> {
        self.counts.iter().map(|[seen, expected]| (seen + self.pseudocount) / (expected + self.pseudocount)).collect()
    }

    fn trust(&self) -> f32 {
        if self.log_odds < MIN_TRUSTED_LOG_ODDS { 0.0 } else { 1.0 / (1.0 + (-self.log_odds).exp()) }
    }

    /// Returns the ratios, moved towards 1 as far as the habit is in doubt.
    fn factors(&self) -> Vec<f32> {
        let trust = self.trust();
        self.ratios().iter().map(|ratio| 1.0 + trust * (ratio - 1.0)).collect()
    }

    /// `gain` is the logarithm of how much likelier the habit made the last fleet.
    fn update(&mut self, gain: f32) {
        self.log_odds = (self.log_odds + gain).clamp(MIN_LOG_ODDS, MAX_LOG_ODDS);
        // If the habit made this fleet very unlikely, the opponent has changed, so the old counts are dropped.
        let decay = DECAY * (gain + RESET_LOSS).min(0.0).exp();
        for count in self.counts.iter_mut().flatten() {
            *count *= decay;
        }
    }
}

pub(super) struct Habits {
    habits: Vec<Habit>,
    own_timing: ShotTiming,
    caution: Caution,
}

impl Habits {
    pub(super) fn new<const W: usize>(table: &PlacementTable<W>) -> Habits {
        let habits = HABITS.iter().map(|&(feature, pseudocount)| {
            let buckets = match feature {
                Feature::Mirror | Feature::Placement => table.placements.len(),
                _ => BANDS * BANDS,
            };
            let fixed_buckets = match feature {
                Feature::Gap | Feature::Lateness => Vec::new(),
                _ => (0..table.placements.len()).map(|id| bucket(table, feature, id, &[], &Bitboard::EMPTY)).collect(),
            };
            Habit { feature, pseudocount, fixed_buckets, counts: vec![[0.0; 2]; buckets], log_odds: INITIAL_LOG_ODDS }
        });
        Habits { habits: habits.collect(), own_timing: ShotTiming::new(table), caution: Caution::new() }
    }

    pub(super) fn prior<const W: usize>(&self, table: &PlacementTable<W>, rng: &mut ChaCha8Rng) -> Prior {
        let lateness = self.own_timing.forecast(table);
        let mut prior = Prior::uniform(table);
        for habit in &self.habits {
            let factors = habit.factors();
            if habit.feature == Feature::Gap {
                prior.gaps.copy_from_slice(&factors[..GAPS]);
                continue;
            }
            for (id, weight) in prior.placements.iter_mut().enumerate() {
                *weight *= factors[habit.bucket(table, id, &lateness, &Bitboard::EMPTY)];
            }
        }
        let trust = self.habits.iter().map(Habit::trust).fold(0.0, f32::max);
        self.caution.apply(table, &mut prior, &lateness, trust, rng);
        prior
    }

    /// Learns from the opponent's fleet and from our own `shots` at it.
    pub(super) fn learn<const W: usize>(&mut self, table: &PlacementTable<W>, fleet: &[PlacementId], shots: &[usize]) {
        let lateness = self.own_timing.forecast(table);
        let mut choices = Choice::all(table, fleet);
        for habit in &mut self.habits {
            let ratios = habit.ratios();
            let factors = habit.factors();
            let mut gain = 0.0;
            // The gap habit skips the first ship, which has no earlier ship to measure a gap to.
            let skipped = if habit.feature == Feature::Gap { 1 } else { 0 };
            for choice in choices.iter_mut().skip(skipped) {
                let total: f32 = choice.options.iter().map(|(_, weight)| weight).sum();
                let mut mean_ratio = 0.0;
                for (id, weight) in &mut choice.options {
                    let bucket = habit.bucket(table, *id, &lateness, &choice.earlier);
                    let chance = *weight / total;
                    habit.counts[bucket][1] += chance;
                    mean_ratio += chance * ratios[bucket];
                    *weight = chance * factors[bucket];
                }
                let taken = habit.bucket(table, choice.taken, &lateness, &choice.earlier);
                habit.counts[taken][0] += 1.0;
                gain += (ratios[taken] / mean_ratio).ln();
            }
            habit.update(gain);
        }
        self.caution.learn(table, fleet, &lateness);
        self.own_timing.record(table, shots);
    }
}

/// Treats one ship of a fleet as a choice among the placements that the earlier ships left free.
struct Choice<const W: usize> {
    taken: PlacementId,
    earlier: Bitboard<W>,
    options: Vec<(PlacementId, f32)>,
}

impl<const W: usize> Choice<W> {
    fn all(table: &PlacementTable<W>, fleet: &[PlacementId]) -> Vec<Self> {
        let mut earlier = Bitboard::EMPTY;
        let mut margin = Bitboard::EMPTY;
        let mut choices = Vec::with_capacity(fleet.len());
        for &taken in fleet {
            let ship = &table.placements[taken];
            let placements = table.classes[ship.class].placements.clone();
            let free = placements.filter(|&id| id == taken || !table.placements[id].cells.overlaps(&margin));
            choices.push(Choice { taken, earlier, options: free.map(|id| (id, 1.0)).collect() });
            earlier = earlier | ship.cells;
            margin = margin | ship.margin;
        }
        choices
    }
}

fn bucket<const W: usize>(
    table: &PlacementTable<W>,
    feature: Feature,
    id: PlacementId,
    lateness: &[f32],
    others: &Bitboard<W>,
) -> usize {
    let info = &table.placements[id];
    let [above, below, left, right] = info.edge_distances;
    let band = |before: usize, after: usize, side: usize| (side + before - after) * BANDS / (2 * side);
    let row = band(above, below, table.rules.rows);
    let column = band(left, right, table.rules.columns);
    match feature {
        Feature::Gap => table.gap(id, others).unwrap_or_default(),
        Feature::Edge => above.min(below).min(left).min(right).min(BANDS - 1),
        Feature::Direction => usize::from(info.placement.direction == Direction::Vertical),
        Feature::Lateness => (((lateness[id] + 1.0) * 3.0) as usize).min(LATENESS_BUCKETS - 1),
        Feature::ParallelEdge => {
            let distance = if info.step == 1 { above.min(below) } else { left.min(right) };
            distance.min(BANDS - 1)
        }
        Feature::Row => row,
        Feature::Column => column,
        Feature::Region => row * BANDS + column,
        Feature::Mirror => info.mirror,
        Feature::Placement => id,
    }
}
