//! Uniformly random fleets.
//!
//! Every ship is drawn on the empty board, and any clash starts the whole fleet
//! again. Redrawing only the ship that clashed would be quicker, but would
//! favour fleets whose first ships leave little room.

use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::placement::Places;
use crate::{Placement, Rules};

/// Rules may need this many tries a fleet on average. The Russian fleet needs
/// 46,000 on 9x9 and 2.7 million on 8x8. Stored rules must stay valid, so
/// neither this nor the estimate below may ever become stricter.
const MOST_MEAN_TRIES: u32 = 300_000;
const CROWDING_SAMPLES: u32 = 300;

pub(crate) fn draw(rules: &Rules, seed: u64) -> Vec<Placement> {
    let mut drawer = Drawer::new(rules, &[], seed);
    // Validated rules have a legal fleet, so this ends.
    while !drawer.try_once() {}
    drawer.placements
}

pub(crate) fn complete(rules: &Rules, placed: &[Option<Placement>], seed: u64) -> Option<Vec<Placement>> {
    let mut drawer = Drawer::new(rules, placed, seed);
    (0..10 * MOST_MEAN_TRIES).find(|_| drawer.try_once())?;
    let mut drawn = drawer.placements[drawer.fixed..].iter().copied();
    placed.iter().map(|placement| placement.or_else(|| drawn.next())).collect()
}

struct Drawer<'a> {
    rules: &'a Rules,
    rng: ChaCha8Rng,
    /// The ships that stay, then the ones drawn in this try.
    placements: Vec<Placement>,
    fixed: usize,
    to_draw: Vec<Places>,
}

impl<'a> Drawer<'a> {
    fn new(rules: &'a Rules, placed: &[Option<Placement>], seed: u64) -> Self {
        let placements: Vec<Placement> = placed.iter().flatten().copied().collect();
        let missing = rules.ships.iter().enumerate().filter(|(index, _)| !matches!(placed.get(*index), Some(Some(_))));
        let to_draw = missing.map(|(_, ship)| Places::new(rules, ship.length)).collect();
        Drawer { rules, rng: ChaCha8Rng::seed_from_u64(seed), fixed: placements.len(), placements, to_draw }
    }

    fn try_once(&mut self) -> bool {
        self.placements.truncate(self.fixed);
        for places in &self.to_draw {
            let placement = places.nth(self.rng.random_range(0..places.count()));
            if !has_room(self.rules, &self.placements, placement) {
                return false;
            }
            self.placements.push(placement);
        }
        true
    }
}

fn has_room(rules: &Rules, placed: &[Placement], placement: Placement) -> bool {
    !placed.iter().any(|other| placement.clashes(*other, rules.touching))
}

/// Estimates the chance that one try succeeds, always alike for the same rules.
/// The sum only grows, so roomy rules pass on the first sample.
pub(crate) fn is_too_crowded(rules: &Rules) -> bool {
    let enough = f64::from(CROWDING_SAMPLES) / f64::from(MOST_MEAN_TRIES);
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let mut sum = 0.0;
    !(0..CROWDING_SAMPLES).any(|_| {
        sum += sample_chance(rules, &mut rng);
        sum >= enough
    })
}

/// Places the ships one by one where there is room, and multiplies the shares
/// of their places that were free. On average that is the chance of a whole try.
fn sample_chance(rules: &Rules, rng: &mut ChaCha8Rng) -> f64 {
    let mut lengths: Vec<usize> = rules.ships.iter().map(|ship| ship.length).collect();
    // Long ships first leaves fewer dead ends, so the estimate varies less.
    lengths.sort_unstable_by(|a, b| b.cmp(a));
    let mut placed = Vec::new();
    let mut chance = 1.0;
    for length in lengths {
        let free: Vec<Placement> =
            Placement::all(rules, length).filter(|&placement| has_room(rules, &placed, placement)).collect();
        let Some(&placement) = free.choose(rng) else { return 0.0 };
        chance *= free.len() as f64 / Places::new(rules, length).count() as f64;
        placed.push(placement);
    }
    chance
}
