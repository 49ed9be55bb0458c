//! Every seed of a run, derived from its one seed by a keyed hash, so that none reveals another.

use referee_game::Side;
use serde::{Deserialize, Serialize};

use crate::record::OwnSeeds;
use crate::spec::{BotId, Mode, Question, Run};
use crate::text::Untrusted;

/// Bots may read a seed into a double, which holds this many bits exactly.
const BOT_SEED_BITS: u32 = 53;

/// Makes the seeds of one match's games.
#[derive(Clone)]
pub struct Seeds(blake3::Hasher);

/// The seeds of one game, by side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GameSeeds {
    bots: [u64; 2],
    fleets: [u64; 2],
}

/// The seeds of a match's games, and no way to any others. It is serialised as the list of them.
#[derive(Clone, Serialize, Deserialize)]
#[serde(from = "Vec<GameSeeds>", into = "Vec<GameSeeds>")]
pub struct MatchSeeds(Listing);

#[derive(Clone)]
enum Listing {
    Whole(Vec<GameSeeds>),
    /// Each is worked out when it is needed, as a match may have millions of games.
    OnDemand {
        source: Box<Seeds>,
        games: u32,
    },
}

impl MatchSeeds {
    /// Games are counted from 1. `None` past the match's end.
    pub fn of_game(&self, game: u32) -> Option<GameSeeds> {
        match &self.0 {
            Listing::Whole(all) => all.get(game.checked_sub(1)? as usize).copied(),
            Listing::OnDemand { source, games } => (1..=*games).contains(&game).then(|| source.of_game(game)),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = GameSeeds> {
        (1..).map_while(|game| self.of_game(game))
    }
}

impl From<Vec<GameSeeds>> for MatchSeeds {
    fn from(all: Vec<GameSeeds>) -> MatchSeeds {
        MatchSeeds(Listing::Whole(all))
    }
}

impl From<MatchSeeds> for Vec<GameSeeds> {
    fn from(seeds: MatchSeeds) -> Vec<GameSeeds> {
        seeds.iter().collect()
    }
}

impl GameSeeds {
    pub fn of_side(&self, side: Side) -> OwnSeeds {
        OwnSeeds { side, for_bot: self.for_bot(side), for_fleet: self.for_fleet(side) }
    }

    /// The `seed` that a bot is sent in `place`.
    pub fn for_bot(&self, side: Side) -> u64 {
        self.bots[side.index()]
    }

    /// The seed of a fleet that the referee draws for a bot.
    pub fn for_fleet(&self, side: Side) -> u64 {
        self.fleets[side.index()]
    }
}

impl Seeds {
    /// Some matches share their seeds, where that cancels luck.
    pub fn of_run_match(run: &Run, round: u32, bots: [BotId; 2]) -> Seeds {
        let names = bots.map(|bot| run.lineup.bots[bot].name.raw());
        match &run.mode {
            // Every shooter gets the same fleets.
            Mode::Bench(_) => {
                let fleets_before = round.saturating_sub(1).saturating_mul(run.conditions.games);
                Seeds::new(&run.seed, fleets_before, ["bench", ""])
            }
            // The two bots meet each opponent with the same seeds.
            Mode::Compare(plan) if plan.question != Question::HeadToHead => {
                Seeds::new(&run.seed, round, ["compare", ""])
            }
            Mode::Compare(plan) if plan.test.mirrored => Seeds::new(&run.seed, round.div_ceil(2), names),
            Mode::Tournament(_) | Mode::Compare(_) | Mode::Tune(_) => Seeds::new(&run.seed, round, names),
        }
    }

    /// Versions come and go while a ladder plays, so its matches are told apart by their round alone.
    pub fn of_ladder_match(ladder_seed: &Untrusted, round: u32) -> Seeds {
        Seeds::new(ladder_seed, round, ["", ""])
    }

    /// Uses names rather than ids, so that adding a bot to a league leaves the other matches' seeds alone.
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

    /// Games are counted from 1.
    pub fn of_game(&self, game: u32) -> GameSeeds {
        GameSeeds {
            bots: Side::BOTH.map(|side| self.derive(game, side, "bot") >> (u64::BITS - BOT_SEED_BITS)),
            fleets: Side::BOTH.map(|side| self.derive(game, side, "fleet")),
        }
    }

    /// The seeds of the first `games` games.
    pub fn of_games(&self, games: u32) -> MatchSeeds {
        MatchSeeds(Listing::OnDemand { source: self.clone().into(), games })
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
                assert!(seeds.of_game(game).for_bot(side) < 1 << 53);
                assert!(
                    seen.insert(seeds.of_game(game).for_bot(side))
                        && seen.insert(seeds.of_game(game).for_fleet(side) >> 11)
                );
            }
        }
    }
}
