//! Draws fleets uniformly at random.
//!
//! Every ship is drawn on the empty board, and any clash starts the whole fleet again. Redrawing only the ship that
//! clashed would be quicker, but would favour fleets whose first ships leave little room.

use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::placement::PlacementIndex;
use crate::room::Room;
use crate::{Placement, Rules};

/// Rules are refused if a fleet needs more tries than this on average. The Russian fleet needs 46,000 on 9x9 and 2.7
/// million on 8x8. Stored rules must stay valid, so neither this nor the estimate below may ever become stricter.
const MAX_MEAN_TRIES: u32 = 300_000;
const CROWDING_SAMPLES: u32 = 300;

pub(crate) fn draw(rules: &Rules, seed: u64) -> Vec<Placement> {
    let mut sampler = Sampler::new(rules, &[], seed);
    // Validated rules have a legal fleet, so this ends.
    while !sampler.try_once() {}
    sampler.placements
}

/// Returns what [`draw`] would, unless the tries that fail use up `steps`. Each ship drawn is one step.
pub(crate) fn draw_within(rules: &Rules, seed: u64, steps: u64) -> Option<Vec<Placement>> {
    let mut sampler = Sampler::new(rules, &[], seed);
    let mut left = steps;
    while !sampler.try_once() {
        left = left.checked_sub(sampler.placements.len() as u64 + 1)?;
    }
    Some(sampler.placements)
}

pub(crate) fn complete(rules: &Rules, placed: &[Option<Placement>], seed: u64) -> Option<Vec<Placement>> {
    let mut sampler = Sampler::new(rules, placed, seed);
    let succeeded = (0..10 * MAX_MEAN_TRIES).any(|_| sampler.try_once());
    if !succeeded {
        return None;
    }
    let mut drawn = sampler.placements.into_iter();
    placed.iter().map(|placement| placement.or_else(|| drawn.next())).collect()
}

struct Sampler {
    rng: ChaCha8Rng,
    /// Every try starts with the room that the given ships leave.
    room: Room,
    /// These were drawn in this try.
    placements: Vec<Placement>,
    to_draw: Vec<PlacementIndex>,
}

impl Sampler {
    fn new(rules: &Rules, placed: &[Option<Placement>], seed: u64) -> Self {
        let mut room = Room::new(rules.touching);
        for &placement in placed.iter().flatten() {
            room.add(placement);
        }
        let is_placed = |index: usize| matches!(placed.get(index), Some(Some(_)));
        let missing = rules.ships.iter().enumerate().filter(|&(index, _)| !is_placed(index));
        let to_draw = missing.map(|(_, ship)| PlacementIndex::new(rules, ship.length)).collect();
        Sampler { rng: ChaCha8Rng::seed_from_u64(seed), room, placements: Vec::new(), to_draw }
    }

    fn try_once(&mut self) -> bool {
        self.placements.clear();
        let mut room = self.room;
        for index in &self.to_draw {
            let placement = index.nth(self.rng.random_range(0..index.count()));
            if !room.is_free(placement) {
                return false;
            }
            room.add(placement);
            self.placements.push(placement);
        }
        true
    }
}

/// Estimates the chance that one try succeeds. The seed is fixed so that the same rules always get the same answer. The
/// sum only grows, so the loop can stop as soon as it is large enough.
pub(crate) fn is_too_crowded(rules: &Rules) -> bool {
    let enough = f64::from(CROWDING_SAMPLES) / f64::from(MAX_MEAN_TRIES);
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let mut sum = 0.0;
    for _ in 0..CROWDING_SAMPLES {
        sum += sample_chance(rules, &mut rng);
        if sum >= enough {
            return false;
        }
    }
    true
}

/// Places the ships one by one where there is room, and multiplies the shares of their placements that were free. On
/// average, that product is the chance that a whole try succeeds.
fn sample_chance(rules: &Rules, rng: &mut ChaCha8Rng) -> f64 {
    let mut lengths: Vec<usize> = rules.ships.iter().map(|ship| ship.length).collect();
    // Placing long ships first leaves fewer dead ends, so the estimate varies less.
    lengths.sort_unstable_by(|a, b| b.cmp(a));
    let mut room = Room::new(rules.touching);
    let mut chance = 1.0;
    for length in lengths {
        let free: Vec<Placement> = Placement::all(rules, length).filter(|&placement| room.is_free(placement)).collect();
        let Some(&placement) = free.choose(rng) else { return 0.0 };
        chance *= free.len() as f64 / PlacementIndex::new(rules, length).count() as f64;
        room.add(placement);
    }
    chance
}
