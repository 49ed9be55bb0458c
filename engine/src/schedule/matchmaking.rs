//! Who plays next on a ladder. It is asked each time that a worker is free, and never waits for a round to end.

use std::collections::HashMap;
use std::time::Duration;

use crate::elo;
use crate::record::MatchScore;
use crate::spec::{BotId, VersionId};

/// A version counts as slow once its games take this many times as long as is usual.
const SLOW: f64 = 2.0;

/// An active version, as of the last time that the ratings were fitted.
#[derive(Clone, Debug)]
pub struct Contender {
    pub version: VersionId,
    /// The first version of its bot, so it is the same for all versions of one bot.
    pub first_version: VersionId,
    /// A guess will do for a version that has no rating yet.
    pub elo: f64,
    pub is_settled: bool,
}

#[derive(Clone, Copy, Default)]
struct Activity {
    matches: u32,
    running: u32,
    /// The time that its own moves took in `timed_games` games.
    time: Duration,
    timed_games: u64,
}

#[derive(Default)]
pub struct Matchmaker {
    contenders: Vec<Contender>,
    activity: HashMap<VersionId, Activity>,
    /// The matches of each two versions, finished or running.
    meetings: HashMap<[VersionId; 2], u32>,
    /// How long the matches that were played for each bot have taken. The key is the bot's first version.
    time_spent: HashMap<VersionId, Duration>,
}

impl Matchmaker {
    pub fn new(scores: &[MatchScore]) -> Matchmaker {
        let mut matchmaker = Matchmaker::default();
        for score in scores {
            matchmaker.count(score.bots.map(BotId::as_version));
        }
        matchmaker
    }

    pub fn set_contenders(&mut self, contenders: Vec<Contender>) {
        // A bot that starts to wait now has no claim to the time that has been given out so far.
        let least = self.unsettled().map(|contender| self.spent_on(contender)).min().unwrap_or_default();
        for contender in contenders.iter().filter(|contender| !contender.is_settled) {
            let spent = self.time_spent.entry(contender.first_version).or_default();
            *spent = least.max(*spent);
        }
        self.contenders = contenders;
    }

    /// The version that a match is played for, and its opponent. Settled versions get one only if `is_endless`.
    pub fn next(&mut self, is_endless: bool) -> Option<[VersionId; 2]> {
        self.next_without(&[], is_endless)
    }

    /// The same, with none of the `busy` versions on either side.
    pub fn next_without(&mut self, busy: &[VersionId], is_endless: bool) -> Option<[VersionId; 2]> {
        let usual = self.usual_game_time();
        let first = match self.next_unsettled(busy) {
            Some(contender) => contender,
            None if is_endless => self.least_played(busy, usual)?,
            None => return None,
        };
        let versions = [first.version, self.best_opponent(first, busy, usual)?.version];
        self.count(versions);
        for version in versions {
            self.activity.entry(version).or_default().running += 1;
        }
        Some(versions)
    }

    /// `versions` are as `next` gave them, and `took` is how long the whole match took.
    pub fn finish(&mut self, versions: [VersionId; 2], took: Duration) {
        for version in versions {
            let running = &mut self.activity.entry(version).or_default().running;
            *running = running.saturating_sub(1);
        }
        if let Some(first) = self.contenders.iter().find(|contender| contender.version == versions[0]) {
            *self.time_spent.entry(first.first_version).or_default() += took;
        }
    }

    /// Takes note of the time that a version used for this many games.
    pub fn add_time(&mut self, version: VersionId, time: Duration, games: u64) {
        let activity = self.activity.entry(version).or_default();
        activity.time = activity.time.saturating_add(time);
        activity.timed_games += games;
    }

    fn free(&self, busy: &[VersionId]) -> impl Iterator<Item = &Contender> {
        self.contenders.iter().filter(|contender| !busy.contains(&contender.version))
    }

    fn unsettled(&self) -> impl Iterator<Item = &Contender> {
        self.contenders.iter().filter(|contender| !contender.is_settled)
    }

    /// Nobody gets a second worker while another waits for a first, and then the least time spent decides.
    fn next_unsettled(&self, busy: &[VersionId]) -> Option<&Contender> {
        self.free(busy).filter(|contender| !contender.is_settled).min_by_key(|contender| {
            let activity = self.activity_of(contender);
            (activity.running, activity.matches > 0, self.spent_on(contender))
        })
    }

    /// Of the versions with the fewest running matches, the one that has had the smallest share of the time.
    fn least_played(&self, busy: &[VersionId], usual: f64) -> Option<&Contender> {
        let running = |contender| self.activity_of(contender).running;
        let share = |contender| f64::from(self.activity_of(contender).matches) * self.slowness(contender, usual);
        self.free(busy).min_by(|&a, &b| running(a).cmp(&running(b)).then(share(a).total_cmp(&share(b))))
    }

    fn best_opponent(&self, first: &Contender, busy: &[VersionId], usual: f64) -> Option<&Contender> {
        let others = self.free(busy).filter(|other| other.version != first.version);
        let valued = others.map(|other| (other, self.value(first, other, usual)));
        let (best, _) = valued.max_by(|(_, a), (_, b)| a.total_cmp(b))?;
        Some(best)
    }

    /// What a match against this opponent is worth. An even match tells most, and a second one against the same
    /// opponent much less than the first, as it shows the same matchup again.
    fn value(&self, first: &Contender, opponent: &Contender, usual: f64) -> f64 {
        let chance = elo::share_won(first.elo - opponent.elo);
        let meetings = f64::from(self.meetings.get(&key([first.version, opponent.version])).copied().unwrap_or(0));
        let activity = self.activity_of(opponent);
        let slowness = self.slowness(opponent, usual);
        // A version that is or may be slow must not come to occupy every worker.
        let may_be_slow = slowness > 1.0 || activity.timed_games == 0;
        let crowding = if activity.running > 0 && may_be_slow { 1e3 } else { 1.0 };
        let evenness = (chance * (1.0 - chance)).sqrt();
        let cost = meetings * slowness + 0.5 * slowness.sqrt();
        evenness / (cost * crowding)
    }

    /// At least 1. A slow version plays this many times less often, so that it gets no more of the time.
    fn slowness(&self, contender: &Contender, usual: f64) -> f64 {
        self.game_time(contender).map_or(1.0, |time| (time / (usual * SLOW)).max(1.0))
    }

    fn usual_game_time(&self) -> f64 {
        let mut times: Vec<f64> = self.contenders.iter().filter_map(|contender| self.game_time(contender)).collect();
        let middle = times.len().saturating_sub(1) / 2;
        let median = if times.is_empty() { 0.0 } else { *times.select_nth_unstable_by(middle, f64::total_cmp).1 };
        // Differences below this are not worth a worse pairing.
        median.max(0.005)
    }

    fn game_time(&self, contender: &Contender) -> Option<f64> {
        let Activity { time, timed_games, .. } = self.activity_of(contender);
        (timed_games > 0).then(|| time.as_secs_f64() / timed_games as f64)
    }

    fn count(&mut self, versions: [VersionId; 2]) {
        *self.meetings.entry(key(versions)).or_default() += 1;
        for version in versions {
            self.activity.entry(version).or_default().matches += 1;
        }
    }

    fn activity_of(&self, contender: &Contender) -> Activity {
        self.activity.get(&contender.version).copied().unwrap_or_default()
    }

    fn spent_on(&self, contender: &Contender) -> Duration {
        self.time_spent.get(&contender.first_version).copied().unwrap_or_default()
    }
}

fn key([a, b]: [VersionId; 2]) -> [VersionId; 2] {
    [a.min(b), a.max(b)]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn field(size: usize, unsettled: &[usize]) -> Vec<Contender> {
        let contender = |version| Contender {
            version: VersionId(version),
            first_version: VersionId(version),
            elo: 30.0 * version as f64,
            is_settled: !unsettled.contains(&version),
        };
        (0..size).map(contender).collect()
    }

    /// Plays on `workers` for 1,000 simulated seconds. Returns the time that each version's matches took.
    fn simulate(
        matchmaker: &mut Matchmaker,
        workers: usize,
        millis_a_game: impl Fn(VersionId) -> u64,
    ) -> HashMap<VersionId, u64> {
        let mut now = 0;
        let mut running = Vec::new();
        let mut times = HashMap::new();
        while now < 1_000_000 {
            while running.len() < workers {
                let versions = matchmaker.next(true).unwrap();
                let took = 100 * versions.map(&millis_a_game).iter().sum::<u64>();
                running.push((now + took, took, versions));
            }
            running.sort_unstable();
            let (end, took, versions) = running.remove(0);
            now = end;
            matchmaker.finish(versions, Duration::from_millis(took));
            for version in versions {
                matchmaker.add_time(version, Duration::from_millis(100 * millis_a_game(version)), 100);
                *times.entry(version).or_default() += took;
            }
        }
        times
    }

    #[test]
    fn a_new_version_comes_first_and_meets_the_whole_field_but_its_neighbours_most() {
        let mut matchmaker = Matchmaker::default();
        matchmaker.set_contenders(field(20, &[19]));
        let mut met = [0; 19];
        for _ in 0..60 {
            let versions @ [first, second] = matchmaker.next(false).unwrap();
            matchmaker.finish(versions, Duration::ZERO);
            assert_eq!(first, VersionId(19));
            met[second.0] += 1;
        }
        assert!(met[0] >= 1 && met[18] > met[0] && met[18] <= 6, "{met:?}");
        matchmaker.set_contenders(field(20, &[]));
        assert!(matchmaker.next(false).is_none() && matchmaker.next(true).is_some());
    }

    #[test]
    fn a_slow_version_does_not_take_the_others_time() {
        for (workers, unsettled) in [(1, &[0, 1, 2, 3][..]), (4, &[0, 1, 2, 3]), (2, &[])] {
            let mut matchmaker = Matchmaker::default();
            matchmaker.set_contenders(field(10, unsettled));
            let times = simulate(&mut matchmaker, workers, |version| if version == VersionId(0) { 300 } else { 3 });
            let share = times[&VersionId(0)] as f64 / (1e6 * workers as f64);
            assert!((0.02..0.6).contains(&share), "{workers} workers, {unsettled:?}: {share}");
        }
    }

    #[test]
    fn a_bot_gains_no_time_by_sending_new_versions() {
        let mut matchmaker = Matchmaker::default();
        let mut turns = 0;
        for round in 0..100 {
            let mut contenders = field(6, &[0, 1, 2]);
            contenders[0].version = VersionId(100 + round / 5);
            matchmaker.set_contenders(contenders);
            let versions = matchmaker.next(false).unwrap();
            matchmaker.finish(versions, Duration::from_secs(1));
            turns += u32::from(versions[0] >= VersionId(100));
        }
        assert!((30..=36).contains(&turns), "{turns}");
    }
}
