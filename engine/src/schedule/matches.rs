//! The matches of a run, whatever its schedule.

use super::sequential::Evidence;
use super::types::{Finished, Pairing};
use super::{gauntlet, knockout, round_robin, swiss};
use crate::pool::JobSource;
use crate::record::{Fixture, MatchScore};
use crate::spec::{ScheduleKind, Settings};

type Fixtures<'a> = Box<dyn Iterator<Item = Fixture> + Send + 'a>;

/// Every match that can be played now, in schedule order. The run is over when there is none.
pub fn pending(settings: &Settings, finished: &Finished) -> impl Iterator<Item = Fixture> {
    known_matches(settings, finished).filter(|fixture| !finished.contains_key(&fixture.id))
}

/// The matches whose bots are known by now. Some may be finished.
fn known_matches<'a>(settings: &'a Settings, finished: &Finished) -> Fixtures<'a> {
    let (bots, games) = (settings.bots.len(), settings.games);
    let known: Box<dyn Iterator<Item = (u64, Pairing)> + Send> = match settings.schedule {
        ScheduleKind::RoundRobin => Box::new((1..).zip(round_robin::pairings(bots, settings.rounds))),
        ScheduleKind::Gauntlet => Box::new((1..).zip(gauntlet::pairings(settings))),
        ScheduleKind::Swiss => Box::new(swiss::next_stage(bots, swiss::stages(settings), finished).into_iter()),
        ScheduleKind::Knockout => Box::new(knockout::Bracket::new(bots, finished).pairings().into_iter()),
    };
    let stride = u64::from(games) + u64::from(max_further_games(settings));
    let fixtures = known.map(move |(id, (round, bots))| Fixture {
        id,
        round,
        first_game: (id - 1) * stride + 1,
        ..Fixture::single(bots, games)
    });
    Box::new(fixtures.filter(|fixture| settings.shard.is_none_or(|shard| shard.holds(fixture.id))))
}

/// Whether a match needs another game, given its score after its scheduled games and `further` extra ones.
pub fn needs_further_game(settings: &Settings, further: u32, wins: [u32; 2]) -> bool {
    // Further games come in twos, so that each bot shoots first once.
    further < max_further_games(settings) && (further % 2 == 1 || wins[0] == wins[1])
}

fn max_further_games(settings: &Settings) -> u32 {
    if settings.schedule == ScheduleKind::Knockout { knockout::MAX_FURTHER_GAMES } else { 0 }
}

pub fn finished(scores: &[MatchScore]) -> Finished {
    scores.iter().filter(|score| score.is_finished).map(|score| (score.id, *score)).collect()
}

/// The evidence so far, if the run is a sequential test.
pub fn evidence(settings: &Settings, finished: &Finished) -> Option<Evidence> {
    settings.test.map(|test| Evidence::new(test, settings.games, finished.values()))
}

/// The number of matches that this run plays. A shard plays only its share.
pub fn total_matches(settings: &Settings) -> u64 {
    let all = unsharded_matches(settings);
    settings.shard.map_or(all, |shard| shard.share_of(all))
}

pub fn unsharded_matches(settings: &Settings) -> u64 {
    let (bots, rounds) = (settings.bots.len() as u64, u64::from(settings.rounds));
    match settings.schedule {
        ScheduleKind::RoundRobin => bots * bots.saturating_sub(1) / 2 * rounds,
        ScheduleKind::Gauntlet => gauntlet::groups(settings).iter().map(Vec::len).product::<usize>() as u64 * rounds,
        ScheduleKind::Swiss => bots / 2 * u64::from(swiss::stages(settings)),
        ScheduleKind::Knockout => bots.saturating_sub(1),
    }
}

/// The number of scheduled games, without those that break ties in a knockout.
pub fn total_games(settings: &Settings) -> u64 {
    let matches = match settings {
        Settings { bench: Some(plan), bots, .. } => return u64::from(plan.games) * bots.len().saturating_sub(1) as u64,
        Settings { tuning: Some(plan), .. } => plan.search_matches.saturating_add(plan.test_matches),
        _ => total_matches(settings),
    };
    matches.saturating_mul(settings.games.into())
}

/// Hands the matches of a schedule to the workers.
pub struct MatchQueue<'a> {
    settings: &'a Settings,
    finished: Finished,
    known: Fixtures<'a>,
}

impl<'a> MatchQueue<'a> {
    pub fn new(settings: &'a Settings, finished: Finished) -> MatchQueue<'a> {
        MatchQueue { settings, known: known_matches(settings, &finished), finished }
    }

    fn next_known(&mut self) -> Option<Fixture> {
        self.known.find(|fixture| !self.finished.contains_key(&fixture.id))
    }
}

impl JobSource for MatchQueue<'_> {
    type Job = Fixture;
    type Outcome = MatchScore;

    fn next_job(&mut self, running: usize) -> Option<Fixture> {
        let known = self.next_known();
        // Pairing the next stage is costly, so it is done once, when the last match of this one has ended.
        if known.is_some() || running > 0 || !self.settings.schedule.depends_on_results() {
            return known;
        }
        self.known = known_matches(self.settings, &self.finished);
        self.next_known()
    }

    fn job_done(&mut self, score: MatchScore) {
        // A fixed schedule keeps no scores, so that its memory does not grow with the run.
        if self.settings.schedule.depends_on_results() {
            self.finished.insert(score.id, score);
        }
    }
}
