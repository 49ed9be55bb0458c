//! Every seed of a run, derived from its one seed by a keyed hash, so that none reveals another.

use referee_game::Side;

use crate::spec::Settings;
use crate::text::Untrusted;

/// Bots may read a seed into a double, which holds this many bits exactly.
const BOT_SEED_BITS: u32 = 53;

/// The seeds of one match.
pub struct Seeds(blake3::Hasher);

impl Seeds {
    /// The seeds of a stored match, or of one that is to be stored. Matches share them where that cancels luck.
    pub fn of_match(settings: &Settings, round: u32, bots: [usize; 2]) -> Seeds {
        let names = bots.map(|bot| settings.bots.get(bot).map_or("", |bot| bot.name.raw()));
        let (round, names) = match settings {
            Settings { bench: Some(_), games, .. } => (round.saturating_sub(1).saturating_mul(*games), ["bench", ""]),
            Settings { test: Some(test), .. } if test.mirrored => (round.div_ceil(2), names),
            // Versions come and go while a ladder plays, so its matches are told apart by their round alone.
            Settings { ladder: Some(_), .. } => (round, ["", ""]),
            _ => (round, names),
        };
        Seeds::new(&settings.seed, round, names)
    }

    /// Uses names rather than indices, so that adding a bot to a league leaves the other matches' seeds alone.
    pub fn new(run_seed: &Untrusted, round: u32, mut names: [&str; 2]) -> Seeds {
        let mut hasher =
            blake3::Hasher::new_keyed(&blake3::derive_key("referee run seed, version 1", run_seed.raw().as_bytes()));
        hasher.update(&round.to_le_bytes());
        names.sort_unstable();
        for name in names {
            hasher.update(&(name.len() as u64).to_le_bytes()).update(name.as_bytes());
        }
        Seeds(hasher)
    }

    /// The `seed` that a bot is sent in `place`.
    pub fn for_bot(&self, game: u32, side: Side) -> u64 {
        self.derive(game, side, "bot") >> (u64::BITS - BOT_SEED_BITS)
    }

    /// The seed of a fleet that the referee draws for a bot.
    pub fn for_fleet(&self, game: u32, side: Side) -> u64 {
        self.derive(game, side, "fleet")
    }

    fn derive(&self, game: u32, side: Side, purpose: &str) -> u64 {
        let mut bytes = [0; 8];
        let mut hasher = self.0.clone();
        hasher.update(&game.to_le_bytes()).update(&[side.index() as u8]).update(purpose.as_bytes());
        hasher.finalize_xof().fill(&mut bytes);
        u64::from_le_bytes(bytes)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn no_seed_comes_twice_and_a_bots_seed_fits_a_double() {
        let mut seen = HashSet::new();
        for (run, round, names) in
            [("1", 1, ["a", "bc"]), ("1", 1, ["ab", "c"]), ("1", 2, ["a", "bc"]), ("2", 1, ["a", "bc"])]
        {
            let seeds = Seeds::new(&run.into(), round, names);
            for (game, side) in (1..200).flat_map(|game| Side::BOTH.map(|side| (game, side))) {
                assert!(seeds.for_bot(game, side) < 1 << 53);
                assert!(seen.insert(seeds.for_bot(game, side)) && seen.insert(seeds.for_fleet(game, side) >> 11));
            }
        }
    }
}
