//! The matches of a run, whatever its schedule.

use super::types::{Finished, Pairing};
use super::{comparison, gauntlet, knockout, round_robin, swiss};
use crate::pool::JobSource;
use crate::record::{Fixture, MatchScore};
use crate::spec::{MatchId, Mode, Run, Schedule};

type Fixtures<'a> = Box<dyn Iterator<Item = Fixture> + Send + 'a>;
type NumberedPairings = Box<dyn Iterator<Item = (MatchId, Pairing)> + Send>;

/// Every match that can be played now, in schedule order. The run is over when there is none.
/// `bench` and `tune` choose their own matches, so they have none here.
pub fn pending(run: &Run, finished: &Finished) -> impl Iterator<Item = Fixture> {
    known_matches(run, finished).filter(|fixture| !finished.contains_key(&fixture.id))
}

/// The matches whose bots are known by now. Some may be finished.
fn known_matches<'a>(run: &'a Run, finished: &Finished) -> Fixtures<'a> {
    let games = run.conditions.games;
    let game_ids_per_match = u64::from(games) + u64::from(max_further_games(run));
    let fixtures = known_pairings(run, finished).map(move |(id, (round, bots))| Fixture {
        id,
        round,
        first_game: (id.0 - 1) * game_ids_per_match + 1,
        is_solo: run.mode.is_solo(id),
        ..Fixture::single(bots, games)
    });
    let shard = run.mode.shard();
    Box::new(fixtures.filter(move |fixture| shard.is_none_or(|shard| shard.holds(fixture.id))))
}

fn known_pairings(run: &Run, finished: &Finished) -> NumberedPairings {
    let bots = run.lineup.bots.len();
    match &run.mode {
        Mode::Tournament(Schedule::RoundRobin { rounds, .. }) => numbered(round_robin::pairings(bots, *rounds)),
        Mode::Tournament(Schedule::Gauntlet { rounds, panel, .. }) => {
            numbered(gauntlet::pairings(gauntlet::groups(panel, &run.lineup.bots), *rounds))
        }
        Mode::Tournament(Schedule::Swiss { stages }) => {
            Box::new(swiss::next_stage(bots, swiss::stages(*stages, bots), finished).into_iter())
        }
        Mode::Tournament(Schedule::Knockout) => Box::new(knockout::Bracket::new(bots, finished).pairings().into_iter()),
        Mode::Compare(plan) => numbered(comparison::pairings(*plan, bots)),
        Mode::Bench(_) | Mode::Tune(_) => Box::new(std::iter::empty()),
    }
}

fn numbered(pairings: impl Iterator<Item = Pairing> + Send + 'static) -> NumberedPairings {
    Box::new((1..).map(MatchId).zip(pairings))
}

/// The most games that a tied match may play beyond its scheduled ones.
pub fn max_further_games(run: &Run) -> u32 {
    match run.mode.schedule() {
        Some(Schedule::Knockout) => knockout::MAX_FURTHER_GAMES,
        _ => 0,
    }
}

/// Whether a match needs another game, given its score after its scheduled games and `further` extra ones.
pub fn needs_further_game(max_further_games: u32, further: u32, wins: [u32; 2]) -> bool {
    // Further games come in twos, so that each bot shoots first once.
    further < max_further_games && (further % 2 == 1 || wins[0] == wins[1])
}

pub fn finished(scores: &[MatchScore]) -> Finished {
    scores.iter().filter(|score| score.is_finished).map(|score| (score.id, *score)).collect()
}

/// The number of matches that this run plays. A shard plays only its share.
pub fn total_matches(run: &Run) -> u64 {
    let all = unsharded_matches(run);
    run.mode.shard().map_or(all, |shard| shard.share_of(all))
}

/// The number of matches in the whole schedule. `bench` and `tune` have no schedule, so it is 0 for them.
pub fn unsharded_matches(run: &Run) -> u64 {
    let bots = run.lineup.bots.len() as u64;
    let pairs = bots * bots.saturating_sub(1) / 2;
    match &run.mode {
        Mode::Tournament(Schedule::RoundRobin { rounds, .. }) => pairs * u64::from(*rounds),
        Mode::Tournament(Schedule::Gauntlet { rounds, panel, .. }) => {
            let [challengers, panel] = gauntlet::groups(panel, &run.lineup.bots);
            (challengers.len() * panel.len()) as u64 * u64::from(*rounds)
        }
        Mode::Tournament(Schedule::Swiss { stages }) => {
            bots / 2 * u64::from(swiss::stages(*stages, run.lineup.bots.len()))
        }
        Mode::Tournament(Schedule::Knockout) => bots.saturating_sub(1),
        Mode::Compare(plan) => plan.max_matches.into(),
        Mode::Bench(_) | Mode::Tune(_) => 0,
    }
}

/// The number of scheduled games, without those that break ties in a knockout.
pub fn total_games(run: &Run) -> u64 {
    let games_per_match = u64::from(run.conditions.games);
    match &run.mode {
        Mode::Tournament(_) | Mode::Compare(_) => total_matches(run).saturating_mul(games_per_match),
        Mode::Bench(plan) => {
            let shooters = run.lineup.bots.len().saturating_sub(1) as u64;
            shooters * u64::from(plan.games)
        }
        Mode::Tune(plan) => plan.search_matches.saturating_add(plan.test_matches).saturating_mul(games_per_match),
    }
}

/// Hands the matches of a schedule to the workers.
pub struct MatchQueue<'a> {
    run: &'a Run,
    finished: Finished,
    known: Fixtures<'a>,
}

impl<'a> MatchQueue<'a> {
    pub fn new(run: &'a Run, finished: Finished) -> MatchQueue<'a> {
        MatchQueue { run, known: known_matches(run, &finished), finished }
    }

    fn next_known(&mut self) -> Option<Fixture> {
        self.known.find(|fixture| !self.finished.contains_key(&fixture.id))
    }

    fn depends_on_results(&self) -> bool {
        self.run.mode.schedule().is_some_and(|schedule| schedule.kind().depends_on_results())
    }
}

impl JobSource for MatchQueue<'_> {
    type Job = Fixture;
    type Outcome = MatchScore;

    fn next_job(&mut self, running: usize) -> Option<Fixture> {
        let known = self.next_known();
        // Pairing the next stage is costly, so it is done once, when the last match of this one has ended.
        if known.is_some() || running > 0 || !self.depends_on_results() {
            return known;
        }
        self.known = known_matches(self.run, &self.finished);
        self.next_known()
    }

    fn job_done(&mut self, score: MatchScore) {
        // A fixed schedule keeps no scores, so that its memory does not grow with the run.
        if self.depends_on_results() {
            self.finished.insert(score.id, score);
        }
    }
}
