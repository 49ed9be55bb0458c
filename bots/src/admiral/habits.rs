//! Learning where the opponent likes to put its ships.
//!
//! A *habit* sorts places into kinds, and compares how often each kind was used with how often the habits
//! before it expected that. It forecasts each fleet before it learns from it, and counts only as far
//! as those forecasts have beaten the ones made without it.

use referee_game::Direction;

use super::atlas::{Atlas, GAPS, PlaceId};
use super::bits::Bits;
use super::inference::Prior;
use super::lateness::Lateness;

/// Credit, in log-odds: where a habit starts, below which it is ignored, and its bounds, which keep it open to change.
const FIRST_CREDIT: f32 = -2.5;
const LEAST_TRUSTED: f32 = -1.5;
const LEAST_CREDIT: f32 = -4.0;
const MOST_CREDIT: f32 = 8.0;
/// The share of the counts that outlasts a game.
const MEMORY: f32 = 0.99;
/// A loss of credit beyond this in one game wipes the counts.
const SHOCK: f32 = 6.0;
const BANDS: usize = 5;
const LATENESS_STEPS: usize = 12;

/// What a habit looks at.
#[derive(Clone, Copy, PartialEq)]
enum Feature {
    /// The distance to the nearest other ship.
    Gap,
    /// The distance to the edge of the board.
    Shore,
    Direction,
    /// How late our own search has come to the place.
    Lateness,
    /// The distance to the edge from the ship's middle, and its length.
    Middle,
    Row,
    Column,
    Region,
    /// The place or any mirror image of it.
    Mirror,
    Place,
}

/// Broad habits first, as they show soonest. Each has the number of ships that it takes to sway it.
const HABITS: [(Feature, f32); 11] = [
    (Feature::Shore, 1.0),
    (Feature::Gap, 1.0),
    (Feature::Direction, 1.0),
    (Feature::Middle, 2.0),
    (Feature::Row, 2.0),
    (Feature::Column, 2.0),
    (Feature::Lateness, 2.0),
    (Feature::Region, 2.0),
    (Feature::Mirror, 0.5),
    (Feature::Place, 0.5),
    (Feature::Place, 0.02),
];

struct Habit {
    feature: Feature,
    caution: f32,
    /// For each kind, the ships seen there and the ships expected there.
    counts: Vec<[f32; 2]>,
    /// The log-odds that the habit is real.
    credit: f32,
}

impl Habit {
    /// For each kind, how much likelier than expected it has been.
    fn ratios(&self) -> Vec<f32> {
        self.counts.iter().map(|[seen, expected]| (seen + self.caution) / (expected + self.caution)).collect()
    }

    /// The ratios, as far as they are trusted.
    fn factors(&self) -> Vec<f32> {
        let trust = if self.credit < LEAST_TRUSTED { 0.0 } else { 1.0 / (1.0 + (-self.credit).exp()) };
        self.ratios().iter().map(|ratio| 1.0 + trust * (ratio - 1.0)).collect()
    }

    /// `gain` is the logarithm of how much likelier the habit made the last fleet.
    fn judge(&mut self, gain: f32) {
        self.credit = (self.credit + gain).clamp(LEAST_CREDIT, MOST_CREDIT);
        // A fleet that a trusted habit all but ruled out means that the opponent has changed.
        let memory = MEMORY * (gain + SHOCK).min(0.0).exp();
        self.counts.iter_mut().flatten().for_each(|count| *count *= memory);
    }
}

pub(super) struct Habits {
    habits: Vec<Habit>,
    own_search: Lateness,
}

impl Habits {
    pub(super) fn new<const W: usize>(atlas: &Atlas<W>) -> Habits {
        let habits = HABITS.iter().map(|&(feature, caution)| {
            let kinds = match feature {
                Feature::Mirror | Feature::Place => atlas.places.len(),
                _ => BANDS * BANDS,
            };
            Habit { feature, caution, counts: vec![[0.0; 2]; kinds], credit: FIRST_CREDIT }
        });
        Habits { habits: habits.collect(), own_search: Lateness::new(atlas) }
    }

    /// What to expect of the next fleet.
    pub(super) fn prior<const W: usize>(&self, atlas: &Atlas<W>) -> Prior {
        let lateness = self.own_search.forecast(atlas);
        let mut prior = Prior::uniform(atlas);
        for habit in &self.habits {
            let factors = habit.factors();
            if habit.feature == Feature::Gap {
                prior.gaps.copy_from_slice(&factors[..GAPS]);
                continue;
            }
            for (place, weight) in prior.places.iter_mut().enumerate() {
                *weight *= factors[kind(atlas, habit.feature, place, &lateness, &Bits::EMPTY)];
            }
        }
        prior
    }

    /// Takes in the opponent's fleet, and the shots that searched for it.
    pub(super) fn learn<const W: usize>(&mut self, atlas: &Atlas<W>, fleet: &[PlaceId], own_shots: &[usize]) {
        let lateness = self.own_search.forecast(atlas);
        let mut choices = Choice::all(atlas, fleet);
        for habit in &mut self.habits {
            let (ratios, factors) = (habit.ratios(), habit.factors());
            let mut gain = 0.0;
            // The first ship has no other to keep its distance from.
            for choice in choices.iter_mut().skip(usize::from(habit.feature == Feature::Gap)) {
                let kind = |place| kind(atlas, habit.feature, place, &lateness, &choice.earlier);
                let total: f32 = choice.options.iter().map(|(_, weight)| weight).sum();
                let mut mean_ratio = 0.0;
                for (place, weight) in &mut choice.options {
                    let (kind, chance) = (kind(*place), *weight / total);
                    habit.counts[kind][1] += chance;
                    mean_ratio += chance * ratios[kind];
                    *weight = chance * factors[kind];
                }
                habit.counts[kind(choice.taken)][0] += 1.0;
                gain += (ratios[kind(choice.taken)] / mean_ratio).ln();
            }
            habit.judge(gain);
        }
        self.own_search.record(atlas, own_shots);
    }
}

/// One ship of a fleet, seen as a choice among the places that the ships before it left free.
struct Choice<const W: usize> {
    taken: PlaceId,
    earlier: Bits<W>,
    options: Vec<(PlaceId, f32)>,
}

impl<const W: usize> Choice<W> {
    fn all(atlas: &Atlas<W>, fleet: &[PlaceId]) -> Vec<Self> {
        let (mut earlier, mut berth) = (Bits::EMPTY, Bits::EMPTY);
        let choices = fleet.iter().map(|&taken| {
            let ship = &atlas.places[taken];
            let places = atlas.classes[ship.class].places.clone();
            let free = places.filter(|&place| place == taken || !atlas.places[place].cells.meets(&berth));
            let choice = Choice { taken, earlier, options: free.map(|place| (place, 1.0)).collect() };
            (earlier, berth) = (earlier | ship.cells, berth | ship.berth);
            choice
        });
        choices.collect()
    }
}

fn kind<const W: usize>(atlas: &Atlas<W>, feature: Feature, id: PlaceId, lateness: &[f32], others: &Bits<W>) -> usize {
    let place = &atlas.places[id];
    let [above, below, left, right] = place.margins;
    let band = |before: usize, after: usize, side: usize| (side + before - after) * BANDS / (2 * side);
    let (row, column) = (band(above, below, atlas.rules.rows), band(left, right, atlas.rules.columns));
    match feature {
        Feature::Gap => atlas.gap(id, others).unwrap_or_default(),
        Feature::Shore => above.min(below).min(left).min(right).min(BANDS - 1),
        Feature::Direction => usize::from(place.placement.direction == Direction::Vertical),
        Feature::Lateness => (((lateness[id] + 1.0) * 3.0) as usize).min(LATENESS_STEPS - 1),
        Feature::Middle => if place.step == 1 { above.min(below) } else { left.min(right) }.min(BANDS - 1),
        Feature::Row => row,
        Feature::Column => column,
        Feature::Region => row * BANDS + column,
        Feature::Mirror => place.mirror,
        Feature::Place => id,
    }
}
