//! Who meets whom. A schedule is a pure, lazy function from the finished matches to the next ones.

pub mod gauntlet;
pub mod knockout;
mod pairing;
mod round_robin;
mod sequential;
mod shard;
pub mod swiss;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

pub use sequential::{Evidence, FEWEST_MATCHES, SequentialTest, Verdict};
pub use shard::Shard;

use crate::config::{Format, Settings};
use crate::record::{Fixture, MatchScore};

/// The finished matches, by id.
pub type Finished = BTreeMap<u64, MatchScore>;

pub type Fixtures<'a> = Box<dyn Iterator<Item = Fixture> + Send + 'a>;

/// A round, and two bots of which the first opens.
type Pairing = (u32, [usize; 2]);

/// Every match that can be played now, in schedule order. The run is over when there is none.
pub fn pending<'a>(settings: &'a Settings, finished: &'a Finished) -> Fixtures<'a> {
    let bots = settings.bots.len();
    let known: Box<dyn Iterator<Item = (u64, Pairing)> + Send> = match settings.schedule {
        Format::RoundRobin => Box::new((1..).zip(round_robin::pairings(bots, settings.rounds))),
        Format::Gauntlet => Box::new((1..).zip(gauntlet::pairings(settings))),
        Format::Swiss => Box::new(swiss::next_stage(bots, swiss::stages(settings), finished).into_iter()),
        Format::Knockout => Box::new(knockout::Bracket::new(bots, finished).pairings()),
    };
    let stride = u64::from(settings.games) + u64::from(most_further_games(settings));
    let fixtures = known.map(move |(id, (round, bots))| Fixture {
        id,
        round,
        bots,
        games: settings.games,
        first_game: (id - 1) * stride + 1,
    });
    let is_ours = |id| settings.shard.is_none_or(|shard| shard.holds(id));
    Box::new(fixtures.filter(move |fixture| is_ours(fixture.id) && !finished.contains_key(&fixture.id)))
}

/// Whether a match goes on that has this score after its own games and `further` more.
pub fn needs_further_game(settings: &Settings, further: u32, wins: [u32; 2]) -> bool {
    // Further games come in twos, so that each bot shoots first once.
    further < most_further_games(settings) && (further % 2 == 1 || wins[0] == wins[1])
}

fn most_further_games(settings: &Settings) -> u32 {
    if settings.schedule == Format::Knockout { knockout::MOST_FURTHER_GAMES } else { 0 }
}

pub fn finished(scores: &[MatchScore]) -> Finished {
    scores.iter().filter(|score| score.is_finished).map(|score| (score.id, *score)).collect()
}

/// The evidence so far, if the run is a sequential test.
pub fn evidence(settings: &Settings, finished: &Finished) -> Option<Evidence> {
    settings.test.map(|test| Evidence::new(test, settings.games, finished.values()))
}

/// Of a shard, its share.
pub fn total_matches(settings: &Settings) -> u64 {
    let all = unsharded_matches(settings);
    settings.shard.map_or(all, |shard| shard.share_of(all))
}

pub fn unsharded_matches(settings: &Settings) -> u64 {
    let (bots, rounds) = (settings.bots.len() as u64, u64::from(settings.rounds));
    match settings.schedule {
        Format::RoundRobin => bots * bots.saturating_sub(1) / 2 * rounds,
        Format::Gauntlet => gauntlet::camps(settings).iter().map(|camp| camp.len() as u64).product::<u64>() * rounds,
        Format::Swiss => bots / 2 * u64::from(swiss::stages(settings)),
        Format::Knockout => bots.saturating_sub(1),
    }
}

/// Without the further games that a knockout's ties may need.
pub fn total_games(settings: &Settings) -> u64 {
    total_matches(settings).saturating_mul(settings.games.into())
}

/// How often a field must be halved to leave one bot.
fn halvings(bots: usize) -> u32 {
    bots.next_power_of_two().ilog2()
}
