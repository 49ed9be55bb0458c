//! Notices an opponent that hides where we search late, and then makes our search even and hard to predict.
//!
//! Such a search needs almost a shot more against uniform fleets, so it is used only on good evidence.

use rand::RngExt;
use rand::rngs::ChaCha8Rng;

use super::inference::Prior;
use super::placement_table::{PlacementId, PlacementTable};
use super::settings::SETTINGS;

/// One way in which an opponent may use our lateness.
struct Threat {
    /// It does so in this share of its games.
    share: f32,
    /// One standard deviation of lateness then adds this to the logarithm of a placement's weight.
    strength: f32,
}

/// A little in every game, or strongly now and then, which no habit would show.
const THREATS: [Threat; 2] = [Threat { share: 1.0, strength: 0.35 }, Threat { share: 0.2, strength: 1.5 }];
/// The log-odds are bounded so that they can change quickly. Below the middle figure a threat is ignored.
const MIN_LOG_ODDS: f32 = -4.0;
const MIN_BELIEVED_LOG_ODDS: f32 = 1.0;
const MAX_LOG_ODDS: f32 = 10.0;
/// Uniform fleets often give some habit less trust than this, by chance.
const MIN_NOISY_TRUST: f32 = 0.8;

pub(super) struct Caution {
    /// For each threat, these are the log-odds that it is real.
    log_odds: [f32; THREATS.len()],
}

impl Caution {
    pub(super) fn new() -> Caution {
        Caution { log_odds: [MIN_LOG_ODDS; THREATS.len()] }
    }

    /// Learns from the opponent's `fleet`, given the `lateness` that our earlier games had shown it.
    pub(super) fn learn<const W: usize>(&mut self, table: &PlacementTable<W>, fleet: &[PlacementId], lateness: &[f32]) {
        for (threat, log_odds) in THREATS.iter().zip(&mut self.log_odds) {
            let mut ratio = 1.0;
            for (index, class) in table.classes.iter().enumerate() {
                let values = &lateness[class.placements.clone()];
                let mean_square = values.iter().map(|late| late * late).sum::<f32>() / values.len() as f32;
                let scale = threat.strength / mean_square.sqrt().max(1e-3);
                let mean_weight = values.iter().map(|late| (scale * late).exp()).sum::<f32>() / values.len() as f32;
                let ships = fleet.iter().filter(|&&id| table.placements[id].class == index);
                ratio *= ships.map(|&id| f64::from((scale * lateness[id]).exp() / mean_weight)).product::<f64>();
            }
            let gain = (f64::from(1.0 - threat.share) + f64::from(threat.share) * ratio).ln() as f32;
            *log_odds = (*log_odds + gain).clamp(MIN_LOG_ODDS, MAX_LOG_ODDS);
        }
    }

    /// Changes the prior for one game. `trust` is the most that any habit is trusted.
    pub(super) fn apply<const W: usize>(
        &self,
        table: &PlacementTable<W>,
        prior: &mut Prior,
        lateness: &[f32],
        trust: f32,
        rng: &mut ChaCha8Rng,
    ) {
        let log_odds = self.log_odds.into_iter().fold(MIN_LOG_ODDS, f32::max);
        let level = if log_odds < MIN_BELIEVED_LOG_ODDS { 0.0 } else { 1.0 / (1.0 + (-log_odds).exp()) };
        // A learned prior breaks the ties between cells, so without noise a copy of this bot could foresee every shot.
        let habit_level = if trust < MIN_NOISY_TRUST { 0.0 } else { trust };
        let noise = SETTINGS.caution_noise * level.max(habit_level);
        if noise == 0.0 {
            return;
        }
        let cell_noise: Vec<f32> = table.cells.iter().map(|_| rng.random_range(-noise..noise)).collect();
        for ((weight, info), late) in prior.placements.iter_mut().zip(&table.placements).zip(lateness) {
            let total_noise: f32 = info.cell_indices().map(|cell| cell_noise[cell]).sum();
            let random = total_noise / (info.placement.length as f32).sqrt();
            *weight *= (level * SETTINGS.caution_strength * late + random).exp();
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use referee_game::{Fleet, Rules};

    use super::*;

    /// Returns the prior after 40 games, in which `hides` says whether the fleet is the latest of 50 uniform ones.
    fn prior_after(hides: impl Fn(u64) -> bool) -> Vec<f32> {
        let table = PlacementTable::<2>::new(&Rules::classic());
        let lateness: Vec<f32> =
            table.placements.iter().map(|info| info.placement.at.row() as f32 / 4.0 - 1.0).collect();
        let late = |fleet: &[PlacementId]| fleet.iter().map(|&id| lateness[id]).sum::<f32>();
        let mut caution = Caution::new();
        for game in 0..40 {
            let draws = if hides(game) { 50 } else { 1 };
            let fleets = (0..draws).map(|draw| {
                let fleet = Fleet::random(&table.rules, game * 50 + draw);
                fleet.placements().iter().map(|&placement| table.find(placement).unwrap()).collect::<Vec<_>>()
            });
            let latest = fleets.max_by(|a, b| late(a).total_cmp(&late(b))).unwrap();
            caution.learn(&table, &latest, &lateness);
        }
        let mut prior = Prior::uniform(&table);
        caution.apply(&table, &mut prior, &lateness, 0.0, &mut ChaCha8Rng::seed_from_u64(1));
        prior.placements[table.classes[0].placements.clone()].to_vec()
    }

    #[test]
    fn late_placements_gain_weight_only_against_an_opponent_that_hides_there_now_and_then() {
        let unchanged = prior_after(|_| false);
        assert!(unchanged.iter().all(|&weight| weight == unchanged[0]));
        let changed = prior_after(|game| game % 4 == 0);
        assert!(changed[changed.len() - 1] > 2.0 * changed[0], "{changed:?}");
    }
}
