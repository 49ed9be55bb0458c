//! Who meets whom. A schedule is a pure, lazy function from the finished matches to the next ones.

mod round_robin;

use std::collections::BTreeMap;

use crate::config::{Format, Settings};
use crate::record::{Fixture, MatchScore};

/// The finished matches, by id.
pub type Finished = BTreeMap<u64, MatchScore>;

pub type Fixtures<'a> = Box<dyn Iterator<Item = Fixture> + Send + 'a>;

/// Every match that can be played now, in schedule order. The run is over when there is none.
pub fn pending<'a>(settings: &'a Settings, finished: &'a Finished) -> Fixtures<'a> {
    let all = match settings.schedule {
        Format::RoundRobin => round_robin::pairings(settings.bots.len(), settings.rounds),
    };
    let fixtures = (1..).zip(all).map(|(id, (round, bots))| Fixture {
        id,
        round,
        bots,
        games: settings.games,
        first_game: (id - 1) * u64::from(settings.games) + 1,
    });
    Box::new(fixtures.filter(|fixture| !finished.contains_key(&fixture.id)))
}

pub fn total_matches(settings: &Settings) -> u64 {
    let bots = settings.bots.len() as u64;
    bots * bots.saturating_sub(1) / 2 * u64::from(settings.rounds)
}

pub fn total_games(settings: &Settings) -> u64 {
    total_matches(settings).saturating_mul(settings.games.into())
}
